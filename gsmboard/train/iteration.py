"""Expert iteration: sample, select, fine-tune, and repeat (Uesato et al. 2022, arXiv:2211.14275)."""

import json
import random
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from gsmboard import disk
from gsmboard.benchmarks.items import Item
from gsmboard.errors import GsmboardError
from gsmboard.runner.prompts import Prompt
from gsmboard.store.annotations import ORM, PRM
from gsmboard.train import sft
from gsmboard.train.folders import RECORD, ModelFolder, json_object
from gsmboard.train.job import Job, is_first, tell, wait_for_all
from gsmboard.train.policy import Policy
from gsmboard.train.problems import family, fingerprint, validation_families
from gsmboard.train.reward_models import train_reward_model
from gsmboard.train.samples import Draw, judged, on_all_cores
from gsmboard.train.scorer import Scorer
from gsmboard.train.search import search
from gsmboard.train.settings import Data, Fitting, Labelling, Sampling
from gsmboard.train.sources import SampleSource, samples_in
from gsmboard.train.validation import refuse_if_it_loses
from gsmboard.wording import counted

_SELECTED = "selected.json"


@dataclass(frozen=True)
class Iteration:
    by: str  # "final-answer", "orm" or "prm".
    is_few_shot: bool
    start: ModelFolder
    reward_model: ModelFolder | None
    items: Sequence[Item]
    prompt: Prompt
    data: Data
    sampling: Sampling
    labelling: Labelling
    fitting: Fitting

    def run(self, out: Path, rounds: int, evaluate: Callable[[ModelFolder, int], None]) -> dict[str, Any]:
        """`evaluate` gets each round's policy, and the starting policy as round 0. More rounds can be added later."""
        self._check()
        options = self.data, self.sampling, self.labelling, self.fitting
        about = self.start.about() | sft.about(self.prompt) | {"by": self.by, "few_shot": self.is_few_shot}
        if self.reward_model:
            about |= self.reward_model.about("reward_model")
        with Job.opened(out, "iterate", *options, **about, data_hash=fingerprint(self.items)) as job:
            policy = self.start
            earlier: list[Item] = []
            results = []
            for number in range(rounds + 1):
                if number > 0:
                    tell(f"Round {number} of {rounds}.")
                    folder = out / f"round-{number}"
                    earlier += self._round(number, policy, [] if self.is_few_shot else earlier, folder)
                    policy = ModelFolder.find(folder)
                    results.append(policy.record["results"])
                if is_first():
                    evaluate(policy, number)
                wait_for_all()
            if is_first():
                _copy_model(policy.path, out)
            job.finish(rounds=results)
        return job.record

    def _check(self) -> None:
        # These two raise an error if the model or the data cannot be used.
        Policy(self.start)
        validation_families(self.items)
        if self.by == "final-answer":
            if self.reward_model:
                raise GsmboardError("Selecting by final answer uses no reward model. Leave out --reward-model.")
        elif self.is_few_shot:
            if self.by == "prm" and self.labelling.labels is None:
                raise GsmboardError("From a few-shot start, each round trains a PRM. Give --labels exact or rollouts.")
        elif not self.reward_model or Scorer(self.reward_model, 1).kind != self.by.upper():
            raise GsmboardError(
                f"From a fine-tuned policy, one reward model serves all rounds. Give --reward-model a model from "
                f"`gsmboard train {self.by}`."
            )
        else:
            refuse_if_it_loses(self.reward_model)

    def _round(self, number: int, start: ModelFolder, earlier: list[Item], folder: Path) -> list[Item]:
        """Train one round's policy, and return the solutions that were selected for it."""
        fitting = replace(self.fitting, random_seed=self.fitting.random_seed + number)
        source = SampleSource(self.items, start, self.prompt)
        with Job.opened(folder, "round", fitting, **start.about(), **sft.about(self.prompt)) as job:
            is_selected = (folder / _SELECTED).exists()
            wait_for_all()
            if not is_selected:
                texts = self._select(source, job, fitting)
                if is_first():
                    disk.write_bytes(folder / _SELECTED, json.dumps({"solutions": texts}).encode())
                wait_for_all()
            selected = list(zip(self.items, json_object(folder / _SELECTED)["solutions"], strict=True))
            solved = [item._replace(solution=text) for item, texts in selected for text in texts]
            if not job.is_finished:
                drawn = [(item, [Draw(text, "stop") for text in texts]) for item, texts in selected]
                right = sum(sample.is_right for samples in on_all_cores(judged, drawn) for sample in samples)
                tell(f"Selected {counted(len(solved), 'solution')}, of which {right:,} have the right answer.")
                held_out = self._held_out(earlier + solved)
                results = sft.fine_tune(Policy(start), earlier + solved, held_out, self.prompt, job, fitting)
                job.finish(selected=len(solved), selected_right=right, **results)
        return solved

    def _held_out(self, solved: Sequence[Item]) -> set[str]:
        """The same families in every round, unless none of them has a selected solution."""
        usual = validation_families(self.items)
        solved_families = {family(item) for item in solved}
        if usual.isdisjoint(solved_families) and len(solved_families) > 1:
            return validation_families(solved)
        return usual

    def _select(self, source: SampleSource, job: Job, fitting: Fitting) -> list[list[str]]:
        """The solutions to train on, for each question."""
        if self.by == "final-answer":
            return self._select_by_final_answer(source, job, fitting)
        assert source.policy
        reward_model = self._retrained(source, job.folder, fitting) if self.is_few_shot else self.reward_model
        assert reward_model
        refuse_if_it_loses(reward_model)
        policy, scorer = Policy(source.policy), Scorer(reward_model, self.sampling.sampling_batch_size)
        work = partial(self._best_samples if self.by == "orm" else self._searched, policy, scorer)
        questions = [item.question for item in self.items]
        return job.in_chunks("selecting", questions, self.sampling.questions_in_a_chunk, work)

    def _select_by_final_answer(self, source: SampleSource, job: Job, fitting: Fitting) -> list[list[str]]:
        """All right samples from a few-shot start, and otherwise one right sample for each question."""
        sampled = source.sampled(job, self.sampling)
        drawn = [(item, _whole(draws)) for item, draws in zip(self.items, sampled, strict=True)]
        right = [[sample.text for sample in samples if sample.is_right] for samples in on_all_cores(judged, drawn)]
        if self.is_few_shot:
            return right
        dice = random.Random(fitting.random_seed)
        return [dice.sample(texts, min(1, len(texts))) for texts in right]

    def _best_samples(self, policy: Policy, scorer: Scorer, questions: Sequence[str]) -> list[list[str]]:
        drawn = policy.draw(questions, self.prompt, self.sampling)
        pairs = [(at, draw.text) for at, draws in enumerate(drawn) for draw in _whole(draws)]
        rewards: list[dict[str, float]] = [{} for _ in questions]
        scores = scorer.scores([questions[at] for at, _ in pairs], [text for _, text in pairs])
        for (at, text), score in zip(pairs, scores, strict=True):
            if score:
                rewards[at][text] = score[-1]
        return [[max(by_text, key=by_text.__getitem__)] if by_text else [] for by_text in rewards]

    def _searched(self, policy: Policy, scorer: Scorer, questions: Sequence[str]) -> list[list[str]]:
        def next_steps(asked: Sequence[str], begun: Sequence[str]) -> list[list[Draw]]:
            return policy.draw(asked, self.prompt, self.sampling, begun, one_line=True)

        return [[text] if text else [] for text in search(questions, next_steps, scorer.scores)]

    def _retrained(self, source: SampleSource, folder: Path, fitting: Fitting) -> ModelFolder:
        """A reward model that is trained afresh, on this round's policy's samples."""
        unlabelled = replace(self.labelling, labels=None)
        start = self.reward_model or self.start
        train_reward_model(ORM, start, source, folder / "orm", self.data, self.sampling, unlabelled, fitting)
        orm = ModelFolder.find(folder / "orm")
        if self.by == "orm":
            return orm
        same = replace(source, draws=[draws for _, draws in samples_in(orm.path)])
        train_reward_model(PRM, orm, same, folder / "prm", self.data, self.sampling, self.labelling, fitting)
        return ModelFolder.find(folder / "prm")


def _copy_model(source: Path, destination: Path) -> None:
    for path in source.glob("[!.]*"):
        if path.is_file() and path.name not in (RECORD, _SELECTED):
            with path.open("rb") as file:
                disk.write_atomically(destination / path.name, partial(shutil.copyfileobj, file))


def _whole(draws: list[Draw]) -> list[Draw]:
    """Training on a solution that was cut off would teach the model to end there."""
    return [draw for draw in draws if draw.finish_reason == "stop" and draw.text.strip()]
