"""Accuracy by what a benchmark says of its items: the answer's type, the skill, and the numbers of terms and digits."""

from functools import lru_cache
from typing import NamedTuple

import pandas as pd

from gsmboard.benchmarks.items import Benchmark
from gsmboard.board import naming
from gsmboard.board.engine import Cursor, give
from gsmboard.board.leaderboard import Leaderboard
from gsmboard.board.queries import Queries, stacked
from gsmboard.board.summaries import with_intervals
from gsmboard.scope import Scope
from gsmboard.terms import FACETS

COLUMNS = [
    "run_id",
    "facet",
    "value",
    "items",
    "accuracy",
    "accuracy_low",
    "accuracy_high",
    "f1",
    "accuracy_max",
    "f1_max",
]


_ABOUT_A_RUN = ["run_id", "name", "series", "model", "prompt", "benchmark", "block", "preview"]
_BEST_OF_A_BENCHMARK = 3


class SkillTable(NamedTuple):
    """The runs that have skill figures, and those figures. Names are told apart within a benchmark."""

    runs: pd.DataFrame
    figures: pd.DataFrame  # One row for each run, facet and value.

    def with_figures(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows of the leaderboard whose runs have skill figures."""
        return rows[rows["run_id"].isin(self.runs["run_id"])]

    def comparable_families(self) -> list[str]:
        """The families with several models on one benchmark: the user's first, then those on most benchmarks."""
        models = self.runs.groupby(["family", "benchmark"])["model"].nunique()
        sizes = models[models > 1].groupby("family").agg(["size", "sum"])
        sizes["is_own"] = sizes.index.isin(self.own_runs["family"])
        return list(sizes.sort_values(["is_own", "size", "sum"], ascending=False, kind="stable").index)

    @property
    def own_runs(self) -> pd.DataFrame:
        return self.runs[~self.runs["example"]]

    def of_family(self, family: str | None) -> pd.DataFrame:
        return self.runs[self.runs["family"].isin([family] if family else [])]

    def first_choice(self, ranked: pd.DataFrame, family: str | None) -> list[str]:
        """The family's runs, then each benchmark's best runs, so that every facet has something to show.

        Once the user has runs here, the best are taken from theirs.
        """
        if not self.own_runs.empty:
            ranked = ranked[~ranked["example"]]
        best = ranked.groupby("benchmark").head(_BEST_OF_A_BENCHMARK)
        return list(dict.fromkeys([*self.of_family(family)["run_id"], *best["run_id"]]))

    def only(self, chosen: pd.DataFrame) -> "SkillTable":
        ids = chosen["run_id"]
        return SkillTable(self.runs[self.runs["run_id"].isin(ids)], self.figures[self.figures["run_id"].isin(ids)])

    def by_facet(self) -> dict[str, pd.DataFrame]:
        """The figures of each facet that has any."""
        return {str(facet): rows for facet, rows in self.figures.groupby("facet")}

    def series(self, column: str, value: str) -> list[str]:
        """The series of one family or benchmark. Charts colour by this order, whichever runs are chosen."""
        return list(self.runs.loc[self.runs[column] == value, "series"])


class SkillTables:
    def __init__(self, queries: Queries, leaderboard: Leaderboard) -> None:
        self._queries = queries
        self._leaderboard = leaderboard

    def of(self, scope: Scope) -> SkillTable:
        figures = in_scope(self._queries, scope)
        graded = self._leaderboard.named(scope).dropna(subset="items")
        runs = naming.named_within_benchmarks(graded[graded["run_id"].isin(figures["run_id"])])
        return SkillTable(runs, figures.merge(runs[_ABOUT_A_RUN], on="run_id"))


def in_scope(queries: Queries, scope: Scope) -> pd.DataFrame:
    """One row for each run, facet and value, on each benchmark that has facets."""
    runs = tuple(queries.runs(scope))
    benchmarks = queries.catalog.benchmarks

    def make() -> pd.DataFrame:
        found = []
        for name in sorted({run.record.benchmark or "" for run in runs} & benchmarks.available().keys()):
            benchmark = benchmarks.load(name)
            if _facets_of(benchmark):
                with queries.cursor([run for run in runs if run.record.benchmark == name], scope) as cursor:
                    found.append(_by_facet(cursor, benchmark))
        return stacked(found, COLUMNS)

    return queries.cached(("skills", runs, scope), make)


@lru_cache(maxsize=16)
def _facets_of(benchmark: Benchmark) -> list[dict[str, str]]:
    values = ((item.id, facet, getattr(item, facet)) for item in benchmark.items for facet in FACETS)
    return [{"item": item, "facet": facet, "value": value} for item, facet, value in values if value]


def _by_facet(cursor: Cursor, benchmark: Benchmark) -> pd.DataFrame:
    """For answers in words, `accuracy` is exact match."""
    give(cursor, "item_facets", _facets_of(benchmark))
    cursor.register("skills", with_intervals(cursor, *FACETS))
    query = "select *, level as facet, part as value from skills order by facet, try_cast(part as int), part, run_id"
    return cursor.sql(query).df()[COLUMNS]
