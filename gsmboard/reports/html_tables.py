"""Frames as a page's tables, each described once and then set as HTML. Their order and page are in the address."""

from collections.abc import Callable, Sequence
from functools import partial
from math import ceil
from typing import NamedTuple

import pandas as pd
from markupsafe import Markup

from gsmboard import formatting, terms, wording
from gsmboard.benchmarks import perturbations
from gsmboard.board.breakdowns import with_paired_accuracy
from gsmboard.reports import answers, html, layout, studies, tables
from gsmboard.reports.address import Address
from gsmboard.reports.charts import colours
from gsmboard.reports.shown_table import Mark, ShownColumn, ShownTable, answered, column_of, doubt_mark
from gsmboard.scoring import unknown
from gsmboard.terms import Row

Lead = Callable[[Row], Address | None]
_ROWS_A_PAGE = 50
_MOST_PARTS = 10  # Side by side, at a phone's width.
_BLOCK_ORDER = {block: place for place, block in enumerate(terms.BLOCKS)}
_ON_THE_LEADERBOARD = (
    "^(run_id|name|model|block|flaws|doubts|preview|submitter|verified|reason|pairs|items|solved_seeds|unknown|rank_.*"
    "|example|study|date|instance_sets|grader_gap"
    f"|{'|'.join(layout.LABELS)}|(asp|pdr|(seed_|variant_)?accuracy)(_low|_high|_min|_max)?)$"
)


class Drawn(NamedTuple):
    table: ShownTable
    content: Markup


class Sorting(NamedTuple):
    """A table's order: a column, with a minus sign for descending. `key` tells a page's tables apart."""

    address: Address
    key: str
    default: str = ""

    def parameter(self, name: str) -> str:
        return f"{name}_{self.key}" if self.key else name

    @property
    def order(self) -> str:
        return self.address.get(self.parameter("sort"), self.default)

    def state(self, name: str) -> str | None:
        return {name: "ascending", f"-{name}": "descending"}.get(self.order)

    def link(self, name: str, highest_first: bool) -> Address:
        descending = self.state(name) == "ascending" if self.state(name) else highest_first
        order = f"-{name}" if descending else name
        changes = {self.parameter("sort"): None if order == self.default else order, self.parameter("from"): None}
        return self.address.changed(**changes)

    def applied(self, rows: pd.DataFrame) -> pd.DataFrame:
        name = self.order.removeprefix("-")
        if name not in rows or self.order == self.default:
            return rows
        is_text = pd.api.types.is_string_dtype(rows[name])
        key = (lambda texts: texts.str.casefold()) if is_text else None
        return rows.sort_values(name, ascending=name == self.order, kind="stable", key=key)


class Page(NamedTuple):
    rows: pd.DataFrame
    text: str | None = None  # None where all rows fit.
    previous: Address | None = None
    next: Address | None = None


def page_at(rows: pd.DataFrame, start: int, size: int, starting_at: Callable[[int], Address]) -> Page:
    """`starting_at` gives the address of the page that starts at a row."""
    end = min(start + size, len(rows))
    return Page(
        rows.iloc[start:end],
        text=f"{start + 1:,} to {end:,} of {len(rows):,}" if end - start < len(rows) else None,
        previous=starting_at(start - size) if start else None,
        next=starting_at(end) if end < len(rows) else None,
    )


def paged(rows: pd.DataFrame, sorting: Sorting) -> Page:
    if sorting.address.is_static:
        return Page(rows)
    name = sorting.parameter("from")
    given = sorting.address.get(name)
    start = 0
    if given.isdecimal() and len(given) < 9 and 0 < int(given) <= len(rows):
        start = int(given) - 1

    def starting_at(row: int) -> Address:
        return sorting.address.changed(**{name: str(row + 1) if row > 0 else None})

    return page_at(rows, start, _ROWS_A_PAGE, starting_at)


def plain(
    rows: pd.DataFrame, shown: Sequence[str], caption: str, sorting: Sorting, lead: Lead | None, notes: Sequence[str]
) -> Drawn:
    """The first column names the row, and links to where `lead` says."""
    same = [
        name for name in shown[1:] if name in layout.LABELS and len(rows) > 1 and rows[name].nunique(dropna=False) == 1
    ]
    in_every_row = []
    if same and (labels := layout.described(tables.records(rows[same])[0], same)):
        in_every_row.append(f"In every row: {labels}.")
    columns = [column_of(name) for name in shown if name not in same]
    table = ShownTable(sorting.key, caption, sorting.applied(rows), columns, rows, [*notes, *in_every_row])
    return _drawn("table.html", table, sorting, lead=lead, in_every_row=in_every_row)


