"""Recipes that were each trained several times, with every replicate asked the same questions.

A gap between two recipes is unsure for two reasons: other questions could have been asked, and other training seeds
drawn. The paired test on the replicates' mean covers the first. Its margin is then widened by each recipe's spread.

Each spread is weighed by its own t-quantile, as in Banerjee 1961. Welch's pooled degrees of freedom would not do: two
replicates often lie close together by luck, and then look as sure as many.
"""

from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from gsmboard.stats.intervals import ALPHA, Floats
from gsmboard.stats.paired import Terms, most_noise, paired_difference
from gsmboard.stats.power import POWER

FEWEST_REPLICATES = 2
MOST_REPLICATES = 1000  # A gap that needs more counts as one that no number of replicates would show.
_SMALLEST_P = 1e-12


class Spread(NamedTuple):
    """How a rate differs between replicates."""

    replicates: int | Floats
    variance: Floats
    luck: Floats  # The part of the variance that comes from replicates failing different questions.


class Gap(NamedTuple):
    """One recipe's rate minus another's. The fields may be arrays, to test many pairs of recipes at once."""

    least: Floats  # With the unknown verdicts such that the gap is lowest.
    most: Floats
    question_variance: Floats
    extra: Floats  # The paired test's further seed.
    seeds: float
    spreads: list[Spread]

    @property
    def assured(self) -> Floats:
        return abs(np.clip(0, self.least, self.most))

    def margin(self, alpha: float = ALPHA) -> Floats:
        """How far the truth may lie from the gap. A spread's luck is in the questions' part already."""
        for_questions = _quantile(self.seeds, alpha) ** 2
        squared = for_questions * (self.question_variance + (self.extra + self.assured / self.seeds) ** 2)
        for replicates, variance, luck in self.spreads:
            added = _quantile(replicates - 1, alpha) ** 2 * variance - for_questions * luck
            squared = squared + np.maximum(added, 0) / replicates
        return self.extra + np.sqrt(squared)

    def is_beyond_chance(self, alpha: float = ALPHA) -> np.ndarray:
        return self.assured > self.margin(alpha)


def gap_between(first: Terms, second: Terms, spreads: list[Spread], size: Floats) -> Gap:
    """`first` and `second` are `averaged` terms, on seeds that have `size` pairs or items each."""
    ends = [(first.counted, second.counted)]
    if first.has_unknown or second.has_unknown:
        ends = [(first.least, second.most), (first.most, second.least)]
    least, most = (_rates(ours) - _rates(theirs) for ours, theirs in (ends[0], ends[-1]))
    seeds = min(terms[1].sum(axis=-1).min() for end in ends for terms in end) / size.mean()
    return Gap(least, most, *most_noise(ends, seeds), seeds, spreads)


def averaged(replicates: Terms) -> Terms:
    """Terms whose rate is the mean of the replicates' rates. The last two axes are the replicates and the seeds."""

    def mean(terms: Floats) -> Floats:
        totals = terms[1].sum(axis=-1, keepdims=True)
        return (terms * (totals.mean(axis=-2, keepdims=True) / totals)).mean(axis=-2)

    return Terms(*map(mean, replicates)) if replicates.has_unknown else Terms.known(mean(replicates.counted))


def spread_of(replicates: Terms, minus: Terms | None = None) -> Spread:
    """The spread of a rate at its largest; or of its change, where `minus` has the same replicates at another step."""
    least, most = _rates(replicates.least), _rates(replicates.most)
    influences = _influences(replicates.counted)
    if minus is not None:
        least, most = least - _rates(minus.most), most - _rates(minus.least)
        influences = influences - _influences(minus.counted)
    luck = influences.var(axis=-2, ddof=1).sum(axis=-1)
    middle, doubt = ((least + most) / 2).std(axis=-1, ddof=1), ((most - least) ** 2).sum(axis=-1)
    count = least.shape[-1]
    return Spread(count, (middle + leeway_of_spread(doubt, count)) ** 2, luck)


def leeway_of_spread(squared_ranges: ArrayLike, replicates: ArrayLike) -> Floats:
    """How far unknown verdicts can move a standard deviation from that of the middles of the replicates' ranges."""
    return np.sqrt(np.divide(squared_ranges, np.subtract(replicates, 1))) / 2


def widened(question_margin: Floats, deviation: Floats, replicates: Floats) -> Floats:
    """The margin of one recipe's mean, from its replicates' mean margin and their standard deviation."""
    return np.hypot(question_margin, _quantile(replicates - 1, ALPHA) * deviation / np.sqrt(replicates))


def recipe_difference(metric: str, first: Terms, second: Terms, size: Floats, same_training: bool) -> dict[str, float]:
    """The fields of a `Difference`, and `replicates_needed`. A single replicate shows no spread, so it has no test.

    With `same_training`, the two sides are checkpoints of the same replicates, in the same order.
    """
    with np.errstate(divide="ignore", invalid="ignore"):  # A replicate that solves no seed has no PDR.
        means = averaged(first), averaged(second)
        found = paired_difference(metric, *means, size)._asdict() | {"p_at_worst": np.nan, "replicates_needed": np.nan}
    if min(first.counted.shape[-2], second.counted.shape[-2]) < FEWEST_REPLICATES:
        return found | dict.fromkeys(("low", "high", "p_value"), np.nan)
    if np.isnan(found["low"]):
        return found
    spreads = [spread_of(first, second)] if same_training else [spread_of(first), spread_of(second)]
    gap = gap_between(*means, spreads, size)
    low, high = gap.least - gap.margin(), gap.most + gap.margin()
    if metric not in ("pdr", "tokens"):
        low, high = np.clip([low, high], -1, 1)
    tested = {"low": float(low), "high": float(high), "p_value": _p_value(gap)}
    return found | tested | {"replicates_needed": _replicates_needed(gap)}


def _p_value(gap: Gap) -> float:
    """The level at which the interval just reaches zero, found by halving on the log scale."""
    too_strict, lenient_enough = _SMALLEST_P, 1.0
    for _ in range(40):
        alpha = float(np.sqrt(too_strict * lenient_enough))
        if gap.is_beyond_chance(alpha):
            lenient_enough = alpha
        else:
            too_strict = alpha
    return lenient_enough


def _replicates_needed(gap: Gap) -> float:
    """With how many replicates a side a true gap of this size is seen four times in five. NaN if with none."""
    counts = np.arange(FEWEST_REPLICATES, MOST_REPLICATES + 1.0)
    spreads = [Spread(counts, np.maximum(each.variance, each.luck), each.luck) for each in gap.spreads]
    # More replicates average their luck away, but not what the recipes do differently on these very questions.
    lasting = np.maximum(gap.question_variance - sum(each.luck / each.replicates for each in gap.spreads), 0)
    planned = gap._replace(question_variance=lasting + sum(each.luck for each in spreads) / counts, spreads=spreads)
    error = np.sqrt(lasting + sum(each.variance for each in spreads) / counts)
    enough = counts[gap.assured > planned.margin() + scipy.special.ndtri(POWER) * error]
    return enough[0] if len(enough) else np.nan


def _quantile(freedom: float | Floats, alpha: float) -> Floats:
    return -scipy.special.stdtrit(freedom, alpha / 2)


def _rates(terms: Floats) -> Floats:
    return terms[0].sum(axis=-1) / terms[1].sum(axis=-1)


def _influences(terms: Floats) -> Floats:
    a, b = terms
    return (a - _rates(terms)[..., None] * b) / b.sum(axis=-1, keepdims=True)
