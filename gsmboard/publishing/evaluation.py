"""A run's figures for other people's formats, with all that keeps them from being a plain full result."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from gsmboard.benchmarks.registry import BUILT_IN, BenchmarkInfo
from gsmboard.board import Board
from gsmboard.errors import GsmboardError, Message, Remedy
from gsmboard.formatting import ends, percent
from gsmboard.publishing.public import public_record
from gsmboard.reports import tables
from gsmboard.reports.provenance import changed_scoring
from gsmboard.scope import Scope
from gsmboard.store.run import Run
from gsmboard.store.runs import SELF_REPORTED, RunRecord
from gsmboard.terms import CAUSES, FEWEST_SOLVED_SEEDS, METRICS, TOO_FEW_SOLVED, Row, column

# Each built-in benchmark's configuration and split on the Hub. One that spans several configurations names none.
_HUB_PARTS = {
    "gsm-plus": (None, "test"),
    "gsm-plus-mini": (None, "testmini"),
    "gsm-plus-v0": (None, "test"),
    "gsm8k": ("main", "test"),
    "gsm8k-platinum": ("main", "test"),
    "gsm-symbolic": (None, "test"),
    "mgsm": (None, "test"),
}


class HubDataset(NamedTuple):
    repo: str
    config: str | None
    split: str | None
    revision: str | None


class Figure(NamedTuple):
    metric: str
    value: float
    interval: tuple[float, float] | None
    possible: tuple[float, float] | None  # Where the value lies, given its unknown verdicts.
    caveats: list[str]

    @property
    def name(self) -> str:
        return with_caveats(column(self.metric).header, self.caveats)


@dataclass(frozen=True)
class Evaluation:
    """One run under one scope. It holds no path, question or response."""

    record: RunRecord
    benchmark: BenchmarkInfo
    scope: Scope
    overall: Row
    by_perturbation: list[Row]

    @property
    def model(self) -> str:
        return self.record.label or self.record.model

    @property
    def scoring(self) -> str:
        return ", ".join(changed_scoring(self.scope)) or "default"

    @property
    def caveats(self) -> list[str]:
        caveats = []
        if self.benchmark.name in BUILT_IN and not self.dataset:
            caveats.append(f"a local version with {self.benchmark.items:,} questions")
        if self.overall["block"] == "partial":
            caveats.append(f"partial: {self.overall['items']:,} of {self.benchmark.items:,} questions")
        if self.overall["source"] == SELF_REPORTED:
            caveats.append("self-reported verdicts")
        return caveats + changed_scoring(self.scope)

    @property
    def dataset(self) -> HubDataset | None:
        """Any file can be added under a built-in name, so its size must fit, and only a download has a revision."""
        file = BUILT_IN.get(self.benchmark.name)
        if file is None or file.items != self.benchmark.items:
            return None
        repo, _, revision = self.benchmark.origin.partition(" at ")
        config, split = _HUB_PARTS.get(self.benchmark.name, (None, None))
        return HubDataset(file.repo, config, split, revision if repo == file.repo else None)

    def facts(self) -> Row:
        """What somebody needs to tell this evaluation from another of the same model."""
        facts = {
            "run_id": self.record.run_id,
            "benchmark": self.benchmark.name,
            "benchmark_hash": self.benchmark.hash,
            "scoring": self.scoring,
            "prompt": self.record.prompt,
            "step": self.record.step,
            "replicate": self.record.replicate,
            **{name: self.overall[name] for name in ("grader_version", "items", "pairs", "samples")},
        }
        return {name: value for name, value in facts.items() if value is not None}

    def figures(self, row: Row) -> list[Figure]:
        """The figures that a row of the table has. With pairs, plain accuracy would mix seeds and variants."""
        metrics = (*METRICS, "all_solved") if row["pairs"] else ("accuracy",)
        return [self._figure(row, metric) for metric in (*metrics, "f1", *CAUSES) if row[metric] is not None]

    def _figure(self, row: Row, metric: str) -> Figure:
        value, caveats = row[metric], self.caveats
        least, most = ends(row, metric)
        if least != most:
            caveats.append(f"with unknown verdicts: {percent(least, 1)} to {percent(most, 1)}")
        if metric == "pdr" and round(row["solved_seeds"], 6) < FEWEST_SOLVED_SEEDS:
            caveats.append(TOO_FEW_SOLVED)
        low, high = row.get(f"{metric}_low"), row.get(f"{metric}_high")
        interval = None
        if low is not None and high is not None and math.isfinite(high - low):
            interval = low, high
        return Figure(metric, value, interval, (least, most) if least != most else None, caveats)


def with_caveats(name: str, caveats: list[str]) -> str:
    """Caveats go into a name, since that is all that most readers of these formats show."""
    return f"{name} ({'; '.join(caveats)})" if caveats else name


def evaluation_of(board: Board, run: Run, scope: Scope, by_perturbation: bool = False) -> Evaluation:
    alone = board.showing_only([run])

    def rows(by: str | None = None) -> list[Row]:
        table = alone.table(scope, by)
        return tables.records(table[table["run_id"] == run.id])

    if run.record.benchmark is None:
        cause = f"{run.name} is on no benchmark, so nobody could tell which questions its figures are of."
        raise GsmboardError(Message(cause, Remedy.ADD_A_BENCHMARK_AND_REGRADE.given()))
    board.queries.benchmark_of(run)  # This raises if the benchmark is missing, or has changed since the run.
    if run.record.removed or not (found := rows()):
        cause = f"{run.name} was removed, or has no figures on {scope.benchmark or run.record.benchmark}."
        raise GsmboardError(Message(cause, Remedy.LIST_THE_RUNS.given()))
    overall = found[0]
    if overall["doubts"]:
        raise GsmboardError(f"{run.name} is in doubt, so its figures are not exported. {overall['doubts']}")
    if not overall["items"]:
        raise GsmboardError(f"{run.name} has no figures under these options. {overall['reason']}")
    benchmark = board.benchmarks()[overall["benchmark"]]
    parts = rows("perturbation") if by_perturbation else []
    return Evaluation(public_record(run.record), benchmark, scope, overall, parts)
