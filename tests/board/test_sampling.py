import json
import math
import random
import re
from collections import Counter, defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gsmboard
from gsmboard import Board, Scope
from gsmboard.benchmarks.layouts import read_benchmark
from gsmboard.board.engine import give, shared_engine
from gsmboard.pipeline.shipped import open_catalog
from tests.made_up import Question, add_benchmark, add_runs, questions, write_jsonl

ENGINE = shared_engine()
SAMPLES = st.lists(
    st.tuples(st.sampled_from(["1", "2", "3", "abstained", None]), st.sampled_from([0.1, 0.2, 0.3, 0.5])),
    min_size=1,
    max_size=7,
)


def picks(items, **scope):
    """The sample that the views pick for each item, given as a list of (vote, reward)."""
    outcomes = {"abstained": "abstained", None: "no_answer"}
    rows = [
        {"run_id": "r", "item": f"{at:03}", "pair_tag": "", "grader": "default", "sample": sample, "reward": reward}
        | {"outcome": outcomes.get(vote, "answered"), "answer": None if vote in outcomes else vote}
        for at, samples in enumerate(items)
        for sample, (vote, reward) in enumerate(samples)
    ]
    with ENGINE.cursor(Scope(**scope)) as cursor:
        give(cursor, "scores", rows)
        return [sample for (sample,) in cursor.sql("select sample from decoded_samples order by item").fetchall()]


def voted(samples, weight):
    totals = defaultdict(float)
    for vote, reward in samples:
        if vote is not None:
            totals[vote] += weight(reward)
    votes = [vote for vote, _ in samples]
    return votes.index(max(totals, key=lambda vote: round(totals[vote], 9))) if totals else 0


@settings(max_examples=15)
@given(st.lists(SAMPLES, min_size=5, max_size=20))
def test_each_rule_picks_as_plain_python_does(items):
    assert picks(items, decoding="first") == [0] * len(items)
    assert picks(items, decoding="majority") == [voted(samples, lambda reward: 1) for samples in items]
    assert picks(items, decoding="weighted") == [voted(samples, lambda reward: reward) for samples in items]
    best = [max(range(len(samples)), key=lambda at: samples[at][1]) for samples in items]
    assert picks(items, decoding="best-of-n") == best


@pytest.fixture
def scored(home, tmp_path):
    """Three samples of each item, of which only the last is right, and only by the lowest step score the best."""
    add_benchmark(home, 3)
    rows = [
        {
            "question": question.text,
            "responses": ["#### 1", "So\n#### 1", question.response(True)],
            "rewards": [0.9, 0.2, 0.6],
            "step_rewards": [[0.1, 0.9], [0.45, 0.8], [0.5, 0.6]],
            "first_error_step": [0, 0, 1 if question.seed == 0 else -1 if question.seed == 1 else None],
        }
        for question in questions(3)
    ]
    add_runs(write_jsonl(tmp_path / "m.jsonl", rows))


@pytest.mark.parametrize(("reward", "asp"), [("auto", 0), ("last", 0), ("min", 1), ("product", 0)])
def test_step_scores_become_one_reward(scored, table, reward, asp):
    assert table("--decoding", "best-of-n", "--reward", reward)[0]["asp"] == asp


def test_trace_error_counts_labelled_right_answers_under_the_rule(scored, table):
    (row,) = table()
    assert (row["trace_error"], row["right_and_labelled"]) == (0.5, 18)
    assert row["final_answer_error"] == pytest.approx(2 / 3)
    assert row["trace_error_low"] < 0.5 < row["trace_error_high"]
    assert table("--decoding", "first")[0]["trace_error"] is None


def test_curves_have_pass_at_k_as_their_ceiling(scored):
    rows = Board().sampling("m", Scope(reward="min")).pivot(index="samples", columns="decoding", values="accuracy")
    assert list(rows.index) == [1, 2, 3]
    expected = {"mean": 1 / 3, "first": 0, "majority": 0, "best-of-n": 1, "weighted": 0, "pass-at-k": 1}
    assert rows.loc[3].to_dict() == pytest.approx(expected)
    assert rows.loc[2].max() == 0


@pytest.mark.parametrize("order", [None, "length", "reward", "verdict"])
def test_sorted_samples_are_noticed(home, tmp_path, order):
    add_benchmark(home, 4)
    dice, rows = random.Random(0), []
    for question in questions(4):
        drawn = [
            {"length": dice.randrange(9) * 100, "reward": -dice.random(), "verdict": dice.random() < 0.5}
            for _ in range(6)
        ]
        for sample in drawn:
            sample["text"] = "." * sample["length"] + "\n" + question.response(sample["verdict"])
            sample["length"] = len(sample["text"])
        drawn.sort(key=lambda sample: sample.get(order, 0))
        texts, rewards = [sample["text"] for sample in drawn], [-sample["reward"] for sample in drawn]
        rows.append({"question": question.text, "responses": texts, "rewards": rewards})
    add_runs(write_jsonl(tmp_path / "m.jsonl", rows))
    board = Board()
    assert board.samples.sorted_by("m") == order


def test_agreement_is_given_for_each_reward_model_and_kind_of_label(scored):
    rows = Board().agreement("m").set_index(["reward_model", "against"])
    assert list(rows.loc["ORM", "the final answer"][:3]) == pytest.approx([81, 2 / 3, 0.5])
    assert list(rows["labelled"]) == [81, 72, 81, 72, 90]


