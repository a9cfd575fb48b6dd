"""Removing, regrading, and grading on many workers."""

import json

import pyarrow.compute as pc
import pytest
from distributed import LocalCluster

from gsmboard import disk
from gsmboard.pipeline import workers
from gsmboard.pipeline.edit import edit
from gsmboard.pipeline.shipped import open_catalog
from tests.made_up import KINDS, add_benchmark, add_runs, mostly, write_run


def test_a_removal_can_be_undone(home, tmp_path, cli, table):
    add_benchmark(home)
    add_runs(write_run(tmp_path / "m.jsonl"))
    before = table()
    assert "--undo" in cli("remove", "m").stdout
    assert table() == []
    assert before[0]["run_id"] in cli("remove", "--undo").stdout
    cli("remove", "--undo", "m")
    assert table() == before


def test_removing_a_completed_run_does_not_bring_back_its_old_version(home, tmp_path, cli, table):
    add_benchmark(home)
    add_runs(write_run(tmp_path / "m.jsonl", kinds=KINDS[1:]))
    add_runs(write_run(tmp_path / "seeds.jsonl", kinds=KINDS[:1]), into="m")
    cli("remove", "m")
    assert table() == []


def test_regrade_applies_a_new_benchmark_to_rows_that_were_left_out(home, tmp_path, cli, table):
    add_benchmark(home, 2, "small")
    add_runs(write_run(tmp_path / "free.jsonl", right=lambda question: question.seed < 2))
    add_runs(write_run(tmp_path / "pinned.jsonl"), benchmark="small")
    before = table()
    add_benchmark(home, 6, "large")
    assert "1 would change" in cli("regrade", "--dry-run").stdout
    assert table() == before
    text = cli("regrade").stdout
    assert all(part in text for part in ("small -> large", "pairs 16 -> 48", "asp 100.00% -> 33.33%"))
    assert {row["model"]: row["pairs"] for row in table()} == {"free": 48, "pinned": 16}
    assert {row["run_id"] for row in table()} == {row["run_id"] for row in before}
    assert "0 changed" in cli("regrade").stdout


def test_regrade_reports_the_verdicts_that_a_new_grader_changes(home, tmp_path, cli, table):
    add_benchmark(home)
    add_runs(write_run(tmp_path / "m.jsonl"))
    (run,) = open_catalog().runs()
    # What an earlier grader that knew no abstention would have stored.
    scores = disk.read_table(path := run.store.scores_path(run.record))
    earlier = pc.if_else(pc.equal(scores["gold"], "None"), 0.0, scores["score"])
    scores = scores.set_column(scores.schema.get_field_index("score"), "score", earlier)
    disk.write_bytes(path.with_name(f"{run.id}_{run.record.benchmark_hash}_g0-1.parquet"), disk.parquet_bytes(scores))
    path.unlink()
    edit(run, grader_version="0")
    assert table()[0]["asp"] == 1
    (change,) = json.loads(cli("regrade", "--json").stdout)
    assert (change["to_right"], change["to_wrong"], change["before"]["asp"], change["after"]["asp"]) == (6, 0, 7 / 8, 1)
    assert list(run.store.scores.iterdir()) == [path]


@pytest.fixture
def folder(tmp_path):
    for number in range(3):
        write_run(tmp_path / "all" / f"m{number}.jsonl", right=mostly(0.3 * (number + 1)))
    program = "def solution():\n    return 10 + 2"
    write_run(tmp_path / "all" / "split" / "seeds.jsonl", kinds=KINDS[:1], response=program)
    write_run(tmp_path / "all" / "split" / "variants.jsonl", kinds=KINDS[1:])
    return tmp_path / "all"


def test_every_core_and_a_dask_cluster_give_the_runs_of_one_process(folder, tmp_path, monkeypatch, cli, table):
    def board_after(name, *options):
        monkeypatch.setenv("GSMBOARD_HOME", str(tmp_path / name))
        add_benchmark(tmp_path / name)
        cli("ingest", folder, *options)
        assert "0 changed, 4 unchanged" in cli("regrade", *options).stdout
        return table("--by", "perturbation")

    alone = board_after("alone")
    assert next(row["seed_accuracy"] for row in alone if row["model"] == "split") == pytest.approx(1 / 6)
    monkeypatch.setattr(workers, "_FEWEST_BYTES", 0)
    assert board_after("cores") == alone
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        assert board_after("dask", "--scheduler", cluster.scheduler_address) == alone
        assert cluster.scheduler.n_tasks >= 5 + 4 + 4
        (folder / "m9.jsonl").write_text('{"question": "cut')
        assert "m9.jsonl, line 1" in cli("ingest", folder, "--scheduler", cluster.scheduler_address, status=1).stderr
