"""`export --to`: a model card's metadata, and Every Eval Ever's files."""

import hashlib
import json
import shutil
from dataclasses import replace

import pytest
from huggingface_hub import ModelCard
from pytest import approx

from gsmboard import Board
from gsmboard.benchmarks.registry import BUILT_IN
from gsmboard.disk import OtherDataError
from gsmboard.errors import InputError
from gsmboard.publishing.evaluation import evaluation_of
from gsmboard.publishing.model_card import card_text, write
from gsmboard.scope import Scope
from tests import private
from tests.made_up import KINDS, add_benchmark, add_runs, mostly, questions, write_jsonl, write_run

CARD = """\
---
# Trained in Bergen.
language: [no]
model-index:
- name: Our model
  results:
  - task: {type: text-generation}
    dataset: {name: Reading, type: lab/reading, config: no}
    metrics:
    - {type: accuracy, value: 0.50, own_field: kept}
version: 1.10
---
# Our model

---
Blåbær.
"""


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """`tiny` has two samples, one failed request and tokens. `half` is partial, and has verdicts only."""
    folder = tmp_path_factory.mktemp("exports")
    add_benchmark(home := folder / "home", 12)
    rows = []
    for question in questions(12):
        for sample, share in enumerate((0.9, 0.8)):
            about = {"sample": sample, "tokens": 40 + question.seed, "finish_reason": "stop", "reward": share}
            rows.append(question.row(mostly(share)(question), settings={"temperature": 0.7, "shots": 0}, **about))
    rows[3] |= {"response": None, "error": "Timeout"}
    verdicts = [{"question": each.text, "correct": mostly(0.7)(each)} for each in questions(6)]
    differently = [each.row(settings={"shots": KINDS.index(each.kind)}, model="x") for each in questions(2, KINDS[:2])]
    add_runs([write_jsonl(folder / "tiny.jsonl", rows)], home=home, model="lab/tiny")
    add_runs([write_jsonl(folder / "half.jsonl", verdicts)], home=home)
    add_runs([write_jsonl(folder / "doubted.jsonl", differently)], home=home, model="doubted")
    add_runs([write_run(folder / "own.jsonl", range(50, 52), own_gold=True)], home=home)
    return home


@pytest.fixture
def board(store, monkeypatch):
    monkeypatch.setenv("GSMBOARD_HOME", str(store))
    return Board()


@pytest.fixture(scope="module")
def tiny(store):
    board = Board(store)
    return evaluation_of(board, board.find("lab/tiny"), Scope())


def results_in(card):
    return {result.metric_type: result for result in ModelCard(card).data.eval_results}


def test_a_card_has_the_tables_figures_and_says_which_are_open(cli, tiny, board, tmp_path):
    cli("export", "lab/tiny", "--to", "model-card", "--out", tmp_path)
    card = ModelCard.load(tmp_path / "README.md")
    row = tiny.overall
    results = results_in(card.content)
    assert card.data.model_name == "lab/tiny"
    assert {"asp", "pdr", "seed_accuracy", "variant_accuracy", "tokens", "cut_off", "repeat_asp"} <= results.keys()
    for metric, result in results.items():
        written = (result.metric_value, result.metric_args["low"], result.metric_args["high"])
        assert written == approx((row[metric], row[f"{metric}_low"], row[f"{metric}_high"]), abs=1e-6)
    assert results["asp"].metric_name == f"ASP (with unknown verdicts: {row['asp']:.1%} to {row['asp_max']:.1%})"
    assert results["seed_accuracy"].metric_name == "Seed accuracy"


def test_a_card_says_what_is_not_a_plain_full_result(cli, board):
    results = results_in(cli("export", "half", "--to", "model-card", "--without-critical-thinking").stdout)
    caveats = "partial: 48 of 108 questions; self-reported verdicts; without unanswerable variants"
    assert results["asp"].metric_name == f"ASP ({caveats})"
    assert results["pdr"].metric_name == f"PDR ({caveats}; too few solved seeds)"


def test_only_the_hubs_own_benchmark_gets_its_dataset_and_revision(tiny):
    def dataset(**facts):
        result = results_in(card_text(replace(tiny, benchmark=tiny.benchmark._replace(**facts))))["seed_accuracy"]
        return result.dataset_type, result.dataset_split, result.dataset_revision, result.metric_name

    mini = {"name": "gsm-plus-mini", "items": BUILT_IN["gsm-plus-mini"].items}
    downloaded = dataset(**mini, origin="qintongli/GSM-Plus at 3b708db")
    assert downloaded == ("qintongli/GSM-Plus", "testmini", "3b708db", "Seed accuracy")
    assert dataset(**mini, origin="saved at home.jsonl") == ("qintongli/GSM-Plus", "testmini", None, "Seed accuracy")
    assert dataset(name="gsm-plus") == ("custom", None, None, "Seed accuracy (a local version with 108 questions)")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_card_keeps_all_but_our_results_of_the_same_benchmark_and_scoring(tiny, line_end):
    card = CARD.replace("\n", line_end)
    first = card_text(tiny, card)
    before, after = card[: card.index("model-index")], card[card.index("version:") :]
    assert first.startswith(before) and first.endswith(after)
    assert all(kept in first for kept in ("config: no", "value: 0.50", "own_field: kept", "name: Our model"))
    assert card_text(tiny, first) == first

    by_vote = replace(tiny, scope=Scope(decoding="majority"), overall=tiny.overall | {"asp": 0.25})
    retrained = replace(tiny, overall=tiny.overall | {"asp": 0.125})
    # The Hub's library merges the results on one dataset when it saves a card.
    last = ModelCard(card_text(retrained, ModelCard(card_text(by_vote, first)).content))
    assert [result.metric_value for result in last.data.eval_results if result.metric_type == "asp"] == [0.25, 0.125]


