"""Intervals and tests for published figures, of which only the rates and the number of seeds are known.

A seed's share of right variants lies between 0 and 1, so it varies most between seeds if it is always 0 or 1. The
difference between two rates varies most if as few seeds as possible count towards both. These functions assume both,
and then do what is done for a run.
"""

import numpy as np

from gsmboard.stats import paired
from gsmboard.stats.intervals import Floats, Sums, interval


def share_interval(share: Floats, seeds: Floats) -> tuple[Floats, Floats]:
    right = share * seeds
    return interval("accuracy", Sums(seeds, a=right, b=seeds, aa=right, ab=right, bb=seeds, size=np.ones_like(seeds)))


def pdr_interval(on_seeds: Floats, on_variants: Floats, differing: Floats, seeds: Floats) -> tuple[Floats, Floats]:
    """`differing` is the share of pairs with just one right answer, or NaN where the pairs were not counted."""
    drop = on_seeds - on_variants
    # A study's counts may not quite fit its accuracies.
    differing = np.maximum(np.fmin(differing, _most_differing(on_seeds, on_variants)), abs(drop))
    seed_only, solved = seeds * (differing + drop) / 2, seeds * on_seeds
    sums = Sums(
        seeds, a=seeds * drop, b=solved, aa=seeds * differing, ab=seed_only, bb=solved, size=np.ones_like(seeds)
    )
    return interval("pdr", sums)


def difference(first: float, second: float, seeds: float) -> paired.Difference:
    """The first share minus the second, with an interval and a p-value that hold for any pairing."""
    delta = first - second
    differing = _most_differing(np.array(first), np.array(second))
    spread = np.maximum(differing - delta**2, 0) / seeds
    extra = paired.extra_seed(differing / seeds, differing, seeds)
    low, high = np.clip(paired.bounds(np.array([delta, delta]), spread, extra, seeds), -1, 1)
    chance = float(paired.p_value(delta, spread, extra, seeds))
    return paired.Difference(first, second, delta, min(low, delta), max(high, delta), chance)


def _most_differing(first: Floats, second: Floats) -> Floats:
    return np.minimum(first + second, 2 - first - second)
