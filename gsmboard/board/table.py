"""The leaderboard view's rows, finished: rank ranges, order and columns."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gsmboard.benchmarks.perturbations import Perturbation, in_order, named
from gsmboard.benchmarks.registry import GSM_PLUS_VERSIONS
from gsmboard.board.summaries import BY_SEED
from gsmboard.stats.intervals import Floats
from gsmboard.stats.ranks import rank_ranges
from gsmboard.terms import CATEGORIES, CAUSES, OUTCOMES

BLOCKS = ("full", "partial", "reference")
_RANKS = ("rank_best", "rank_worst", "rank_group")
# Where a rate lies, given its unknown verdicts. A rate counts them as not right, so few need a `_min`.
RANGES = (
    "asp_max",
    "pdr_min",
    "pdr_max",
    "seed_accuracy_max",
    "variant_accuracy_max",
    "all_solved_max",
    "accuracy_max",
    "f1_max",
    "final_answer_error_min",
    "repeat_asp_max",
    "original_answer_min",
    "original_answer_max",
)
_IDENTITY = ("run_id", "model", "prompt", "benchmark", "source")
_MAIN_FIGURES = ("items", "accuracy", "pairs", "seed_accuracy", "variant_accuracy", "pdr", "asp", *CATEGORIES)
_UNCERTAINTY = (
    *("pdr_low", "pdr_high", "asp_low", "asp_high", "rank_best", "rank_worst", "accuracy_low", "accuracy_high"),
    *("seed_accuracy_low", "seed_accuracy_high", "variant_accuracy_low", "variant_accuracy_high"),
)
_WORST_CASE = ("all_solved", "all_solved_low", "all_solved_high", "whole_seeds", "seeds")
_STANDING = ("block", "coverage", "rank_group", "grader", "grader_version")
_SAMPLES_AND_STEPS = (
    *("f1", "samples", "final_answer_error"),
    *("trace_error", "trace_error_low", "trace_error_high", "right_and_labelled"),
)
_RESPONSES = (*OUTCOMES, "false_abstention", "characters")
_LABELS = ("kind", "family", "base_model", "parameters", "step", "replicate", "submitter", "verified", "preview")
_CAVEATS = ("reason", "flaws", "solved_seeds", "doubts", "unknown", "unknown_causes", "drop_from_cut_offs", *RANGES)
_WHY_IT_DROPS = (
    *(f"{name}{ending}" for name in CAUSES for ending in ("", "_low", "_high", "_reason")),
    *("seed_tokens", "seed_cut_off"),
)
_ORIGIN = ("date", "study", "instance_sets", "grader_gap")
# A script may read the CSV by position, so a new column goes last.
COLUMNS = [
    *_IDENTITY,
    *_MAIN_FIGURES,
    *_UNCERTAINTY,
    *_WORST_CASE,
    *_STANDING,
    *_SAMPLES_AND_STEPS,
    *_RESPONSES,
    *_LABELS,
    *_CAVEATS,
    *_WHY_IT_DROPS,
    *_ORIGIN,
]
_FOR_ORDER_AND_RANKS = [
    *("run_id", "model", "benchmark", "benchmark_hash", "source", "block", "doubts", "pair_set"),
    *("asp", "variant_accuracy", "accuracy"),
]
_WHOLE_NUMBERS = {pa.int64(): pd.Int64Dtype()}  # With pandas's default, a null would make the column one of floats.


def finished(rows: pa.Table, by: str | None, metrics: pa.Table) -> pa.Table:
    """`metrics` has each run's terms by seed."""
    rows = _rounded(rows)
    columns = list(COLUMNS)
    if by is None:
        # A narrow frame is much quicker to sort and group than the whole table.
        keys = in_board_order(rows.select(_FOR_ORDER_AND_RANKS).to_pandas())
        rows = rows.take(keys.index.to_numpy())
        ranks = _ranks(keys.reset_index(drop=True), metrics)
    else:
        rows = rows.rename_columns({"part": by})
        columns.insert(COLUMNS.index("items"), by)
        ranks = np.full((len(rows), len(_RANKS)), np.nan)
    for name, values in zip(_RANKS, ranks.T, strict=True):
        rows = rows.append_column(name, pa.array(values, from_pandas=True).cast(pa.int64()))
    return rows.select(columns)


def as_frame(rows: pa.Table) -> pd.DataFrame:
    return rows.to_pandas(types_mapper=_WHOLE_NUMBERS.get)


