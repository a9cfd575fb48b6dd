"""Frames as HTML tables. Their order and page are in the address, so a sorted table is a link."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import NamedTuple

import pandas as pd
from markupsafe import Markup

from gsmboard import wording
from gsmboard.board.breakdowns import with_paired_accuracy
from gsmboard.reports import html, layout, studies, tables
from gsmboard.reports.address import Address
from gsmboard.reports.charts import colours
from gsmboard.scoring import unknown
from gsmboard.wording import Row

Lead = Callable[[Row], Address | None]
_ROWS_A_PAGE = 50
_MOST_PARTS = 10  # Side by side, at a phone's width.
_BLOCK_ORDER = {block: place for place, block in enumerate(wording.BLOCKS)}
_ON_THE_LEADERBOARD = (
    "^(run_id|name|model|block|flaws|doubts|preview|submitter|verified|reason|pairs|items|solved_seeds|unknown|rank_.*"
    "|study|date|instance_sets|grader_gap"
    f"|{'|'.join(layout.LABELS)}|(asp|pdr|(seed_|variant_)?accuracy)(_low|_high|_min|_max)?)$"
)
_SHORT_HEADERS = {
    "numerical_substitution": "Other numbers",
    "digit_expansion": "More digits",
    "integer_decimal_fraction_conversion": "Fractions",
    "adding_operation": "Added step",
    "reversing_operation": "Reversed",
    "problem_understanding": "Reworded",
    "distractor_insertion": "Distractor",
    "critical_thinking": "Missing fact",
}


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


def table(
    rows: pd.DataFrame, shown: Sequence[str], caption: str, sorting: Sorting | None = None, lead: Lead | None = None
) -> Markup:
    """The first column names the row, and links to where `lead` says."""
    page = paged(sorting.applied(rows), sorting) if sorting else Page(rows)
    records = tables.records(page.rows)
    same = [
        name for name in shown[1:] if name in layout.LABELS and len(rows) > 1 and rows[name].nunique(dropna=False) == 1
    ]
    return html.render(
        "table.html",
        rows=records,
        shown=[name for name in shown if name not in same],
        same=layout.described(records[0], same) if same else None,
        caption=caption,
        sorting=sorting,
        page=page,
        lead=lead,
    )


def leaderboard(rows: pd.DataFrame, parts: pd.DataFrame, address: Address) -> Markup:
    """`rows` are the board's named runs, and `parts` their figures by perturbation."""
    metric, second, strip = studies.leaderboard_figures(rows, parts)
    parts = with_paired_accuracy(parts)
    rows = rows.filter(regex=_ON_THE_LEADERBOARD)  # A wide frame is slow to turn into rows.
    with_figures = rows[["asp", "accuracy", "variant_accuracy"]].notna().any(axis=1)
    sorting = Sorting(address, "", f"-{metric}")
    parts = parts[parts["run_id"].isin(rows["run_id"])]
    hardest = (
        parts.groupby("perturbation")[strip].median().dropna().sort_values(ascending=strip != "pdr", kind="stable")
    )
    parts = parts[parts["perturbation"].isin(hardest.index[:_MOST_PARTS])]
    labels = [name for name in layout.LABELS if name != "grader"]
    usual = layout.usual(tables.records(rows.loc[with_figures, labels]), labels)
    usual |= studies.usual_origin(rows[with_figures])
    return html.render(
        "leaderboard.html",
        all_parts=len(hardest),
        **_by_part(rows[with_figures], parts, "perturbation", strip, sorting),
        figure=metric,
        usual=usual,
        described=layout.described,
        labels=list(usual),
        second=second,
        grader_flag=studies.grader_flag,
        all_usual=all((rows.loc[with_figures, name].nunique(dropna=False) == 1) for name in usual),
        share_of=unknown.share_of,
        rank_text=layout.rank_text,
        several_groups=rows["rank_group"].nunique() > 1,
        short_headers=_SHORT_HEADERS,
        without_figures=tables.records(rows.loc[~with_figures, ["run_id", "name", "reason"]]),
    )


def heat_table(parts: pd.DataFrame, by: str, metric: str, address: Address, caption: str) -> Markup:
    """Every run against every part, in percent."""
    runs = parts.drop_duplicates("run_id")[["run_id", "name", "block"]]
    names = list(dict.fromkeys(parts[by]))
    # Many parts take several tables of about equal size. One table has room for the seeds beside its parts.
    size = len(names)
    if size > _MOST_PARTS + 1:
        size = ceil(len(names) / ceil(len(names) / _MOST_PARTS))
    deepest = full_bar(parts, metric)
    rendered = []
    for number, start in enumerate(range(0, len(names), size or 1), start=1):
        own = parts[parts[by].isin(names[start : start + size])]
        sorting = Sorting(address, "" if number == 1 else str(number))  # Each table has an order of its own.
        cells = _by_part(runs, own, by, metric, sorting)
        rendered.append(html.render("heat.html", **cells, caption=caption, deepest=deepest))
    return Markup().join(rendered)


def full_bar(rows: pd.DataFrame, metric: str) -> float:
    """The figure that fills a bar, or gives a cell its deepest colour."""
    if metric != "tokens":
        return 1
    return max([1, *rows["tokens"].dropna(), *rows["tokens_high"].dropna()])


def _by_part(runs: pd.DataFrame, parts: pd.DataFrame, by: str, metric: str, sorting: Sorting) -> dict[str, object]:
    """One page of runs, each with its row for every part. Full runs stay above partial runs in any order."""
    part_colours = colours.of_parts(parts)
    figure = [f"{metric}{end}" for end in ("", "_low", "_high", "_min", "_max")]
    parts = parts.filter(items=["run_id", by, "source", "pairs", "solved_seeds", *figure])
    parts = parts[parts["run_id"].isin(runs["run_id"]) & parts[metric].notna()]
    columns = list(dict.fromkeys(parts.sort_values("run_id", key=_most_parts_first, kind="stable")[by]))
    wanted = sorting.order.removeprefix("-")
    sorted_part = wanted.removeprefix("under:")
    if sorted_part in columns:
        values = parts[parts[by] == sorted_part].set_index("run_id")[metric]
        runs = runs.assign(**{wanted: runs["run_id"].map(values)})
    ordered = sorting.applied(runs).sort_values("block", key=lambda blocks: blocks.map(_BLOCK_ORDER), kind="stable")
    page = paged(ordered, sorting)
    cells = tables.records(parts[parts["run_id"].isin(page.rows["run_id"])])
    return {
        "rows": tables.records(page.rows),
        "cells": {(cell["run_id"], cell[by]): cell for cell in cells},
        "parts": columns,
        "by": by,
        "colours": part_colours,
        "metric": metric,
        "sorting": sorting,
        "address": sorting.address,
        "page": page,
        "counted_by": counted_by,
    }


def _most_parts_first(run_ids: pd.Series) -> pd.Series:
    return -run_ids.map(run_ids.value_counts()).astype(int)


def counted_by(metric: str, row: Row) -> dict[str, str]:
    """The Questions page's filters that list exactly the items which a figure counts."""
    if metric == "cut_off":
        return {"outcome": "cut_off"}
    if metric == "tokens" or not row.get("pairs"):
        return {}
    return {"category": {"pdr": "changed", "asp": "both_correct"}.get(metric, "paired")}
