"""Reading which runs a store holds. A run is opened again only when one of its files has changed."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from gsmboard import disk
from gsmboard.errors import Message
from gsmboard.store.annotations import Annotation, read_annotation
from gsmboard.store.problems import Problems
from gsmboard.store.run import Run
from gsmboard.store.runs import Store


class RunScanner:
    def __init__(self, own: Store, shipped: Store | None, problems: Problems) -> None:
        self._own = own
        self._shipped = shipped
        self._problems = problems
        self._last_scans: dict[Path, dict[str, Run]] = {}

    def scan(self, store: Store, preview: bool = False) -> dict[str, Run]:
        """The store's readable runs by id. The other runs are named in warnings, unless they are previews."""
        last_scan = self._last_scans.get(store.root, {})
        run_ids = store.run_ids()
        warnings = _damaged_evidence_without_record(store, run_ids)
        annotations_by_run = self._annotations(store, set(run_ids), warnings)
        found = {}
        for run_id in run_ids:
            run = last_scan.get(run_id)
            try:
                if run is None or run.stamps != tuple(map(disk.stamp, run.watched)):
                    run = _open_run(store, run_id, preview, is_shipped=store is self._shipped)
            except disk.UnreadableFileError as error:
                warnings.append(Message(f"Run {run_id} is left out:", str(error)))
                continue
            annotations = annotations_by_run.get(run_id, ())
            if run.annotations != annotations:
                run = replace(run, annotations=annotations)
            found[run_id] = run
        if not preview:
            self._problems.replace(f"runs in {store.root}", warnings)
        self._last_scans[store.root] = found
        return found

    def forget_deleted_stores(self) -> None:
        """Each preview has a store of its own, which is deleted with the preview."""
        self._last_scans = {root: runs for root, runs in self._last_scans.items() if root.exists()}

    def _annotations(self, store: Store, run_ids: set[str], warnings: list[str]) -> dict[str, tuple[Annotation, ...]]:
        """Each run's annotations. They need not be in the run's store: the owner can annotate a shipped run."""
        stores = filter(None, (self._shipped, store, self._own))
        paths = {path.name: path for each in stores for path in disk.files_in(each.annotations, ".parquet")}
        found: dict[str, tuple[Annotation, ...]] = {}
        for name, path in sorted(paths.items()):
            run_id = name.partition("_")[0]
            if run_id not in run_ids and path.parent != self._own.annotations:
                continue  # Most of the shipped annotations are of examples that the user has not added.
            try:
                found[run_id] = (*found.get(run_id, ()), read_annotation(path, disk.stamp(path)))
            except disk.UnreadableFileError:
                if path.parent == store.annotations:
                    warnings.append(Message(path, "cannot be read, and is left out. Run `gsmboard score` again."))
        return found


def _damaged_evidence_without_record(store: Store, run_ids: list[str]) -> list[str]:
    warnings = []
    for path in store.evidence_without_record(run_ids):
        try:
            disk.read_metadata(path)
        except disk.UnreadableFileError as error:
            if path.exists():
                warnings.append(str(error))
    return warnings


def _open_run(store: Store, run_id: str, preview: bool, is_shipped: bool) -> Run:
    record_stamp = disk.stamp(store.record_path(run_id))  # It is taken first, so that an edit meanwhile is noticed.
    record = store.record(run_id)
    evidence_path, scores_path = store.evidence_path(run_id), store.scores_path(record)
    disk.read_metadata(evidence_path)
    # Evidence is written once, before its scores. It is worth reading whole only if it was touched later.
    # The shipped store was checked whole when it was opened, and is never written to.
    evidence_stamp, scores_stamp = disk.stamp(evidence_path), disk.stamp(scores_path)
    if not is_shipped and evidence_stamp and scores_stamp and evidence_stamp[0] > scores_stamp[0]:
        disk.verify(evidence_path)
        with suppress(OSError):
            os.utime(scores_path)
    watched = (str(store.record_path(run_id)), str(evidence_path), str(scores_path))
    return Run(record, store, preview, is_shipped, watched, (record_stamp, evidence_stamp, disk.stamp(scores_path)))
