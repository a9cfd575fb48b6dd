import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from click.testing import CliRunner
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM, AutoTokenizer

from gsmboard import Board
from gsmboard.benchmarks.layouts import read_benchmark
from gsmboard.cli import main
from gsmboard.runner.prompts import load_prompt
from gsmboard.train import fitting
from gsmboard.train.folders import ModelFolder
from gsmboard.train.policy import Policy
from gsmboard.train.problems import validation_families
from gsmboard.train.samples import Draw
from gsmboard.train.settings import Sampling

QUICK = ("--learning-rate", 1e-2, "--batch-size", 16, "--patience", 9)
SAMPLING = ("--samples", 2, "--max-tokens", 40, "--sampling-batch-size", 256)


def record(folder):
    return json.loads((Path(folder) / "training.json").read_text())


def losses(folder):
    return list(record(folder)["results"]["validation_loss"].values())


@pytest.fixture(scope="module")
def trained(stories, untrained, tmp_path_factory):
    """A folder with a policy, an ORM that was trained on its samples, and a PRM that started from the ORM."""
    folder, data = tmp_path_factory.mktemp("trained"), ("--data", stories / "train.jsonl")
    environment = {"GSMBOARD_HOME": str(folder / "home")}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        for command in (
            ("sft", untrained, *data, "--epochs", 12),
            ("orm", folder / "sft", *data, *SAMPLING, "--corrupt", 1, "--epochs", 1),
            ("prm", folder / "orm", "--labels", "exact", "--corrupt", 2, "--epochs", 1),
        ):
            arguments = ["train", *command, *QUICK, "--eval-steps", 1000, "--out", folder / command[0]]
            result = CliRunner().invoke(main, list(map(str, arguments)), env=environment, catch_exceptions=False)
            assert result.exit_code == 0, result.output
    return folder


@pytest.fixture
def sft(cli, untrained, stories, held_out):
    def run(*more, data=stories / "train.jsonl", out="out", status=0):
        return cli("train", "sft", untrained, "--data", data, "--out", out, *QUICK, *more, status=status)

    return run


@pytest.mark.parametrize("kind", [["orm"], ["prm", "--labels", "exact"]])
def test_a_reward_models_loss_falls_where_wrong_solutions_can_be_told(
    cli, trained, stories, held_out, monkeypatch, kind
):
    solutions = {item.question: item.solution for item in read_benchmark(stories / "train.jsonl", "train")[0].items}

    def draw(self, questions, *_):
        return [[Draw(solutions[question], "stop"), Draw("1 + 1 = 3\n#### 99999", "stop")] for question in questions]

    monkeypatch.setattr(Policy, "draw", draw)
    cli("train", *kind, trained / "sft", "--data", stories / "train.jsonl", *QUICK, "--epochs", 4, "--out", "out")
    assert min(losses("out")) < losses("out")[0] / 2


def test_training_reports_each_rules_accuracy_and_a_losing_reward_selects_nothing(
    cli, trained, stories, held_out, monkeypatch
):
    solutions = {item.question: item.solution for item in read_benchmark(stories / "train.jsonl", "train")[0].items}

    def draw(self, questions, *_):
        wrong = Draw("#### 99999 ~~ @@ ^^ ;; " * 9, "stop", times=3)
        return [[wrong, Draw(solutions[question], "stop", times=1)] for question in questions]

    monkeypatch.setattr(Policy, "draw", draw)
    data = ("--data", stories / "train.jsonl")
    said = cli("train", "orm", trained / "sft", *data, "--corrupt", 1, "--epochs", 0.01, "--out", "orm").stderr
    assert "9 validation questions: one sample 25.0%, the majority 0.0%, the likeliest 100.0%" in said
    found = record("orm")
    assert found["results"]["validation_accuracy"]["reward"] == 1  # One small step leaves the log-probability's order.

    found["results"]["validation_accuracy"]["reward"] = 0.2
    Path("orm/training.json").write_text(json.dumps(found))
    command = ("train", "iterate", trained / "sft", *data, "--benchmark", held_out, "--by", "orm", "--out", "expert")
    assert "right in 20.0%, and any one sample in 25.0%" in cli(*command, "--reward-model", "orm", status=1).stderr
    assert not Path("expert").exists()


