"""Which files form one run, and what it is called."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from gsmboard.errors import GsmboardError
from gsmboard.formats import ResultsFile
from gsmboard.matching import question_key
from gsmboard.wording import one_line

_MOST_SHARED = 0.1  # Files that complete each other may still share a few questions.
_LONGEST_NAME = 200
_EXTENSIONS = re.compile(r"(\.(jsonl?|ndjson|csv|tsv|txt|parquet|xlsx|eval|gz|zip))+$", re.IGNORECASE)


@dataclass(frozen=True)
class Part:
    """The records of one file that name the same model and prompt, or none."""

    file: str
    folder: str | None
    separate: bool
    model: str | None
    prompt: str | None
    questions: frozenset[str]


@dataclass
class Group:
    """The parts of one run."""

    model: str | None
    prompt: str | None
    parts: list[Part] = field(default_factory=list)
    named_after: str | None = None

    def is_completed_by(self, part: Part) -> bool:
        return not any(_overlap(part, other) for other in self.parts)


def parts_of(file: ResultsFile, compare: bool) -> list[Part]:
    """`compare` says whether there are other files, whose questions will be compared with these."""
    texts: dict[tuple[str | None, str | None], set[str]] = defaultdict(set)
    for record in file.records:
        texts[record.model, record.prompt].add(record.question)
    return [
        Part(file.name, file.folder, file.separate, *names, frozenset(map(question_key, found if compare else ())))
        for names, found in texts.items()
    ]


def group(parts: Sequence[Part], model: str | None, prompt: str | None) -> list[Group]:
    """One run for each model and prompt. A part that lacks a name joins the one run that it can belong to."""
    groups: list[Group] = []
    nameless: list[Part] = []
    for part in sorted(parts, key=lambda part: (not (model or part.model), not (prompt or part.prompt))):
        own_model, own_prompt = model or part.model, prompt or part.prompt
        same = [found for found in groups if (found.model, found.prompt) == (own_model, own_prompt)]
        if own_model and part.separate:
            same = [found for found in same if found.is_completed_by(part)]
        possible = [
            found for found in groups if own_model in (None, found.model) and own_prompt in (None, found.prompt)
        ]
        if own_model and same:
            same[0].parts.append(part)
        elif not same and len(possible) == 1 and possible[0].is_completed_by(part):
            possible[0].parts.append(part)
        elif own_model:
            groups.append(Group(own_model, own_prompt, [part]))
        else:
            nameless.append(part)
    return groups + _named_after_files(nameless, prompt)


def checked_name(name: str, what: str) -> str:
    name = one_line(name.encode(errors="replace").decode())
    if not 0 < len(name) <= _LONGEST_NAME:
        raise GsmboardError(f"The {what}'s name must have 1 to {_LONGEST_NAME} characters. Give one with --{what}.")
    return name


def _named_after_files(parts: list[Part], prompt: str | None) -> list[Group]:
    by_folder: dict[tuple[PurePath, str | None], list[Part]] = defaultdict(list)
    for part in parts:
        by_folder[PurePath(part.file).parent, prompt or part.prompt].append(part)
    groups = []
    for (folder, own_prompt), found in by_folder.items():
        complete = not any(_overlap(part, other) for at, part in enumerate(found) for other in found[:at])
        if len(found) > 1 and complete:
            groups.append(Group(_shared_name(folder, found), own_prompt, found, "its files' folder or names"))
        else:
            groups += [Group(_stem(part.file), own_prompt, [part], "its file") for part in found]
    return _told_apart(groups)


def _told_apart(groups: list[Group]) -> list[Group]:
    """Files of one name in different folders, such as MODEL/predictions.jsonl, are named after their folders too."""
    folders: dict[str | None, set[PurePath]] = defaultdict(set)
    for found in groups:
        folders[found.model].add(PurePath(found.parts[0].file).parent)
    for found in groups:
        if len(folders[found.model]) > 1:
            found.model = f"{PurePath(found.parts[0].file).parent.name}/{found.model}"
    return groups


def _shared_name(folder: PurePath, parts: list[Part]) -> str:
    stems = [_stem(part.file) for part in parts]
    if Path(parts[0].file).is_file():
        folder = Path(folder).resolve()
    shared = re.sub(r"[-_. ]*(gsm[-_]?)?$", "", os.path.commonprefix(stems), flags=re.IGNORECASE)  # noqa: RUF071
    return _stem(folder.name) or parts[0].folder or (shared if len(shared) > 1 else min(stems))


def _stem(name: str) -> str:
    return _EXTENSIONS.sub("", PurePath(name).name) or PurePath(name).name


def _overlap(first: Part, second: Part) -> bool:
    return len(first.questions & second.questions) > _MOST_SHARED * min(len(first.questions), len(second.questions))
