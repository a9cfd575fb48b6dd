"""Cell values in the forms that records hold."""

import ast
import json
import math
import re
import warnings
from decimal import Decimal
from functools import lru_cache
from typing import Any

from gsmboard.formats import limits
from gsmboard.formats.errors import RowError
from gsmboard.formats.perturbation_names import SEED_OR_VARIANT, canonical
from gsmboard.hiding import scrubbed
from gsmboard.wording import composed

_NULLS = frozenset({"", "nan", "null", "na", "n/a", "#n/a", "<na>", "\\n", "-", "–", "—"})
_VERDICTS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "1,0", "correct", "c", "right", "pass", "passed"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0", "0,0", "incorrect", "i", "wrong", "fail", "failed"), False),
    **dict.fromkeys(("wahr", "vrai", "verdadero", "✓", "✔", "✅"), True),  # Spreadsheets translate TRUE and FALSE.
    **dict.fromkeys(("falsch", "faux", "falso", "✗", "✘", "❌"), False),
}
_TOKEN_LIMIT = frozenset(
    {"length", "max_tokens", "max_output_tokens", "max_new_tokens", "max_length", "model_length", "token_limit"}
    | {"model_context_window_exceeded"}
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_LONGEST_NAME = 200
_LARGEST_COUNT = 2**31 - 1


def is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    return value is None or value != value or value == []  # NaN differs from itself.


def is_null(value: Any) -> bool:
    """Blank, or one of the ways that tables spell a missing value. "None" is a gold, and not among them."""
    if is_blank(value):
        return True
    return isinstance(value, str) and len(value) < 12 and value.strip().lower() in _NULLS


def mapping(value: Any) -> dict[str, Any]:
    """The value if it is an object, and otherwise an empty object."""
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    """The value as a list: itself, a list of one, or an empty list for None."""
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def dig(value: Any, *keys: str) -> Any:
    """The value under nested keys; None where one is missing."""
    for key in keys:
        value = mapping(value).get(key)
    return value


def number_text(value: int | float | Decimal) -> str:
    """A number without an exponent or trailing zeros."""
    text = format(Decimal(str(value)), "f")
    return text.rstrip("0").removesuffix(".") if "." in text else text


def text(value: Any, what: str) -> str:
    """A cell as text that Arrow accepts, and "" for a null. `what` names the cell in an error."""
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if not isinstance(value, str):
        if isinstance(value, list | dict):
            raise RowError(f"the {what} is a list or an object, not text", f"Give the {what} as text.")
        if is_blank(value):
            return ""
        return number_text(value) if isinstance(value, float | Decimal) else str(value)
    if len(value) > limits.MAX_TEXT_CHARACTERS:
        cause = f"the {what} is longer than the limit of {limits.MAX_TEXT_CHARACTERS:,} characters"
        raise RowError(cause, "Shorten it, or remove the row.")
    return value if value.isascii() else _SURROGATE.sub("\ufffd", value)


def name(value: Any) -> str | None:
    """A short label, such as a model's name."""
    if value is None or isinstance(value, list | dict):
        return None
    return _tidy_name(text(value, "name")[: 2 * _LONGEST_NAME])


@lru_cache(maxsize=1024)
def _tidy_name(label: str) -> str | None:
    if is_null(label):
        return None
    one_line = " ".join(composed(label).split())
    return scrubbed(one_line)[:_LONGEST_NAME]


def perturbation(value: Any, question: Any = None, seed_question: Any = None) -> str | None:
    """A perturbation's canonical name. A row named `base` is a seed, unless its question differs from its seed's."""
    if is_null(value):
        return None
    label = text(value, "perturbation")[:_LONGEST_NAME]
    if label.strip().lower() in SEED_OR_VARIANT and isinstance(question, str) and isinstance(seed_question, str):
        asked = re.sub(r"\W", "", question).casefold()
        seed = re.sub(r"\W", "", seed_question).casefold()
        is_text = " " in seed_question.strip()  # The field may also hold the seed's id.
        return canonical(label, is_variant=is_text and seed not in asked)
    return canonical(label) or None


def verdict(value: Any) -> bool | None:
    """True or false, where the value plainly says so."""
    if isinstance(value, str):
        return _VERDICTS.get(value.strip().lower().removesuffix("."))
    if isinstance(value, int | float | Decimal) and value in (0, 1):
        return bool(value)
    return None


def real(value: Any) -> float | None:
    """A finite number; None for anything else."""
    if isinstance(value, str):
        value = value.replace(",", ".").replace("−", "-")
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def count(value: Any, least: int = 0) -> int | None:
    """A whole number that fits in 32 bits; None for anything else."""
    if isinstance(value, str) and re.fullmatch(r"\d{1,3}(?:[,.'\s]\d{3})+", value):
        value = re.sub(r"\D", "", value)
    if isinstance(value, bool):
        return None
    number = real(value)
    if number is not None and number.is_integer() and least <= number <= _LARGEST_COUNT:
        return int(number)
    return None


def finish_reason(value: Any) -> str | None:
    """Why a response ended. Every way of saying that it hit the token limit becomes "length"."""
    reason = name(value)
    if not reason:
        return None
    reason = reason.lower().rpartition(".")[2].replace(" ", "_")  # An enum prints as FinishReason.MAX_TOKENS.
    if reason in _TOKEN_LIMIT:
        return "length"
    return None if reason in ("none", "unknown") else reason


def parsed(value: Any) -> Any:
    """A list or an object that was written into a cell as JSON or by Python; any other value as it is."""
    if not isinstance(value, str):
        return value
    written = value.strip()
    if written[:1] + written[-1:] not in ("[]", "{}"):
        return value
    try:
        return json.loads(written, strict=False)
    except (ValueError, RecursionError):
        pass
    if len(written) > limits.MAX_TEXT_CHARACTERS:
        return value
    try:
        with warnings.catch_warnings(action="ignore"):  # Python warns about escapes such as \d.
            found = ast.literal_eval(written)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return value
    return found if isinstance(found, list | dict) else value