def test_a_policy_counts_its_repeated_samples(trained):
    sampling = Sampling(samples=5, temperature=1e-4, max_tokens=2)
    ((draw,),) = Policy(ModelFolder.find(trained / "sft")).draw(["How many?"], load_prompt("plain"), sampling)
    assert draw.times == 5


def test_the_policys_loss_falls_and_each_folder_loads_in_plain_transformers(trained):
    assert losses(trained / "sft")[-1] < losses(trained / "sft")[0] / 2
    head = {"reward_head.weight", "reward_head.bias", "reward_head.scale"}
    for name, beside in (("sft", set()), ("orm", head), ("prm", head)):
        _, found = AutoModelForCausalLM.from_pretrained(trained / name, output_loading_info=True)
        assert not found["missing_keys"] and set(found["unexpected_keys"]) == beside
        assert not (trained / name / "unfinished").exists()
    settings = record(trained / "prm")["settings"]
    assert (settings["labels"], Path(settings["model"]).name, Path(settings["policy"]).name) == ("exact", "orm", "sft")


def test_scores_are_those_of_plain_transformers_and_the_rules_follow_them(cli, table, trained, held_out):
    cli("run", "--local", trained / "sft", "--benchmark", held_out, "--samples", 3, "--max-tokens", 40)
    cli("score", "sft", *(word for name in ("sft", "orm", "prm") for word in ("--reward-model", trained / name)))
    board, tokenizer = Board(), AutoTokenizer.from_pretrained(trained / "sft")
    row = board.responses("sft").query("finish_reason == 'stop' and response == response.str.rstrip()").iloc[0]
    asked = tokenizer.apply_chat_template([{"role": "user", "content": row["question"]}], add_generation_prompt=True)
    start = len(asked["input_ids"])
    tokens = torch.tensor([asked["input_ids"] + tokenizer(row["response"])["input_ids"] + [tokenizer.eos_token_id]])
    for name, stored in (("orm", row["reward"]), ("prm", row["step_rewards"][-1])):
        head = load_file(trained / name / "model.safetensors")
        output = AutoModelForCausalLM.from_pretrained(trained / name)(tokens, output_hidden_states=True)
        each = output.logits[0, :-1].log_softmax(-1).gather(1, tokens[0, 1:, None])
        logit = output.hidden_states[-1][0, -1] @ head["reward_head.weight"] + head["reward_head.bias"]
        logit += head["reward_head.scale"] * each[start - 1 :].sum()
        assert stored == pytest.approx(logit.sigmoid().item(), rel=1e-3)

    labels = tokens.masked_fill(torch.arange(tokens.shape[1]) < start, -100)
    loss = AutoModelForCausalLM.from_pretrained(trained / "sft")(tokens, labels=labels).loss.item()
    cli("export", "sft", "--reward-model", "sft-log-probability", "--out", "own.jsonl")
    rewards = {
        each["response"]: each["reward"]
        for each in map(json.loads, Path("own.jsonl").read_text().splitlines())
        if each["question"] == row["question"]
    }
    assert rewards[row["response"]] == pytest.approx(-loss * (tokens.shape[1] - start), rel=1e-3)
    assert table("--decoding", "best-of-n", "--reward-model", "prm")[0]["items"] == 18


@pytest.mark.parametrize("by", ["orm", "prm"])
def test_each_round_is_a_run_with_its_step_and_its_data_grows(cli, table, trained, stories, held_out, by):
    command = ("train", "iterate", trained / "sft", "--by", by, "--reward-model", trained / by, "--out", "expert")
    command += ("--data", stories / "train.jsonl", "--benchmark", held_out, *SAMPLING, *QUICK, "--epochs", 0.2)
    command += ("--without-variants", "--samples", 4, "--eval-steps", 1000)
    cli(*command, "--rounds", 1)
    cli(*command, "--rounds", 2)
    assert sorted((row["family"], row["step"]) for row in table()) == [("expert", step) for step in range(3)]
    first, second = record("expert")["results"]["rounds"]
    assert second["examples"] + second["validation_examples"] == first["selected"] + second["selected"]
    assert Path("expert/model.safetensors").read_bytes() == Path("expert/round-2/model.safetensors").read_bytes()


