"""Recipes: the runs that differ only in their replicate. A run without a replicate is a recipe of one."""

import hashlib
import json
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from gsmboard.board import comparison, naming, recipe_means, table
from gsmboard.board.leaderboard import Leaderboard
from gsmboard.board.queries import Queries
from gsmboard.errors import GsmboardError
from gsmboard.scope import Scope
from gsmboard.stats.replicates import FEWEST_REPLICATES
from gsmboard.store import finding
from gsmboard.store.run import Run
from gsmboard.store.runs import PUBLISHED
from gsmboard.terms import FULL_COVERAGE, NOT_STATED
from gsmboard.wording import composed, counted

_ONE_REPLICATE = "Where there is one replicate, an interval allows for the choice of questions only."
_OF_A_REPLICATE = ("seed", "revision")  # These settings often follow the training seed, and are no way of asking.


class Recipe(NamedTuple):
    id: str
    runs: list[Run]  # One for each replicate that counts, in the order of their labels.
    left_out: dict[Run, str]  # Its other runs, each with the reason.

    @property
    def name(self) -> str:
        return finding.short_name(self.runs[0].name, self.step)

    @property
    def step(self) -> int | None:
        return self.runs[0].record.step

    @property
    def replicates(self) -> list[str | None]:
        return [run.record.replicate for run in self.runs]

    @property
    def notes(self) -> list[str]:
        return [
            f"{self.name} leaves out run {run.id} (replicate {run.record.replicate}): {reason}."
            for run, reason in self.left_out.items()
        ]

    def only(self, replicates: Sequence[str | None]) -> "Recipe":
        return self._replace(runs=[run for run in self.runs if run.record.replicate in replicates])


def training_of(run: Run) -> str:
    """What a run shares with the other replicates and checkpoints of its recipe."""
    record = run.record
    settings = {name: value for name, value in record.settings.items() if name not in _OF_A_REPLICATE}
    labels = [record.family, record.base_model, record.parameters, record.kind, record.submitter]
    asked = [record.prompt, record.benchmark, record.source, settings]
    return json.dumps([composed(run.name), *labels, *asked, run.preview], sort_keys=True, default=str)


def recipe_id(run: Run) -> str:
    """It stays the same as replicates are added."""
    if run.record.replicate is None:
        return run.id
    return hashlib.sha256(f"{training_of(run)} {run.record.step}".encode()).hexdigest()[:16]


