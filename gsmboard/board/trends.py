"""Whether ASP, or else variant accuracy, follows a model's size, training step, response length or tuning."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from gsmboard.board.comparison import ONE_REPLICATE, NothingSharedError, compare
from gsmboard.board.lines import LINE, common_replicates, with_lines
from gsmboard.board.queries import Queries
from gsmboard.board.recipes import Recipes
from gsmboard.board.table import main_figure
from gsmboard.scope import Scope
from gsmboard.stats.paired import holm
from gsmboard.stats.trends import rank_correlation, sign_test
from gsmboard.store.runs import PUBLISHED

_MEASURES_OF_LENGTH = ("characters", "tokens")
_MOST_TESTED_ALONE = 5  # From six lines on, a sign test can tell something.


class Trend(NamedTuple):
    compared: int  # Families, tuned models, or for length, models.
    higher: int  # How many of the compared have the higher ASP at their far end.
    effect: float  # The median change of ASP, or for length, the rank correlation.
    p_value: float  # NaN where there is nothing to test.
    effect_max: float = np.nan  # With unknown verdicts, the change lies between `effect` and this.
    why_untested: str = "Without shared items, that cannot be tested."
    metric: str = "asp"


class Trends:
    """A row is a recipe, so a model that was trained several times counts once, by its mean."""

    def __init__(self, queries: Queries, recipes: Recipes) -> None:
        self._queries = queries
        self._recipes = recipes

    def rows(self, scope: Scope, against: str) -> pd.DataFrame:
        """The models that have pairs, and a known size, step, response length or base model."""
        rows = self._recipes.named(scope).dropna(subset=["asp", "variant_accuracy"], how="all")
        if against == "base":
            return _with_bases(rows)
        rows = with_lines(rows.dropna(subset=against), against, self._recipes.by_id(scope))
        return self._on_common_replicates(rows, scope) if against == "step" else rows

    @staticmethod
    def compared_by(rows: pd.DataFrame) -> str:
        """The figure that all of these rows have."""
        return "asp" if rows.empty else main_figure(rows)

    def _on_common_replicates(self, rows: pd.DataFrame, scope: Scope) -> pd.DataFrame:
        """A line averages the same replicates at every step. A step that lacks one of them is not joined to it."""
        recipes = {key: each for key, each in self._recipes.by_id(scope).items() if each.replicates != [None]}
        narrowed, apart = [], []
        for _, line in rows[rows["run_id"].isin(recipes)].groupby(LINE, dropna=False):
            checkpoints = [recipes[key] for key in line["run_id"]]
            common = common_replicates(checkpoints)
            apart += [each.id for each in checkpoints if not set(each.replicates) >= set(common)]
            narrowed += [each.only(common) for each in checkpoints if set(each.replicates) > set(common)]
        rows = rows.assign(is_joined=~rows["run_id"].isin(apart))
        if not narrowed:
            return rows
        is_narrowed = rows["run_id"].isin([each.id for each in narrowed])
        on_line = rows.loc[is_narrowed, ["run_id", "name", "line", "training", "is_joined"]]
        means = on_line.merge(self._recipes.table_of(narrowed, scope)).set_index(on_line.index)
        return pd.concat([rows[~is_narrowed], means]).sort_index()

    def changes(self, scope: Scope) -> pd.DataFrame:
        """Each line's change of ASP from its first step to its last, tested alone and corrected for the others.

        It is empty unless there are few lines, and one of them has replicates.
        """
        ends = _ends_of_lines(self._trusted(scope, "step"), "step")
        if len(ends) > _MOST_TESTED_ALONE or not (ends["replicates"] > 1).any():
            return pd.DataFrame()
        rows = []
        for _, end in ends.sort_values("line").iterrows():
            if (tested := self._tested(end, "asp", scope, as_recipes=True)) is not None:
                about = {"line": end["line"], "first_step": int(end["base_step"]), "step": end["step"]}
                rows.append(tested.to_dict() | about | {"replicates": end["replicates"]})
        return pd.DataFrame(rows).assign(p_value=holm([row["p_value"] for row in rows]))

    def _trusted(self, scope: Scope, against: str) -> pd.DataFrame:
        rows = self.rows(scope, against)
        return rows[rows["doubts"].isna()].dropna(subset=self.compared_by(rows))

    def trend(self, scope: Scope, against: str) -> Trend:
        """Several families get a sign test. A single family gets the test of its two ends, if it has items."""
        rows = self._trusted(scope, against)
        if against in _MEASURES_OF_LENGTH:
            return _trend_with_length(rows, against)
        metric = self.compared_by(rows)
        ends = rows.dropna(subset=f"base_{metric}") if against == "base" else _ends_of_lines(rows, against)
        if ends.empty:
            return Trend(0, 0, np.nan, np.nan, metric=metric)
        # The changes, with the unknown verdicts at their worst and at their best.
        last, first = ends[metric], ends[f"base_{metric}"]
        least = (last - ends[f"base_{metric}_max"].fillna(first)).to_numpy(dtype=float)
        most = (ends[f"{metric}_max"].fillna(last) - first).to_numpy(dtype=float)
        if len(ends) == 1:
            return self._trend_of_one(ends.iloc[0], metric, least[0], most[0], scope)
        is_one_way = np.sign(np.sign(least).sum()) == np.sign(np.sign(most).sum())
        p_value = np.maximum(sign_test(least), sign_test(most)) if is_one_way else 1.0
        return Trend(len(ends), int((least > 0).sum()), np.median(least), p_value, np.median(most), metric=metric)

    def _trend_of_one(self, end: pd.Series, metric: str, least: float, most: float, scope: Scope) -> Trend:
        as_recipes = not {end["run_id"], end["base_run_id"]} <= {run.id for run in self._queries.runs(scope)}
        tested = self._tested(end, metric, scope, as_recipes)
        if tested is None:
            return Trend(1, int(least > 0), least, np.nan, most, metric=metric)
        least, most = tested[["delta_min", "delta_max"]].astype(float).fillna(tested["delta"])
        return Trend(1, int(least > 0), least, tested["p_value"], most, ONE_REPLICATE, metric)

    def _tested(self, end: pd.Series, metric: str, scope: Scope, as_recipes: bool) -> pd.Series | None:
        """The test between a line's two ends. None if they share no pair."""
        if PUBLISHED in (end["source"], end["base_source"]):
            return None
        with suppress(NothingSharedError, IndexError):
            if as_recipes:
                recipes = self._recipes.by_id(scope)
                last, first = (
                    recipes[end[key]]._replace(runs=[self._queries.find(run_id, scope) for run_id in end[f"{key}s"]])
                    for key in ("run_id", "base_run_id")
                )
                differences = self._recipes.compare(last, first, scope)
            else:
                differences = compare(self._queries, end["run_id"], end["base_run_id"], scope)
            return differences[differences["metric"] == metric].iloc[0]
        return None


