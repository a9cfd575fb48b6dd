"""Tell a number that stands alone from one that is a term of a formula."""

import re
from typing import Literal

from gsmboard.grading.numerals import Numeral

_LETTER = r"(?<![a-z'])[a-z](?![a-z']|-[a-z]{2}|\.m)"
_FORMULA = re.compile(rf"(?:[-−+*×·÷/^√π(){{}}$%\d ]|[.,]\d|\\[dtc]?frac|{_LETTER})++")
_OPERATOR = r"[-−+*×·÷^]"
# Attached letters other than these are unknowns; "5m" and "18g" are lengths and weights.
_UNIT_LETTERS = "mglhskp"
_UNKNOWN = re.compile(
    rf"""
      (?:{_OPERATOR}|\{{)[\ ($\d.,]*+{_LETTER}(?!/)
    | {_LETTER}[\ )]*+(?:{_OPERATOR}|/\ *+[\d(])
    | [\d)}}](?![{_UNIT_LETTERS}]){_LETTER}(?!\ ?\$?\d)
    | [)}}]\ *+(?!a){_LETTER}(?!\ ?\$?\d)
    | \d\ *+[xy](?![a-z]|\ *+[$\d(])
    | /\ *+(?![{_UNIT_LETTERS}d]){_LETTER}
    """,
    re.VERBOSE,
)
_ARITHMETIC = re.compile(r"[\d)%}] *+(?:[-−+*×·÷^x/]|\*\*)[ ($]*+[\d\\]|[√π]|÷ ++\$*+\d|\d\(\d|\d *+\^\{")
_EXPLANATION = re.compile(r"(?<=[\d%] )\([^a-z()]*+\)?")
_TERM_IN_WORDS = re.compile(r" *+(?:[+*×÷]|- (?:the )?(?:cost|price|number|amount|total)) *+\(?[a-z]")
_TERM_BEFORE = re.compile(r"[a-z)] *+(?:\+ |[*×÷]) *+\$*+\Z")
_MAY_BE_FORMULA = re.compile(rf"[-−+*×·÷/^√π{{]|{_LETTER}")
_LONE_UNKNOWN = re.compile(rf"[\s$(]*+(?:[f-hj-z]|{_LETTER}(?: *+[-+*/] *+{_LETTER})++)[\s.)]*+")

Role = Literal["alone", "arithmetic", "algebra", "words"]


def role_of(number: Numeral, text: str) -> Role:
    """What kind of formula, if any, holds this number of a plain, lower-case text."""
    if not _MAY_BE_FORMULA.search(text):
        return "alone"
    for formula in _FORMULA.finditer(text):
        if formula.end() > number.start:
            start, end = min(formula.start(), number.start), max(formula.end(), number.end)
            # The number's own slash, sign or exponent is no operator.
            terms = f"{text[start : number.start]}1{text[number.end : end]}"
            if text[number.end - 1] == "}":
                terms = f"{text[start : number.start]}(1){text[number.end : end]}"
            terms = _EXPLANATION.sub("", terms)
            if _UNKNOWN.search(terms):
                return "algebra"
            if _ARITHMETIC.search(terms):
                return "arithmetic"
            break
    if _TERM_IN_WORDS.match(text, number.end) or _TERM_BEFORE.search(text, max(0, number.start - 12), number.start):
        return "words"
    return "alone"


def is_bare_unknown(text: str) -> bool:
    """Whether a text is only letters and signs, such as "x" or "a + b". Letters a to e alone name choices."""
    return _LONE_UNKNOWN.fullmatch(text) is not None


def has_algebra(text: str) -> bool:
    return _UNKNOWN.search(text) is not None
