"""How the role picker's changes become a field map. Only what the visitor changes joins the map, and never a guess."""

import re
from dataclasses import dataclass, replace

from gsmboard.formats import FieldMap
from gsmboard.formats.fieldmap import patterns
from gsmboard.formats.fieldmap.paths import tidy_path
from gsmboard.formats.records import Fields


@dataclass(frozen=True)
class ShownMap:
    """The map that the visitor gave, and the guesses that complete it."""

    given: FieldMap
    fields: Fields | None

    @property
    def columns(self) -> dict[str, str]:
        guessed = self.fields.roles if self.fields else {}
        return {**guessed, **self.given.columns}

    def role_of(self, path: str) -> str | None:
        """The field's role. Prefer the role whose path has fewest captures, and then a given role to a guess."""
        columns = _with_listed_keys(self.columns)
        roles = (role for role in (*self.given.columns, *columns) if _reads(columns[role], path))
        return min(roles, key=lambda role: len(patterns.capture_names(columns[role])), default=None)

    def is_in_a_pattern(self, path: str) -> bool:
        """Whether the field has its role through a path that says more than the field's name."""
        role = self.role_of(path)
        return role is not None and not _names(self.columns[role], path)

    def with_path(self, role: str, pattern: str) -> "ShownMap":
        return replace(self, given=self.given.changed_by(FieldMap({role: pattern})))

    def with_role(self, path: str, role: str | None) -> "ShownMap":
        """The field leaves its other roles, and takes the place of the field that had this role."""
        changed = self
        for other, pattern in self.columns.items():
            if _names(pattern, path):
                rest = [each for each in patterns.alternatives(pattern) if not _names(each, path)]
                changed = changed.with_path(other, "|".join(rest))
        return changed.with_path(role, path) if role else changed


def _with_listed_keys(columns: dict[str, str]) -> dict[str, str]:
    """The keys that the response's path lists for a capture hold for that capture in the other paths too."""
    in_response = patterns.CAPTURE.finditer(columns.get("response", ""))
    listed = {capture[1]: capture[0] for capture in in_response if capture[2]}

    def with_keys(capture: re.Match[str]) -> str:
        whole, name, keys = capture[0], capture[1], capture[2]
        return whole if keys else listed.get(name, whole)

    return {role: patterns.CAPTURE.sub(with_keys, pattern) for role, pattern in columns.items()}


def _names(pattern: str, path: str) -> bool:
    """Whether one of the pattern's alternatives is just this path, with no capture."""
    plain = (each for each in patterns.alternatives(pattern) if not patterns.capture_names(each))
    return path in map(tidy_path, plain)


def _reads(pattern: str, path: str) -> bool:
    """Whether the pattern leads to the field, or into it."""
    for alternative in patterns.alternatives(pattern):
        if patterns.capture_names(alternative):
            found = patterns.matches(alternative, [path], {})
            targets = [patterns.with_keys(alternative, match.captures) or "" for match in found]
        else:
            targets = [tidy_path(each.strip()) for each in alternative.split(",")]
        if any(target == path or target.startswith((f"{path}[", f"{path}.")) for target in targets):
            return True
    return False
