"""Naming the table's rows so that no two runs look alike, and searching them by name."""

import re
from collections.abc import Sequence

import pandas as pd

from gsmboard.formatting import MARKS
from gsmboard.terms import NOT_STATED, prompt_name


def named(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with a `name` that no other run has, and which marks a flaw, a doubt, a partial run or a preview."""
    runs = rows.drop_duplicates("run_id").set_index("run_id")
    names = runs["model"].astype(str)
    details = (
        runs["source"],
        runs["prompt"].map(prompt_name),
        runs["benchmark"],
        "step " + runs["step"].astype("string"),
        "replicate " + runs["replicate"].astype("string"),
        runs.index.to_series().str[:6],
    )
    for detail in details:
        if names.is_unique:
            break
        differs = detail.fillna("–").groupby(names).transform("nunique") > 1
        names = names.where(~differs, names + " · " + detail.fillna("–").astype(str))
    names = names.where(runs["flaws"].isna(), names + MARKS["flaws"])
    names = names.where(runs["doubts"].isna(), names + MARKS["doubts"])
    names = names.where(runs["block"] != "partial", names + " (partial)")
    names = names.where(~runs["preview"], names + MARKS["preview"])
    names = names.where(~runs["example"], names + MARKS["example"])
    return rows.assign(name=rows["run_id"].map(names))


def named_within_benchmarks(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with names that need not say the benchmark, sorted by benchmark and name.

    A model's `series` is the same on all benchmarks: it is the name without the mark of a doubt.
    """
    if rows["benchmark"].isna().all():
        return rows.iloc[:0].assign(series="")
    parts = []
    for _, part in rows.groupby("benchmark"):
        series = named(part.assign(doubts=None))["name"]
        parts.append(named(part).assign(series=series))
    return pd.concat(parts).sort_values(["benchmark", "series"], ignore_index=True)


def filtered(rows: pd.DataFrame, search: str, wanted: dict[str, Sequence[str]]) -> pd.DataFrame:
    """The rows whose model's name holds `search`, and that have a `wanted` value in each column that lists any.

    The search ignores case, spaces and hyphens.
    """
    for name, values in wanted.items():
        if values:
            rows = rows[rows[name].fillna(NOT_STATED).isin(values)]
    words = [_letters(word) for word in search.split()]
    if not words:
        return rows
    # The words are tried joined first, so that "llama 2" does not find llama-3.2.
    exact = [_letters(search) in _letters(model) for model in rows["model"]]
    if any(exact):
        return rows.loc[exact]
    return rows.loc[[all(word in _letters(model) for word in words) for model in rows["model"]]]


def _letters(text: str) -> str:
    return re.sub(r"[\s_\-–/:]", "", text.casefold())
