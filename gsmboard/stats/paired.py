"""Two runs on the same seeds: a t-test on each seed's part in their difference (Miller 2024, arXiv:2411.00640).

A few seeds that differ show too little variance, so each bound allows for one more differing seed on its side. The
p-value comes from the same statistic: it is below 0.05 exactly when the interval excludes zero.

With unknown verdicts, a test takes the difference at its smallest and each seed's noise at its largest. Testing only
the two ends would not do: one large difference among small ones makes a t-test less sure than either end is.
"""

from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from gsmboard.stats.intervals import ALPHA, Floats
from gsmboard.terms import FEWEST_SOLVED_SEEDS


class Terms(NamedTuple):
    """A rate's terms, each with the rows a and b and a column for each seed."""

    counted: Floats
    least: Floats  # With the unknown verdicts such that the rate is lowest.
    most: Floats

    @classmethod
    def known(cls, terms: Floats) -> "Terms":
        return cls(terms, terms, terms)

    @property
    def has_unknown(self) -> bool:
        return not np.array_equal(self.least, self.most)


class Difference(NamedTuple):
    first: float
    second: float
    delta: float
    low: float = np.nan
    high: float = np.nan
    p_value: float = np.nan
    # The rest is NaN unless there are unknown verdicts.
    first_min: float = np.nan
    first_max: float = np.nan
    second_min: float = np.nan
    second_max: float = np.nan
    delta_min: float = np.nan
    delta_max: float = np.nan
    p_at_worst: float = np.nan  # The smallest p with which the first rate might be found lower.


Ends = list[tuple[Floats, Floats]]  # Two rates' terms where their difference is least, and where it is most.


def paired_difference(metric: str, first: Terms, second: Terms, size: Floats) -> Difference:
    """The first rate minus the second, on seeds that have `size` pairs or items each.

    PDR rests on the solved seeds alone. Where either run has too few, there is no interval and no test.
    """
    ours, theirs = _rate(first.counted), _rate(second.counted)
    found = Difference(ours, theirs, ours - theirs)
    ends = [(first.counted, second.counted)]
    if first.has_unknown or second.has_unknown:
        ends = [(first.least, second.most), (first.most, second.least)]
        found = _with_ranges(found, first, second)
    # The effective number of seeds is that of the smaller denominator, which unknown verdicts can move.
    first_totals = [b.sum() for _, b in first]
    second_totals = [b.sum() for _, b in second]
    seeds = min(*first_totals, *second_totals) / size.mean()
    most_seeds = min(max(first_totals), max(second_totals)) / size.mean()
    if np.isnan(found.delta) or (metric == "pdr" and round(seeds, 6) < FEWEST_SOLVED_SEEDS):
        # A test that the unknown verdicts may allow still counts when others are corrected.
        return found._replace(p_value=1.0) if round(most_seeds, 6) >= FEWEST_SOLVED_SEEDS else found

    deltas = np.array([_rate(own) - _rate(other) for own, other in (ends[0], ends[-1])])
    spread, extra = most_noise(ends, seeds)
    low, high = bounds(deltas, spread, extra, seeds)
    if metric not in ("pdr", "tokens"):
        low, high = max(low, -1), min(high, 1)  # Two shares cannot differ by more.
    nearest_to_zero = np.clip(0, *deltas)
    chance = float(p_value(nearest_to_zero, spread, extra, seeds))
    found = found._replace(low=min(low, deltas[0]), high=max(high, deltas[1]), p_value=chance)
    if len(ends) == 1:
        return found
    return found._replace(p_at_worst=float(p_value(min(deltas[0], 0), *_least_noise(ends, seeds), seeds)))


def _rate(terms: Floats) -> float:
    a, b = terms
    return a.sum() / b.sum() if b.any() else np.nan


