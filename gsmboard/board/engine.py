"""One in-memory DuckDB, and a cursor that sees the views under one scope."""

import os
import secrets
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from gsmboard.errors import explaining_lack_of_memory
from gsmboard.resources import PACKAGE
from gsmboard.scope import Scope
from gsmboard.scoring.schema import NEARLY_ALL, SCHEMA
from gsmboard.terms import CATEGORIES, FEWEST_SOLVED_SEEDS, FULL_COVERAGE

Cursor = duckdb.DuckDBPyConnection

MEMORY_LIMIT = "1GB"  # Larger work spills to the temporary folder.
# The views, in the order in which they build on each other.
VIEWS = (
    *("parts", "samples", "voted_samples", "best_samples", "decoded_samples", "item_scores", "paired_items", "pairs"),
    *(
        "seed_sums",
        "seed_counts",
        "seed_terms",
        "estimates",
        "summaries",
        "metrics",
        "published_metrics",
        "leaderboard",
    ),
)
SQL = {name: (PACKAGE / "views" / f"{name}.sql").read_text() for name in ("_macros", *VIEWS)}


def _schema(text: Sequence[str], **others: pa.DataType) -> pa.Schema:
    return pa.schema([*((name, pa.string()) for name in text), *others.items()])


_ABOUT = ("run_id", "model", "prompt", "benchmark", "grader", "kind", "family", "base_model", "date")
# What the views start from. Each is empty until a cursor is given rows for it.
INPUTS = {
    "scores": SCHEMA,
    "runs": _schema(
        (*_ABOUT, "source", "benchmark_hash", "grader_version", "submitter", "added", "replicate", "doubts"),
        parameters=pa.float64(),
        step=pa.int64(),
        coverage=pa.float64(),
        verified=pa.bool_(),
        preview=pa.bool_(),
    ),
    "published": _schema(
        (*_ABOUT, "study", "track", "flaws"),
        reference=pa.bool_(),
        covers_other_sets=pa.bool_(),
        instance_sets=pa.int64(),
        coverage=pa.float64(),
        grader_gap=pa.float64(),
        **dict.fromkeys(("parameters", "seed_accuracy", "variant_accuracy", "pdr", *CATEGORIES), pa.float64()),
    ),
    "published_accuracies": _schema(
        ("run_id", "perturbation", "perspective"),
        accuracy=pa.float64(),
        seeds=pa.int64(),
        pairs=pa.int64(),
        **dict.fromkeys(("unanswerable", "in_benchmark", "on_all_seeds"), pa.bool_()),
    ),
    "item_facets": _schema(("item", "facet", "value")),
}


class Engine:
    def __init__(self) -> None:
        spill = Path(tempfile.gettempdir()) / f"gsmboard-spill-{secrets.token_hex(8)}"  # DuckDB makes it if needed.
        self._database = duckdb.connect(
            config={"autoinstall_known_extensions": False, "memory_limit": MEMORY_LIMIT, "temp_directory": str(spill)}
        )
        self._create_views()

    def _create_views(self) -> None:
        database = self._database
        # The views put the smaller side of each join last. DuckDB would swap them, and take half as long again.
        with suppress(duckdb.Error):
            database.execute("set disabled_optimizers = 'build_side_probe_side'")
        database.execute(SQL["_macros"])
        database.execute(f"create macro nearly_all() as {NEARLY_ALL}")
        database.execute(f"create macro fewest_solved_seeds() as {FEWEST_SOLVED_SEEDS}")
        database.execute(f"create macro full_coverage() as {FULL_COVERAGE}")
        for name, schema in INPUTS.items():
            database.from_arrow(schema.empty_table()).create(f"no_{name}")
        given = {name: f"from query_table(coalesce(getvariable('{name}'), 'no_{name}'))" for name in INPUTS}
        for name, query in (given | {name: SQL[name] for name in VIEWS}).items():
            database.execute(f"create view {name} with (defer_binding) as {query}")  # Every query binds it anyway.

    @contextmanager
    def cursor(self, scope: Scope, files: Sequence[Path] = (), items: Sequence[str] | None = None) -> Iterator[Cursor]:
        """A cursor for one thread, on these scores files, and perhaps on these items only."""
        with explaining_lack_of_memory(), self._database.cursor() as cursor:
            set_scope(cursor, scope)
            cursor.execute("set variable only_items = ?::varchar[]", [items])
            if files:
                cursor.execute("set variable score_files = ?", [[_not_a_glob(path) for path in files]])
                # Columns are matched by name, so that a column which an older file lacks is null.
                cursor.execute(
                    "create temp view given_scores with (defer_binding) as from no_scores union all by name from "
                    "read_parquet(getvariable('score_files'), hive_partitioning = false, union_by_name = true);"
                    "set variable scores = 'given_scores'"
                )
            yield cursor


def shared_engine() -> Engine:
    """This process's engine. It holds no store's data, so every board can use it; a forked child needs its own."""
    return _engine_of(os.getpid())


@cache
def _engine_of(process: int) -> Engine:
    return Engine()


def give(cursor: Cursor, name: str, rows: pa.Table | list[dict[str, Any]]) -> None:
    """Give this cursor the rows of one of the views' inputs."""
    if isinstance(rows, list):
        rows = pa.Table.from_pylist(rows, INPUTS[name])
    cursor.register(f"given_{name}", rows)
    cursor.execute(f"set variable {name} = 'given_{name}'")


def fetch(cursor: Cursor, query: str, *parameters: Any) -> pa.Table:
    """A query's rows. They go through a table, since DuckDB would bind all views twice for a query that gives rows."""
    cursor.execute(f"create or replace temp table fetched as {query}", parameters)
    return cursor.sql("from fetched").to_arrow_table()


def set_scope(cursor: Cursor, scope: Scope) -> None:
    for name in ("grader", "decoding", "reward", "critical_thinking"):
        cursor.execute(f"set variable {name} = ?", [getattr(scope, name)])
    cursor.execute("set variable first_samples = ?::int", [scope.first_samples])
    cursor.execute("set variable excluded_items = ?::varchar[]", [list(scope.excluded_items)])


def set_levels(cursor: Cursor, *levels: str) -> None:
    """Spare the views the work on other levels."""
    cursor.execute("set variable levels = ?::varchar[]", [list(levels)])


def _not_a_glob(path: Path) -> str:
    return "".join(f"[{letter}]" if letter in "[*?" else letter for letter in str(path))
