"""What grading finds in a response, and what it concludes."""

from fractions import Fraction
from typing import Literal, NamedTuple

GRADER_VERSION = "4"  # Stored scores are keyed by this: raise it whenever a rule changes a verdict.

Outcome = Literal["answered", "noticed_but_guessed", "abstained", "no_answer"]
Span = tuple[int, int]
# Whole numbers, the usual case, stay ints: making and comparing a Fraction is many times slower.
Exact = int | Fraction

# How `rule` starts when a program needs what we cannot run, which is our limit and not the model's failure.
SANDBOX_LACKS = "the sandbox lacks"
TIMED_OUT = "the comparison ran out of time"


class Verdict(NamedTuple):
    """One response, judged against one gold."""

    correct: bool
    answer: str | None
    """The committed value as canonical text ("18", "3.5", "13/3"), so equal values have equal text."""
    outcome: Outcome
    span: Span | None
    """Where the answer, or the abstention, stands in the original response."""
    rule: str
    """The rule that found the answer, or the reason why there is none."""


class Finding(NamedTuple):
    """What a response commits to, read without knowing the gold."""

    outcome: Outcome
    rule: str
    span: Span | None = None
    value: Exact | None = None
    percent: bool = False


def no_answer(reason: str) -> Finding:
    return Finding("no_answer", reason)
