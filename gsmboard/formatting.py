"""Figures and their intervals as people read them, shared by pages, charts and exports."""

from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from gsmboard.terms import FEWEST_SOLVED_SEEDS, TOO_FEW_SOLVED, UNKNOWN, Row, column, prompt_name, title
from gsmboard.wording import date_text, one_line


def fixed(number: float, digits: int, sign: str = "") -> str:
    """Every figure that people read is rounded here. A tie goes up, as on paper, and not by its binary form."""
    rounded = Decimal(f"{number:.9f}").quantize(Decimal(1).scaleb(-digits), ROUND_HALF_UP)
    if rounded == 0:
        rounded = abs(rounded)  # A small negative number must not read as -0.0.
    return f"{rounded:{sign},f}"


def _is_missing(number: Any) -> bool:
    return number is None or number != number  # Only NaN differs from itself.


def percent(rate: Any, digits: int = 2) -> str:
    return "–" if _is_missing(rate) else f"{fixed(100 * rate, digits)}%"


def ends(row: Row, name: str) -> tuple[float, float]:
    """Where a figure lies, given its unknown verdicts. Without any, both ends are the figure."""
    return _or(row.get(f"{name}_min"), row[name]), _or(row.get(f"{name}_max"), row[name])


def _or(number: Any, otherwise: float) -> float:
    return otherwise if _is_missing(number) else number


def assured(row: Row, name: str) -> float:
    """As much of a figure as holds at both ends: the end that is nearer to zero, or zero if that lies between."""
    least, most = ends(row, name)
    return min(max(least, 0), most)


def in_percent(row: Row, name: str, digits: int, sign: str = "") -> str:
    """A figure without its unit; or its range, where unknown verdicts move it by as much as shows."""
    least, most = (fixed(100 * end, digits, sign) for end in ends(row, name))
    return least if least == most else f"{least} to {most}"


def rate(row: Row, name: str, digits: int = 2) -> str:
    return "–" if _is_missing(row.get(name)) else f"{in_percent(row, name, digits)}%"


def points(difference: float) -> str:
    return f"{fixed(abs(100 * difference), 1)} points"


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {fixed(p_value, 3)}"


def size(parameters: float) -> str:
    for scale, letter in ((1e12, "T"), (1e9, "B"), (1e6, "M")):
        if parameters >= scale:
            return f"{parameters / scale:g}{letter}"
    return f"{parameters / 1e3:g}k"


def bounds(row: Row, name: str) -> tuple[float, float] | None:
    """The ends of a figure's 95% interval."""
    prefix = "" if column(name).kind == "points" else f"{name}_"
    low, high = row.get(f"{prefix}low"), row.get(f"{prefix}high")
    return None if low is None or high is None else (low, high)


def has_too_few_solved(row: Row, name: str) -> bool:
    """Whether this is a PDR whose interval gives way to a warning."""
    has_few = (row.get("solved_seeds") or FEWEST_SOLVED_SEEDS) < FEWEST_SOLVED_SEEDS
    return name == "pdr" and has_few and bounds(row, name) is not None


def interval(row: Row, name: str, between: str = " to ") -> str | None:
    """A figure's 95% interval. A rate's and a difference's are in percent."""
    found, kind = bounds(row, name), column(name).kind
    if found is None:
        return None
    if has_too_few_solved(row, name):
        return TOO_FEW_SOLVED
    if kind == "length":
        return between.join(fixed(end, 0) for end in found)
    return between.join(fixed(100 * end, 1, "+" if kind == "points" else "") for end in found)


def verdict(score: float | None) -> str:
    """One sample's score as a word."""
    if score is None:
        return UNKNOWN
    return "right" if score else "wrong"


SIGNS = {"right": "✓", "wrong": "✕", UNKNOWN: "?"}
# After the name of a model whose row has that.
MARKS = {"preview": " (preview)", "example": " (example)", "flaws": " †", "doubts": " ‡"}


def cell(row: Row, name: str) -> str:
    """One value of a row in words, with its interval if it has one."""
    text = value_text(row, name)
    within = interval(row, name, ", ") if row.get(name) is not None else None
    return f"{text} [{within}]" if within else text


def value_text(row: Row, name: str) -> str:
    value, kind = row.get(name), column(name).kind
    if name == "prompt":
        return one_line(prompt_name(value))
    if name == "score" and (row.get("unknown") == 1 or (value is None and row.get("outcome") == UNKNOWN)):
        return UNKNOWN
    if value is None:
        return "–"
    if name == "parameters":
        return size(value)
    if name == "date":
        return date_text(value)
    if kind == "rate":
        return rate(row, name)
    if kind == "points":
        return in_percent(row, name, 2, "+")
    if kind in ("count", "number"):
        return f"{value:,}" if isinstance(value, int) else fixed(value, 2)
    if kind == "length":
        return fixed(value, 0)
    if kind == "p":
        return "< 0.001" if value < 0.001 else fixed(value, 3)
    if kind == "verdict":
        return verdict(value) if value in (0, 1) else f"{percent(value, 0)} right"
    if kind == "flag":
        return "yes" if value else "no"
    text = one_line(title(value) if kind == "name" else str(value))
    if name == "model":
        text += "".join(mark for key, mark in MARKS.items() if row.get(key))
    return text


def cut_off_part(row: Row) -> str | None:
    """How much of a row's drop comes from responses that hit the token limit. None if nothing of it does."""
    share = row.get("drop_from_cut_offs")
    if share is None or not share > 0:
        return None
    amount = "all" if share > 0.9995 else percent(share, 1)
    drop = "the drop among known verdicts" if row.get("unknown") else "that drop"
    return f"{amount} of {drop} is responses cut off at the token limit"
