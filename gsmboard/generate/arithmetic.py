"""Exact calculations that remember how they were made, so that they can be written out and undone."""

import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

from gsmboard.generate.world import Slot

_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_INVERSES = {"+": "-", "-": "+", "*": "/", "/": "*"}
_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "": 3}
_MOST_PLACES = 3


@dataclass(frozen=True, eq=False)
class Term:
    """A given number, or one step's result."""

    value: Fraction
    label: str = ""
    sign: str = ""
    operands: tuple["Term", ...] = ()
    slot: Slot | None = None
    as_fraction: bool = False  # True of a given fraction, and of all that is worked out from one.

    @property
    def text(self) -> str:
        return str(self.value) if self.as_fraction else decimal_text(self.value)

    def walk(self) -> Iterator["Term"]:
        """Operands before their results; a term that is used twice comes twice."""
        for operand in self.operands:
            yield from operand.walk()
        yield self

    def slots(self) -> list[Slot]:
        return [term.slot for term in self.walk() if term.slot]

    def expression(self) -> str:
        if not self.operands:
            return self._as_operand()
        parts = []
        for position, operand in enumerate(self.operands):
            gap = _PRECEDENCE[operand.sign] - _PRECEDENCE[self.sign]
            bare = gap > 0 or (gap == 0 and position == 0)
            parts.append(operand.expression() if bare else f"({operand.expression()})")
        return f" {self.sign} ".join(parts)

    def line(self) -> str:
        calculation = f" {self.sign} ".join(operand._as_operand() for operand in self.operands)
        return f"{self.label}: {calculation} = {self.text}"

    def _as_operand(self) -> str:
        return f"({self.text})" if "/" in self.text else self.text


def step(label: str, sign: str, *operands: Term) -> Term:
    value = reduce(_OPERATIONS[sign], (operand.value for operand in operands))
    return Term(value, label, sign, operands, as_fraction=any(operand.as_fraction for operand in operands))


def lines(results: Iterable[Term]) -> list[str]:
    """One line for each step that the results need."""
    terms = dict.fromkeys(term for result in results for term in result.walk())
    return [term.line() for term in terms if term.sign]


def undo(result: Term, slot: Slot) -> Term:
    """The number in `slot`, worked back from the result. It must be used once, and not as a divisor."""
    known = Term(result.value)
    while result.operands:
        (unknown,) = (operand for operand in result.operands if slot in operand.slots())
        others = [operand for operand in result.operands if operand is not unknown]
        if result.sign == "-" and unknown is result.operands[1]:
            known = step(unknown.label, "-", others[0], known)
        else:
            known = step(unknown.label, _INVERSES[result.sign], known, *others)
        result = unknown
    return known


def decimal_text(value: Fraction) -> str:
    """The exact value as a decimal, or as a fraction when three places cannot hold it."""
    if value.denominator == 1:
        return str(value.numerator)
    scaled = abs(value) * 10**_MOST_PLACES
    if scaled.denominator != 1:
        return str(value)
    whole, part = divmod(scaled.numerator, 10**_MOST_PLACES)
    return f"{'-' if value < 0 else ''}{whole}.{part:0{_MOST_PLACES}}".rstrip("0")
