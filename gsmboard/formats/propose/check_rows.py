"""The completeness check on a table's rows: every repeat of a question, and every label that sets rows apart."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from gsmboard.errors import place_in_file
from gsmboard.formats import golds, values
from gsmboard.formats.errors import listing
from gsmboard.formats.fieldmap import linked_rows
from gsmboard.formats.fieldmap.paths import PLACE, leaf, tidy_path
from gsmboard.formats.maps import FieldMap, Unexplained
from gsmboard.formats.names import AMBIGUOUS, OF_VARIANTS, SEED_VALUES, SYNONYMS, snake_case
from gsmboard.formats.perturbation_names import SEED
from gsmboard.formats.propose.fields import share
from gsmboard.formats.propose.labels import (
    OF_SAMPLES,
    Labels,
    are_mostly_equal,
    crosses,
    tells_apart,
    values_per_question,
)
from gsmboard.formats.propose.links import id_that_links, order_links
from gsmboard.formats.propose.proposal import Proposal

_ORIGINALS = frozenset({"original", "orig", "unperturbed", "clean"})
# A field sorts rows into kinds if it has few values, each in several rows, and each of a few words.
_MOST_KINDS = 16
_FEWEST_OF_A_KIND = 3
_MOST_WORDS = 5
_MOST_REPEATED = 0.1  # This share of the questions may have several rows without an explanation.


class RowsCheck:
    def __init__(self, proposal: Proposal) -> None:
        self._name = proposal.rows.table.name
        self._map = proposal.field_map
        self._view = proposal.views[-1]
        self._labels: Labels = proposal.labels(self._view)
        self._roles = dict(self._view.roles)
        if self._map.seed_where:
            self._roles["perturbation"] = (*self._roles.get("perturbation", ()), tidy_path(self._map.seed_where[0]))
        self._holds_pairs = len(proposal.views) > 1 and proposal.views[0].is_seed
        taken = {path for view in proposal.views for path in view.paths} | set(self._roles.get("perturbation", ()))
        self._is_linked = linked_rows.FIELDS.issubset(proposal.rows.header)
        self._unused = [path for path in self._labels.few_valued if path not in taken]
        splitting = [*self._roles.get("condition", ()), *self._roles.get("task", ())]
        self._label_paths = [*splitting, *self._unused]  # The fields that may sort the rows into kinds.

    def unexplained_labels(self) -> Iterator[Unexplained]:
        """What is unexplained about fields that the documented format does not have."""
        yield from self._other_tasks()
        yield from self._unused_markers()
        yield from self._repeats(only_labelled=True)

    def unexplained(self) -> Iterator[Unexplained]:
        yield from self._other_tasks()
        yield from self._unused_markers()
        yield from self._repeats(only_labelled=False)
        yield from self.equal_rows()

    def equal_rows(self) -> Iterator[Unexplained]:
        """Equal rows that may be samples or copies. A file in the documented format raises no other question."""
        if "sample" in self._roles or self._holds_pairs:
            return
        questions = self._labels.repeats(self._labels.asked(self._roles))
        uneven = self._labels.uneven_copies(questions)
        if len(uneven) > 1:
            text = (
                f"{len(uneven):,} questions have equal rows beside other rows, as on "
                f"{place_in_file(self._labels.lines[uneven[0][0]])}. They may be samples, or copies that count once."
            )
            fixes = FieldMap({"sample": PLACE}), FieldMap({"sample": ""})
            yield Unexplained(self._name, text, fixes, ("sample",), is_about_fields=False)

    def has_unused_labels(self) -> bool:
        """Whether a field of words sorts the rows into kinds. Numbers and flags are mostly measurements."""
        return any(self._is_worded(path) and not self._is_an_id(path) for path in self._label_paths)

    def _is_an_id(self, path: str) -> bool:
        """Whether each question has a value of its own. In a small file, ids are as few as labels are."""
        cells, questions = self._labels.cells[path], self._labels.questions
        return len(set(zip(questions, cells, strict=True))) == len(set(questions)) == len(set(cells))

    def other_maps(self) -> Iterator[FieldMap]:
        """Cheap changes to try where the figures under this map are unexplained."""
        for path in self._view.roles.get("perturbation", ()):
            for kind in self._kinds(path):
                if values.perturbation(kind) == SEED:
                    yield FieldMap(seed_where=(path, _text(kind)))
        worded = [path for path in self._label_paths if self._is_worded(path)]
        for path in worded[:2]:
            kinds = self._kinds(path)
            if len(kinds) <= 4:
                for kind in kinds:
                    yield FieldMap(where=((path, _text(kind)),))

    def _is_worded(self, path: str) -> bool:
        """Whether some of a field's values are words, other than verdicts."""
        texts = [cell for cell in set(self._labels.cells.get(path, ())) if isinstance(cell, str)]
        return any(values.verdict(text) is None and re.search(r"[^\W\d]", text) for text in texts)

    def _kinds(self, path: str) -> dict[Any, list[int]]:
        """The rows of each value of a field. Empty unless the values are few, and each has several rows."""
        rows: dict[Any, list[int]] = defaultdict(list)
        for at, cell in enumerate(self._labels.cells.get(path, ())):
            is_nan = cell != cell
            rows[None if is_nan else cell].append(at)
        if not 1 < len(rows) <= _MOST_KINDS:
            return {}
        are_common = min(map(len, rows.values())) >= _FEWEST_OF_A_KIND
        are_short = all(_text(kind).count(" ") < _MOST_WORDS for kind in rows)
        return rows if are_common and are_short else {}

    def _other_tasks(self) -> Iterator[Unexplained]:
        """Rows whose golds are not numbers, where a label sets them apart from rows whose golds are."""
        named = [path for path in self._labels.cells if leaf(path) in (*SYNONYMS["gold"], *AMBIGUOUS)]
        gold_paths = self._roles.get("gold") or named
        if not gold_paths:
            return
        gold_cells = self._labels.cells[gold_paths[0]]
        for path in self._label_paths:
            if path == gold_paths[0] or not self._is_worded(path):
                continue
            kept, others = [], []
            for kind, rows in self._kinds(path).items():
                numeric = _share_numeric([gold_cells[at] for at in rows[:50]])
                if numeric > 0.7:
                    kept.append(_text(kind))
                elif numeric < 0.2:
                    others.append(_text(kind))
            if others and kept:
                text = f"Rows whose {path} is {listing(others)} have no numeric gold, and may be another task's."
                fix = FieldMap(where=tuple((path, kind) for kind in kept))
                yield Unexplained(self._name, text, (fix,), ("where",))
                return

    def _unused_markers(self) -> Iterator[Unexplained]:
        """The first field that may tell seeds from variants, in a table whose map pairs nothing."""
        if self._has_seeds():
            return
        for path in self._label_paths:
            if unexplained := self._as_seed_marker(path):
                yield unexplained
                return

    def _has_seeds(self) -> bool:
        if self._holds_pairs or self._is_linked or self._map.seed_where:
            return True
        if "seed_question" in self._roles or "seed_id" in self._roles:
            return True
        return any(values.perturbation(cell) == SEED for cell in self._cells_of("perturbation"))

    def _as_seed_marker(self, path: str) -> Unexplained | None:
        kinds = self._kinds(path)
        if not kinds:
            return None
        cells = self._labels.cells[path]
        # The same questions under each value mean several methods, unless the file calls one value the original.
        is_same_text = share(count > 1 for count in values_per_question(self._labels.questions, cells).values()) > 0.5
        if is_same_text and _ORIGINALS.isdisjoint(_text(kind).lower() for kind in kinds):
            return None
        seed_values = _named_like_seeds(path, kinds)
        if not seed_values and self._tells_tasks_apart(path):
            return None
        seed = seed_values[0] if seed_values else next(iter(kinds))
        is_linked = (
            is_same_text
            or id_that_links(self._labels, self._view, [cell == seed for cell in cells]) is not None
            or order_links(self._labels, self._view, cells, seed)
        )
        is_named = seed_values or (OF_VARIANTS.search(leaf(path)) and "perturbation" not in self._roles)
        reads_like_a_marker = is_named and self._is_worded(path) and path not in self._roles.get("task", ())
        if not is_linked and not reads_like_a_marker:
            return None
        shown = listing(map(_text, kinds), 6)
        text = f"The field {path} ({shown}) may tell seeds from variants, and nothing pairs them."
        fixes = [FieldMap(seed_where=(path, _text(seed)))] if is_linked else []
        fixes += [FieldMap({"perturbation": path}), FieldMap({"condition": path})]
        return Unexplained(self._name, text, tuple(fixes), ("perturbation", "condition"))

    def _tells_tasks_apart(self, path: str) -> bool:
        fixes = (fix for unexplained in self._other_tasks() for fix in unexplained.fixes)
        return any(field == path for fix in fixes for field, _ in fix.where)

    def _cells_of(self, role: str) -> set[Any]:
        return {cell for path in self._roles.get(role, ()) for cell in self._labels.cells.get(path, ())}

    def _repeats(self, only_labelled: bool) -> Iterator[Unexplained]:
        """Questions with several different results in one run, where nothing says that the results are samples."""
        labels = self._labels
        item_roles = ["seed_question", "pair_tag", "task", "sample"]
        # A variant has a text of its own, so a perturbation explains a repeat only where rows lack that text.
        if "question" not in self._roles or self._holds_pairs:
            item_roles += ["perturbation", "seed_id"]
        asked = labels.asked(self._roles, item_roles)
        questions = labels.repeats(asked)
        repeated = [rows for rows in questions if self._has_different_results(rows)]
        if len(repeated) <= _MOST_REPEATED * len(questions) or self._roles.get("sample") == (PLACE,):
            return
        telling = self._telling_apart(asked)
        if only_labelled and not set(telling).intersection(self._unused):
            return
        if not telling and are_mostly_equal(map(len, questions), 0.9):
            return  # Each question has as many rows as the next, and nothing else tells them apart: they are samples.
        place = place_in_file(labels.lines[repeated[0][1]])
        text = f"{len(repeated):,} of {len(questions):,} questions have several rows, as on {place}"
        text += f", which differ in {listing(telling)}." if telling else ", and nothing says that those are samples."
        fixes = [self._as_condition(path) for path in telling[:2]]
        yield Unexplained(self._name, text, (*fixes, FieldMap({"sample": PLACE})), ("sample", "condition"))

    def _has_different_results(self, rows: list[int]) -> bool:
        finished = [at for at in rows if at not in self._labels.unfinished]
        return len({self._labels.results[at] for at in finished}) > 1

    def _telling_apart(self, asked: list[int]) -> list[str]:
        """The fields in which the rows of one question differ."""
        cells = self._labels.cells
        candidates = [*self._roles.get("perturbation", ()), *self._unused]
        candidates = [path for path in candidates if path in cells and not OF_SAMPLES.search(leaf(path))]
        if crossing := [path for path in candidates if crosses(asked, cells[path])]:
            return crossing
        return [path for path in candidates if self._is_worded(path) and tells_apart(asked, cells[path])]

    def _as_condition(self, path: str) -> FieldMap:
        columns = {"condition": ",".join((*self._roles.get("condition", ()), path))}
        if path in self._roles.get("perturbation", ()):
            columns["perturbation"] = ""
        return FieldMap(columns)


def _named_like_seeds(path: str, kinds: dict[Any, list[int]]) -> list[Any]:
    """A field's values that may mark the seeds, the likeliest first."""
    is_about_variants = OF_VARIANTS.search(leaf(path))
    if is_about_variants and set(map(values.verdict, kinds)) == {True, False}:
        seed_flag = "original" in leaf(path)  # Seeds have true under is_original, and false under is_perturbed.
        return [kind for kind in kinds if values.verdict(kind) == seed_flag]
    named = [kind for kind in kinds if SEED_VALUES.intersection(snake_case(_text(kind)).split("_"))]
    if named:
        return sorted(named, key=lambda kind: len(_text(kind)))
    if is_about_variants:
        return [kind for kind in kinds if values.is_null(kind) or _text(kind).lower() in ("none", "0")]
    return []


def _share_numeric(cells: list[Any]) -> float:
    """The share of the golds that are numbers or unanswerable. Rows without golds count as numeric."""
    answers = [answer for answer in map(golds.final_answer, cells) if answer]
    return share(re.match(r"None$|\W{0,3}\d", answer) for answer in answers) if answers else 1.0


def _text(cell: Any) -> str:
    return values.name(cell) or ""
