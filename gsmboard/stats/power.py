"""How small a drop the paired test could see, found by running it on simulated drops.

The usual 2.8 standard errors would not do: two runs that agree everywhere have none, and could not see every drop.

The two runs are swapped on random seeds, which makes equal runs that disagree as much as these do. One then loses whole
seeds until the test sees that in 80% of the trials. A drop in scattered pairs is easier to see, and a real gap between
the runs counts as disagreement, so the figure errs on the large side.
"""

from bisect import bisect_left

import numpy as np

from gsmboard.stats.intervals import ALPHA, Floats
from gsmboard.stats.paired import extra_seed, p_value

POWER = 0.8
_TRIALS, _STEPS = 1000, 2000
_MOST_CELLS = 4_000_000


def smallest_drop(first: Floats, second: Floats, size: Floats) -> float | None:
    """The drop in a share that is seen four times in five, or None if none is. Each array has a value for each seed.

    Swapping the runs on random seeds makes two equal runs that disagree as much as these do. One run loses whole
    seeds, which is harder to see than a drop of the same size in scattered pairs.
    """
    random = np.random.default_rng(0)
    trials = max(min(_TRIALS, _MOST_CELLS // len(size)), 100)
    shape = (trials, len(size))
    swapped, luck = random.random(shape) < 0.5, random.random(shape)
    total, seeds = size.sum(), len(size)
    weights = size / total
    # Each seed's part in the difference, if our run keeps the seed and if it loses it.
    if_kept = np.where(swapped, first - second, second - first) / total
    if_lost = -np.where(swapped, second, first) / total

    def is_seen(step: int) -> bool:
        parts = np.where(luck >= step / _STEPS, if_kept, if_lost)
        delta, squares = parts.sum(axis=1), np.vecdot(parts, parts)
        spread = np.maximum(squares - 2 * delta * (parts @ weights) + delta**2 * (weights @ weights), 0)
        extra = extra_seed(squares, np.abs(parts, out=parts).sum(axis=1), seeds)
        return bool(((delta < 0) & (p_value(delta, spread, extra, seeds) < ALPHA)).mean() >= POWER)

    step = bisect_left(range(_STEPS + 1), True, key=is_seen)
    if step > _STEPS:
        return None
    return float(step / _STEPS * (first.sum() + second.sum()) / 2 / total)
