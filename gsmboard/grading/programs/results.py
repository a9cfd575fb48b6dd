"""Read a program's result from what it printed and the value that it ended on."""

import math
import re
from decimal import Decimal
from fractions import Fraction

from gsmboard.grading.extract.final_answer import extract
from gsmboard.grading.extract.program_text import Program
from gsmboard.grading.extract.unmarked_answers import ASIDE
from gsmboard.grading.languages.localising import localised
from gsmboard.grading.numbers.numerals import MAX_EXPONENT
from gsmboard.grading.programs.failures import failed
from gsmboard.grading.text.sentences import DIGIT
from gsmboard.grading.verdict import Finding

_NO_RESULT = failed("no result")
_NOT_A_NUMBER = failed("the result is not a number")
_FLOAT_DIGITS = 12
_MAX_LINES = 40
_LONG_DECIMAL = re.compile(r"\d{1,16}\.\d{10,20}(?![\de])")
_NOT_FINITE = re.compile(r"(?<![\w'])(?:nan|NaN|inf|Infinity)(?![\w'])")
_BANNER = " \t\r=-*#~_"
_LABELS_THE_ANSWER = re.compile(r"(?:answer|\bfinal result|^result)(?: is\b|\W{0,3}[:=]|$)|\\boxed", re.IGNORECASE)
_SIGNS_OFF = re.compile(
    r"\W*+(?:(?:done|finished|completed?|solved) (?:in|after)|elapsed|(?:execution|run) ?time"  # A timing.
    r"|sanity|debug|(?:all )?(?:\d++ )?(?:tests?|checks?) passed|assuming)\b"  # A check or a caveat.
    r"|\([a-z].*\)$"  # A remark in brackets.
)


def read_result(output: str, value: object, *, prefers_value: bool) -> Finding:
    """`prefers_value` says that the value is what the program was asked to return, and its prints are working."""
    returned = _read_value(value)
    if prefers_value and value is not None and (returned.outcome != "no_answer" or isinstance(value, float)):
        return returned
    printed = _read_output(output)
    return returned if printed is _NO_RESULT else printed


def _read_output(output: str) -> Finding:
    """Read the last line that is labelled as the answer, or else the last result, skipping banners and checks."""
    lines = [line.strip() for line in output.split("\n") if line.strip(_BANNER)][-_MAX_LINES:]
    for at in reversed(range(len(lines))):
        if _LABELS_THE_ANSWER.search(lines[at].strip(_BANNER)) and not _is_remark(lines[at]):
            # The label may be a heading, with the number on the next line.
            for line in lines[at : at + 2]:
                finding = _read_line(line)
                if finding is not _NO_RESULT:
                    return finding
    results = _without_remarks(lines)
    if len(results) == 2 and results[1] == "None":
        results.pop()  # print(solve()), where solve prints its result
    for line in reversed(results):
        finding = _read_line(line) if DIGIT.search(line) or len(results) == 1 else _read_words(line)
        # Printing the result of a function that returns nothing is a bug, which no earlier line makes up for.
        if finding is not _NO_RESULT or line.endswith(("None", ":", "[]")):
            return finding
    return _NO_RESULT


def _is_remark(line: str) -> bool:
    return bool(ASIDE.match(line.lower()) or _SIGNS_OFF.match(line.lower()))


def _without_remarks(lines: list[str]) -> list[str]:
    kept: list[str] = []
    for line in lines:
        if not _is_remark(line) or not any(map(DIGIT.search, kept)):
            kept.append(line)
        elif not DIGIT.search(line) and line.endswith((":", *_BANNER)):
            break  # This line is the heading of a closing check.
    return kept


def _read_words(line: str) -> Finding:
    """After other lines, a line without digits may be a refusal, but "one more thing" is no result."""
    finding = _read_line(line)
    return finding if finding.value is None else _NO_RESULT


def _read_line(line: str) -> Finding:
    if _NOT_FINITE.search(line):
        return _NOT_A_NUMBER
    rewritten = localised(line)
    finding = extract(rewritten.text if rewritten else line)
    if isinstance(finding, Program) or line.endswith("None"):
        return _NO_RESULT
    if finding.outcome == "no_answer":
        return _NOT_A_NUMBER if DIGIT.search(line) else _NO_RESULT
    if finding.value is not None and _LONG_DECIMAL.search(line):
        return finding._replace(value=_without_float_noise(float(finding.value)))
    return finding


def _read_value(result: object) -> Finding:
    if isinstance(result, list | tuple) and len(result) == 1:
        result = result[0]
    if isinstance(result, str):
        return _read_output(result)
    if isinstance(result, bool) or not isinstance(result, int | float | Decimal):
        return _NO_RESULT if result is None else _NOT_A_NUMBER
    if isinstance(result, Decimal):
        result = float(result) if result.is_finite() else math.nan
    if not abs(result) < 10**MAX_EXPONENT:  # NaN fails this comparison too.
        return _NOT_A_NUMBER
    value = Fraction(result) if isinstance(result, int) else _without_float_noise(result)
    return Finding("answered", "program", value=value)


def _without_float_noise(number: float) -> Fraction:
    """17.999999999999996 is 18, and 4.333333333333333 is 13/3."""
    simple = Fraction(number).limit_denominator(1000)
    if math.isclose(simple, number, rel_tol=1e-14, abs_tol=1e-11):
        return simple
    return Fraction(f"{number:.{_FLOAT_DIGITS}g}")
