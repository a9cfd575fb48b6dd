"""From prepared runs to the store and its figures."""

import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from gsmboard import disk, export
from gsmboard.board import Board
from gsmboard.errors import GsmboardError
from gsmboard.scope import Scope
from gsmboard.scoring import Progress
from gsmboard.store import NewRun, RunRecord, Store
from gsmboard.submission import batch
from gsmboard.submission.drafting import Options, prepare
from gsmboard.submission.report import Prepared, Report
from gsmboard.workers import workers


def ingest(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    model: str | None = None,
    prompt: str | None = None,
    benchmark: str | None = None,
    into: str | None = None,
    columns: Mapping[str, str] | None = None,
    dry_run: bool = False,
    home: Path | str | None = None,
    processes: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> list[Report]:
    """Grade files and folders, and add their runs to the store: all of them, or none if a file is bad.

    Many files are graded by up to `processes` processes, or by the Dask cluster at `scheduler`.
    """
    board = Board(home)
    sources = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
    options = Options(model, prompt, benchmark, columns)
    processes = min(processes, batch.useful_workers(sources))
    if into or not (scheduler or processes > 1):
        prepared = prepare(sources, board.catalog, options, board.catalog.find(into) if into else None, progress)
    else:
        with workers(processes, scheduler) as pool:
            prepared = _all_or_nothing(batch.prepare_each(sources, board.catalog, options, pool, progress))
    if dry_run:
        with tempfile.TemporaryDirectory() as folder:
            return measure(prepared, board, stage(prepared, Path(folder)))
    commit(prepared, board.catalog.store)
    return measure(prepared, board)


def _all_or_nothing(results: Iterable[Prepared | batch.Skipped | GsmboardError]) -> list[Prepared]:
    prepared, notes = {}, []
    for result in results:
        if isinstance(result, GsmboardError):
            raise result
        if isinstance(result, batch.Skipped):
            notes.append(f"Skipped {result.error.file}: {result.error.cause}.")
        else:
            prepared[result.report.run_id] = result
    next(iter(prepared.values())).report.notes += notes
    return list(prepared.values())


def stage(prepared: Sequence[Prepared], folder: Path) -> Path:
    """Write runs to a folder outside the store, for a scope's `previews`."""
    preview = Store(folder)
    with preview.writing():
        preview.add([item.run for item in prepared])
    return folder


def commit(prepared: Sequence[Prepared], store: Store) -> None:
    """Add the runs, and set each report's status."""
    with store.writing():
        changed = []
        for item in prepared:
            record, item.report.status = merged(item.run.record, store)
            if item.report.status != "unchanged":
                changed.append(NewRun(record, item.run.evidence, item.run.scores))
        store.add(changed)


def merged(new: RunRecord, store: Store) -> tuple[RunRecord, str]:
    """The record to keep, given what the store has under the same id, and the status that this amounts to."""
    if (old := store.whole_record(new.run_id)) is None:
        return new, "added"
    record = replace(old, removed=False, removed_by=None, supersedes=sorted({*old.supersedes, *new.supersedes}))
    if new.benchmark is not None and new.benchmark_hash != old.benchmark_hash:
        record = record.graded_as(new)
    if old.removed or not disk.is_whole(store.evidence_path(new.run_id)):
        return record.graded_as(new), "restored"
    return record, "unchanged" if record == old else "updated"


def measure(prepared: Sequence[Prepared], board: Board, preview: Path | None = None) -> list[Report]:
    """The reports, with each run's figures from the views."""
    scope = Scope(previews=(preview,) if preview else ())
    known = board.catalog.every_run(scope.previews, previews_first=True)
    runs = [known[item.report.run_id] for item in prepared]
    rows = {row["run_id"]: row for row in export.records(board.rows_of(runs, scope))}
    parts = export.records(board.rows_of(runs, scope, "perturbation"))
    shown = {run.id for run in board.catalog.runs(scope.previews)}
    for report in (item.report for item in prepared):
        # Ranks need the other runs, and change with them.
        report.metrics = rows[report.run_id] | dict.fromkeys(("rank_best", "rank_worst", "rank_group"))
        report.by_perturbation = [row for row in parts if row["run_id"] == report.run_id]
        if report.run_id not in shown:
            report.notes.append("A completed run supersedes this one, and is shown in its place.")
    return [item.report for item in prepared]
