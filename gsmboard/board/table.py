"""The leaderboard view's rows, finished: intervals, rank ranges, order and columns."""

from typing import Any

import numpy as np
import pandas as pd

from gsmboard import stats
from gsmboard.benchmarks import GSM_PLUS_VERSIONS
from gsmboard.perturbations import PERSPECTIVES, PERTURBATIONS
from gsmboard.published import CATEGORIES

METRICS = ("asp", "pdr", "seed_accuracy", "variant_accuracy")
OUTCOMES = ("answered", "noticed_but_guessed", "abstained", "no_answer")
BLOCKS = ("full", "partial", "reference")
COLUMNS = [
    *("run_id", "model", "prompt", "benchmark", "source", "items", "accuracy", "pairs"),
    *("seed_accuracy", "variant_accuracy", "pdr", "asp", *CATEGORIES),
    *("pdr_low", "pdr_high", "asp_low", "asp_high", "rank_best", "rank_worst"),
    *(f"{name}_{end}" for name in ("accuracy", "seed_accuracy", "variant_accuracy") for end in ("low", "high")),
    *(
        "all_solved",
        "all_solved_low",
        "all_solved_high",
        "whole_seeds",
        "seeds",
        "block",
        "coverage",
        "rank_group",
        "grader",
        "grader_version",
    ),
    *(
        "f1",
        "samples",
        "final_answer_error",
        "trace_error",
        "trace_error_low",
        "trace_error_high",
        "right_and_labelled",
    ),
    *(*OUTCOMES, "false_abstention", "characters"),
    *("kind", "family", "base_model", "parameters", "step", "submitter", "verified", "preview", "reason", "flaws"),
]
_WHOLE_NUMBERS = (
    "items",
    "pairs",
    "seeds",
    "whole_seeds",
    "step",
    "rank_best",
    "rank_worst",
    "rank_group",
    "samples",
    "right_and_labelled",
)
_PART_ORDER = {
    "perturbation": PERTURBATIONS,
    "perspective": tuple(dict.fromkeys(PERSPECTIVES.values())),
}


def floats(column: pd.Series | pd.DataFrame) -> stats.Floats:
    return np.asarray(column.to_numpy(dtype=float, na_value=np.nan))


def finished(rows: pd.DataFrame, by: str | None, by_seed: dict[str, tuple[Any, Any]]) -> pd.DataFrame:
    rows = rows.assign(
        **_intervals(rows), final_answer_error=1 - rows["accuracy"], rank_best=None, rank_worst=None, rank_group=None
    )
    # Sums in parallel differ in their last bits, and every visitor should get the same numbers.
    rows = rows.round(dict.fromkeys(rows.select_dtypes(float), 12) | dict.fromkeys((*CATEGORIES, "characters"), 8))
    for name in ("verified", "preview"):
        rows[name] = rows[name].astype("boolean").fillna(False).astype(bool)
    if by is None:
        rows = _ranked(_in_order(rows), by_seed)
    rows = rows.astype(dict.fromkeys(_WHOLE_NUMBERS, "Int64"))
    return rows[COLUMNS] if by is None else rows.rename(columns={"part": by})[[*COLUMNS[:5], by, *COLUMNS[5:]]]


def like(rows: pd.DataFrame, overall: pd.DataFrame, by: str) -> pd.DataFrame:
    """Rows by part, with the runs in the order of the overall table and the parts in the paper's."""
    runs = {run_id: place for place, run_id in enumerate(overall["run_id"])}
    parts = {part: place for place, part in enumerate(_PART_ORDER[by])}
    keyed = rows.assign(_run=rows["run_id"].map(runs), _part=rows[by].map(parts))
    return keyed.sort_values(["_run", "_part", by]).drop(columns=["_run", "_part"]).reset_index(drop=True)


def _intervals(rows: pd.DataFrame) -> dict[str, stats.Floats]:
    found = {}
    for name, unit in (
        {"accuracy": "clusters", "trace_error": "labelled_clusters"} | dict.fromkeys(METRICS, "seeds")
    ).items():
        seeds = floats(rows[unit])
        value = np.where(np.isnan(seeds), np.nan, floats(rows[name]))  # Published rows have no seeds to vary.
        error = floats(rows[f"{name}_error"])
        if name == "pdr":
            bounds = stats.pdr_interval(value, error, seeds, floats(rows[list(CATEGORIES)]))
        else:
            bounds = stats.share_interval(value, error, seeds)
        found[f"{name}_low"], found[f"{name}_high"] = bounds
    # One result a seed, so Wilson's interval is exact enough.
    found["all_solved_low"], found["all_solved_high"] = stats.wilson(
        floats(rows["all_solved"]), floats(rows["whole_seeds"])
    )
    return found


def _in_order(rows: pd.DataFrame) -> pd.DataFrame:
    """GSM-Plus first, then each other benchmark; in each, full runs above partial ones, by ASP."""
    shelf = rows["benchmark"].where(~rows["benchmark"].isin(GSM_PLUS_VERSIONS), "").fillna("")
    keyed = rows.assign(_shelf=shelf, _block=rows["block"].map(BLOCKS.index))
    order = {"_shelf": True, "_block": True, "asp": False, "variant_accuracy": False, "accuracy": False}
    ordered = keyed.sort_values([*order, "model", "run_id"], ascending=[*order.values(), True, True])
    return ordered.reset_index(drop=True)


def _ranked(rows: pd.DataFrame, by_seed: dict[str, tuple[Any, Any]]) -> pd.DataFrame:
    """Rank ranges within each group of runs that answered the same pairs and were graded alike."""
    ranks = np.full((len(rows), 3), np.nan)
    paired = rows[rows["pair_set"].notna()]
    groups = paired.groupby(["benchmark_hash", "pair_set", "source"], dropna=False, sort=False)
    for number, group in enumerate((group for _, group in groups if len(group) > 1), start=1):
        solved, asked = (np.array([by_seed[run][side] for run in group["run_id"]], dtype=float) for side in (0, 1))
        best, worst = stats.rank_ranges(solved, asked)
        ranks[group.index] = np.column_stack([best, worst, np.full(len(group), number)])
    return rows.assign(rank_best=ranks[:, 0], rank_worst=ranks[:, 1], rank_group=ranks[:, 2])
