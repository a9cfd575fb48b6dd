"""A run beside others of its model: its profile across benchmarks, and its spread over instance sets."""

from collections import Counter
from typing import NamedTuple

import pandas as pd

from gsmboard.formatting import percent, points, rate
from gsmboard.reports import tables
from gsmboard.terms import Row, in_a_sentence
from gsmboard.wording import counted

NEVER_AVERAGED = "Benchmarks differ in their questions and changes, so each stands alone and none are averaged."
_BINS = 50


class Spread(NamedTuple):
    """One perturbation's instance sets."""

    row: Row  # The row of the first set.
    sentence: str
    heights: dict[int, float]  # The histogram's bars, by their left edge in percent. The tallest bar is 1.
    bin_width: float = 100 / _BINS


def profile_sentence(rows: pd.DataFrame) -> str:
    found = f"With this prompt, the model has answered {counted(len(rows), 'benchmark')}."
    known = tables.records(rows[rows["reason"].isna()].dropna(subset="pdr").sort_values("pdr"))
    if len(known) < 2:
        return found
    least, most = (f"{rate(row, 'pdr', 1)} on {row['benchmark'] or 'its own gold'}" for row in (known[0], known[-1]))
    whose = "Its PDR" if len(known) == rows["pdr"].count() else "Where it solves enough seeds, its PDR"
    return f"{found} {whose} runs from {least} to {most}."


def profile_text(rows: pd.DataFrame, width: int) -> str:
    names = rows["benchmark"].fillna("its own gold") + rows["doubts"].notna().map({True: " ‡", False: ""})
    shown = ["benchmark", "pdr", "asp", "accuracy", "pairs", "coverage"]
    return tables.render(rows.drop(columns="block").assign(benchmark=names), "text", shown, width)


def spreads(rows: pd.DataFrame) -> list[Spread]:
    """`rows` are one run's, from `Profiles.spread`. A perturbation with a single set is left out."""
    parts = (sets for _, sets in rows.groupby("perturbation", sort=False) if len(sets) > 1)
    return [Spread(tables.records(sets)[0], _sentence(sets), _heights(sets["accuracy"])) for sets in parts]


def _sentence(sets: pd.DataFrame) -> str:
    row, accuracies = tables.records(sets)[0], sets["accuracy"]
    found = (
        f"Under {in_a_sentence(row['perturbation'])}, accuracy runs from {percent(accuracies.min(), 1)} to "
        f"{percent(accuracies.max(), 1)} over {len(sets)} sets of {counted(int(sets['seeds'].max()), 'question')} "
        f"(mean {percent(accuracies.mean(), 1)}, standard deviation {points(accuracies.std())})."
    )
    if row["seed_accuracy"] is not None:
        lower = int((accuracies < row["seed_accuracy"] - 1e-9).sum())
        found += f" On their GSM8K originals it scores {percent(row['seed_accuracy'], 1)}, above {lower} of the sets."
    if row["gsm8k_accuracy"] is not None:
        found += f" On all of GSM8K it scores {percent(row['gsm8k_accuracy'], 1)}."
    return found


def _heights(accuracies: pd.Series) -> dict[int, float]:
    counts = Counter(min(int(round(accuracy * _BINS, 9)), _BINS - 1) for accuracy in accuracies)
    return {place * 100 // _BINS: count / max(counts.values()) for place, count in sorted(counts.items())}
