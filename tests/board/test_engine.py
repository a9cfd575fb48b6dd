"""What the views run on: its memory, its inputs, and the summaries that are kept of it."""

import subprocess
import sys
from contextlib import contextmanager

import duckdb
import pyarrow as pa
import pytest

import gsmboard
from gsmboard import Board, GsmboardError, Scope, disk
from gsmboard.board import engine, kept_tables
from tests.made_up import add_benchmark, mostly, write_run

SORT = "select max(place) from (select row_number() over (order by md5(range::varchar)) as place from range(2000000))"


@pytest.fixture
def run(home, tmp_path):
    add_benchmark(home)
    return gsmboard.ingest(write_run(tmp_path / "m.jsonl", right=mostly(0.7)))[0].run_id


def test_work_beyond_the_memory_limit_spills_and_what_cannot_gives_a_message(monkeypatch):
    monkeypatch.setattr(engine, "MEMORY_LIMIT", "80MB")
    small = engine.Engine()
    with small.cursor(Scope()) as cursor:
        assert cursor.sql(SORT).fetchall() == [(2_000_000,)]
    with pytest.raises(GsmboardError, match="not enough memory"), small.cursor(Scope()) as cursor:
        cursor.sql("select len(list(range)) from range(100000000)").fetchall()


def test_no_temporary_relation_has_a_views_name(run, monkeypatch):
    temporary, real = set(), engine.Engine.cursor

    @contextmanager
    def watched(*arguments):
        with real(*arguments) as cursor:
            yield cursor
            names = "select table_name from information_schema.tables where table_catalog = 'temp'"
            temporary.update(name for (name,) in cursor.sql(names).fetchall())

    monkeypatch.setattr(engine.Engine, "cursor", watched)
    board, scope = Board(), Scope(grader="paper")
    for frame in (board.table(scope), board.compare(run, run), board.items(run), board.sampling(run)):
        assert len(frame)
    assert "given_scores" in temporary
    assert temporary.isdisjoint([*engine.VIEWS, *engine.INPUTS])


@pytest.mark.parametrize("change", ["DuckDB", "view"])
def test_summaries_are_made_again_when_their_method_changes(run, home, monkeypatch, change):
    Board().table()
    before = {path.name for path in (home / "cache").glob("*.parquet")}
    if change == "DuckDB":
        monkeypatch.setattr(duckdb, "__version__", "99.0.0")
    else:
        monkeypatch.setitem(engine.SQL, "another", "-- A change.")
        monkeypatch.setattr(kept_tables, "code_hash", lambda: "of the changed view")
    Board().table()
    after = {path.name for path in (home / "cache").glob("*.parquet")}
    assert before
    assert after
    assert before.isdisjoint(after)


def test_older_files_may_lack_a_column_or_a_field(run, home):
    expected = Board().table()
    for folder, columns in (("runs", ["tokens", "step_rewards"]), ("scores", ["f1"]), ("benchmarks", ["skill"])):
        (path,) = (home / folder).glob("*.parquet")
        path.write_bytes(disk.parquet_bytes(disk.read_table(path).drop_columns(columns), disk.read_metadata(path)))
    path = home / "records" / f"{run}.json"
    path.write_bytes(disk.json_bytes({name: value for name, value in disk.read_json(path).items() if name != "step"}))
    board = Board()
    assert (board.table().equals(expected), board.warnings) == (True, [])
    assert board.responses(run)["tokens"].isna().sum() == len(board.find(run).records()) == 54


@pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit -v")
def test_an_ingest_under_a_low_ulimit_gives_a_message(tmp_path, home):
    file = write_run(tmp_path / "m.jsonl", own_gold=True)
    command = ["sh", "-c", 'ulimit -v 800000; exec "$@"', "sh", sys.executable, "-m", "gsmboard", "ingest", file]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stderr[:33], home.exists()) == (1, "Error: There is not enough memory", False)


def test_a_lack_of_memory_is_not_taken_for_damage(run, home, tmp_path, cli, monkeypatch):
    def fail(*arguments, **options):
        raise pa.ArrowMemoryError("malloc of size 64 failed")

    before = sorted(home.rglob("*"))
    monkeypatch.setattr(disk.pq, "ParquetFile", fail)
    assert "not enough memory" in cli("ingest", tmp_path / "m.jsonl", status=1).stderr
    assert sorted(home.rglob("*")) == before


def test_the_grader_is_a_public_name():
    assert "Grader" in gsmboard.__all__
    assert gsmboard.Grader().grade("So she pays $1,200.", "1200").correct
