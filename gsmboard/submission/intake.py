"""From files to prepared runs, and from those to the store."""

import os
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gsmboard import disk, export
from gsmboard.benchmarks import Benchmark, DownloadError
from gsmboard.board import Board
from gsmboard.catalog import Catalog, Run
from gsmboard.errors import GsmboardError
from gsmboard.formats import ResultsFile, Upload, read_results
from gsmboard.scope import Scope
from gsmboard.scoring import Progress
from gsmboard.store import LABELS, NewRun, RunRecord, Store
from gsmboard.submission.grouping import Group, checked_name, group, parts_of
from gsmboard.submission.preparing import Candidates, Draft, prepare_run
from gsmboard.submission.report import Prepared, Report

Source = Path | Upload


@dataclass(frozen=True)
class Options:
    model: str | None = None
    prompt: str | None = None
    benchmark: str | None = None
    columns: Mapping[str, str] | None = None
    max_unpacked_bytes: int | None = None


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
    progress: Progress | None = None,
) -> list[Report]:
    """Grade files and folders, and add their runs to the store: all of them, or none if a file is bad."""
    board = Board(home)
    sources = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
    completed = board.catalog.find(into) if into else None
    prepared = prepare(sources, board.catalog, Options(model, prompt, benchmark, columns), completed, progress)
    if dry_run:
        with tempfile.TemporaryDirectory() as folder:
            return measure(prepared, board, stage(prepared, Path(folder)))
    commit(prepared, board.catalog.store)
    return measure(prepared, board)


def prepare(
    sources: Sequence[Source],
    catalog: Catalog,
    options: Options,
    into: Run | None = None,
    progress: Progress | None = None,
) -> list[Prepared]:
    """Read and grade, storing no run."""
    files = read_results(sources, columns=options.columns, max_unpacked_bytes=options.max_unpacked_bytes)
    parts = [part for file in files for part in parts_of(file, compare=len(files) > 1)]
    drafts = [_draft(found, files) for found in group(parts, options.model, options.prompt)]
    candidates = candidates_for(catalog, options.benchmark)
    if into:
        return [_completing(into, prepare_run(_joined(into, drafts, files, options), candidates, progress))]
    prepared = (prepare_run(draft, candidates, progress) for draft in drafts)
    return list({run.report.run_id: run for run in prepared}.values())


def candidates_for(catalog: Catalog, wanted: str | None) -> Candidates:
    if wanted is None:

        def after_downloading() -> list[Benchmark]:
            catalog.shelf.download_missing()
            return [benchmark for benchmark in catalog.shelf.load_held() if benchmark not in held]

        held = catalog.shelf.load_held()
        return Candidates(held, more=after_downloading)
    try:
        return Candidates([catalog.shelf.load(wanted)], wanted)
    except DownloadError:
        return Candidates([], wanted)  # The file's own gold may still do.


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
    if not disk.is_whole(store.record_path(new.run_id)):
        return new, "added"
    old = store.record(new.run_id)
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


def _draft(found: Group, files: Sequence[ResultsFile]) -> Draft:
    prompt = checked_name(found.prompt, "prompt") if found.prompt else None
    draft = Draft(checked_name(found.model or "", "model"), prompt, [], [])
    for file in files:
        if not (names := {(part.model, part.prompt) for part in found.parts if part.file == file.name}):
            continue
        draft.records += [record for record in file.records if (record.model, record.prompt) in names]
        draft.files.append({"name": file.name, "sha256": file.sha256, "format": file.format, "rows": file.rows})
        draft.has_text &= file.has_text
        draft.left_out += file.left_out
        draft.notes += [note for note in file.notes if note not in draft.notes]
    if found.named_after:
        draft.notes.append(f"The model is named after {found.named_after}; --model gives it another name.")
    return draft


def _joined(into: Run, drafts: list[Draft], files: Sequence[ResultsFile], options: Options) -> Draft:
    """The stored run's records, followed by the new ones."""
    old = into.record
    for what, given, stored in (("model", options.model, old.model), ("prompt", options.prompt, old.prompt)):
        named = {getattr(record, what) for file in files for record in file.records} - {None, stored, into.name}
        if named and stored and not given:
            raise GsmboardError(
                f"{files[0].name}: the {what} is {min(named)!r}, and run {old.run_id}'s is {stored!r}. "
                f"If they are the same, say so with --{what}."
            )
    joined = Draft(
        model=drafts[0].model if options.model else old.model,
        prompt=drafts[0].prompt if options.prompt or old.prompt is None else old.prompt,
        records=into.records(),
        files=list(old.files),
        left_out=sum((draft.left_out for draft in drafts), Counter()),
        notes=list(dict.fromkeys(note for file in files for note in file.notes)),
    )
    for draft in drafts:
        joined.records += draft.records
        joined.files += [file for file in draft.files if file["sha256"] not in {had["sha256"] for had in joined.files}]
    return joined


def _completing(into: Run, prepared: Prepared) -> Prepared:
    old = into.record
    if prepared.report.run_id == old.run_id:
        return prepared
    labels = {name: getattr(old, name) for name in LABELS}
    supersedes = old.supersedes if into.preview else [*old.supersedes, old.run_id]
    record = replace(prepared.run.record, **labels, supersedes=supersedes)
    prepared.report.notes.append(f"It completes and supersedes run {old.run_id}.")
    return Prepared(replace(prepared.run, record=record), prepared.report)
