"""A benchmark's file that was cut off, or lost."""

import pytest

from gsmboard.pipeline.edit import edit
from gsmboard.pipeline.shipped import open_catalog
from tests.made_up import add_benchmark, add_runs, write_benchmark, write_run


@pytest.fixture
def file(home, tmp_path):
    """The benchmark of two runs, which could fall back on their own gold, or on another benchmark."""
    add_benchmark(home, 2, "other")
    add_benchmark(home, 4)
    add_runs(write_run(tmp_path / "named.jsonl", 4, own_gold=True), benchmark="crates")
    add_runs(write_run(tmp_path / "chosen.jsonl", 4, own_gold=True))
    return home / "benchmarks" / "crates.parquet"


def stored(home):
    return {path: path.read_bytes() for path in home.rglob("*.*") if home / "cache" not in path.parents}


def test_every_command_names_a_cut_off_benchmark_and_changes_nothing(file, home, tmp_path, cli, table, caplog):
    rows = table()
    file.write_bytes(file.read_bytes()[:300])
    before, new = stored(home), write_run(tmp_path / "new.jsonl", 4, own_gold=True)
    refused = [("regrade",), ("regrade", "named"), ("ingest", new), ("ingest", new, "--benchmark", "crates")]
    refused += [("ingest", tmp_path / "named.jsonl"), ("export",), ("benchmark", "questions", "crates")]
    for command in (*refused, ("table", "--benchmark", "nothing")):
        caplog.clear()
        assert f"{file} is damaged" in cli(*command, status=1).stderr + caplog.text, command
    for command in (("table",), ("compare", "named", "chosen"), ("label", "named"), ("benchmark", "list")):
        caplog.clear()
        cli(*command)
        assert f"{file} is damaged" in caplog.text, command
    assert (stored(home), table()) == (before, rows)

    cli("benchmark", "add", write_benchmark(tmp_path / "again.jsonl", 4), "--name", "crates")
    assert "0 changed, 2 unchanged" in cli("regrade").stdout


def test_regrade_does_not_move_a_run_whose_benchmark_is_missing_unless_told_to(file, home, cli, table):
    file.unlink()
    before = stored(home)
    assert f"{file} is missing" in cli("regrade", status=1).stderr
    assert stored(home) == before
    cli("regrade", "--benchmark", "other")
    assert {row["benchmark"] for row in table()} == {"other"}


def test_regrade_keeps_a_named_benchmark_that_could_not_be_downloaded(home, tmp_path, cli, table):
    (report,) = add_runs(write_run(tmp_path / "m.jsonl", own_gold=True))
    edit(open_catalog(home).find(report.run_id), named_benchmark="gsm-plus")  # As earlier releases stored it.
    add_benchmark(home)
    assert "0 changed" in cli("regrade").stdout
    assert len(table("--benchmark", "gsm-plus")) == 1
