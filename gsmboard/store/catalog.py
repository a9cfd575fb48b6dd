"""What a board can see: the owner's store over the shipped store, kept up to date with the disk."""

import copy
import threading
from collections.abc import Iterable
from pathlib import Path

from gsmboard.benchmarks.registry import BenchmarkRegistry
from gsmboard.store import finding
from gsmboard.store.problems import Problems
from gsmboard.store.published import Study, studies_in
from gsmboard.store.run import Run
from gsmboard.store.runs import Store, default_home
from gsmboard.store.scanning import RunScanner
from gsmboard.store.score_files import ScoreFiles
from gsmboard.store.study_description import SHIPPED


class Catalog:
    """Threads may share a catalog. Its parts have no locks, so it holds its own lock while it calls them."""

    def __init__(self, home: Path | str | None = None, shipped: Store | None = None) -> None:
        self.store = Store(Path(home).expanduser().absolute() if home else default_home())
        self.benchmarks = BenchmarkRegistry([store.benchmarks for store in (self.store, shipped) if store])
        self._shipped = shipped
        self._problems = Problems()
        self._scanner = RunScanner(self.store, shipped, self._problems)
        self._score_files = ScoreFiles(self.store.cache, self._problems)
        self._lock = threading.RLock()
        self._only: list[Run] | None = None

    def showing_only(self, runs: Iterable[Run]) -> "Catalog":
        """The same store, with these runs on the board and no others."""
        narrowed = copy.copy(self)
        narrowed._only = list(runs)
        return narrowed

    @property
    def warnings(self) -> list[str]:
        """What the last look at the disk could not read."""
        with self._lock:
            return sorted({*self._problems.messages(), *self.benchmarks.unreadable.values()})

    def every_run(self, previews: Iterable[Path] = (), previews_first: bool = False) -> dict[str, Run]:
        """The runs by id, also those removed or superseded. By default a preview does not hide its stored run."""
        with self._lock:
            self.benchmarks.available()  # This makes every command name a damaged benchmark.
            found: dict[str, Run] = {}
            if self._shipped:
                found |= self._scanner.scan(self._shipped)
            found |= self._scanner.scan(self.store)
            for folder in previews:
                for run_id, run in self._scanner.scan(Store(folder), preview=True).items():
                    if previews_first or run_id not in found or found[run_id].record.removed:
                        found[run_id] = run
            self._scanner.forget_deleted_stores()
            return found

    def runs(self, previews: Iterable[Path] = ()) -> list[Run]:
        """The runs on the board."""
        if self._only is not None:
            return list(self._only)
        kept = [run for run in self.every_run(previews).values() if not run.record.removed]
        superseded = {old for run in kept for old in run.record.supersedes}
        return [run for run in kept if run.id not in superseded]

    def find(self, wanted: str, previews: Iterable[Path] = (), among: list[Run] | None = None) -> Run:
        """A run by its id, the start of its id, or a name that only one run on the board has."""
        previews = tuple(previews)
        run = self.every_run(previews).get(wanted)
        if run is None:
            run = finding.by_name(wanted, self.runs(previews) if among is None else among)
        if run is None:
            raise finding.unknown_run_error(wanted, self.studies())
        return run

    def ships(self, benchmark: str) -> bool:
        """Whether the benchmark of this name comes with the board."""
        name = f"{benchmark}.parquet"
        is_own = (self.store.benchmarks / name).exists()
        return not is_own and self._shipped is not None and (self._shipped.benchmarks / name).exists()

    def studies(self) -> list[Study]:
        """The shipped studies and the store's. The store's study wins where both have the same name."""
        with self._lock:
            return studies_in([SHIPPED, self.store.published], self._problems)

    def scores(self, run: Run) -> Path | None:
        """The run's up-to-date scores file, or None if the run cannot be graded."""
        with self._lock:
            return self._score_files.fresh(run, self.benchmarks)

    def annotated_scores(self, runs: Iterable[Run], reward_model: str | None) -> list[Path]:
        """A scores file with the rewards and step labels that count, for each run that can be graded."""
        paths = []
        for run in runs:
            scores = self.scores(run)
            if scores is not None:
                with self._lock:
                    paths.append(self._score_files.annotated(run, scores, reward_model))
        return paths