def _rounded(rows: pa.Table) -> pa.Table:
    """Sums in parallel differ in their last bits, and every visitor should get the same numbers."""
    columns = dict(zip(rows.column_names, rows.columns, strict=True))
    columns["final_answer_error"] = pc.subtract(1.0, rows["accuracy"])
    columns["final_answer_error_min"] = pc.subtract(1.0, rows["accuracy_max"])
    for name, column in columns.items():
        if pa.types.is_floating(column.type):
            is_large = name in (*CATEGORIES, "characters", "solved_seeds") or "tokens" in name
            digits = 8 if is_large else 12
            columns[name] = pa.array(column.to_numpy().round(digits))
    flags = {name: rows[name].fill_null(False) for name in ("verified", "preview")}
    return pa.table(columns | flags)


def by_part(
    rows: pd.DataFrame, overall: pd.DataFrame, by: str, stated: Mapping[str, tuple[Perturbation, ...]]
) -> pd.DataFrame:
    """The rows with their runs in the order of the overall table, and their parts in their benchmark's order."""
    keys = list(zip(rows["benchmark"].fillna("").tolist(), rows[by].tolist(), strict=True))
    distinct = set(keys)
    if by == "perturbation":
        known = {(benchmark, part): named(part, stated.get(benchmark, ())) for benchmark, part in distinct}
        # A file with its own gold states nothing. Only answerable items can be false abstentions.
        none_answerable = rows["abstained"].notna() & rows["false_abstention"].isna()
        rows = rows.assign(
            perspective=pd.Series([known[key].perspective for key in keys], rows.index, "str"),
            unanswerable=none_answerable | np.array([known[key].unanswerable for key in keys], bool),
        )
    parts = [part for _, part in distinct]
    benchmarks = {benchmark for benchmark, _ in distinct}
    part_order = {benchmark: in_order(parts, stated.get(benchmark, ()), by) for benchmark in benchmarks}
    run_places = {run_id: place for place, run_id in enumerate(overall["run_id"])}
    keyed = rows.assign(
        _run=rows["run_id"].map(run_places),
        _part=[part_order[benchmark].index(part) for benchmark, part in keys],
    )
    return keyed.sort_values(["_run", "_part"]).drop(columns=["_run", "_part"]).reset_index(drop=True)


def main_figure(rows: pd.DataFrame) -> str:
    """What these rows are ordered and headlined by: ASP, unless some have an accuracy on variants and no ASP."""
    if _lacks_asp(rows).any():
        return "variant_accuracy"
    return "asp" if rows["asp"].notna().any() else "accuracy"


def _lacks_asp(rows: pd.DataFrame) -> pd.Series:
    return rows["asp"].isna() & rows["variant_accuracy"].notna()


def in_board_order(rows: pd.DataFrame) -> pd.DataFrame:
    """GSM-Plus first, then each other benchmark; in each, full runs above partial ones, by its main figure.

    Doubts go last.
    """
    family = rows["benchmark"].where(~rows["benchmark"].isin(GSM_PLUS_VERSIONS), "").fillna("")
    keyed = rows.assign(
        _benchmark=family,
        _block=rows["block"].map(BLOCKS.index),
        _doubt=rows["doubts"].notna(),
        _asp=rows["asp"].mask(family.isin(family[_lacks_asp(rows)])),
    )
    ascending = {
        "_benchmark": True,
        "_block": True,
        "_doubt": True,
        "_asp": False,
        "variant_accuracy": False,
        "accuracy": False,
        "model": True,
        "run_id": True,
    }
    return keyed.sort_values(list(ascending), ascending=list(ascending.values()))


def _ranks(rows: pd.DataFrame, metrics: pa.Table) -> Floats:
    """Each row's best rank, worst rank and group. A group's runs answered the same pairs and were graded alike.

    A run with a doubt has no rank.
    """
    ranks = np.full((len(rows), 3), np.nan)
    places = pd.Index(metrics["run_id"].to_pylist())
    paired = rows[rows["pair_set"].notna() & rows["doubts"].isna()]
    grouped = paired.groupby(["benchmark_hash", "pair_set", "source"], dropna=False, sort=False)
    groups = [group for _, group in grouped if len(group) > 1]
    for number, group in enumerate(groups, start=1):
        own = metrics.select(BY_SEED).take(places.get_indexer(group["run_id"]))
        solved = own["a_by_seed"]
        solved_at_best = pc.coalesce(own["a_max_by_seed"], solved)
        pairs = own["b_by_seed"][0].values.to_numpy()
        best, worst = rank_ranges(np.stack(solved.to_numpy()), pairs, np.stack(solved_at_best.to_numpy()))
        ranks[group.index] = np.column_stack([best, worst, np.full(len(group), number)])
    return ranks
