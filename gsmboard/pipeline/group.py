"""Stage 2: decide which parts of which files form one run, and what it is called."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath

import numpy as np

from gsmboard.formats.grouping import grouped, overlapping
from gsmboard.formats.propose.places import recipe_folder
from gsmboard.formats.spool import Spooled
from gsmboard.pipeline.file_names import LONGEST_NAME, shared_name, stem_of
from gsmboard.pipeline.parts import Checksums, Part
from gsmboard.pipeline.shards import (
    all_complete,
    are_one_task,
    are_related,
    completes,
    may_pair,
    sets_of_shards,
    way_of_asking,
)


@dataclass(eq=False)
class Group:
    """The parts of one run."""

    model: str
    prompt: str | None
    parts: list[Part] = field(default_factory=list)
    named_after: str | None = None
    label: str | None = None  # A name to show, if another run of these files has the same model name.
    notes: list[str] = field(default_factory=list)

    @property
    def step(self) -> int | None:
        return self.parts[0].key.step

    @property
    def questions(self) -> Checksums:
        return np.unique(np.concatenate([part.questions for part in self.parts]))

    def portable(self) -> "Group":
        """A copy for a worker on another machine, which cannot open this machine's temporary files."""
        parts = [
            replace(part, records=part.records.read()) if isinstance(part.records, Spooled) else part
            for part in self.parts
        ]
        return replace(self, parts=parts)


def group(parts: Sequence[Part], model: str | None, prompt: str | None) -> list[Group]:
    """One run for each model, prompt, step, replicate, condition, way of asking and benchmark."""
    for number, part in enumerate(parts):
        part.number = number
    outdated = _outdated(parts)
    alike: dict[tuple[object, ...], list[Part]] = defaultdict(list)
    for part in parts:
        if part not in outdated:
            alike[part.key.exported_run, part.key.step, part.key.replicate, part.key.condition].append(part)
    groups = [found for own in alike.values() for found in _runs_of(own, model, prompt)]
    conditions = {own[0].key.condition for own in alike.values()}
    for found in groups:
        condition = found.parts[0].key.condition
        if condition and len(conditions) > 1:
            found.model = f"{found.model} ({condition})"
        found.notes += _notes_on_outdated(found, outdated)
    return _labelled(groups)


def _outdated(parts: Sequence[Part]) -> dict[Part, str]:
    """The parts of evaluations that a later file attempted again, each with its evaluation's id."""
    attempts = {part: part.file.attempt for part in parts if part.file.attempt}
    newest: dict[str, str] = {}
    for evaluation, time in sorted(attempts.values()):
        newest[evaluation] = time
    return {part: evaluation for part, (evaluation, time) in attempts.items() if time != newest[evaluation]}


def _notes_on_outdated(found: Group, outdated: dict[Part, str]) -> list[str]:
    evaluations = {part.file.attempt[0] for part in found.parts if part.file.attempt}
    joined = {other["sha256"] for part in found.parts for other in part.file.others}
    names = [
        part.name
        for part, evaluation in outdated.items()
        if evaluation in evaluations and part.file.sha256 not in joined
    ]
    return [f"Skipped {name}: a later file has the same evaluation." for name in dict.fromkeys(names)]


def sharing_files(groups: Sequence[Group]) -> list[list[Group]]:
    """The runs in sets, such that no file is in two sets."""
    return overlapping(groups, lambda found: [str(part.file.place) for part in found.parts])


def _runs_of(parts: Sequence[Part], model: str | None, prompt: str | None) -> list[Group]:
    """Parts that lack a name join a named run only where nothing else fits."""
    groups: list[Group] = []
    with_prompt_first = sorted(parts, key=lambda part: not (prompt or part.key.prompt))
    for part in with_prompt_first:
        if name := model or part.key.model:
            _add(part, name, prompt or part.key.prompt, groups)
    groups = _paired(groups)
    nameless = [part for part in parts if not (model or part.key.model)]
    if len(groups) == 1 and nameless and all_complete(nameless):
        named = groups[0]
        has_same_prompt = all((prompt or part.key.prompt) in (None, named.prompt) for part in nameless)
        is_in_one_folder = len({PurePath(part.name).parent for part in parts}) == 1
        are_given_singly = not any(part.file.folder for part in parts)
        if has_same_prompt and (is_in_one_folder or are_given_singly) and completes(named.parts, nameless):
            named.parts += nameless
            return groups
    return groups + _named_after_files(nameless, prompt)


