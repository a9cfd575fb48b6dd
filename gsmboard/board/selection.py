"""Which runs and published rows a scope shows."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from gsmboard import disk
from gsmboard.benchmarks.items import Benchmark
from gsmboard.benchmarks.registry import BUILT_IN, GSM_PLUS_VERSIONS, BenchmarkInfo
from gsmboard.grading import GRADER_VERSION
from gsmboard.scope import ANY_GSM_PLUS, NO_BENCHMARK, Scope
from gsmboard.store.catalog import Catalog
from gsmboard.store.run import Run
from gsmboard.wording import one_line, without_folders


@dataclass
class Selection:
    own: list[Run]
    # These runs answered a larger benchmark that holds the chosen benchmark, and are scored `within` the chosen.
    from_larger_benchmarks: list[Run] = field(default_factory=list)
    within: Benchmark | None = None

    @property
    def runs(self) -> list[Run]:
        return self.own + self.from_larger_benchmarks

    def rows(self, scope: Scope) -> list[dict[str, Any]]:
        """The `runs` relation."""
        rows = [_row_of(run, scope) for run in self.runs]
        if self.within:
            for row in rows[len(self.own) :]:
                row |= {"benchmark": self.within.name, "benchmark_hash": self.within.hash, "coverage": 1.0}
        return rows


def _row_of(run: Run, scope: Scope) -> dict[str, Any]:
    doubts = "\n".join(map(one_line, run.record.doubts_without_quotes.values()))
    row = vars(run.record) | {
        "model": run.name,
        "preview": run.preview,
        "date": run.date,
        "grader": scope.grader,
        "grader_version": GRADER_VERSION,
        "doubts": doubts or None,
    }
    # A table is often pasted, so it holds no local path.
    for name in ("prompt", "family", "base_model"):
        if row[name]:
            row[name] = without_folders(str(row[name]))
    return row


def shown_under(benchmark: str | None) -> str:
    """The scope's `benchmark` under which a run on this benchmark stands beside the most other runs."""
    if benchmark is None or benchmark in GSM_PLUS_VERSIONS:
        return ANY_GSM_PLUS
    return benchmark


def select(catalog: Catalog, scope: Scope) -> Selection:
    runs = catalog.runs(scope.previews)
    if scope.benchmark is None:
        return Selection(runs)
    if scope.benchmark == ANY_GSM_PLUS:
        return Selection([run for run in runs if run.record.benchmark in (*GSM_PLUS_VERSIONS, None)])
    if scope.benchmark == NO_BENCHMARK:
        return Selection([run for run in runs if run.record.benchmark is None])
    own = [run for run in runs if (run.record.benchmark or run.record.named_benchmark) == scope.benchmark]
    available = catalog.benchmarks.available()
    is_known = scope.benchmark in BUILT_IN or any(study.benchmark == scope.benchmark for study in catalog.studies())
    if scope.benchmark not in available and (own or is_known):
        return Selection(own)
    chosen = catalog.benchmarks.load(scope.benchmark)
    others = {run.record.benchmark for run in runs} - {chosen.name}
    large_enough = (name for name, info in available.items() if name in others and info.items >= len(chosen.items))
    larger = {name for name in large_enough if _contains(catalog.benchmarks.load(name), chosen)}
    whole = {name for name in larger if _coverage_counts_all(catalog.benchmarks.load(name))}
    from_larger_benchmarks = []
    for run in runs:
        if run.record.benchmark in larger:
            answered_everything = run.record.benchmark in whole and run.record.coverage == 1
            if answered_everything or _covers(catalog, run, chosen):
                from_larger_benchmarks.append(run)
    return Selection(own, from_larger_benchmarks, chosen)


def stands_under(benchmark: str, scope: Scope) -> bool:
    """Whether a scope shows the studies of this benchmark. Those on GSM-Plus v0 also stand beside v1's runs."""
    if scope.benchmark in (ANY_GSM_PLUS, "gsm-plus"):
        return benchmark in (scope.benchmark, "gsm-plus", "gsm-plus-v0")
    return scope.benchmark in (None, benchmark)


def published_rows(catalog: Catalog, scope: Scope, track: str) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The `published` and `published_accuracies` relations."""
    studies = [study for study in catalog.studies() if stands_under(study.benchmark, scope)]
    available = catalog.benchmarks.available()
    rows: list[dict[str, Any]] = [
        row | {"covers_other_sets": _covers_other_sets(row, available.get(study.benchmark))}
        for study in studies
        for row in study.rows_under(scope.grader)
        if row["track"] == track
    ]
    return rows, [accuracy | {"run_id": row["run_id"]} for row in rows for accuracy in row["accuracies"]]


def _covers_other_sets(row: dict[str, Any], benchmark: BenchmarkInfo | None) -> bool:
    """Whether the user's copy of the benchmark has other perturbations than a published row's overall figures."""
    if benchmark is None or not benchmark.perturbations:
        return False
    covered = {each["perturbation"] for each in row["accuracies"] if each["in_benchmark"]}
    return covered != {each.name for each in benchmark.perturbations}


@lru_cache(maxsize=64)
def _contains(larger: Benchmark, chosen: Benchmark) -> bool:
    return larger.contains(chosen)


def _coverage_counts_all(benchmark: Benchmark) -> bool:
    """Whether full coverage means every item. Coverage counts pairs, and GSM-Hard has seeds that are in no pair."""
    return not benchmark.pairs or len(benchmark.items) == benchmark.pairs + len(benchmark.variants)


def _covers(catalog: Catalog, run: Run, chosen: Benchmark) -> bool:
    path = catalog.scores(run)
    return path is not None and _answers_all(path, chosen)


@lru_cache(maxsize=2048)
def _answers_all(scores: Path, chosen: Benchmark) -> bool:
    return chosen.by_id.keys() <= set(disk.read_table(scores, ["item"])["item"].unique().to_pylist())
