"""Inspect's task gsmboard/robustness and its scorer gsmboard/verdict. An entry point registers them."""

from statistics import fmean
from typing import Any

from anyio import to_thread
from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import GenerateConfig, get_model
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, prompt_template, solver

from gsmboard.benchmarks.items import Item
from gsmboard.benchmarks.matching import item_id, question_key
from gsmboard.errors import GsmboardError
from gsmboard.formats import values
from gsmboard.formats.base import item_facts
from gsmboard.formats.perturbation_names import SEED
from gsmboard.grading.answer_types.expected import Expected
from gsmboard.integrations import harness
from gsmboard.integrations.figures import Scored, figures
from gsmboard.scoring.alignment import own_gold


@task
def robustness(benchmark: str = harness.DEFAULT_BENCHMARK) -> Task:
    """The seeds and variants of a benchmark from `gsmboard benchmark list`, all asked in the same way."""
    try:
        rows = harness.questions(str(benchmark))  # Inspect reads a name such as 2025 as a number.
    except GsmboardError as error:
        from inspect_ai._util.error import PrerequisiteError  # The one error that Inspect shows with no traceback.

        raise PrerequisiteError(str(error)) from None
    samples = [Sample(row["question"], target=row["answer"], id=row["item"], metadata=row) for row in rows]
    return Task(
        dataset=MemoryDataset(samples, name=str(benchmark)),
        solver=[prompt_template("{instruction}\n\n{prompt}"), generate_afresh()],
        scorer=verdict(),
        config=GenerateConfig(temperature=0, max_tokens=harness.MAX_TOKENS),
    )


@solver
def generate_afresh() -> Solver:
    """Inspect would send one --seed with every epoch, and a server would give copies."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        if (seed := get_model().config.seed) is None:
            return await generate(state)
        return await generate(state, seed=seed + state.epoch - 1)

    return solve


# The scores are unreduced, so that every epoch counts as it does on the board, whatever --epochs-reducer says.
@metric(scores="unreduced")
def pair_figures() -> Metric:
    def compute(scores: list[SampleScore]) -> dict[str, float]:
        graded = (each.score for each in scores)
        found = [
            Scored(score.metadata["item"], score.metadata["seed"], score.as_float(), score.metadata.get("unknown", 0))
            for score in graded
        ]
        if not found:
            return figures(found)
        return figures(found) | {"accuracy": fmean(each.score for each in found)}

    return compute


@scorer(metrics=[pair_figures()])
def verdict() -> Scorer:
    """The share of a sample's choices that gsmboard grades as right. It pairs samples by their metadata."""

    async def score(state: TaskState, target: Target) -> Score:
        output = state.output
        reasons = [values.finish_reason(choice.stop_reason) for choice in output.choices] or [None]
        known = _identify(state, target)
        if known is None:
            return Score.unscored(explanation="The target is neither a number nor None.")
        expected, ids = known
        if output.error and "length" not in reasons:
            return Score(value=0, explanation=f"The request failed: {output.error}", metadata=ids | {"unknown": 1})
        texts = [output.completion, *(choice.message.text for choice in output.choices[1:])]
        replies = list(zip(texts, reasons, strict=True))
        # A program may run for a second, and other samples must not wait for it.
        found = await to_thread.run_sync(harness.verdicts, replies, expected)
        right, unknown = harness.shares(replies, found)
        return Score(
            value=right,
            answer=found[0].answer,
            explanation=f"{found[0].outcome} ({found[0].rule})",
            metadata=ids | {"unknown": unknown},
        )

    return score


def _identify(state: TaskState, target: Target) -> tuple[Expected, dict[str, Any]] | None:
    """What a sample is graded by, and its item's and seed's ids. Another task's sample is read as ingest reads it."""
    if "benchmark_hash" in state.metadata:
        return harness.expected_in(state.metadata), {name: state.metadata[name] for name in ("item", "seed")}
    facts = item_facts(state.metadata, target.target)
    gold = own_gold(facts["gold"])
    if gold is None:
        return None
    key = question_key(state.input_text)
    seed_key = question_key(facts["seed_question"]) if facts["seed_question"] else key
    is_variant = facts["seed_question"] and facts["perturbation"] != SEED and (facts["perturbation"] or key != seed_key)
    seed = item_id(seed_key)
    expected = Item("", key, state.input_text, gold).expected
    return expected, {"item": item_id(key, facts["perturbation"], seed) if is_variant else seed, "seed": seed}
