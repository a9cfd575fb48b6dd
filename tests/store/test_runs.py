"""The store under kills, full disks, damage and crowds."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

import gsmboard
from gsmboard import Board, Scope, disk
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.reports import tables
from tests.made_up import add_benchmark, add_runs, mostly, write_run

ROOT = Path(__file__).resolve().parents[2]

# Forks a writer for each step of storing two runs, which is killed there for real.
KILLER = """
import os, signal, sys
from pathlib import Path
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.store.runs import Store
from gsmboard.pipeline.read import Options
from gsmboard.pipeline.commit import commit
from gsmboard.pipeline.stages import prepare

folder = Path(sys.argv[1])
prepared = prepare([folder / "a.jsonl", folder / "b.jsonl"], open_catalog(), Options())
for step in range(100):
    if (child := os.fork()) == 0:
        steps = iter(range(100))
        def dying(real):
            def call(*arguments):
                if next(steps) == step:
                    os.kill(os.getpid(), signal.SIGKILL)
                return real(*arguments)
            return call
        os.fsync, os.replace = dying(os.fsync), dying(os.replace)
        commit(prepared, Store(folder / "killed" / f"{step:02}"))
        os._exit(0)
    if os.waitpid(child, 0)[1] == 0:
        break
"""


@pytest.fixture
def two_runs(home, tmp_path):
    add_benchmark(home)
    reports = add_runs([write_run(tmp_path / "a.jsonl"), write_run(tmp_path / "b.jsonl", right=mostly(0.5))])
    return open_catalog().store, reports[0].run_id


def models(board):
    return list(board.table().query("source != 'published'")["model"])


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs fork and SIGKILL")
def test_a_kill_at_any_step_leaves_whole_runs_and_the_next_ingest_finishes(two_runs, home, tmp_path):
    subprocess.run([sys.executable, "-W", "ignore", "-c", KILLER, tmp_path], check=True, cwd=ROOT)
    whole = {run.id: run.records() for run in open_catalog().runs()}
    found = []
    for store in sorted((tmp_path / "killed").iterdir()):
        catalog = open_catalog(store)
        assert all(run.records() == whole[run.id] and catalog.scores(run) for run in catalog.runs())
        assert catalog.warnings == []
        found.append(len(catalog.runs()))
    assert (found[0], found[-1], set(found)) == (0, 2, {0, 1, 2})
    shutil.copytree(home / "benchmarks", (store := tmp_path / "killed" / "07") / "benchmarks")
    gsmboard.ingest([tmp_path / "a.jsonl", tmp_path / "b.jsonl"], home=store)
    assert Board(store).table().equals(Board().table())


def test_a_disk_that_fills_at_any_step_stores_nothing(home, tmp_path, monkeypatch, cli):
    add_benchmark(home)
    files = write_run(tmp_path / "a.jsonl"), write_run(tmp_path / "b.jsonl", right=mostly(0.5))
    real = Path.replace
    for room in range(6):  # Evidence, scores and a record for each run.
        written = count()

        def replace(path, target, written=written, room=room):
            if next(written) >= room:
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(path, target)

        monkeypatch.setattr(Path, "replace", replace)
        assert "No space left" in cli("ingest", *files, status=1).stderr
        assert [path.name for path in home.rglob("*.*") if path.name != ".lock"] == ["crates.parquet"]


def test_ingests_at_once_all_land(home, tmp_path):
    add_benchmark(home)
    files = [write_run(tmp_path / f"m{number}.jsonl", right=mostly(number / 4)) for number in (1, 2, 2, 3)]
    command = [sys.executable, "-m", "gsmboard", "ingest", "--json"]
    running = [subprocess.Popen([*command, file], stdout=subprocess.PIPE, cwd=ROOT) for file in files]
    statuses = sorted(json.loads(process.communicate()[0])[0]["status"] for process in running)
    assert (statuses, models(Board())) == (["added", "added", "added", "unchanged"], ["m3", "m2", "m1"])


def test_twenty_threads_get_the_numbers_that_one_gets(two_runs, home, many_duckdb_threads):
    views = [(Scope(grader=grader), by) for grader in ("default", "paper") for by in (None, "perturbation")]
    expected = [tables.records(Board().table(scope, by=by)) for scope, by in views]
    shutil.rmtree(home / "cache")
    board = Board()
    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(lambda view: tables.records(board.table(view[0], by=view[1])), views * 5)) == expected * 5


def flip(data):
    return data[:200] + bytes(byte ^ 0xFF for byte in data[200:260]) + data[260:]


@pytest.mark.parametrize(
    ("part", "damage"),
    [
        ("evidence_path", lambda data: data[: len(data) // 2]),
        ("evidence_path", flip),
        ("record_path", lambda data: data[:50]),
        ("record_path", lambda data: b"[]"),
        ("record_path", lambda data: data.replace(b'"step": null', b'"step": "x"')),
    ],
)
def test_a_damaged_run_is_named_left_alone_and_mended_by_ingesting_it_again(two_runs, tmp_path, caplog, part, damage):
    store, run_id = two_runs
    board, path = Board(), getattr(store, part)(run_id)
    assert models(board) == ["a", "b"]
    path.write_bytes(damaged := damage(path.read_bytes()))
    for reader in (board, Board()):
        assert models(reader) == ["b"]
        assert str(path) in reader.warnings[0]
    assert str(path) in caplog.text
    assert path.read_bytes() == damaged
    gsmboard.ingest(tmp_path / "a.jsonl")
    assert (models(board), board.warnings) == (["a", "b"], [])
    assert path.with_name(f"{path.name}.damaged").read_bytes() == damaged


def test_a_damaged_run_file_is_named_even_without_its_record(two_runs):
    (two_runs[0].runs / "stray.parquet").write_bytes(b"PAR1")
    board = Board()
    assert (models(board), "stray.parquet is damaged" in board.warnings[0]) == (["a", "b"], True)


def test_a_run_from_a_later_release_is_named_on_standard_error_and_never_replaced(home, tmp_path, monkeypatch, cli):
    add_benchmark(home)
    with monkeypatch.context() as later:
        later.setattr(disk, "FORMAT_VERSION", disk.FORMAT_VERSION + 1)
        (report,) = add_runs(write_run(tmp_path / "later.jsonl"))
    before = {path: path.read_bytes() for path in home.rglob(f"{report.run_id}*")}
    add_runs(write_run(tmp_path / "now.jsonl"))
    result = subprocess.run([sys.executable, "-m", "gsmboard", "table"], capture_output=True, text=True, cwd=ROOT)
    assert (result.returncode, "now " in result.stdout, "later " in result.stdout) == (0, True, False)
    assert f"{report.run_id}.json has format version 2" in result.stderr
    assert "Upgrade gsmboard" in cli("ingest", tmp_path / "later.jsonl", status=1).stderr
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize("damage", [os.unlink, lambda path: path.write_bytes(flip(path.read_bytes()))])
def test_what_is_derived_is_rebuilt(two_runs, home, damage):
    expected = Board().table()
    for path in [*(home / "scores").iterdir(), *(home / "cache").rglob("*.parquet")]:
        damage(path)
    board = Board()
    assert board.table().equals(expected)
    assert board.warnings == []


def test_a_store_may_lie_in_a_folder_with_an_odd_name(tmp_path):
    home = tmp_path / "it's [1] run_id=x *"
    gsmboard.ingest(write_run(tmp_path / "m.jsonl", own_gold=True), home=home)
    assert models(Board(home)) == ["m"]


def test_no_secret_reaches_the_store_or_the_output(home, tmp_path, cli):
    add_benchmark(home)
    key = "sk-" + "a1b2c3d4" * 4
    file = write_run(tmp_path / "m.jsonl", api_key=key, settings={"api_key": key, "temperature": 0.5})
    assert key not in cli("ingest", file, "--json").output
    (run,) = open_catalog().runs()
    assert run.record.settings == {"temperature": 0.5}
    assert key not in f"{run.record} {run.records()}"
