"""What is kept on disk for speed never changes what a command prints."""

import os
import shutil
import subprocess
import sys

import pyarrow as pa

from gsmboard.board import kept_tables
from gsmboard.board.kept_tables import KeptTables
from gsmboard.store.catalog import Catalog
from tests.made_up import KINDS, add_benchmark, add_runs, mostly, write_run


def two_runs(home, folder):
    add_benchmark(home, 4)
    add_runs([write_run(folder / f"{name}.jsonl", 4, mostly(share)) for name, share in (("ada", 0.5), ("bo", 0.9))])


def test_kept_damaged_and_lost_tables_give_the_same_output(cli, home, tmp_path):
    two_runs(home, tmp_path)

    def outputs():
        return [cli(*command.split()).stdout for command in ("table --format csv", "compare ada bo", "report ada")]

    first = outputs()
    files = sorted((home / "cache" / "tables").iterdir())
    written = [file.stat().st_mtime_ns for file in files]
    assert files and outputs() == first
    assert [file.stat().st_mtime_ns for file in sorted(files[0].parent.iterdir())] == written
    for at, file in enumerate(files):
        file.write_bytes(file.read_bytes()[: at * 40])
    assert outputs() == first


def test_a_new_label_run_or_removal_shows_at_once(cli, table, home, tmp_path):
    two_runs(home, tmp_path)
    assert [row["model"] for row in table()] == ["bo", "ada"]
    cli("label", "ada", "--label", "eve")
    cli("remove", "bo")
    add_runs(write_run(tmp_path / "cy.jsonl", 4, kinds=KINDS[:2]))
    shown = table()
    assert {row["model"] for row in shown} == {"eve", "cy"}
    shutil.rmtree(home / "cache")
    assert table() == shown


def test_other_code_finds_nothing_and_the_oldest_tables_go(home, monkeypatch):
    home.mkdir()
    kept, rows = KeptTables(Catalog(home).store), pa.table({"score": [0.5]})
    kept.keep("first", rows)
    (file,) = (home / "cache" / "tables").iterdir()
    os.utime(file, (0, 0))
    monkeypatch.setattr(kept_tables, "_MOST_BYTES", 2 * file.stat().st_size)
    kept.keep("second", rows)
    kept.keep("third", rows)
    assert [kept.find(key) for key in ("first", "second", "third")] == [None, rows, rows]
    monkeypatch.setattr(kept_tables, "code_hash", lambda: "a later release")
    assert kept.find("third") is None


def test_a_known_table_loads_no_reader_grader_or_chart(cli, home, tmp_path):
    two_runs(home, tmp_path)
    cli("table")
    command = [sys.executable, "-X", "importtime", "-m", "gsmboard", "table"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    heavy = {"gsmboard.grading.extract", "gsmboard.formats.tools", "plotly", "streamlit", "huggingface_hub"}
    assert "ada" in result.stdout and "duckdb" in loaded
    assert not loaded & heavy
