"""SEGO's files, as the GSM-Plus authors released them: a program a row, whose docstring is the question."""

import re
from collections.abc import Iterator

from gsmboard.formats import values
from gsmboard.formats.base import NO_QUESTION, Format
from gsmboard.formats.containers.table import Table
from gsmboard.formats.names import SYNONYMS, Row
from gsmboard.formats.records import Record, ResultsFile

_QUOTES = re.compile("\"\"\"|'''")


class Sego(Format):
    name = "SEGO programs"

    def recognises(self, table: Table) -> bool:
        has_question = any(name in table.first for name in (*SYNONYMS["question"], self.given.columns.get("question")))
        return "task_id" in table.first and isinstance(table.first.get("solution"), str) and not has_question

    def read(self, table: Table) -> ResultsFile:
        file = self.collect(table)
        file.notes.append("Each question was taken from its program's docstring.")
        return file

    def records(self, row: Row, file: ResultsFile) -> Iterator[Record]:
        program = values.text(row.get("solution"), "response")
        opening = _QUOTES.search(program)
        docstring = program[opening.end() :].partition(opening[0])[0].strip() if opening else ""
        if docstring:
            yield Record(docstring, program, correct=values.verdict(row.get("is_correct")))
        else:
            file.left_out[NO_QUESTION] += 1
