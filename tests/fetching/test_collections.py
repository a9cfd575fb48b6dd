import csv

import pytest

from gsmboard.errors import GsmboardError
from gsmboard.fetching.collection import collections, fetch_command
from gsmboard.pipeline.labels import parse_labels
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.terms import CATEGORIES
from tests.fetching.authors_files import (
    SETS,
    StudyRun,
    gsm_plus_file,
    lines,
    symbolic_benchmark_file,
    symbolic_question,
)
from tests.fetching.github_stand_in import blob
from tests.made_up import KINDS, questions, write_benchmark


def test_the_papers_models_are_its_published_rows():
    paper = collections()["gsm-plus-paper"]
    (study,) = [study for study in open_catalog().studies() if study.name == paper.study]
    rows = {row["model"]: row for row in study.rows if row["track"] == "models" and not row["reference"]}
    assert sorted([*paper.models, *paper.left_out]) == sorted(rows)
    for name, model in paper.models.items():
        row = rows[name]
        assert (parse_labels(model.labels) | {"prompt": model.prompt}).items() <= row.items()
        assert model.accuracy == pytest.approx(100 * (row["seed_accuracy"] + 8 * row["variant_accuracy"]) / 9, abs=0.06)
        assert all(file.blob for file in model.files)


def test_the_2026_models_are_its_published_rows(shared_data):
    with (shared_data / "published" / "gsm-symbolic-2026.csv").open() as file:
        published = {row["model"] for row in csv.DictReader(file)}
    models = collections()["gsm-symbolic-2026"].models
    assert models.keys() == published
    assert parse_labels(models["gpt-oss-20b"].labels) == {"family": "gpt-oss", "parameters": 20e9, "kind": "open"}


def test_a_published_row_has_a_command_only_if_it_can_be_fetched():
    assert fetch_command("gsm-plus", "GPT-4") == "gsmboard fetch gsm-plus-paper --model GPT-4"
    assert fetch_command("gsm-symbolic-2026") == "gsmboard fetch gsm-symbolic-2026"
    for study, model in [("gsm-plus", "Human"), ("gsm-plus", "MAmmoTH-7B"), ("gsm-symbolic-2024", "GPT-4o")]:
        assert fetch_command(study, model) is None


@pytest.mark.parametrize(
    ("typed", "meant"), [("gpt4", "GPT-4"), ("gpt-3.5", "GPT-3.5-Turbo"), ("llama2_7b", "LLaMA-2-7B")]
)
def test_a_model_is_found_whatever_its_spelling(typed, meant):
    assert collections()["gsm-plus-paper"].model_named(typed) == meant


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ([], 2, "Name a collection"),
        (["paper"], 1, "There is no collection named 'paper'. Choose "),
        (["gsm-plus-paper", "--model", "claude"], 1, "no model named 'claude'. Choose from GPT-4, GPT-3.5-Turbo, "),
        (["gsm-plus-paper", "--model", "abel-7"], 1, "fits several models. Choose from Abel-7B and Abel-70B."),
        (["gsm-plus-paper", "--model", "mammoth-7b"], 1, "MAmmoTH-7B cannot be fetched: the authors released no"),
        (["--list"], 0, "40 more example runs"),
        (["--list"], 0, "Do not train on these responses."),
        (["gsm-plus-paper", "--list"], 0, "Without MetaMath-Mistral: "),
    ],
)
def test_names_are_listed_and_checked_without_a_request(cli, github, arguments, status, said):
    assert said in cli("fetch", *arguments, status=status).output
    assert github.asked == []


def test_a_faulty_data_file_is_named(offer, shipped):
    offer("mine", shipped("gsm-plus-paper") | {"commit": "main"})
    with pytest.raises(GsmboardError, match=r"mine\.toml: the collection cannot be read .*commit"):
        collections()


def is_right(question):
    """Of four seeds, the last is failed. Each seed's unanswerable variant is failed, and so is one more variant."""
    if question.kind == "seed":
        return question.seed < 3
    return question.kind not in ("critical_thinking", "digit_expansion")


@pytest.fixture
def paper(github, shipped, offer, tmp_path):
    """Offers the paper's collection with made-up files of four seeds, for these models."""

    def with_models(*names, variants=KINDS[1:], **changes):
        data = shipped("gsm-plus-paper")
        github.files[data["benchmark_file"]["path"]] = write_benchmark(tmp_path / "v0.jsonl", 4).read_bytes()
        data["models"] = {name: data["models"][name] | {"pairs": 32, "accuracy": 75} | changes for name in names}
        for name, model in data["models"].items():
            for file, kinds in zip(model["files"], (["seed"], variants), strict=True):
                github.files[file["path"]] = gsm_plus_file(name, questions(4, kinds), is_right)
        for file in (data["benchmark_file"], *(file for model in data["models"].values() for file in model["files"])):
            file.update(blob=blob(github.files[file["path"]]), size=len(github.files[file["path"]]))
        offer("gsm-plus-paper", data)

    return with_models


def test_the_papers_layouts_give_paired_runs_with_labels_and_ranks(cli, table, paper):
    names = ["GPT-4", "MetaMath-13B", "ToRA-7B", "SEGO-7B"]
    paper(*names)
    assert "on gsm-plus-v0: 36 responses, 32 pairs, seeds 75.0%" in cli("fetch", "gsm-plus-paper").stdout
    rows = {row["model"]: row for row in table("--benchmark", "gsm-plus-v0")}
    assert {name: [row[each] for each in CATEGORIES] for name, row in rows.items()} == {
        name: [18, 6, 6, 2] for name in names
    }
    tora = rows["ToRA-7B"]
    assert [tora[label] for label in ("kind", "family", "parameters", "prompt")] == ["math-tuned", "ToRA", 7e9, "pot"]
    assert tora["asp_low"] < tora["asp"] < tora["asp_high"]
    assert (tora["source"], tora["rank_best"]) == ("regraded", 1)


