"""Whatever is made unknown of a full run, nothing is claimed that the full run would deny."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gsmboard
from gsmboard.integrations import gate
from gsmboard.integrations.figures import FIGURES, Scored, figures
from gsmboard.reports import answers, comparison, tables
from gsmboard.scope import Scope
from gsmboard.stats.paired import Terms, paired_difference
from gsmboard.stats.ranks import rank_ranges
from tests.made_up import add_benchmark, add_runs, mostly, questions, write_jsonl, write_run

SEEDS = 30
QUESTIONS = questions(SEEDS)
CRATES = Scope(benchmark="crates")
RATES = ("asp", "pdr", "seed_accuracy", "variant_accuracy", "accuracy", "all_solved")
FAILURE = {"response": None, "error": "timeout"}


def board_with(home, runs, rivals, seeds=SEEDS):
    """`runs` has each model's rows, and `rivals` each model's share of right answers."""
    add_benchmark(home, seeds)
    for model, share in rivals.items():
        add_runs(write_run(home / f"{model}.jsonl", seeds, mostly(share)), home=home)
    for model, rows in runs.items():
        add_runs(write_jsonl(home / f"{model}.jsonl", rows), home=home)
    return gsmboard.Board(home)


def rows_of(board, model, by=None):
    table = board.table(CRATES, by)
    return tables.records(table[table["model"] == model])


def ranks_among(board, model, rivals):
    """The ranks on a board that has only this run, which is called "run" there, and its rivals."""
    table = board.showing_only([board.find(name) for name in (model, *rivals)]).table(CRATES)
    return table.set_index("model").rename(index={model: "run"}).sort_index()[["rank_best", "rank_worst", "block"]]


def holds(board, model, against=None, min_asp=None, max_pdr=None):
    return gate.check(board, CRATES, model, against, min_asp, max_pdr).holds


def assert_no_stronger(tests, full_tests):
    for test, full in zip(tables.records(tests), tables.records(full_tests), strict=True):
        if test["low"] is not None:
            assert test["low"] - 1e-9 <= full["delta"] <= test["high"] + 1e-9
        if test["chance"] == "beyond chance":
            assert (full["chance"], full["delta"] > 0) == ("beyond chance", test["delta"] > 0)


def with_failures(right, what, share, random):
    """The rows of a run in which about this share of `what` has failed, and at least one request."""
    may_fail = {
        "any": QUESTIONS,
        "seeds": [question for question in QUESTIONS if question.kind == "seed"],
        "right": [question for question in QUESTIONS if right[question]],
        "wrong": [question for question in QUESTIONS if not right[question]],
    }[what]
    failed = {may_fail[0], *(question for question in may_fail if random.random() < share)}
    return [question.row(right[question]) | (FAILURE if question in failed else {}) for question in QUESTIONS]


# For each skill, the share that fails of each kind of response. Each share meets each skill and each kind.
SHARES_LOST = {
    0.45: {"any": 0.005, "wrong": 0.03, "right": 0.3, "seeds": 0.005},
    0.7: {"any": 0.03, "wrong": 0.3, "right": 0.005, "seeds": 0.3},
    0.97: {"any": 0.3, "wrong": 0.005, "right": 0.03, "seeds": 0.03},
}
RIVALS = {"strong": 0.9, "weak": 0.4}


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    """For each skill, the run "0.7 full" and its copies with failures, such as "0.7 seeds"."""
    random, runs = np.random.default_rng(0), {}
    for skill, shares in SHARES_LOST.items():
        right = {q: random.random() < (skill - 0.4 if q.kind == "adding_operation" else skill) for q in QUESTIONS}
        runs[f"{skill} full"] = [question.row(right[question]) for question in QUESTIONS]
        for what, share in shares.items():
            runs[f"{skill} {what}"] = with_failures(right, what, share, random)
    return board_with(tmp_path_factory.mktemp("unknown") / "home", runs, RIVALS)


def copies(skill):
    return [f"{skill} {what}" for what in SHARES_LOST[skill]]


@pytest.mark.parametrize("by", [None, "perturbation"])
@pytest.mark.parametrize("skill", SHARES_LOST)
def test_each_interval_holds_the_full_runs_figure(board, skill, by):
    truths = rows_of(board, f"{skill} full", by)
    for model in copies(skill):
        rows = rows_of(board, model, by)
        assert len(rows) == (8 if by else 1)
        for (row, truth), name in itertools.product(zip(rows, truths, strict=True), RATES):
            if row[name] is not None:
                assert row[f"{name}_low"] - 1e-9 <= truth[name] <= row[f"{name}_high"] + 1e-9, (model, name)


@pytest.mark.parametrize("skill", SHARES_LOST)
def test_each_range_of_ranks_holds_the_full_runs(board, skill):
    true_ranks = ranks_among(board, f"{skill} full", RIVALS)
    for model in copies(skill):
        ranks = ranks_among(board, model, RIVALS)
        assert (ranks["rank_best"] <= true_ranks["rank_best"]).all(), model
        assert (ranks["rank_worst"] >= true_ranks["rank_worst"]).all(), model


@pytest.mark.parametrize("skill", SHARES_LOST)
def test_no_drop_or_threshold_is_claimed_that_the_full_run_denies(board, skill):
    (truth,) = rows_of(board, f"{skill} full")
    true_drops = board.breakdowns.drops([truth["run_id"]], CRATES)
    for model in copies(skill):
        (row,) = rows_of(board, model)
        assert row["unknown"] > 0
        assert_no_stronger(board.breakdowns.drops([row["run_id"]], CRATES), true_drops)
        assert not holds(board, model, min_asp=truth["asp"] + 1e-4)
        assert not holds(board, model, max_pdr=truth["pdr"] - 1e-4)
        for claim in ("it gains", "it loses"):
            assert claim not in answers.robustness(row) or claim in answers.robustness(truth)


@pytest.mark.parametrize("rival", RIVALS)
@pytest.mark.parametrize("skill", SHARES_LOST)
def test_no_comparison_is_claimed_that_the_full_run_denies(board, skill, rival):
    true_differences = board.compare(f"{skill} full", rival, CRATES)
    true_sentence = comparison.sentence(true_differences, "run", rival)
    full_run_holds = holds(board, f"{skill} full", against=rival)
    for model in copies(skill):
        differences = board.compare(model, rival, CRATES)
        assert_no_stronger(differences, true_differences)
        assert full_run_holds or not holds(board, model, against=rival)
        sentence = comparison.sentence(differences, "run", rival)
        assert " is better " not in sentence or true_sentence.startswith(sentence.partition(":")[0])


pairs_of_a_seed = st.lists(st.integers(0, 8), min_size=3, max_size=3).map(sorted)


@settings(max_examples=300)
@given(st.lists(st.tuples(pairs_of_a_seed, st.integers(0, 8), st.booleans()), min_size=6, max_size=25))
def test_the_paired_test_is_never_surer_than_with_every_verdict(seeds):
    """Each seed has its solved pairs at worst, in truth and at best, and a rival's."""
    solved = np.array([own if is_open else [own[1]] * 3 for own, _, is_open in seeds], dtype=float).T
    rival, size = np.array([theirs // 3 for _, theirs, _ in seeds], dtype=float), np.full(len(seeds), 8.0)
    worst, true, best, other = (np.array([each, size]) for each in (*solved, rival))
    for order in (slice(None), slice(None, None, -1)):
        found = paired_difference("asp", *(Terms(worst, worst, best), Terms.known(other))[order], size)
        full = paired_difference("asp", *(Terms.known(true), Terms.known(other))[order], size)
        assert found.p_value >= full.p_value - 1e-9
        assert found.low - 1e-9 <= full.delta <= found.high + 1e-9
        assert not (full.delta < 0 and found.p_at_worst > full.p_value + 1e-9)
    best_ranks, _ = rank_ranges(np.array([solved[0], rival]), size, np.array([solved[2], rival]))
    assert (best_ranks.max() == 2) == (found.p_value < 0.05)


def test_both_ends_may_be_sure_where_the_truth_between_them_is_not():
    size, rival = np.full(40, 8.0), np.zeros(40)
    worst, true, best = (np.array([[1.0] * 13 + [8.0] * large + [0.0] * (27 - large), size]) for large in (0, 1, 20))
    other = Terms.known(np.array([rival, size]))
    p_values = [paired_difference("asp", Terms.known(each), other, size).p_value for each in (worst, true, best)]
    assert p_values[0] < 0.05 < p_values[1] and p_values[2] < 0.05
    assert paired_difference("asp", Terms(worst, worst, best), other, size).p_value > 0.05


def test_two_failures_among_2700_responses_change_no_rank_and_no_gate(tmp_path):
    every = questions(300)
    rows = [question.row(mostly(0.8)(question)) for question in every]
    holed = [row | FAILURE if at in (9, 1234) else row for at, row in enumerate(rows)]  # A seed, and a variant.
    rivals = {"strong": 0.9, "close": 0.8, "weak": 0.6}
    board = board_with(tmp_path / "home", {"full": rows, "holed": holed}, rivals, 300)
    conditions = [{"against": name} for name in rivals] + [{"min_asp": 0.6}, {"min_asp": 0.7}, {"max_pdr": 0.05}]
    for model in ("full", "holed"):
        assert [holds(board, model, **condition) for condition in conditions] == [False, True, True, True, False, True]
    ranks = ranks_among(board, "holed", rivals)
    pd.testing.assert_frame_equal(ranks, ranks_among(board, "full", rivals))
    assert ranks.loc["run"].tolist() == [2, 3, "full"]


# A rule, one question's samples as right, wrong or failed, and the least and the most that its accuracy may be.
PICKS = [
    ("mean", "RR?W", (0.5, 0.75)),
    ("first", "?RRR", (0, 1)),
    ("majority", "RRR?", (1, 1)),
    ("majority", "WWW?", (0, 0)),
    ("majority", "WRR?", (0, 1)),
    ("pass-at-k", "WW?R", (1, 1)),
    ("pass-at-k", "WW?W", (0, 1)),
    ("best-of-n", "RRR?", (0, 1)),
    ("weighted", "RRR?", (0, 1)),
]


def test_a_rule_is_unknown_only_where_a_failed_sample_could_change_its_pick(home):
    add_benchmark(home)
    for _, votes, _ in PICKS:
        rows = [
            QUESTIONS[0].row(vote == "R", sample=at) | (FAILURE if vote == "?" else {"reward": 0.5})
            for at, vote in enumerate(votes)
        ]
        add_runs(rows, model=votes)
    board = gsmboard.Board()
    for decoding, votes, expected in PICKS:
        row = board.table(replace(CRATES, decoding=decoding)).set_index("model").loc[votes]
        assert (row["accuracy"], row["accuracy"] + row["unknown"]) == expected, (decoding, votes)


def test_the_harnesses_figures_are_the_boards(tmp_path):
    right, failed = mostly(0.7), set(QUESTIONS[::11])
    rows = [question.row(right(question)) | (FAILURE if question in failed else {}) for question in QUESTIONS]
    (row,) = rows_of(board_with(tmp_path / "home", {"run": rows}, {}), "run")
    scores = (
        Scored(f"{q.seed} {q.kind}", f"{q.seed} seed", right(q) and q not in failed, q in failed) for q in QUESTIONS
    )
    assert figures(scores) == pytest.approx({name: row[name] for name in FIGURES})
