"""Checking the arithmetic that a response writes down. A false line is an arithmetic slip, not a trace error.

It would rather miss a slip than accuse a sound line: whatever may be algebra, rounding or a change of units passes.
"""

import re
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from gsmboard.scoring.steps import OPERATIONS, expression_of, value_of

_LONGEST_LINE, _LONGEST_NUMBER = 600, 30
# These turn LaTeX and other spellings into plain sums, in order. A rewriting is tried only if the line has its sign.
_REWRITINGS = [
    (sign, re.compile(pattern), replacement)
    for sign, pattern, replacement in (
        ("{", r"\\(?:text|mathrm|textbf|mathbf|boxed)\{([^{}]*)\}", r" \1 "),
        ("{", r"\{,\}", ","),
        ("!", r",\\!", ","),
        ("frac", r"(\d) ?\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"\1 \2/\3"),
        ("frac", r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))"),
        ("\\", r"\\times|\\cdot", "*"),
        (" x ", r"x(?<=[\d)] x)(?= [\d($])", "*"),
        ("\\", r"\\div", ":div:"),
        ("\\", r"\\(?:left|right|[,;! $])", " "),
        ("$", r"\$", " "),
        ("&", r"&", " "),
        ("**", r"\*\*", " "),
        ("\\", r"\\[\[\]()]", " ; "),
        ("%", r"\\%", "%"),
        (",", r",(?<=\d,)(?=\d{3}\b)", ""),
        ("/", r"(?<=[a-z]) ?/ ?(?=[a-z])", " "),  # Miles/hour is a unit.
        ("(", r"\([a-z' ]+\)", " "),  # So is a remark in brackets.
        ("", r"^\s*(?:[-*•]|\d+[.)])\s+", " "),
        (":div:", r"(?<![\d./])(\d+)/(\d+)(?![\d./])(?=.*:div:)|(?<=:div: )(\d+)/(\d+)", r"(\1\3/\2\4)"),
        (":div:", r":div:", "/"),
        ("/ ", r"(?<=/ )(\d+/\d+)", r"(\1)"),
    )
]
_SIGNS = str.maketrans({"×": "*", "·": "*", "÷": ":div:", "€": " ", "£": " ", "−": "-", "–": "-"})
_BEFORE_A_NUMBER = re.compile(r"=[^=]*?\d")
_ANNOTATION = re.compile(r"<<([^<>]*)>>")
_TOKEN = re.compile(r"\d+(?:\.\d+)?%?|\.\d+|[a-z']+|[-+*/()]|\S")
_UNCHECKABLE = re.compile(
    r"\d \d+/\d|\d:\d|[\^_\\²³<>!≠≈]|\.\.\.|\d(?:[a-z]|st|nd|rd|th)\b"
    r"|\b(?:remainder|r ?\d|mod|dozens?|hundred|thousand|million|billion|percent|half|squared?)\b"
)
_NOT_UNITS = {"of", "and", "or", "is", "are", "so", "to", "by", "than", "then", "times", "plus", "minus", "in", "for"}
# What follows one of these words is only part of a sum.
_BINDS = {"of", "times", "plus", "minus", "by", "twice", "over", "from"}
_ADDING, _MULTIPLYING = {"+", "-"}, {"*", "/"}
_CONVERSIONS = (10, 100, 1000, 60, 3600, 12, 24, 7, 16)


class Slip(NamedTuple):
    span: tuple[int, int]  # The line, in the response.
    written: str
    value: Fraction  # What the left side comes to.


def first_slip(response: str) -> Slip | None:
    """The first line that sets a sum of plain numbers equal to a number that it is not."""
    start = 0
    for line in response.split("\n"):
        if "=" in line and len(line) <= _LONGEST_LINE:
            texts = [*_ANNOTATION.findall(line), _ANNOTATION.sub("", line)] if "<<" in line else [line]
            for text in texts:
                if found := _false_equation(text):
                    return Slip((start, start + len(line.rstrip())), *found)
        start += len(line) + 1
    return None


def _false_equation(line: str) -> tuple[str, Fraction] | None:
    if not _BEFORE_A_NUMBER.search(line):
        return None
    text = line.lower() if line.isascii() else line.lower().translate(_SIGNS)
    for sign, pattern, replacement in _REWRITINGS:
        if sign in text:
            text = pattern.sub(replacement, text)
    sides = [_TOKEN.findall(side) for side in text.split("=")]
    for left, right in pairwise(sides):
        written = _opening_number(right)
        closing_sum = _closing_sum(left) if written else None
        if written is None or closing_sum is None:
            continue
        terms, units = closing_sum
        if _is_plainly_right(terms, written):
            continue
        if _UNCHECKABLE.search(text):
            return None
        value = _value(terms)
        if value is None or abs(value) >= 10**_LONGEST_NUMBER:
            continue
        if len(right) > 1 and right[1].isalpha():
            units.add(right[1].removesuffix("s"))
        if not _may_equal(value, written, terms, units_differ=len(units) > 1 or "cent" in units):
            return f"{' '.join(terms)} = {written}", value
    return None


