"""Each run's metrics with their intervals, worked out once. Scores never change, so the rows are kept on disk too."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy

from gsmboard import disk
from gsmboard.benchmarks.items import Benchmark
from gsmboard.board import engine
from gsmboard.board.cache import SharedCache
from gsmboard.scope import Scope
from gsmboard.scoring.schema import NEARLY_ALL
from gsmboard.stats import intervals
from gsmboard.store.catalog import Catalog
from gsmboard.store.run import Run
from gsmboard.terms import CAUSES, METRICS

_BATCH = 20  # Runs in one query, which bounds its memory.
_KEPT_IN_MEMORY = 24
BY_SEED = ["a_by_seed", "b_by_seed", "a_max_by_seed"]
_WITH_INTERVALS = (*METRICS, "all_solved", "accuracy", "trace_error", *CAUSES)
_OF_NEARLY_ALL_OR_NULL = ("tokens", "cut_off", "repeat_asp")  # The view withholds these where too few state them.
_SUMS = ("seeds", "sum_a", "sum_b", "sum_aa", "sum_ab", "sum_bb", "seed_size")
_WITH_ASP_BY_SEED = """
    select
        * exclude (known, at_best),
        [seed.a for seed in known] as a_by_seed,
        [seed.b for seed in known] as b_by_seed,
        [seed.a for seed in at_best] as a_max_by_seed
    from (
        select
            *,
            [each.by_seed for each in sums if each.metric = 'asp'][1] as known,
            [each.by_seed for each in sums if each.metric = 'asp_max'][1] as at_best
        from summaries
    )
"""


def with_intervals(cursor: engine.Cursor, *levels: str) -> pa.Table:
    """The `metrics` view at these levels, with a low and a high for each rate, and ASP's terms by seed."""
    engine.set_levels(cursor, *levels)
    rows = engine.fetch(cursor, _WITH_ASP_BY_SEED).combine_chunks()
    estimates = _Estimates(rows["sums"].combine_chunks())
    columns = dict(zip(rows.column_names, rows.columns, strict=True))
    del columns["sums"]
    for metric in _WITH_INTERVALS:
        low, high = estimates.interval(metric, metric)
        # With unknown verdicts, the interval covers both their worst case and their best case.
        low = np.fmin(low, estimates.interval(metric, f"{metric}_min")[0])
        high = np.where(np.isnan(low), np.nan, np.fmax(high, estimates.interval(metric, f"{metric}_max")[1]))
        if metric in _OF_NEARLY_ALL_OR_NULL:
            is_null = rows[metric].is_null().to_numpy()
            low[is_null] = high[is_null] = np.nan
        columns[f"{metric}_low"] = pa.array(low, from_pandas=True)
        columns[f"{metric}_high"] = pa.array(high, from_pandas=True)
    return pa.table(columns)


class _Estimates:
    """The rows of the `estimates` view that each summary holds in its `sums`."""

    def __init__(self, sums: pa.ListArray) -> None:
        self._summaries = len(sums)
        self._summary_of = sums.value_parent_indices().to_numpy()
        rows = sums.flatten()
        self._metrics = rows.field("metric").cast(pa.string()).to_numpy(zero_copy_only=False)
        self._sums = np.array([rows.field(name).to_numpy(zero_copy_only=False) for name in _SUMS], float)

    def interval(self, metric: str, terms: str) -> intervals.Floats:
        """Each summary's lower and upper bound of a metric, from the terms of this name. NaN where it has none."""
        bounds = np.full((2, self._summaries), np.nan)
        is_wanted = self._metrics == terms
        if is_wanted.any():
            sums = intervals.Sums(*self._sums[:, is_wanted])
            bounds[:, self._summary_of[is_wanted]] = intervals.interval(metric, sums)
        return bounds


def figures_in(scores: Path) -> dict[str, Any]:
    """The main figures of any scores file, also an outdated file. There are none if its columns no longer fit."""
    with suppress(duckdb.Error), engine.shared_engine().cursor(Scope(), [scores]) as cursor:
        rows = with_intervals(cursor, "overall").select(["items", "pairs", "accuracy", "asp", "pdr"])
        return dict(rows.to_pylist()[0])
    return {}


