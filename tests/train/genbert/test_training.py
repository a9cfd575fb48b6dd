import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from gsmboard.benchmarks.items import AFTER_PASSAGE, Item
from gsmboard.generate.numeric import SKILLS
from gsmboard.resources import APP_ROOT
from gsmboard.train.genbert.examples import Example
from gsmboard.train.genbert.recipe import from_preset
from gsmboard.train.genbert.sources import Generated, Listed, generated, held_out_keys
from gsmboard.train.genbert.steps import Steps
from tests.made_up import write_jsonl

CONTEXT = "Leo has 12 red apples. Sara has 45 blue apples."
ASKED = {"Who has red apples?": "Leo", "How many has Sara?": "45", "What has Sara?": "blue apples"}


@pytest.fixture
def train(cli, encoder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("text.txt").write_text(f"{CONTEXT}\n" * 30)

    def run(*more, start=None, out="model", **status):
        small = ("--preset", "small", "--batch-size", 6, "--learning-rate", 3e-3)
        return cli("train", "genbert", "--encoder", start or encoder(), "--out", out, *small, *more, **status)

    return run


@pytest.fixture
def squad(tmp_path):
    rows = ({"context": CONTEXT, "question": text, "answers": {"text": [answer]}} for text, answer in ASKED.items())
    return write_jsonl(tmp_path / "squad.jsonl", rows)


def record(folder="model"):
    return json.loads(Path(folder, "training.json").read_text())


def weights(folder):
    return load_file(f"{folder}/model.safetensors") | load_file(f"{folder}/genbert.safetensors")


def same_weights(first, second):
    others = weights(second)
    return all(torch.equal(values, others[name]) for name, values in weights(first).items())


def test_a_killed_pre_training_resumes_to_the_same_weights_and_its_loss_falls(train, monkeypatch):
    options = ("--count", 72, "--random-shift", "--mlm-text", "text.txt", "--save-steps", 4)
    train(*options, out="whole")
    losses = list(record("whole")["results"]["training_loss"].values())
    assert len(losses) == 12 and sum(losses[-4:]) < 0.9 * sum(losses[:4])

    drawn, draw = [], Steps.__getitem__

    def drawing(steps, step):
        drawn.append(step)
        if drawn == list(range(11)):
            raise KeyboardInterrupt
        return draw(steps, step)

    monkeypatch.setattr(Steps, "__getitem__", drawing)
    assert "Interrupted" in train(*options, status=130).stderr
    Path("model/unfinished/checkpoints/checkpoint-8/trainer_state.json").unlink()  # As a kill leaves it.
    assert "was begun with random shift True" in train(*options, "--no-random-shift", status=1).stderr
    assert "Resuming from checkpoint-4" in train(*options).stderr
    assert drawn[11:] == list(range(4, 12)) and same_weights("whole", "model")


@pytest.mark.parametrize("switch", ["--no-digit-tokens", "--random-shift", "--no-mlm", "--generated=numeric"])
def test_each_switch_changes_what_is_learnt(train, switch):
    for out, more in (("with", ()), ("without", (switch,))):
        train("--count", 12, "--mlm-text", "text.txt", *more, out=out)
    assert not same_weights("with", "without")


def test_it_is_fine_tuned_on_a_file_and_answers_on_the_board(train, cli, table, squad):
    train("--generated", "none", "--no-digit-tokens", out="new")
    cli("benchmark", "add", squad, "--name", "squad")
    assert "The test benchmark squad has 3" in train("--data", squad, start="new", status=1).stderr
    train("--data", squad, "--test-questions", "allow", "--epochs", 150, start="new")
    assert record()["results"]["digit_tokens"] is False
    for folder in ("model", "new"):
        cli("run", "--local", folder, "--benchmark", "squad")
    tuned, new = table()
    assert (tuned["model"], tuned["prompt"], tuned["accuracy"], new["accuracy"] < 1) == ("model", "plain", 1, True)
    for option, cause in (("--samples=2", "Leave out samples"), ("--prompt=cot", "Leave out --prompt")):
        assert cause in cli("run", "--local", "model", "--benchmark", "squad", option, status=1).stderr


def test_no_test_question_or_passage_is_generated_for_training(train, cli, monkeypatch):
    recipe = from_preset("small", "both", numeric=12, passages=12, batch_size=6)
    numeric, passages = ([*each.examples(0), *each.examples(1)] for each in generated(recipe, frozenset()))
    tests = [f"{each.passage} {each.question}" for each in numeric] + [f"{each.passage} Why?" for each in passages]
    cli("benchmark", "add", write_jsonl(Path("t.jsonl"), ({"question": q, "answer": 1} for q in tests)), "--name", "t")
    seen, examples = [], Generated.examples
    monkeypatch.setattr(Generated, "examples", lambda *given: seen.extend(drawn := examples(*given)) or drawn)
    train("--count", 12, "--test-questions", "allow", out="leaky")
    assert set(seen) == {*numeric, *passages}
    seen.clear()
    train("--count", 12)
    assert len(seen) == 24 and set(numeric).isdisjoint(seen) and record()["results"]["held_out"] == ["t"]
    assert {each.passage for each in passages}.isdisjoint(each.passage for each in seen)


def test_a_marked_passage_is_held_out_too():
    first = Generated(4, 4, 0, frozenset(), ["easy"]).examples(0)[0]
    keys = held_out_keys([Item("", "", f"{first.passage.upper()}{AFTER_PASSAGE}Why?", "1")])
    assert first.passage not in [each.passage for each in Generated(4, 4, 0, keys, ["easy"]).examples(0)]


def test_an_epoch_has_every_example_once_and_small_batches_have_every_skill(monkeypatch):
    listed = Listed([Example(str(number), "") for number in range(10)], 4, 0)
    first, second = ([each for step in steps for each in listed.examples(step)] for steps in (range(3), range(3, 6)))
    assert sorted(first) == sorted(second) == listed.listed and first != second
    source = Generated(len(SKILLS), 1, 0, frozenset())
    questions = [source.examples(step)[0].question for step in range(len(SKILLS) + 1)]
    assert ("Who had" in questions[2], "Which date" in questions[3], questions[-1]) == (True, True, questions[0])


def test_two_processes_share_the_steps(encoder, tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    launch = f"-m accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_port {port}"
    command = f"{launch} -m gsmboard train genbert --preset small --count 24 --batch-size 3".split()
    places = ["--encoder", encoder(), "--out", tmp_path / "model"]
    environment = os.environ | {"ACCELERATE_USE_CPU": "true", "OMP_NUM_THREADS": "1"}
    subprocess.run([sys.executable, *command, *places], env=environment, cwd=APP_ROOT, check=True)
    found = record(tmp_path / "model")
    assert (found["settings"]["processes"], list(found["results"]["training_loss"])) == (2, ["1", "2", "3", "4"])


def test_bad_input_gets_a_remedy(train, encoder, untrained, squad):
    assert "is a llama model" in train(start=untrained, status=1).stderr
    assert "Pre-train first" in train("--data", squad, "--count", 3, status=2).stderr
    for content, cause in ((b"", "has no text"), ("é".encode("utf-16"), "not UTF-8")):
        Path("text.txt").write_bytes(content)
        assert cause in train("--mlm-text", "text.txt", status=1).stderr
    Path(shutil.copytree(encoder(), "torn"), "genbert.safetensors").write_bytes(b"torn")
    assert "genbert.safetensors could not be loaded" in train(start="torn", status=1).stderr
