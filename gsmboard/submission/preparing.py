"""The job for one run: match its records to a benchmark, grade them, and say what happened."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any

from gsmboard import disk, evidence
from gsmboard.benchmarks import BUILT_IN, Benchmark, add_command
from gsmboard.errors import InputError
from gsmboard.formats import Record
from gsmboard.grading import GRADER_VERSION
from gsmboard.perturbations import SEED
from gsmboard.placement import Placement, Placer
from gsmboard.scoring import Progress, Tally, score
from gsmboard.store import REGRADED, SELF_REPORTED, NewRun, RunRecord
from gsmboard.submission.report import Prepared, Report
from gsmboard.wording import counted


@dataclass
class Draft:
    """One run's records, as they were read."""

    model: str
    prompt: str | None
    records: list[Record]
    files: list[dict[str, Any]]
    has_text: bool = True
    columns: dict[str, str] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    @property
    def names(self) -> str:
        return ", ".join(file["name"] for file in self.files[:3]) + (", ..." if len(self.files) > 3 else "")


@dataclass(frozen=True)
class Candidates:
    """The benchmarks that a run may be placed on."""

    benchmarks: Sequence[Benchmark]
    wanted: str | None = None  # Named by the user. If it could not be had, `benchmarks` is empty.
    more: Callable[[], Sequence[Benchmark]] | None = None  # Downloads others, when those here may not be the best.


def prepare_run(
    draft: Draft, candidates: Candidates, progress: Progress | None = None, run_id: str | None = None
) -> Prepared:
    """With `run_id`, the records are a stored run's, and keep their id and their order."""
    run_id, records = (run_id, draft.records) if run_id else evidence.identify(draft.model, draft.prompt, draft.records)
    placement, notes = _place(draft, records, candidates)
    scores, tally = score(run_id, records, placement, progress)
    if tally.copies_of_solution > placement.matched / 2 and tally.copies_of_solution > 2:
        remedy = "Give a model's responses; if they are in another column, name it with --column response=NAME."
        raise InputError(draft.names, "the responses are the benchmark's own solutions", remedy)

    benchmark = placement.benchmark
    record = RunRecord(
        run_id=run_id,
        model=draft.model,
        prompt=draft.prompt,
        added=datetime.now(UTC).isoformat(timespec="milliseconds"),
        settings=_settings(records),
        files=[file | {"name": PurePath(file["name"]).name} for file in draft.files],  # A folder can be private.
        columns=draft.columns,
        benchmark=benchmark.name if benchmark else None,
        benchmark_hash=benchmark.hash if benchmark else None,
        named_benchmark=candidates.wanted,
        coverage=placement.coverage,
        source=REGRADED if benchmark and not tally.taken_from_file else SELF_REPORTED,
        grader_version=GRADER_VERSION,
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
        matched=placement.matched - tally.repeats,
        duplicates=len(draft.records) - len(records) + tally.repeats,
        left_out=dict(draft.left_out + placement.left_out),
        items=len(placement.items),
        pairs=placement.pairs,
        unpaired_variants=placement.variants - placement.pairs,
        coverage=placement.coverage,
        samples=tally.most_samples,
        outcomes=dict(tally.outcomes.most_common()),
        gold_differences=tally.gold_differences,
        overturned=overturned if tally.file_verdicts else None,
        notes=draft.notes + notes + _grading_notes(tally),
        warnings=_warnings(records, placement, tally),
        next_step=_next_step(record, placement),
    )
    table = evidence.to_table(run_id, draft.model, draft.prompt, records)
    run = NewRun(record, disk.parquet_bytes(table, {"run_id": run_id}, disk.ROW_GROUP), disk.parquet_bytes(scores))
    return Prepared(run, report)


def _place(draft: Draft, records: list[Record], candidates: Candidates) -> tuple[Placement, list[str]]:
    placer = Placer(records)
    if not draft.has_text:
        return placer.on_own_gold(), ["The file has no questions to match, so the run is self-reported."]
    if candidates.wanted and candidates.benchmarks:
        if not (placement := placer.on(candidates.benchmarks[0])).matched:
            remedy = "Leave out --benchmark, so that one is chosen, or check that the file holds the questions' text."
            raise InputError(draft.names, f"no question is in {candidates.wanted}", remedy, records[0].line)
        return placement, []

    placement = placer.best(candidates.benchmarks)
    # Another version of a built-in benchmark may fit better than one that holds every row; of the user's own, none can.
    holds_all = placement.benchmark if placement.matched == len(records) else None
    settled = holds_all is not None and (placement.coverage == 1 or holds_all.name not in BUILT_IN)
    if candidates.more and not settled and (more := candidates.more()):
        placement = placer.best([*candidates.benchmarks, *more])
    if placement.benchmark:
        return placement, [f"Chose {placement.benchmark.name}, which gives most pairs, then most matched rows."]

    remedy = _benchmark_remedy(records, candidates)
    if not placement.matched:
        cause = "no question is in a benchmark that is here, and the file has no numeric gold of its own"
        raise InputError(draft.names, cause, remedy, records[0].line)
    return placement, [f"No benchmark here fits, so the file's own gold or verdicts were used. {remedy}"]


