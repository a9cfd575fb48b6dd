"""The board's frames."""

import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa

from gsmboard.board import comparison, items, sampling, skills, suspects, table
from gsmboard.board.engine import Cursor, fill, shared_engine
from gsmboard.board.memo import Memo
from gsmboard.board.selection import Selection, published_rows, select
from gsmboard.board.summaries import Summaries
from gsmboard.catalog import Catalog, Run
from gsmboard.errors import GsmboardError
from gsmboard.scope import Scope

LEVELS = ("perturbation", "perspective")
EVERYTHING = Scope()
_FRAMES_KEPT = 48


class Board:
    """The runs in a store, beside the shipped results. It follows the store as it changes, and threads may share it."""

    def __init__(self, home: Path | str | None = None) -> None:
        self.catalog = Catalog(home)
        self._engine = shared_engine()
        self._summaries = Summaries(self.catalog, self._engine)
        self._frames: Memo[pd.DataFrame] = Memo(_FRAMES_KEPT)

    @property
    def warnings(self) -> list[str]:
        """The stored files that could not be read, each with its remedy."""
        return self.catalog.warnings

    def table(self, scope: Scope = EVERYTHING, *, by: str | None = None, reference: bool = False) -> pd.DataFrame:
        """One row a run, or one for each perturbation or perspective. `reference` adds Human, who is not a run."""
        if by not in (None, *LEVELS):
            raise GsmboardError(f"A table cannot be split by {by!r}. Choose perturbation or perspective.")
        rows = self._table(select(self.catalog, scope), scope, by, "models")
        return rows if reference else rows[rows["block"] != "reference"].reset_index(drop=True)

    def compare(self, first: str, second: str, scope: Scope = EVERYTHING) -> pd.DataFrame:
        """The first run minus the second on their shared items: a row for each metric, overall and by perturbation."""
        runs = self.find(first, scope), self.find(second, scope)
        return self.remembered(("compare", runs, scope), lambda: comparison.differences(self, *runs, scope))

    def items(self, run: str, scope: Scope = EVERYTHING) -> pd.DataFrame:
        """One row for each item of a run: question, gold, answer, score and pair category."""
        found = self.find(run, scope)
        return self.remembered(("items", found, scope), lambda: items.of_run(self, found, scope))

    def responses(self, run: str, scope: Scope = EVERYTHING, only: Sequence[str] | None = None) -> pd.DataFrame:
        """One row for each sample of a run, or of `only` these items, with its raw response and verdict."""
        return items.responses(self, self.find(run, scope), scope, only)

    def disagreements(self, first: str, second: str, scope: Scope = EVERYTHING) -> pd.DataFrame:
        """The shared items on which two runs score differently."""
        runs = self.find(first, scope), self.find(second, scope)
        return self.remembered(("disagreements", runs, scope), lambda: items.disagreements(self, *runs, scope))

    def suspects(self, scope: Scope = EVERYTHING) -> pd.DataFrame:
        """Possible benchmark errors. Their ids can be a scope's `excluded_items`."""
        key = "suspects", tuple(self.catalog.runs()), scope.benchmark
        return self.remembered(key, lambda: suspects.find(self, scope))

    def sampling(self, run: str, scope: Scope = EVERYTHING) -> pd.DataFrame:
        """Accuracy, PDR and ASP for each decoding rule and number of samples, with pass@k as their ceiling."""
        found, scope = self.find(run, scope), replace(scope, decoding="mean")
        return self.remembered(("sampling", found, scope), lambda: sampling.curves(self, found, scope))

    def agreement(self, run: str, scope: Scope = EVERYTHING) -> pd.DataFrame:
        """How far a run's outcome and step scores agree with its verdicts and step labels."""
        found = self.find(run, scope)
        return self.remembered(("agreement", found, scope), lambda: sampling.agreement(self, found, scope))

    def skills(self, scope: Scope = EVERYTHING) -> pd.DataFrame:
        """Accuracy and F1 by answer type, skill, and number of terms or digits, where a benchmark gives those."""
        runs = tuple(select(self.catalog, scope).runs)
        return self.remembered(("skills", runs, scope), lambda: skills.by_facet(self, runs, scope))

    def sql(self, query: str, parameters: Sequence[Any] = (), scope: Scope = EVERYTHING) -> pd.DataFrame:
        """The result of one SELECT over the views."""
        selection = select(self.catalog, scope)
        with self.cursor(selection.runs, scope) as cursor:
            self._fill_rows(cursor, selection.rows(scope), scope, "models")
            try:
                if [statement.type for statement in cursor.extract_statements(query)] != [duckdb.StatementType.SELECT]:
                    raise GsmboardError("The views are read-only. Give one SELECT statement.")
                cursor.execute("begin transaction read only")  # A SELECT can hold an INSERT.
                return cursor.sql(query, params=list(parameters)).df()
            except duckdb.Error as error:
                raise GsmboardError(str(error)) from error

    # What follows is shared with the board's other modules, and is not public.

    def warm(self, every_switch: bool = False, stop: threading.Event | None = None) -> None:
        """Work out the new runs' summaries now, so that the next visitor does not wait for them."""
        views = [(EVERYTHING, "overall"), (EVERYTHING, "perturbation")]
        if every_switch:
            switches = (("default", False), ("paper", True), ("paper", False))
            views += [(Scope(grader=grader, critical_thinking=counted), "overall") for grader, counted in switches]
        for scope, level in views:
            if (runs := self.catalog.runs()) and not (stop and stop.is_set()):
                self._summaries.of(runs, scope, level)

    def figures_in(self, scores: Path) -> dict[str, Any]:
        """The main figures of any scores file, also an outdated one; none if its columns no longer fit."""
        with self._engine.cursor(EVERYTHING, [scores]) as cursor:
            try:
                query = "select items, pairs, accuracy, asp, pdr from metrics where level = 'overall'"
                figures: dict[str, Any] = cursor.sql(query).to_arrow_table().to_pylist()[0]
            except duckdb.Error:
                return {}
        return figures

    def find(self, run: str, scope: Scope) -> Run:
        return self.catalog.find(run, scope.previews, select(self.catalog, scope).runs)

    def without_suspects(self, scope: Scope) -> Scope:
        return replace(scope, excluded_items=tuple(self.suspects(scope)["item"]))

    def unasked(self, run: str, seed: str | None, scope: Scope) -> list[dict[str, Any]]:
        """The members of a seed's family that the run has no response to."""
        return items.unasked(self, self.find(run, scope), seed)

    def rows_of(self, runs: Sequence[Run], scope: Scope, by: str | None = None) -> pd.DataFrame:
        """The table of these runs alone, whether or not they are on the board."""
        return self._table(Selection(list(runs)), replace(scope, benchmark=None), by, None)

    def published_prompts(self, scope: Scope, by: str | None) -> pd.DataFrame:
        return self._table(Selection([]), scope, by, "prompts")

    @contextmanager
    def cursor(self, runs: Sequence[Run], scope: Scope) -> Iterator[Cursor]:
        """The views over these runs' scores."""
        files = [path for run in runs if (path := self.catalog.scores(run))]
        selection, ids = select(self.catalog, scope), {run.id for run in runs}
        within = selection.within if any(guest.id in ids for guest in selection.guests) else None
        with self._engine.cursor(scope, files, within) as cursor:
            yield cursor

    def remembered(self, key: Hashable, make: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        """A frame that is made once for its key. A Run stands for one state of its files, so it belongs in the key."""
        frame = self._frames.update(key, lambda known: make() if known is None else known)
        return frame.copy(deep=False)  # pandas copies on write.

    def _table(self, selection: Selection, scope: Scope, by: str | None, track: str | None) -> pd.DataFrame:
        def make() -> pd.DataFrame:
            rows = self._finished(selection, scope, by, track)
            return rows if by is None else table.like(rows, self._table(selection, scope, None, track), by)

        studies = tuple(self.catalog.studies())
        return self.remembered(("table", tuple(selection.runs), studies, replace(scope, previews=()), by, track), make)

    def _finished(self, selection: Selection, scope: Scope, by: str | None, track: str | None) -> pd.DataFrame:
        level = by or "overall"
        metrics, unscored = self._summaries.of(selection.own, scope, level)
        if selection.guests:
            guests, more = self._summaries.of(selection.guests, scope, level, selection.within)
            metrics, unscored = pa.concat_tables([metrics, guests.cast(metrics.schema)]), unscored | more
        lists = ["solved_by_seed", "pairs_by_seed"]
        columns = (metrics[name].to_numpy() for name in lists)
        by_seed = dict(zip(metrics["run_id"].to_pylist(), zip(*columns, strict=True), strict=True))
        with self._engine.cursor(scope) as cursor:
            self._fill_rows(
                cursor, [row for row in selection.rows(scope) if row["run_id"] not in unscored], scope, track
            )
            cursor.register("metrics", metrics.drop_columns(lists))
            rows = cursor.sql("from leaderboard where level = ?", params=[level]).to_arrow_table()
        return table.finished(rows.to_pandas(), by, by_seed)

    def _fill_rows(self, cursor: Cursor, runs: list[dict[str, Any]], scope: Scope, track: str | None) -> None:
        fill(cursor, "runs", runs)
        if track:
            published, accuracies = published_rows(self.catalog, scope, track)
            fill(cursor, "published", published)
            fill(cursor, "published_accuracies", accuracies)
