"""A worked solution's arithmetic must hold, and end on the gold."""

import re
from fractions import Fraction

from gsmboard.benchmark_checks.changes import gold_value, number_in
from gsmboard.benchmark_checks.quantities import quantities
from gsmboard.benchmark_checks.results import FAILED, PASSED, SKIPPED, Result
from gsmboard.benchmarks.items import Item
from gsmboard.scoring.arithmetic_slips import first_slip

ENDS_ON_GOLD = "ends_on_gold"
_ANNOTATION = re.compile(r"<<[^<>=]*=([^<>]*)>>")
# Some solutions break off where their answer is due, and give it after the mark.
_BREAKS_OFF = re.compile(r"=[\s\\$€£]*\Z")
_OPEN_SUM = re.compile(r"\d ?[-+*/] ?\$?\d")
_UNKNOWN = re.compile(r"\d[xyXY]\b")
_IN_HUNDREDTHS = re.compile(r"\b(?:per ?)?cent|%", re.IGNORECASE)


def check(item: Item) -> list[Result]:
    """Nothing applies to an item without a solution, or whose gold is not a number."""
    gold = gold_value(item) if item.solution else None
    if not item.solution or gold is None:
        return []
    if item.foreign_language:
        return [Result(name, SKIPPED, "Only English solutions are read.") for name in ("arithmetic", ENDS_ON_GOLD)]
    work, marked = item.solution, ""
    if "####" in work:
        work, _, marked = work.rpartition("####")
        work, marked = work.rstrip(), marked.strip()
    if _BREAKS_OFF.search(work):
        work = f"{work} {marked}"
    return [_arithmetic(work), _ending(work, marked, gold, item)]


def is_close(value: Fraction, gold: Fraction) -> bool:
    """Whether the value equals the gold, or could be rounded to it. A whole gold may be rounded up or down."""
    if gold.denominator == 1:
        return value == gold or (value.denominator != 1 and abs(value - gold) < 1)
    has_one_decimal = (gold * 10).denominator == 1
    tolerance = Fraction(1, 20) if has_one_decimal else Fraction(1, 100)
    return abs(value - gold) <= tolerance


def shown(value: Fraction) -> str:
    return str(value) if value.denominator == 1 else f"{float(value):.10g}"


def _arithmetic(work: str) -> Result:
    if "=" not in work:
        return Result("arithmetic", SKIPPED, "The solution writes no calculation.")
    slip = first_slip(work)
    if slip is None:
        return Result("arithmetic", PASSED)
    return Result("arithmetic", FAILED, f"The solution has {slip.written}, which comes to {shown(slip.value)}.")


def _ending(work: str, marked: str, gold: Fraction, item: Item) -> Result:
    final = number_in(marked)
    if final is not None and not is_close(final, gold):
        return Result.of(ENDS_ON_GOLD, f"The solution's answer is {marked}, and the gold is {item.gold}.")
    work = _ANNOTATION.sub(r" \1; ", work)
    before, _, after = work.rpartition("=")
    ending = quantities(after)
    # Where the question speaks of cents or percent, a last result of 0.25 may be the gold 25.
    scales = (1, 100) if _IN_HUNDREDTHS.search(item.question) else (1,)
    values = (abs(meaning) * scale for each in ending for meaning in each.meanings for scale in scales)
    if any(is_close(value, abs(gold)) for value in values):
        return Result.of(ENDS_ON_GOLD, None)
    if not (ending and before) or _OPEN_SUM.search(after) or _UNKNOWN.search(before[-20:]):
        return Result(ENDS_ON_GOLD, SKIPPED, "The solution does not end on a result.")
    return Result.of(ENDS_ON_GOLD, f"The solution's last result is {ending[0].text}, and the gold is {item.gold}.")
