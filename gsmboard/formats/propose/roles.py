"""Guesses which field of a plain table has which role. Names are a hint, and what the fields hold decides."""

import re
from collections.abc import Callable, Mapping, Sequence
from string import digits

from gsmboard.errors import Remedy
from gsmboard.formats import values
from gsmboard.formats.errors import RowError
from gsmboard.formats.fieldmap import patterns
from gsmboard.formats.fieldmap.patterns import Captures
from gsmboard.formats.grouping import grouped
from gsmboard.formats.names import (
    AMBIGUOUS,
    EXTRACTED,
    GOLD_WORDS,
    LOOSE,
    NOT_RESPONSE_WORDS,
    OF_A_SIDE,
    PREDICTION_WORDS,
    REPEATED,
    RESPONSE_WORDS,
    SYNONYMS,
    is_technique,
)
from gsmboard.formats.perturbation_names import PERTURBATIONS, SEED
from gsmboard.formats.propose.fields import Field, share
from gsmboard.formats.propose.find_question import find_question, look_up, possible_questions
from gsmboard.formats.propose.find_responses import ResponseFinder
from gsmboard.formats.propose.side_by_side import are_numbered
from gsmboard.formats.propose.sides import OF_A_RESPONSE, Side, outer_name
from gsmboard.formats.propose.templates import for_keys, pattern_of, with_captures
from gsmboard.formats.propose.wordings import marks_of, paired_columns
from gsmboard.formats.records import Lookup

Roles = dict[str, tuple[str, ...]]  # A role has several fields only where no row fills more than one.

_BY_NAME = ("perturbation", "model", "prompt", *OF_A_RESPONSE, "pair_tag", "step", "replicate", "id", "seed_question")


