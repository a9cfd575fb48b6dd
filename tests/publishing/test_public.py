"""A run's public copy has its id and its figures, wherever it goes."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gsmboard import Board, Scope
from gsmboard.benchmarks.layouts import read_benchmark
from gsmboard.formats.settings import public_value
from gsmboard.generate.recognising import is_generated
from gsmboard.generate.stories import story_rows
from gsmboard.hub.repo import Repo
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.publishing.consent import Consent
from gsmboard.publishing.mirror import Mirror
from gsmboard.publishing.public import public_record, public_run
from gsmboard.publishing.view import PublicCatalog
from gsmboard.wording import without_folders
from tests.examples import examples_of
from tests.made_up import add_benchmark, add_runs, mostly, questions, write_jsonl, write_run
from tests.private import HOLDOUT, OPEN_RUN_OPTIONS, WRAPPER, files_under, markers_in, plant, sent_to, unpacked

FIXTURES = Path(__file__).parents[1] / "fixtures"
DATASET = "ada/board-results"
NAMES = ["prompt", "family", "base_model", "submitter", "doubts", "unknown_causes", "source", "grader_version"]
ATTEMPTS = {
    "right": lambda question: {"response": question.response(True)},
    "wrong": lambda question: {"response": "It comes to 3.\n#### 3"},
    "failed": lambda question: {"response": None, "error": "zqxhost is down"},
    "error": lambda question: {"response": "Error code: 429 - rate limit of zqxhost"},
    "cut off": lambda question: {"response": "First we add the", "finish_reason": "length"},
}


def figures(board, by=None, **scope):
    rows = board.table(Scope(**scope), by).query("source != 'published'")
    return rows.drop(columns=NAMES).reset_index(drop=True)


def pulled(folder):
    Mirror(Repo(DATASET, "dataset"), catalog := open_catalog(folder)).pull()
    return catalog


def rows_with(attempts, is_wrapped, echoes_prompt):
    rows = []
    for question, kinds in zip(questions(2), [["right"], *attempts], strict=True):
        asked = WRAPPER.format(question.text) if is_wrapped else question.text
        for sample, kind in enumerate(kinds):
            row = question.row(own_gold=True)
            row |= {"question": asked, "sample": sample, "reward": sample / 4} | ATTEMPTS[kind](question)
            if echoes_prompt and kind in ("right", "wrong", "cut off"):
                row["response"] = f"{asked}\n{row['response']}"
            rows.append(row)
    return rows


@pytest.mark.parametrize("has_benchmark", [True, False])
def test_a_copy_has_the_runs_figures_also_without_text_or_graded_again(tmp_path, has_benchmark):
    samples = st.lists(st.sampled_from(list(ATTEMPTS)), min_size=1, max_size=3)
    benchmark = add_benchmark(tmp_path / "own", 2) if has_benchmark else None
    own, graded_again = open_catalog(tmp_path / "own"), open_catalog(tmp_path / "again")
    if benchmark:
        graded_again.benchmarks.add(benchmark)
    for number, attempts in enumerate(examples_of(st.lists(samples, min_size=17, max_size=17), 6)):
        rows = rows_with(attempts, is_wrapped=has_benchmark, echoes_prompt=has_benchmark and number % 2 == 1)
        (report,) = add_runs(rows, model=f"case {number}", home=tmp_path / "own")
        public = public_run(own.store.new_run(report.run_id), benchmark).to_store()
        assert "zqxhost" not in markers_in(bytes(public.evidence), public.scores)
        graded_again.store.add([public])
        graded_again.store.drop_scores(report.run_id)
    views = [PublicCatalog(own, Consent(own, named)) for named in ([], ["crates", "self-reported"])]
    for scope in ({}, {"decoding": "majority"}, {"decoding": "best-of-n", "grader": "paper"}):
        expected = figures(Board(own), **scope)
        assert len(expected) == 6
        for copy in (graded_again, *views):
            pd.testing.assert_frame_equal(figures(Board(copy), **scope), expected)


def test_a_prompt_that_was_saved_before_each_response_stays_behind_and_answers_stay_marked(home, tmp_path):
    add_benchmark(home)
    rows = [each.row() | {"response": f"{WRAPPER.format(each.text)}\n{each.response(True)}"} for each in questions(6)]
    (report,) = add_runs(write_jsonl(tmp_path / "m.jsonl", rows))
    shown = Board(PublicCatalog(own := open_catalog(), Consent(own, ["crates"]))).responses(report.run_id)
    assert markers_in(shown.to_csv()) == set()
    first = shown.iloc[0]
    assert first["response"][first["span_start"] : first["span_end"]] == first["answer"] == "12"


def test_a_deployed_or_submitted_run_keeps_its_id_and_figures(cli, command, hub, tmp_path):
    tuned, *_ = plant(cli, tmp_path)
    own = {by: figures(Board(), by) for by in (None, "perturbation")}
    named = ["--benchmark", "holdout", "--benchmark", "self-reported"]
    command("deploy", "ada/board", *named, "--include", "held", "own")
    command("submit", tuned, "--to", DATASET, *OPEN_RUN_OPTIONS)
    hub.repos["dataset", DATASET].merge()
    command("deploy", "ada/board")
    catalog = pulled(tmp_path / "space")
    for by, expected in own.items():
        pd.testing.assert_frame_equal(figures(Board(catalog), by), expected)
    shutil.rmtree(catalog.store.scores)  # As after an upgrade.
    pd.testing.assert_frame_equal(figures(Board(catalog.store.root)), own[None])
    assert "asked differently" in catalog.find("tuned-7b").record.doubts


def test_an_edit_through_the_dataset_sends_nothing_private_and_loses_nothing_here(cli, command, hub, tmp_path):
    plant(cli, tmp_path)
    before = open_catalog().find("tuned-7b").record
    command("deploy", "ada/board", "--include", "tuned-7b")
    command("label", "tuned-7b", "--kind", "open", GSMBOARD_DATASET=DATASET, GSMBOARD_HOME=tmp_path / "elsewhere")
    command("label", "tuned-7b", "--parameters", "7B", GSMBOARD_DATASET=DATASET)
    assert vars(open_catalog().find("tuned-7b").record) == vars(before) | {"kind": "open", "parameters": 7e9}
    assert markers_in(*sent_to(hub)) == set()


def test_a_run_that_moves_to_another_benchmark_takes_its_rows_along_if_that_one_is_named(command, hub, home, tmp_path):
    add_benchmark(home, 3, "few")
    add_runs(write_run(tmp_path / "m.jsonl", right=mostly(0.6)), benchmark="few")
    command("deploy", "ada/board", "--benchmark", "few", "--include", "m")
    space = pulled(tmp_path / "space")
    add_benchmark(home, 6, "all")
    command("regrade", "m", "--benchmark", "all", GSMBOARD_DATASET=DATASET)
    for catalog in (pulled(space.store.root), pulled(tmp_path / "new")):
        pd.testing.assert_frame_equal(figures(Board(catalog)), figures(Board()))
    assert list(figures(Board())["pairs"]) == [48]


def test_regrading_does_not_publish_a_benchmark_that_it_only_finds_here(command, hub, home, tmp_path):
    add_runs(write_run(tmp_path / "m.jsonl", own_gold=True))
    command("deploy", "ada/board", "--benchmark", "self-reported", "--include", "m")
    add_benchmark(home, 9)
    assert "--benchmark crates" in command("regrade", GSMBOARD_DATASET=DATASET, status=1).stderr
    assert not any("crates" in path for path in hub.repos["dataset", DATASET].files)


def test_a_dataset_of_an_earlier_release_opens_and_can_be_published_afresh(command, hub, home, tmp_path):
    old = shutil.copytree(FIXTURES / "store-1", tmp_path / "old")  # It was uploaded as it lay.
    stored = (path for path in old.glob("*/*") if path.parent.name in ("benchmarks", "records", "runs", "scores"))
    hub.dataset(DATASET, {path.relative_to(old).as_posix(): path.read_bytes() for path in stored})
    expected = figures(Board(old))
    assert len(expected) > 1
    pd.testing.assert_frame_equal(figures(Board(pulled(tmp_path / "space"))), expected)

    # The changelog's steps.
    command("remove", "--undo", GSMBOARD_DATASET=DATASET)
    hub.repos.clear()
    named = [f"--benchmark={name}" for name in (*open_catalog().benchmarks.available(), "self-reported")]
    command("deploy", "ada/board", *named, "--include", *expected["run_id"])
    afresh = pulled(tmp_path / "afresh")
    pd.testing.assert_frame_equal(figures(Board(afresh)), expected)
    assert all(run.record.is_public_copy for run in afresh.runs())


def test_a_doubt_of_an_earlier_release_is_shown_without_what_it_quoted(cli, home, tmp_path):
    add_benchmark(home)
    (report,) = add_runs(write_run(tmp_path / "m.jsonl"))
    path = home / "records" / f"{report.run_id}.json"
    old = {"grader_version": "2", "doubts": {"asked differently": "One is asked as 'zqxwrapper'.", "x": "zqxquote"}}
    path.write_text(json.dumps(json.loads(path.read_text()) | old))
    shown = [cli("table", "--format", form).stdout for form in ("markdown", "csv", "json", "latex", "text")]
    assert markers_in(*shown) == set() and "had a doubt (asked differently)" in shown[1]
    assert public_record(once := public_record(open_catalog().find("m").record)) == once


def test_a_site_says_what_it_left_out_and_clears_what_a_killed_one_left(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("gsmboard.store.catalog.Catalog.studies", lambda self: [])  # Their reports take time.
    plant(cli, tmp_path)
    (left := tmp_path / "www" / ".building-1" / "questions").mkdir(parents=True)
    (left / "a.js").write_text("zqxholdout")
    said = cli("site", "--out", tmp_path / "www").stdout
    assert "--benchmark holdout --benchmark self-reported" in said
    assert markers_in(*files_under(tmp_path / "www")).isdisjoint(HOLDOUT)


def test_a_view_outlives_its_cache(home, tmp_path):
    add_benchmark(home)
    add_runs(write_run(tmp_path / "m.jsonl", right=mostly(0.6)))
    board = Board(PublicCatalog(own := open_catalog(), Consent(own, ["crates"])))
    before = figures(board)
    shutil.rmtree(own.store.cache)
    pd.testing.assert_frame_equal(figures(board), before)
    assert len(board.responses("m")) == 54


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        *((name, name) for name in ("org/model", "hf/org/model", "a / b", "gpt-4o (1/2)", "org__model")),
        ("/home/Ada Byron/runs/tuned", "tuned"),
        ("vllm//data/tuned", "tuned"),
        ("C:\\Users\\ada\\tuned", "tuned"),
        ("\\\\server\\share\\tuned", "tuned"),
        ("s3://bucket/runs/tuned", "tuned"),
        ("__home__ada__tuned", "tuned"),
        ("~ada/tuned (temperature 0)", "tuned (temperature 0)"),
        ("pretrained=/home/ada/tuned", "pretrained=tuned"),
    ],
)
def test_a_name_loses_its_folders(name, shown):
    assert without_folders(name) == shown


def test_well_known_settings_are_shown():
    known = ["train", "torch.bfloat16", "Q4_K_M", "high", "deepinfra/fp8", "step143000", "93b5b3758d9d", 0.7, True]
    assert public_value(known) == known


@given(st.text(max_size=30))
def test_a_setting_with_an_unknown_word_is_withheld_once(text):
    withheld = public_value(f"{text} acme")
    assert "acme" not in withheld and public_value(withheld) == withheld


@pytest.mark.parametrize("difficulty", ["easy", "medium", "hard"])
def test_only_untouched_generated_stories_count_as_generated(tmp_path, difficulty):
    rows = list(story_rows(60, 4711, difficulty))
    assert is_generated(read_benchmark(write_jsonl(tmp_path / "fresh.jsonl", rows), "fresh")[0])
    rows[7]["question"] += " Acme"
    assert not is_generated(read_benchmark(write_jsonl(tmp_path / "edited.jsonl", rows), "edited")[0])


def test_the_known_leaks_are_closed(command, hub, shared_data, tmp_path, monkeypatch):
    monkeypatch.setattr("gsmboard.store.catalog.Catalog.studies", lambda self: [])  # Their reports take time.
    monkeypatch.chdir(shared_data / "defaults")
    command("benchmark", "add", "fresh.jsonl.gz", "--name", "fresh")
    (mixed,) = add_runs("mixed.jsonl.gz")
    command("benchmark", "add", "internal-holdout.jsonl.gz", "--name", "internal-holdout")
    for name in ("local-path", "wrapped", "priv-out"):
        command("ingest", f"{name}.jsonl.gz")
    command("deploy", "ada/board", "--static", "--include", mixed.run_id, "acme-7b", "wrapped")
    command("deploy", "ada/board", "--static", "--include", "pm", status=1)
    command("submit", "priv-out.jsonl.gz", "--to", DATASET, status=1)
    command("submit", "mixed.jsonl.gz", "--to", DATASET, status=1)
    command("submit", "mixed.jsonl.gz", "--to", DATASET, "--prompt", "x", "--benchmark", "fresh")
    command("submit", "wrapped.jsonl.gz", "--to", DATASET, "--prompt", "x")
    command("site", "--out", tmp_path / "www")
    everything = b"".join(map(unpacked, sent_to(hub) + files_under(tmp_path / "www")))
    assert [word for word in (b"PRIVATEQ", b"PRIVATEWRAP", b"quibble", b"MADEUPKEY") if word in everything] == []
    assert len(pulled(tmp_path / "space").find("m").records()) == 360
