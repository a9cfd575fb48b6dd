"""What reviewers decided, what follows for each candidate, and how far they agree."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from gsmboard.formatting import fixed, percent
from gsmboard.perturb.candidates import Candidate, Version
from gsmboard.perturb.problems import Problem
from gsmboard.stats.intervals import rate_over_seeds
from gsmboard.wording import counted

Action = Literal["accept", "reject", "edit", "undo"]
ACCEPTED, REJECTED, DISPUTED, UNDECIDED = "accepted", "rejected", "disputed", "undecided"


@dataclass(frozen=True)
class Decision:
    candidate: str
    version: str  # The text that the reviewer saw.
    reviewer: str
    action: Action
    time: str
    edited: Problem | None = None


class Reviewed(NamedTuple):
    version: Version
    history: dict[str, dict[str, bool]]  # For each of its texts, oldest first: whether each reviewer accepted it.

    @property
    def verdicts(self) -> dict[str, bool]:
        return self.history.get(self.version.id, {})

    @property
    def status(self) -> str:
        """One rejection keeps a variant out, since a wrong gold is worse than no variant."""
        verdicts = self.verdicts.values()
        if not verdicts:
            return UNDECIDED
        if all(verdicts):
            return ACCEPTED
        return DISPUTED if any(verdicts) else REJECTED


def reviewed(candidates: Iterable[Candidate], decisions: Iterable[Decision]) -> list[Reviewed]:
    by_candidate = defaultdict(list)
    for decision in decisions:
        by_candidate[decision.candidate].append(decision)
    return [_replayed(candidate, by_candidate[candidate.id]) for candidate in candidates]


def _replayed(candidate: Candidate, decisions: Iterable[Decision]) -> Reviewed:
    """An edit rejects the text that it replaces, and leaves the new one to be decided on."""
    version = Version(candidate, candidate.variant)
    history: dict[str, dict[str, bool]] = {}
    for decision in decisions:
        verdicts = history.setdefault(decision.version, {})
        if decision.action == "undo":
            verdicts.pop(decision.reviewer, None)
        else:
            verdicts[decision.reviewer] = decision.action == "accept"
        if decision.edited:
            version = Version(candidate, decision.edited)
            # The reviewer may have gone back to an earlier text, which their earlier edit rejected.
            history.get(version.id, {}).pop(decision.reviewer, None)
    return Reviewed(version, history)


def agreement(rows: Sequence[Reviewed]) -> Iterator[str]:
    """A sentence for each two reviewers who have judged the same texts."""
    shared: dict[tuple[str, str], dict[str, tuple[str, bool, bool]]] = defaultdict(dict)
    for row in rows:
        candidate = row.version.candidate
        for verdicts in row.history.values():
            # Count the first text that both saw. After one has mended what the other passed, they would agree.
            for first, second in combinations(sorted(verdicts), 2):
                judged = candidate.seed.question, verdicts[first], verdicts[second]
                shared[first, second].setdefault(candidate.id, judged)
    for (first, second), by_candidate in sorted(shared.items()):
        yield _describe_agreement(first, second, by_candidate.values())


def _describe_agreement(first: str, second: str, judged: Iterable[tuple[str, bool, bool]]) -> str:
    """`judged` has each variant's seed, and whether the first and the second reviewer accepted the variant."""
    seeds, by_first, by_second = (np.array(column) for column in zip(*judged, strict=True))
    same = by_first == by_second
    _, seed_numbers = np.unique(seeds, return_inverse=True)
    agreed = np.bincount(seed_numbers, same).astype(float)
    variants = np.bincount(seed_numbers).astype(float)
    share, low, high = rate_over_seeds("agreement", agreed, variants)
    by_chance = by_first.mean() * by_second.mean() + (1 - by_first.mean()) * (1 - by_second.mean())
    kappa = f" Cohen's kappa is {fixed((share - by_chance) / (1 - by_chance), 2)}." if by_chance < 1 else ""
    return (
        f"{first} and {second} agree on {same.sum():,} of {counted(len(same), 'variant')}: {percent(share, 0)}, "
        f"with a 95% interval of {percent(low, 0)} to {percent(high, 0)}.{kappa}"
    )