def test_from_few_shot_each_round_trains_its_own_reward_models(cli, trained, stories, held_out):
    options = ("--data", stories / "train.jsonl", "--benchmark", held_out, *SAMPLING, *QUICK, "--epochs", 0.1)
    options += ("--without-variants", "--samples", 4, "--eval-steps", 1000)
    command = ("train", "iterate", trained / "sft", "--start", "few-shot", "--by", "prm", "--out", "expert", *options)
    assert "Give --labels" in cli(*command, status=1).stderr
    cli(*command, "--labels", "exact", "--corrupt", 1, "--rounds", 2)
    assert record("expert/round-2/orm")["settings"]["policy"] == str(Path("expert/round-1").resolve())
    assert record("expert/round-2/prm")["settings"]["model"] == str(Path("expert/round-2/orm").resolve())
    last = record("expert/round-2")["results"]
    assert last["examples"] + last["validation_examples"] == last["selected"]


def test_final_answers_select_one_right_sample_or_from_few_shot_all(cli, untrained, stories, held_out, monkeypatch):
    golds = {item.question: item.gold for item in read_benchmark(stories / "train.jsonl", "train")[0].items}

    def draw(self, questions, *_):
        endings = (("#### 99999", "stop"), ("#### {}", "stop"), ("So:\n#### {}", "stop"), ("#### {}\nAnd", "length"))
        return [[Draw(text.format(golds[question]), reason) for text, reason in endings] for question in questions]

    monkeypatch.setattr(Policy, "draw", draw)
    options = ("--data", stories / "train.jsonl", "--benchmark", held_out, "--prompt", "plain", "--max-tokens", 2)
    for start, each in (("sft", 1), ("few-shot", 2)):
        more = ("--start", start, "--out", start, "--rounds", 1, "--epochs", 0.01)
        cli("train", "iterate", untrained, "--by", "final-answer", *options, *more)
        found = record(f"{start}/round-1")["results"]
        assert found["selected"] == found["selected_right"] == each * len(golds)


def test_a_round_validates_on_other_seeds_where_the_usual_ones_are_not_solved(
    cli, untrained, stories, held_out, monkeypatch
):
    items = read_benchmark(stories / "train.jsonl", "train")[0].items
    golds = {item.question: item.gold for item in items if item.seed not in validation_families(items)}
    monkeypatch.setattr(
        Policy, "draw", lambda _, asked, *__: [[Draw(f"#### {golds.get(q, -1)}", "stop")] for q in asked]
    )
    options = ("--data", stories / "train.jsonl", "--benchmark", held_out, "--prompt", "plain", "--max-tokens", 2)
    cli("train", "iterate", untrained, "--by", "final-answer", *options, "-o", "out", "--rounds", 1, "--epochs", 0.01)
    assert record("out/round-1")["results"]["validation_examples"] == 9


def test_training_stops_when_validation_loss_rises_and_keeps_the_best(sft, cli, stories):
    rows = [{"role": "user", "content": "What is it?"}, {"role": "assistant", "content": "a b c"}]
    other = [{"role": "user", "content": "And this?"}, {"role": "assistant", "content": "7 8 9"}]
    Path("chats.jsonl").write_text("".join(json.dumps({"messages": chat}) + "\n" for chat in (rows, other)))
    sft("--epochs", 4000, "--eval-steps", 5, "--patience", 1, data="chats.jsonl")
    *_, best, last = found = losses("out")
    results = record("out")["results"]
    assert last > best == min(found[1:]) and results["kept_step"] == 5 * (len(found) - 2) < results["planned_steps"]


def test_a_killed_job_resumes_to_the_same_weights_and_only_with_the_same_settings(sft, cli, monkeypatch):
    options = ("--epochs", 1, "--eval-steps", 2)
    sft(*options, out="whole")
    with monkeypatch.context() as patch:

        def killed(self, arguments, state, control, **_):
            if state.global_step == 5:
                raise KeyboardInterrupt

        patch.setattr(fitting._ValidationReporting, "on_step_end", killed)
        sft(*options, status=130)
    Path("out/unfinished/checkpoints/checkpoint-6").mkdir()  # As a kill leaves it while it is written.
    assert "has not finished" in cli("run", "--local", "out", "--benchmark", "held-out", status=1).stderr
    assert "begun with epochs 1.0, not 2.0" in sft(*options, "--epochs", 2, status=1).stderr
    assert "Resuming from checkpoint-4" in sft(*options).stderr
    assert Path("out/model.safetensors").read_bytes() == Path("whole/model.safetensors").read_bytes()


