"""What every format has in common."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, ClassVar

from gsmboard.formats import golds, values
from gsmboard.formats.containers.table import Table
from gsmboard.formats.errors import RowError
from gsmboard.formats.limits import Budget
from gsmboard.formats.maps import FieldMap
from gsmboard.formats.names import SYNONYMS, Row, tidy_keys
from gsmboard.formats.records import Lookup, Record, ResultsFile
from gsmboard.formats.spool import Spool
from gsmboard.hiding import scrubbed

NO_QUESTION = "no question"


@dataclass
class Format:
    """A layout of results. One instance reads all the files that were given together."""

    name: ClassVar[str]
    separate: ClassVar[bool] = False  # Whether each file is a whole evaluation, which is never pooled with a rerun.

    budget: Budget
    given: FieldMap  # What the user said of the fields.
    lookup: Lookup | None
    spool: Spool
    unused: list[str] = field(default_factory=list)  # Companion files whose results were not given.

    def recognises(self, table: Table) -> bool:
        raise NotImplementedError

    def read(self, table: Table) -> ResultsFile | None:
        """The table's results; None for a companion file, which only says something about others."""
        return self.collect(table)

    def finish(self) -> None:
        """Completes the results from their companions, once every file has been read."""

    def records(self, row: Row, file: ResultsFile) -> Iterable[Record]:
        """The records of one row, for formats that use `collect`."""
        raise NotImplementedError

    def new_file(self, table: Table) -> ResultsFile:
        source = table.source
        file = ResultsFile(table.name, source.sha256, self.name, [], 0, source.folder, self.separate)
        file.keys = table.keys
        file.notes = list(table.notes)
        file.place = PurePath(*map(scrubbed, source.place.parts))  # A file's name may hold an API key.
        return file

    def collect(self, table: Table, rows: Iterable[tuple[int, Row]] | None = None) -> ResultsFile:
        """A file with the records of the table's rows, or of the `rows` that lie inside the table."""
        return self.add_rows(self.new_file(table), rows or table.rows)

    def add_rows(self, file: ResultsFile, rows: Iterable[tuple[int, Row]]) -> ResultsFile:
        for line, row in rows:
            file.rows += 1
            try:
                self.add(file, line, self.records(row, file))
            except RowError as error:
                raise error.at(file.name, line) from None
        return file

    def add(self, file: ResultsFile, line: int, records: Iterable[Record]) -> None:
        file.records += self.keep(file, line, records)

    def keep(self, file: ResultsFile, line: int, records: Iterable[Record]) -> list[Record]:
        """Counts a line's records against the budget, and moves long responses to the spool."""
        kept = [self.spool.keep(record) for record in records]
        for record in kept:
            record.line = line
        self.budget.spend_responses(file.name, len(kept), line)
        return kept


def _first_text(fields: Row, names: Iterable[str]) -> str | None:
    return next((fields[name] for name in names if isinstance(fields.get(name), str)), None)


def item_facts(item: Any, *answers: Any) -> dict[str, Any]:
    """A record's perturbation, seed question and gold, from a benchmark's row that a tool has kept.

    The gold is the first of the `answers` that is not blank.
    """
    fields = tidy_keys(values.mapping(item))
    label = _first_text(fields, ("perturbation_type", "perturbation"))
    seed = _first_text(fields, SYNONYMS["seed_question"])
    perturbation = values.perturbation(label, fields.get("question"), seed)
    answer = next((answer for answer in answers if not values.is_blank(answer)), None)
    if values.verdict(fields.get("answerable")) is False:
        answer = golds.UNANSWERABLE
    return {
        "perturbation": perturbation,
        "seed_question": values.text(seed, "seed question") or None,
        "gold": golds.final_answer(answer, perturbation),
    }
