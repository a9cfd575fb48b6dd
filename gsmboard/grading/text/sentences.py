"""Sentence boundaries, found by looking only a short way around a position."""

import re
from collections.abc import Iterator

from gsmboard.grading.verdict import Span

# A longer stretch with no full stop is no sentence; the bound also keeps grading linear.
MAX_SENTENCE = 600

DIGIT = re.compile(r"\d")
_ABBREVIATIONS = ("mr", "ms", "mrs", "dr", "rs", "vs", "e.g", "i.e", "approx", "a.m", "p.m")
_STOP = "[.!?。]" + "".join(rf"(?<!\b{re.escape(word)}\.)" for word in _ABBREVIATIONS)
_RUN_TOGETHER = r"(?=(?:therefore|thus|hence|so),|step \d)"  # Some files lose their line ends.
_BOUNDARY = re.compile(rf"{_STOP}(?:[*\"')]{{0,3}}+ |{_RUN_TOGETHER})")
_END = re.compile(rf"\n|{_STOP}(?=[*\"')]{{0,3}}+ |{_RUN_TOGETHER})")
# The start of a line in a list: "- ", "2. " or "**Step 2:** ".
_BULLET = re.compile(
    r"[\s#>]*+(?:[-*•] ++)?(?:\*{0,2}(?:step )?\d{1,2}(?:[.)]|(?<=step \d):|(?<=step \d\d):)\*{0,2} ++(?=\S))?"
)
_CONTENT = re.compile(r"[^\W_]|[¼-¾]")


def sentences_backwards(text: str) -> Iterator[Span]:
    """The sentences of a text, last first, without list bullets and step numbers."""
    end = len(text)
    while end > 0:
        window = max(0, end - 4 * MAX_SENTENCE)
        line_start = max(window, text.rfind("\n", window, end) + 1)
        if _CONTENT.search(text, line_start, end):
            bullet = _BULLET.match(text, line_start, end)
            first = bullet.end() if bullet else line_start
            starts = [first, *(boundary.end() for boundary in _BOUNDARY.finditer(text, first, end))]
            for start in reversed(starts):
                if _CONTENT.search(text, start, end):
                    yield max(start, end - MAX_SENTENCE), end
                end = start
        end = line_start - 1


def sentence_end(text: str, position: int) -> int:
    limit = min(len(text), position + MAX_SENTENCE)
    stop = _END.search(text, position, limit)
    return stop.start() if stop else limit


def sentence_start(text: str, position: int) -> int:
    window = max(0, position - MAX_SENTENCE)
    start = max(window, text.rfind("\n", window, position) + 1)
    for boundary in _BOUNDARY.finditer(text, start, position):
        start = boundary.end()
    return start


def last_digit_in(text: str, end: int) -> int:
    """The place of the last digit before `end`, or -1."""
    return max(text.rfind(digit, 0, end) for digit in "0123456789")
