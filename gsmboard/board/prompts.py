"""Each model under each of its prompts, and the differences from chain of thought."""

import numpy as np
import pandas as pd

from gsmboard.board import from_counts
from gsmboard.board.breakdowns import with_paired_accuracy
from gsmboard.board.comparison import NothingSharedError, compare, corrected
from gsmboard.board.leaderboard import Leaderboard
from gsmboard.board.queries import Queries
from gsmboard.formats.perturbation_names import SEED
from gsmboard.formatting import MARKS
from gsmboard.scope import Scope
from gsmboard.store.runs import PUBLISHED
from gsmboard.terms import prompt_name

BASELINE = "cot"
_ENDS = ("", "_low", "_high", "_max")
_TESTED = ["delta", "low", "high", "delta_min", "delta_max"]
_KEPT = ["run_id", "model", "prompt", "benchmark", "source", "block", "preview", "example", "pairs", "seeds"]


class Prompts:
    def __init__(self, queries: Queries, leaderboard: Leaderboard) -> None:
        self._queries = queries
        self._leaderboard = leaderboard

    def accuracies(self, scope: Scope) -> pd.DataFrame:
        """A row for each model, prompt and part: the seeds, all variants, and each perturbation.

        `subject` names the rows that may be compared: one model on one benchmark, from one kind of source.
        The subjects with most prompts come first.
        """
        return _accuracies(self._rows(scope, None), self._rows(scope, "perturbation"))

    def grid(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The `accuracies` of all subjects, each named after its model and prompt."""
        marks = np.where(rows["block"] == "partial", " (partial)", "")
        models = rows["model"].where(~rows["example"], rows["model"] + MARKS["example"])
        rows = rows.assign(name=models + " · " + rows["name"] + marks)
        return rows[rows["perturbation"] != "all"].sort_values(["block", "subject"], kind="stable")

    def against_cot(self, rows: pd.DataFrame, scope: Scope) -> pd.DataFrame:
        """One subject's accuracies, each minus chain of thought's. Published figures need their counts for a test."""
        baseline = rows[rows["prompt"] == BASELINE]
        others = rows[rows["prompt"] != BASELINE]
        found = others[[*_KEPT, "perturbation", "name"]].assign(**dict.fromkeys([*_TESTED, "p_value"], np.nan))
        if baseline.empty:
            return found.iloc[:0]
        if (rows["source"] == PUBLISHED).all():
            base = others["perturbation"].map(baseline.set_index("perturbation")["accuracy"])
            # No figure of a row rests on fewer seeds than its smallest part does.
            fewest_seeds = others.groupby("run_id")["seeds"].transform("min")
            tests = from_counts.differences(others["accuracy"], base, fewest_seeds)
            found = found.assign(**tests[[*_TESTED, "p_value"]])
            return corrected(found.dropna(subset="delta"), found["model"]) if found["p_value"].notna().any() else found
        for run_id, own in found.groupby("run_id"):
            try:
                compared = compare(self._queries, str(run_id), baseline["run_id"].iloc[0], scope)
            except NothingSharedError:
                continue
            seeds = compared.query("metric == 'seed_accuracy' and perturbation == 'all'").assign(perturbation=SEED)
            tests = pd.concat([seeds, compared[compared["metric"].isin(["variant_accuracy", "accuracy"])]])
            tests = tests.set_index("perturbation").reindex(own["perturbation"])[[*_TESTED, "p_uncorrected"]]
            found.loc[own.index, [*_TESTED, "p_value"]] = tests.to_numpy()
        found = found.dropna(subset="delta")
        return corrected(found, found["model"])

    def _rows(self, scope: Scope, by: str | None) -> pd.DataFrame:
        """The runs that were graded here, and the published figures on prompts."""
        table = self._leaderboard.rows(scope, by)
        graded = table[table["source"] != PUBLISHED]
        return pd.concat([graded, self._leaderboard.published_prompts(scope, by)], ignore_index=True)


def _accuracies(runs: pd.DataFrame, parts: pd.DataFrame) -> pd.DataFrame:
    # Where a model has several runs with one prompt, the run with most pairs stands for that prompt.
    runs = runs.sort_values("pairs", ascending=False, kind="stable")
    runs = runs[~runs.duplicated(["model", "benchmark", "prompt"]) | (runs["source"] == PUBLISHED)]
    runs = runs.sort_values("prompt", key=lambda prompts: prompts != BASELINE, kind="stable")

    def figures(part: str, metric: str) -> pd.DataFrame:
        return runs[_KEPT].assign(perturbation=part, **{f"accuracy{end}": runs[f"{metric}{end}"] for end in _ENDS})

    seeds = figures(SEED, "seed_accuracy")
    variants = figures("all", "variant_accuracy")
    parts = with_paired_accuracy(parts[parts["run_id"].isin(runs["run_id"])])[seeds.columns]
    rows = pd.concat([seeds, variants, parts], ignore_index=True).dropna(subset="accuracy")
    origin = rows["benchmark"].fillna("no benchmark").where(rows["source"] != PUBLISHED, "published subsets")
    origin = origin.where(~rows["example"], origin + MARKS["example"])
    partial = (rows["block"] == "partial").groupby([rows["model"], origin]).transform("any")
    rows = rows.assign(subject=rows["model"] + " · " + origin + np.where(partial, " (partial)", ""))
    rows = rows.assign(
        name=rows["prompt"].map(prompt_name), prompts=rows.groupby("subject")["run_id"].transform("nunique")
    )
    return rows.sort_values("prompts", ascending=False, kind="stable")
