"""One small store with known verdicts, made through the public interface."""

import os
import shutil
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import gsmboard
from gsmboard.cli import main
from tests.made_up import Question, add_benchmark, questions, write_jsonl

SLIP = Question(0, "digit_expansion")
SUMS = [
    {"question": "What is 3 + 4?", "answer": "7", "answer_type": "number", "skill": "adding", "terms": 2, "digits": 1},
    {"question": "What is 9 - 4?", "answer": "5", "answer_type": "number", "skill": "taking", "terms": 2, "digits": 1},
]


def middling(question):
    if question.kind == "critical_thinking":
        return question.row(response="It holds 5 pears.")  # A guess that only the paper's grader passes.
    return question.row(question != SLIP)


def sampled(question):
    # The outcome score and the lowest step prefer the right sample, and the last step the wrong one.
    return {
        "question": question.text,
        "responses": [question.response(False), question.response(True)],
        "rewards": [0.25, 0.75],
        "step_rewards": [[0.25, 0.9], [0.8, 0.7]],
        "first_error_step": [0, -1],
    }


def command(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


@pytest.fixture(scope="session")
def made_store(tmp_path_factory):
    """Four runs on `crates` (4 seeds, 32 pairs), two on `sums`, and one with its own gold."""
    folder = tmp_path_factory.mktemp("promises")
    runs = {
        "strong": ("strong", "cot", [question.row(question != SLIP) for question in questions(4)]),
        "middling": ("middling", "cot", map(middling, questions(4))),
        "sampled": ("sampled", "cot", map(sampled, questions(4))),
        "half": ("sampled", "pot", [question.row(question.seed < 2) for question in questions(4)]),
        "own": ("own", None, [question.row(own_gold=True) for question in questions([9])]),
        "adder": ("adder", None, [{"question": row["question"], "response": "#### 7"} for row in SUMS]),
        "taker": ("taker", None, [{"question": row["question"], "response": "#### 5"} for row in SUMS]),
    }
    # This outlives the fixture that keeps each test off the network, so it needs the same settings.
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("GSMBOARD_", "HF_", "SPACE_", "OAUTH_"))]:
            patch.delenv(name)
        patch.setenv("GSMBOARD_HOME", str(home := folder / "home"))
        patch.setenv("GSMBOARD_SHIPPED_RUNS", "no")
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("HF_HOME", str(folder / "hf"))
        add_benchmark(home, 4)
        command("benchmark", "add", write_jsonl(folder / "sums.jsonl", SUMS), "--name", "sums")
        ids = {
            key: gsmboard.ingest(write_jsonl(folder / f"{key}.jsonl", rows), model=model, prompt=prompt)[0].run_id
            for key, (model, prompt, rows) in runs.items()
        }
        command("label", "middling", "--kind", "open", "--parameters", "7B", "--step", "10", "--base-model", "strong")
        return SimpleNamespace(home=home, ids=SimpleNamespace(**ids), environment=dict(os.environ))


@pytest.fixture
def ids(made_store, home):
    """Fills this test's store with a copy of those runs, and gives their ids."""
    shutil.copytree(made_store.home, home)
    return made_store.ids
