"""The test of two recipes."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from gsmboard.stats.paired import Terms, paired_difference
from gsmboard.stats.replicates import recipe_difference
from measurements.replicates import LEAST_COVERAGE, MOST_FALSE_ALARMS, Recipes

QUESTIONS = 200
SIZE = np.ones(QUESTIONS)


def terms(solved):
    return np.array([solved, np.ones_like(solved)], dtype=float)


def drawn(random, *rates):
    return random.random((len(rates), QUESTIONS)) < np.array(rates)[:, None]


def difference(first, second, same_training=False):
    return recipe_difference("asp", Terms.known(terms(first)), Terms.known(terms(second)), SIZE, same_training)


def test_equal_recipes_are_seldom_called_different_and_a_large_gap_is_seen():
    recipes = Recipes(questions=100, trials=1000)
    for replicates in ((2, 2), (2, 5), (5, 5)):
        for spreads in ((0, 0), (5, 0), (5, 5)):
            assert recipes.called_different(replicates, spreads) <= MOST_FALSE_ALARMS
    assert recipes.called_different((5, 5), (1, 1), gap=20) > 0.9
    assert recipes.covered(2, 5) >= LEAST_COVERAGE


def test_replicates_that_are_alike_give_the_paired_test():
    first, second = drawn(np.random.default_rng(0), 0.6, 0.5)
    paired = paired_difference("asp", Terms.known(terms(first)), Terms.known(terms(second)), SIZE)
    assert difference([first] * 3, [second] * 2)["p_value"] == pytest.approx(paired.p_value)


def test_with_questions_enough_the_spread_of_one_recipe_gives_students_test():
    rates, size = np.array([0.52, 0.6, 0.71]), np.ones(20_000)
    first, second = (Terms.known(terms(np.outer(each, size))) for each in (rates, [0.5, 0.5]))
    found = recipe_difference("asp", first, second, size, False)
    assert found["p_value"] == pytest.approx(stats.ttest_1samp(rates, 0.5).pvalue, abs=1e-3)


@settings(max_examples=25)
@given(st.integers(0, 10_000), st.floats(0, 0.4))
def test_the_interval_agrees_with_p_and_unknown_verdicts_claim_no_more_than_the_truth(seed, gap):
    random = np.random.default_rng(seed)
    first, second = drawn(random, *[0.5 + gap] * 4), drawn(random, 0.48, 0.5, 0.52)
    truth = difference(first, second)
    assert (truth["p_value"] < 0.05) == (truth["low"] > 0 or truth["high"] < 0)
    is_unknown = drawn(random, 0.1, 0, 0.02, 0)
    least, most = terms(first & ~is_unknown), terms(first | is_unknown)
    hidden = recipe_difference("asp", Terms(least, least, most), Terms.known(terms(second)), SIZE, False)
    assert hidden["low"] <= truth["low"] and hidden["high"] >= truth["high"]
    assert hidden["p_value"] >= truth["p_value"]


def test_checkpoints_of_the_same_training_are_paired_by_replicate():
    luck = np.random.default_rng(1).random(QUESTIONS)
    early = luck < np.array([[0.2], [0.5], [0.7]])
    late = luck < np.array([[0.35], [0.65], [0.85]])
    assert difference(late, early, same_training=True)["p_value"] < 0.05 < difference(late, early)["p_value"]


def test_more_replicates_help_only_where_the_questions_are_enough():
    random = np.random.default_rng(2)
    assert 3 < difference(drawn(random, 0.5, 0.7, 0.8), drawn(random, 0.4, 0.5, 0.6))["replicates_needed"] < 30
    first, second = drawn(random, 0.52, 0.5)
    assert np.isnan(difference([first] * 3, [second] * 3)["replicates_needed"])
