"""The table's rows, averaged over each recipe's replicates."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from gsmboard.stats.replicates import leeway_of_spread, widened
from gsmboard.terms import CATEGORIES, CAUSES, METRICS, OUTCOMES

_WITH_RANGED_SPREAD = (*METRICS, "accuracy")
_WITH_SPREAD = (*_WITH_RANGED_SPREAD, "all_solved", "f1", *CAUSES, "seed_tokens", "seed_cut_off")
_AVERAGED = (
    *(*_WITH_SPREAD, *CATEGORIES, *OUTCOMES, "final_answer_error", "trace_error", "false_abstention", "characters"),
    "unknown",
)
_LEAST = ("coverage", "solved_seeds", "samples", "right_and_labelled", "verified")
_LINES = ("doubts", "unknown_causes")
# These say nothing of a recipe. A rank compares single runs, and a share of each run's own drop has no mean.
_OF_ONE_RUN = ("rank_best", "rank_worst", "rank_group", "replicate")
SPREADS = [
    *(f"{name}_sd" for name in _WITH_SPREAD),
    *(f"{name}_sd_{end}" for name in _WITH_RANGED_SPREAD for end in ("min", "max")),
]


def averaged(rows: pd.DataFrame, by: str | None) -> pd.DataFrame:
    """A row for each `recipe` of these runs, and each part. A figure is null unless every replicate has it."""
    groups = rows.groupby(["recipe", by] if by else "recipe", sort=False).ngroup()
    counts = groups.groupby(groups).size()
    firsts = rows.groupby(groups).first()
    columns: dict[str, pd.Series] = {name: rows[name].groupby(groups).min() for name in _LEAST}
    columns |= {name: rows[name].groupby(groups).agg(_distinct_lines).astype("str") for name in _LINES}
    for name in _AVERAGED:
        columns |= _figure(rows, name, groups, counts)
    columns["drop_from_cut_offs"] = firsts["drop_from_cut_offs"].where(counts == 1)
    columns |= {name: firsts[name].where(counts == 0) for name in _OF_ONE_RUN}
    columns |= {"run_id": firsts["recipe"], "replicates": counts.astype("Int64")}
    columns["run_ids"] = rows["run_id"].astype(object).groupby(groups).agg(list)
    kept = {name: columns.get(name, firsts[name]) for name in rows.columns if name != "recipe"}
    return pd.DataFrame(kept | {name: columns[name] for name in ("replicates", "run_ids", *SPREADS)})


def _figure(rows: pd.DataFrame, name: str, groups: pd.Series, counts: pd.Series) -> dict[str, pd.Series]:
    """One figure's mean, with its range over unknown verdicts, its spread and its interval."""

    def mean(values: pd.Series) -> pd.Series:
        return values.groupby(groups).mean(skipna=False).round(12)

    values = rows[name].astype(float)
    found = {name: mean(values)}
    ends = {}
    for end in ("min", "max"):
        stated = rows.get(f"{name}_{end}", pd.Series(np.nan, rows.index))
        ends[end] = stated.fillna(values)
        found[f"{name}_{end}"] = mean(ends[end]).where(stated.notna().groupby(groups).any())
    middle = ((ends["min"] + ends["max"]) / 2).groupby(groups).std(skipna=False)
    leeway = leeway_of_spread(((ends["max"] - ends["min"]) ** 2).groupby(groups).sum(), counts.where(counts > 1))
    found[f"{name}_sd"] = values.groupby(groups).std(skipna=False).round(12)
    found[f"{name}_sd_min"] = (middle - leeway).clip(lower=0).where(leeway > 0)
    found[f"{name}_sd_max"] = (middle + leeway).where(leeway > 0)
    if f"{name}_low" in rows:
        for bound, end, sign in (("low", "min", -1), ("high", "max", 1)):
            on_questions = mean(rows[f"{name}_{bound}"])
            margin = widened(on_questions - mean(ends[end]), middle + leeway, counts)
            limit = mean(ends[end]) + sign * margin
            limit = limit.clip(None if name == "pdr" else 0, None if name == "tokens" else 1)
            found[f"{name}_{bound}"] = limit.where(counts > 1, on_questions)
    return found


def _distinct_lines(texts: Iterable[object]) -> str | None:
    lines = (line for text in texts if isinstance(text, str) for line in text.split("\n"))
    return "\n".join(dict.fromkeys(lines)) or None
