"""A row's gold, under each answer type."""

import json
import re
from collections.abc import Sequence
from datetime import datetime
from fractions import Fraction

from gsmboard.benchmarks.items import BEFORE_OPTIONS, Item
from gsmboard.benchmarks.layouts.tables import Row, text, whole
from gsmboard.formats import golds, values
from gsmboard.formats.errors import RowError
from gsmboard.formats.perturbation_names import CRITICAL_THINKING
from gsmboard.formats.propose.fields import share
from gsmboard.grading import canonical_gold
from gsmboard.grading.answer_types import choice, latex
from gsmboard.grading.answer_types.by_type import likely_type
from gsmboard.grading.answer_types.expected import ANSWER_TYPES
from gsmboard.grading.languages.known import has_decimal_comma, language_code, language_of

TERM = re.compile(r"\d+(?:\.\d+)?")
_MOST_MISJUDGED = 0.1  # The language of up to this share of the questions may be guessed wrongly.
_IN_WORDS = ("span", "spans", "date")
_LABELLED = re.compile(r"^\(?[A-Ja-j]\s?[).:]\s*(?=\S)")


def usual_type(rows: Sequence[Row]) -> str:
    """The type of the rows that state none."""
    return likely_type(_final_answer(row) for row in rows if not text(row, "answer_type"))


def notation(rows: Sequence[Row], stated_language: str | None) -> golds.Notation:
    """How the variants' and the seeds' golds write their numbers. They share a file, and so a notation."""
    cells = [_gold_cell(row, prefix) for row in rows for prefix in ("", "seed_")]
    as_in_english = golds.notation_of(cells)
    as_in_german = golds.notation_of(cells, language_has_decimal_comma=True)
    if as_in_english == as_in_german:
        return as_in_english

    with_comma = _share_with_decimal_comma(rows, stated_language)
    if with_comma <= _MOST_MISJUDGED:
        return as_in_english
    if with_comma >= 1 - _MOST_MISJUDGED:
        return as_in_german
    return golds.Notation(unclear_mark=".")


def _share_with_decimal_comma(rows: Sequence[Row], stated_language: str | None) -> float:
    """Of the questions whose language shows, the share that is in a language such as German."""
    names = [stated_language or text(row, "language") or language_of(text(row, "question") or "") for row in rows]
    codes = [language_code(name) for name in names if name]
    return share(has_decimal_comma(code) for code in codes if code)


def _gold_cell(row: Row, prefix: str) -> str | float | None:
    """A gold that the file holds as a number stays a number, since it has no notation."""
    cell = row.get(f"{prefix}answer", row.get(f"{prefix}gold"))
    cell = cell[0] if isinstance(cell, list) and len(cell) == 1 else cell
    return cell if isinstance(cell, int | float) else _answer_text(row, prefix)


def _final_answer(row: Row) -> str:
    return (_answer_text(row, "") or "").rpartition("####")[2].strip()


def of_row(
    row: Row, prefix: str, question: str, answer_type: str, perturbation: str | None, notation: golds.Notation
) -> Item | None:
    """An item with its question and all that it is graded by, and no id yet. None if the row has no gold."""
    if answer_type not in (*ANSWER_TYPES, *_IN_WORDS):
        remedy = f"Write one of {', '.join(ANSWER_TYPES)}, or give --answer-type."
        raise RowError(f"there is no answer type {answer_type[:40]!r}", remedy)
    answer, solution = _answer_text(row, prefix), text(row, f"{prefix}solution")
    # Spreadsheets and pandas save the gold None as an empty cell.
    if (answer is None and perturbation == CRITICAL_THINKING) or (not prefix and is_unanswerable(row)):
        answer = "None"
    if answer is None:
        return None
    worked, marker, final = answer.rpartition("####")
    final = final.strip()
    if not solution and marker and worked:
        solution = answer
    item = Item(id="", key="", question=question, gold=None, solution=solution)
    if answer_type in _IN_WORDS and (perturbation is None or canonical_gold(final) is None):
        return item._replace(gold=final, accepted=json.dumps([[spelling] for spelling in _spellings(final)]))
    if answer_type == "latex":
        return item._replace(gold=latex.gold_in(final), graded_as=answer_type)
    if answer_type == "choice":
        return _with_options(item._replace(graded_as=answer_type), final, _options(row, prefix))
    if isinstance(_gold_cell(row, prefix), str):
        final = notation.read(final)
    return item._replace(gold=canonical_gold(_exact(final)) or final)


def is_unanswerable(row: Row) -> bool:
    return values.verdict(row.get("answerable")) is False


def terms(row: Row, prefix: str) -> str | None:
    """How many terms the question has, as stated or as counted in its expression."""
    if stated := whole(row, f"{prefix}terms"):
        return stated
    expression = text(row, f"{prefix}expression", f"{prefix}equation")
    return str(len(TERM.findall(expression))) if expression else None


def tolerance(given: str | None) -> str | None:
    """The tolerance as it is stored. A tolerance of 0 is the same as none."""
    if given is None:
        return None
    number = values.real(given)
    if number is None or number < 0:
        raise RowError(f"the tolerance {given[:40]!r} is not a number from 0 up", "Write it as in 0.001.")
    return values.number_text(number) if number else None


def _answer_text(row: Row, prefix: str) -> str | None:
    solution = text(row, f"{prefix}solution") or ""
    is_marked = "####" in solution or "\\boxed" in solution
    return text(row, f"{prefix}answer", f"{prefix}gold") or (solution if is_marked else None)


def _options(row: Row, prefix: str) -> list[str]:
    names = (f"{prefix}options", f"{prefix}choices", "options", "choices")
    given = next((values.parsed(row[name]) for name in names if not values.is_blank(row.get(name))), None)
    if isinstance(given, dict):
        given = given.get("text", list(given.values()))
    if not isinstance(given, list):
        return []
    options = [str(option).strip() for option in given]
    if all(_LABELLED.match(option) for option in options):
        return [_LABELLED.sub("", option) for option in options]
    return options


def _with_options(item: Item, gold: str, options: list[str]) -> Item:
    """The gold may be a letter, or an option's text. A bare number could count from 0 or from 1, or be the text."""
    letters = choice.LETTERS[: len(options)] if options else choice.LETTERS
    letter = choice.gold_in(gold)
    if letter is None and options[: len(letters)].count(gold) == 1:
        letter = letters[options.index(gold)]
    if gold != "None" and (letter is None or letter not in letters or len(options) > len(letters)):
        cause = f"the gold {gold[:40]!r} is not one of the choices {letters[0]} to {letters[-1]}"
        raise RowError(cause, "Give the right option's letter, and at most ten options.")
    question = item.question
    if options:
        lines = [f"{label}) {option}" for label, option in zip(letters, options, strict=False)]
        question += BEFORE_OPTIONS + "\n".join(lines)
    return item._replace(gold=letter or gold, question=question)


def _exact(gold: str) -> str:
    """A float's digits stand for the fraction that they came from: 0.8333333333333334 is 5/6."""
    if re.fullmatch(r"-?\d{1,15}\.\d{12,20}", gold):
        simple = Fraction(gold).limit_denominator(10_000)
        if abs(simple - Fraction(gold)) < 1e-11:
            return canonical_gold(str(simple)) or gold
    return gold


def _spellings(answer: str) -> list[str]:
    """A date is right in any of its usual orders."""
    try:
        day = datetime.strptime(answer, "%d %B %Y").date()
    except ValueError:
        return [answer]
    return [answer, f"{day:%B} {day.day}, {day.year}", day.isoformat()]