def _drawn(template: str, table: ShownTable, sorting: Sorting, **values: object) -> Drawn:
    page = paged(table.rows, sorting)
    rows = table.records_of(page.rows)
    shared = {"table": table, "rows": rows, "page": page, "sorting": sorting, "address": sorting.address}
    return Drawn(table, html.render(template, **shared, counted_by=counted_by, **values))


def leaderboard(runs: pd.DataFrame, parts: pd.DataFrame, address: Address) -> Drawn:
    """`runs` are the board's named runs, and `parts` their figures by perturbation."""
    metric, second, strip = studies.leaderboard_figures(runs, parts)
    parts = with_paired_accuracy(parts)
    rows = runs.filter(regex=_ON_THE_LEADERBOARD)  # A wide frame is slow to turn into rows.
    with_figures = rows[["asp", "accuracy", "variant_accuracy"]].notna().any(axis=1)
    rows, without_figures = rows[with_figures], rows[~with_figures]
    sorting = Sorting(address, "", f"-{metric}")
    parts = parts[parts["run_id"].isin(runs["run_id"])]
    hardest = (
        parts.groupby("perturbation")[strip].median().dropna().sort_values(ascending=strip != "pdr", kind="stable")
    )
    parts = parts[parts["perturbation"].isin(hardest.index[:_MOST_PARTS])]
    coloured = _part_columns(rows, parts, "perturbation", strip, digits=0)
    columns = [ShownColumn("Model", "name", words=lambda row: wording.one_line(row["model"]))]
    columns.append(column_of(metric, instead=None if metric == "accuracy" else _without_pairs))
    if second:
        columns.append(column_of(second))

    labels = [name for name in layout.LABELS if name != "grader"]
    usual = layout.usual(tables.records(rows[labels]), labels) | studies.usual_origin(rows)
    notes = [_on_parts(coloured, len(hardest))] if coloured else []
    if usual:
        is_uniform = all(rows[name].nunique(dropna=False) == 1 for name in usual)
        notes.append(f"{'In every row' if is_uniform else 'Unless marked'}: {layout.described(usual, list(usual))}.")
    marks = partial(_marks, metric=metric, usual=usual, several_groups=rows["rank_group"].nunique() > 1)
    ordered = _ordered(rows, coloured, sorting)
    columns += coloured
    table = ShownTable("leaderboard", "Leaderboard", ordered, columns, runs, notes, marks, has_blocks=True)
    return _drawn(
        "leaderboard.html",
        table,
        sorting,
        colours=colours.of_parts(parts),
        meaning=lambda part: perturbations.named(part).description,
        headlines=_headlines(runs) if address.is_static else {},
        without_figures=tables.records(without_figures[["run_id", "name", "reason"]]),
    )


def _without_pairs(row: Row) -> str | None:
    if row["variant_accuracy"] is None and row["accuracy"] is not None:
        return f"No pairs. Accuracy {formatting.cell(row, 'accuracy')}"
    return None


def _on_parts(coloured: Sequence[ShownColumn], all_parts: int) -> str:
    """What the leaderboard's coloured columns hold."""
    metric = coloured[0].field
    changes = "that change"
    if len(coloured) < all_parts:
        changes += f", for the {len(coloured)} hardest of {all_parts} changes (Perturbations has all)"
    if _has_unsure_cells(coloured):
        changes += f", with ? for {terms.TOO_FEW_SOLVED}"
    return f"A change's column: {'PDR' if metric == 'pdr' else metric} in percent under {changes}."


def _marks(row: Row, metric: str, usual: Row, several_groups: bool) -> list[Mark]:
    marks = []
    if row["flaws"]:
        marks.append(Mark("†", help=row["flaws"]))
    if flag := studies.grader_flag(row):
        marks.append(Mark(flag, "doubt", row["flaws"]))
    if metric != "asp" and row["asp"] is not None:
        marks.append(Mark(f"ASP {formatting.rate(row, 'asp')}"))
    if row["doubts"]:
        marks.append(doubt_mark())
    if row["unknown"]:
        remedy = "So its figures are ranges. Its report has the cause and the remedy."
        marks.append(Mark(f"{unknown.share_of(row).lower()} unknown", "doubt", remedy))
    if row["preview"]:
        marks.append(Mark("preview", "doubt"))
    if row["example"]:
        marks.append(Mark("example", help="A small model's run that comes with gsmboard."))
    if row["rank_best"]:
        marks.append(Mark(f"rank {layout.rank_text(row, several_groups)}", "rank"))
    unusual = (layout.described(row, [name]) for name in usual if row[name] != usual[name])
    marks += [Mark(label) for label in unusual if label]
    if row["block"] == "partial":
        marks.append(Mark(answered(row)))
    origin = [f"by {row['submitter']}"] if row["submitter"] else []
    if row["verified"]:
        origin.append("verified")
    return [*marks, Mark(", ".join(origin))] if origin else marks


