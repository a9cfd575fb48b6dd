"""A program written against the documented commands and flags keeps working."""

import csv
import gzip
import hashlib
import io
import json
import re
from importlib import import_module

import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx

import gsmboard
from gsmboard import Board
from tests.made_up import KINDS, add_benchmark, questions, write_benchmark, write_jsonl, write_run
from tests.promises.names import DIFFERENCE, EXPORT, FRAMES, REPORT, TABLE, lines_of, missing, row_of

# A flag is written as its spellings with commas between, then its choices after an equals sign.
SCORING = (
    "--benchmark --grader=default|paper --without-critical-thinking --decoding=mean|first|majority|best-of-n|weighted "
    "--reward=auto|outcome|last|min|product --first-samples --without-suspects --reward-model"
)
TRAINING = (
    "-o,--out --data --without-variants --test-questions=refuse|drop|allow --epochs --learning-rate --batch-size "
    "--patience --prompt"
)
SAMPLING = f"{TRAINING} --samples --temperature --sampling-batch-size --corrupt"
COMMANDS = {
    "": "--version",
    "serve": "--host --port --benchmark",
    "deploy": "--dataset --private --include --benchmark --owner --share-my-token --dry-run "
    "--static --responses,--no-responses --public-dataset",
    "site": "-o,--out --include --no-responses --benchmark --submit-to",
    "submit": "--to --model --prompt --benchmark --column --rows --folders --where --seed-where --dry-run",
    "ingest": "--model --prompt --benchmark --into --column --rows --folders --where --seed-where --scheduler "
    "--dry-run --json",
    "fetch": "--list --model",
    "report": f"{SCORING} -o,--out --no-responses",
    "figure": f"{SCORING} -o,--out --run --metric=pdr|accuracy|asp --by=perturbation|perspective "
    "--against=parameters|step|characters|base",
    "table": f"{SCORING} --columns --by=perturbation|perspective --format=text|json|csv|markdown|latex --replicates "
    "--run --across=perturbation|benchmark --metric=accuracy|asp|pdr|tokens|cut_off|original_answer",
    "compare": f"{SCORING} --replicates --format=text|json|csv|markdown|latex",
    "check": f"{SCORING} --against --min-asp --max-pdr",
    "export": f"{SCORING} -o,--out --format=parquet|csv|jsonl --force --to=model-card|every-eval-ever --model-id "
    "--organisation --relationship=first_party|third_party|collaborative|other",
    "select": "--by=final-answer|orm|prm -o,--out --reward=last|min|product --reward-model --force",
    "score": "--reward-model --labels=exact --name",
    "train sft": TRAINING,
    "train orm": f"{SAMPLING} --samples-from --policy",
    "train prm": f"{SAMPLING} --samples-from --policy --labels=file|exact|rollouts --rollouts",
    "train iterate": f"{SAMPLING} --by=final-answer|orm|prm --benchmark --rounds --start=sft|few-shot --reward-model "
    "--labels=exact|rollouts",
    "train genbert": "-o,--out --preset=paper|small --encoder --generated=both|numeric|passages|none --count "
    "--difficulty=easy|medium|hard --data --test-questions=refuse|drop|allow --digit-tokens,--no-digit-tokens "
    "--random-shift,--no-random-shift --mlm-text --no-mlm --mlm-weight --mlm-batch-size --epochs --batch-size "
    "--accumulation-steps --learning-rate --random-seed --save-steps",
    "run": "--model --base-url --benchmark --prompt --samples --seeds -o,--out --max-tokens --temperature --setting "
    "--api-key-env --concurrency --timeout --retries --dry-run --local --batch-size",
    "label": "--label --family --base-model --parameters --step --kind --verified,--unverified",
    "remove": "--undo",
    "regrade": "--benchmark --scheduler --dry-run --json",
    "benchmark add": "--name --answer-type=number|span|latex|choice --tolerance --language --column",
    "benchmark check": "--format=text|json|csv --column",
    "perturb": "-o,--out --model --base-url --local --seeds --perturbation --temperature --solutions --solver-model "
    "--solver-base-url --solver-api-key-env --solver-local --keep=accepted|checked --column --max-tokens --setting "
    "--api-key-env --concurrency --timeout --retries --batch-size --dry-run",
    "review": "--reviewer --sample --port --summary --keep=accepted|checked",
    "benchmark list": "",
    "benchmark get": "",
    "benchmark questions": "--missing",
    "generate stories": "--seeds --difficulty=easy|medium|hard --random-seed --out --force",
    "generate numeric": "--count --difficulty=easy|hard --random-seed --out --force",
    "generate passages": "--count --difficulty=easy|medium|hard --random-seed --out --force",
}
JOBS = {
    "ingest.folder": "--benchmark --prompt --scheduler",
    "ingest.hub": "--revision --include --benchmark --prompt --scheduler",
    "ingest.published": "--out",
}


