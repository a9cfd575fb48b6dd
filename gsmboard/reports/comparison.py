"""A comparison in words."""

from typing import Any

import pandas as pd

from gsmboard import formatting, terms, wording
from gsmboard.reports import tables
from gsmboard.stats.intervals import ALPHA
from gsmboard.terms import LENGTHS

COMPARISON_COLUMNS = ["first", "second", "delta", "p_value"]
TOKEN_COLUMNS = ["first_tokens", "second_tokens", "delta_tokens", "p_value"]
_NOT_STATED = "Not every run's file states this of nearly every response."


def row_of(differences: pd.DataFrame, part: str, metric: str) -> tuple[str, terms.Row]:
    """A part's row for this metric, or else for its main metric, with that metric's name."""
    rows = differences[differences["perturbation"] == part].set_index("metric")
    metric = metric if metric in rows.index else rows.index[0]
    return metric, tables.records(rows.loc[[metric]])[0]


def _name(metric: str) -> str:
    header = terms.column(metric).header
    lengths = {"tokens": "mean number of tokens", "cut_off": "share of cut-off responses"}
    return lengths.get(metric) or (header if header.isupper() else header.lower())


def sentence(differences: pd.DataFrame, first: str, second: str, part: str = "all", metric: str = "asp") -> str:
    """Which run is better, by how much, and how surely."""
    metric, row = row_of(differences, part, metric)
    name = _name(metric)
    unit = "pair" if "pairs" in row else "item"
    where = "" if part == "all" else f" under {terms.in_a_sentence(part)}"
    shared = "their shared items" if metric in LENGTHS else wording.counted(row[f"{unit}s"], f"shared {unit}")
    if row["delta"] is None:
        return f"The {name}s cannot be compared{where}: one run solves no seed, as far as is known, of the {shared}."
    if row["low"] is None:
        return f"The {name}s cannot be compared{where}: there are {terms.TOO_FEW_SOLVED} in the {shared}."
    if row["chance"] == terms.IN_DOUBT:
        return f"{row['reason']} {both(row, first, second, metric)}{where}, on {shared}."
    if all(abs(end) < 1e-12 for end in formatting.ends(row, "delta")):
        return f"{first} and {second} have the same {name}{where}, on {shared}."
    delta = formatting.assured(row, "delta")
    if not delta:
        figures = both(row, first, second, metric)
        return f"Unknown verdicts leave it open which run has the higher {name}{where}. {figures}, on {shared}."
    p_value = formatting.p_text(row["p_value"])
    if row["p_value"] != row["p_uncorrected"]:
        p_value = f"corrected {p_value}"
    if metric in LENGTHS:  # Neither is better in itself.
        chance = "is more than chance explains" if row["p_value"] < ALPHA else "may be chance"
        return f"{both(row, first, second, metric)}{where}, on {shared}. That gap {chance} ({p_value})."
    first_leads = delta < 0 if metric == "pdr" else delta > 0  # A lower PDR is better.
    better, worse = (first, second) if first_leads else (second, first)
    sign = 1 if delta > 0 else -1  # The sentence gives the gap as a positive number.
    low, high = sorted(100 * row[end] * sign for end in ("low", "high"))
    size = formatting.points(delta) if row["delta_min"] is None else f"at least {formatting.points(delta)}"
    gap = (
        f"its {name} is {size} {'lower' if metric == 'pdr' else 'higher'} on {shared} "
        f"(95% interval {formatting.fixed(low, 1)} to {formatting.fixed(high, 1)}; {p_value})"
    )
    if row["p_value"] < ALPHA:
        return f"{better} is better than {worse}{where}: {gap}."
    return f"{better} is ahead of {worse}{where}, but that may be chance: {gap}. {row['reason'] or ''}".strip()


def both(row: terms.Row, first: str, second: str, metric: str) -> str:
    ours, theirs = (
        formatting.fixed(row[side], 0) if metric == "tokens" else formatting.rate(row, side, 1)
        for side in ("first", "second")
    )
    return f"The {_name(metric)} is {ours} for {first} and {theirs} for {second}"


def in_tokens(differences: pd.DataFrame) -> pd.DataFrame:
    """The rows on tokens, with TOKEN_COLUMNS: the usual columns would be written as percentages."""
    rows = differences[differences["metric"] == "tokens"]
    names = {name: f"{name}_tokens" for name in ("first", "second", "delta")}
    return rows.rename(columns=names | {"low": "delta_tokens_low", "high": "delta_tokens_high"})


def render(differences: pd.DataFrame, form: str) -> str:
    """The rates, and below them the tokens. CSV is one table of every row."""
    if form == "csv":
        return tables.render(differences, form)
    # People need the seed accuracy once, and not again under each perturbation.
    rows = differences[(differences["perturbation"] == "all") | (differences["metric"] != "seed_accuracy")]
    shown = ["perturbation", "metric", *COMPARISON_COLUMNS, "pairs" if "pairs" in rows else "items"]
    text = tables.render(rows[rows["metric"] != "tokens"], form, shown)
    tokens = in_tokens(rows)
    return text if tokens.empty else f"{text}\n{tables.render(tokens, form, ['perturbation', *TOKEN_COLUMNS])}"


def as_json(differences: pd.DataFrame) -> dict[str, Any]:
    """The overall metrics by name, and the same for each perturbation under `by_perturbation`."""
    fields = ["first", "second", "delta", "low", "high", "p_value", "p_uncorrected", "reason", "delta_min", "delta_max"]
    if "replicates_needed" in differences:
        fields.append("replicates_needed")
    parts: dict[str, dict[str, Any]] = {}
    for row in tables.records(differences):
        if row["perturbation"] not in parts:
            sizes = {"pairs": 0} | {name: row[name] for name in ("pairs", "items", "seeds") if name in row}
            parts[row["perturbation"]] = sizes | {name: dict.fromkeys(fields) for name in terms.METRICS}
            parts[row["perturbation"]] |= {name: dict.fromkeys(fields) | {"reason": _NOT_STATED} for name in LENGTHS}
        parts[row["perturbation"]][row["metric"]] = {name: row[name] for name in fields}
    overall = parts.pop("all")
    return overall | {"by_perturbation": parts}
