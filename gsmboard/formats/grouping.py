"""Sorting values into groups."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


def grouped(pairs: Iterable[tuple[Key, Value]]) -> dict[Key, list[Value]]:
    """Each key's values. Keys and values keep their order."""
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return dict(groups)


def overlapping(values: Iterable[Value], members_of: Callable[[Value], Iterable[Hashable]]) -> list[list[Value]]:
    """The values in groups, such that no member is in two groups."""
    groups: list[tuple[set[Hashable], list[Value]]] = []
    for value in values:
        members, merged, unrelated = set(members_of(value)), [], []
        for their_members, theirs in groups:
            if members.isdisjoint(their_members):
                unrelated.append((their_members, theirs))
            else:
                members |= their_members
                merged += theirs
        groups = [*unrelated, (members, [*merged, value])]
    return [group for _, group in groups]
