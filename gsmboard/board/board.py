"""The board. docs/python.md lists the methods that every later release keeps."""

import threading
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd

from gsmboard.benchmarks.registry import BenchmarkInfo
from gsmboard.board import comparison, items, missing, rewards, sampling, skills, suspects
from gsmboard.board.benchmark_errors import BenchmarkErrors
from gsmboard.board.breakdowns import Breakdowns
from gsmboard.board.causes import Causes
from gsmboard.board.leaderboard import Leaderboard
from gsmboard.board.opening import Opening
from gsmboard.board.profiles import Profiles
from gsmboard.board.prompts import Prompts
from gsmboard.board.queries import EVERYTHING, Queries
from gsmboard.board.recipes import Recipes
from gsmboard.board.selection import select
from gsmboard.board.summaries import Summaries
from gsmboard.board.trends import Trends
from gsmboard.errors import GsmboardError
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.scope import Scope
from gsmboard.store import finding
from gsmboard.store.catalog import Catalog
from gsmboard.store.published import Study
from gsmboard.store.run import Run

LEVELS = ("perturbation", "perspective")

_NEWEST_WARMED = 7  # Perturbations and Compare open on the newest runs, and test their drops.


class Board:
    """The runs in a store, beside the shipped results. It follows the store as it changes, and threads may share it.

    The attributes hold what the pages and commands need besides the documented methods, one subject each.
    """

    def __init__(self, home: Path | str | Catalog | None = None) -> None:
        self._catalog = home if isinstance(home, Catalog) else open_catalog(home)
        self.queries = Queries(self._catalog)
        self._summaries = Summaries(self._catalog)
        self.leaderboard = Leaderboard(self.queries, self._summaries)
        self.breakdowns = Breakdowns(self.queries, self.leaderboard)
        self.causes = Causes(self.queries)
        self.prompts = Prompts(self.queries, self.leaderboard)
        self.recipes = Recipes(self.queries, self.leaderboard)
        self.trends = Trends(self.queries, self.recipes)
        self.profiles = Profiles(self.queries, self.leaderboard)
        self.benchmark_errors = BenchmarkErrors(self.queries, self.leaderboard)
        self.skill_tables = skills.SkillTables(self.queries, self.leaderboard)
        self.run_items = items.RunItems(self.queries)
        self.samples = sampling.Samples(self.queries)
        self.rewards = rewards.Rewards(self.queries)
        self.opening = Opening(self.queries)

    # What is on the board.

    @property
    def warnings(self) -> list[str]:
        """The stored files that could not be read, each with its remedy."""
        self._catalog.every_run()
        return self._catalog.warnings

    def runs(self, scope: Scope = EVERYTHING) -> list[Run]:
        return self.queries.runs(scope)

    def find(self, run: str, scope: Scope = EVERYTHING) -> Run:
        return self.queries.find(run, scope)

    def successor(self, run_id: str, scope: Scope) -> Run | None:
        """The run that a link to this id means: that run, or the run that completed it. It may have been removed."""
        return finding.successor(run_id, self._catalog.every_run(scope.previews))

    def benchmarks(self) -> dict[str, BenchmarkInfo]:
        return self._catalog.benchmarks.available()

    def studies(self) -> list[Study]:
        return self._catalog.studies()

    def missing_questions(self, run: Run) -> missing.Missing | None:
        return missing.of_run(self.queries, run)

    def state(self, scope: Scope) -> Hashable:
        """A cache key that stays equal for as long as the scope's figures do."""
        return *self.runs(scope), *self.studies(), scope

    def showing_only(self, runs: Sequence[Run]) -> "Board":
        """A board on which no other run is ranked or counted. Profiles keep the runs of the first narrowed board."""
        narrowed = Board(self._catalog.showing_only(runs))
        narrowed.profiles.among = list(runs) if self.profiles.among is None else self.profiles.among
        return narrowed

    def warm(self, every_switch: bool = False, stop: threading.Event | None = None) -> None:
        """Work out the new runs' summaries now, so that the next visitor does not wait for them."""
        views = [(EVERYTHING, "overall"), (EVERYTHING, "perturbation")]
        if every_switch:
            views += [
                (Scope(critical_thinking=False), "overall"),
                (Scope(grader="paper"), "overall"),
                (Scope(grader="paper", critical_thinking=False), "overall"),
            ]
        for scope, level in views:
            if stop and stop.is_set():
                return
            if runs := self.runs():
                self._summaries.of(runs, scope, level)
        if every_switch:
            own = [run for run in self.runs() if not run.record.example and self.queries.catalog.scores(run)]
            for run in sorted(own, key=lambda run: run.record.added)[-_NEWEST_WARMED:]:
                if not (stop and stop.is_set()):
                    comparison.drops(self.queries, [run], EVERYTHING, "perturbation")

    # The documented frames.

    def table(
        self, scope: Scope = EVERYTHING, by: str | None = None, reference: bool = False, replicates: bool = False
    ) -> pd.DataFrame:
        """One row a run, or one for each perturbation or perspective. `reference` adds Human, who is not a run.

        With `replicates`, a row is a recipe: the mean of the runs that differ only in their replicate.
        """
        if by not in (None, *LEVELS):
            raise GsmboardError(f"A table cannot be split by {by!r}. Choose perturbation or perspective.")
        if replicates:
            return self.recipes.table(scope, by, reference)
        if reference:
            return self.leaderboard.with_reference(scope, by)
        return self.leaderboard.rows(scope, by)

    def compare(self, first: str, second: str, scope: Scope = EVERYTHING, replicates: bool = False) -> pd.DataFrame:
        """The first run minus the second on their shared items: a row for each metric, overall and by perturbation.

        With `replicates`, the two are recipes, and the test allows for training seeds as well as questions.
        """
        if replicates:
            ours, theirs, _ = self.recipes.find_two(first, second, scope)
            return self.recipes.compare(ours, theirs, scope)
        return comparison.compare(self.queries, first, second, scope)

    def disagreements(self, first: str, second: str, scope: Scope = EVERYTHING) -> pd.DataFrame:
        """The shared items on which two runs score differently."""
        return comparison.disagreements(self.items(first, scope), self.items(second, scope))

    def items(self, run: str, scope: Scope = EVERYTHING) -> pd.DataFrame:
        """One row for each item of a run: question, gold, answer, score and pair category."""
        return items.of_run(self.queries, self.find(run, scope), scope)

    def responses(self, run: str, scope: Scope = EVERYTHING, only: Sequence[str] | None = None) -> pd.DataFrame:
        """One row for each sample of a run, or of `only` these items, with its raw response and verdict."""
        return items.responses(self.queries, self.find(run, scope), scope, only)

    def suspects(self, scope: Scope = EVERYTHING) -> pd.DataFrame:
        """Possible benchmark errors. Previews do not vote, so every visitor sees the same suspects."""
        return suspects.in_scope(self.queries, self.leaderboard, scope)

    def sampling(self, run: str, scope: Scope = EVERYTHING) -> pd.DataFrame:
        """Accuracy, PDR and ASP for each decoding rule and number of samples, with pass@k as their ceiling."""
        return sampling.curves(self.queries, self.find(run, scope), scope)

    def agreement(self, run: str, scope: Scope = EVERYTHING) -> pd.DataFrame:
        """How far each of a run's reward models agrees with its verdicts and step labels."""
        return rewards.agreement(self.queries, self.find(run, scope), scope)

    def skills(self, scope: Scope = EVERYTHING) -> pd.DataFrame:
        """Accuracy and F1 by answer type, skill, and number of terms or digits, where a benchmark gives those."""
        return skills.in_scope(self.queries, scope)

    def sql(self, query: str, parameters: Sequence[Any] = (), scope: Scope = EVERYTHING) -> pd.DataFrame:
        """The result of one SELECT over the views."""
        selection = select(self._catalog, scope)
        with self.queries.cursor(selection.runs, scope) as cursor:
            self.leaderboard.give_rows(cursor, selection.rows(scope), scope, "models")
            try:
                if [statement.type for statement in cursor.extract_statements(query)] != [duckdb.StatementType.SELECT]:
                    raise GsmboardError("The views are read-only. Give one SELECT statement.")
                cursor.execute("begin transaction read only")  # A SELECT can hold an INSERT.
                return cursor.sql(query, params=list(parameters)).df()
            except duckdb.Error as error:
                raise GsmboardError(str(error)) from error
