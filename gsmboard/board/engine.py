"""One in-memory DuckDB, and a cursor that sees the views under one scope."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from gsmboard import scoring
from gsmboard.benchmarks import Benchmark
from gsmboard.perturbations import PERSPECTIVES
from gsmboard.published import CATEGORIES
from gsmboard.resources import PACKAGE
from gsmboard.scope import Scope

Cursor = duckdb.DuckDBPyConnection

# In the order in which they build on each other.
VIEWS = (
    "parts",
    "samples",
    "decoded_samples",
    "item_scores",
    "pairs",
    "seed_counts",
    "pair_metrics",
    "item_metrics",
    "metrics",
    "published_metrics",
    "leaderboard",
)
SQL = {name: (PACKAGE / "views" / f"{name}.sql").read_text() for name in ("_macros", *VIEWS)}


def _schema(text: Sequence[str], **others: pa.DataType) -> pa.Schema:
    return pa.schema([*((name, pa.string()) for name in text), *others.items()])


_ABOUT = ("run_id", "model", "prompt", "benchmark", "grader", "kind", "family", "base_model")
# The relations that the views start from. Each cursor fills them for its own scope.
BASES = {
    "scores": scoring.SCHEMA,
    "runs": _schema(
        (*_ABOUT, "source", "benchmark_hash", "grader_version", "submitter", "added"),
        parameters=pa.float64(),
        step=pa.int64(),
        coverage=pa.float64(),
        verified=pa.bool_(),
        preview=pa.bool_(),
    ),
    "published": _schema(
        (*_ABOUT, "study", "track", "flaws"),
        reference=pa.bool_(),
        seeds=pa.int64(),
        **dict.fromkeys(("parameters", "seed_accuracy", "variant_accuracy", "pdr", *CATEGORIES), pa.float64()),
    ),
    "published_accuracies": _schema(("run_id", "perturbation"), accuracy=pa.float64()),
    "perspectives": _schema(("perturbation", "perspective")),
    "scope_perturbations": _schema(("perturbation",)),
}


class Engine:
    def __init__(self) -> None:
        self._database = duckdb.connect(
            config={"autoinstall_known_extensions": False, "memory_limit": "1GB", "temp_directory": ""}
        )
        self._database.execute(SQL["_macros"])
        perspectives = [{"perturbation": name, "perspective": group} for name, group in PERSPECTIVES.items()]
        rows = {"perspectives": perspectives, "scope_perturbations": perspectives}
        for name, schema in BASES.items():
            self._database.from_arrow(pa.Table.from_pylist(rows.get(name, []), schema)).create(name)
        # Binding the views takes DuckDB a third of a second, during which an ingest can already grade.
        with_views = ThreadPoolExecutor(1)
        self._views = with_views.submit(self._create_views)
        with_views.shutdown(wait=False)

    def _create_views(self) -> None:
        set_scope(self._database, Scope())
        for name in VIEWS:
            self._database.execute(f"create view {name} as {SQL[name]}")

    @contextmanager
    def cursor(self, scope: Scope, scores: Sequence[Path] = (), within: Benchmark | None = None) -> Iterator[Cursor]:
        """A cursor for one thread. Its variables and temporary relations hide the shared, empty ones."""
        self._views.result()
        with self._database.cursor() as cursor:
            set_scope(cursor, scope)
            cursor.execute("set variable only_items = ?::varchar[]", [list(within.by_id) if within else None])
            if scores:
                cursor.execute("set variable score_files = ?", [[_not_a_glob(path) for path in scores]])
                cursor.execute(
                    """
                    create temp view scores as
                    from read_parquet(getvariable('score_files'), hive_partitioning = false);
                    create temp view scope_perturbations as
                    select distinct perturbation from scores union select perturbation from perspectives
                    """
                )
            yield cursor


def shared_engine() -> Engine:
    """This process's engine. It holds no store's data, so every board can use it; a forked child needs its own."""
    return _engine_of(os.getpid())


@cache
def _engine_of(process: int) -> Engine:
    return Engine()


def fill(cursor: Cursor, name: str, rows: list[dict[str, Any]]) -> None:
    cursor.register(name, pa.Table.from_pylist(rows, BASES[name]))


def materialise(cursor: Cursor, *names: str) -> None:
    """Work out views once that the next queries would each work out again."""
    for name in names:
        cursor.execute(f"create temp table {name} as from memory.main.{name}")


def set_scope(cursor: Cursor, scope: Scope) -> None:
    for name in ("grader", "decoding", "reward", "critical_thinking"):
        cursor.execute(f"set variable {name} = ?", [getattr(scope, name)])
    cursor.execute("set variable first_samples = ?::int", [scope.first_samples])
    cursor.execute("set variable excluded_items = ?::varchar[]", [list(scope.excluded_items)])


def _not_a_glob(path: Path) -> str:
    return "".join(f"[{letter}]" if letter in "[*?" else letter for letter in str(path))
