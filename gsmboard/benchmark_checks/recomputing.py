"""The seed's `<<a*b=c>>` steps, worked out again with the variant's numbers.

This is only a check, and no source of golds: a step does not say which of two equal numbers it means, and solutions
leave some steps out.
"""

import re
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from gsmboard.benchmark_checks.changes import Change, gold_value
from gsmboard.benchmark_checks.quantities import Quantity
from gsmboard.benchmark_checks.results import SKIPPED, Result
from gsmboard.benchmark_checks.solutions import is_close, shown
from gsmboard.scoring.steps import Expression, expression_of, value_of

_CHECK = "recomputed"
_STEP = re.compile(r"<<([^<>=]{1,200})=[^<>]*>>")
# Numbers that a solution may bring itself, where the question has such a word.
_CONSTANTS = {
    "1": "",
    "7": "week",
    "12": "month|year|annual|dozen|inch|foot|feet",
    "24": "hour",
    "52": "week",
    "60": "minute|hour|second",
    "100": "cent|%",
    "0.01": "cent|%",
    "365": "year",
    "1000": "kilo|milli|kg|km|ml|gram|liter|meter",
}
_MOST_COUNTED = 5  # Up to this, a step's number may be a count of what the question lists, such as three friends.
_MOST_STEPS = 50

Meanings = dict[Fraction, set[Fraction]]  # What each number of the seed's solution may have become.


class _UnclearError(Exception):
    """The seed's steps cannot be carried over to the variant. The message says why."""


def check(change: Change) -> Iterator[Result]:
    """This check applies only where a variant changes numbers and no word."""
    steps = _STEP.findall(change.seed.solution or "")
    gold = gold_value(change.variant)
    if not steps or gold is None or not change.is_readable or not change.replaced:
        return
    if change.words_added or change.words_lost:
        return
    try:
        value = _recomputed(steps, change)
    except _UnclearError as error:
        yield Result(_CHECK, SKIPPED, str(error))
        return
    fault = f"The seed's steps give {shown(value)} with these numbers, and the gold is {change.variant.gold}."
    yield Result.of(_CHECK, None if is_close(value, gold) else fault)


def _meanings(change: Change) -> Meanings:
    """What the constants and the numbers of the seed's question become in the variant."""
    asked = change.seed.question.lower()
    known: Meanings = {constant: {constant} for constant in _constants_for(asked)}
    for old, new in change.aligned:
        for before, after in _forms(old, new):
            known.setdefault(before, set()).add(after)
    return known


@lru_cache(maxsize=16)
def _constants_for(question: str) -> list[Fraction]:
    return [Fraction(number) for number, words in _CONSTANTS.items() if re.search(words, question)]


def _recomputed(steps: list[str], change: Change) -> Fraction:
    known = _meanings(change)
    used: Counter[Fraction] = Counter()
    results: list[tuple[Fraction, Fraction]] = []
    for step in steps[:_MOST_STEPS]:
        with_leading_zeros = re.sub(r"(?<!\d)\.(?=\d)", "0.", step)
        expression = expression_of(with_leading_zeros.lstrip("+"))
        if expression is None:
            raise _UnclearError(f"The seed's step {step} cannot be read.")
        old_result = value_of(expression)
        new_result = value_of(_substituted(expression, known, used))
        if old_result is None or new_result is None:
            raise _UnclearError("A step divides by zero.")
        known.setdefault(old_result, set()).add(new_result)
        results.append((old_result, new_result))
    if results[-1][0] != gold_value(change.seed) or any(old not in used for old, _ in results[:-1]):
        raise _UnclearError("The seed's steps do not lead to its gold by themselves.")
    for old, new in change.replaced:
        if not any(before in used for before, _ in _forms(old, new)):
            raise _UnclearError(f"The seed's steps do not use its {old.text}.")
        times_given = sum(each.value == old.value for each in change.old)
        if old.value <= _MOST_COUNTED and used[old.value] > times_given:
            raise _UnclearError(f"It is not clear what the seed's steps mean by {old.text}.")
    return results[-1][1]


def _forms(old: Quantity, new: Quantity) -> list[tuple[Fraction, Fraction]]:
    """The ways that a step may write a number, each with what it becomes."""
    if old.is_percent != new.is_percent:
        share = new.value / 100 if new.is_percent else new.value
        return [(old.value, share * 100), (old.value / 100, share)] if old.is_percent else [(old.value, share)]
    forms = [(old.value, new.value)]
    if old.is_percent:
        forms.append((old.value / 100, new.value / 100))
    elif old.value.numerator == 1 and not old.is_whole and new.value:  # Half of something is that divided by 2.
        forms.append((1 / old.value, 1 / new.value))
    return forms


def _substituted(expression: Expression, known: Meanings, used: Counter[Fraction]) -> Expression:
    """The expression with the variant's numbers. Each of the seed's numbers is counted in `used`."""
    if isinstance(expression, Fraction):
        meanings = known.get(expression, set())
        if len(meanings) != 1:
            raise _UnclearError(f"It is not clear what the seed's steps mean by {shown(expression)}.")
        used[expression] += 1
        return next(iter(meanings))
    sign, left, right = expression
    if sign == "/" and isinstance(left, Fraction) and isinstance(right, Fraction) and right != 0:
        share = left / right
        if share < 1 and share in known:  # The division is a fraction that the question gives.
            return _substituted(share, known, used)
    return sign, _substituted(left, known, used), _substituted(right, known, used)
