"""Numbers as people write them, read as exact fractions."""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple
from unicodedata import numeric

from gsmboard.grading.verdict import Exact

# Longer numerals are noise, and converting them takes more than linear time.
MAX_NUMERAL_LENGTH = 120
MAX_EXPONENT = 100

SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}

_DECIMAL = r"""(?:
    # 1,234,567.8, with a comma, a thin space or LaTeX between the thousands
      \d{1,3}(?:(?:,|\{,\}|,\\!|\\[,;:\ ]|[\u00a0\u2009\u202f])\d{3}(?!\d))++(?:\.\d++)?
    # 12,34,567, as in India
    | \d{1,2}(?:,\d\d){1,6},\d{3}(?!\d)(?:\.\d++)?
    # 1 200, but not "day 1 200" or "2 500 ml bottles"
    | (?<!step\ )(?<!day\ )(?<!week\ )(?<!month\ )(?<!year\ )[1-9]\d{0,2}+(?:\ \d{3}(?!\d))++
      (?!-[a-z]|/\d|,\d{3}
        |\ ?(?:m?l|[km]?g|oz|lb|gram|page|piece|dollar|pound|ounce|lit(?:er|re)|met(?:er|re)|foot|gallon)\ [a-z]{2,}s\b)
      (?:\.\d++)?
    # 2 000, anywhere
    | \d{1,3}(?:\ 000(?!\d))++
    # 18, 3.5 and .5
    | \d++(?:\.\d++)?
    | (?<![\w.])\.\d++
)"""
_NUMERAL = re.compile(
    rf"""
    (?P<sign>(?<![\w)%}}-])[-−–][$€£¥₹]{{0,2}})?
    (?:
        # A fraction in LaTeX or as one character, such as ½, with any whole number before it
        (?:(?P<whole>\d++)(?:\ {{1,8}}and)?\ {{0,3}})?
        (?: \\[dtc]?frac\ ?(?:\{{\ *+(?P<top>-?{_DECIMAL})\ *+\}}|(?P<top_digit>\d))
                        \ ?(?:\{{\ *+(?P<bottom>{_DECIMAL})\ *+\}}|(?P<bottom_digit>\d))
          | (?P<glyph>[¼-¾⅐-⅞]) )
        # 2 1/2
      | (?P<units>\d++)(?:\ |\ {{1,8}}and\ {{1,3}})(?P<part>\d{{1,2}})/(?P<of>\d{{1,3}})(?!\d|\.\d)
        # A decimal, which may go on as 3/4, 4:30, 2e5 or with repeating digits
      | (?P<decimal>{_DECIMAL})
        (?: (?:[/⁄]|\ /\ )(?P<divisor>{_DECIMAL})
          | :(?P<clock>\d++)
          | (?:e|\ *+[*×x]\ *+10\^\{{?)(?P<exponent>[-+]?\d++)\}}?
          | (?:\.|(?<=\.\d)|(?<=\.\d\d))\\(?:overline|bar)\{{(?P<repeating>\d++)\}} )?
    )
    # 5%, 5 million and 5k
    (?: \ {{0,12}}+(?: (?P<percent>%|per\ ?cent\b) | (?P<scale>{"|".join(SCALES)})\b ) | (?P<thousands>k\b) )?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_FIRST_CHARACTER = re.compile(r"[-−–\d.\\¼-¾⅐-⅞]")
# A whole number, followed by text that cannot continue it.
_PLAIN_WHOLE = re.compile(
    rf"[0-9]{{1,18}}+(?=[.,]?(?:\Z|\n)|[.,] |\)| [-+=]| (?!and|per|{'|'.join(SCALES)})[a-z]{{2}})", re.IGNORECASE
)
# The letters of "$5m" and "$2bn".
_MONEY_SCALE = re.compile(r"(?:m|bn)\b(?![$/])")
_SEPARATORS = re.compile(r"[^-\d.]")


class Numeral(NamedTuple):
    """A number in a text. Its value is None if it cannot be read as one fraction, as in 1/0 or 4:30."""

    value: Exact | None
    start: int
    end: int
    percent: bool = False


def numerals(text: str) -> Iterator[Numeral]:
    """Each number written in digits, left to right."""
    position = 0
    # Skipping to a likely character, and past plain whole numbers, spares most texts the full pattern.
    while first := _FIRST_CHARACTER.search(text, position):
        start = first.start()
        if whole := _PLAIN_WHOLE.match(text, start):
            position = whole.end()
            yield Numeral(int(whole[0]), start, position)
        elif match := _NUMERAL.match(text, start):
            position = match.end()
            yield Numeral(_value(match), start, position, match["percent"] is not None)
        else:
            position = start + 1


def _value(match: re.Match[str]) -> Fraction | None:
    if len(match[0]) > MAX_NUMERAL_LENGTH or abs(int(match["exponent"] or 0)) > MAX_EXPONENT:
        return None
    try:
        value = _magnitude(match)
    except ZeroDivisionError:
        return None
    if value is None:
        return None
    if match["scale"]:
        value *= SCALES.get(match["scale"].casefold(), 1)
    elif match["thousands"]:
        value *= 1000
    elif match.string.endswith("$", 0, match.start()):
        letters = _MONEY_SCALE.match(match.string, match.end())
        if letters:
            value *= SCALES["million"] if letters[0] == "m" else SCALES["billion"]
    return -value if match["sign"] else value


def _magnitude(match: re.Match[str]) -> Fraction | None:
    if decimal := match["decimal"]:
        if _is_a_series(decimal):
            return None
        value = _decimal(decimal)
        if match["divisor"]:
            return value / _decimal(match["divisor"])
        if match["clock"] and int(match["clock"]):
            return None
        if match["exponent"]:
            return value * Fraction(10) ** int(match["exponent"])
        if digits := match["repeating"]:
            fixed_places = len(decimal.partition(".")[2])
            return value + Fraction(int(digits), 10 ** len(digits) - 1) / 10**fixed_places
        return value
    if match["units"]:
        return int(match["units"]) + Fraction(int(match["part"]), int(match["of"]))
    whole = int(match["whole"] or 0)
    if match["glyph"]:
        return whole + Fraction(numeric(match["glyph"])).limit_denominator(10)
    return whole + _decimal(match["top"] or match["top_digit"]) / _decimal(match["bottom"] or match["bottom_digit"])


def _is_a_series(text: str) -> bool:
    """Whether "150 300 450" is three numbers in even steps, and not one."""
    groups = text.split(" ")
    if len(groups) < 3 or not all(map(str.isdecimal, groups)):
        return False
    steps = {int(second) - int(first) for first, second in pairwise(groups)}
    return len(steps) == 1 and steps != {0}


def _decimal(text: str) -> Fraction:
    if " " in text and len(set(text.split())) == 1:
        text = text.split()[0]  # "120 120 120" is a stutter.
    return Fraction(_SEPARATORS.sub("", text))


def decimal_places(value: Exact) -> int | None:
    """How many decimals write the value exactly; None when they never end."""
    rest, twos, fives = value.denominator, 0, 0
    while rest % 2 == 0:
        rest, twos = rest // 2, twos + 1
    while rest % 5 == 0:
        rest, fives = rest // 5, fives + 1
    return max(twos, fives) if rest == 1 else None


def canonical(value: Exact) -> str:
    """The one text for a value: "18", "3.5" or "13/3"."""
    if value.denominator == 1:
        return str(value.numerator)
    places = decimal_places(value)
    if not places:
        return str(value)
    digits = str(abs(value.numerator) * 10**places // value.denominator).zfill(places + 1)
    sign = "-" if value < 0 else ""
    return f"{sign}{digits[:-places]}.{digits[-places:]}"
