"""A store as strangers may see it. The static site and a public server's pages are made from this alone."""

import copy
import hashlib
import shutil
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from weakref import WeakKeyDictionary

from gsmboard import disk
from gsmboard.benchmarks.items import Benchmark
from gsmboard.benchmarks.registry import BenchmarkInfo, BenchmarkRegistry
from gsmboard.errors import GsmboardError
from gsmboard.publishing.consent import Consent
from gsmboard.publishing.public import public_benchmark, public_origin, public_record, public_run
from gsmboard.store import annotations, evidence
from gsmboard.store.catalog import Catalog
from gsmboard.store.published import Study
from gsmboard.store.run import Run
from gsmboard.store.runs import Store
from gsmboard.store.score_files import spare_folder

_COPY_VERSION = 1  # Raise it when `public_run` changes, so that the kept copies are made again.


class PublicCatalog(Catalog):
    """Each run of `own` as its public copy, which is kept in the cache. Only what `consent` covers has text."""

    def __init__(self, own: Catalog, consent: Consent) -> None:
        super().__init__(own.store.cache / "public")
        self.benchmarks = _PublicBenchmarks(own, consent)
        self._own, self._consent = own, consent
        self._copies: WeakKeyDictionary[Run, dict[bool, Run]] = WeakKeyDictionary()

    @property
    def warnings(self) -> list[str]:
        return self._own.warnings

    def ships(self, benchmark: str) -> bool:
        return self._own.ships(benchmark)

    def studies(self) -> list[Study]:
        return self._own.studies()

    def every_run(self, previews: Iterable[Path] = (), previews_first: bool = False) -> dict[str, Run]:
        own = self._own.every_run(previews, previews_first)
        with self._lock:
            return {run_id: run if run.shipped else self._copy(run) for run_id, run in own.items()}

    def scores(self, run: Run) -> Path | None:
        if run.shipped:
            return self._own.scores(run)
        path = run.store.scores_path(run.record)
        return path if path.exists() else None

    def _copy(self, run: Run) -> Run:
        has_text = self._consent.covers_run(run)
        copies = self._copies.setdefault(run, {})
        if has_text not in copies or _has_lost_files(copies[has_text]):
            copies[has_text] = self._new_copy(run, has_text)
        return copies[has_text]

    def _new_copy(self, run: Run, has_text: bool) -> Run:
        record = public_record(run.record)
        if record.removed or self._own.scores(run) is None:  # The run has no figures to show.
            nowhere = Store(self.store.root / "nothing")
            return Run(record, nowhere, run.preview, shipped=False, watched=("",), stamps=(), has_text=False)
        try:
            benchmark = run.benchmark_in(self._own.benchmarks) if has_text else None
        except GsmboardError:  # The benchmark of that name has changed since the run answered it.
            benchmark, has_text = None, False
        if has_text and evidence.is_public_copy(run.store.evidence_path(run.id)):
            return replace(run, record=record)
        try:
            store = _kept_copy(run, benchmark, has_text, run.store.cache / "public" / "copies")
        except OSError:  # A store that cannot be written to is slower, and no less right.
            store = _kept_copy(run, benchmark, has_text, spare_folder() / "public")
        paths = (store.annotations / each.path.name for each in run.annotations)
        annotated = tuple(annotations.read_annotation(path, disk.stamp(path)) for path in paths)
        watched = (str(store.scores_path(record)),)
        stamps = tuple(map(disk.stamp, watched))
        return replace(
            run, record=record, store=store, watched=watched, stamps=stamps, annotations=annotated, has_text=has_text
        )


def _has_lost_files(run: Run) -> bool:
    """The cache may be deleted at any time."""
    return any(run.stamps) and disk.stamp(run.watched[-1]) is None


def _kept_copy(run: Run, benchmark: Benchmark | None, has_text: bool, folder: Path) -> Store:
    """A store of this one run, made once for each state of its scores and annotations."""
    scores = run.store.scores_path(run.record)
    state = hashlib.sha256(repr((_COPY_VERSION, scores.name, disk.stamp(scores), run.annotations)).encode())
    kind = f"{run.id}_{'text' if has_text else 'figures'}"
    store = Store(folder / f"{kind}_{state.hexdigest()[:16]}")
    if not store.scores_path(run.record).exists():
        public = public_run(run.store.new_run(run.id), benchmark, has_text)
        for each in run.annotations:
            disk.write_bytes(store.annotations / each.path.name, public.annotation(disk.read_bytes(each.path)))
        files = public.to_store()
        disk.write_bytes(store.evidence_path(run.id), files.evidence)
        disk.write_bytes(store.scores_path(run.record), files.scores)  # The scores come last: they mark a whole copy.
        for outdated in set(folder.glob(f"{kind}_*")) - {store.root}:
            shutil.rmtree(outdated, ignore_errors=True)
    return store


class _PublicBenchmarks(BenchmarkRegistry):
    def __init__(self, own: Catalog, consent: Consent) -> None:
        super().__init__([])
        self._own, self._consent = own, consent

    def available(self) -> dict[str, BenchmarkInfo]:
        return {name: self._public_info(info) for name, info in self._own.benchmarks.available().items()}

    def _public_info(self, info: BenchmarkInfo) -> BenchmarkInfo:
        if self._own.ships(info.name):
            return info
        origin = public_origin(info.name, info.origin)
        return info._replace(origin=origin, options=(), has_text=self._consent.covers(info.name))

    def load(self, name: str, replace_damaged: bool = False) -> Benchmark:
        return _public_benchmark(self._own.benchmarks.load(name), self._consent.covers(name))


_public_benchmark = lru_cache(maxsize=16)(public_benchmark)


def for_grading_uploads(own: Catalog, consent: Consent) -> Catalog:
    """The store without its private benchmarks. A report on an upload would show their questions and golds."""
    narrowed = copy.copy(own)
    narrowed.benchmarks = _CoveredBenchmarks(own.benchmarks, consent)
    return narrowed


class _CoveredBenchmarks(BenchmarkRegistry):
    def __init__(self, own: BenchmarkRegistry, consent: Consent) -> None:
        super().__init__(own.folders)
        self._consent = consent

    def available(self) -> dict[str, BenchmarkInfo]:
        return {name: info for name, info in super().available().items() if self._consent.covers(name)}
