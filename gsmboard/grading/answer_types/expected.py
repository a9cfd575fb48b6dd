"""What an item expects of a response."""

from typing import NamedTuple

ANSWER_TYPES = ("number", "span", "latex", "choice")


class Expected(NamedTuple):
    """All that a response to one item is graded by."""

    gold: str | None
    answer_type: str = "number"
    accepted: str | None = None  # For a span: JSON of the accepted answers.
    tolerance: str | None = None
    language: str | None = None  # The question's language. None is English.
    options: tuple[str, ...] = ()  # For a choice: the options' texts.
