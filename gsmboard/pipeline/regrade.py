"""Grading stored responses again, with the current grader or on a benchmark that has come since."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from gsmboard import disk
from gsmboard.errors import GsmboardError
from gsmboard.formatting import percent
from gsmboard.pipeline.align import Candidates
from gsmboard.pipeline.completion import draft_of_run
from gsmboard.pipeline.edit import edit
from gsmboard.pipeline.grade import grade_run
from gsmboard.pipeline.mirroring import Mirror
from gsmboard.pipeline.workers import Workers
from gsmboard.store import evidence
from gsmboard.store.catalog import Catalog, Run
from gsmboard.store.runs import RunRecord

_KEY = ["item", "pair_tag", "sample"]
_FACTS = ("benchmark", "source", "grader_version")


@dataclass
class Change:
    run_id: str
    model: str
    changed: bool
    to_right: int | None  # None where the earlier verdicts are no longer there.
    to_wrong: int | None
    before: dict[str, Any] = field(default_factory=dict)
    after: dict[str, Any] = field(default_factory=dict)

    def text(self) -> str:
        moves = [
            f"{name.replace('_', ' ')} {_shown(name, self.before[name])} -> {_shown(name, value)}"
            for name, value in self.after.items()
            if name in self.before and self.before[name] != value
        ]
        if self.to_right is None:
            moves.append("its earlier verdicts were missing")
        elif self.changed:
            moves.append(f"verdicts: {self.to_right:,} to right, {self.to_wrong:,} to wrong")
        return f"{self.model} ({self.run_id}): {'; '.join(moves) or 'unchanged'}"


def _shown(name: str, value: Any) -> str:
    if name in ("asp", "pdr", "accuracy"):
        return percent(value)
    return "none" if value is None else str(value)


def regrade(
    catalog: Catalog,
    runs: Sequence[Run],
    figures_in: Callable[[Path], dict[str, Any]],
    benchmark: str | None,
    workers: Workers,
    mirror: Mirror | None,
    dry_run: bool,
) -> Iterator[Change | GsmboardError]:
    """Each run keeps its id. A run stays on a benchmark that the user named, and otherwise moves to the best fit.

    `figures_in` gives the main figures of a scores file.
    """
    registry = catalog.benchmarks
    known = [registry.load(benchmark)] if benchmark else Candidates.of(registry, None).after_downloading()
    for run in runs:
        # Without its benchmark, a run would silently become self-reported, or move to another.
        if not benchmark and run.record.benchmark not in (None, *registry.available()):
            raise GsmboardError(
                f"{catalog.store.benchmarks / str(run.record.benchmark)}.parquet is missing, and {run.name} ({run.id}) "
                "rests on it. Nothing was changed. Add that benchmark again, or move the run with --benchmark."
            )

    def candidates(record: RunRecord) -> Candidates:
        wanted = benchmark or record.named_benchmark
        return Candidates([found for found in known if wanted in (None, found.name)], wanted, None, known)

    jobs = ((run.record, disk.read_bytes(run.store.evidence_path(run.id)), candidates(run.record)) for run in runs)
    for run, result in zip(runs, workers.map(_graded_again, jobs), strict=True):
        if isinstance(result, GsmboardError):
            yield GsmboardError(f"{run.name} ({run.id}): {result}")
            continue
        graded, scores = result
        record = run.record.graded_as(graded)
        change = _change(figures_in, run, record, scores)
        if change.changed and not dry_run:
            path = run.store.scores_path(record)
            disk.write_bytes(path, scores)
            edit(run, mirror, **record.grading)
            run.store.drop_scores(run.id, keep=path)
        yield change


def _graded_again(record: RunRecord, stored: bytes, candidates: Candidates) -> tuple[RunRecord, bytes]:
    draft = draft_of_run(record, evidence.read_records(stored))
    run = grade_run(draft, candidates, run_id=record.run_id).run
    return run.record, run.scores


def _change(figures_in: Callable[[Path], dict[str, Any]], run: Run, record: RunRecord, scores: bytes) -> Change:
    old = run.record
    before = {name: getattr(old, name) for name in _FACTS}
    after = {name: getattr(record, name) for name in _FACTS}
    if old.doubts != record.doubts:
        before["doubts"], after["doubts"] = len(old.doubts), len(record.doubts)
    pattern = f"{run.id}_{old.benchmark_hash or 'own'}_g{old.grader_version}-*.parquet"
    earlier = next((path for path in sorted(run.store.scores.glob(pattern)) if disk.is_whole(path)), None)
    if earlier is None:
        return Change(run.id, run.name, True, None, None, before, after)
    if record == old and disk.read_table(earlier).equals(disk.read_table(scores)):
        return Change(run.id, run.name, False, 0, 0, before, after)
    both = _verdicts(earlier, "old").join(_verdicts(scores, "new"), _KEY, join_type="inner")
    to_right = both.filter(pc.field("new") > pc.field("old")).num_rows
    to_wrong = both.filter(pc.field("old") > pc.field("new")).num_rows
    with TemporaryDirectory() as folder:
        fresh = Path(folder) / "scores.parquet"
        fresh.write_bytes(scores)
        before, after = before | figures_in(earlier), after | figures_in(fresh)
    return Change(run.id, run.name, True, to_right, to_wrong, before, after)


def _verdicts(scores: Path | bytes, name: str) -> pa.Table:
    """An unknown verdict counts as not right."""
    table = disk.read_table(scores, [*_KEY, "score", "grader"]).filter(pc.field("grader") == "default")
    return table.select(_KEY).append_column(name, table["score"].fill_null(0))
