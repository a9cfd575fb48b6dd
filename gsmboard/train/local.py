"""`gsmboard run --local`: a model on this machine answers a plan's open questions, a batch at a time."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol

import torch

from gsmboard.benchmarks.items import Item
from gsmboard.errors import GsmboardError
from gsmboard.formats.records import Settings
from gsmboard.runner.journal import Journal
from gsmboard.runner.plan import Plan
from gsmboard.runner.prompts import Prompt
from gsmboard.runner.replies import Choice, Reply
from gsmboard.train.folders import ModelFolder
from gsmboard.train.genbert.local import LocalGenBert
from gsmboard.train.policy import Completion, Policy

_BATCHES_SORTED_TOGETHER = 8


class LocalModel(Protocol):
    """One kind of model folder. The constructor must not load the weights, which a dry run does not need."""

    def __init__(self, folder: ModelFolder) -> None: ...

    @staticmethod
    def recognises(folder: ModelFolder) -> bool: ...

    @property
    def default_prompt(self) -> str: ...

    def settled(self, settings: Settings) -> Settings:
        """The run's settings as they will be applied and recorded. Raises GsmboardError for one that cannot be."""

    def answer(self, questions: Sequence[str], prompt: Prompt, settings: Settings) -> list[Completion | None]:
        """One response to each question; None where it does not fit the model's context."""


# The first kind that recognises a folder answers. A new kind of model is one class, and one entry before Policy.
KINDS: tuple[type[LocalModel], ...] = (LocalGenBert, Policy)


def plan_locally(
    source: str, *, model: str | None, prompt: str | None, settings: Mapping[str, str], **options: Any
) -> tuple[LocalModel, Plan]:
    folder = ModelFolder.find(source, settings.get("revision"))
    kind = next((kind for kind in KINDS if kind.recognises(folder)), Policy)
    local = kind(folder)
    plan = Plan.of(model=model or folder.name, prompt=prompt or local.default_prompt, settings=settings, **options)
    return local, replace(plan, settings=local.settled(plan.settings) | {"revision": folder.revision})


def answer_all(
    plan: Plan, model: LocalModel, batch_size: int, journal: Journal, progress: Callable[[int], object]
) -> None:
    """Fill the journal, telling `progress` of each number of new responses."""
    every = _by_length([(item, sample) for item in plan.items for sample in range(plan.samples)], batch_size)
    missing = {item.id: set(journal.missing(item)) for item in plan.items}
    wanted = [(item, sample) for item, sample in every if sample in missing[item.id]]
    too_long = []
    for start in range(0, len(wanted), batch_size):
        batch = wanted[start : start + batch_size]
        # The batch's first sample sets the seed, so that a resumed run does not repeat the draws that it began with.
        first_item, first_sample = batch[0]
        torch.manual_seed(zlib.crc32(f"{plan.settings.get('seed', 0)} {first_item.id} {first_sample}".encode()))
        answers = model.answer([item.question for item, _ in batch], plan.prompt, plan.settings)
        for (item, _), answer in zip(batch, answers, strict=True):
            if answer is None:
                too_long.append(item)
                continue
            usage = {"prompt_tokens": answer.prompt_tokens, "completion_tokens": answer.tokens}
            journal.add(item, Reply([Choice(answer.text, answer.finish_reason)], usage, answer.tokens))
        progress(len(batch))
    if too_long and not len(journal):
        raise GsmboardError("No question fits the model's context. Try a shorter --prompt.")
    for item in dict.fromkeys(too_long):
        journal.add_failure(item, "too long for the model's context")


def _by_length(wanted: list[tuple[Item, int]], batch_size: int) -> list[tuple[Item, int]]:
    """Questions of like length need little padding. Sorting all would leave a stopped run with only the longest."""
    size = _BATCHES_SORTED_TOGETHER * batch_size
    stretches = (wanted[start : start + size] for start in range(0, len(wanted), size))
    return [each for stretch in stretches for each in sorted(stretch, key=lambda each: -len(each[0].question))]
