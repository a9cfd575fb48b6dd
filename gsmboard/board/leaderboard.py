"""The table of runs and published rows, from which most other frames start."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa

from gsmboard.board import from_counts, naming, table
from gsmboard.board.engine import Cursor, fetch, give, shared_engine
from gsmboard.board.queries import Queries
from gsmboard.board.selection import Selection, published_rows, select
from gsmboard.board.summaries import BY_SEED, Summaries
from gsmboard.scope import Scope


class Leaderboard:
    def __init__(self, queries: Queries, summaries: Summaries) -> None:
        self._queries = queries
        self._catalog = queries.catalog
        self._summaries = summaries

    def with_reference(self, scope: Scope, by: str | None = None) -> pd.DataFrame:
        """A row for each run and published row, or for each of their parts. Human is the reference row."""
        return self._table(select(self._catalog, scope), scope, by, "models")

    def rows(self, scope: Scope, by: str | None = None) -> pd.DataFrame:
        """The table without the reference row."""

        def make() -> pd.DataFrame:
            rows = self.with_reference(scope, by)
            return rows[rows["block"] != "reference"].reset_index(drop=True)

        return self._queries.cached(("rows", self._state(scope), by), make)

    def rows_of(self, run_ids: Sequence[str], scope: Scope, by: str | None = None) -> pd.DataFrame:
        """The table of these runs alone, whether or not they are on the board."""
        known = self._catalog.every_run(scope.previews, previews_first=True)
        return self._table(Selection([known[run_id] for run_id in run_ids]), scope, by, None)

    def published_prompts(self, scope: Scope, by: str | None = None) -> pd.DataFrame:
        """The table of the published figures on prompts, which stay off the leaderboard."""
        return self._table(Selection([]), scope, by, "prompts")

    def named(self, scope: Scope, by: str | None = None, search: str = "", **wanted: Sequence[str]) -> pd.DataFrame:
        """The table with a `name` that tells runs apart, and only the `wanted` values of columns."""
        if search or any(wanted.values()):  # Visitors' filters are too many to keep.
            return self._named(scope, by, search, wanted)
        return self._queries.cached(("named", self._state(scope), by), lambda: self._named(scope, by, "", wanted))

    def _named(self, scope: Scope, by: str | None, search: str, wanted: dict[str, Sequence[str]]) -> pd.DataFrame:
        rows = self._queries.cached(("names", self._state(scope)), lambda: naming.named(self.with_reference(scope)))
        if by is not None:
            rows = self.rows(scope, by).merge(rows[["run_id", "name"]], on="run_id")
        shown = naming.filtered(rows, search, {"block": ("full", "partial"), **wanted})
        if by is None and table.main_figure(shown) != table.main_figure(rows):
            return shown.loc[table.in_board_order(shown).index]
        return shown

    def _state(self, scope: Scope) -> Hashable:
        return *select(self._catalog, scope).runs, *self._catalog.studies(), replace(scope, previews=())

    def human_on_seeds(self, scope: Scope) -> float | None:
        accuracies = self.named(scope, block=["reference"])["seed_accuracy"].dropna()
        return None if accuracies.empty else float(accuracies.iloc[0])

    def give_rows(self, cursor: Cursor, runs: list[dict[str, Any]], scope: Scope, track: str | None) -> None:
        """Give a cursor what the `leaderboard` view starts from: these runs, and a track's published rows."""
        give(cursor, "runs", runs)
        if track:
            published, accuracies = published_rows(self._catalog, scope, track)
            give(cursor, "published", published)
            give(cursor, "published_accuracies", accuracies)

    def _table(self, selection: Selection, scope: Scope, by: str | None, track: str | None) -> pd.DataFrame:
        def make() -> pd.DataFrame:
            rows = self._query(selection, scope, by, track)
            if not by:
                return rows
            overall = self._table(selection, scope, None, track)
            return table.by_part(rows, overall, by, self._queries.stated_perturbations())

        key = ("table", *selection.runs, *self._catalog.studies(), replace(scope, previews=()), by, track)
        return self._queries.cached(key, make)

    def _query(self, selection: Selection, scope: Scope, by: str | None, track: str | None) -> pd.DataFrame:
        published = published_rows(self._catalog, scope, track) if track else None
        states = [run.scores_state for run in selection.runs]
        key = (selection.rows(scope), states, published, replace(scope, previews=()), by)
        rows = self._queries.kept.find(key)
        if rows is None:
            rows, unscored = self._worked_out(selection, scope, by, track)
            if not unscored and not any(run.preview for run in selection.runs):
                self._queries.kept.keep(key, rows)
        frame = table.as_frame(rows)
        return frame.assign(example=frame["run_id"].isin([run.id for run in selection.runs if run.record.example]))

    def _worked_out(
        self, selection: Selection, scope: Scope, by: str | None, track: str | None
    ) -> tuple[pa.Table, set[str]]:
        """The table's rows, and the runs that are left out because they have no scores."""
        level = by or "overall"
        metrics, unscored = self._summaries.of(selection.own, scope, level)
        if selection.from_larger_benchmarks:
            others, also_unscored = self._summaries.of(selection.from_larger_benchmarks, scope, level, selection.within)
            metrics = pa.concat_tables([metrics, others.cast(metrics.schema)])
            unscored |= also_unscored
        runs = [row for row in selection.rows(scope) if row["run_id"] not in unscored]
        with shared_engine().cursor(scope) as cursor:
            self.give_rows(cursor, runs, scope, track)
            give(cursor, "kept_metrics", metrics.drop_columns(BY_SEED))
            rows = fetch(cursor, "from leaderboard where level = ?", level)
        return table.finished(from_counts.with_intervals(rows), by, metrics), unscored
