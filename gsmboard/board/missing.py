"""The questions that a run lacks to have its pairs: the seeds of its variants, or else the variants of its seeds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from gsmboard import disk
from gsmboard.benchmarks.items import Benchmark
from gsmboard.board import items
from gsmboard.board.queries import EVERYTHING, Queries
from gsmboard.formats.names import IF_BLANK, NOT_ASKED
from gsmboard.formats.perturbation_names import SEED
from gsmboard.store.run import Run

Rows = Iterable[dict[str, Any]]


@dataclass(frozen=True)
class Missing:
    kind: Literal["seed", "variant"]
    count: int
    benchmark: str | None
    rows: Callable[[], Rows] | None  # Gives the rows of a results JSONL to fill in. None where the text is private.


def of_run(queries: Queries, run: Run) -> Missing | None:
    """The scoring plays no part: a question that a scope leaves out is still answered."""
    path = queries.catalog.scores(run)
    if path is None or run.shipped:
        return None
    scores = disk.read_table(path, ["item", "seed", "perturbation"]).to_pandas()
    answered = set(scores["item"].unique().tolist())
    variants = scores[scores["perturbation"].fillna(SEED) != SEED]
    if variants.empty:
        return _variants(queries, run, answered)
    seeds = set(variants["seed"].dropna().unique().tolist()) - answered
    if not seeds:
        return None
    rows = partial(_seed_rows, queries, run, seeds) if run.has_text else None
    return Missing("seed", len(seeds), run.record.benchmark, rows)


def _seed_rows(queries: Queries, run: Run, seeds: set[str]) -> Rows:
    if benchmark := queries.benchmark_of(run):
        return _questions(benchmark, seeds)
    answered = items.of_run(queries, run, EVERYTHING)
    texts = answered[answered["seed"].isin(seeds)].drop_duplicates("seed")["seed_question"]
    return [{"question": text, "response": "", "gold": "", "perturbation": SEED, IF_BLANK: NOT_ASKED} for text in texts]


def _variants(queries: Queries, run: Run, seeds: set[str]) -> Missing | None:
    """A run on GSM8K takes its variants from the benchmark that is built on most of its seeds."""
    registry = queries.catalog.benchmarks
    names = [name for name, info in registry.available().items() if info.has_text]
    if run.record.benchmark != "gsm8k":
        names = [name for name in names if name == run.record.benchmark]

    def size(benchmark: Benchmark) -> tuple[int, int]:
        return len(seeds & benchmark.variants.keys()), benchmark.pairs

    benchmark = max(map(registry.load, names), key=size, default=None)
    if benchmark is None:
        return None
    wanted = {variant.id for seed in seeds for variant in benchmark.variants.get(seed, [])}
    if not wanted:
        return None
    return Missing("variant", len(wanted), benchmark.name, partial(_questions, benchmark, wanted))


def _questions(benchmark: Benchmark, wanted: set[str]) -> Rows:
    return benchmark.questions(without=benchmark.by_id.keys() - wanted)
