"""The GSM-Plus paper's chain-of-thought rules (Li et al., arXiv:2402.19255), for comparison with its figures."""

import re
from collections import deque

from gsmboard.grading.compare.number import read_gold
from gsmboard.grading.numbers.numerals import canonical, numerals
from gsmboard.grading.verdict import Span, Verdict

_NUMBER = re.compile(r"-?\d[\d,]*+(?:\.\d[\d,]*+)?(?:/\d[\d,]*+)?")
_REFUSAL = re.compile(
    r"(?:not|doesn't) (?:specify|mention|provide)|can't provide|(?:don't|do not) know"
    r"|don't have enough information|do not have enough|(?:cannot|can't) (?:calculate|determine)"
    r"|missing necessary information|none"
)
_LAST_CHARACTERS = 100


def grade_paper(response: str | None, gold: str) -> Verdict:
    """Grade as the paper does. Unlike `grade`, this reads an unanswerable item's response by a rule of its own."""
    expected = read_gold(gold).value
    text = response or ""
    if expected is None:
        if refusal := _REFUSAL.search(text.replace("İ", "I").lower()):  # That letter would change the offsets.
            return Verdict(True, None, "abstained", refusal.span(), "refusal phrase")
        if "####" not in text:
            return Verdict(True, None, "abstained", None, "no ####")
    span, rule = _locate(text.partition("Question")[0])
    value = next(numerals(text[slice(*span)].replace(",", ""))).value if span else None
    if value is None:
        return Verdict(False, None, "no_answer", None, "no number")
    return Verdict(value == expected, canonical(value), "answered", span, rule)


def _locate(text: str) -> tuple[Span | None, str]:
    marker = text.rfind("####")
    if marker >= 0:
        line_end = text.find("\n", marker)
        if number := _NUMBER.search(text, marker, line_end if line_end >= 0 else len(text)):
            return _span(number), "####"
    # No number holds a space, so the search may start at one, and most texts have a number near their end.
    near_the_end = text.rfind(" ", 0, max(0, len(text) - _LAST_CHARACTERS)) + 1
    last = deque(_NUMBER.finditer(text, near_the_end), maxlen=1) or deque(_NUMBER.finditer(text), maxlen=1)
    span = _span(last[0]) if last else None
    return span, "last number"


def _span(number: re.Match[str]) -> Span:
    return number.start(), number.start() + len(number[0].rstrip(","))
