"""The figures that tell why a score drops, against truths that are worked out from the rows themselves."""

import random
from statistics import mean

import numpy as np
import pytest

import gsmboard
from gsmboard.reports import tables
from gsmboard.scope import Scope
from gsmboard.stats import intervals
from gsmboard.terms import CAUSES
from tests.made_up import write_jsonl

SEEDS, SAMPLES = 24, 4
# Each kind of question, with what its gold adds to the seed's. The last kind has no answer.
KINDS = {"seed": 0, "problem_understanding": 0, "numerical_substitution": 100, "critical_thinking": None}


def scripted(random_seed=0):
    """Rows of a sampled model, each with the `way` in which it was written."""
    dice = random.Random(random_seed)
    rows = []
    for seed in range(SEEDS):
        seed_gold = seed + 10
        for kind, added in KINDS.items():
            gold = "None" if added is None else str(seed_gold + added)
            for sample in range(SAMPLES):
                way = dice.choice(["right", "right", "wrong", "cut", "wrong" if added == 0 else "original"])
                endings = {
                    "right": "It cannot be determined." if added is None else f"#### {gold}",
                    "wrong": "#### 7",
                    "original": f"#### {seed_gold}.0",
                    "cut": "<think>Let me count again, and",
                }
                row = {"question": f"How many in crate {seed}, as {kind}?", "gold": gold, "perturbation": kind}
                row |= {"seed_question": f"How many in crate {seed}, as seed?", "sample": sample}
                row |= {"response": endings[way], "tokens": dice.randrange(100, 3000)}
                rows.append(row | {"finish_reason": "length" if way == "cut" else "stop", "way": way})
    return rows


def without(rows, *fields):
    return [{name: value for name, value in row.items() if name not in fields} for row in rows]


ROWS = scripted()
SEED_ROWS = [row for row in ROWS if row["perturbation"] == "seed"]
VARIANT_ROWS = [row for row in ROWS if row["perturbation"] != "seed"]
FAILED = {"response": None, "error": "timeout", "tokens": None, "finish_reason": None}
RUNS = {
    "whole": ROWS,
    "bare": without([row for row in ROWS if row["sample"] == 0], "tokens", "finish_reason"),
    "uncounted seeds": without(SEED_ROWS, "tokens", "finish_reason") + VARIANT_ROWS,
    "one sample counted": [
        row if row["sample"] == 0 else row | {"tokens": None, "finish_reason": None} for row in ROWS
    ],
    "marked": [row if row["way"] == "cut" else row | {"finish_reason": None} for row in ROWS],
    "failing": [row | FAILED if at % 11 == 0 else row for at, row in enumerate(ROWS)],
}


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    home = tmp_path_factory.mktemp("causes")
    rows = [row | {"model": model} for model, own in RUNS.items() for row in without(own, "way")]
    gsmboard.ingest([write_jsonl(home / "runs.jsonl", rows)], home=home)
    return gsmboard.Board(home)


def figures(board, model, perturbation=None, **scope):
    rows = tables.records(board.table(Scope(**scope), by="perturbation" if perturbation else None))
    (row,) = [row for row in rows if row["model"] == model and row.get("perturbation") == perturbation]
    return row


@pytest.mark.parametrize("perturbation", [None, "numerical_substitution", "critical_thinking"])
def test_each_figure_equals_its_truth_and_lies_in_its_interval(board, perturbation):
    own = [row for row in ROWS if perturbation in (None, row["perturbation"])]
    wrong = [row["way"] for row in own if KINDS[row["perturbation"]] != 0 and row["way"] in ("wrong", "original")]
    right = [sum(row["way"] == "right" for row in SEED_ROWS[at : at + SAMPLES]) for at in range(0, 4 * SEEDS, SAMPLES)]
    truth = {
        "tokens": mean(row["tokens"] for row in own),
        "cut_off": mean(row["way"] == "cut" for row in own),
        "repeat_asp": mean(count * (count - 1) / (SAMPLES * (SAMPLES - 1)) for count in right),
        "original_answer": wrong.count("original") / len(wrong),
        "seed_tokens": mean(row["tokens"] for row in SEED_ROWS),
        "seed_cut_off": mean(row["way"] == "cut" for row in SEED_ROWS),
    }
    found = figures(board, "whole", perturbation)
    assert {name: found[name] for name in truth} == pytest.approx(truth)
    for name in CAUSES:
        assert found[f"{name}_low"] < found[name] < found[f"{name}_high"]
        assert found[f"{name}_reason"] is None


