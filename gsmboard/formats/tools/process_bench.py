"""ProcessBench's layout: a solution as a list of steps, with the first wrong one labelled."""

from collections.abc import Iterator

from gsmboard.formats import values
from gsmboard.formats.base import Format
from gsmboard.formats.containers.table import Table
from gsmboard.formats.errors import RowError
from gsmboard.formats.names import Row
from gsmboard.formats.records import Record, ResultsFile


class ProcessBench(Format):
    name = "ProcessBench"

    def recognises(self, table: Table) -> bool:
        row = table.first
        return {"problem", "label", "final_answer_correct"} <= row.keys() and isinstance(row.get("steps"), list)

    def records(self, row: Row, file: ResultsFile) -> Iterator[Record]:
        steps = [values.text(step, "step") for step in values.as_list(row.get("steps"))]
        label = values.count(row.get("label"), least=-1)
        if not values.is_null(row.get("label")) and (label is None or label >= len(steps)):
            raise RowError("the label is not one of the steps", "Give the first wrong step from 0, or -1 for none.")
        yield Record(
            values.text(row.get("problem"), "question"),
            values.text("\n\n".join(steps), "response"),
            correct=values.verdict(row.get("final_answer_correct")),
            model=values.name(row.get("generator")),
            first_error_step=label,
        )
