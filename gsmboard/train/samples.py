"""Sampled solutions with their verdicts and step labels. Nothing here needs PyTorch, so workers start quickly."""

import multiprocessing
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from typing import NamedTuple, TypeVar

from gsmboard.benchmarks.items import Item
from gsmboard.generate.step_labels import world_of
from gsmboard.grading import Verdict
from gsmboard.pipeline.workers import cores
from gsmboard.scoring.steps import steps_of
from gsmboard.scoring.verdicts import grade_batch
from gsmboard.train.corruption import corrupted

T = TypeVar("T")
R = TypeVar("R")

_QUESTIONS_FOR_A_WORKER = 500


class Draw(NamedTuple):
    text: str
    finish_reason: str | None
    first_error_step: int | None = None  # Known only where a run's file states it.
    times: int | None = None  # How often it was drawn, if that is known.


def distinct(draws: Counter[Draw]) -> list[Draw]:
    return [draw._replace(times=times) for draw, times in draws.items()]


class Sample(NamedTuple):
    text: str
    is_right: bool  # Whether its final answer is right.
    first_error_step: int | None  # Counted from 0. It is -1 if no step is wrong, and None if that is not known.
    is_corrupted: bool = False
    times: int | None = None  # As for a Draw. It is None for a worked solution and for a corrupted copy.
    vote: str | None = None  # What it votes for in a majority.

    def step_labels(self, steps: int) -> list[bool | None]:
        """For each step, whether all steps so far are right. None where that is not known."""
        if self.first_error_step is None or self.first_error_step >= steps:
            unknown: list[bool | None] = [None] * (steps - 1)
            last = None if self.is_right else False  # A wrong answer shows that some step was wrong.
            return [*unknown, last]
        return [self.first_error_step < 0 or step < self.first_error_step for step in range(steps)]


Drawn = tuple[Item, list[Draw]]


def judged(groups: Sequence[Drawn], corrupt: int = 0, exact: bool = False, random_seed: int = 0) -> list[list[Sample]]:
    """Each question's samples, graded as on the board, and `corrupt` copies of a right solution with one step wrong."""
    found = []
    for (item, draws), verdicts in zip(groups, _verdicts(groups), strict=True):
        samples = [
            Sample(draw.text, verdict.correct, draw.first_error_step, times=draw.times, vote=_vote(verdict))
            for draw, verdict in zip(draws, verdicts, strict=True)
        ]
        if corrupt and item.solution and all(sample.text != item.solution for sample in samples):
            samples.append(Sample(item.solution, True, -1))
        found.append(samples)
    if corrupt:
        copies = [
            (item, _copies(item, samples, corrupt, random_seed))
            for (item, _), samples in zip(groups, found, strict=True)
        ]
        for samples, (_, draws), verdicts in zip(found, copies, _verdicts(copies), strict=True):
            pairs = zip(draws, verdicts, strict=True)
            samples += [Sample(draw.text, verdict.correct, draw.first_error_step, True) for draw, verdict in pairs]
    if exact:
        return [exactly_labelled(item.question, samples) for (item, _), samples in zip(groups, found, strict=True)]
    return found


def exactly_labelled(question: str, samples: Sequence[Sample]) -> list[Sample]:
    world = world_of(question)
    if world is None:
        return [sample._replace(first_error_step=None) for sample in samples]
    return [
        sample._replace(first_error_step=world.first_wrong_step(steps_of(sample.text), sample.is_right))
        for sample in samples
    ]


def on_all_cores(work: Callable[[Sequence[T]], list[R]], questions: Sequence[T]) -> list[R]:
    parts = [questions[at : at + _QUESTIONS_FOR_A_WORKER] for at in range(0, len(questions), _QUESTIONS_FOR_A_WORKER)]
    workers = min(cores(), len(parts) // 4)
    if workers < 2:
        return work(questions)
    # A fork would copy the GPU's state and the tokenizer's threads.
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        return list(chain.from_iterable(pool.map(work, parts)))


def _verdicts(groups: Sequence[Drawn]) -> Iterator[list[Verdict]]:
    jobs = [(draw.text, 0, draw.finish_reason, item.expected) for item, draws in groups for draw in draws]
    verdicts = iter(grade_batch(jobs))
    return ([next(verdicts)[0] for _ in draws] for _, draws in groups)


def _vote(verdict: Verdict) -> str | None:
    return "abstained" if verdict.outcome == "abstained" else verdict.answer


def _copies(item: Item, samples: Sequence[Sample], count: int, random_seed: int) -> list[Draw]:
    """Up to `count` corrupted copies of the worked solution, or else of the first right sample."""
    right = (sample.text for sample in samples if sample.is_right and sample.first_error_step in (None, -1))
    solution = item.solution or next(right, None)
    if solution is None:
        return []
    dice = random.Random(f"{random_seed} {item.id}")
    wrong_steps = {}
    for _ in range(count):
        if copy := corrupted(item.question, solution, dice):
            text, step = copy
            wrong_steps[text] = step
    known = {sample.text for sample in samples}
    return [Draw(text, "stop", step) for text, step in wrong_steps.items() if text not in known]
