"""95% intervals for a ratio of sums over seeds.

As in Korn and Graubard 1998, the bounds are quantiles of a beta distribution whose sample size follows from the
variance between seeds. That variance is unreliable when few seeds fail, so each bound allows for one more whole seed
on its side. Where a seed is simply right or wrong, the result is exactly Clopper and Pearson's interval.
"""

from typing import NamedTuple

import numpy as np
import scipy  # It loads `special` on first use, which a table from the cache does not need.
from numpy.typing import NDArray

Floats = NDArray[np.float64]

ALPHA = 0.05
_ROUNDING = 1e-9
# A whole further seed makes PDR's interval needlessly wide on few solved seeds. Below about 0.75, it covers too seldom.
_FURTHER_SEED_FOR_PDR = 0.85


class Sums(NamedTuple):
    """Sums over seeds of a metric's numerator a and denominator b, for any number of runs at once."""

    seeds: Floats
    a: Floats
    b: Floats
    aa: Floats
    ab: Floats
    bb: Floats
    size: Floats  # What a whole seed can add to b.


def interval(metric: str, sums: Sums) -> tuple[Floats, Floats]:
    """The bounds of sum(a) / sum(b); NaN where that is undefined."""
    seeds, a, b, aa, ab, bb, size = sums
    with np.errstate(divide="ignore", invalid="ignore"):
        estimate = np.where(b > 0, a / b, np.nan)
        if metric == "pdr":
            # PDR is 1 - V / S, for V right variants and S right seeds, and so follows from the share V / (V + S).
            size = _FURTHER_SEED_FOR_PDR * size
            share = Sums(seeds, b - a, 2 * b - a, bb - 2 * ab + aa, 2 * bb - 3 * ab + aa, 4 * bb - 4 * ab + aa, size)
            # The best further seed has all variants right. It counts as solved, the more so the higher PDR is.
            least_share = _bound(share, 0)
            most_share = _bound(share, 1, more=size * np.clip(estimate, 0, 1))
            low = 1 - most_share / np.maximum(1 - most_share, _ROUNDING)
            high = 1 - least_share / np.maximum(1 - least_share, _ROUNDING)
        elif metric == "tokens":
            low, high = _bounds_of_a_length(sums)
        else:
            low, high = _bound(sums, 0), _bound(sums, 1)
    return np.minimum(low, estimate), np.maximum(high, estimate)


def rate_over_seeds(metric: str, a: Floats, b: Floats) -> tuple[float, float, float]:
    """sum(a) / sum(b) and its bounds, from each seed's terms."""
    sums = (len(a), a.sum(), b.sum(), a @ a, a @ b, b @ b, b @ b / b.sum())
    low, high = interval(metric, Sums(*(np.array([value], dtype=float) for value in sums)))
    return a.sum() / b.sum(), low[0], high[0]


def _bound(sums: Sums, side: int, more: Floats | float = 0) -> Floats:
    """A share's lower bound (0) or upper bound (1), with one more seed that is all wrong or all right.

    `more` is added to that seed's denominator.
    """
    seeds, a, b, aa, ab, bb, size = sums
    total = b + size + more
    share = (a + side * size) / total
    squares = aa - 2 * share * ab + share**2 * bb + (side * size - share * (size + more)) ** 2
    variance = squares / total**2 * (seeds + 1) / (seeds + 2)
    sample_size = share * (1 - share) / variance - 1
    quantile = scipy.special.betaincinv(
        share * sample_size, (1 - share) * sample_size, 1 - ALPHA / 2 if side else ALPHA / 2
    )
    return np.where(abs(share - side) < _ROUNDING, side, quantile)


def _bounds_of_a_length(sums: Sums) -> tuple[Floats, Floats]:
    """A t-interval on the log scale, since lengths have no upper limit and a long tail."""
    seeds, a, b, aa, ab, bb, _ = sums
    mean = a / b
    squares = np.maximum(aa - 2 * mean * ab + mean**2 * bb, 0)
    error = np.sqrt(squares * seeds / (seeds - 1)) / b
    factor = np.exp(scipy.special.stdtrit(seeds - 1, 1 - ALPHA / 2) * error / mean)
    return mean / factor, mean * factor
