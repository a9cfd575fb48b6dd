"""What the tasks for Inspect and lm-evaluation-harness share: the questions, the prompt and the grading."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from gsmboard.benchmarks.items import Benchmark, Item
from gsmboard.errors import GsmboardError
from gsmboard.formats import Record
from gsmboard.formats.failures import failure_of
from gsmboard.grading import Verdict
from gsmboard.grading.answer_types.expected import Expected
from gsmboard.grading.compare import symbolic
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.scoring.verdicts import grade_batch, is_unknown

DEFAULT_BENCHMARK = "gsm-plus"
MAX_TOKENS = 1024
_ASKED_FOR = {
    "number": "#### and the final number",
    "span": "#### and a short final answer",
    "latex": "the final answer in \\boxed{}",
    "choice": "#### and the letter of the right option",
}


def instruction(answer_type: str) -> str:
    # Seeds get the sentence on missing facts too, or it would give away the unanswerable variants.
    return (
        f"Solve the problem step by step. End with {_ASKED_FOR[answer_type]}. "
        'If a needed fact is missing, the answer is "cannot be determined".'
    )


def questions(name: str) -> list[dict[str, str]]:
    """A row for each item of a paired benchmark. A seed comes just before its variants, so any limit gives pairs."""
    benchmark = open_catalog().benchmarks.load(name)
    if not benchmark.pairs:
        raise GsmboardError(f"{name} has no variants, so no PDR or ASP. Choose one with pairs: gsmboard benchmark list")
    if benchmark.answer_type == "latex":
        symbolic.require()  # Fail before the model is asked.
    seeds = (item for item in benchmark.items if not item.is_variant)
    return [_row(item, benchmark) for seed in seeds for item in (seed, *benchmark.variants.get(seed.id, ()))]


def _row(item: Item, benchmark: Benchmark) -> dict[str, str]:
    """The row has the fields by which ingest finds the same benchmark, and tells items of one text apart."""
    seed = benchmark.by_id[item.seed or item.id]
    return {
        "item": item.id,
        "seed": seed.id,
        "question": item.question,
        "answer": item.gold or "",
        "perturbation_type": item.perturbation or "",
        "seed_question": seed.question,
        "benchmark": benchmark.name,
        "benchmark_hash": benchmark.hash,
        "instruction": instruction(benchmark.answer_type),
        "graded_by": json.dumps(item.expected),
    }


def expected_in(row: Mapping[str, Any]) -> Expected:
    """What a row of `questions` is graded by. A row in an older log has only its gold."""
    return Expected(*json.loads(row["graded_by"])) if "graded_by" in row else Expected(row["answer"])


def verdicts(replies: Sequence[tuple[str, str | None]], expected: Expected) -> list[Verdict]:
    """Grade responses, each with its finish reason, as ingest does. That includes running programs."""
    return [ours for ours, *_ in grade_batch([(text, 0, reason, expected) for text, reason in replies])]


def shares(replies: Sequence[tuple[str, str | None]], found: Sequence[Verdict]) -> tuple[float, float]:
    """The share of these responses that is right, and the share whose verdict is unknown."""
    failures = (failure_of(Record("", text, finish_reason=reason)) for text, reason in replies)
    known = [verdict for verdict, failure in zip(found, failures, strict=True) if not (failure or is_unknown(verdict))]
    return sum(verdict.correct for verdict in known) / len(found), 1 - len(known) / len(found)
