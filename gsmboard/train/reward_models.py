"""Training an outcome or a process reward model (Uesato et al. 2022, arXiv:2211.14275)."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from gsmboard.errors import GsmboardError
from gsmboard.generate.reading import read_story
from gsmboard.store.annotations import ORM
from gsmboard.train import reward_head, rollouts
from gsmboard.train.encoding import Encoder
from gsmboard.train.fitting import NO_LABEL, LabelledTokens, fit, in_response, padded
from gsmboard.train.folders import REWARD_KIND, ModelFolder, device
from gsmboard.train.job import Job, is_first, tell
from gsmboard.train.policy import Policy
from gsmboard.train.problems import family, validation_families
from gsmboard.train.rollouts import Judged
from gsmboard.train.samples import judged, on_all_cores
from gsmboard.train.scorer import QUESTION_ALONE
from gsmboard.train.settings import Data, Fitting, Labelling, Sampling
from gsmboard.train.sources import SampleSource
from gsmboard.train.validation import VALIDATION, validated
from gsmboard.wording import counted

_CENTRED_ON = 256  # Solutions.


def train_reward_model(
    kind: str,
    start: ModelFolder,
    source: SampleSource,
    out: Path,
    data: Data,
    sampling: Sampling,
    labelling: Labelling,
    fitting: Fitting,
) -> dict[str, Any]:
    if not (Policy.recognises(start) or REWARD_KIND in start.config):
        raise GsmboardError(f"{start.source} cannot become a reward model. Give a causal language model, or an ORM.")
    _check_labels(labelling.labels, source)
    held_out, encoder = validation_families(source.items), Encoder(start)
    with Job.opened(out, kind.lower(), data, sampling, labelling, fitting, **start.about(), **source.about()) as job:
        if job.is_finished:
            return job.record
        model = reward_head.with_head(start, "float32")
        setattr(model.config, REWARD_KIND, kind)
        drawn = source.drawn(job, sampling)
        tell("Grading and labelling the samples.")
        judge = partial(
            judged, corrupt=labelling.corrupt, exact=labelling.labels == "exact", random_seed=fitting.random_seed
        )
        groups = list(zip(source.items, on_all_cores(judge, drawn), strict=True))
        results: dict[str, Any] = {}
        if labelling.labels == "rollouts":
            groups = _with_rollout_labels(groups, source, job, replace(sampling, samples=labelling.rollouts))
            results["against_exact_labels"] = _report_agreement(rollouts.against_exact_labels(groups))
        results["samples"] = _report_counts(groups, kind, labelling.labels)
        labelled = list(examples(encoder, kind, groups, held_out))
        if not reward_head.saved_head(start):
            _centre(model, [each for each in labelled if each and not each.is_validation], fitting.batch_size)
        results |= fit(model, encoder, labelled, job, fitting, reward_head.loss)
        del model  # Validating loads two models of its own.
        if is_first():
            validating = [(item, samples) for item, samples in groups if family(item) in held_out]
            results[VALIDATION] = validated(validating, job.folder, source, fitting.batch_size)
        job.finish(**results)
    return job.record


def examples(
    encoder: Encoder, kind: str, groups: Sequence[Judged], held_out: Collection[str]
) -> Iterator[LabelledTokens | None]:
    """An ORM has the final answer's verdict at every token of a solution, and a PRM a label where each step closes."""
    pairs = [(item, sample) for item, samples in groups for sample in samples]
    questions = [item.question for item, _ in pairs]
    solutions = [sample.text for _, sample in pairs]
    for (item, sample), encoded in zip(pairs, encoder.solutions(questions, solutions, QUESTION_ALONE), strict=True):
        if encoded is None:
            yield None
            continue
        labels = np.full_like(encoded.tokens, NO_LABEL)
        if kind == ORM:
            labels[encoded.start :] = sample.is_right
        else:
            step_labels = sample.step_labels(len(encoded.step_ends))
            if step_labels[-1] is None:  # No step of this sample has a label.
                continue
            labels[encoded.step_ends] = [NO_LABEL if label is None else label for label in step_labels]
        is_right = sample.is_right and sample.first_error_step in (None, -1)
        yield LabelledTokens(encoded.tokens, labels, family(item) in held_out, encoded.start, is_right)


@torch.no_grad()
def _centre(model: Any, training: Sequence[LabelledTokens], batch_size: int) -> None:
    some = training[:: max(1, len(training) // _CENTRED_ON)]
    model.to(device())
    totals = []
    for at in range(0, len(some), batch_size):
        rows = some[at : at + batch_size]
        tokens = padded([row.tokens for row in rows], 0).to(device())
        totals.append(reward_head.read(model, tokens, in_response(rows).to(device()))[1].sum(dim=1))
    if totals:
        model.reward_head.centre_on(torch.cat(totals))


def _check_labels(labels: str | None, source: SampleSource) -> None:
    if labels == "exact" and not any(read_story(item.question) for item in source.items[:100]):
        raise GsmboardError("Exact labels need questions from `gsmboard generate stories`. Give --labels rollouts.")
    if labels == "file" and not source.has_step_labels:
        raise GsmboardError(
            "These samples have no `first_error_step`. Ingest a file that has, and give its run to --samples-from."
        )
    if labels == "rollouts" and source.policy is None:
        raise GsmboardError("Rollouts need a model to write them. Give --policy.")


def _with_rollout_labels(groups: list[Judged], source: SampleSource, job: Job, sampling: Sampling) -> list[Judged]:
    assert source.policy
    policy = Policy(source.policy)

    def work(some: Sequence[Judged]) -> list[list[int | None]]:
        return rollouts.first_wrong_steps(some, lambda asked, begun: policy.draw(asked, source.prompt, sampling, begun))

    # A question now costs as much as all of its samples, so a chunk has fewer questions.
    all_samples = sum(len(samples) for _, samples in groups)
    size = max(1, sampling.questions_in_a_chunk * len(groups) // max(1, all_samples))
    return [
        (item, [sample._replace(first_error_step=step) for sample, step in zip(samples, steps, strict=True)])
        for (item, samples), steps in zip(groups, job.in_chunks("rollouts", groups, size, work), strict=True)
    ]


def _report_agreement(agreement: dict[str, int]) -> dict[str, int] | None:
    if not agreement["solutions"]:
        return None
    tell(
        f"Rollout labels name the same first wrong step as exact ones, or none, in "
        f"{agreement['same_first_wrong_step'] / agreement['solutions']:.1%} of "
        f"{counted(agreement['solutions'], 'solution')}."
    )
    return agreement


def _report_counts(groups: Sequence[Judged], kind: str, labels: str | None) -> dict[str, int]:
    samples = [sample for _, of_question in groups for sample in of_question]
    counts = {
        "distinct": len(samples),
        "right_answer": sum(sample.is_right for sample in samples),
        "corrupted": sum(sample.is_corrupted for sample in samples),
        "with_step_labels": sum(sample.first_error_step is not None for sample in samples),
    }
    labelled = "" if kind == ORM else f", {counts['with_step_labels']:,} with step labels of the kind {labels}"
    tell(f"{counted(counts['distinct'], 'distinct solution')}: {counts['right_answer']:,} right{labelled}.")
    if counts["right_answer"] in (0, counts["distinct"]) and labels != "file":
        raise GsmboardError(
            "A reward model needs both right and wrong solutions. Give more --samples, another policy, or --corrupt."
        )
    return counts
