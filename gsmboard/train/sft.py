"""Supervised fine-tuning on worked solutions."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from transformers import AutoModelForCausalLM

from gsmboard.benchmarks.items import Item
from gsmboard.errors import GsmboardError
from gsmboard.runner.prompts import Prompt
from gsmboard.train.encoding import Encoder
from gsmboard.train.fitting import NO_LABEL, LabelledTokens, fit
from gsmboard.train.folders import ModelFolder
from gsmboard.train.job import Job, tell
from gsmboard.train.policy import Policy
from gsmboard.train.problems import family, fingerprint, validation_families
from gsmboard.train.settings import Data, Fitting
from gsmboard.wording import counted


def train_sft(
    start: ModelFolder, items: Sequence[Item], prompt: Prompt, out: Path, data: Data, fitting: Fitting
) -> dict[str, Any]:
    policy = Policy(start)
    solved = [item for item in items if item.solution]
    if not solved:
        raise GsmboardError("None of these questions has a worked solution. Give a benchmark that has, or select some.")
    if len(solved) < len(items):
        tell(f"Left out, for having no worked solution: {counted(len(items) - len(solved), 'question')}.")
    held_out = validation_families(solved)
    with Job.opened(out, "sft", data, fitting, **start.about(), **about(prompt), data_hash=fingerprint(solved)) as job:
        if not job.is_finished:
            job.finish(**fine_tune(policy, solved, held_out, prompt, job, fitting))
    return job.record


def about(prompt: Prompt) -> dict[str, Any]:
    """`run --local` asks a trained model as it was asked in training."""
    return {"prompt": prompt.source, "prompt_hash": prompt.hash}


def fine_tune(
    policy: Policy, solved: Sequence[Item], held_out: Collection[str], prompt: Prompt, job: Job, fitting: Fitting
) -> dict[str, Any]:
    model = policy.folder.load_whole(AutoModelForCausalLM, "float32")
    ends = [policy.encoder.end, *np.ravel(model.generation_config.eos_token_id or []).tolist()]
    model.generation_config.eos_token_id = list(dict.fromkeys(ends))
    return fit(model, policy.encoder, examples(policy.encoder, solved, held_out, prompt), job, fitting)


def examples(
    encoder: Encoder, solved: Sequence[Item], held_out: Collection[str], prompt: Prompt
) -> Iterator[LabelledTokens | None]:
    """The loss is on the solution and its end token, and not on the prompt."""
    questions = [item.question for item in solved]
    solutions = [item.solution or "" for item in solved]
    for item, encoded in zip(solved, encoder.solutions(questions, solutions, prompt), strict=True):
        if encoded is None:
            yield None
            continue
        labels = encoded.tokens.copy()
        labels[: encoded.start] = NO_LABEL
        yield LabelledTokens(encoded.tokens, labels, family(item) in held_out, encoded.start)
