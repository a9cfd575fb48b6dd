"""What every part of a board needs: its runs, a cursor on their scores, and a cache of frames."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

import pandas as pd
import pyarrow as pa

from gsmboard import disk
from gsmboard.benchmarks.items import Benchmark
from gsmboard.benchmarks.perturbations import Perturbation
from gsmboard.board.cache import SharedCache
from gsmboard.board.engine import Cursor, fetch, set_levels, shared_engine
from gsmboard.board.kept_tables import KeptTables
from gsmboard.board.selection import select
from gsmboard.scope import Scope
from gsmboard.store.catalog import Catalog
from gsmboard.store.run import Run

EVERYTHING = Scope()
_FRAMES_KEPT = 64


class Queries:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.kept = KeptTables(catalog.store)
        self._frames: SharedCache[pd.DataFrame] = SharedCache(_FRAMES_KEPT)

    def runs(self, scope: Scope) -> list[Run]:
        return select(self.catalog, scope).runs

    def find(self, run: str, scope: Scope) -> Run:
        return self.catalog.find(run, scope.previews, self.runs(scope))

    def benchmark_of(self, run: Run) -> Benchmark | None:
        return run.benchmark_in(self.catalog.benchmarks)

    def stated_perturbations(self) -> dict[str, tuple[Perturbation, ...]]:
        """The perturbations that each benchmark describes, and then its studies, by the benchmark's name."""
        stated = {name: info.perturbations for name, info in self.catalog.benchmarks.available().items()}
        for study in self.catalog.studies():
            stated[study.benchmark] = (*stated.get(study.benchmark, ()), *study.perturbations)
        return stated

    def cursor(self, runs: Sequence[Run], scope: Scope) -> AbstractContextManager[Cursor]:
        """The views over these runs' scores."""
        files = self.catalog.annotated_scores(dict.fromkeys(runs), scope.reward_model)
        within = self._within(runs, scope)
        return shared_engine().cursor(scope, files, list(within.by_id) if within else None)

    def _within(self, runs: Sequence[Run], scope: Scope) -> Benchmark | None:
        """The scope's benchmark, if it holds only a part of what one of the runs answered."""
        selection = select(self.catalog, scope)
        return selection.within if set(runs) & set(selection.from_larger_benchmarks) else None

    def kept_query(self, query: str, run: Run, scope: Scope, levels: Sequence[str] = ()) -> pa.Table:
        """The rows of a query over one run's scores. Those never change, so the rows are kept on disk."""

        def make() -> pa.Table:
            with self.cursor([run], scope) as cursor:
                if levels:
                    set_levels(cursor, *levels)
                return fetch(cursor, query)

        if run.preview or disk.stamp(run.watched[-1]) is None:
            return make()
        within = self._within([run], scope)
        view = replace(scope, benchmark=within.hash if within else None, previews=())
        return self.kept.get((query, run.scores_state, view, levels), make)

    def cached(self, key: Hashable, make: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        """A frame that is made once for its key. A Run stands for one state of its files, so it belongs in the key."""
        return self._frames.get(key, make).copy(deep=False)  # pandas copies on write.

    def cached_query(
        self, name: str, runs: Sequence[Run], scope: Scope, query: Callable[[Cursor], pd.DataFrame]
    ) -> pd.DataFrame:
        def make() -> pd.DataFrame:
            with self.cursor(runs, scope) as cursor:
                return query(cursor)

        return self.cached((name, *runs, scope), make)


def stacked(frames: list[pd.DataFrame], columns: Sequence[str] = ()) -> pd.DataFrame:
    """The frames one below the other. Without any frame, the result is empty and has these columns."""
    if not frames:
        return pd.DataFrame(columns=list(columns))
    return pd.concat(frames, ignore_index=True)
