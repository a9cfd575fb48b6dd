"""Both graders' verdicts on a batch of responses: the work that several cores can share."""

from collections.abc import Sequence

from gsmboard.grading import Grader, Verdict
from gsmboard.grading.answer_types.by_type import Verdicts, verdicts
from gsmboard.grading.answer_types.expected import Expected
from gsmboard.grading.verdict import SANDBOX_LACKS, TIMED_OUT

# A response, where the model's own text starts in it, its finish reason, and what it is graded by.
Job = tuple[str, int, str | None, Expected]


def grade_batch(jobs: Sequence[Job]) -> list[Verdicts]:
    with Grader() as grader:
        found = []
        for text, start, finish_reason, expected in jobs:
            default, paper, f1 = verdicts(grader, text[start:], expected, finish_reason)
            found.append((_moved(default, start), _moved(paper, start), f1))
        return found


def is_unknown(verdict: Verdict) -> bool:
    """Whether grading gave up for a reason of its own, and not of the model's."""
    return verdict.rule.startswith(SANDBOX_LACKS) or verdict.rule == TIMED_OUT


def _moved(verdict: Verdict, by: int) -> Verdict:
    """The verdict with its span counted from the start of the whole response, prompt included."""
    if not by or not verdict.span:
        return verdict
    start, end = verdict.span
    return verdict._replace(span=(start + by, end + by))
