import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats as reference

from gsmboard import stats

COUNTS = st.lists(st.tuples(st.integers(0, 8), st.integers(0, 8)), min_size=1, max_size=40)


def eights(solved):
    return np.array(solved, dtype=float), np.full(np.shape(solved), 8.0)


def test_with_equal_families_the_paired_test_is_students():
    first, second = [8, 6, 0, 7, 5, 8, 2], [7, 6, 1, 3, 2, 8, 0]
    found = stats.paired_difference(*eights(first), *eights(second))
    expected = reference.ttest_rel(np.divide(first, 8), np.divide(second, 8))
    assert (found.p_value, found.low, found.high) == pytest.approx((expected.pvalue, *expected.confidence_interval()))


@given(COUNTS)
def test_a_difference_has_width_holds_its_estimate_and_turns_with_the_order(counts):
    first, second = (eights(side) for side in zip(*counts, strict=True))
    forward, backward = stats.paired_difference(*first, *second), stats.paired_difference(*second, *first)
    assert forward.low <= forward.delta <= forward.high
    assert forward.high - forward.low > 1e-4
    assert (backward.delta, backward.low, backward.p_value) == pytest.approx(
        (-forward.delta, -forward.high, forward.p_value)
    )


def test_a_few_seeds_that_all_differ_alike_prove_little():
    assert stats.paired_difference(*eights([8] * 3), *eights([0] * 3)).p_value == 0.25
    assert stats.paired_difference(*eights([8] * 30), *eights([0] * 30)).p_value < 1e-6


def test_holm():
    assert stats.holm([0.04, np.nan, 0.01, 0.03]) == pytest.approx([0.06, np.nan, 0.03, 0.06], nan_ok=True)


def test_wilson():
    expected = reference.binomtest(7, 20).proportion_ci(method="wilson")
    assert stats.wilson(7 / 20, 20) == pytest.approx(tuple(expected))


def test_ranks_separate_clear_gaps_and_join_near_ties():
    random = np.random.default_rng(0)
    solved = [random.binomial(8, share, 200) for share in (0.9, 0.6, 0.6, 0.2)]
    best, worst = stats.rank_ranges(*eights(solved))
    assert (list(best), list(worst)) == ([1, 2, 2, 4], [1, 3, 3, 4])


def test_a_gap_that_is_clear_between_two_runs_may_not_be_among_many():
    random = np.random.default_rng(1)
    base = random.integers(1, 8, 100)
    ahead = base + np.array([1] * 30 + [-1] * 15 + [0] * 55)
    others = [base + random.permutation([1] * 30 + [-1] * 22 + [0] * 48) for _ in range(20)]
    assert list(stats.rank_ranges(*eights([ahead, base]))[0]) == [1, 2]
    assert stats.rank_ranges(*eights([ahead, base, *others]))[0][1] == 1


@given(st.lists(st.lists(st.integers(0, 8), min_size=6, max_size=6), min_size=2, max_size=6))
def test_a_rank_range_holds_the_observed_rank(solved):
    best, worst = stats.rank_ranges(*eights(solved))
    totals = np.sum(solved, axis=1)
    assert (best <= 1 + (totals[None, :] > totals[:, None]).sum(axis=1)).all()
    assert (worst >= (totals[None, :] >= totals[:, None]).sum(axis=1)).all()
