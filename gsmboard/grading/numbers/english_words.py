"""Numbers in English words."""

import re
from collections.abc import Iterator
from fractions import Fraction

from gsmboard.grading.numbers.numerals import SCALES, Numeral

_BELOW_TWENTY = (
    "zero one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_PARTS = "half third fourth fifth sixth seventh eighth ninth tenth"
_VALUES = {word: value for value, word in enumerate(_BELOW_TWENTY.split())}
_VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_DENOMINATORS = {word: value for value, word in enumerate(_PARTS.split(), 2)} | {"quarter": 4}

_DIGIT = "|".join(_BELOW_TWENTY.split()[:10])
_SMALL = rf"(?:(?:{_TENS.replace(' ', '|')})(?:[- ](?:{_DIGIT})\b)?|{_BELOW_TWENTY.replace(' ', '|')})\b"
_SCALE = rf"(?:{'|'.join(SCALES)})\b"
_SPELLED = re.compile(
    rf"""(?=[aefmnostz])\b  # Only these letters open a number, which is quick to rule out.
    (?P<sign>negative\ |minus\ )?
    (?P<whole>(?:{_SMALL}|a(?=\ {_SCALE}))(?:[- ]{_SCALE}(?:,?(?:\ and)?[- ]{_SMALL})?){{0,8}})  # a hundred and five
    (?: \ point(?P<decimals>(?:\ (?:{_DIGIT})\b){{1,8}})                                         # two point five
      | (?P<half>\ and\ a\ half\b)
      # This is "two thirds" or "three quarters of". Without "of", quarters are coins.
      | (?:-|\ (?!quarters?\b(?!\ of)))(?P<part>{"|".join(_DENOMINATORS)})s?\b(?!-) )?
    (?P<percent>\ per\ ?cent\b)?""",
    re.VERBOSE,
)
_WORD = re.compile(r"[a-z]+")


def spelled_numbers(text: str) -> Iterator[Numeral]:
    """Each number written in words in a lower-case text, left to right."""
    for match in _SPELLED.finditer(text):
        value = Fraction(_whole(match["whole"]))
        if match["decimals"]:
            digits = "".join(str(_VALUES[word]) for word in match["decimals"].split())
            value += Fraction(f"0.{digits}")
        elif match["half"]:
            value += Fraction(1, 2)
        elif match["part"]:
            value /= _DENOMINATORS[match["part"]]
        yield Numeral(-value if match["sign"] else value, *match.span(), match["percent"] is not None)


def _whole(words: str) -> int:
    total = group = 0
    for word in _WORD.findall(words):
        if word == "hundred":
            group = max(group, 1) * 100
        elif word in SCALES:
            total += max(group, 1) * SCALES[word]
            group = 0
        else:
            group += _VALUES.get(word, 0)
    return total + group
