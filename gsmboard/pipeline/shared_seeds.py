"""A model's responses to GSM8K are the seeds of every benchmark that is built on it, and need asking only once.

Seeds that are given after the variants, with the same settings, are the run's own. An earlier run may be of another
state of the model. So its seeds are borrowed only if both runs state the same settings, and only until the run has
seeds of its own.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gsmboard.benchmarks.items import Benchmark
from gsmboard.errors import Message, Remedy
from gsmboard.formats import Record
from gsmboard.pipeline.align import Candidates
from gsmboard.pipeline.completion import completed, draft_of_run, in_place_of, without_borrowed_seeds
from gsmboard.pipeline.draft import Draft
from gsmboard.pipeline.grade import grade_run
from gsmboard.pipeline.report import Prepared
from gsmboard.scoring.alignment import Aligner
from gsmboard.store import evidence
from gsmboard.store.catalog import Catalog, Run
from gsmboard.store.finding import successor
from gsmboard.store.runs import RunRecord
from gsmboard.wording import counted


def with_stored_runs(prepared: Prepared, catalog: Catalog) -> list[Prepared]:
    """The run, with the seeds that it lacks from a stored run of its model; then the stored runs that it completes."""
    record = prepared.run.record
    if record.benchmark is None or (prepared.report.pairs and not prepared.report.unpaired_variants):
        return [prepared]
    later = successor(record.run_id, catalog.every_run())
    if later is not None and later.id != record.run_id:
        return [prepared]
    alike = [
        run
        for run in catalog.runs()
        if not run.record.example
        and run.record.benchmark not in (None, record.benchmark)
        and run.record.is_same_subject(record)
    ]
    if not alike:
        return [prepared]
    if catalog.benchmarks.load(record.benchmark).pairs:
        return [_with_borrowed_seeds(prepared, alike, catalog)]
    if later is not None and not later.record.removed:
        return [
            prepared
        ]  # These seeds were stored before, so they are no newer than the runs that they could complete.
    return [prepared, *_completed_by(prepared, alike, catalog)]


def _completed_by(seeds: Prepared, alike: Sequence[Run], catalog: Catalog) -> list[Prepared]:
    lender, lent = seeds.run.record, evidence.read_records(bytes(seeds.run.evidence))
    found = []
    for run in alike:
        if run.record.coverage == 1 and not run.record.has_borrowed_seeds:
            continue
        benchmark = catalog.benchmarks.load(run.record.benchmark or "")
        draft = without_borrowed_seeds(_draft(run.record, run.records()), lent, benchmark)
        needed = _needed_seeds(draft, lent, benchmark)
        if not needed:
            continue
        if _way_of_asking(run.record) == _way_of_asking(lender):
            whole = _with_seeds(run.record, draft, draft_of_run(lender, needed), lender, benchmark)
            if whole.report.run_id != run.id:
                found.append(in_place_of(run.record, whole, is_stored=True))
        else:
            seeds.report.notes.append(f"Run {run.id} needs these seeds, but was asked with other settings.")
    return found


def _with_borrowed_seeds(prepared: Prepared, alike: Sequence[Run], catalog: Catalog) -> Prepared:
    record = prepared.run.record
    own = catalog.benchmarks.load(record.benchmark or "")
    benchmarks = {run: catalog.benchmarks.load(run.record.benchmark or "") for run in alike}
    with_seeds = [run for run in alike if own.is_built_on_seeds_of(benchmarks[run])]
    if not (prepared.report.unpaired_variants and with_seeds):
        return prepared
    way = _way_of_asking(record)
    lenders = [run for run in with_seeds if way and _way_of_asking(run.record) == way]
    if not lenders:
        note = (
            f"Run {with_seeds[0].id} has this model's seeds, but nothing shows that they were asked with the same "
            "settings. If they were, that run's files complete this run."
        )
        prepared.report.notes.append(Message(note, Remedy.COMPLETE_THE_RUN.given(run=record.run_id)))
        return prepared
    lenders = [run for run in lenders if not benchmarks[run].pairs] or lenders
    # Of two runs on one benchmark, only the user can say which goes with these variants.
    if len({run.record.benchmark for run in lenders}) < len(lenders):
        return prepared
    lender = max(lenders, key=lambda run: (len(benchmarks[run].variants) or len(benchmarks[run].items), run.id))
    draft = _draft(record, evidence.read_records(bytes(prepared.run.evidence)))
    needed = _needed_seeds(draft, lender.records(), own)
    if not needed:
        return prepared
    for seed in needed:
        seed.borrowed = True
    seeds = replace(
        draft_of_run(lender.record, needed), files=[file | {"borrowed": True} for file in lender.record.files]
    )
    whole = _with_seeds(record, draft, seeds, lender.record, own)
    # The report still describes the files that the user gave. Its last note says where the seeds came from.
    old, new = prepared.report, whole.report
    new.notes = [*old.notes, new.notes[-1]]
    new.read = old.read + len(needed)
    new.fields, new.maps = old.fields, old.maps
    new.left_out, new.duplicates = old.left_out, old.duplicates
    return in_place_of(record, whole, is_stored=any(run.id == record.run_id for run in catalog.runs()))


def _way_of_asking(record: RunRecord) -> dict[str, Any]:
    return {name: value for name, value in record.settings.items() if name != "seed"}


def _draft(record: RunRecord, records: list[Record]) -> Draft:
    return replace(draft_of_run(record, records), step=record.step, replicate=record.replicate)


def _needed_seeds(run: Draft, lent: Sequence[Record], benchmark: Benchmark) -> list[Record]:
    """The lender's responses to the seeds that the run's variants lack."""
    items = Aligner(run.records).on(benchmark).items
    lacking = {item.seed for item in items.values() if item.is_variant} - items.keys()
    if not lacking:
        return []
    places = {index for index, item in Aligner(lent).on(benchmark).answers if item.id in lacking}
    return [lent[index] for index in sorted(places)]


def _with_seeds(record: RunRecord, run: Draft, seeds: Draft, lender: RunRecord, benchmark: Benchmark) -> Prepared:
    graded = grade_run(completed(run, [seeds]), Candidates([benchmark], benchmark.name))
    graded.report.notes.append(
        f"{counted(len(seeds.records), 'response')} to its seeds came from run {lender.run_id}, of the same model, "
        f"prompt and settings on {lender.benchmark}."
    )
    return graded.with_record(named_benchmark=record.named_benchmark)
