"""Grading a stored run's evidence again."""

from pathlib import Path

from gsmboard import disk
from gsmboard.benchmarks.items import Benchmark
from gsmboard.benchmarks.registry import BenchmarkRegistry
from gsmboard.grading.compare import symbolic
from gsmboard.scoring.alignment import NEEDS_MATH_VERIFY, Aligner
from gsmboard.scoring.scores import score
from gsmboard.store.run import Run


def rescored(run: Run, benchmarks: BenchmarkRegistry) -> bytes:
    records = run.records()
    aligner = Aligner(records)
    benchmark = run.benchmark_in(benchmarks)
    alignment = aligner.on(benchmark) if benchmark else aligner.on_own_gold()
    was_graded_whole = run.record.reader_version > 1 and "left out" not in run.record.doubts
    if NEEDS_MATH_VERIFY in alignment.left_out and was_graded_whole:
        symbolic.require()  # Otherwise the figures would cover only the numeric items, and no doubt would say so.
    return disk.parquet_bytes(score(run.id, records, alignment).table)


def answered_items(run: Run, scores: Path | None, benchmark: Benchmark) -> set[str]:
    """The items of a benchmark, which need not be the run's own, on which the run has known verdicts."""
    answered = set(Aligner(run.records()).on(benchmark).items)
    if scores:
        rows = disk.read_table(scores, ["item", "score"])
        answered -= set(rows["item"].filter(rows["score"].is_null()).to_pylist())
    return answered
