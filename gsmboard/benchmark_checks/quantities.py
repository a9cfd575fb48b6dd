"""The numbers and words of an English text, in their order."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from gsmboard.grading.numbers.english_words import spelled_numbers
from gsmboard.grading.numbers.numerals import numerals

_MULTIPLES = {"twice": 2, "thrice": 3, "doubl": 2, "tripl": 3, "quadrupl": 4, "dozen": 12, "decade": 10}
_PARTS = {"half": 2, "halv": 2, "third": 3, "fourth": 4, "quarter": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
_IN_ONE_WORD = re.compile(
    r"\b(?:(twice|thrice|doubl|tripl|quadrupl|dozen|decade|half|halv)(?:e|es|ed|ing|s|way)?"
    r"|an? (third|fourth|quarter|fifth|sixth|eighth|tenth)(?= (?:of|as|that|the|more|less)\b))\b"
)
_DIGITS = re.compile(r"[0-9]{1,30}")
_WHOLE_WORD = re.compile(r"(?<![^\W\d_])[^\W\d_]+")  # Not the rest of a word of which a number took a part.


class Quantity(NamedTuple):
    value: Fraction  # For 25%, this is 25.
    text: str
    is_percent: bool = False

    @property
    def is_in_words(self) -> bool:
        return self.text[0].isalpha()

    @property
    def is_whole(self) -> bool:
        return self.value.denominator == 1

    @property
    def form(self) -> str:
        if self.is_percent:
            return "percentage"
        if "." in self.text:
            return "decimal"
        if self.is_whole:
            return "integer"
        return "word" if self.is_in_words else "fraction"

    @property
    def digits(self) -> int:
        """How many digits stand before the point."""
        return len(str(abs(int(self.value))))

    @property
    def meanings(self) -> set[Fraction]:
        """The values by which a calculation may write this number: 25% is 25 or 0.25."""
        return {self.value, self.value / 100} if self.is_percent else {self.value}

    def may_equal(self, other: "Quantity") -> bool:
        if self.is_percent or other.is_percent:
            return bool(self.meanings & other.meanings)
        return self.value == other.value


Token = str | Quantity


@lru_cache(maxsize=256)
def tokens(text: str) -> tuple[Token, ...]:
    text = text.lower()
    found: list[tuple[int, int, Quantity]] = []
    for number in (*numerals(text), *spelled_numbers(text)):
        if number.value is not None:
            written = text[number.start : number.end]
            found.append((number.start, number.end, Quantity(Fraction(number.value), written, number.percent)))
        else:  # A ratio or a time, such as 7:13.
            parts = _DIGITS.finditer(text, number.start, number.end)
            found += [(*part.span(), Quantity(Fraction(part[0]), part[0])) for part in parts]
    for word in _IN_ONE_WORD.finditer(text):
        stem = word[1] or word[2]
        value = Fraction(_MULTIPLES[stem]) if stem in _MULTIPLES else Fraction(1, _PARTS[stem])
        found.append((*word.span(), Quantity(value, word[0])))
    # Where numbers overlap, as "two" and "two thirds" do, keep the earliest and then the longest.
    kept: list[Token] = []
    kept_until = 0
    for start, end, quantity in sorted(found, key=lambda entry: (entry[0], -entry[1])):
        if start >= kept_until:
            kept += _WHOLE_WORD.findall(text, kept_until, start)
            kept.append(quantity)
            kept_until = end
    return (*kept, *_WHOLE_WORD.findall(text, kept_until))


def quantities(text: str) -> list[Quantity]:
    return [token for token in tokens(text) if isinstance(token, Quantity)]
