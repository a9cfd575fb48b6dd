"""Find what a response commits to."""

from gsmboard.grading.numerals import numerals
from gsmboard.grading.verdict import Finding, no_answer


def extract(response: str, *, hit_token_limit: bool = False) -> Finding:
    if (at := response.find("cannot be determined")) >= 0:
        return Finding("abstained", "refusal", (at, at + 20))
    found = list(numerals(response.partition("\nQuestion")[0]))
    if not found or found[-1].value is None:
        return no_answer("no number")
    last = found[-1]
    return Finding("answered", "last sentence", (last.start, last.end), last.value, last.percent)
