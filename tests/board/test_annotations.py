"""Rewards and labels that are added to a run later."""

import json
from dataclasses import replace
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gsmboard import Board, Scope
from gsmboard.generate.output import json_lines, save
from gsmboard.generate.stories import story_rows
from gsmboard.pipeline.edit import annotate
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.scoring.reward_agreement import auc_within
from gsmboard.store.annotations import NewAnnotation
from tests.made_up import add_benchmark, add_runs, questions, write_jsonl

BEST = Scope(decoding="best-of-n")


@pytest.fixture
def add(home, tmp_path):
    """Annotates a run in which each question has two wrong samples and then a right one."""
    add_benchmark(home, 2)
    rows = (
        {"question": q.text, "responses": [q.response(right) for right in (False, False, True)]} for q in questions(2)
    )
    add_runs(write_jsonl(tmp_path / "m.jsonl", rows))
    catalog, rows = open_catalog(), Board().responses("m").drop_duplicates("response_key")[::-1]

    def annotating(name, kind, if_right, if_wrong, mirror=None):
        values = [if_right if score else if_wrong for score in rows["score"]]
        annotate(catalog, catalog.find("m"), NewAnnotation(name, kind, {}, list(rows["response_key"]), values), mirror)

    return annotating


def accuracy(board, scope):
    (row,) = board.table(scope).query("model == 'm'").to_dict("records")
    return row["accuracy"] if row["items"] == 18 else row["reason"]


def test_the_rules_and_select_choose_among_reward_models_and_never_guess(add, cli, tmp_path):
    board = Board()
    add("own", "log-probability", -2.0, -1.0)
    assert accuracy(board, BEST) == 0
    add("good", "ORM", 0.9, 0.1)
    assert accuracy(board, BEST) == 1
    add("bad", "ORM", 0.1, 0.9)
    assert "choose one" in accuracy(board, BEST)
    assert [accuracy(board, replace(BEST, reward_model=name)) for name in ("good", "bad")] == [1, 0]
    add("bad", "PRM", [0.1, 0.9], [0.5, 0.5])
    assert [accuracy(board, replace(BEST, reward_model="bad", reward=reward)) for reward in ("last", "min")] == [1, 0]

    found = board.agreement("m").set_index("reward_model")
    assert found["auc_within"].to_dict() == {"good": 1, "bad": 1, "own": 0} and set(found["questions"]) == {18}
    ways = board.rewards.against_majority("m", Scope()).set_index("way")["over_majority"]
    assert (ways["Best by good"], ways["Best by own"], ways["One sample"]) == (1, 0, pytest.approx(1 / 3))
    select = ("select", "m", "--by", "orm", "--out", tmp_path / "chosen.jsonl", "--reward-model")
    assert "0.0% with a right answer" in cli(*select, "own").stdout
    assert "among bad, good, own" in cli(*select, "bad", status=1).stderr
    assert "Choose one of bad, good, own" in cli("table", "--reward-model", "god", status=1).stderr


def test_a_damaged_annotation_is_named_and_left_out(add, home):
    add("good", "ORM", 0.9, 0.1)
    (path,) = (home / "annotations").iterdir()
    path.write_bytes(path.read_bytes()[:-9])
    board = Board()
    assert "gsmboard score" in board.warnings[0] and board.agreement("m").empty


def test_annotations_go_to_the_hub_with_their_run_and_come_back(add, hub, connected, cli, tmp_path):
    from gsmboard.hub.repo import Repo
    from gsmboard.publishing.mirror import Mirror

    add("good", "ORM", 0.9, 0.1)
    cli("deploy", "ada/board", "--include", "m", "--benchmark", "crates")
    add("later", "PRM", [0.1], [0.9], Mirror(Repo("ada/board-results", "dataset"), open_catalog()))
    Mirror(Repo("ada/board-results", "dataset"), other := open_catalog(tmp_path / "other")).pull()
    assert [accuracy(Board(other), replace(BEST, reward_model=name)) for name in ("good", "later")] == [1, 0]


def test_exact_labels_give_trace_error_with_no_pytorch(cli, table, tmp_path):
    save(json_lines(rows := list(story_rows(1, 0, "easy"))), tmp_path / "stories.jsonl")
    cli("benchmark", "add", tmp_path / "stories.jsonl", "--name", "stories")
    answers = (
        {"question": row["question"], "responses": [row["solution"], f"1 + 1 = 2\n{row['solution']}"]} for row in rows
    )
    # Their finish reasons show that a model wrote the benchmark's own solutions.
    add_runs(write_jsonl(tmp_path / "m.jsonl", (row | {"finish_reason": ["stop"] * 2} for row in answers)))
    assert "16 of 16" in cli("score", "m", "--labels", "exact").stdout
    assert table()[0]["trace_error"] == 0.5
    assert set(Board().responses("m")["label_kind"]) == {"exact"}
    assert json.loads(cli("export", "m").stdout.splitlines()[1])["first_error_step"] == 0


@pytest.mark.parametrize(
    "command",
    ["train sft m --out o", "train orm m --out o", "run --local m --benchmark b", "score r --reward-model m"],
)
def test_without_the_extra_a_command_says_how_to_install_it(cli, monkeypatch, command):
    monkeypatch.setattr("gsmboard.cli.common.find_spec", lambda name: None)
    assert "pip install '.[train]'" in cli(*command.split(), status=1).stderr


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans(), st.sampled_from("abc")), min_size=1, max_size=20))
def test_auc_within_a_question_counts_its_own_pairs(cases):
    wins = {}
    for (high, is_good, question), (low, is_also_good, other) in product(cases, repeat=2):
        if question == other and is_good and not is_also_good:
            wins.setdefault(question, []).append((high > low) + (high == low) / 2)
    expected = {question: sum(own) / len(own) for question, own in wins.items()}
    assert auc_within(*zip(*cases, strict=True)).to_dict() == pytest.approx(expected)
