"""Are equal recipes called different, and is a real gap seen? A seeded simulation: python -m measurements.replicates

A question's seed has 8 variants that tend to fail together. Each recipe has its own feel for each question, and each
replicate's ASP is moved by its training seed. The terms go through the functions that `compare --replicates` calls.
"""

from functools import cache
from itertools import product

import numpy as np
import pandas as pd

from gsmboard.stats import intervals
from gsmboard.stats.paired import Terms
from gsmboard.stats.replicates import Spread, averaged, gap_between, spread_of, widened

VARIANTS = 8
TRIALS = {20: 4000, 100: 4000, 300: 3000, 1319: 1500}  # By the number of seed questions.
REPLICATES = ((2, 2), (3, 3), (4, 4), (5, 5), (2, 5), (3, 5))
SPREADS = ((0, 0), (1, 1), (5, 5), (2, 0), (5, 0), (0, 5))  # Standard deviations of ASP, in points.
MOST_FALSE_ALARMS, LEAST_COVERAGE = 0.06, 0.94


class Recipes:
    """Many trials of two recipes on fresh questions. Their true ASP is 50%, plus a gap."""

    def __init__(self, questions: int, trials: int) -> None:
        self._random = np.random.default_rng(questions)
        self._shape = (trials, max(map(max, REPLICATES)), questions)
        self._size = np.full(questions, float(VARIANTS))
        ease = self._random.uniform(0.3, 0.7, (trials, 1, questions))
        self._luck = [self._luck_of_a_side(ease) for _ in range(2)]
        self.solved = cache(self._solved)
        self.recipe = cache(self._recipe)

    def _luck_of_a_side(self, ease: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """How far a replicate is from solving each seed; its training seed's effect; and the variants then solved."""
        own_ease = ease + self._random.uniform(-0.1, 0.1, ease.shape)
        shortfall = (self._random.random(self._shape) - own_ease).astype(np.float32)
        training = self._random.standard_normal((*self._shape[:2], 1), np.float32)
        return shortfall, training, self._random.integers(VARIANTS - 2, VARIANTS + 1, self._shape, np.int8)

    def _solved(self, side: int, spread: float, gap: float) -> np.ndarray:
        shortfall, training, variants = self._luck[side]
        kept = (VARIANTS - 1) / VARIANTS  # The share of a solved seed's variants that is solved.
        shift = ((50 + gap + spread * training) / 100 / kept) - 0.5
        return np.where(shortfall < shift, variants, 0)

    def _recipe(self, side: int, replicates: int, spread: float, gap: float) -> tuple[Terms, Spread]:
        solved = self.solved(side, spread, gap)[:, :replicates]
        terms = Terms.known(np.stack([solved, np.full_like(solved, VARIANTS)], dtype=np.float32))
        return averaged(terms), spread_of(terms)

    def called_different(self, replicates: tuple[int, int], spreads: tuple[float, float], gap: float = 0) -> float:
        first, first_spread = self.recipe(0, replicates[0], spreads[0], gap)
        second, second_spread = self.recipe(1, replicates[1], spreads[1], 0)
        return float(gap_between(first, second, [first_spread, second_spread], self._size).is_beyond_chance().mean())

    def covered(self, replicates: int, spread: float) -> float:
        """How often the interval of `table --replicates` holds the true ASP."""
        a = self.solved(0, spread, 0)[:, :replicates].astype(float)
        totals, seeds = a.sum(axis=-1), np.full(a.shape[:2], float(a.shape[-1]))
        b = seeds * VARIANTS
        sums = intervals.Sums(seeds, totals, b, (a**2).sum(axis=-1), totals * VARIANTS, b * VARIANTS, b / seeds)
        low, high = (bound.mean(axis=1) for bound in intervals.interval("asp", sums))
        mean, deviation = (totals / b).mean(axis=1), (totals / b).std(axis=1, ddof=1)
        below, above = (widened(margin, deviation, np.array(replicates)) for margin in (mean - low, high - mean))
        return float(((mean - below <= 0.5) & (mean + above >= 0.5)).mean())


def main() -> None:
    alarms, power, coverage = [], [], []
    for questions, trials in TRIALS.items():
        recipes = Recipes(questions, trials)
        for replicates, spreads in product(REPLICATES, SPREADS):
            alarms.append((questions, replicates, spreads, recipes.called_different(replicates, spreads)))
        coverage += [recipes.covered(count, spread) for count, spread in product((2, 5), (0, 5))]
        recipes.recipe.cache_clear()
        if questions >= 300:
            for count, spread, gap in product((2, 3, 5), (1, 5), (5, 10)):
                power.append(
                    (questions, count, spread, gap, recipes.called_different((count, count), (spread, spread), gap))
                )
        recipes.recipe.cache_clear()
        recipes.solved.cache_clear()
    equal = pd.DataFrame(alarms, columns=["questions", "replicates", "spreads", "called different"])
    print(equal.pivot_table("called different", ["questions", "replicates"], "spreads").round(3).to_string())
    unequal = pd.DataFrame(power, columns=["questions", "replicates", "spread", "gap", "seen"])
    print(unequal.pivot_table("seen", ["questions", "replicates"], ["spread", "gap"]).round(2).to_string())
    worst = equal["called different"].max()
    print(f"Equal recipes are called different at most {worst:.1%} of the time, in {len(equal)} cells.")
    print(f"A recipe's interval covers its true ASP at least {min(coverage):.1%} of the time.")
    if worst > MOST_FALSE_ALARMS or min(coverage) < LEAST_COVERAGE:
        raise SystemExit("The test of recipes does not hold.")


if __name__ == "__main__":
    main()
