"""A solution's steps, and the calculation that a step ends with."""

import ast
import operator
import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

Expression = Fraction | tuple[str, "Expression", "Expression"]

NUMBER = re.compile(r"\d+(?:[./]\d+)?")
_CALCULATION = re.compile(
    r"(?<![\w.,)])(?P<left>\(*\d[-+*/×÷x().\d ]{1,200}?) ?= ?(?P<result>-?\d{1,30}(?:[./]\d{1,30})?)(?!,?\d)"
)
_PARAGRAPH = re.compile(r"\S.*?(?=\n\s*\n|\s*\Z)", re.DOTALL)
_LINE = re.compile(r"\S.*")
_BLANK_LINE = re.compile(r"\n\s*\n")
_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_SPELLINGS = str.maketrans("×x÷", "**/")


class Calculation(NamedTuple):
    expression: Expression
    result: Fraction
    start: int  # In its line.
    result_start: int
    end: int


def layouts(response: str) -> list[list[tuple[int, int]]]:
    """The spans of the response's paragraphs, and the spans of its lines."""
    return [[found.span() for found in kind.finditer(response)] for kind in (_PARAGRAPH, _LINE)]


def step_spans(response: str) -> list[tuple[int, int]]:
    """Where each step lies: a line or, in a response of several paragraphs, a paragraph."""
    step = _PARAGRAPH if _BLANK_LINE.search(response.strip()) else _LINE
    return [found.span() for found in step.finditer(response)]


def steps_of(response: str) -> list[str]:
    return [response[start:end] for start, end in step_spans(response)]


def calculation_in(line: str) -> Calculation | None:
    """A line's one calculation of plain numbers, such as `15 - 2 = 13`. None if the line holds any other number."""
    start = line.find(": ") + 1  # What comes before a colon only names the result.
    found = _CALCULATION.search(line, start)
    if not found or line.count("=") > 1 or re.search(r"\d", line[start : found.start()] + line[found.end() :]):
        return None
    expression = expression_of(found["left"])
    if expression is None or isinstance(expression, Fraction) or re.search(r"/0+$", found["result"]):
        return None
    return Calculation(expression, Fraction(found["result"]), found.start(), found.start("result"), found.end())


@lru_cache(maxsize=4096)
def expression_of(text: str, with_negatives: bool = False) -> Expression | None:
    numbers: list[Fraction] = []

    def named(number: re.Match[str]) -> str:  # Python would read 0.1 as a float, and refuse 07.
        numbers.append(Fraction(number[0]))
        return f" n{len(numbers) - 1} "

    def read(node: ast.expr) -> Expression:
        if isinstance(node, ast.Name):
            return numbers[int(node.id[1:])]
        if isinstance(node, ast.BinOp) and type(node.op) in _SIGNS:
            return _SIGNS[type(node.op)], read(node.left), read(node.right)
        if with_negatives and isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            return "-", Fraction(0), read(node.operand)
        raise SyntaxError

    source = re.sub(r"\d+(?:\.\d+)?", named, text.translate(_SPELLINGS)).strip()
    try:
        return read(ast.parse(source, mode="eval").body)
    except (SyntaxError, RecursionError, MemoryError):
        return None


def value_of(expression: Expression) -> Fraction | None:
    """None after a division by zero."""
    if isinstance(expression, Fraction):
        return expression
    sign, left, right = expression[0], value_of(expression[1]), value_of(expression[2])
    if left is None or right is None or (sign == "/" and right == 0):
        return None
    value: Fraction = OPERATIONS[sign](left, right)
    return value
