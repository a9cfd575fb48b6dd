"""A paper's main table: a row for each model, and a column for each perturbation or benchmark."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from gsmboard import terms, wording
from gsmboard.board.item_sets import item_sets
from gsmboard.errors import GsmboardError
from gsmboard.formats.grouping import grouped
from gsmboard.reports import tables
from gsmboard.reports.choosing import Chosen
from gsmboard.scope import NO_BENCHMARK, Scope
from gsmboard.store.runs import PUBLISHED
from gsmboard.terms import Row

ACROSS = ("perturbation", "benchmark")
METRICS = ("accuracy", "asp", "pdr", "tokens", "cut_off", "original_answer")
_SUBJECT = ("model", "prompt", "step", "replicate")
_ABOUT = ("metric", *_SUBJECT, "benchmark", "source", "block", "run_ids", "replicates", "doubts", "flaws", "reason")


class Column(NamedTuple):
    name: str  # Its field in JSON and CSV.
    header: str


class Cell(NamedTuple):
    row: Row  # A row of the board's table.
    field: str
    item_set: Hashable  # Equal for figures that rest on the same items, graded alike.

    @property
    def value(self) -> float | None:
        return self.row[self.field]

    @property
    def reason(self) -> str | None:
        """Why the figure is missing, or means little."""
        if self.value is None:
            return self.row.get(f"{self.field.removeprefix('seed_')}_reason") or self.row["reason"]
        has_few_solved = self.row["solved_seeds"] is not None and self.row["solved_seeds"] < terms.FEWEST_SOLVED_SEEDS
        return self.row["reason"] if self.field == "pdr" and has_few_solved else None


@dataclass
class Line:
    """One model's row."""

    runs: list[Row]  # Its overall rows of the board's table: one, or one for each benchmark.
    cells: dict[Column, Cell]

    @property
    def figures(self) -> dict[Column, Cell]:
        return {column: cell for column, cell in self.cells.items() if cell.value is not None}

    @property
    def run_ids(self) -> list[str]:
        return [run_id for row in self.runs for run_id in _run_ids(row)]

    @property
    def reasons(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (cell.reason for cell in self.cells.values()))))


@dataclass
class MainTable:
    across: str
    metric: str
    replicates: bool
    columns: list[Column]
    lines: list[Line]
    scope: Scope

    def only(self, names: Sequence[str]) -> "MainTable":
        """The table with these columns, in this order."""
        known = {tables.field_name(column.name): column for column in self.columns}
        wanted = list(dict.fromkeys(map(tables.field_name, names)))
        if unknown := [name for name in wanted or [""] if name not in known]:
            choices = ", ".join(column.name for column in self.columns)
            raise GsmboardError(f"There is no column {unknown[0]!r} across {self.across}s. Choose from {choices}.")
        columns = [known[name] for name in wanted]
        lines = [Line(line.runs, {key: line.cells[key] for key in columns if key in line.cells}) for line in self.lines]
        return replace(self, columns=columns, lines=lines)

    def frame(self) -> pd.DataFrame:
        """Rates are fractions. A column's spread, and its range over unknown verdicts, follow the figures."""
        has_unknown = any(row["unknown"] for line in self.lines for row in line.runs)
        endings = ["", "_sd"] if self.replicates else [""]
        if has_unknown:
            endings += [f"{ending}_{end}" for ending in endings for end in ("min", "max")]
        rows = []
        for line in self.lines:
            row = {name: line.runs[0][name] for name in _SUBJECT} | {"metric": self.metric}
            for ending in endings:
                for column in self.columns:
                    cell = line.cells.get(column)
                    row[column.name + ending] = cell.row.get(cell.field + ending) if cell else None
            rows.append(row | self._standing(line))
        figures = [column.name + ending for ending in endings for column in self.columns]
        return pd.DataFrame(rows).astype(dict.fromkeys(figures, float) | {"step": "Int64"})

    def _standing(self, line: Line) -> Row:
        """What a line's figures rest on. Across benchmarks, that differs from column to column."""
        facts = ["source", "block", "replicates"] if self.replicates else ["source", "block"]
        if self.across == "perturbation":
            found = {name: line.runs[0][name] for name in ("benchmark", *facts)}
        else:
            found = {
                f"{column.name}_{name}": line.cells[column].row[name] if column in line.cells else None
                for name in facts
                for column in self.columns
            }
        for name in ("doubts", "flaws"):
            found[name] = "\n".join(dict.fromkeys(row[name] for row in line.runs if row[name])) or None
        reasons = dict.fromkeys(filter(None, [*line.reasons, *(row.get("replicates_reason") for row in line.runs)]))
        return found | {"reason": " ".join(reasons) or None, "run_ids": line.run_ids}