def _with_ranges(found: Difference, first: Terms, second: Terms) -> Difference:
    return found._replace(
        first_min=_rate(first.least),
        first_max=_rate(first.most),
        second_min=_rate(second.least),
        second_max=_rate(second.most),
        delta_min=_rate(first.least) - _rate(second.most),
        delta_max=_rate(first.most) - _rate(second.least),
    )


def most_noise(ends: Ends, seeds: float) -> tuple[Floats, Floats]:
    """The spread and the extra seed of `p_value`, at the largest that they can be between the ends.

    The terms may have further axes before that of the seeds, to test many pairs of runs at once.
    """
    influences, parts = _influences(ends)
    largest, smallest = abs(parts).max(axis=0), _nearest_to_zero(parts)
    extra = extra_seed((largest**2).sum(axis=-1), smallest.sum(axis=-1), seeds)
    # The extra seed is a weighted mean of the seeds' parts and one whole seed, so it is no larger than the largest.
    return (influences**2).max(axis=0).sum(axis=-1), np.minimum(extra, np.maximum(largest.max(axis=-1), 1 / seeds))


def _least_noise(ends: Ends, seeds: float) -> tuple[Floats, Floats]:
    influences, parts = _influences(ends)
    extra = extra_seed((_nearest_to_zero(parts) ** 2).sum(), abs(parts).max(axis=0).sum(), seeds)
    return (_nearest_to_zero(influences) ** 2).sum(), extra


def _influences(ends: Ends) -> tuple[Floats, Floats]:
    """Each seed's influence on the difference, at each end and about each end's rates; and its part in each end's."""
    influences, parts = [], []
    for centre in ends:
        totals = [terms[1].sum(axis=-1, keepdims=True) for terms in centre]
        ours, theirs = (
            terms[0].sum(axis=-1, keepdims=True) / total for terms, total in zip(centre, totals, strict=True)
        )
        for end in ends:
            first, second = end
            influence = (first[0] - ours * first[1]) / totals[0] - (second[0] - theirs * second[1]) / totals[1]
            influences.append(influence)
            if end is centre:  # These add up to the difference.
                parts.append(influence + (ours - theirs) * (first[1] / totals[0] + second[1] / totals[1]) / 2)
    return np.array(influences), np.array(parts)


def _nearest_to_zero(values: Floats) -> Floats:
    """The least size of a value that lies between those along the first axis."""
    return abs(np.clip(0, values.min(axis=0), values.max(axis=0)))


def extra_seed(squares: Floats, absolutes: Floats, seeds: float) -> Floats:
    """What a typical differing seed adds to the difference. Half a whole seed is counted in, for when few differ."""
    return (squares + 0.5 / seeds**2) / (absolutes + 0.5 / seeds)


def bounds(deltas: Floats, spread: Floats, extra: Floats, seeds: float) -> Floats:
    """The lower bound of the first difference, and the upper bound of the second."""
    signs = np.array([-1, 1])
    errors = np.sqrt(spread + (signs * extra - deltas / seeds) ** 2)
    return (deltas + signs * (extra + scipy.special.stdtrit(seeds, 1 - ALPHA / 2) * errors)) * seeds / (seeds + 1)


def p_value(delta: ArrayLike, spread: Floats, extra: Floats, seeds: float) -> Floats:
    """`spread` is the sum of the seeds' squared influences on the difference."""
    statistic = (np.abs(delta) - extra) / np.sqrt(spread + (extra + np.abs(delta) / seeds) ** 2)
    return np.minimum(2 * scipy.special.stdtr(seeds, -statistic), 1)


def holm(p_values: ArrayLike) -> Floats:
    """Holm's correction. NaN is no comparison, and stays NaN."""
    raw = np.asarray(p_values, dtype=float)
    order = np.argsort(raw)[: np.count_nonzero(~np.isnan(raw))]
    corrected = np.full_like(raw, np.nan)
    corrected[order] = np.minimum(np.maximum.accumulate(raw[order] * np.arange(len(order), 0, -1)), 1)
    return corrected