class Recipes:
    def __init__(self, queries: Queries, leaderboard: Leaderboard) -> None:
        self._queries = queries
        self._leaderboard = leaderboard

    def exist(self, scope: Scope) -> bool:
        """Whether any recipe has several runs."""
        runs = self._queries.runs(scope)
        return len({recipe_id(run) for run in runs}) < len(runs)

    def by_id(self, scope: Scope) -> dict[str, Recipe]:
        rows = self._leaderboard.rows(scope).set_index("run_id")
        alike: dict[str, list[Run]] = {}
        for run in self._queries.runs(scope):
            if run.id in rows.index:
                alike.setdefault(recipe_id(run), []).append(run)
        items, blocks = rows["items"].fillna(0).to_dict(), rows["block"].to_dict()
        return {key: _recipe(key, runs, items, blocks) for key, runs in alike.items()}

    def table(self, scope: Scope, by: str | None = None, reference: bool = False) -> pd.DataFrame:
        """The leaderboard with a row a recipe, or one for each of its parts."""
        key = ("recipes", *self._queries.runs(scope), *self._queries.catalog.studies(), scope, by)
        rows = self._queries.cached(key, lambda: self.table_of(list(self.by_id(scope).values()), scope, by))
        return rows if reference else rows[rows["block"] != "reference"].reset_index(drop=True)

    def named(self, scope: Scope, search: str = "", **wanted: Sequence[str]) -> pd.DataFrame:
        """The table with a `name` that tells recipes apart, and only the `wanted` values of columns."""
        return naming.filtered(naming.named(self.table(scope)), search, wanted)

    def table_of(self, recipes: Sequence[Recipe], scope: Scope, by: str | None = None) -> pd.DataFrame:
        """These recipes' rows, beside the published rows."""
        everything = self._leaderboard.with_reference(scope, by)
        uneven = self._uneven(recipes, scope)
        members = {run.id: recipe.id for recipe in recipes for run in recipe.runs}
        narrowed = {run.id for recipe in uneven for run in recipe.runs}
        is_kept = everything["run_id"].isin(members.keys() - narrowed) | (everything["source"] == PUBLISHED)
        rows = pd.concat([everything[is_kept], *(self._on_shared_items(recipe, scope, by) for recipe in uneven)])
        places = {run_id: place for place, run_id in enumerate(members)}
        rows = rows.sort_values("run_id", key=lambda ids: ids.map(places), kind="stable", ignore_index=True)
        owners = pd.Series([members.get(run_id, run_id) for run_id in rows["run_id"]], dtype="str")
        means = recipe_means.averaged(rows.assign(recipe=owners), by)

        notes = {recipe.id: _note(recipe, recipe in uneven) for recipe in recipes}
        means = means.assign(
            replicates=means["replicates"].where(means["source"] != PUBLISHED),
            replicates_reason=means["run_id"].map(notes).astype("str"),
        )
        if by is None:
            return means.loc[table.in_board_order(means).index].reset_index(drop=True)
        order = {run_id: place for place, run_id in enumerate(self.table(scope, reference=True)["run_id"])}
        return means.sort_values("run_id", key=lambda ids: ids.map(order), kind="stable", ignore_index=True)

    def _uneven(self, recipes: Sequence[Recipe], scope: Scope) -> list[Recipe]:
        """The recipes whose replicates did not all answer the same items against the same gold."""
        replicated = (recipe for recipe in recipes if len(recipe.runs) > 1)
        return [
            recipe for recipe in replicated if not comparison.have_the_same_items(self._queries, recipe.runs, scope)
        ]

    def _on_shared_items(self, recipe: Recipe, scope: Scope, by: str | None) -> pd.DataFrame:
        """The rows of a recipe's runs, on the items that all of them answered."""
        ids = [run.id for run in recipe.runs]
        shared = comparison.on_shared_items(self._queries, recipe.runs, scope)
        rows = self._leaderboard.rows_of(ids, shared, by)
        before, after = (self._leaderboard.rows_of(ids, each).set_index("run_id") for each in (scope, shared))
        unit = "pairs" if before["pairs"].any() else "items"
        coverage = (before["coverage"] * after[unit].astype(float).fillna(0) / before[unit].astype(float)).min()
        return rows.assign(coverage=coverage, block="full" if coverage >= FULL_COVERAGE else "partial")

    def find(self, wanted: str, scope: Scope) -> list[Recipe]:
        """The recipes with this id or name, or with a run that has it. A bare name finds every step."""
        recipes = self.by_id(scope)
        if wanted in recipes:
            return [recipes[wanted]]
        runs = finding.all_named(wanted, self._queries.runs(scope))
        ids = [recipe_id(run) for run in runs] or finding.ids_that_start(wanted, recipes)
        if found := [recipes[key] for key in dict.fromkeys(ids) if key in recipes]:
            return found
        run = self._queries.find(wanted, scope)
        raise GsmboardError(f"Run {run.id} is not on the board in this view, so it belongs to no recipe.")

    def find_two(self, first: str, second: str, scope: Scope) -> tuple[Recipe, Recipe, list[str]]:
        """Two recipes, and notes on the choice. A name without a step means the last step that both have."""
        sides = [(wanted, self.find(wanted, scope)) for wanted in (first, second)]
        steps = [{recipe.step for recipe in found} for _, found in sides]
        chosen, notes = [], []
        for (wanted, found), own_steps in zip(sides, steps, strict=True):
            common = steps[0] & steps[1]
            step = max(common or own_steps, key=lambda step: -1 if step is None else step)
            at_step = [recipe for recipe in found if recipe.step == step]
            if len(at_step) > 1:
                raise _several_recipes_error(wanted, at_step)
            chosen.append(at_step[0])
            if len(own_steps) > 1:
                which = "the last step that both have" if common else "its last step"
                notes.append(f"{wanted} stands for {at_step[0].name}, {which}.")
        return *_on_common_replicates(*chosen), notes

    def compare(self, first: Recipe, second: Recipe, scope: Scope) -> pd.DataFrame:
        """The first recipe's mean minus the second's, on the items that all of their runs answered."""
        is_one_training = training_of(first.runs[0]) == training_of(second.runs[0])
        same_training = is_one_training and first.replicates == second.replicates
        return comparison.compare_recipes(self._queries, first.runs, second.runs, same_training, scope)