def flags_not_in(help_text, promised):
    # Only the left column counts, since a description may mention a flag that is gone.
    heads = re.findall(r"^  (-\S+(?: \S+)*)", help_text, re.MULTILINE)
    offered = [set(re.findall(r"[\w-]+", head)) for head in heads]
    return [flag for flag in promised.split() if not any(set(re.split("[,=|]", flag)) <= words for words in offered)]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_keeps_its_flags_and_choices(cli, command):
    assert flags_not_in(cli(*command.split(), "--help").stdout, f"{COMMANDS[command]} -h,--help") == []


@pytest.mark.parametrize("job", JOBS)
def test_a_job_keeps_its_flags(job):
    assert flags_not_in(CliRunner().invoke(import_module(job).main, ["--help"]).stdout, JOBS[job]) == []


def test_the_ingest_command_reports_as_json(cli, table, ids, tmp_path):
    rows = [{"asked": question.text, "said": question.response(True)} for question in questions(4, KINDS[1:])]
    arguments = ["ingest", write_jsonl(tmp_path / "variants.jsonl", rows), "--model", "new", "--prompt", "ltm"]
    arguments += ["--benchmark", "crates", "--column", "question=asked", "--column", "response=said", "--json"]
    (checked,) = json.loads(cli(*arguments, "--dry-run").stdout)
    (added,) = json.loads(cli(*arguments).stdout)
    assert missing(REPORT, added) == missing(REPORT, checked) == []
    assert (checked["status"], added["status"], added["model"], added["prompt"]) == ("checked", "added", "new", "ltm")
    lacking = lines_of(cli("benchmark", "questions", "crates", "--missing", "new").stdout)
    assert [(row["perturbation"], row["response"]) for row in lacking] == [("seed", "")] * 4
    cli("ingest", write_run(tmp_path / "seeds.jsonl", 4, kinds=["seed"]), "--into", "new")
    assert [row["asp"] for row in table() if row["model"] == "new"] == [1]


def test_the_table_command_follows_its_flags(cli, table, ids):
    assert missing(TABLE, table()[0]) == []
    assert missing(TABLE, next(csv.reader(io.StringIO(cli("table", "--format", "csv").stdout)))) == []
    for by in ("perturbation", "perspective"):
        assert missing(TABLE | {by}, table("--by", by)[0]) == []
    for form in ("text", "markdown", "latex"):
        assert "middling" in cli("table", "--format", form).stdout
    assert {row["model"] for row in table("--benchmark", "sums")} == {"adder", "taker"}
    rows = table("--grader", "paper", "--first-samples", 1)
    assert (row_of(rows, ids.middling)["asp"], row_of(rows, ids.sampled)["accuracy"]) == (31 / 32, 0)
    rows = table("--without-critical-thinking", "--decoding", "best-of-n")
    assert (row_of(rows, ids.sampled)["pairs"], row_of(rows, ids.sampled)["accuracy"]) == (28, 1)
    assert row_of(table("--decoding", "best-of-n", "--reward", "last"), ids.sampled)["accuracy"] == 0
    assert row_of(table("--without-suspects"), ids.strong)["items"] == 36 - len(Board().suspects())
    assert row_of(table(), ids.own)["benchmark"] is None


