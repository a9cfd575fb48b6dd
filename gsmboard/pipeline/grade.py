"""Stage 4: grade one run, and make its record and its report."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any, NamedTuple

import pyarrow as pa

from gsmboard import disk
from gsmboard.errors import InputError, Message, Remedy
from gsmboard.formats import READER_VERSION, Record
from gsmboard.formats.fieldmap.combining import combined_map
from gsmboard.grading import GRADER_VERSION
from gsmboard.grading.verdict import SANDBOX_LACKS
from gsmboard.pipeline import check
from gsmboard.pipeline.align import Candidates, align, by_benchmark
from gsmboard.pipeline.check_graded import RunCheck
from gsmboard.pipeline.doubts import doubts_about
from gsmboard.pipeline.draft import Draft
from gsmboard.pipeline.next_step import next_step
from gsmboard.pipeline.report import Prepared, Report
from gsmboard.scoring.alignment import Aligner, Alignment
from gsmboard.scoring.scores import Scorer, score
from gsmboard.scoring.tally import tally_of
from gsmboard.store import evidence
from gsmboard.store.run_id import identify
from gsmboard.store.runs import REGRADED, SELF_REPORTED, NewRun, RunRecord


def grade_run(draft: Draft, candidates: Candidates, run_id: str | None = None) -> Prepared:
    """With `run_id`, the records are a stored run's, and keep their id, their order and their evidence."""
    return _graded(draft, candidates, _aligned(draft, candidates, run_id), score, is_new=run_id is None)


def grade_runs(draft: Draft, candidates: Candidates, scorer: Scorer) -> list[Prepared]:
    """One run, or one for each benchmark where the records answer the variants of several."""
    hashes = {draft.exported.benchmark_hash} if draft.exported else {table.benchmark_hash for table in draft.tables}
    candidates = candidates.as_asked(hashes)
    aligned = _aligned(draft, candidates)
    shares = by_benchmark(aligned.aligner, aligned.alignment, candidates)
    if not shares:
        return [_graded(draft, candidates, aligned, scorer)]
    notes = [*draft.notes, f"The responses are to {len(shares)} benchmarks, and are a run for each, with their seeds."]
    drafts = [replace(draft, records=records, notes=notes, stored=0, exported=None) for records in shares]
    return [_graded(each, candidates, _aligned(each, candidates), scorer) for each in drafts]


class _Aligned(NamedTuple):
    run_id: str
    aligner: Aligner
    alignment: Alignment
    notes: list[str]


def _aligned(draft: Draft, candidates: Candidates, run_id: str | None = None) -> _Aligned:
    records = draft.records
    if run_id is None:
        run_id, records = identify(draft.model, draft.prompt, draft.records, draft.step, draft.replicate)
        run_id = draft.original_id or run_id
    aligner = Aligner(records)
    alignment, notes = align(draft, aligner, candidates)
    return _Aligned(run_id, aligner, alignment, notes)


