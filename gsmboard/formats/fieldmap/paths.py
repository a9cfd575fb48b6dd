"""Nested rows as flat ones, whose keys are paths such as `origin.answer` and `messages[-1]`."""

import re
from collections.abc import Iterator
from typing import Any

from gsmboard.formats import golds, messages, values
from gsmboard.formats.fieldmap.transcripts import turns_of
from gsmboard.formats.names import REPEATED, SYNONYMS, Row, Spelled, snake_case, tidy_keys

EACH = "[*]"  # Every entry of a list.
PLACE = "#"  # Alone, a row's place in its table. After a list's path, an entry's place in that list.

Spellings = dict[str, str]  # How the file writes a key, where that is not snake case.

_DEEPEST = 6
_MOST_KEYS = 100  # An object with more keys is data, and stays one cell.
_STEP = re.compile(r"\[(?P<place>-?\d+|\*|)\]|(?P<name>[^.\[\]#]+)")
# A list with such a name holds one response's parts in order, and not samples.
_SEQUENCE = re.compile(r"(?:^|[._])(?:steps|turns|rounds|iterations|history|trace|trajectory)$")
_ONE_SOLUTION = re.compile(r"(?:^|[._])(?:solution|reasoning|rationale|explanation)$")
_KEPT_WHOLE = ("settings", "error")
_NAMES_A_RUN = {*SYNONYMS["model"], *SYNONYMS["prompt"]} - {"prompt"}


def tidy_path(path: str) -> str:
    """A path as flat rows spell it: with its names in snake case, and `[*]` for `[]`."""

    def tidied(step: re.Match[str]) -> str:
        if step["name"]:
            return REPEATED.join(map(snake_case, step["name"].split(REPEATED)))
        return step[0] if step["place"] else EACH

    return _STEP.sub(tidied, path)


def leaf(path: str) -> str:
    """A path's last name."""
    return path.rpartition(".")[2].partition("[")[0]


def flatten(row: Row, spellings: Spellings) -> Row:
    """The row with a key for each path. A list of objects shows only its first entry, under `EACH`.

    How the file spells each key is added to `spellings`.
    """
    flat: Row = {}
    for key, value in row.items():
        if isinstance(key, Spelled):
            key = _noted(key, spellings)
        if isinstance(value, list | dict):
            _add(flat, key, value, _DEEPEST, spellings)
        else:
            flat[key] = value
    return flat


def entries(row: Row, path: str, spellings: Spellings) -> Iterator[Row]:
    """A flat row for each entry of the list at `path`, with all that the row says outside that list."""
    shared = {key: value for key, value in row.items() if not key.startswith(f"{path}{EACH}")}
    found = values.parsed(cell_at(row, path))
    if not isinstance(found, list):
        return
    for place, entry in enumerate(found):
        own = {f"{path}{PLACE}": place}
        if isinstance(entry, dict):
            _add_members(own, f"{path}{EACH}", entry, _DEEPEST, spellings)
        else:
            _add(own, f"{path}{EACH}", entry, _DEEPEST, spellings)
        yield shared | own


def lists_in(path: str) -> list[str]:
    """The lists whose entries a path looks into, outermost first. Each of their entries becomes a row."""
    return [path[: found.start()] for found in re.finditer(re.escape(EACH) + r"(?=.)", path)]


def cell_at(row: Row, path: str) -> Any:
    """Any path's value in a flat row, also where it lies inside a cell, or is an object that was flattened."""
    if path in row:
        return row[path]
    cuts = [found.start() for found in re.finditer(r"[.\[]", path)]
    for cut in reversed(cuts):
        outer, rest = path[:cut], path[cut:]
        if outer in row:
            return _inside(row.get(f"{outer}{EACH}", row[outer]), rest)
    members = {key.removeprefix(f"{path}."): value for key, value in row.items() if key.startswith(f"{path}.")}
    return members or None


def _inside(value: Any, path: str) -> Any:
    """The value at a path inside a cell. The cell may be a transcript, or JSON that was saved as text."""
    for place, name in _STEP.findall(path):
        value = turns_of(value) or values.parsed(value)
        if place == "*":
            value = None if value is None else values.as_list(value)
        elif name and isinstance(value, dict):
            value = _tidy_members(value).get(name)
        elif place and isinstance(value, list) and -len(value) <= int(place) < len(value):
            value = value[int(place)]
        else:
            return None
    return value


def _tidy_members(value: dict[Any, Any]) -> Row:
    """An object that Python wrote into a cell may have numbers as keys."""
    return tidy_keys({str(key): member for key, member in value.items()})


def _noted(key: Spelled, spellings: Spellings) -> str:
    """Adds the key's spelling to `spellings`, and returns the key as a plain string."""
    plain = str(key)
    spellings.setdefault(plain, key.spelling)
    return plain


def _add(flat: Row, path: str, value: Any, depth: int, spellings: Spellings) -> None:
    if isinstance(value, dict) and depth and len(value) <= _MOST_KEYS and not _is_kept_whole(path, value):
        _add_members(flat, path, value, depth, spellings)
        return
    flat[path] = value
    is_sequence = isinstance(value, list) and value and _SEQUENCE.search(path)
    if messages.is_conversation(value):
        flat |= {f"{path}[{place}]": text for place, text in messages.first_and_last(value).items()}
    elif (is_sequence and all(isinstance(step, str) for step in value)) or _is_one_solution(path, value):
        flat[path] = "\n".join(value)
        flat[f"{path}{EACH}"] = value
    elif is_sequence and depth:
        _add(flat, f"{path}[-1]", value[-1], depth - 1, spellings)
    elif depth and _is_list_of_objects(path, value):
        _add_members(flat, f"{path}{EACH}", value[0], depth - 1, spellings)


def _add_members(flat: Row, path: str, value: Row, depth: int, spellings: Spellings) -> None:
    for key, inner in _tidy_members(value).items():
        name = _noted(key, spellings) if isinstance(key, Spelled) else key
        _add(flat, f"{path}.{name}", inner, max(depth - 1, 0), spellings)


def _is_one_solution(path: str, value: Any) -> bool:
    """Whether a list has one solution's lines, where it might have had samples."""
    if not (isinstance(value, list) and value and _ONE_SOLUTION.search(path)):
        return False
    are_lines = all(isinstance(line, str) and " " in line and "\n" not in line.strip() for line in value[:-1])
    return are_lines and isinstance(value[-1], str) and not any(map(golds.stated_answer, value[:-1]))


def _is_list_of_objects(path: str, value: Any) -> bool:
    """Whether a list's objects need paths of their own. Plain samples do not: a response field holds them whole."""
    if not isinstance(value, list) or not value:
        return False
    first = value[0]
    if not isinstance(first, dict) or messages.is_reply(first):
        return False
    names = {snake_case(str(key)) for key in first}
    is_samples = leaf(path) in SYNONYMS["response"] and messages.is_reply(first, loosely=True)
    return not is_samples or not names.isdisjoint({*_NAMES_A_RUN, "question"})


def _is_kept_whole(path: str, value: Row) -> bool:
    is_response = "." not in path and path in SYNONYMS["response"]
    return path in _KEPT_WHOLE or messages.is_reply(value, loosely=is_response)