def test_the_compare_command_keeps_its_json(cli, ids):
    found = json.loads(cli("compare", "strong", ids.middling, "--format", "json").stdout)
    assert missing(["runs", "summary", "pairs", "seeds", "by_perturbation"], found) == []
    assert [(run["run_id"], run["model"]) for run in found["runs"]] == [
        (ids.strong, "strong"),
        (ids.middling, "middling"),
    ]
    for part in (found, *(found["by_perturbation"][kind] for kind in KINDS[1:])):
        for metric in ("asp", "pdr", "seed_accuracy", "variant_accuracy"):
            assert missing(DIFFERENCE, part[metric]) == []
    assert found["asp"]["delta"] == approx(4 / 32)
    paper = json.loads(cli("compare", "strong", "middling", "--format", "json", "--grader", "paper").stdout)
    assert paper["asp"]["delta"] == approx(0)
    unpaired = json.loads(cli("compare", "adder", "taker", "--format", "json").stdout)
    assert (missing(DIFFERENCE, unpaired["accuracy"]), unpaired["items"], unpaired["accuracy"]["first"]) == ([], 2, 0.5)
    header = next(csv.reader(io.StringIO(cli("compare", "strong", "middling", "--format", "csv").stdout)))
    assert missing(FRAMES["compare"], header) == []
    for form in ("text", "markdown", "latex"):
        assert cli("compare", "strong", "middling", "--format", form).stdout


def test_the_check_command_keeps_its_exit_statuses(cli, ids):
    cli("check", "strong", "--against", "middling", "--min-asp", "0.9", "--max-pdr", "10%")
    cli("check", "middling", "--min-asp", "0.9", status=3)
    cli("check", "middling", "--min-asp", "0.9", "--grader", "paper")
    cli("check", "adder", "--min-asp", "0.9", status=1)


def test_export_and_select_write_their_files(cli, ids, tmp_path):
    for ending, read in {"csv": pd.read_csv, "parquet": pd.read_parquet}.items():
        cli("export", "strong", "middling", "--out", out := tmp_path / f"out.{ending}")
        assert (missing(EXPORT, read(out).columns), len(read(out))) == ([], 72)
    rows = lines_of(cli("export", ids.sampled, "--format", "jsonl").stdout)
    keys = "model prompt question response perturbation seed_question gold sample reward step_rewards first_error_step"
    assert missing(keys.split(), {key for row in rows for key in row}) == []
    cli("export", "middling", "-o", out := tmp_path / "out.jsonl")
    assert gsmboard.ingest([out], dry_run=True)[0].to_dict()["asp"] == 27 / 32

    for arguments, right in {"final-answer": True, "orm": True, "prm": False, "prm --reward min": True}.items():
        cli("select", ids.sampled, "--by", *arguments.split(), "-o", out, "--force")
        chats = [[(turn["role"], turn["content"]) for turn in row["messages"]] for row in lines_of(out.read_text())]
        expected = [[("user", question.text), ("assistant", question.response(right))] for question in questions(4)]
        assert sorted(chats) == sorted(expected), arguments


