"""How far a reward model's scores agree with labels (Uesato et al. 2022, arXiv:2211.14275)."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

THRESHOLD = 0.5


class Agreement(NamedTuple):
    labelled: int
    agreement: float | None  # Of "the score is above one half" with the label. None unless scores are probabilities.
    auc: float | None  # The chance that a good case outscores a bad one. None unless there are both.


def agreement(scores: ArrayLike, good: ArrayLike) -> Agreement:
    """A case with no score or no label, as NaN, is left out."""
    scores, good = np.asarray(scores, dtype=float), np.asarray(good, dtype=float)
    known = ~np.isnan(scores) & ~np.isnan(good)
    scores, is_good = scores[known], good[known] == 1
    count = len(scores)
    probabilities = count > 0 and scores.min() >= 0 and scores.max() <= 1
    pooled = auc_within(scores, is_good, questions=np.zeros(count))
    return Agreement(
        count,
        float(np.mean((scores > THRESHOLD) == is_good)) if probabilities else None,
        None if pooled.empty else float(pooled.item()),
    )


def auc_within(scores: ArrayLike, good: ArrayLike, questions: ArrayLike) -> pd.Series:
    """The AUC of each question that has both good and bad cases. Pooled, AUC mostly tells easy questions from hard."""
    cases = pd.DataFrame({"score": np.asarray(scores, dtype=float), "good": np.asarray(good, dtype=float)})
    cases = cases.assign(question=np.asarray(questions)).dropna()
    is_good = cases["good"] == 1
    good_ranks = cases.groupby("question")["score"].rank().where(is_good, 0)
    sums = pd.DataFrame({"good": is_good, "bad": ~is_good, "ranks": good_ranks}).groupby(cases["question"]).sum()
    sums = sums[(sums["good"] > 0) & (sums["bad"] > 0)]
    # The Mann-Whitney count of the pairs in which the good case outscores the bad case, over all pairs.
    return (sums["ranks"] - sums["good"] * (sums["good"] + 1) / 2) / (sums["good"] * sums["bad"])


def step_agreement(solutions: Iterable[tuple[Sequence[float], int]]) -> Agreement:
    """Each step's score against its label, given the first wrong step or -1. Steps after that one have no label."""
    scores: list[float] = []
    good: list[bool] = []
    for steps, first_wrong in solutions:
        if first_wrong < len(steps):  # Otherwise scores and labels count steps differently.
            labelled = steps if first_wrong < 0 else steps[: first_wrong + 1]
            scores += labelled
            good += [step != first_wrong for step in range(len(labelled))]
    return agreement(scores, good)


def selective_errors(scores: ArrayLike, right: ArrayLike) -> pd.DataFrame:
    """The error on the questions that are left, as those with the lowest scores are skipped. Ties go together."""
    cases = pd.DataFrame({"score": np.asarray(scores, dtype=float), "wrong": 1 - np.asarray(right, dtype=float)})
    kept = cases.groupby("score")["wrong"].agg(["sum", "count"]).sort_index(ascending=False).cumsum()
    curve = {"skipped": 1 - kept["count"] / len(cases), "error": kept["sum"] / kept["count"], "items": kept["count"]}
    return pd.DataFrame(curve).iloc[::-1].reset_index(drop=True)
