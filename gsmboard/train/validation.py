"""Whether a reward model picks better samples than simpler rules do, on the questions that it was not trained on."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from gsmboard.errors import GsmboardError
from gsmboard.train.folders import ModelFolder
from gsmboard.train.job import tell
from gsmboard.train.rollouts import Judged
from gsmboard.train.samples import Sample
from gsmboard.train.scorer import Scorer
from gsmboard.train.sources import SampleSource
from gsmboard.wording import counted

VALIDATION = "validation_accuracy"  # Its name among a training's results.
_RULES = {
    "one_sample": "one sample",
    "majority": "the majority",
    "log_probability": "the likeliest",
    "reward": "the reward's best",
    "any_right": "any right",
}


def validated(groups: Sequence[Judged], out: Path, source: SampleSource, batch_size: int) -> dict[str, float] | None:
    """Each rule's accuracy. Worked solutions and corrupted copies are left out, since the policy did not draw them."""
    drawn = [(item, [sample for sample in samples if sample.times]) for item, samples in groups]
    drawn = [(item, samples) for item, samples in drawn if samples]
    if all(len(samples) == 1 for _, samples in drawn):
        tell("No validation question has several counted samples, so the reward's choices were not checked.")
        return None
    found = {
        "one_sample": mean(_share_right(samples) for _, samples in drawn),
        "majority": mean(_is_majority_right(samples) for _, samples in drawn),
    }
    if source.policy:
        found["log_probability"] = _best_of_n(drawn, Scorer(source.policy, batch_size, source.prompt))
    found["reward"] = _best_of_n(drawn, Scorer(ModelFolder(str(out), out), batch_size))
    found["any_right"] = mean(any(sample.is_right for sample in samples) for _, samples in drawn)
    accuracies = ", ".join(f"{_RULES[rule]} {accuracy:.1%}" for rule, accuracy in found.items())
    tell(f"Accuracy on {counted(len(drawn), 'validation question')}: {accuracies}.")
    return found


def refuse_if_it_loses(reward_model: ModelFolder) -> None:
    found = reward_model.record.get("results", {}).get(VALIDATION)
    if found and found["reward"] < found["one_sample"]:
        raise GsmboardError(
            f"On its validation questions, the best sample by {reward_model.source} is right in {found['reward']:.1%}, "
            f"and any one sample in {found['one_sample']:.1%}. Training on its choices would make the policy worse. "
            "Train the reward model on more questions, or select --by final-answer."
        )


def _share_right(samples: Sequence[Sample]) -> float:
    right = sum(sample.times or 0 for sample in samples if sample.is_right)
    return right / sum(sample.times or 0 for sample in samples)


def _is_majority_right(samples: Sequence[Sample]) -> bool:
    votes: Counter[str] = Counter()
    for sample in samples:
        if sample.vote is not None:
            votes[sample.vote] += sample.times or 0
    winner = max(votes, key=votes.__getitem__, default=None)  # A tie goes to the earliest, as on the board.
    return any(sample.is_right for sample in samples if sample.vote == winner)


def _best_of_n(groups: Sequence[Judged], scorer: Scorer) -> float:
    questions = [item.question for item, samples in groups for _ in samples]
    scores = iter(scorer.scores(questions, [sample.text for _, samples in groups for sample in samples]))
    are_right = []
    for _, samples in groups:
        rewards = [(next(scores) or [-math.inf])[-1] for _ in samples]
        are_right.append(samples[rewards.index(max(rewards))].is_right)
    return mean(are_right)