def _headlines(runs: pd.DataFrame) -> dict[str, str | None]:
    """The page's answer if a run were alone. The static site's search takes that of the first run that it finds."""
    return {run_id: answers.leader(runs.iloc[at : at + 1]) for at, run_id in enumerate(runs["run_id"])}


def heat_tables(
    parts: pd.DataFrame, by: str, metric: str, address: Address, caption: str, full: pd.DataFrame
) -> list[Drawn]:
    """Every run against every part, in percent."""
    runs = parts[["run_id", "name", "block"]].drop_duplicates("run_id")
    names = list(dict.fromkeys(parts[by]))
    # Many parts take several tables of about equal size. One table has room for the seeds beside its parts.
    size = len(names)
    if size > _MOST_PARTS + 1:
        size = ceil(len(names) / ceil(len(names) / _MOST_PARTS))
    shading = {"colours": colours.of_parts(parts), "deepest": full_bar(parts, metric), "by": by}
    drawn = []
    for number, start in enumerate(range(0, len(names), size or 1), start=1):
        coloured = _part_columns(runs, parts[parts[by].isin(names[start : start + size])], by, metric, digits=1)
        sorting = Sorting(address, "" if number == 1 else str(number))  # Each table has an order of its own.
        key = address.page if number == 1 else f"{address.page}-{number}"
        columns, notes = [column_of("name"), *coloured], [f"{caption}."]
        if _has_unsure_cells(coloured):
            notes.append(f"? marks {terms.TOO_FEW_SOLVED}.")
        rows = _ordered(runs, coloured, sorting)
        table = ShownTable(f"all-{key}", caption, rows, columns, full, notes, has_blocks=True)
        drawn.append(_drawn("heat.html", table, sorting, **shading))
    return drawn


def full_bar(rows: pd.DataFrame, metric: str) -> float:
    """The figure that fills a bar, or gives a cell its deepest colour."""
    if metric != "tokens":
        return 1
    return max([1, *rows["tokens"].dropna(), *rows["tokens_high"].dropna()])


def _part_columns(runs: pd.DataFrame, parts: pd.DataFrame, by: str, metric: str, digits: int) -> list[ShownColumn]:
    """A coloured column for each part under which any of these runs has the figure."""
    figure = [f"{metric}{end}" for end in ("", "_low", "_high", "_min", "_max")]
    parts = parts.filter(items=["run_id", by, "source", "pairs", "solved_seeds", *figure])
    parts = parts[parts["run_id"].isin(runs["run_id"]) & parts[metric].notna()]
    by_part: dict[str, dict[str, Row]] = {}
    for cell in tables.records(parts.sort_values("run_id", key=_most_parts_first, kind="stable")):
        by_part.setdefault(cell[by], {})[cell["run_id"]] = cell
    return [
        ShownColumn(terms.title(part), metric, digits=digits, part=part, by_run=by_run)
        for part, by_run in by_part.items()
    ]


def _has_unsure_cells(coloured: Sequence[ShownColumn]) -> bool:
    return any(column.is_unsure({"run_id": run_id}) for column in coloured for run_id in column.by_run or {})


def _ordered(runs: pd.DataFrame, coloured: Sequence[ShownColumn], sorting: Sorting) -> pd.DataFrame:
    """Full runs stay above partial runs in any order."""
    for column in coloured:
        if column.key == sorting.order.removeprefix("-"):
            runs = runs.assign(**{column.key: [column.value({"run_id": run_id}) for run_id in runs["run_id"]]})
    return sorting.applied(runs).sort_values("block", key=lambda blocks: blocks.map(_BLOCK_ORDER), kind="stable")


def _most_parts_first(run_ids: pd.Series) -> pd.Series:
    return -run_ids.map(run_ids.value_counts()).astype(int)


def counted_by(metric: str, row: Row) -> dict[str, str]:
    """The Questions page's filters that list exactly the items which a figure counts."""
    if metric == "cut_off":
        return {"outcome": "cut_off"}
    if metric == "tokens" or not row.get("pairs"):
        return {}
    return {"category": {"pdr": "changed", "asp": "both_correct"}.get(metric, "paired")}