@pytest.mark.parametrize(
    ("options", "first_response"),
    [
        (["final-answer"], "Adding them up.\n#### 12"),
        (["orm"], "#### 1"),
        (["prm", "--reward", "product"], "So\n#### 1"),
    ],
)
def test_select_writes_chats_and_warns_of_a_test_benchmark(scored, cli, tmp_path, options, first_response):
    assert "test benchmark crates" in cli("select", "m", "--out", tmp_path / "out.jsonl", "--by", *options).stderr
    chats = [json.loads(line)["messages"] for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    asked = {"role": "user", "content": Question(0, "seed").text}
    assert (len(chats), chats[0]) == (27, [asked, {"role": "assistant", "content": first_response}])


def test_select_says_what_a_run_lacks(cli, tmp_path):
    add_runs(write_jsonl(tmp_path / "m.jsonl", [Question(0, "seed").row(own_gold=True)]))
    assert "step_rewards" in cli("select", "m", "--by", "prm", "--out", tmp_path / "out.jsonl", status=1).stderr
    assert not (tmp_path / "out.jsonl").exists()


def test_weighted_voting_refuses_negative_rewards(home, tmp_path, table):
    add_benchmark(home, 1)
    row = {"question": Question(0, "seed").text, "responses": ["#### 12", "So\n#### 12", "#### 1"]}
    add_runs(write_jsonl(tmp_path / "m.jsonl", [row | {"rewards": [-1, -1, -1.5]}]))
    (weighted,) = table("--decoding", "weighted")
    assert (weighted["accuracy"], "negative reward" in weighted["reason"]) == (None, True)
    assert table("--decoding", "best-of-n")[0]["accuracy"] == 1
    assert {"best-of-n", "weighted"} & set(Board().sampling("m")["decoding"]) == {"best-of-n"}


@pytest.mark.parametrize(
    ("usual", "odd", "points"), [(1, [2], [1]), (4, [16], [1, 2, 4]), (4, [1, 1], [1, 2, 4]), (4, [2] * 3, [1, 2])]
)
def test_a_point_needs_nearly_all_items_to_have_its_samples(home, tmp_path, table, usual, odd, points):
    add_benchmark(home, 5)
    counts = zip(questions(5), [*odd, *[usual] * 45], strict=False)
    rows = (
        {"question": question.text, "responses": [f"{number}) {question.response(True)}" for number in range(count)]}
        for question, count in counts
    )
    (report,) = add_runs(write_jsonl(tmp_path / "m.jsonl", rows))
    assert report.samples == table()[0]["samples"] == points[-1]
    assert sorted(set(Board().sampling("m")["samples"])) == points


class TestRealFiles:
    @pytest.fixture
    def steps(self, shared_data):
        open_catalog().benchmarks.add(read_benchmark(shared_data / "benchmarks" / "gsm8k-test.jsonl", "gsm8k")[0])
        return shared_data / "steps"

    def test_process_bench(self, steps, tmp_path):
        rows = [
            {"question": row["problem"], "correct": row["final_answer_correct"], "first_error_step": row["label"]}
            | {"sample": at}
            for at, row in enumerate(json.loads((steps / "processbench-gsm8k.json").read_text()))
        ]
        (own,) = gsmboard.ingest(write_jsonl(tmp_path / "own verdicts.jsonl", rows))
        assert (own.metrics["trace_error"], own.metrics["right_and_labelled"]) == (7 / 200, 200)
        (regraded,) = gsmboard.ingest(steps / "processbench-gsm8k.json", model="all")
        assert regraded.overturned <= 3
        assert regraded.metrics["trace_error"] == pytest.approx(7 / 200, abs=0.011)

    def test_ovm_votes(self, steps):
        add_runs(steps / "ovm-samples.jsonl")
        rows = [json.loads(line) for line in (steps / "ovm-samples.jsonl").read_text().splitlines()]
        for count in (5, 16, 300):
            items = Board().items("ovm-samples", Scope(decoding="majority", first_samples=count))
            tallies = (Counter(output["response_answer"] for output in row["outputs"][:count]) for row in rows)
            assert list(map(float, items["answer"])) == [float(tally.most_common(1)[0][0]) for tally in tallies]

    def test_ovm_value_scores_choose_the_best_sample(self, steps):
        (report,) = add_runs(file := steps / "ovm-scored-samples.jsonl")
        rows = Board().responses(report.run_id, Scope(decoding="best-of-n"))
        samples = (json.loads(line)["outputs"] for line in file.read_text().splitlines())
        best = {max(outputs, key=lambda output: output["vscores"][-1])["response"] for outputs in samples}
        assert set(rows.loc[rows["counted"], "response"]) == best

    def test_best_of_n_picks(self, steps):
        def boxed(text):
            start = text.rfind("\\boxed{")
            depths = (
                (at, text.count("{", start, at) - text.count("}", start, at)) for at in range(start + 7, len(text) + 1)
            )
            end = next((at for at, depth in depths if depth == 0), None)
            return re.sub(r"\\left|\\right|[\\\s]", "", text[start + 7 : end - 1]) if start >= 0 and end else None

        rows = [json.loads(line) for line in (steps / "best-of-n-step-scores.jsonl").read_text().splitlines()]
        items = [
            [(boxed(text), scores[-1]) for text, scores in zip(row["completions"], row["scores"], strict=True)]
            for row in rows
        ]
        assert all(math.isclose(item[0][1], row["agg_scores"][0]) for item, row in zip(items, rows, strict=True))
        chosen = picks(items, decoding="best-of-n")
        assert [row["completions"][at] for row, at in zip(rows, chosen, strict=True)] == [row["pred"] for row in rows]

    def test_self_consistency(self, steps):
        add_runs(steps.parent / "predictions" / "lm-eval" / "self-consistency", model="m")
        accuracy = Board().sampling("m").set_index(["decoding", "samples"])["accuracy"]
        assert [5 * accuracy[key] for key in (("first", 64), ("majority", 8), ("majority", 64))] == [3, 4, 3]
