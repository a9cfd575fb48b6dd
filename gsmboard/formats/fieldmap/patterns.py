"""Paths with captures, such as `results.{model}.text` and `{method:cot,pot}_reply`."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from gsmboard.formats.errors import RowError
from gsmboard.formats.fieldmap.paths import Spellings, tidy_path
from gsmboard.formats.names import snake_case

Captures = dict[str, str]  # A capture's name, and the key or the part of a key that it took.

CAPTURE = re.compile(r"\{(?P<name>[A-Za-z]\w*)(?::(?P<keys>[^{}]+))?\}")
_ANY_KEY = r"[^.\[\]]+"


def alternatives(paths: str) -> list[str]:
    """The paths in `a|b`. A row's value comes from the first path that the row fills."""
    return [path.strip() for path in paths.split("|") if path.strip()]


def capture_names(path: str) -> list[str]:
    return [capture["name"] for capture in CAPTURE.finditer(path)]


def check_braces(path: str) -> None:
    if re.search(r"[{}]", CAPTURE.sub("", path)):
        raise RowError(f"the path {path!r} has a brace that is no capture", "Write a capture as {name} or {name:a,b}.")


class Match(NamedTuple):
    captures: Captures  # In snake case, as in paths.
    spelled: Captures  # As the file writes them.


def matches(pattern: str, header: Iterable[str], spellings: Spellings) -> list[Match]:
    """Each way in which the pattern's captures fit a table's paths, in the table's order."""
    captures = list(CAPTURE.finditer(pattern))
    if not captures:
        return [Match({}, {})]
    # What follows the last capture's key may lie inside a cell, where the header does not show it.
    next_step = re.compile(r"[.\[]").search(pattern, captures[-1].end())
    shown = pattern[: next_step.start()] if next_step else pattern
    regex = re.compile(_regex(shown) + r"(?=$|[.\[])")
    found: dict[tuple[str, ...], Match] = {}
    for path in header:
        match = regex.match(path)
        if match and match.groups() not in found:
            spelled = {name: _spelling(path, *match.span(name), spellings) for name in match.groupdict()}
            found[match.groups()] = Match(match.groupdict(), spelled)
    return list(found.values())


def with_keys(pattern: str, captures: Mapping[str, str]) -> str | None:
    """The pattern with keys in place of its captures. None if a capture has no key, or a key that it does not list."""
    for capture in CAPTURE.finditer(pattern):
        if capture["name"] not in captures:
            return None
        if capture["keys"] and captures[capture["name"]] not in _listed(capture["keys"]):
            return None
    return tidy_path(CAPTURE.sub(lambda capture: captures[capture["name"]], pattern))


def _listed(keys: str) -> list[str]:
    return [tidy_path(key.strip()) for key in keys.split(",")]


def _regex(pattern: str) -> str:
    # Tidying drops the separators at a key's ends, so each capture stands in as a letter meanwhile.
    marker = "ª"
    literals = tidy_path(CAPTURE.sub(marker, pattern)).split(marker)
    regex = re.escape(literals[0])
    seen = set()
    for capture, before, after in zip(CAPTURE.finditer(pattern), literals, literals[1:], strict=False):
        name = capture["name"]
        is_whole_key = before[-1:] in ("", ".") and after[:1] in ("", ".", "[")
        if name in seen:
            regex += f"(?P={name})"
        elif capture["keys"]:
            longest_first = sorted(_listed(capture["keys"]), key=len, reverse=True)
            regex += f"(?P<{name}>{'|'.join(map(re.escape, longest_first))})"
        elif name in ("sample", "step") and not is_whole_key:
            regex += rf"(?P<{name}>\d+)"
        else:
            regex += f"(?P<{name}>{_ANY_KEY})"
        regex += re.escape(after)
        seen.add(name)
    return regex


def _spelling(path: str, start: int, end: int, spellings: Spellings) -> str:
    """The file's own spelling of `path[start:end]`, such as `Llama-3.1` for `llama_3_1`."""
    key = re.split(r"[.\[\]]", path[:start])[-1] + re.split(r"[.\[\]]", path[start:])[0]
    words = path[start:end].split("_")
    found = re.search(r"[\W_]*".join(map(re.escape, words)), spellings.get(key, ""), re.IGNORECASE)
    return found[0] if found else path[start:end]


def name_captures(pattern: str, name: str) -> Captures | None:
    """What a pattern takes from one name of a folder, a file or a document's key. `*` stands for any text."""
    pieces = re.split(r"(\{[^{}]*\}|\*)", pattern)
    if found := re.fullmatch(_name_regex(pieces), name, re.IGNORECASE | re.DOTALL):
        return found.groupdict()
    is_literal = len(pieces) == 1
    return {} if is_literal and snake_case(pattern) == snake_case(name) else None


def _name_regex(pieces: list[str]) -> str:
    regex = ""
    seen = set()
    for piece in pieces:
        capture = CAPTURE.fullmatch(piece)
        if capture is None:
            regex += ".*" if piece == "*" else re.escape(piece)
            continue
        name, keys = capture["name"], capture["keys"]
        if name in seen:
            regex += f"(?P={name})"
        elif keys:
            choices = "|".join(re.escape(key.strip()) for key in keys.split(","))
            regex += f"(?P<{name}>{choices})"
        else:
            regex += f"(?P<{name}>.+)"
        seen.add(name)
    return regex