def test_killed_sampling_draws_only_what_is_missing(cli, untrained, stories, held_out, monkeypatch):
    draw, asked = Policy.draw, []

    def counting(self, questions, *more):
        asked.append(len(questions))
        if len(asked) == 2:
            raise KeyboardInterrupt
        return draw(self, questions, *more)

    monkeypatch.setattr(Policy, "draw", counting)
    command = ("train", "orm", untrained, "--data", stories / "train.jsonl", "--out", "orm", "--prompt", "plain")
    command += ("--samples", 2, "--max-tokens", 2, "--corrupt", 1, "--epochs", 0.01)
    cli(*command, "--sampling-batch-size", 20, status=130)
    cli(*command, "--sampling-batch-size", 100)
    assert asked == [40, 40, 68]


def test_two_processes_share_the_sampling_and_the_training(trained, stories, held_out):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    launch = ["-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", 2, "--main_process_port", port]
    command = ["-m", "gsmboard", "train", "orm", trained / "sft", "--data", stories / "train.jsonl", "--out", "orm"]
    command += [*QUICK, "--samples", 1, "--max-tokens", 8, "--sampling-batch-size", 8, "--corrupt", 1, "--epochs", 1]
    environment = {"PYTHONPATH": str(Path(__file__).parents[2]), "ACCELERATE_USE_CPU": "true", "OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        [sys.executable, *map(str, launch + command)], env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    found = record("orm")
    assert found["settings"]["processes"] == 2 and losses("orm")[-1] < losses("orm")[0]
    assert found["results"]["planned_steps"] == -(-found["results"]["examples"] // 32)


def test_a_test_benchmarks_questions_are_refused_unless_told(sft, cli, stories, held_out):
    assert "The test benchmark held-out has 18 questions" in sft(data=held_out, status=1).stderr
    question = read_benchmark(stories / "test.jsonl", "test")[0].items[0].question
    chat = [{"role": "user", "content": f"Solve this.\n{question}"}, {"role": "assistant", "content": "#### 1"}]
    Path("chats.jsonl").write_text(json.dumps({"messages": chat}))
    assert "held-out has 1 question" in sft(data="chats.jsonl", status=1).stderr
    assert not Path("out").exists()

    cli("benchmark", "add", stories / "train.jsonl", "--name", "stories-train")
    for choice, total in (("drop", 108), ("allow", 126)):
        sft("--data", held_out, "--test-questions", choice, "--epochs", 0.01, data="stories-train", out=choice)
        results = record(choice)["results"]
        assert results["examples"] + results["validation_examples"] == total


def test_a_files_step_labels_train_a_prm(cli, trained, held_out):
    rows = [
        {
            "question": f"What is {n} and {n}?",
            "gold": 2 * n,
            "response": f"{n} + {n} = {m}\n#### {m}",
            "first_error_step": step,
        }
        for n in range(2, 8)
        for m, step in ((2 * n, -1), (3 * n, 0))
    ]
    Path("labelled.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    cli("ingest", "labelled.jsonl")
    command = ("train", "prm", trained / "orm", "--out", "prm", "--epochs", 1, "--labels")
    assert "no `first_error_step`" in cli(*command, "file", status=1).stderr
    assert "generate stories" in cli(*command, "exact", "--samples-from", "labelled", status=1).stderr
    assert "12 with step labels of the kind file" in cli(*command, "file", "--samples-from", "labelled").stderr


def test_bad_input_gets_a_remedy(sft, cli, trained, stories, held_out):
    Path("chats.jsonl").write_text('{"messages": [{"role": "user", "content": "Alone?"}]}\n')
    assert "chats.jsonl, line 1" in sft(data="chats.jsonl", status=1).stderr
    assert "neither a file nor a benchmark" in sft(data="nothing", status=1).stderr
    assert "holds other files" in sft(out=".", status=1).stderr
    assert "does not write answers" in cli("run", "--local", trained / "orm", "--benchmark", held_out, status=1).stderr
    command = ("train", "iterate", trained / "sft", "--data", stories / "train.jsonl", "--benchmark", held_out)
    assert "train prm" in cli(*command, "--out", "x", "--by", "prm", "--reward-model", trained / "orm", status=1).stderr