def _on_common_replicates(first: Recipe, second: Recipe) -> tuple[Recipe, Recipe]:
    """Two steps of one training keep the replicates that both have, or a missing seed would pass for a change."""
    common = [replicate for replicate in first.replicates if replicate in second.replicates]
    is_enough = len(common) >= min(FEWEST_REPLICATES, len(first.runs), len(second.runs))
    if training_of(first.runs[0]) != training_of(second.runs[0]) or not is_enough:
        return first, second

    def narrowed(recipe: Recipe, other: Recipe) -> Recipe:
        lacking = {
            run: f"{other.name} lacks that replicate" for run in recipe.runs if run.record.replicate not in common
        }
        return recipe.only(common)._replace(left_out=recipe.left_out | lacking)

    return narrowed(first, second), narrowed(second, first)


def rival(rows: pd.DataFrame, key: str | None) -> str:
    """The best of these rows to set against this recipe: if there is one, another model, replicated, at its step."""
    others = rows[rows["run_id"] != key]
    own = rows[rows["run_id"] == key]
    wishes = [others["benchmark"].isin(own["benchmark"]), ~others["model"].isin(own["model"])]
    wishes += [others["replicates"].fillna(0) > 1, others["step"].isin(own["step"].dropna())]
    for wish in wishes:
        if wish[others.index].any():
            others = others[wish[others.index]]
    return str(others["run_id"].iloc[0])


def _recipe(key: str, runs: list[Run], items: dict[str, int], blocks: dict[str, str]) -> Recipe:
    """A replicate counts once, by its fullest and then its newest run. An unfinished one does not narrow the others."""
    has_figures = any(items[run.id] for run in runs)
    has_full_run = any(items[run.id] and blocks[run.id] == "full" for run in runs)
    kept: dict[str, Run] = {}
    left_out = {}
    for run in sorted(runs, key=lambda run: (items[run.id], run.record.added, run.id), reverse=True):
        replicate = run.record.replicate or ""
        if has_figures and not items[run.id]:
            left_out[run] = "it has no figures in this view"
        elif has_full_run and blocks[run.id] != "full":
            left_out[run] = "it is partial"
        elif replicate in kept:
            left_out[run] = f"run {kept[replicate].id} is the same replicate"
        else:
            kept[replicate] = run
    return Recipe(key, [kept[replicate] for replicate in sorted(kept)], left_out)


def _note(recipe: Recipe, is_uneven: bool) -> str | None:
    notes = recipe.notes
    if is_uneven:
        notes.append(f"The replicates of {recipe.name} answered different items, so only those that all share count.")
    if len(recipe.runs) == 1:
        notes.append(_ONE_REPLICATE)
    return " ".join(notes) or None


def _several_recipes_error(wanted: str, recipes: list[Recipe]) -> GsmboardError:
    choices = []
    for recipe in recipes:
        record = recipe.runs[0].record
        size = "no replicate label" if record.replicate is None else counted(len(recipe.runs), "replicate")
        choices.append(f"{recipe.id} ({size}, prompt {record.prompt or NOT_STATED}, {record.benchmark})")
    return GsmboardError(
        f"{wanted!r} names {len(recipes)} recipes, since its runs differ in more than a replicate label: in their "
        f"prompt, benchmark, settings or other labels. Give one of their ids: {', '.join(choices)}."
    )
