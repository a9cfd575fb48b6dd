"""Intervals, paired tests and rank ranges. A seed's variants fail together, so the seed is the unit throughout.

Every metric is sum(a) / sum(b) over seeds. The cluster-robust error follows Miller 2024 (arXiv:2411.00640).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betaincinv, stdtr, stdtrit

Floats = NDArray[np.float64]

ALPHA = 0.05
_Z = 1.959963984540054
_NO_SPREAD = 1e-7  # An error below this is rounding: every seed gave the same result.
_RANDOM_SEED = 0
_DRAWS = 2000


def _t(seeds: ArrayLike) -> Floats:
    return np.asarray(stdtrit(np.asarray(seeds, dtype=float) - 1, 1 - ALPHA / 2))


def wilson(share: ArrayLike, count: ArrayLike) -> tuple[Floats, Floats]:
    share, count = np.asarray(share, dtype=float), np.asarray(count, dtype=float)
    with np.errstate(divide="ignore", invalid="ignore"):
        centre = (share + _Z**2 / (2 * count)) / (1 + _Z**2 / count)
        half = _Z * np.sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2)) / (1 + _Z**2 / count)
    return np.clip(centre - half, 0, share), np.clip(centre + half, share, 1)


def share_interval(share: Floats, error: Floats, seeds: Floats) -> tuple[Floats, Floats]:
    """95% intervals for accuracies or ASP; Wilson's over seeds where the seeds show no spread."""
    low, high = wilson(share, seeds)
    half, spread = _t(seeds) * error, error > _NO_SPREAD
    return np.where(spread, np.maximum(share - half, 0), low), np.where(spread, np.minimum(share + half, 1), high)


def pdr_interval(pdr: Floats, error: Floats, seeds: Floats, categories: Floats) -> tuple[Floats, Floats]:
    """95% intervals for PDR; from Dirichlet draws of the four categories where the seeds show no spread."""
    half = _t(seeds) * error
    low, high = pdr - half, np.minimum(pdr + half, 1)
    for row in np.flatnonzero(~np.isnan(pdr) & ~(error > _NO_SPREAD)):
        weights = categories[row] / categories[row].sum() * seeds[row] + 0.5
        both, seed_only, variant_only, _ = np.random.default_rng(_RANDOM_SEED).dirichlet(weights, _DRAWS).T
        bounds = np.quantile((seed_only - variant_only) / (both + seed_only), [ALPHA / 2, 1 - ALPHA / 2])
        low[row], high[row] = min(bounds[0], pdr[row]), max(bounds[1], pdr[row])
    return low, high


def influence(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """The ratio of sums along the last axis, and each seed's influence on it."""
    estimate = a.sum(axis=-1, keepdims=True) / b.sum(axis=-1, keepdims=True)
    return estimate[..., 0], (a - estimate * b) / b.mean(axis=-1, keepdims=True)


class Difference(NamedTuple):
    first: float
    second: float
    delta: float
    low: float
    high: float
    p_value: float


def paired_difference(a_first: Floats, b_first: Floats, a_second: Floats, b_second: Floats) -> Difference:
    """The first ratio minus the second, on the same seeds. What is undefined is NaN."""
    with np.errstate(divide="ignore", invalid="ignore"):
        (first, psi_first), (second, psi_second) = influence(a_first, b_first), influence(a_second, b_second)
    estimates = [float(value) if np.isfinite(value) else np.nan for value in (first, second)]
    delta, seeds = estimates[0] - estimates[1], len(a_first)
    if np.isnan(delta):
        return Difference(estimates[0], estimates[1], np.nan, np.nan, np.nan, np.nan)
    error = float(np.std(psi_first - psi_second, ddof=1) / np.sqrt(seeds)) if seeds > 1 else 0.0
    if error > _NO_SPREAD:
        half = float(_t(seeds)) * error
        low, high, p_value = delta - half, delta + half, 2 * float(stdtr(seeds - 1, -abs(delta) / error))
    else:
        # Every seed differs alike: a sign test, and an interval that lets a share of unseen seeds differ otherwise.
        unseen = _unseen_share(seeds)
        low, high = delta - unseen * max(1 + delta, 0), delta + unseen * max(1 - delta, 0)
        p_value = 1.0 if abs(delta) < _NO_SPREAD else min(1.0, 2 * 0.5**seeds)
    return Difference(estimates[0], estimates[1], delta, low, high, p_value)


def _unseen_share(seeds: int) -> float:
    """The largest share of seeds that could all have been missed, by Clopper and Pearson."""
    return float(betaincinv(1, seeds, 1 - ALPHA / 2))


def holm(p_values: ArrayLike) -> Floats:
    """Holm's correction. NaN is no comparison, and stays NaN."""
    raw = np.asarray(p_values, dtype=float)
    order = np.argsort(raw)[: np.count_nonzero(~np.isnan(raw))]
    corrected = np.full_like(raw, np.nan)
    corrected[order] = np.minimum(np.maximum.accumulate(raw[order] * np.arange(len(order), 0, -1)), 1)
    return corrected


def rank_ranges(a: Floats, b: Floats) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each run's best and worst rank, from simultaneous 95% intervals for all pairwise differences.

    `a` and `b` have a row for each run and a column for each seed.
    """
    runs, seeds = a.shape
    if seeds < 2:
        return np.ones(runs, dtype=np.int64), np.full(runs, runs)
    estimates, psi = influence(a, b)
    covariance = psi @ psi.T / (seeds * (seeds - 1))
    variances = np.diag(covariance)
    errors = np.sqrt(np.maximum(variances[:, None] + variances[None, :] - 2 * covariance, 0))
    spread = errors > _NO_SPREAD
    gaps = estimates[:, None] - estimates[None, :]
    by_signs = 2 * 0.5**seeds * runs * (runs - 1) / 2 < ALPHA  # Where every seed differs alike.
    better = np.where(spread, gaps > _critical_value(psi, errors, spread) * errors, by_signs & (gaps > _NO_SPREAD))
    return 1 + better.sum(axis=0), runs - better.sum(axis=1)


def _critical_value(psi: Floats, errors: Floats, spread: NDArray[np.bool_]) -> float:
    """The 95th percentile of the largest studentised difference, by Gaussian multipliers on the seeds."""
    runs, seeds = psi.shape
    if runs == 2:
        return float(_t(seeds))
    random = np.random.default_rng(_RANDOM_SEED)
    draws = _DRAWS if runs <= 100 else _DRAWS // 2  # The maximum of more differences varies less.
    noise = psi.astype(np.float32) @ random.standard_normal((seeds, draws), dtype=np.float32)
    weights = np.divide(1, errors * np.sqrt(seeds * (seeds - 1)), out=np.zeros_like(errors), where=spread)
    scales, largest = weights.astype(np.float32), np.zeros(draws, dtype=np.float32)
    for run in range(runs - 1):
        differences = noise[run + 1 :] - noise[run]
        differences *= scales[run, run + 1 :, None]
        np.maximum(largest, np.maximum(differences.max(axis=0), -differences.min(axis=0)), out=largest)
    # Each difference has an error estimate of its own, so the percentile is carried over to Student's t by its tail.
    tail = stdtr(np.inf, -float(np.quantile(largest, 1 - ALPHA)))
    return max(float(-stdtrit(seeds - 1, tail)), float(_t(seeds)))
