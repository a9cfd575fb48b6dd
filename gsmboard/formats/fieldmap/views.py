"""A map's paths, resolved against one table. A view is one response, or one list of samples, in each row."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from gsmboard.formats import values
from gsmboard.formats.fieldmap import patterns
from gsmboard.formats.fieldmap.flat_rows import FlatRows
from gsmboard.formats.fieldmap.paths import EACH, PLACE, tidy_path
from gsmboard.formats.fieldmap.patterns import Captures, Match
from gsmboard.formats.grouping import grouped
from gsmboard.formats.maps import Condition
from gsmboard.formats.names import OF_A_SIDE, Row


@dataclass
class View:
    roles: dict[str, tuple[str, ...]]  # A role's paths, of which the first that a row fills counts.
    captures: Captures = field(default_factory=dict)  # As the file spells them.
    samples: dict[str, list[str]] = field(default_factory=dict)  # Roles with a field for each sample.
    is_seed: bool = False  # It is the seed's result in a row that holds its variant's too.

    @property
    def paths(self) -> list[str]:
        every = (*self.roles.values(), *self.samples.values())
        return [path for paths in every for path in paths if path != PLACE]

    @property
    def null_means_not_asked(self) -> bool:
        """Under a captured key, a row has a place for every model, asked or not."""
        if self.captures or self.samples:
            return True
        return any(path.endswith(EACH) for path in self.roles.get("response", ()))

    def cell(self, row: Row, role: str) -> Any:
        if role in self.samples:
            return [row.get(path) for path in self.samples[role]]
        paths = self.roles.get(role)
        if not paths:
            return None
        if len(paths) == 1:
            return row.get(paths[0])
        return next((row[path] for path in paths if not values.is_blank(row.get(path))), None)


def views_of(rows: FlatRows, columns: Mapping[str, str]) -> list[View]:
    """The views of the seeds that stand beside their variants, and then the others. `rows` gains their paths."""
    seed_roles = {f"seed_{role}" for role in OF_A_SIDE}
    own = {role: path for role, path in columns.items() if role not in seed_roles}
    own["seed_question"] = columns.get("seed_question", "")
    views = _views(rows, own, is_seed=False)
    if columns.get("seed_response") or columns.get("seed_correct"):
        shared = {role: path for role, path in own.items() if role not in (*OF_A_SIDE, "seed_question", "perturbation")}
        seed = shared | {role: columns.get(f"seed_{role}", "") for role in OF_A_SIDE}
        views = [*_views(rows, seed, is_seed=True), *views]
    rows.include(path for view in views for path in view.paths)
    return views


def paths_of(rows: FlatRows, pattern: str) -> list[str]:
    """All of the table's paths that a role's pattern names."""
    return [path for _, path in _matched(rows, pattern)]


def existing(rows: FlatRows, path: str | None) -> str | None:
    """The path as the table has it, or None. A name such as a.b may be a path, or a CSV's column a_b."""
    if path is None or path == PLACE:
        return path
    return next((each for each in (path, path.replace(".", "_")) if rows.has(each)), None)


def _matched(rows: FlatRows, pattern: str) -> list[tuple[Match, str]]:
    found = []
    for each in _parts(pattern):
        for match in patterns.matches(each, rows.header, rows.spellings):
            if path := existing(rows, patterns.with_keys(each, match.captures)):
                found.append((match, path))
    return found


def _parts(pattern: str) -> list[str]:
    """A role's alternatives, or the comma-separated fields of a condition."""
    return [path.strip() for each in patterns.alternatives(pattern) for path in re.split(r",(?![^{]*\})", each)]


def _views(rows: FlatRows, columns: Mapping[str, str], is_seed: bool) -> list[View]:
    """A view for each match of the response's captures. The other roles take the same keys."""
    matched = _matched(rows, columns.get("response", "")) or _matched(rows, columns.get("correct", ""))
    by_run: dict[tuple[tuple[str, str], ...], list[Match]] = {}
    for match, _ in matched:
        run = tuple((name, key) for name, key in match.captures.items() if name != "sample")
        alike = by_run.setdefault(run, [])
        if match not in alike:
            alike.append(match)
    if not by_run:
        return [_view(rows, columns, [Match({}, {})], is_seed)]
    return [_view(rows, columns, matches, is_seed) for matches in by_run.values()]


def _sample_order(match: Match) -> tuple[int, str]:
    """Sample 2 comes before sample 10."""
    number = match.captures.get("sample", "")
    return len(number), number


def _view(rows: FlatRows, columns: Mapping[str, str], matches: list[Match], is_seed: bool) -> View:
    """`matches` differ only in their sample."""
    matches = sorted(matches, key=_sample_order)
    view = View({}, {name: key for name, key in matches[0].spelled.items() if name != "sample"}, is_seed=is_seed)
    for role, pattern in columns.items():
        paths = (existing(rows, patterns.with_keys(each, matches[0].captures)) for each in _parts(pattern))
        if found := tuple(dict.fromkeys(filter(None, paths))):
            view.roles[role] = found
            if "sample" in patterns.capture_names(pattern):
                view.samples[role] = [patterns.with_keys(_parts(pattern)[0], each.captures) or "" for each in matches]
    return view


def is_value(cell: Any, value: str) -> bool:
    """Whether a cell is what `--where` asks for, in any case, and as a number in any spelling."""
    text = values.name(cell) or ""
    if text.casefold() == (values.name(value) or "").casefold():
        return True
    if isinstance(cell, bool):
        return values.verdict(value) is cell
    return values.real(cell) is not None and values.real(cell) == values.real(value)


def are_selected(captures: Captures, where: Iterable[Condition]) -> bool:
    """Whether the captures meet the conditions that name a capture."""
    on_captures = ((captures[name], accepted) for name, accepted in grouped(where).items() if name in captures)
    return all(any(is_value(key, value) for value in accepted) for key, accepted in on_captures)


def select_rows(rows: FlatRows, where: Iterable[Condition]) -> bool:
    """Applies the conditions on fields that the table has. Says whether any row is left."""
    accepted = {}
    for name, own in grouped(where).items():
        if path := existing(rows, tidy_path(name)):
            accepted[path] = own
    if not accepted:
        return True
    rows.include(accepted)
    return rows.select(
        lambda row: all(any(is_value(row.get(path), value) for value in own) for path, own in accepted.items())
    )
