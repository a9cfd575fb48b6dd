"""Reading a numeric gold, and whether an extracted number matches it."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from gsmboard.grading.numbers.numerals import MAX_NUMERAL_LENGTH, canonical, decimal_places, numerals
from gsmboard.grading.verdict import Exact, Finding, Verdict

_GOLD_DECORATION = re.compile(r"\\?[$€£¥₹]|\\(?=%)|^\+|\.$")
_MIN_ROUNDED_PLACES = 2
# A gold with this many decimals was printed by a program, and stands for a shorter number or one that never ends.
_FLOAT_PLACES = 8
_FLOAT_NOISE = Fraction(1, 10**13)


class Gold(NamedTuple):
    value: Exact | None
    """None for an unanswerable item."""
    is_fraction: bool = False
    """Written as a fraction, so known to be exact: 0.25 may be a rounding, and 1/4 is not."""


def read_gold(gold: str | float) -> Gold:
    text = str(gold).strip()
    if len(text) <= MAX_NUMERAL_LENGTH:
        if text.isdecimal():
            return Gold(int(text))
        if gold is not None and text.lower() == "none":
            return Gold(None)
        text = _GOLD_DECORATION.sub("", text).strip()
        number = next(numerals(text), None)
        value = number.value if number and (number.start, number.end) == (0, len(text)) else None
        # A value too long to be read back from its canonical text is no usable gold.
        if value is not None and len(canonical(value)) < MAX_NUMERAL_LENGTH:
            return Gold(value, "/" in text or "frac" in text)
    raise ValueError(f'A gold must be a number or the text "None", not {repr(gold)[:60]}.')


@lru_cache(maxsize=4096)
def canonical_gold(text: str) -> str | None:
    """The gold in the form that is stored, or None if it is neither a number nor "None"."""
    try:
        value, is_fraction = read_gold(text)
    except ValueError:
        return None
    if value is None:
        return "None"
    return str(value) if is_fraction else canonical(value)


def compare(finding: Finding, gold: Gold) -> Verdict:
    value = finding.value
    if value is None:
        correct = gold.value is None and finding.outcome == "abstained"
        return Verdict(correct, None, finding.outcome, finding.span, finding.rule)
    correct = _matches(value, gold)
    if not correct and finding.percent and _is_a_share(value):
        correct = _matches(Fraction(value, 100), gold)
    return Verdict(correct, canonical(value), finding.outcome, finding.span, finding.rule)


def within_tolerance(verdict: Verdict, gold: str, tolerance: str) -> Verdict:
    """Also count the answer as correct if it is no further from the gold than the benchmark allows."""
    wanted = read_gold(gold).value
    if verdict.correct or verdict.answer is None or wanted is None:
        return verdict
    return verdict._replace(correct=abs(Fraction(verdict.answer) - wanted) <= Fraction(tolerance))


def _is_a_share(percent: Exact) -> bool:
    """25% may stand for 0.25 and 150% for 1.5, but 1800% is a slip, not a way to write 18."""
    return -100 <= percent <= 100 or (-1000 < percent < 1000 and percent % 100 != 0)


def _matches(value: Exact, gold: Gold) -> bool:
    if gold.value is None:
        return False
    if value == gold.value:
        return True
    if gold.value.denominator == 1:
        return False
    gold_places = decimal_places(gold.value)
    is_float = not gold.is_fraction and (gold_places or 0) >= _FLOAT_PLACES
    if is_float and abs(Fraction(value - gold.value) / gold.value) <= _FLOAT_NOISE:
        return True
    places = decimal_places(value)
    if gold_places is None or (is_float and places and places < gold_places):
        # The answer may be the gold, rounded: 4.33 for 13/3.
        if not places:
            return False
        return _rounded(gold.value, max(places, _MIN_ROUNDED_PLACES)) == value
    # The gold may be the answer, rounded.
    return not gold.is_fraction and gold_places >= _MIN_ROUNDED_PLACES and _rounded(value, gold_places) == gold.value


def _rounded(value: Exact, places: int) -> Fraction:
    """Halves round away from zero, as they do in school."""
    magnitude = Fraction(int(abs(value) * 10**places + Fraction(1, 2)), 10**places)
    return -magnitude if value < 0 else magnitude