class Guess:
    """Completes the columns that were `given`. First comes `find_question_and_responses`, and then `find_the_rest`."""

    def __init__(self, fields: Mapping[str, Field], given: Mapping[str, str], lookup: Lookup | None) -> None:
        self._fields, self._lookup, self._given = fields, lookup, frozenset(given)
        self.columns = dict(given)

    def find_question_and_responses(self, side_by_side: bool = True) -> None:
        """With `side_by_side`, a row may hold several runs' responses, or a seed's beside its variants'."""
        if side_by_side and self._given.isdisjoint(("question", "response", "seed_question", "seed_response")):
            self._pair_wordings()
        question = self._question()
        if question:
            # A word that the question's name has too, as in error_question, is no hint about another field.
            shared_words = question.words & NOT_RESPONSE_WORDS
            for field in self._fields.values():
                if field is not question:
                    field.words -= shared_words
        if "response" not in self.columns:
            self._responses(question, side_by_side)

    def find_the_rest(self) -> None:
        """Each response field gets its own gold, verdict and so on, and the captures write them as one path."""
        sides = [Side(self.columns, *found, self._fields) for found in self._response_fields()]
        self._tell_apart(sides)
        picked: dict[str, dict[str, Captures]] = {}
        for side in sides:
            for role, paths in self._roles_of(side, sides).items():
                if not side.is_seed:
                    picked.setdefault(role, {})["|".join(paths)] = side.captures
                elif role in OF_A_SIDE:
                    picked.setdefault(f"seed_{role}", {})["|".join(paths)] = side.captures
        for role, chosen in picked.items():
            is_shared = len(chosen) == 1 and not self._is_of_one_side(next(iter(chosen)), sides)
            written = list(chosen) if is_shared else _with_captures(chosen, sides)
            captures_first = sorted(set(written), key=lambda path: ("{" not in path, path))
            self.columns.setdefault(role, "|".join(captures_first))
        self._refuse_twins()

    def _pair_wordings(self) -> None:
        """A row may hold a seed and its variants, each with its own question field and response field."""
        wordings = possible_questions(self._free({}), self._lookup)
        if len(wordings) < 2:
            return
        marks = marks_of(wordings)
        if len(marks) > 1:
            free = [field for field in self._free({}) if field not in wordings]
            self.columns |= paired_columns(marks, ResponseFinder(free, None, wordings, False).find())

    def _question(self) -> Field | None:
        if "question" in self.columns:
            given = self._named_by(self.columns["question"]) + self._named_by(self.columns.get("seed_question", ""))
            look_up(given, self._lookup)
            return given[0] if given and self.columns["question"] else None
        question, seed = find_question(self._free({}), self._lookup)
        roles: Roles = {}
        if question:
            self._take(roles, "question", [question, *self._named("question", roles)])
            self._take(roles, "seed_question", [seed] if seed else [])
        if question and seed and seed.cells.keys() - question.cells.keys() and len(roles["question"]) == 1:
            roles["question"] += (seed.path,)  # A seed's own row has no variant.
        self.columns |= {role: "|".join(paths) for role, paths in roles.items()}
        return question

    def _responses(self, question: Field | None, side_by_side: bool) -> None:
        roles: Roles = {}
        self._by_name(roles, outer_name)
        free = self._free(roles)
        taken = [field for field in self._fields.values() if field.cells and field not in free]
        is_unanswered = "response" in self._fields and not self._fields["response"].cells
        found = ResponseFinder(free, question, taken, is_unanswered).find()
        has_no_text = not any(field.is_prose for field in found)
        if (
            has_no_text
            and question
            and question.name not in SYNONYMS["question"]
            and question.runs_from_prompt_into_reply
        ):
            self.columns["response"] = question.path
        elif are_numbered(found):
            self.columns["response"] = f"{found[0].path.rstrip(digits)}{{sample}}"
        elif len(found) > 1 and side_by_side:
            self.columns["response"] = pattern_of([field.path for field in found])
        elif found:
            self._take(roles, "response", [found[0], *self._named("response", roles)])
            self.columns["response"] = "|".join(roles["response"])
        elif "correct" not in roles and not self.columns.get("correct"):
            names = (name for name in SYNONYMS["response"] if name not in ("code", "program"))
            if empty := [name for name in names if name in self._fields and not self._fields[name].cells]:
                self.columns["response"] = empty[0]
        if len(found) == 1 and "question" not in self.columns and found[0].runs_from_prompt_into_reply:
            self.columns["question"] = self.columns["response"]

    def _response_fields(self) -> list[tuple[Field | None, Captures, bool]]:
        """Each run's and each side's response field, with its captures, and whether it is a seed's."""
        found: dict[tuple[object, ...], tuple[Field | None, Captures, bool]] = {}
        for role in ("response", "seed_response"):
            for path, captures in self._matched(self.columns.get(role, "")):
                own = {name: key for name, key in captures.items() if name != "sample"}
                found.setdefault((role, *own.items()), (self._fields[path], own, role == "seed_response"))
        return list(found.values()) or [(None, {}, False)]

    def _tell_apart(self, sides: list[Side]) -> None:
        """Gives each side the words of its fields' names that not all sides share."""
        responses = [side.response.words for side in sides if side.response]
        questions = [side.question.words for side in sides if side.question]
        for side in sides:
            side.words = side.response.words - set.intersection(*responses) if side.response else set()
            side.mark = side.question.words - set.intersection(*questions) if side.question else set()

    def _is_of_one_side(self, paths: str, sides: list[Side]) -> bool:
        words = set(re.findall(r"[^\W_]+", paths))
        variants = [side for side in sides if not side.is_seed]
        return len(variants) > 1 and any(side.words and side.words <= words for side in variants)

    def _roles_of(self, side: Side, sides: list[Side]) -> Roles:
        roles: Roles = {}
        settled = {role for role in (*_BY_NAME, *OF_A_SIDE) if side.column(role) in self.columns}
        self._by_name(roles, outer_name, settled)
        if side.words:  # What the row says of one response is not about another method's.
            roles = {role: paths for role, paths in roles.items() if role not in OF_A_RESPONSE}
        self._by_name(roles, lambda field: side.own_name(field, sides), settled)
        # A gold or an extracted answer of one side is never another's, so the other sides' roles are all free.
        free = [field for field in self._free(roles) if side.own_name(field, sides) or side.words <= field.words]
        known = {at: item.gold for at, item in side.question.known.items()} if side.question else {}
        golds = self._named_by(side.path_of(self.columns.get(side.column("gold"), "")))
        if "gold" not in settled:
            golds = side.golds_among(free, known, self._shared_gold(side))
            self._take(roles, "gold", golds, settled)
        if side.response:
            own = [field for field in free if side.words <= field.words and field.path not in roles.get("gold", ())]
            answers = known or (golds[0].answer if golds else {})
            self._cross_checks(roles, own, side.response, answers, settled)
        return roles

    def _shared_gold(self, side: Side) -> list[Field]:
        """A gold that the user named for the variants may be their seed's too."""
        return self._named_by(self.columns.get("gold", "")) if side.is_seed and "gold" in self._given else []

    def _cross_checks(
        self, roles: Roles, free: list[Field], response: Field, golds: dict[int, str], settled: set[str]
    ) -> None:
        """Finds the file's own extracted answers and verdicts, under any name. The reading is checked against them."""
        short = [each for each in free if not each.is_prose and share(each.answers.values()) > 0.5]
        named = [
            each
            for each in short
            if (each.words & {*PREDICTION_WORDS, *RESPONSE_WORDS} or each.name in AMBIGUOUS)
            and not each.words & GOLD_WORDS
        ]
        # A second copy of the gold is right more often than the response, and is no extracted answer.
        fits = {each: each.agreement(response.answer) or 0 for each in named}
        named = [each for each in named if fits[each] >= max(0.3, each.agreement(golds) or 0) or each.name in EXTRACTED]
        self._take(roles, "extracted", sorted(named, key=lambda each: -fits[each])[:1], settled)
        right = {at: golds.get(at) == answer for at, answer in response.answer.items() if at in golds}

        def tells_verdict(each: Field) -> bool:
            is_flag = each.variety == 2 and each.share(lambda cell: values.verdict(cell) is not None) == 1
            agrees_when_right = [values.verdict(each.cells.get(at)) is True for at in right if right[at]]
            agrees_when_wrong = [values.verdict(each.cells.get(at)) is False for at in right if not right[at]]
            return is_flag and share(agrees_when_right) >= 0.7 and share(agrees_when_wrong) >= 0.7

        if "correct" not in roles and "correct" not in settled:
            self._take(roles, "likely_correct", list(filter(tells_verdict, free))[:1], settled)

    def _by_name(self, roles: Roles, name_of: Callable[[Field], str], settled: set[str] | None = None) -> None:
        for role in _BY_NAME:
            names = SYNONYMS[role]
            found = [each for each in self._free(roles) if name_of(each) in names and _fits(role, each, name_of(each))]
            found.sort(key=lambda each: (names.index(name_of(each)), each.path.count(".")))
            self._take(roles, role, found, settled)
        labels = (each for each in self._free(roles) if not each.is_prose or each.length < 60)
        self._take(roles, "perturbation", [each for each in labels if _names_perturbations(each) >= 0.5][:1], settled)

    def _matched(self, pattern: str) -> list[tuple[str, Captures]]:
        found = []
        for each in patterns.alternatives(pattern):
            for match in patterns.matches(each, self._fields, {}):
                path = patterns.with_keys(each, match.captures) or ""
                path = path if path in self._fields else path.replace(".", "_")
                if path in self._fields:
                    found.append((path, match.captures))
        return found

    def _named_by(self, pattern: str) -> list[Field]:
        return [self._fields[path] for path, _ in self._matched(pattern)]

    def _free(self, roles: Roles) -> list[Field]:
        """The fields that have values, and no role so far."""
        taken = {path for paths in roles.values() for path in paths}
        taken |= {path for pattern in self.columns.values() for path, _ in self._matched(pattern)}
        return [each for path, each in self._fields.items() if path not in taken and each.cells]

    def _named(self, role: str, roles: Roles) -> list[Field]:
        free = {field.path: field for field in self._free(roles)}
        return [free[name] for name in SYNONYMS[role] if name in free]

    def _take(self, roles: Roles, role: str, fields: Sequence[Field], settled: set[str] | None = None) -> None:
        """Gives a role to the first field, and to the fields that fill its gaps, as in files that were joined."""
        if settled is None:
            settled = set(self._given)
        if not fields or role in roles or role in settled:
            return
        chosen = [fields[0]]
        for other in fields[1:]:
            if other in chosen or any(other.cells.keys() & each.cells.keys() for each in chosen):
                continue
            # A row that holds nothing else is a line with the prompt, and fills no gap.
            if any(sum(at in each.cells for each in self._fields.values()) > 1 for at in other.cells):
                chosen.append(other)
        roles[role] = tuple(each.path for each in chosen)

    def _refuse_twins(self) -> None:
        for role, path in self.columns.items():
            twin = self._fields.get(f"{path}{REPEATED}2")
            if role not in self._given and twin and twin.cells != self._fields[path].cells:
                remedy = Remedy.CHOOSE_A_TWIN.given(role=role, first=path, second=twin.path)
                raise RowError(f"two columns are named {path}, and they differ", remedy)


