"""The two steps joined: extract, then compare."""

from typing import Self

from gsmboard.grading.compare import compare, read_gold
from gsmboard.grading.extract import extract
from gsmboard.grading.verdict import Verdict


def grade(response: str | None, gold: str | float, *, finish_reason: str | None = None) -> Verdict:
    return compare(extract(response or "", hit_token_limit=finish_reason == "length"), read_gold(gold))


class Grader:
    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def grade(self, response: str | None, gold: str | float, *, finish_reason: str | None = None) -> Verdict:
        return grade(response, gold, finish_reason=finish_reason)