def _trend_with_length(rows: pd.DataFrame, length: str) -> Trend:
    """Only rows without unknown verdicts count, and partial rows count only if there is no full row.

    A model's checkpoints are not independent of each other, so only its last one counts.
    """
    rows = rows[rows["asp_max"].isna()]
    if (rows["block"] == "full").any():
        rows = rows[rows["block"] == "full"]
    last_steps = rows.groupby(["model", "prompt", "benchmark"], dropna=False)["step"].transform("max")
    rows = rows[(rows["step"] == last_steps).fillna(True)]
    return Trend(len(rows), 0, *rank_correlation(rows[length], rows["asp"]))


def _with_bases(rows: pd.DataFrame) -> pd.DataFrame:
    """The tuned models whose base is on the same benchmark, with the base's figures. Prefer the same prompt."""
    facts = ["run_id", "run_ids", "model", "benchmark", "block", "source", "prompt", "name", "asp", "pdr", "pairs"]
    bases = rows[[*facts, "asp_max", "pdr_min", "pdr_max", "variant_accuracy", "variant_accuracy_max"]].add_prefix(
        "base_"
    )
    joined = rows.dropna(subset="base_model").merge(
        bases, left_on=["base_model", "benchmark", "block"], right_on=["base_model", "base_benchmark", "base_block"]
    )
    alike = joined.assign(alike=joined["prompt"] == joined["base_prompt"]).sort_values("alike", ascending=False)
    return alike.drop_duplicates("run_id").sort_index().drop(columns="alike")


def _ends_of_lines(rows: pd.DataFrame, against: str) -> pd.DataFrame:
    """Each line's last row, with its first as the base. A family counts once, by its longest line."""
    rows = rows[rows["is_joined"]].dropna(subset="line").sort_values(against, kind="stable")
    lines = rows.groupby(LINE, dropna=False)
    names = ("run_id", "run_ids", "source", "asp", "asp_max", "variant_accuracy", "variant_accuracy_max", "step")
    firsts = {f"base_{name}": lines[name].transform("first", skipna=False) for name in names}
    ends = rows.assign(length=lines[against].transform("nunique"), **firsts).drop_duplicates(LINE, keep="last")
    return ends[ends["length"] > 1].sort_values("length", kind="stable").drop_duplicates("line", keep="last")
