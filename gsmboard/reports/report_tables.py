"""The tables of a run's report."""

from collections.abc import Callable, Sequence

import pandas as pd

from gsmboard import formatting, terms
from gsmboard.reports.shown_table import Mark, ShownColumn, ShownTable, answered, column_of, doubt_mark
from gsmboard.terms import Row

_CHANGE = ShownColumn("Change", "perturbation")
_SEEDS_TO_VARIANTS = [column_of("seed_accuracy", digits=1), column_of("variant_accuracy", digits=1)]


def _table(
    key: str,
    caption: str,
    rows: pd.DataFrame,
    columns: Sequence[ShownColumn],
    marks: Callable[[Row], list[Mark]] = lambda row: [],
) -> ShownTable:
    return ShownTable(key, caption, rows, columns, rows, marks=marks)


def causes(parts: list[Row]) -> ShownTable:
    share = ShownColumn("Share of pairs", "share", instead=lambda part: terms.UNKNOWN if part["reason"] else None)
    columns = [ShownColumn("Cause", "label"), share, column_of("meaning")]
    return _table("causes", "The causes, largest first", pd.DataFrame(parts), columns)


def changes(parts: pd.DataFrame, metric: str) -> ShownTable:
    def chance(part: Row) -> list[Mark]:
        styles = {terms.HURTS: "doubt", terms.HELPS: "helps"}
        return [Mark(part["chance"], styles.get(part["chance"], ""))] if metric == "pdr" and part["chance"] else []

    others = _SEEDS_TO_VARIANTS if metric == "pdr" else [column_of("items")]
    return _table("changes", "By change", parts.dropna(subset=metric), [_CHANGE, column_of(metric), *others], chance)


def profile(runs: pd.DataFrame, run_id: str) -> ShownTable:
    def marks(run: Row) -> list[Mark]:
        found = [Mark("this run")] if run["run_id"] == run_id else []
        if run["block"] == "partial":
            found.append(Mark(f"partial, {answered(run)}"))
        return [*found, doubt_mark()] if run["doubts"] else found

    def without_pdr(run: Row) -> str | None:
        if run["pdr"] is not None:
            return None
        return "No seed solved" if run["pairs"] else f"No pairs. Accuracy {formatting.cell(run, 'accuracy')}"

    benchmark = ShownColumn("Benchmark", "benchmark", words=lambda run: run["benchmark"] or "Its own gold")
    columns = [benchmark, column_of("pdr", instead=without_pdr), *_SEEDS_TO_VARIANTS, column_of("asp")]
    return _table("profile", "Across benchmarks", runs, columns, marks)


def failures(kinds: pd.DataFrame) -> ShownTable:
    columns = [ShownColumn("Kind", "failure"), ShownColumn("Share of wrong responses", "share"), column_of("responses")]
    return _table("failures", "Wrong responses by kind", kinds, columns)


def lengths(parts: pd.DataFrame) -> ShownTable:
    columns = [_CHANGE, column_of("tokens"), column_of("seed_tokens", digits=0), column_of("cut_off")]
    return _table("lengths", "Tokens and cut-offs", parts, columns)