def _is_plainly_right(terms: list[str], written: str) -> bool:
    """Whether a chain such as 3 + 4 - 2 comes to exactly the written number. Most do, and this is quick to see."""
    signs = terms[1::2]
    if not (_ADDING.issuperset(signs) or _MULTIPLYING.issuperset(signs)):
        return False
    try:
        value = Decimal(terms[0])
        for sign, number in zip(signs, terms[2::2], strict=True):
            value = OPERATIONS[sign](value, Decimal(number))
        return value == Decimal(written)
    except (ArithmeticError, ValueError):  # It has a percentage, a bracket or a division by zero.
        return False


@lru_cache(maxsize=4096)
def _is_number(token: str) -> bool:
    return token.rstrip("%")[-1:].isdecimal() and len(token) <= _LONGEST_NUMBER


@lru_cache(maxsize=4096)
def _is_unit(token: str) -> bool:
    return len(token) > 1 and token.replace("'", "").isalpha() and token not in _NOT_UNITS


def _closing_sum(tokens: list[str]) -> tuple[list[str], set[str]] | None:
    """The sum that ends these tokens, with its units. None if it may be part of a larger sum."""
    kept: list[str] = []
    units: list[frozenset[str]] = []
    at = len(tokens)
    while at:
        # Going backwards, each step takes up to three words of a unit, and then one number or sign.
        end = at
        while at and end - at < 3 and _is_unit(tokens[at - 1]) and (not kept or kept[0] in "+-*/)"):
            at -= 1
        follows_number = at and (_is_number(tokens[at - 1]) or tokens[at - 1] == ")")
        if at < end and not follows_number:
            at = end
            break
        if not at or not (_is_number(tokens[at - 1]) or tokens[at - 1] in "+-*/()"):
            break
        if at < end:
            units.append(frozenset(word.removesuffix("s") for word in tokens[at:end]))
        kept.insert(0, tokens[at - 1])
        at -= 1
    before = tokens[at - 1] if at else ""
    if not kept or kept[0] in "+-*/" or before in _BINDS or (len(before) == 1 and before.isalpha()):
        return None
    signs = set(kept) & set("+-*/")
    if not signs:
        return None
    mixes_units = len(set(units)) > 1 or any("%" in token for token in kept)
    if mixes_units and signs & set("+-"):
        return None
    return kept, {word for unit in units for word in unit}


def _opening_number(tokens: list[str]) -> str | None:
    """The number that these tokens begin with, unless more of a sum or another amount follows."""
    sign = ""
    if tokens[:1] == ["-"]:
        sign, tokens = "-", tokens[1:]
    if not tokens or not _is_number(tokens[0]):
        return None
    for token in tokens[1:5]:
        if token in "+-*/(" or _is_number(token) or token == "of" or (len(token) == 1 and token in "bcdkmnptxyz"):
            return None
        if not token.isalpha():
            break
    return sign + tokens[0]


def _value(tokens: list[str]) -> Fraction | None:
    fractions = [_as_fraction(token) if _is_number(token) else token for token in tokens]
    expression = expression_of(" ".join(fractions), with_negatives=True)
    return None if expression is None else value_of(expression)


def _as_fraction(number: str) -> str:
    value = Fraction(number.rstrip("%"))
    return f"({value / 100 if '%' in number else value})"


def _decimals(number: str) -> int:
    return len(number.partition(".")[2])


def _may_equal(value: Fraction, written: str, terms: list[str], units_differ: bool) -> bool:
    """Whether the written number is the value, up to rounding, a percentage or a change of units."""
    digits = written.rstrip("%")
    claimed = Fraction(digits)
    last_place = Fraction(1, 10 ** _decimals(digits))
    scales = [1]
    if any("%" in token for token in (written, *terms)):
        scales.append(100)
    if units_differ:
        scales += _CONVERSIONS
    # Factors with several decimals may themselves be rounded.
    has_rounded_factor = "*" in terms and any(_decimals(term) > 1 for term in terms)
    slack = abs(value) / 200 if has_rounded_factor else 0
    candidates = (scaled for scale in scales for scaled in (value * scale, value / scale))
    return any(abs(candidate - claimed) < max(last_place, slack) for candidate in candidates)
