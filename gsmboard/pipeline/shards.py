"""Whether parts of files are pieces of one evaluation: its shards, or its seeds and its variants."""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from gsmboard.formats.grouping import grouped
from gsmboard.pipeline.file_names import stem_of
from gsmboard.pipeline.parts import Part

_MOST_SHARED = 0.1  # Files that complete each other may still share a few questions.
_MOST_SHARED_BY_SHARDS = 0.03
_SHARD = re.compile(
    r"(?:(?:shard|part|rank|chunk|split|worker|gpu)[-_]?)?\d+(?:[-_]+(?:of|to|e|end)?[-_]*\d+)?", re.IGNORECASE
)
_WAY_IN_A_NAME = re.compile(
    r"(?:\d+|zero|few)[-_]?shots?|(?<=few[-_]shot[-_])\d+|(?:temp|temperature|epoch)[-_=]?[\d.]*\d"
)


def way_of_asking(part: Part) -> set[tuple[str, object]]:
    return {*part.key.settings, ("task", part.key.task)}


def may_pair(first: Sequence[Part], second: Sequence[Part]) -> bool:
    """Whether two sets of parts may be one run, even if they were asked differently."""
    if not completes(first, second):
        return False
    ours = {side for part in first for side in part.sides}
    theirs = {side for part in second for side in part.sides}
    if len(ours) == len(theirs) == 1 and ours != theirs:  # One set has the seeds, and the other has the variants.
        return True
    same_task = first[0].key.task == second[0].key.task
    # A setting may vary from row to row, and without a benchmark nothing says which questions are seeds.
    return same_task and (
        first[0].name == second[0].name
        or not ours
        or not theirs
        or way_of_asking(first[0]) == way_of_asking(second[0])
        or not (first[0].key.settings and second[0].key.settings)
    )


def are_related(first: Sequence[Part], second: Sequence[Part]) -> bool:
    """False only if the two sets of parts are known to be of different benchmarks."""
    ours = {name for part in first for name in part.benchmarks}
    theirs = {name for part in second for name in part.benchmarks}
    return not ours or not theirs or bool(ours & theirs)


def completes(first: Sequence[Part], second: Sequence[Part], most_shared: float = _MOST_SHARED) -> bool:
    """Whether two sets of parts could be pieces of one evaluation: other questions, of related benchmarks."""
    if not are_related(first, second) or len({part.file.has_text for part in (*first, *second)}) > 1:
        return False
    ours = np.concatenate([part.questions for part in first])
    theirs = np.concatenate([part.questions for part in second])
    return len(np.intersect1d(ours, theirs)) <= most_shared * min(len(ours), len(theirs))


def all_complete(parts: Sequence[Part]) -> bool:
    """Whether the parts are shards of one run, or its seeds and its variants."""
    if not all(may_pair(parts[:at], [parts[at]]) for at in range(1, len(parts))):
        return False
    return all(_may_be_shards(first, second) for first, second in combinations(parts, 2) if first.sides == second.sides)


def _may_be_shards(first: Part, second: Part) -> bool:
    """Two runs that each drew their own questions share some by chance, and their names may say how they differ."""
    ours, theirs = (_WAY_IN_A_NAME.findall(stem_of(part.name).lower()) for part in (first, second))
    return ours == theirs and completes([first], [second], _MOST_SHARED_BY_SHARDS)


def are_one_task(parts: Sequence[Part]) -> bool:
    """Files of which nothing is known may as well be different data sets, unless they are named like shards."""
    named_alike = len({_SHARD.sub("", stem_of(part.name)) for part in parts}) == 1
    has_variants = any("variants" in part.sides for part in parts)
    return named_alike or has_variants or all(part.benchmarks for part in parts)


class _NamePattern(NamedTuple):
    """A file's name with a gap in place of one number or word."""

    start: str
    end: str
    gap_is_word: bool

    @property
    def name(self) -> str:
        with_single_separators = re.sub(r"([-_. ])[-_. ]+", r"\1", self.start + self.end)
        return with_single_separators.strip("-_. ")


def _name_patterns(stem: str) -> set[_NamePattern]:
    gaps = [*_SHARD.finditer(stem), *re.finditer(r"\d+|gsm[-_]?(?:8k|plus)|[a-z]+", stem, re.IGNORECASE)]
    return {_NamePattern(stem[: gap.start()], stem[gap.end() :], not _SHARD.fullmatch(gap[0])) for gap in gaps}


def sets_of_shards(parts: list[Part]) -> list[tuple[str, list[Part]]]:
    """The sets of files that complete each other, and whose names differ in one number or word. Each has a name."""
    fitting = grouped((pattern, part) for part in parts for pattern in _name_patterns(stem_of(part.name)))
    found: list[tuple[str, list[Part]]] = []
    taken: set[Part] = set()
    # Prefer the pattern that fits most files, then a number to a word, and then a late gap, where shards are numbered.
    for pattern in sorted(fitting, key=lambda each: (-len(fitting[each]), each.gap_is_word, len(each.end))):
        own = fitting[pattern]
        are_seeds_and_variants = len(own) == 2 and len({part.sides for part in own if len(part.sides) == 1}) == 2
        if pattern.gap_is_word and not are_seeds_and_variants:
            continue
        if len({part.name for part in own}) > 1 and taken.isdisjoint(own) and all_complete(own):
            found.append((pattern.name or stem_of(own[0].name), own))
            taken.update(own)
    return found