def main_table(chosen: Chosen, across: str, metric: str | None = None) -> MainTable:
    metric = tables.field_name(metric or METRICS[0])
    if across not in ACROSS:
        raise GsmboardError(f"A table cannot run across {across!r}. Choose perturbation or benchmark.")
    if metric not in METRICS:
        raise GsmboardError(f"The main table cannot show {metric!r}. Choose one of {', '.join(METRICS)}.")
    cells = _Cells(chosen)
    runs = tables.records(chosen.table())
    places = {run_id: place for place, run_id in enumerate(chosen.ids)}
    runs.sort(key=lambda row: min(places.get(run_id, 0) for run_id in _run_ids(row)))
    if across == "perturbation":
        lines = _across_perturbations(runs, tables.records(chosen.table("perturbation")), metric, cells)
    else:
        lines = _across_benchmarks(runs, metric, cells)
    columns = columns_of(lines)
    if not columns:
        reasons = dict.fromkeys(reason for line in lines for reason in line.reasons)
        cause = f"No row has a figure for {metric} by {across}."
        raise GsmboardError(" ".join([cause, *reasons, "Choose another metric, other runs or another benchmark."]))
    return MainTable(across, metric, chosen.replicates, columns, lines, chosen.scope)


def columns_of(lines: list[Line]) -> list[Column]:
    """The columns in which any of these lines has a figure. The line with most cells knows their order best."""
    fullest_first = sorted(lines, key=lambda line: -len(line.cells))
    with_figures = {column for line in lines for column in line.figures}
    return list(dict.fromkeys(column for line in fullest_first for column in line.cells if column in with_figures))


def _run_ids(row: Row) -> list[str]:
    return row.get("run_ids") or [row["run_id"]]


class _Cells:
    """Makes cells that know which items they rest on."""

    def __init__(self, chosen: Chosen) -> None:
        self._item_sets = item_sets(chosen.board.queries, chosen.scope)
        self._studies = {row["run_id"]: study.source for study in chosen.board.studies() for row in study.rows}

    def of(self, row: Row, field: str) -> Cell:
        if row["source"] == PUBLISHED:
            return Cell(row, field, (self._studies.get(row["run_id"]), row["block"], row["coverage"]))
        items = frozenset(self._item_sets.get((run_id, row.get("perturbation"))) for run_id in _run_ids(row))
        return Cell(row, field, (row["source"], items))


def _column(name: str, header: str, across: str) -> Column:
    """A perturbation or a benchmark may have the name of one of the table's other fields."""
    is_taken = name in (*_ABOUT, "seed", "all")
    return Column(f"{across}_{name}" if is_taken else name, header)


def _across_perturbations(runs: list[Row], parts: list[Row], metric: str, cells: _Cells) -> list[Line]:
    """The seeds come first where the metric is known for them, then all perturbations together, then each."""
    parts_by_run = grouped((part["run_id"], part) for part in parts)
    lines = []
    for run in runs:
        found = {}
        if f"seed_{metric}" in run:
            found[Column("seed", "Seeds")] = cells.of(run, f"seed_{metric}")
        found[Column("all", "All")] = cells.of(run, "variant_accuracy" if metric == "accuracy" else metric)
        for part in parts_by_run.get(run["run_id"], []):
            field = "variant_accuracy" if metric == "accuracy" and part["variant_accuracy"] is not None else metric
            name = part["perturbation"]
            found[_column(name, wording.one_line(terms.title(name)), "perturbation")] = cells.of(part, field)
        lines.append(Line([run], found))
    return lines


def _across_benchmarks(runs: list[Row], metric: str, cells: _Cells) -> list[Line]:
    """A model's runs share a line. Where it has two alike runs on one benchmark, each gets a line of its own."""

    def subject(run: Row) -> tuple[Hashable, ...]:
        return *(run[name] for name in _SUBJECT), run["source"] == PUBLISHED

    counts = Counter((subject(run), run["benchmark"]) for run in runs)
    with_pairs = {run["benchmark"] for run in runs if run["variant_accuracy"] is not None}
    lines: dict[Hashable, Line] = {}
    for run in runs:
        is_one_of_several = counts[subject(run), run["benchmark"]] > 1
        line = lines.setdefault(run["run_id"] if is_one_of_several else subject(run), Line([], {}))
        name = run["benchmark"] or NO_BENCHMARK
        field = "variant_accuracy" if metric == "accuracy" and run["benchmark"] in with_pairs else metric
        line.runs.append(run)
        line.cells[_column(name, name, "benchmark")] = cells.of(run, field)
    return list(lines.values())