def test_a_card_without_metadata_keeps_its_text_even_when_forced(tiny, tmp_path):
    (card := tmp_path / "README.md").write_text("# Tiny\n\nIt adds.\n")
    write(tiny, card, force=True)
    assert ModelCard.load(card).text == "# Tiny\n\nIt adds.\n"
    assert "asp" in results_in(card.read_text())


@pytest.mark.parametrize(
    "content", [b"---\na: [1\n---\n", b"---\n- a\n---\n", b"---\nmodel-index: 3\n---\n", b"---\n{a: 1}\n---\n", b"\xe5"]
)
def test_a_card_that_cannot_be_edited_is_left_as_it_is(tiny, tmp_path, content):
    (card := tmp_path / "README.md").write_bytes(content)
    with pytest.raises(InputError, match="left as it is"):
        write(tiny, card, force=True)
    assert card.read_bytes() == content


def test_a_file_that_is_no_card_stays_unless_forced(tiny, tmp_path):
    (out := tmp_path / "results.yaml").write_text("mine")
    with pytest.raises(OtherDataError):
        write(tiny, out, force=False)
    assert out.read_text() == "mine"
    write(tiny, out, force=True)
    write(tiny, out, force=False)
    assert out.read_text() == card_text(tiny)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("--to model-card", 2, "takes one run"),
        ("half own --to model-card", 2, "takes one run"),
        ("half --to model-card --format csv", 2, "Leave out --format"),
        ("half --organisation Lab", 2, "need --to every-eval-ever"),
        ("half --to every-eval-ever --out rows.jsonl", 2, "a folder"),
        ("GPT-4 --to model-card", 1, "published row"),
        ("doubted --to model-card", 1, "Ask both in the same way"),
        ("own --to every-eval-ever", 1, "on no benchmark"),
    ],
)
def test_what_cannot_be_exported_is_refused(cli, board, arguments, status, words):
    assert words in cli("export", *arguments.split(), status=status).stderr


def test_the_record_has_the_tables_figures_and_invents_no_facts(cli, table, board):
    record = json.loads(cli("export", "lab/tiny", "--to", "every-eval-ever").stdout)
    results = {result["evaluation_result_id"]: result for result in record["evaluation_results"]}
    rows = [row for row in table("--by", "perturbation") if row["model"] == "lab/tiny"]
    assert len(rows) == 8
    for row in rows:
        for metric in ("asp", "pdr", "tokens", "cut_off"):
            score = results[f"crates.{row['perturbation']}.{metric}"]["score_details"]
            interval = score["uncertainty"]["confidence_interval"]
            written = (score["score"], interval["lower"], interval["upper"])
            assert written == approx((row[metric], row[f"{metric}_low"], row[f"{metric}_high"]))
    assert results["crates.asp"]["generation_config"]["generation_args"] == {"temperature": 0.7}
    assert results["crates.pdr"]["metric_config"]["min_score"] == "-Infinity"
    assert record["source_metadata"]["source_organization_name"] == "unknown"
    assert set(record["model_info"]["additional_details"].values()) == {"unknown"}


def test_the_instances_ingest_to_the_same_figures(cli, table, board, store, home, tmp_path, monkeypatch):
    out = tmp_path / "datastore"
    for run, model_id in (("lab/tiny", "lab/a:b"), ("half", "lab/half")):
        cli("export", run, "--to", "every-eval-ever", "--out", out, "--benchmark", "crates", "--model-id", model_id)
    (record_path,) = out.glob("data/crates/lab/a_b/*.json")
    link = json.loads(record_path.read_text())["detailed_evaluation_results"]
    content = (out / link["file_path"]).read_bytes()
    assert (link["checksum"], link["total_rows"]) == (hashlib.sha256(content).hexdigest(), content.count(b"\n"))

    exported = [row for row in table() if row["model"] in ("lab/tiny", "half")]
    shutil.copytree(store / "benchmarks", home / "benchmarks")
    monkeypatch.setenv("GSMBOARD_HOME", str(home))
    add_runs([out])
    assert table() == exported


def test_your_own_benchmarks_text_goes_out_only_when_named(cli, board, tmp_path):
    arguments = ("export", "half", "--to", "every-eval-ever", "--out", out := tmp_path / "out")
    assert "--benchmark crates" in cli(*arguments).stderr
    (record,) = (path for path in out.rglob("*") if path.is_file())
    assert "pears" not in record.read_text()
    # The record would now point to the instances, so it is another file.
    assert "--force" in cli(*arguments, "--benchmark", "crates", status=1).stderr
    assert list(out.rglob("*.jsonl")) == []
    cli(*arguments, "--benchmark", "crates", "--force")
    assert "pears" in next(out.rglob("*.jsonl")).read_text()


def test_no_path_prompt_or_secret_goes_out(cli, home, tmp_path):
    add_benchmark(home, 6, "gsm-plus-mini")
    rows = [json.loads(line) for line in private.write_open_run(tmp_path).read_text().splitlines()]
    for row in rows:
        row["settings"]["shots_source"] = "zqxsetting"  # Other settings for the seeds would put the run in doubt.
        row["response"] = row.pop("zqxcolumn")
    add_runs([write_jsonl(tmp_path / "zqxfile.jsonl", rows)], benchmark="gsm-plus-mini")
    for to in ("every-eval-ever", "model-card"):
        cli("export", "tuned-7b", "--to", to, "--out", out := tmp_path / "out")
    assert sorted(path.suffix for path in out.rglob("*.*")) == [".json", ".jsonl", ".md"]
    assert private.markers_in(*private.files_under(out)) == set()
