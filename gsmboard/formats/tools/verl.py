"""verl: the `STEP.jsonl` files of `trainer.validation_data_dir` and `trainer.rollout_data_dir`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import PurePath

from gsmboard.formats import values
from gsmboard.formats.base import NO_QUESTION, Format, item_facts
from gsmboard.formats.containers.table import Rows, Table
from gsmboard.formats.errors import SAVE_AGAIN, RowError
from gsmboard.formats.names import Row
from gsmboard.formats.records import Record, ResultsFile
from gsmboard.formats.tools.naming import has_model_field, name_after_folders
from gsmboard.formats.tools.rollouts import number_samples, rewards_to_verdicts

_ONLY_LAST_OUTPUTS = "Of a rollout with several outputs, only the last was read."
_UID = re.compile(r"(?P<rollout>[0-9a-f-]{36}_\d+)_\d+")
# Such a folder says what it holds, and the one above it names the experiment.
_DUMP_FOLDER = re.compile(
    r"(?:val|valid|validation|eval|test|train|rollout|generation)s?"
    r"(?:[-_](?:data|dir|dump|log|output|generation|rollout)s?)*"
)


@dataclass
class Verl(Format):
    name = "verl"

    _run_folders: list[tuple[ResultsFile, PurePath]] = field(default_factory=list)

    def recognises(self, table: Table) -> bool:
        row = table.first
        has_texts = isinstance(row.get("input"), str) and isinstance(row.get("output"), str)
        has_score_and_step = "score" in row and isinstance(row.get("step"), int)
        if not has_texts or not has_score_and_step or has_model_field(row):
            return False
        return "gts" in row or _is_named_by_step(table)  # Older releases write no golds.

    def read(self, table: Table) -> ResultsFile:
        file = self.new_file(table)
        self.add_rows(file, _last_outputs(table.rows, file))
        number_samples(file.records)
        rewards_to_verdicts(file.records)
        if _is_named_by_step(table):
            folder = table.source.place.parent
            if _DUMP_FOLDER.fullmatch(folder.name):
                for record in file.records:
                    record.task = folder.name
                folder = folder.parent
            self._run_folders.append((file, folder))
        return file

    def records(self, row: Row, file: ResultsFile) -> Iterator[Record]:
        step = values.count(row.get("step"))
        if step is None or "output" not in row:
            raise RowError("the row lacks its output or its step", SAVE_AGAIN)
        question = values.text(row.get("input"), "question")
        if not question:
            file.left_out[NO_QUESTION] += 1
            return
        yield Record(
            question,
            values.text(row["output"], "response"),
            **item_facts(row, row.get("gts")),
            step=step,
            reward=values.real(row.get("score")),
            # A reward function may add these.
            correct=values.verdict(row.get("acc")),
            extracted=None if row.get("pred") == "[INVALID]" else values.name(row.get("pred")),
        )

    def finish(self) -> None:
        name_after_folders(self._run_folders, self.name)


def _is_named_by_step(table: Table) -> bool:
    return table.source.place.name == f"{table.first['step']}.jsonl"


def _last_outputs(rows: Rows, file: ResultsFile) -> Rows:
    """An agent's rollout may take several rows, which follow each other. verl scores the last."""
    for _, outputs in groupby(rows, key=_rollout):
        *earlier, last = outputs
        file.rows += len(earlier)
        if earlier and _ONLY_LAST_OUTPUTS not in file.notes:
            file.notes.append(_ONLY_LAST_OUTPUTS)
        yield last


def _rollout(numbered_row: tuple[int, Row]) -> object:
    """The row's rollout. A row that names none gets a key that equals no other."""
    _, row = numbered_row
    match = _UID.fullmatch(str(row.get("uid")))
    return match["rollout"] if match else object()
