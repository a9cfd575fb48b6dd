"""simple-evals: `EVAL_MODEL_DATE_TIME_allresults.json`, with a conversation and a piece of HTML for each response."""

import html
import re
from collections.abc import Iterator

from gsmboard.errors import InputError
from gsmboard.formats import golds, messages, values
from gsmboard.formats.base import NO_QUESTION, Format
from gsmboard.formats.containers.table import Table, numbered
from gsmboard.formats.errors import SAVE_AGAIN
from gsmboard.formats.names import Row
from gsmboard.formats.records import Record, ResultsFile
from gsmboard.formats.settings import settings_in
from gsmboard.formats.tools.naming import task_name
from gsmboard.formats.tools.rollouts import number_samples

_FILE_NAME = re.compile(r"(?P<eval>gsm_plus|[^_]+)_(?P<model>.+)_\d{8}_\d{6}(?:_DEBUG)?_allresults")
_RESULT = re.compile(r"<p>(Correct Answer|Extracted Answer|Score): ([^<]*)</p>")
_BAD_REQUEST = "No response (bad request)."  # What its chat sampler writes in place of a response.


class SimpleEvals(Format):
    name = "simple-evals"
    separate = True

    def recognises(self, table: Table) -> bool:
        has_lists = isinstance(table.first.get("convos"), list) and isinstance(table.first.get("htmls"), list)
        return has_lists and "score" in table.first

    def read(self, table: Table) -> ResultsFile:
        conversations, reports = table.first["convos"], table.first["htmls"]
        if len(conversations) != len(reports):
            raise InputError(table.name, "its lists convos and htmls differ in length", SAVE_AGAIN, table.line)
        rows = ({"turns": turns, "report": report} for turns, report in zip(conversations, reports, strict=True))
        file = self.collect(table, numbered(rows))
        if name := _FILE_NAME.fullmatch(table.source.place.stem):
            for record in file.records:
                record.model = values.name(name["model"])
                record.task = task_name(name["eval"])
        number_samples(file.records)
        return file

    def records(self, row: Row, file: ResultsFile) -> Iterator[Record]:
        turns = row["turns"]
        question = messages.question_in(turns) if messages.is_conversation(turns) else ""
        if not question:
            file.left_out[NO_QUESTION] += 1
            return
        (reply,) = messages.replies_in(turns)
        results = _results(values.text(row["report"], "HTML report"))
        gold = golds.final_answer(values.parsed(results.get("Correct Answer")))
        settings = settings_in({"shots": messages.count_shots(turns) or None})
        if reply.text == _BAD_REQUEST or not messages.ends_with_reply(turns):
            yield Record(question, gold=gold, settings=settings, failed=True)
            return
        extracted = results.get("Extracted Answer")
        yield Record(
            question,
            reply.text,
            gold=gold,
            correct=values.verdict(results.get("Score")),
            extracted=None if extracted == "None" else values.name(extracted),
            settings=settings,
        )


def _results(report: str) -> dict[str, str]:
    """The gold, the extracted answer and the score, which are only in the HTML, after the last message."""
    after_messages = report.rpartition("</pre>")[2]
    return {label: html.unescape(text) for label, text in _RESULT.findall(after_messages)}