def _benchmark_remedy(records: list[Record], candidates: Candidates) -> str:
    here = {benchmark.name for benchmark in candidates.benchmarks}
    has_variants = any(record.perturbation not in (None, SEED) for record in records)
    likely = [candidates.wanted] if candidates.wanted else ["gsm-plus"] if has_variants else ["gsm-plus", "gsm8k"]
    advice = [f"For {name}, {add_command(name)} ." for name in likely if name in BUILT_IN and name not in here]
    return " ".join([*advice, "For a benchmark of your own: gsmboard benchmark add FILE --name NAME"])


def _settings(records: Sequence[Record]) -> dict[str, Any]:
    """Each setting's value; a list of them where the records differ."""
    values: dict[str, dict[Any, None]] = defaultdict(dict)
    for record in records:
        for name, value in (record.settings or {}).items():
            values[name][value] = None
    return {name: next(iter(found)) if len(found) == 1 else list(found)[:10] for name, found in sorted(values.items())}


def _grading_notes(tally: Tally) -> list[str]:
    notes = []
    if tally.gold_differences:
        rows = counted(tally.gold_differences, "response")
        notes.append(f"The file's gold differs from the benchmark's for {rows}; the benchmark's was used.")
    if tally.file_verdicts:
        notes.append(
            f"Overturned {tally.overturned_to_right + tally.overturned_to_wrong:,} of the file's "
            f"{counted(tally.file_verdicts, 'verdict')}: {tally.overturned_to_right:,} to right, "
            f"{tally.overturned_to_wrong:,} to wrong."
        )
    if tally.taken_from_file:
        notes.append(f"{counted(tally.taken_from_file, 'verdict')} came from the file, with no response to check.")
    return notes


def _warnings(records: list[Record], placement: Placement, tally: Tally) -> list[str]:
    warnings = []
    seeds = _settings([records[index] for index, item in placement.answers if item.perturbation == SEED])
    variants = _settings([records[index] for index, item in placement.answers if item.is_variant])
    if differing := [name for name in seeds if name in variants and seeds[name] != variants[name]]:
        details = "; ".join(f"{name} {seeds[name]} for seeds, {variants[name]} for variants" for name in differing)
        warnings.append(f"Seeds and variants were asked differently ({details}), so PDR also measures that.")
    if tally.outcomes["no_answer"] > tally.outcomes.total() / 5:
        warnings.append(
            f"{tally.outcomes['no_answer']:,} of {counted(tally.outcomes.total(), 'response')} give no answer, and "
            "count as wrong. Check for empty responses and a token limit that is too low."
        )
    return warnings


def _next_step(record: RunRecord, placement: Placement) -> str | None:
    """What would complete a run that has no pairs, or variants without their seeds."""
    seeds_missing = placement.variants > placement.pairs
    paired_benchmark = placement.benchmark is not None and placement.benchmark.pairs > 0
    if not seeds_missing and (placement.pairs or not (paired_benchmark or record.benchmark == "gsm8k")):
        return None
    lines = [f"Pairs need the {'seeds' if seeds_missing else 'variants'} too. Ask them in the same way, and add them:"]
    if any("lm-eval" in file["format"] for file in record.files):
        shots = record.settings.get("shots")
        lines.append(
            f"lm_eval --model BACKEND --model_args {shlex.quote(f'pretrained={record.model}')} "
            f"--tasks {'gsm8k' if seeds_missing else 'gsm_plus'} "
            f"{f'--num_fewshot {shots} ' if isinstance(shots, int) else ''}--log_samples --output_path rest"
        )
        return "\n".join([*lines, f"gsmboard ingest rest --into {record.run_id}"])
    benchmark = record.benchmark if paired_benchmark else "gsm-plus"
    lines.append(f"gsmboard benchmark questions {benchmark} --missing {record.run_id} > rest.jsonl")
    return "\n".join(
        [*lines, f"gsmboard ingest rest.jsonl --into {record.run_id}   # once its responses are filled in"]
    )