def test_label_remove_and_regrade_change_a_run(cli, table, ids, home):
    labels = ["--label", "Shown", "--family", "F", "--base-model", "own", "--parameters", "135M", "--step", 5]
    cli("label", "strong", *labels, "--kind", "math-tuned", "--verified")
    row = row_of(table(), ids.strong)
    shown = [row[name] for name in ("model", "family", "base_model", "parameters", "step", "kind", "verified")]
    assert shown == ["Shown", "F", "own", 135e6, 5, "math-tuned", True]
    cli("label", ids.strong, "--unverified", "--label", "")
    assert [row_of(table(), ids.strong)[name] for name in ("model", "verified")] == ["strong", False]

    cli("remove", "adder", "taker")
    assert table("--benchmark", "sums") == []
    assert ids.adder in cli("remove", "--undo").stdout
    cli("remove", "--undo", ids.adder)
    assert [row["run_id"] for row in table("--benchmark", "sums")] == [ids.adder]

    add_benchmark(home, 5, "more")
    (change,) = json.loads(cli("regrade", "strong", "--benchmark", "more", "--dry-run", "--json").stdout)
    assert [change[key] for key in ("run_id", "model", "changed")] == [ids.strong, "strong", True]
    assert missing(["to_right", "to_wrong"], change) == []
    for side, benchmark in {"before": "crates", "after": "more"}.items():
        assert (missing(["source", "grader_version"], change[side]), change[side]["benchmark"]) == ([], benchmark)
    assert row_of(table(), ids.strong)["benchmark"] == "crates"
    cli("regrade", "strong", "--benchmark", "more")
    assert row_of(table(), ids.strong)["benchmark"] == "more"


def test_benchmarks_are_added_listed_and_printed(cli, tmp_path):
    cli("benchmark", "add", write_benchmark(tmp_path / "crates.jsonl", 2), "--name", "crates")
    listed = cli("benchmark", "list").stdout.split()
    assert missing(["gsm-plus", "gsm-plus-mini", "gsm-plus-v0", "gsm8k", "crates"], listed) == []
    cli("benchmark", "get", "crates")
    rows = lines_of(cli("benchmark", "questions", "crates").stdout)
    assert [(row["question"], row["perturbation"]) for row in rows] == [(q.text, q.kind) for q in questions(2)]
    assert missing(["response", "seed_question"], rows[1]) == []
    assert re.search(r"\d+\.\d+", cli("--version").stdout)


GENERATED = {
    "stories --seeds 2 --difficulty easy --random-seed 1": "77d96925045ac3f1",
    "numeric --count 12 --random-seed 2": "e5fa1c6bc08a19ad",
    "passages --count 2 --difficulty hard --random-seed 3": "f72a9b8507cd414f",
}


@pytest.mark.parametrize("command", GENERATED)
def test_generate_gives_the_same_text_in_every_release(cli, tmp_path, command):
    text = cli("generate", *command.split()).stdout_bytes
    assert hashlib.sha256(text).hexdigest()[:16] == GENERATED[command]
    cli("generate", *command.split(), "--out", tmp_path / "out.gz")
    assert gzip.decompress((tmp_path / "out.gz").read_bytes()) == text