def _add(part: Part, model: str, prompt: str | None, groups: list[Group]) -> None:
    """Adds the part to the run that was asked in the same way, or starts a run. Repeated questions are samples."""
    of_model = [found for found in groups if found.model == model]
    for found in of_model:
        if found.prompt == prompt and _fits(part, found):
            found.parts.append(part)
            return
    # A part that states no prompt may complete the model's only run.
    if prompt is None and len(of_model) == 1 and of_model[0].prompt and completes(of_model[0].parts, [part]):
        of_model[0].parts.append(part)
    else:
        groups.append(Group(model, prompt, [part]))


def _fits(part: Part, found: Group) -> bool:
    first = found.parts[0]
    if first.file.has_text != part.file.has_text or way_of_asking(first) != way_of_asking(part):
        return False
    return completes(found.parts, [part]) if part.file.separate else are_related(found.parts, [part])


def _paired(groups: list[Group]) -> list[Group]:
    """Merges seeds with variants that were asked differently. Groups that differ in the fewest settings merge first."""
    candidates = []
    for later, second in enumerate(groups):
        for earlier, first in enumerate(groups[:later]):
            if (first.model, first.prompt) == (second.model, second.prompt):
                differences = way_of_asking(first.parts[0]) ^ way_of_asking(second.parts[0])
                candidates.append((len(differences), later, earlier))
    kept = list(groups)
    for _, later, earlier in sorted(candidates):
        first, second = groups[earlier], groups[later]
        if first in kept and second in kept and may_pair(first.parts, second.parts):
            first.parts += second.parts
            kept.remove(second)
    return kept


def _named_after_files(parts: list[Part], prompt: str | None) -> list[Group]:
    by_folder: dict[tuple[PurePath, str | None], list[Part]] = defaultdict(list)
    for part in parts:
        by_folder[PurePath(part.name).parent, prompt or part.key.prompt].append(part)
    groups = []
    for (folder, own_prompt), found in by_folder.items():
        if len({part.name for part in found}) > 1 and all_complete(found) and are_one_task(found):
            groups.append(Group(shared_name(folder, found), own_prompt, found, "its files' folder or names"))
            continue
        for name, shards in sets_of_shards(found):
            groups.append(Group(name, own_prompt, shards, "its files' names"))
            found = [part for part in found if part not in shards]
        singles: dict[str, list[Group]] = defaultdict(list)
        for part in found:
            singles[part.name].append(Group(_name_of(part, found), own_prompt, [part], "its file"))
        groups += [run for own in singles.values() for run in _paired(own)]
    return _told_apart(groups)


def _name_of(part: Part, beside: Sequence[Part]) -> str:
    """A checkpoint's file is named after its recipe's folder, unless another file there answers the same questions."""
    if (recipe := recipe_folder(part.file.place)) is None:
        return stem_of(part.name)
    has_rival = any(
        other.name != part.name and not completes([part], [other]) and are_related([part], [other]) for other in beside
    )
    return f"{recipe}/{stem_of(part.name)}" if has_rival else recipe


def _told_apart(groups: list[Group]) -> list[Group]:
    """Files of one name in different folders, such as MODEL/predictions.jsonl, are named after their folders too."""
    folders = grouped((found.model, PurePath(found.parts[0].name).parent) for found in groups)
    for found in groups:
        if len(set(folders[found.model])) > 1:
            found.model = f"{PurePath(found.parts[0].name).parent.name}/{found.model}"
    return groups


def _labelled(groups: list[Group]) -> list[Group]:
    """Runs that would have one name are labelled with what differs. A run's id does not depend on its label."""
    namesakes: dict[tuple[object, ...], list[Group]] = defaultdict(list)
    for found in groups:
        namesakes[found.model, found.prompt, found.step, found.parts[0].key.replicate].append(found)
    for runs in namesakes.values():
        shared = set.intersection(*(way_of_asking(found.parts[0]) for found in runs))
        for found in runs:
            own = sorted((name, value) for name, value in way_of_asking(found.parts[0]) - shared if value is not None)
            words = ", ".join(str(value) if name == "task" else f"{name} {value}" for name, value in own[:3])
            found.label = f"{found.model} ({words})"[:LONGEST_NAME] if words else None
    return groups
