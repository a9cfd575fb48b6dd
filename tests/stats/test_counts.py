import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gsmboard.stats import counts
from gsmboard.stats.intervals import rate_over_seeds
from gsmboard.stats.paired import Terms, paired_difference

ROUNDING = 1e-9


def one(*numbers):
    return [np.array([number], float) for number in numbers]


def drawn_run(random):
    """Each seed's verdict, and the share of its eight variants that is right. Some models fail by whole families."""
    seeds = random.choice([50, 100, 1319])
    on_seeds = (random.random(seeds) < random.uniform(0.25, 0.99)).astype(float)
    chance = np.where(on_seeds == 1, *random.uniform(0.02, 0.98, 2))
    together = random.choice([0.01, 1, 100])
    return on_seeds, random.binomial(8, random.beta(chance / together, (1 - chance) / together)) / 8


def test_no_interval_or_test_is_bolder_than_that_of_the_run_behind_the_figures():
    random = np.random.default_rng(0)
    for _ in range(400):
        on_seeds, on_variants = drawn_run(random)
        seeds, whole = len(on_seeds), np.ones_like(on_seeds)
        rates = on_seeds.mean(), on_variants.mean()
        differing = (on_seeds * (1 - on_variants) + (1 - on_seeds) * on_variants).mean()
        pdr = rate_over_seeds("pdr", on_seeds - on_variants, on_seeds)[1:]
        test = paired_difference(
            "accuracy", *(Terms.known(np.array([a, whole])) for a in (on_variants, on_seeds)), whole
        )
        cautious = counts.difference(rates[1], rates[0], seeds)
        for (low, high), (true_low, true_high) in (
            (counts.share_interval(*one(rates[1], seeds)), rate_over_seeds("accuracy", on_variants, whole)[1:]),
            (counts.pdr_interval(*one(*rates, differing, seeds)), pdr),
            (counts.pdr_interval(*one(*rates, np.nan, seeds)), pdr),
            ((cautious.low, cautious.high), (test.low, test.high)),
        ):
            assert low <= true_low + ROUNDING and high >= true_high - ROUNDING
        assert cautious.p_value >= min(test.p_value, 0.5) - ROUNDING


def test_the_worst_pairing_gives_just_these_intervals():
    on_seeds, on_variants = np.repeat([[1.0, 1, 0], [1, 0, 1]], [60, 30, 10], axis=1)
    found = np.concatenate(counts.pdr_interval(*one(0.9, 0.7, np.nan, 100)))
    assert found == pytest.approx(rate_over_seeds("pdr", on_seeds - on_variants, on_seeds)[1:])
    whole = np.ones(100)
    test = paired_difference("accuracy", *(Terms.known(np.array([a, whole])) for a in (on_variants, on_seeds)), whole)
    assert counts.difference(0.7, 0.9, 100)[:6] == pytest.approx(test[:6])


@given(st.integers(1, 100), st.integers(0, 100), st.integers(1, 2000))
def test_every_interval_holds_its_figure(seed_percent, variant_percent, seeds):
    on_seeds, on_variants = seed_percent / 100, variant_percent / 100
    low, high = counts.share_interval(*one(on_variants, seeds))
    assert 0 <= low <= on_variants + ROUNDING and on_variants - ROUNDING <= high <= 1
    low, high = counts.pdr_interval(*one(on_seeds, on_variants, np.nan, seeds))
    assert low - ROUNDING <= 1 - on_variants / on_seeds <= high + ROUNDING
    test = counts.difference(on_variants, on_seeds, seeds)
    assert test.low <= test.delta <= test.high
    assert (test.p_value < 0.05) == (test.low > 0 or test.high < 0)
