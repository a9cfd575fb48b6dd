"""A run as a catalog hands it out."""

import os
from dataclasses import dataclass

import pyarrow as pa

from gsmboard import disk
from gsmboard.benchmarks.items import Benchmark
from gsmboard.benchmarks.registry import BenchmarkRegistry
from gsmboard.errors import GsmboardError
from gsmboard.formats import Record
from gsmboard.formatting import MARKS
from gsmboard.store import annotations, evidence
from gsmboard.store.annotations import Annotation
from gsmboard.store.runs import RunRecord, Store
from gsmboard.wording import without_folders


@dataclass(frozen=True, eq=False)
class Run:
    """One state of a run's files. When a file changes, the catalog makes a new Run, so a Run can be a cache key."""

    record: RunRecord
    store: Store
    preview: bool
    shipped: bool
    watched: tuple[str, ...]  # The paths of its record, evidence and scores.
    stamps: tuple[disk.Stamp | None, ...]
    annotations: tuple[Annotation, ...] = ()
    has_text: bool = True  # False in a public view that keeps its questions and responses private.

    @property
    def id(self) -> str:
        return self.record.run_id

    @property
    def name(self) -> str:
        return without_folders(self.record.label or self.record.model)

    @property
    def marked_name(self) -> str:
        return self.name + MARKS["example"] if self.record.example else self.name

    @property
    def date(self) -> str:
        """The date that its label or its files state, or else the day on which it was added."""
        return self.record.stated_date or self.record.added[:10]

    @property
    def scores_state(self) -> str:
        """A text that changes whenever the run's scores or annotations do, and is the same in every process."""
        path = self.watched[-1]
        added = "".join(f" {each.name} {each.stamp}" for each in self.annotations)
        return f"{os.path.basename(path)} {disk.stamp(path)}{added}"  # noqa: PTH119 - pathlib is slow for every run of every query

    def records(self) -> list[Record]:
        return evidence.read_records(self.store.evidence_path(self.id))

    def overlay(self, reward_model: str | None) -> pa.Table:
        """The rewards and step labels that count, for each row of the evidence."""
        return annotations.overlay(self.store.evidence_path(self.id), self.annotations, reward_model)

    def benchmark_in(self, benchmarks: BenchmarkRegistry) -> Benchmark | None:
        """The benchmark that the run was graded on. It is an error if that benchmark has changed since."""
        if self.record.benchmark is None:
            return None
        benchmark = benchmarks.load(self.record.benchmark)
        if benchmark.hash != self.record.benchmark_hash:
            raise GsmboardError(f"{benchmark.name} has changed since {self.name} was graded. Run `gsmboard regrade`.")
        return benchmark
