"""Tests across models, which need no items."""

import numpy as np
import pandas as pd
import scipy

from gsmboard.stats.intervals import Floats

_FEWEST_RUNS = 10  # With fewer, Student's approximation gives too small a p.


def sign_test(changes: Floats) -> float:
    """The two-sided p-value, if a change is as likely to go up as down. Ties do not count."""
    up, down = int((changes > 0).sum()), int((changes < 0).sum())
    if up + down == 0:
        return np.nan
    return min(2 * float(scipy.special.bdtr(min(up, down), up + down, 0.5)), 1.0)


def rank_correlation(first: pd.Series, second: pd.Series) -> tuple[float, float]:
    """Spearman's correlation, and its two-sided p-value."""
    if min(first.nunique(), second.nunique()) < 2:
        return np.nan, np.nan
    correlation = float(first.rank().corr(second.rank()))
    freedom = len(first) - 2
    if len(first) < _FEWEST_RUNS:
        return correlation, np.nan
    statistic = abs(correlation) * np.sqrt(freedom / max(1 - correlation**2, 1e-12))
    return correlation, 2 * float(scipy.special.stdtr(freedom, -statistic))