def method_hash() -> str:
    """A hash of all that a summary depends on, besides the scope and the run's scores."""
    code = [Path(file).read_text(encoding="utf-8") for file in (__file__, engine.__file__, intervals.__file__)]
    method = (code, engine.SQL, NEARLY_ALL, duckdb.__version__, scipy.__version__)
    return hashlib.sha256(repr(method).encode()).hexdigest()[:8]


class Summaries:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._method = method_hash()
        self._tables: SharedCache[pa.Table] = SharedCache(_KEPT_IN_MEMORY)

    def of(
        self, runs: Sequence[Run], scope: Scope, level: str, within: Benchmark | None = None
    ) -> tuple[pa.Table, set[str]]:
        """The runs' metrics at one level, perhaps on a smaller benchmark's items; and the runs that have no scores."""
        if scope.decoding not in ("best-of-n", "weighted"):
            scope = replace(scope, reward="auto", reward_model=None)
        view = replace(scope, benchmark=within.hash if within else None, previews=())
        name = f"{self._method}-{level}-{hashlib.sha256(repr(view).encode()).hexdigest()[:16]}"
        unscored: set[str] = set()

        def completed(table: pa.Table | None) -> pa.Table:
            if table is None:
                table = self._from_disk(name)
            known = set() if table is None else set(table["state"].to_pylist())
            missing = [run for run in runs if run.scores_state not in known]
            unscored.update(run.id for run in missing if self._catalog.scores(run) is None)
            scored = [run for run in missing if run.id not in unscored]
            if not scored:
                return self._worked_out([], scope, level, within) if table is None else table
            tables = [] if table is None else [table]
            for start in range(0, len(scored), _BATCH):
                tables.append(self._worked_out(scored[start : start + _BATCH], scope, level, within))
            current = self._catalog.every_run(scope.previews).values()
            table = _only(pa.concat_tables(tables), [*current, *runs]).combine_chunks()
            if not scope.excluded_items and not all(run.preview for run in scored):
                self._to_disk(name, _only(table, [run for run in current if not run.preview]))
            return table

        table = self._tables.update(name, completed)
        return _only(table, runs).filter(pc.field("items").is_valid()).drop_columns("state"), unscored

    def _worked_out(self, runs: Sequence[Run], scope: Scope, level: str, within: Benchmark | None) -> pa.Table:
        files = self._catalog.annotated_scores(runs, scope.reward_model)
        with engine.shared_engine().cursor(scope, files, list(within.by_id) if within else None) as cursor:
            cursor.register("fresh", with_intervals(cursor, level))
            # A run with no metrics keeps a row, so that it is not worked out again.
            states = "select unnest(?::varchar[]) as run_id, unnest(?::varchar[]) as state"
            ids = [[run.id for run in runs], [run.scores_state for run in runs]]
            return cursor.sql(f"from ({states}) left join fresh using (run_id)", params=ids).to_arrow_table()

    def _from_disk(self, name: str) -> pa.Table | None:
        path = self._catalog.store.cache / f"{name}.parquet"
        try:
            disk.read_metadata(path)
            return disk.read_table(path).replace_schema_metadata()
        except disk.UnreadableFileError:
            return None

    def _to_disk(self, name: str, table: pa.Table) -> None:
        folder = self._catalog.store.cache
        with suppress(OSError):  # A store that cannot be written to is slower, and no less right.
            disk.write_bytes(folder / f"{name}.parquet", disk.parquet_bytes(table))
            disk.sweep_abandoned(folder)
            for path in folder.glob("*.parquet"):
                if not path.name.startswith(self._method):
                    path.unlink()


def _only(table: pa.Table, runs: Sequence[Run]) -> pa.Table:
    return table.filter(pc.is_in(table["state"], pa.array([run.scores_state for run in runs], pa.string())))