def test_a_run_without_the_data_has_null_and_a_reason(board):
    bare = figures(board, "bare")
    for name, reason in (("tokens", "count the tokens"), ("cut_off", "why it ended"), ("repeat_asp", "two or more")):
        assert (bare[name], bare[f"{name}_low"]) == (None, None)
        assert reason in bare[f"{name}_reason"]
    reworded = figures(board, "whole", "problem_understanding")
    assert reworded["original_answer"] is None and "gold differs" in reworded["original_answer_reason"]
    voted = figures(board, "whole", decoding="majority")
    assert voted["repeat_asp"] is None and "picks one" in voted["repeat_asp_reason"]
    published = figures(board, "GPT-4")
    assert all(published[name] is None and published[f"{name}_reason"] for name in CAUSES)


def test_tokens_of_some_responses_do_not_pass_for_the_tokens_of_all(board):
    overall = figures(board, "uncounted seeds")
    assert (overall["tokens"], overall["cut_off"], overall["seed_tokens"]) == (None, None, None)
    unanswerable = figures(board, "uncounted seeds", "critical_thinking")
    assert unanswerable["tokens"] == figures(board, "whole", "critical_thinking")["tokens"]


def test_one_sample_does_not_speak_for_the_others_of_its_question(board):
    found = figures(board, "one sample counted")
    assert [found[name] for name in ("tokens", "cut_off", "seed_tokens", "seed_cut_off")] == [None] * 4


def test_failed_requests_leave_the_mean_over_the_responses(board):
    answered = [row for row in RUNS["failing"] if row["response"]]
    found = figures(board, "failing")
    assert found["tokens"] == pytest.approx(mean(row["tokens"] for row in answered))
    assert found["seed_tokens"] == pytest.approx(
        mean(row["tokens"] for row in answered if row["perturbation"] == "seed")
    )


def test_a_file_may_mark_only_the_responses_that_were_cut_off(board):
    assert figures(board, "marked")["cut_off"] == figures(board, "whole")["cut_off"]


@pytest.mark.parametrize("name", ["repeat_asp", "original_answer"])
def test_unknown_verdicts_leave_a_range_that_holds_the_truth(board, name):
    failing, truth = figures(board, "failing"), figures(board, "whole")[name]
    least, most = failing.get(f"{name}_min", failing[name]), failing[f"{name}_max"]
    assert failing[f"{name}_low"] < least < truth < most < failing[f"{name}_high"]


def test_a_table_says_why_a_chosen_column_is_empty(board):
    text = tables.render_columns(board.table().query("model in ('whole', 'bare')"), "text", ["model", "tokens"])
    whole = figures(board, "whole")
    assert f"{whole['tokens']:,.0f} [{whole['tokens_low']:,.0f}, {whole['tokens_high']:,.0f}]" in text
    assert "does not count the tokens" in text


@pytest.mark.parametrize("seeds", [30, 300])
def test_the_interval_of_long_tailed_lengths_covers_their_mean(seeds):
    lengths = np.random.default_rng(0).lognormal(7, 0.8, (4000, seeds))
    count = np.full(len(lengths), float(seeds))
    total, squares = lengths.sum(axis=1), (lengths**2).sum(axis=1)
    low, high = intervals.interval("tokens", intervals.Sums(count, total, count, squares, total, count, count / seeds))
    truth = np.exp(7 + 0.8**2 / 2)
    assert ((low <= truth) & (truth <= high)).mean() > 0.92
