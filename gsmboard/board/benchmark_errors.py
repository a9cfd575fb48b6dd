"""Possible errors in a benchmark: items that its checks flag, and suspects that strong models dispute."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd

from gsmboard import benchmark_checks
from gsmboard.board import flags, suspects
from gsmboard.board.leaderboard import Leaderboard
from gsmboard.board.queries import Queries, stacked
from gsmboard.scope import Scope
from gsmboard.store.run import Run

# An item that fails one of these checks may have a wrong gold. The others ask if it is the right kind of variant.
_CHECKS_OF_A_GOLD = {
    *("arithmetic", "ends_on_gold", "recomputed"),
    *("keeps_gold", "changes_gold", "has_gold", "has_no_gold", "loses_fact", "differs_from_seed"),
}
_WITHOUT_SUSPECTS = {
    "asp": "asp_without",
    "asp_max": "asp_without_max",
    "accuracy": "accuracy_without",
    "accuracy_max": "accuracy_without_max",
}


class BenchmarkErrors:
    def __init__(self, queries: Queries, leaderboard: Leaderboard) -> None:
        self._queries = queries
        self._leaderboard = leaderboard

    def flagged(self, scope: Scope) -> pd.DataFrame:
        """The items that fail a check of `gsmboard benchmark check`, in the benchmarks of the scope's runs."""
        benchmarks = self._queries.catalog.benchmarks
        with_text = {name: info for name, info in benchmarks.available().items() if info.has_text}
        if scope.benchmark in with_text:
            wanted = {scope.benchmark}
        else:
            wanted = {run.record.benchmark or "" for run in self._queries.runs(scope)}
        found = [
            self._queries.cached(("flagged", with_text[name]), partial(flags.by_item, benchmarks.load(name)))
            for name in sorted(with_text)
            if name in wanted
        ]
        return stacked(found, ["item"]).drop_duplicates("item")

    def suspects_with_flags(self, scope: Scope) -> pd.DataFrame:
        """The suspects whose text may be shown. A suspect's `flags` are the reasons why it also fails a check."""
        benchmarks = self._queries.catalog.benchmarks
        with_text = [name for name, info in benchmarks.available().items() if info.has_text]
        rows = suspects.in_scope(self._queries, self._leaderboard, scope)
        rows = rows[rows["benchmark"].isin(with_text)]
        reasons = []
        for name, item in zip(rows["benchmark"], rows["item"], strict=True):
            benchmark = benchmarks.load(name)
            found = benchmark_checks.flags(benchmark, [benchmark.by_id[item]])
            reasons.append(" ".join(flag.reason for flag in found))
        return rows.assign(flags=reasons)

    def gold_in_doubt(self, run: Run, scope: Scope) -> Callable[[str], bool]:
        """A test of whether one of the run's items is suspect, or flagged for its gold.

        An item is checked only when it is asked about, since checking a whole benchmark takes seconds.
        """
        benchmark = self._queries.benchmark_of(run)
        if benchmark is None:
            return lambda item: False
        suspect = set(suspects.in_scope(self._queries, self._leaderboard, scope)["item"])

        def is_in_doubt(item: str) -> bool:
            failed = {flag.check for flag in benchmark_checks.flags(benchmark, [benchmark.by_id[item]])}
            return item in suspect or bool(failed & _CHECKS_OF_A_GOLD)

        return is_in_doubt

    def without_suspects(self, scope: Scope) -> Scope:
        """The scope with its confirmed suspects left out."""
        rows = suspects.in_scope(self._queries, self._leaderboard, scope)
        return replace(scope, excluded_items=tuple(rows.loc[rows["confirmed"].astype(bool), "item"]))

    def effect_of_suspects(self, scope: Scope) -> pd.DataFrame:
        """Each run's figures, beside its figures without the confirmed suspects."""
        without = self._leaderboard.rows(self.without_suspects(scope)).set_index("run_id")
        without = without[list(_WITHOUT_SUSPECTS)].rename(columns=_WITHOUT_SUSPECTS)
        return self._leaderboard.named(scope).dropna(subset="items").join(without, on="run_id")
