"""A run's report, and the sentences that answer the pages' questions."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from gsmboard import Board, Scope
from gsmboard.reports import answers
from gsmboard.stats.trends import rank_correlation, sign_test
from tests.made_up import KINDS, add_benchmark, add_runs, mostly, questions, write_jsonl, write_run


def flat(text):
    return " ".join(text.split())


def brittle(question):
    """Guesses at every missing fact, fails on 20 seeds' digits, and twice gives nothing."""
    if question.kind == "adding_operation" and question.seed < 2:
        return question.row(response="", tokens=0)
    wrong = question.kind == "critical_thinking" or (question.kind == "digit_expansion" and question.seed < 20)
    return question.row(not wrong, tokens=30 if question.kind == "seed" else 50)


def test_a_report_says_how_robust_a_run_is_and_where_it_breaks(cli, home, tmp_path, monkeypatch):
    # The made-up variants fail checks of their golds, which would keep them out of the examples.
    monkeypatch.setattr("gsmboard.board.benchmark_errors._CHECKS_OF_A_GOLD", set())
    add_benchmark(home, 40)
    add_runs(write_jsonl(tmp_path / "m.jsonl", map(brittle, questions(40))), model="<i>m</i>")
    add_runs(write_run(tmp_path / "perfect.jsonl", 40))
    cli("report", "<i>m</i>", "--out", tmp_path / "report.html")
    text, page = flat(cli("report", "<i>m</i>").stdout), (tmp_path / "report.html").read_text()
    for sentence in (
        "solves 100.0% of the original questions, and 80.6% once they are changed: it loses 19.4% of its accuracy.",
        "Its place by ASP is 2 of 2 among full runs.",
        "Of the 2 runs that answered the same pairs, the data allow rank 2.",
        "2 changes of 8 hurt it beyond chance: critical thinking (PDR 100.0%) and digit expansion (PDR 50.0%).",
        "Of its 62 wrong responses, 64.5% guess where a needed fact is missing, 32.3% give a wrong answer",
        "and 3.2% give no answer.",
        "Its median response has 30 tokens on seeds and 50 tokens on variants.",
        "SHA-256",
    ):
        assert sentence in text and sentence in page
    assert re.findall(r"Question \((.*?)\)", text)[1::2] == ["Critical thinking", "Digit expansion", "Adding operation"]
    assert not re.search(r"<i>m|<script|src=|href=|url\(", page)


def test_a_published_row_gets_what_its_figures_allow(cli):
    text = flat(cli("report", "codellama-34b").stdout)
    assert all(words in text for words in ("beyond chance: critical thinking", answers.FROM_COUNTS, "Known flaw"))
    assert "no run named" in cli("report", "nobody", status=1).stderr


@pytest.mark.parametrize(("seeds", "verdict"), [(2, "which may be chance"), (30, "more than chance explains")])
def test_voting_is_tested_against_an_average_sample(home, tmp_path, seeds, verdict):
    add_benchmark(home, seeds)
    rows = (
        {"question": q.text, "responses": [q.response(at != q.seed % 3) for at in range(3)]} for q in questions(seeds)
    )
    add_runs(write_jsonl(tmp_path / "m.jsonl", rows))
    sentence = answers.sampling_gain(Board().samples.gains("m", Scope()))
    assert (
        f"Majority voting over 3 samples raises ASP from 44.4% for an average sample to 100.0%, {verdict}" in sentence
    )


def test_the_papers_prompts_are_counted_and_not_tested():
    rows = Board().prompts.accuracies(Scope()).query("model == 'GPT-4'")
    sentence = answers.best_prompt(Board().prompts.against_cot(rows, Scope()))
    assert re.match(
        r"Complexity-based beats chain of thought under 6 of 8 .* never beats .* for GPT-4 .* may be chance", sentence
    )


def test_a_trend_is_tested_across_families_or_between_one_familys_ends(home, tmp_path):
    published = answers.trend(Board().trends.trend(Scope(benchmark="gsm-plus-v0"), "parameters"), "parameters")
    assert re.match(
        r"In (\d) of \1 families, the largest model has a higher ASP than the smallest, more than", published
    )
    add_benchmark(home, 30)
    for step, share in ((1, 0.5), (2, 0.99), (3, 0.53)):
        add_runs(write_run(tmp_path / "m.jsonl", 30, mostly(share), KINDS, step=step))
    sentence = answers.trend(Board().trends.trend(Scope(benchmark="crates"), "step"), "step")
    assert re.match(r"In the one family here, the last checkpoint is \d\.\d points above .* may be chance", sentence)


@given(st.lists(st.tuples(st.integers(-3, 3), st.integers(0, 50)), min_size=10, max_size=30))
def test_the_tests_across_models_agree_with_scipys(pairs):
    first, second = np.array(pairs, dtype=float).T
    if first.any():
        assert sign_test(first) == pytest.approx(stats.binomtest((first > 0).sum(), (first != 0).sum()).pvalue)
    if len(set(first)) > 1 and len(set(second)) > 1:
        expected = stats.spearmanr(first, second)
        assert rank_correlation(pd.Series(first), pd.Series(second)) == pytest.approx(tuple(expected), abs=1e-9)


@pytest.mark.parametrize(
    ("search", "found"), [("gpt4", 1), ("llama 2", 3), ("LLAMA_2 70", 1), ("70b abel", 1), ("+", 0)]
)
def test_search_forgives_case_spaces_and_hyphens(search, found):
    assert len(Board().leaderboard.named(Scope(benchmark="gsm-plus"), search=search)) == found