def test_seeds_that_the_variants_file_repeats_count_once(cli, paper):
    paper("GPT-4", variants=KINDS)
    assert "36 responses, 32 pairs" in cli("fetch", "gsm-plus-paper").stdout


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"variants": KINDS[1:5]}, "Its files gave 16 pairs, and the authors have 32."),
        ({"accuracy": 20}, "75.0% of its responses were graded right, and the authors have 20.0%."),
        ({"columns": {"question": "question", "response": "question"}}, "responses were graded right"),
        ({"columns": {"question": "question", "response": "answer"}}, "the benchmark's own solutions"),
        ({"columns": {"question": "question", "response": "reply"}}, "there is no column"),
    ],
)
def test_a_reading_that_is_not_the_authors_is_refused(cli, paper, home, changes, cause):
    paper("GPT-4", **changes)
    errors = cli("fetch", "gsm-plus-paper", status=1).stderr
    assert cause in errors
    assert open_catalog().runs() == []
    kept = home / "cache" / "fetched" / "gsm-plus-paper" / "results" / "gpt4.json"
    assert kept.exists()
    assert f"{kept} --model GPT-4 --benchmark gsm-plus-v0 --dry-run" in errors


def test_a_benchmark_that_is_misread_does_not_take_the_name(cli, paper):
    paper("GPT-4", pairs=64)
    assert "was read as 32 pairs, and should have 64" in cli("fetch", "gsm-plus-paper", status=1).stderr
    assert open_catalog().benchmarks.available() == {}


def test_the_2026_layout_gives_a_paired_run(cli, table, github, shipped, offer, tmp_path):
    run = StudyRun()
    run.ask("0000-gsm8k-00", symbolic_question(0)[0], None)  # It is asked again below.
    for template in range(3):
        for condition, instance in [("gsm8k", 0), *((condition, at) for condition in SETS for at in range(2))]:
            question, gold = symbolic_question(template, condition, instance)
            text = f"Adding them up. The final answer is {gold}."
            if condition == "p2":
                run.ask(f"{template:04}-p2-{instance:02}", question, "First we take the", "max_tokens")
            elif condition == "p1":  # A model without a stop word goes on to questions of its own.
                run.ask(f"{template:04}-p1-{instance:02}", question, f"{text}\n\nQ: What is 3 + 4?\nA: 7", "length")
            else:
                run.ask(f"{template:04}-{condition}-{instance:02}", question, text)
    run.ask("0000-noop-00", None, "A NoOp reply. The final answer is 5.")
    run.ask("0000-noop2-00", f"Some are small. {symbolic_question(0, 'symbolic')[0]}", "A NoOp reply.")
    github.files["runs/kimi-k3.1/requests.jsonl"] = lines(run.requests)
    github.files["runs/kimi-k3.1/raw.jsonl"] = lines(run.replies)
    data = shipped("gsm-symbolic-2026")
    data["models"]["kimi-k3.1"]["pairs"] = 18
    offer("gsm-symbolic-2026", data)

    # The Hub is out of reach here, and no response is downloaded before the benchmark is.
    assert "gsmboard benchmark add FOLDER" in cli("fetch", "gsm-symbolic-2026", "--model", "kimi", status=1).stderr
    assert [each.path for each in github.asked] == ["list"]
    (tmp_path / "sets").mkdir()
    for condition in SETS:
        (tmp_path / "sets" / f"GSM_{condition}.jsonl").write_bytes(symbolic_benchmark_file(condition, 3, 2))
    cli("benchmark", "add", tmp_path / "sets", "--name", "gsm-symbolic")

    assert "Do not train on these responses." in cli("fetch", "gsm-symbolic-2026", "--model", "kimi").stdout
    (row,) = table("--benchmark", "gsm-symbolic")
    assert (row["model"], [row[each] for each in CATEGORIES]) == ("kimi-k3.1", [12, 6, 0, 0])
    (stored,) = open_catalog().runs()
    assert (stored.record.settings, stored.record.doubts) == ({"max_tokens": 512, "shots": 2, "temperature": 0}, {})
    records = stored.records()
    assert (len(records), {record.tokens for record in records}) == (21, {7})
    assert [record for record in records if "NoOp" in record.response or "Q:" in record.question] == []


def test_the_authors_five_seed_files_have_the_pinned_hashes_and_their_known_counts(
    cli, table, github, shipped, offer, shared_data
):
    known = {"GPT-4": 1240, "MetaMath-13B": 934, "ToRA-7B": 890, "Abel-7B": 785, "SEGO-7B": 906}
    data = shipped("gsm-plus-paper") | {"benchmark": "gsm8k"}
    data["models"] = {name: data["models"][name] for name in known}
    for model in data["models"].values():
        seeds = model["files"][0]
        model.update(files=[seeds], pairs=0)
        del model["accuracy"]
        name = seeds["path"].rpartition("/")[2]
        github.files[seeds["path"]] = (shared_data / "predictions" / "gsm-plus-authors" / name).read_bytes()
    offer("gsm-plus-paper", data)
    cli("benchmark", "add", shared_data / "benchmarks" / "gsm8k-test.jsonl", "--name", "gsm8k")
    assert "Downloading 8.2 MB for 5 models." in cli("fetch", "gsm-plus-paper").stdout
    rows = {row["model"]: row for row in table("--benchmark", "gsm8k")}
    assert {name: row["items"] for name, row in rows.items()} == dict.fromkeys(known, 1319) | {"SEGO-7B": 1316}
    assert {name: row["accuracy"] * row["items"] for name, row in rows.items()} == pytest.approx(known, abs=3)
