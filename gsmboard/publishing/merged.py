"""Grading a submission that a board's owner has merged, on the board's own benchmarks."""

from collections.abc import Container

from gsmboard.benchmarks.registry import BUILT_IN, BenchmarkRegistry
from gsmboard.errors import GsmboardError
from gsmboard.pipeline.align import Candidates
from gsmboard.pipeline.grade import grade_run
from gsmboard.pipeline.report import Prepared
from gsmboard.publishing import sent
from gsmboard.publishing.consent import NotNamedError
from gsmboard.wording import one_line


def graded(
    name: str, data: bytes, submitter: str, known: Container[str], board: BenchmarkRegistry, own: BenchmarkRegistry
) -> Prepared | str:
    """The new run, whose benchmark is added to `board`. `own` has the benchmarks on the owner's machine.

    A submission never changes a `known` run, so only that run's id is returned.
    """
    about, draft = sent.unpacked(name, data)
    run_id = sent.id_of(draft)
    if run_id in known:
        return run_id
    candidates = _candidates(name, about, board, own)
    prepared = grade_run(draft, candidates)
    for benchmark in candidates.benchmarks:
        if benchmark.name == prepared.run.record.benchmark:
            board.add(benchmark)
    return prepared.with_record(submitter=submitter)


def _candidates(path: str, about: sent.About, board: BenchmarkRegistry, own: BenchmarkRegistry) -> Candidates:
    """The board's benchmarks and the built-in ones, or the one among them that the submission names."""
    benchmarks = {benchmark.name: benchmark for benchmark in board.load_all()}
    wanted = about.benchmark
    if wanted is None:
        own.download_missing()
    elif wanted in BUILT_IN and wanted not in benchmarks:
        own.load(wanted)  # A failed download raises, so that the sender's golds are never used instead.
    local = own.available()
    benchmarks |= {name: own.load(name) for name in local if name in BUILT_IN and name not in benchmarks}
    if wanted is None:
        return Candidates(list(benchmarks.values()))
    if wanted not in benchmarks and wanted in local and local[wanted].hash == about.benchmark_hash:
        raise NotNamedError(
            f"{path} is on {wanted}, which only this machine has. Accepting it would publish all of its questions and "
            f"golds, so nothing was published. Add --benchmark {wanted}, or delete that file in the dataset."
        )
    if wanted not in benchmarks:
        raise GsmboardError(
            f"The board has no benchmark {one_line(wanted)[:64]!r}. If you want it, add it with `gsmboard benchmark "
            "add`, and deploy with --benchmark."
        )
    return Candidates([benchmarks[wanted]], wanted, None, list(benchmarks.values()))
