"""A problem with its worked solution, as it is shown to a model and read from its reply."""

import json
import re
from dataclasses import dataclass

from gsmboard.benchmarks.items import Item
from gsmboard.benchmarks.matching import item_id, question_key
from gsmboard.grading import canonical_gold, grade
from gsmboard.grading.extract.reasoning_blocks import find_tags

_HEADING = re.compile(
    r"""^[ \t>*_#`]*(?:\d[.)]\ )?[*_]*(?P<before>(?:[a-z-]+\ ){0,2}?)
    (?:(?P<problem>problem|question|variant)|(?P<solution>solution|answer))
    (?:[*_ ]*:[*_]*|[*_ ]*$)""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_OF_THE_SEED = ("original", "seed", "old", "given")
_FENCE = re.compile(r"^\s*```\w*\s*$", re.MULTILINE)
_LAST_MARK = re.compile(r"(?:\s*####[^\n]*)\s*\Z")


class MalformedError(Exception):
    """Why a reply holds no usable problem."""


@dataclass(frozen=True)
class Problem:
    question: str
    solution: str
    answer: str  # A number, or the text "None".

    @classmethod
    def of(cls, question: str, solution: str, answer: str) -> "Problem":
        """A checked problem, whose solution ends on `#### answer`, as in GSM-Plus."""
        question, solution = _clean(question), _clean(solution)
        if not question_key(question):
            raise MalformedError("The problem has no text.")
        gold = canonical_gold(answer)
        if gold is None:
            raise MalformedError("The answer must be a number, or None where the problem cannot be solved.")
        return cls(question.strip(), f"{_LAST_MARK.sub('', solution).strip()}\n#### {gold}".strip(), gold)

    @property
    def text(self) -> str:
        """The problem as a prompt shows it, after a word such as "New" or "Original"."""
        return f"problem: {self.question}\nSolution:\n{self.solution}"

    @property
    def work(self) -> str:
        """The solution without its last line, which only repeats the answer."""
        return self.solution.rpartition("####")[0].strip()

    def as_item(self, perturbation: str | None = None) -> Item:
        key = question_key(self.question)
        return Item(item_id(key), key, self.question, self.answer, perturbation, solution=self.solution)


def problem_in(reply: str, seed: Problem, finish_reason: str | None = None) -> Problem:
    """The first problem in a reply that differs from the seed. If none differs, the first problem."""
    found = _pairs(_FENCE.sub("", _after_reasoning(reply)))
    new = [
        (question, solution) for question, solution in found if question_key(question) != question_key(seed.question)
    ]
    if finish_reason == "length" and not (new and _goes_on_after_answer(new[0][1])):
        raise MalformedError("The reply was cut off at the token limit.")
    if not found:
        raise MalformedError("The reply has no problem that is followed by a solution.")
    question, solution = (new or found)[0]
    if any(mark in question and mark not in seed.question for mark in ("####", "<<")):
        raise MalformedError("The problem holds its own answer.")
    if marked := re.search(r"####[ \t]*(?:[-$\d]|none|cannot).*", solution, re.IGNORECASE):
        solution = solution[: marked.end()]  # A model may go on talking.
    verdict = grade(solution, "None")
    if verdict.outcome == "no_answer":
        raise MalformedError("The solution gives no answer.")
    return Problem.of(question, solution, verdict.answer or "None")


def _clean(text: str) -> str:
    return text.replace("\r\n", "\n").encode(errors="replace").decode()


def _goes_on_after_answer(solution: str) -> bool:
    """If a line follows the answer's line, the token limit did not cut the answer."""
    before_last_line = solution.rstrip().rpartition("\n")[0]
    return "####" in before_last_line


def _after_reasoning(reply: str) -> str:
    tags = [tag for tag in find_tags(reply.lower()) if tag.kind in ("opens", "closes")]
    if not tags:
        return reply
    if tags[-1].kind == "opens":  # The reasoning never ended.
        return ""
    return reply[tags[-1].end :]


def _pairs(text: str) -> list[tuple[str, str]]:
    """Each problem with its solution."""
    if pair := _from_json(text):
        return [pair]
    headings = list(_HEADING.finditer(text))
    ends = [*(heading.start() for heading in headings[1:]), len(text)]
    questions: list[str] = []
    solutions: list[list[str]] = []  # The parts of each question's solution.
    is_wanted = False  # False under a heading such as "Original problem".
    for heading, end in zip(headings, ends, strict=False):
        part = text[heading.end() : end].strip()
        if heading["problem"]:
            if is_wanted and not solutions[-1] and heading["problem"].lower() == "question":
                questions[-1] = f"{questions[-1]} {part}".strip()  # The story came first, and this is what it asks.
                continue
            is_wanted = heading["before"].strip().lower() not in _OF_THE_SEED
            if is_wanted:
                questions.append(part)
                solutions.append([])
        elif is_wanted:
            if solutions[-1]:  # A later heading, as in "Final answer: 12", is a part of the solution.
                part = text[heading.start() : end].strip()
            solutions[-1].append(part)
    return [(question, "\n".join(parts)) for question, parts in zip(questions, solutions, strict=True) if parts]


def _from_json(text: str) -> tuple[str, str] | None:
    try:
        fields = {name.lower(): value for name, value in json.loads(text).items()}
    except (ValueError, AttributeError, RecursionError):
        return None
    question, solution = fields.get("problem", fields.get("question")), fields.get("solution")
    if not (isinstance(question, str) and isinstance(solution, str)):
        return None
    if "answer" in fields and "####" not in solution:
        solution += f"\n#### {fields['answer']}"
    return question, solution