def _with_captures(chosen: Mapping[str, Captures], sides: Sequence[Side]) -> list[str]:
    """A path that only some sides chose lists their keys, or it would lead the other sides to a field too."""
    choosers = grouped((with_captures(paths, captures), captures) for paths, captures in chosen.items())
    variants = sum(not side.is_seed for side in sides)
    return [pattern if len(own) >= variants else for_keys(pattern, own) for pattern, own in choosers.items()]


def _names_perturbations(field: Field) -> float:
    """The share of the cells that name a perturbation or the seed. It is 0 if no cell names a perturbation."""
    named = [values.perturbation(cell) if isinstance(cell, str) else None for cell in field.cells.values()]
    if not any(name in PERTURBATIONS for name in named):
        return 0
    return share(name in (SEED, *PERTURBATIONS) for name in named)


def _fits(role: str, field: Field, name: str) -> bool:
    """Whether a field's cells bear out the role that its name suggests."""
    if role == "perturbation" and name in LOOSE:
        return (
            _names_perturbations(field) > 0
            or field.share(lambda cell: isinstance(cell, str) and values.perturbation(cell) == SEED) == 1
        )
    if role == "prompt":
        is_label = field.share(lambda cell: isinstance(cell, str | int) and cell not in ("GET", "POST")) == 1
        return field.share(is_technique) == 1 if name == "prompt" else is_label
    if role == "correct":
        cells = [item for cell in field.cells.values() for item in values.as_list(values.parsed(cell))]
        cells = [cell for cell in cells if not values.is_null(cell) and cell != "None"]
        verdicts = share(values.verdict(cell) is not None for cell in cells)
        if name == "label":  # Small golds look like verdicts.
            return verdicts == 1 and all(values.real(cell) is None or isinstance(cell, bool) for cell in cells)
        return verdicts == 1 if name in LOOSE else verdicts > 0.5
    if role == "step_rewards" and name in LOOSE:
        return field.share(lambda cell: isinstance(cell, list) and isinstance(cell[0], list)) == 1
    if role == "step":
        return field.share(lambda cell: re.fullmatch(r"\D{0,20}\d{1,9}(?:\.0)?", str(cell))) >= 0.9
    if role == "sample":
        return field.share(lambda cell: values.count(cell) is not None) == 1
    if role in ("model", "id"):
        return field.share(lambda cell: isinstance(cell, list | dict)) == 0
    return True
