"""Each run's rows of the `metrics` view, worked out once. Scores never change, so the rows are kept on disk too."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from gsmboard import disk
from gsmboard.benchmarks import Benchmark
from gsmboard.board.engine import SQL, Engine, materialise
from gsmboard.board.memo import Memo
from gsmboard.catalog import Catalog, Run
from gsmboard.scope import Scope

_BATCH = 20  # Runs in one query, which bounds its memory.
_KEPT_IN_MEMORY = 24
_VIEWS_HASH = hashlib.sha256("".join(SQL.values()).encode()).hexdigest()[:8]

# The overall row also carries each seed's counts, from which ranks are worked out.
_QUERY = """
    select *
    from metrics
    left join (
        select run_id, list(both_correct order by seed) as solved_by_seed, list(pairs order by seed) as pairs_by_seed
        from seed_counts
        where level = 'overall'
        group by run_id
    ) using (run_id)
"""


class Summaries:
    def __init__(self, catalog: Catalog, engine: Engine) -> None:
        self._catalog, self._engine = catalog, engine
        self._tables: Memo[pa.Table] = Memo(_KEPT_IN_MEMORY)

    def of(
        self, runs: Sequence[Run], scope: Scope, level: str, within: Benchmark | None = None
    ) -> tuple[pa.Table, set[str]]:
        """The runs' metrics at one level, perhaps on a smaller benchmark's items; and the runs that have no scores."""
        reward = scope.reward if scope.decoding in ("best-of-n", "weighted") else "auto"
        view = replace(scope, benchmark=within.hash if within else None, previews=(), reward=reward)
        name = f"{_VIEWS_HASH}-{level}-{hashlib.sha256(repr(view).encode()).hexdigest()[:16]}"
        unscored: set[str] = set()

        def completed(table: pa.Table | None) -> pa.Table:
            if table is None and (table := self._from_disk(name)) is None:
                table = self._worked_out([], scope, level, within)
            known = set(table["state"].to_pylist())
            missing = [run for run in runs if _state(run) not in known]
            unscored.update(run.id for run in missing if self._catalog.scores(run) is None)
            if not (scored := [run for run in missing if run.id not in unscored]):
                return table
            batches = (scored[start : start + _BATCH] for start in range(0, len(scored), _BATCH))
            fresh = [self._worked_out(batch, scope, level, within) for batch in batches]
            current = self._catalog.every_run(scope.previews).values()
            table = _only(pa.concat_tables([table, *fresh]), [*current, *runs]).combine_chunks()
            if not scope.excluded_items and not all(run.preview for run in scored):
                self._to_disk(name, _only(table, [run for run in current if not run.preview]))
            return table

        table = self._tables.update(name, completed)
        return _only(table, runs).filter(pc.field("items").is_valid()).drop_columns("state"), unscored

    def _worked_out(self, runs: Sequence[Run], scope: Scope, level: str, within: Benchmark | None) -> pa.Table:
        files = [run.store.scores_path(run.record) for run in runs]
        with self._engine.cursor(scope, files, within) as cursor:
            cursor.execute("create temp table parts as from memory.main.parts where level = ?", [level])
            materialise(cursor, "item_scores", "seed_counts")
            states = [[run.id for run in runs], [_state(run) for run in runs]]
            # A run with no metrics keeps a row, so that it is not worked out again.
            return cursor.sql(
                f"""
                select *
                from (select unnest(?::varchar[]) as run_id, unnest(?::varchar[]) as state)
                left join ({_QUERY}) using (run_id)
                """,
                params=states,
            ).to_arrow_table()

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
                if not path.name.startswith(_VIEWS_HASH):
                    path.unlink()


def _state(run: Run) -> str:
    path = run.watched[-1]
    return f"{os.path.basename(path)} {disk.stamp(path)}"  # noqa: PTH119 - pathlib is slow for every run of every query


def _only(table: pa.Table, runs: Sequence[Run]) -> pa.Table:
    return table.filter(pc.is_in(table["state"], pa.array([_state(run) for run in runs], pa.string())))
