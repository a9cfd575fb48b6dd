"""One description of a table on a page. Its HTML and its downloads are both made from it, so they cannot differ."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from gsmboard import formatting, terms, wording
from gsmboard.reports import tables
from gsmboard.terms import Row

MISSING = "–"


class Mark(NamedTuple):
    """A label beside a row's name."""

    text: str
    style: str = ""
    help: str | None = None


def doubt_mark() -> Mark:
    return Mark("‡ doubt", "doubt", "Its figures may be wrong. Its report says why.")


def answered(row: Row) -> str:
    """How much a partial run answered."""
    return wording.counted(row["pairs"], "pair") if row["pairs"] else wording.counted(row["items"] or 0, "item")


@dataclass(frozen=True)
class ShownColumn:
    header: str
    field: str  # Its kind in `wording` says how a value is written.
    words: Callable[[Row], str] | None = None  # Gives a cell's text, where that is more than the field's value.
    instead: Callable[[Row], str | None] | None = None  # Gives what stands in the place of a figure, if anything.
    digits: int | None = None  # A rate is then written briefly: to this many digits, and without its interval.
    part: str | None = None  # The perturbation or perspective of a coloured column,
    by_run: Mapping[str, Row] | None = None  # and each run's figures under it.

    @property
    def key(self) -> str:
        """Its name in an address that sorts by it."""
        return self.field if self.part is None else f"under:{self.part}"

    @property
    def is_numeric(self) -> bool:
        return self.words is None and terms.column(self.field).is_numeric

    def source(self, row: Row) -> Row:
        """The row that holds this column's field. It is empty if the run lacks this part."""
        return row if self.by_run is None else self.by_run.get(row["run_id"], {})

    def value(self, row: Row) -> object:
        return self.source(row).get(self.field)

    def remark(self, row: Row) -> str | None:
        return self.instead(row) if self.instead else None

    def is_unsure(self, row: Row) -> bool:
        return self.value(row) is not None and formatting.has_too_few_solved(self.source(row), self.field)

    def text(self, row: Row) -> str:
        if self.words:
            return self.words(row)
        if remark := self.remark(row):
            return remark
        source = self.source(row)
        if self.digits is None or self.value(row) is None or terms.column(self.field).kind != "rate":
            return formatting.value_text(source, self.field)
        if self.part is None:
            return formatting.rate(source, self.field, self.digits)
        figure = formatting.in_percent(source, self.field, self.digits)
        return f"{figure}?" if self.is_unsure(row) else figure

    def interval(self, row: Row, between: str = " to ") -> str | None:
        """The small figures beside a cell's text."""
        if self.digits is not None or not self.is_numeric or self.value(row) is None or self.remark(row):
            return None
        return formatting.interval(self.source(row), self.field, between)


def column_of(field: str, digits: int | None = None, instead: Callable[[Row], str | None] | None = None) -> ShownColumn:
    """A field under its usual header."""
    return ShownColumn(terms.column(field).header, field, digits=digits, instead=instead)


@dataclass(frozen=True)
class ShownTable:
    key: str  # It tells a page's tables apart, and names their files.
    caption: str
    rows: pd.DataFrame  # In the screen's order, and from all of the table's pages.
    columns: Sequence[ShownColumn]  # The first names the row.
    full: pd.DataFrame  # Every field, for programs.
    notes: Sequence[str] = ()  # What the page says of all rows.
    marks: Callable[[Row], list[Mark]] = lambda row: []
    has_blocks: bool = False  # Partial runs then stand below a heading of their own.

    @cached_property
    def records(self) -> list[Row]:
        return tables.records(self.rows)

    def records_of(self, page: pd.DataFrame) -> list[Row]:
        """`page` is some of the rows, or all of them."""
        return self.records if len(page) == len(self.rows) else tables.records(page)

    def is_partial(self, row: Row) -> bool:
        return self.has_blocks and row["block"] == "partial"

    def has_intervals(self) -> bool:
        intervals = (column.interval(row) for column in self.columns for row in self.records)
        return any(interval not in (None, terms.TOO_FEW_SOLVED) for interval in intervals)
