"""Each model under each of its prompts, and the differences from chain of thought."""

import numpy as np
import pandas as pd

from gsmboard import stats
from gsmboard.board.board import Board
from gsmboard.board.comparison import NothingSharedError
from gsmboard.perturbations import SEED
from gsmboard.scope import Scope
from gsmboard.store import PUBLISHED

BASELINE = "cot"
_KEPT = ["run_id", "model", "prompt", "benchmark", "source", "block", "preview", "pairs"]


def accuracies(board: Board, scope: Scope) -> pd.DataFrame:
    """A row for each model, prompt and part: the seeds, all variants, and each perturbation.

    `subject` names the rows that may be set against each other: one model on one benchmark, from one kind of source.
    """
    runs, parts = (board.table(scope, by=by).query("source != @PUBLISHED") for by in (None, "perturbation"))
    # Of several runs with one prompt, the one with most pairs stands for it.
    runs = runs.sort_values("pairs", ascending=False, kind="stable").drop_duplicates(["model", "benchmark", "prompt"])
    runs = pd.concat([runs, board.published_prompts(scope, None)])
    runs = runs.sort_values("prompt", key=lambda prompts: prompts != BASELINE, kind="stable")
    parts = pd.concat([parts[parts["run_id"].isin(runs["run_id"])], board.published_prompts(scope, "perturbation")])

    def figures(rows: pd.DataFrame, part: str | pd.Series, metric: str) -> pd.DataFrame:
        values = {f"accuracy{end}": rows[f"{metric}{end}"] for end in ("", "_low", "_high")}
        return rows[_KEPT].assign(perturbation=part, **values)

    runs, parts = runs.reset_index(drop=True), parts.reset_index(drop=True)
    paired = parts["variant_accuracy"].notna()
    rows = pd.concat(
        [
            figures(runs, SEED, "seed_accuracy"),
            figures(runs, "all", "variant_accuracy"),
            figures(parts[paired], parts["perturbation"][paired], "variant_accuracy"),
            figures(parts[~paired], parts["perturbation"][~paired], "accuracy"),
        ],
        ignore_index=True,
    ).dropna(subset="accuracy")
    origin = rows["benchmark"].fillna("no benchmark").where(rows["source"] != PUBLISHED, "published subsets")
    partial = (rows["block"] == "partial").groupby([rows["model"], origin]).transform("any")
    return rows.assign(subject=rows["model"] + " · " + origin + np.where(partial, " (partial)", ""))


def against_baseline(board: Board, scope: Scope, rows: pd.DataFrame) -> pd.DataFrame:
    """One subject's rows, each minus CoT: paired and tested for runs, a plain difference for published figures."""
    baseline, others = rows[rows["prompt"] == BASELINE], rows[rows["prompt"] != BASELINE]
    found = others[[*_KEPT, "perturbation"]].assign(delta=np.nan, low=np.nan, high=np.nan, p_value=np.nan)
    if baseline.empty:
        return found.iloc[:0]
    if (rows["source"] == PUBLISHED).all():
        base = others["perturbation"].map(baseline.set_index("perturbation")["accuracy"])
        return found.assign(delta=others["accuracy"] - base)
    for run_id, own in found.groupby("run_id"):
        try:
            compared = board.compare(str(run_id), baseline["run_id"].iloc[0], scope)
        except NothingSharedError:
            continue
        seeds = compared.query("metric == 'seed_accuracy' and perturbation == 'all'").assign(perturbation=SEED)
        tests = pd.concat([seeds, compared[compared["metric"].isin(["variant_accuracy", "accuracy"])]])
        tests = tests.set_index("perturbation").reindex(own["perturbation"])
        found.loc[own.index, ["delta", "low", "high", "p_value"]] = tests[
            ["delta", "low", "high", "p_uncorrected"]
        ].to_numpy()
    return found.assign(p_value=stats.holm(found["p_value"])).dropna(subset="delta")
