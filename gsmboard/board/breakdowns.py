"""The table by part, where a part is one perturbation or one perspective."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from gsmboard.benchmarks.perturbations import Perturbation, named
from gsmboard.board import comparison, from_counts
from gsmboard.board.leaderboard import Leaderboard
from gsmboard.board.queries import Queries
from gsmboard.scope import Scope
from gsmboard.terms import BEYOND_CHANCE, HELPS, HURTS

_TEST_COLUMNS = ["delta", "delta_min", "delta_max", "p_value", "p_at_worst", "chance"]


class Breakdowns:
    def __init__(self, queries: Queries, leaderboard: Leaderboard) -> None:
        self._queries = queries
        self._leaderboard = leaderboard

    def parts(self, scope: Scope, by: str) -> pd.DataFrame:
        """The named table by part, with `accuracy` on the pairs where a run has pairs."""
        return with_paired_accuracy(self._leaderboard.named(scope, by))

    def parts_of(self, run_id: str, scope: Scope) -> pd.DataFrame:
        """One run's figures by perturbation, each with the test of its drop or gain."""
        rows = self._leaderboard.rows(scope, "perturbation")
        tests = self.drops([run_id], scope).set_index("perturbation")[_TEST_COLUMNS]
        is_sure = tests["chance"] == BEYOND_CHANCE
        tests.loc[is_sure & (tests["delta"] < 0), "chance"] = HURTS
        tests.loc[is_sure & (tests["delta"] > 0), "chance"] = HELPS
        return rows[rows["run_id"] == run_id].join(tests, on="perturbation")

    def drops(self, run_ids: Sequence[str], scope: Scope, by: str = "perturbation") -> pd.DataFrame:
        """Whether each part costs these runs and published rows accuracy beyond chance."""
        runs = [run for run in self._queries.runs(scope) if run.id in run_ids]
        tested = self._queries.cached(
            ("drops", *runs, scope, by), partial(comparison.drops, self._queries, runs, scope, by)
        )
        if len(runs) == len(run_ids):
            return tested
        parts = self._leaderboard.rows(scope, by)
        published = from_counts.drops(parts[parts["run_id"].isin(run_ids)], by)
        return pd.concat([tested, comparison.corrected(published, published["run_id"])], ignore_index=True)

    def perturbations(self, scope: Scope) -> list[Perturbation]:
        """The perturbations under which the scope has figures, as their benchmarks describe them."""
        rows = self._leaderboard.rows(scope, "perturbation").drop_duplicates("perturbation")
        stated = self._queries.stated_perturbations()
        return [named(row.perturbation, stated.get(row.benchmark, ())) for row in rows.itertuples()]

    def worst_parts(self, scope: Scope, by: str) -> pd.DataFrame:
        """Each run's row with the highest PDR, as far as that is known."""
        parts = self._leaderboard.named(scope, by)
        at_least = parts["pdr_min"].fillna(parts["pdr"]).dropna()
        return parts.loc[at_least.groupby(parts["run_id"], sort=False).idxmax()]

    def missing_fact(self, scope: Scope) -> pd.DataFrame:
        """Each run's accuracy under each unanswerable perturbation, beside its false abstentions on all other items."""
        parts = self._leaderboard.named(scope, "perturbation")
        rows = parts[parts["unanswerable"] & parts["abstained"].notna()]
        about = ["run_id", "model", "prompt", "name", "benchmark", "perturbation", "block", "preview", "items"]
        figures = rows[[*about, "noticed_but_guessed"]].join(rows.filter(regex="^accuracy").add_prefix("critical_"))
        return figures.merge(self._leaderboard.rows(scope)[["run_id", "false_abstention"]], on="run_id")


def with_paired_accuracy(rows: pd.DataFrame) -> pd.DataFrame:
    """A part's `accuracy` on its pairs, like PDR. A run without pairs keeps its plain accuracy."""
    has_pairs = rows["variant_accuracy"].notna()
    names = ("accuracy", "accuracy_low", "accuracy_high", "accuracy_max")
    return rows.assign(**{name: rows[f"variant_{name}"].where(has_pairs, rows[name]) for name in names})
