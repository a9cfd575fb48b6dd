"""A run without its seeds is offered just those, and the filled file completes it."""

import csv
import json
import re

import pytest

from gsmboard import Board
from gsmboard.server.service import current_service
from tests.made_up import KINDS, add_benchmark, add_runs, questions, write_jsonl, write_run
from tests.ui.drawn import Page
from tests.ui.uploads import as_bytes

FILLED, ADD = "The filled file", "Add to the board"
VARIANTS = questions([1, 4], KINDS[1:3])
SEEDS = questions([1, 4], ["seed"])


@pytest.fixture
def at_home(home, monkeypatch):
    add_benchmark(home, 2, "another")
    add_benchmark(home)
    monkeypatch.setattr("gsmboard.ui.session.is_local", lambda: True)


def offered(page, label):
    return [json.loads(line) for line in page.download(label).splitlines()]


def filled(rows):
    right = {question.text: question.response(True) for question in questions(6)}
    return as_bytes(row | {"response": right[row["question"]]} for row in rows)


def test_a_preview_takes_its_filled_seeds_and_keeps_its_other_run(at_home):
    both = [*(q.row(model="half") for q in VARIANTS), *(q.row(model="whole") for q in questions(6))]
    page = Page("submit").upload(as_bytes(both)).sees("half lacks 2 seeds")
    rows = offered(page, "The 2 missing seeds")
    assert [row["question"] for row in rows] == [seed.text for seed in SEEDS]
    page.upload(filled(rows[:1]), label=FILLED).sees("half lacks 1 seed.")
    # The earlier preview is gone by now, and a change of a control grades the files again.
    page.set("Prompt", "ltm").press(ADD)
    found = {run.name: (run.record.prompt, run.record.coverage, run.record.supersedes) for run in Board().runs()}
    assert found == {"half": ("ltm", 2 / 48, []), "whole": (None, 1, [])}


def test_runs_and_report_offer_the_seeds_and_lead_to_their_upload(at_home, tmp_path):
    (half,) = add_runs(write_jsonl(tmp_path / "half.jsonl", (q.row() for q in VARIANTS)))
    for name in ("runs", "report"):
        page = Page(name, run=half.run_id).sees("half lacks 2 seeds")
        rows = offered(page, "missing seeds")
        assert [row["question"] for row in rows] == [seed.text for seed in SEEDS]
    submit = Page.at(re.search(r'href="([^"]*)">Complete this run', page.html)[1])
    submit.upload(filled(rows), label=FILLED).press(ADD).lacks("half lacks")
    (run,) = Board().runs()
    assert (run.name, run.record.coverage, run.record.supersedes) == ("half", 4 / 48, [half.run_id])


def test_seeds_alone_lack_their_variants_and_own_golds_are_asked_for(at_home, tmp_path):
    add_runs(write_jsonl(tmp_path / "seeds.jsonl", (q.row() for q in SEEDS)))
    add_runs(write_run(tmp_path / "own.jsonl", [9], kinds=KINDS[1:], own_gold=True))
    board = Board()
    variants, seeds = (list(board.missing_questions(board.find(name)).rows()) for name in ("seeds", "own"))
    assert {row["question"] for row in variants} == {q.text for q in questions([1, 4], KINDS[1:])}
    assert [(row["question"], row["gold"]) for row in seeds] == [(questions([9])[0].text, "")]
    answered = write_jsonl(tmp_path / "rest.jsonl", [seeds[0] | {"response": "#### 21", "gold": "21"}])
    assert [report.pairs for report in add_runs(answered, into="own")] == [8]


def test_a_visitor_gets_no_private_seed_and_cannot_complete_anothers_run(home, tmp_path, monkeypatch):
    add_benchmark(home)
    (half,) = add_runs(write_jsonl(tmp_path / "half.jsonl", (q.row() for q in VARIANTS)))
    monkeypatch.setenv("GSMBOARD_URL", "http://board.example")
    page = Page("submit", run=half.run_id).sees("lacks 2 seeds", "keeps the questions private", "Only its submitter")
    page.lacks("missing seeds")
    assert len(page.app.file_uploader) == 1 and b"Crate 4" not in page.sent


def test_a_visitor_completes_a_preview_within_one_upload_limit(home, monkeypatch):
    add_benchmark(home, name="gsm-plus-mini")
    monkeypatch.setenv("GSMBOARD_URL", "http://board.example")
    monkeypatch.setenv("GSMBOARD_MAX_UPLOAD_MB", "1")
    padding = b" " * 600_000
    page = Page("submit").upload(as_bytes(q.row() for q in VARIANTS) + padding)
    seeds = filled(offered(page, "missing seeds"))
    page.upload(seeds + padding, label=FILLED).sees("limit of 1 MB")
    page.upload(seeds).sees("4 both correct")
    assert current_service().board.runs() == []


def test_real_variants_are_completed_from_the_offered_seeds(cli, shared_data, monkeypatch):
    monkeypatch.setattr("gsmboard.ui.session.is_local", lambda: True)
    cli("benchmark", "add", shared_data / "benchmarks" / "gsm-plus-testmini.jsonl", "--name", "gsm-plus-mini")
    folder = shared_data / "predictions" / "llama-3.1-70b"
    page = Page("submit").upload((folder / "gsm-plus.csv").read_bytes(), "gsm-plus.csv")
    rows = offered(page.sees("lacks 226 seeds"), "missing seeds")
    with (folder / "gsm8k.csv").open() as file:
        responses = {row["question"]: row["answer"] for row in csv.DictReader(file)}
    page.upload(as_bytes(row | {"response": responses.get(row["question"], "")} for row in rows), label=FILLED)
    assert len(rows) == 226
    page.sees("Paired 138 pairs")
