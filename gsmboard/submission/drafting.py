"""From files to prepared runs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gsmboard.benchmarks import Benchmark, DownloadError
from gsmboard.catalog import Catalog, Run
from gsmboard.errors import GsmboardError
from gsmboard.formats import ResultsFile, Upload, read_results
from gsmboard.scoring import Progress
from gsmboard.store import LABELS
from gsmboard.submission.grouping import Group, checked_name, group, parts_of
from gsmboard.submission.preparing import Candidates, Draft, prepare_run
from gsmboard.submission.report import Prepared

Source = Path | Upload


@dataclass(frozen=True)
class Options:
    model: str | None = None
    prompt: str | None = None
    benchmark: str | None = None
    columns: Mapping[str, str] | None = None
    max_unpacked_bytes: int | None = None


def prepare(
    sources: Sequence[Source],
    catalog: Catalog,
    options: Options,
    into: Run | None = None,
    progress: Progress | None = None,
) -> list[Prepared]:
    """Read and grade, storing no run."""
    files = read_results(sources, columns=options.columns, max_unpacked_bytes=options.max_unpacked_bytes)
    candidates = candidates_for(catalog, options.benchmark, download_first=len(files) > 1)
    parts = [part for file in files for part in parts_of(file, candidates.benchmarks if len(files) > 1 else None)]
    drafts = [draft_of(found, files, options) for found in group(parts, options.model, options.prompt)]
    if into:
        return [_completing(into, prepare_run(_joined(into, drafts, files, options), candidates, progress))]
    prepared = (prepare_run(draft, candidates, progress) for draft in drafts)
    return list({run.report.run_id: run for run in prepared}.values())


def candidates_for(catalog: Catalog, wanted: str | None, download_first: bool) -> Candidates:
    """Missing benchmarks are downloaded at once, or only if those that are here may not be the best."""
    shelf = catalog.shelf
    if wanted is not None:
        try:
            return Candidates([shelf.load(wanted)], wanted)
        except DownloadError:
            return Candidates([], wanted)  # The file's own gold may still do.

    def after_downloading() -> list[Benchmark]:
        shelf.download_missing()
        return [benchmark for benchmark in shelf.load_held() if benchmark not in held]

    held = shelf.load_held()
    return Candidates(held + after_downloading()) if download_first else Candidates(held, more=after_downloading)


def draft_of(found: Group, files: Sequence[ResultsFile], options: Options) -> Draft:
    prompt = checked_name(found.prompt, "prompt") if found.prompt else None
    draft = Draft(checked_name(found.model, "model"), prompt, [], [], columns=dict(options.columns or {}))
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
        columns=old.columns | dict(options.columns or {}),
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
