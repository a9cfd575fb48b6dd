"""OpenCompass: `predictions/MODEL/DATASET.json`, and its shards."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from gsmboard.formats import golds, messages, values
from gsmboard.formats.base import Format
from gsmboard.formats.containers.table import Table
from gsmboard.formats.errors import SAVE_AGAIN, NotResultsError, RowError
from gsmboard.formats.names import Row
from gsmboard.formats.records import Record, ResultsFile
from gsmboard.formats.settings import settings_in
from gsmboard.formats.tools.companions import name_the_run
from gsmboard.formats.values import mapping


@dataclass
class OpenCompass(Format):
    name = "OpenCompass"

    # Several samples are asked as several copies of the data set, which shards may divide.
    _asked: Counter[tuple[object, str]] = field(default_factory=Counter)
    _data_set: object = None  # The data set that is being read. Its shards share this key.

    def recognises(self, table: Table) -> bool:
        return {"origin_prompt", "prediction"} <= table.first.keys() or _is_scores(table.first)

    def read(self, table: Table) -> ResultsFile:
        if _is_scores(table.first):
            cause = "this file holds OpenCompass's scores, not its predictions"
            raise NotResultsError(table.name, cause, "Give the files in its predictions folder.", 1)
        place = table.source.place
        name, _, shard = place.stem.rpartition("_")
        if shard.isdigit():
            self._data_set = (place.parent, name)
        else:
            name = place.stem
            self._data_set = object()
        file = self.collect(table)
        for record in file.records:
            record.task = values.name(name)
        if place.parent.parent.name == "predictions":
            name_the_run(file, values.name(place.parent.name))
        return file

    def records(self, row: Row, file: ResultsFile) -> Iterator[Record]:
        prompt = row.get("origin_prompt")
        question = messages.question_in(prompt) if "prediction" in row else ""
        if not question:
            raise RowError("the entry lacks its origin_prompt or its prediction", SAVE_AGAIN)
        gold = golds.final_answer(row.get("gold"))
        settings = settings_in({"shots": messages.count_shots(prompt)})
        for reply in messages.replies_in(row["prediction"]):
            sample = self._asked[self._data_set, question]
            self._asked[self._data_set, question] += 1
            yield Record(question, reply.text, gold=gold, sample=sample, settings=settings)


def _is_scores(document: Row) -> bool:
    """The files under results/ repeat the predictions, which would then count twice."""
    details = document.get("details")
    if isinstance(details, dict):
        details = list(details.values())
    if not isinstance(details, list):
        return False
    return any({"origin_prediction", "example_abbr"} & mapping(entry).keys() for entry in details)
