"""The runs in results/."""

import json
import shutil

import pytest

import gsmboard
from gsmboard import Board
from gsmboard.pipeline import shipped
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.resources import RESULTS


def test_every_shipped_file_is_a_whole_regraded_run_below_gsm_plus(with_shipped, cli):
    before = sorted(RESULTS.rglob("*"))
    result = cli("table", "--format", "json")
    rows = json.loads(result.stdout)
    assert (rows[0]["model"], result.stderr) == ("GPT-4", "")
    graded = [row for row in rows if row["source"] != "published"]
    assert len(graded) == len(list((RESULTS / "predictions").glob("*.gz"))) > 0
    assert {(row["source"], row["coverage"], row["kind"]) for row in graded} == {("regraded", 1, "open")}
    settings = [run.record.settings for run in open_catalog().runs()]
    assert all("revision" in each and each.keys() & {"quantisation", "dtype"} for each in settings)
    assert sorted(RESULTS.rglob("*")) == before


def test_their_samples_are_in_the_order_of_drawing(with_shipped):
    board = Board()
    assert [board.samples.sorted_by(run_id) for run_id in board.table().query("samples > 1")["run_id"]] == [None] * 2


def test_a_run_of_the_study_has_its_step_labels_once_it_is_ingested(with_shipped):
    (report,) = gsmboard.ingest(RESULTS / "study" / "tiny-by-prm-2.jsonl.gz")
    (row,) = Board().table().query(f"run_id == '{report.run_id}'").itertuples()
    assert (row.benchmark, row.step, round(row.asp, 3), round(row.trace_error, 3)) == ("stories-200", 2, 0.576, 0.07)


def test_they_are_graded_once_and_cannot_be_changed(with_shipped, cli, monkeypatch):
    run = open_catalog().runs()[0]
    shipped._store.cache_clear()
    monkeypatch.setattr(shipped, "_grade", lambda *arguments: pytest.fail("graded again"))
    assert "ships with the board" in cli("remove", run.id, status=1).stderr


def test_a_users_run_stands_beside_them_on_their_benchmark(with_shipped, tmp_path):
    file = shutil.copy(RESULTS / "predictions" / "smollm2-360m-cot.jsonl.gz", tmp_path)
    (report,) = gsmboard.ingest(file, model="mine")
    row = Board().table().set_index("model").loc["mine"]
    assert (report.benchmark, report.pairs, row["rank_best"] >= 1) == ("stories-50", 400, True)


def test_a_shipped_run_cannot_be_completed(with_shipped, cli, home):
    run = open_catalog().runs()[0]
    error = cli("ingest", RESULTS / "predictions" / "smollm2-360m-ltm.jsonl.gz", "--into", run.id, status=1).stderr
    assert "ships with the board, and cannot be completed" in error and str(run.store.root) not in error