def test_a_dry_run_of_run_takes_every_flag_and_sends_nothing(cli, ids, hub, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", "made-up")
    (template := tmp_path / "mine.txt").write_text("Think well. {question}")
    arguments = ["run", "--model", "m", "--base-url", f"{hub.url}/v1", "--benchmark", "crates", "--dry-run"]
    arguments += ["--samples", 2, "--seeds", 1, "--out", tmp_path / "out.jsonl", "--max-tokens", 77]
    arguments += ["--temperature", 0.35, "--setting", "quantisation=int8", "--setting", "top_p=0.85"]
    arguments += ["--api-key-env", "MY_KEY", "--concurrency", 2, "--timeout", 1.5, "--retries", 0]
    shown = [cli(*arguments, "--prompt", name).stdout for name in ("cot", "pot", "ltm", "complex", "comp", template)]
    assert len(set(shown)) == 6
    assert all(text in shown[-1] for text in ("Think well. Crate 0", "77", "0.35", "int8", "0.85"))
    assert (hub.requests, (tmp_path / "out.jsonl").exists()) == ([], False)


def test_a_dry_run_of_deploy_takes_every_flag_and_secret(cli, ids, monkeypatch):
    monkeypatch.setenv("GSMBOARD_SPACE_TOKEN", "hf_made_up")
    monkeypatch.setenv("GSMBOARD_OWNER_TOKEN", "made-up-" * 6)
    arguments = ["--dataset", "lab/kept", "--private", "--benchmark", "sums", "--owner", "ada", "--owner", "bo"]
    arguments += ["--benchmark", "crates"]
    shown = cli("deploy", "lab/board", *arguments, "--dry-run", "--include", "strong", "middling").stdout
    planned = ("lab/board", "lab/kept", "private", "sums", "ada", "strong", "middling", "HF_TOKEN", "OWNER_TOKEN")
    assert [text for text in planned if text not in shown] == []
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    assert "lab/board-results" in cli("deploy", "lab/board", "--share-my-token", "--dry-run").stdout


def test_a_dry_run_of_a_static_deploy_takes_every_flag(cli, ids, monkeypatch, small_site):
    monkeypatch.setenv("GSMBOARD_SPACE_TOKEN", "hf_made_up")
    arguments = ["deploy", "lab/board", "--static", "--dry-run", "--dataset", "lab/kept", "--benchmark", "sums"]
    arguments += ["--benchmark", "crates"]
    shown = cli(*arguments, "--private", "--responses", "--include", "strong", "middling").stdout
    planned = ("Static Space lab/board (private)", "lab/kept", "sums", "strong", "middling", "with the text")
    assert ([text for text in planned if text not in shown], "Secret" in shown) == ([], False)
    shown = cli(*arguments, "--no-responses", "--public-dataset").stdout
    assert "without the text" in shown and "lab/kept (public" in shown


def test_submit_takes_every_flag_and_opens_a_pull_request(cli, ids, hub, connected, tmp_path):
    dataset = hub.dataset("lab/kept")
    file = write_jsonl(tmp_path / "m.jsonl", ({"question": q.text, "said": q.response(True)} for q in questions(4)))
    arguments = ["submit", file, "--to", "lab/kept", "--model", "new", "--prompt", "ltm", "--benchmark", "crates"]
    assert "32 pairs" in cli(*arguments, "--column", "response=said", "--dry-run").stdout
    assert dataset.pull_requests == []
    cli(*arguments)
    assert "new (prompt least-to-most)" in dataset.pull_requests[0].description.lower()


def test_the_folder_and_hub_jobs_add_runs(online, hub, table, home, tmp_path):
    add_benchmark(home, 1)
    data = write_run(tmp_path / "predictions" / "near.jsonl", 1).read_bytes()
    online("ingest.folder", tmp_path / "predictions", "--benchmark", "crates", "--prompt", "cot")
    hub.dataset("lab/predictions", {"far.jsonl": data, "other.jsonl": data})
    choice = ["--revision", "main", "--include", "far*"]
    online("ingest.hub", "lab/predictions", *choice, "--benchmark", "crates", "--prompt", "ltm")
    assert sorted((row["model"], row["prompt"], row["asp"]) for row in table()) == [
        ("far", "ltm", 1),
        ("near", "cot", 1),
    ]


def test_the_published_job_adds_a_papers_figures(online, home, tmp_path):
    (folder := tmp_path / "figures").mkdir()
    (folder / "study.toml").write_text('source = "A study"\nbenchmark = "gsm-plus"\ngrader = "paper"\n')
    figures = {"model": "Printed", "gsm8k": 80, "gsm_plus": 60, "pdr": 25} | dict.fromkeys(KINDS[1:], 60)
    figures |= {"both_correct": 50, "seed_only": 30, "variant_only": 10, "both_wrong": 10}
    pd.DataFrame([figures]).to_csv(folder / "study-models.csv", index=False)
    online("ingest.published", folder, "--out", home / "published")
    row = Board().table().set_index("model").loc["Printed"]
    assert (row["source"], row["seed_accuracy"], row["asp"]) == ("published", approx(0.8), approx(0.5))