def _graded(draft: Draft, candidates: Candidates, aligned: _Aligned, scorer: Scorer, is_new: bool = True) -> Prepared:
    run_id, aligner, alignment, notes = aligned
    records, benchmark = aligner.records, alignment.benchmark
    scores = scorer(run_id, records, alignment)
    tally = tally_of(scores, records, alignment)
    if tally.copies_of_solution > max(alignment.matched / 2, 2):
        remedy = Message(
            "Give the model's output as response.",
            Remedy.NAME_THE_FIELD.given(role="response"),
            "If a model did write these, give each row its finish_reason.",
        )
        raise InputError(draft.names, "the responses are the benchmark's own solutions", remedy)

    lost = _lost_records(aligner, alignment, candidates)
    maps = _maps(draft)
    doubts = doubts_about(draft, records, alignment, tally)
    record = RunRecord(
        run_id=run_id,
        model=draft.model,
        prompt=draft.prompt,
        added=datetime.now(UTC).isoformat(timespec="milliseconds"),
        settings=check.settings_of([record for at, record in enumerate(records) if at not in scores.replaced]),
        files=[file | {"name": PurePath(file["name"]).name} for file in draft.files],  # A folder can be private.
        columns=draft.columns,
        field_map=maps[0]["args"] if len(maps) == 1 and not draft.stored else [],
        benchmark=benchmark.name if benchmark else None,
        benchmark_hash=benchmark.hash if benchmark else None,
        named_benchmark=candidates.wanted,
        coverage=alignment.coverage,
        source=REGRADED if benchmark and not tally.taken_from_file else SELF_REPORTED,
        grader_version=GRADER_VERSION,
        doubts=doubts,
        named_after_file=draft.named_after_file,
        reader_version=READER_VERSION,
        **draft.labels,
    )
    overturned = tally.overturned_to_right + tally.overturned_to_wrong
    report = Report(
        run_id=run_id,
        model=draft.model,
        prompt=draft.prompt,
        benchmark=record.benchmark,
        source=record.source,
        files=draft.files,
        read=len(draft.records) + draft.left_out.total(),
        matched=len(tally.counted),
        duplicates=len(draft.records) - len(records) + len(scores.repeated),
        left_out=dict(draft.left_out + alignment.left_out),
        items=len(alignment.items),
        pairs=alignment.pairs,
        unpaired_variants=alignment.variants - alignment.pairs,
        coverage=alignment.coverage,
        samples=tally.samples,
        outcomes=dict(tally.outcomes.most_common()),
        gold_differences=tally.gold_differences,
        overturned=overturned if tally.file_verdicts else None,
        notes=[
            *draft.notes,
            *notes,
            *check.notes_on_rows_left_out(lost, alignment),
            *check.notes_on(scores, tally),
            *check.notes_on_rules(alignment),
        ],
        warnings=[*doubts.values(), *check.answered_again(draft, records, alignment, tally)],
        doubts=list(doubts.values()),
        example=example_of(records, scores.table),
        right=tally.right,
        maps=maps,
        fields=next((table.fields for table in draft.tables if table.fields), None),
        replicate=record.replicate,
        not_run=sum(count for cause, count in tally.unknown.items() if cause.startswith(SANDBOX_LACKS)),
        unknown_verdicts=dict(tally.unknown.most_common()),
        replaced=len(scores.replaced),
        label=record.label,
        step=record.step,
        next_step=next_step(record, alignment, candidates.benchmarks),
    )
    stored = evidence.packed(run_id, draft.model, draft.prompt, records) if is_new else b""
    exported_from = draft.exported.run_id if draft.exported else None
    run_check = RunCheck(draft, records, alignment, tally)
    unexplained = run_check.unexplained(scores.table, lost, bool(candidates.wanted))
    return Prepared(NewRun(record, stored, disk.parquet_bytes(scores.table)), report, tuple(unexplained), exported_from)


def _lost_records(aligner: Aligner, alignment: Alignment, candidates: Candidates) -> list[Record]:
    """The records that were left out, without those that belong to another known benchmark."""
    placed = {index for index, _ in alignment.answers}
    if alignment.benchmark and alignment.left_out:
        for other in candidates.all_on_disk():
            aligner.on(other)
        placed |= aligner.known()
    return [record for index, record in enumerate(aligner.records) if index not in placed]


def _maps(draft: Draft) -> list[dict[str, Any]]:
    """One map for all of the files where that will do, and otherwise one for each."""
    if draft.tables and (combined := combined_map(draft.tables)):
        return [{"args": combined.args(), "files": [table.name for table in draft.tables]}]
    return [{"args": table.field_map.args(), "files": [table.name]} for table in draft.tables]


def example_of(records: Sequence[Record], scores: pa.Table) -> dict[str, Any]:
    """The first row with a known verdict, or else the first row, as it was read."""
    first_known = max(scores["score"].is_valid().index(True).as_py(), 0)
    (row,) = scores.slice(first_known, 1).to_pylist()
    record = records[row["evidence_row"]]
    return {
        "question": _shortened(record.question),
        "response": _shortened(record.response),
        "gold": row["gold"],
        "answer": row["answer"],
        "correct": bool(row["score"]),
    }


def _shortened(text: str | None) -> str | None:
    return text if text is None or len(text) <= 400 else f"{text[:150]} … {text[-240:]}"
