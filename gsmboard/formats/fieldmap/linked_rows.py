"""Rows as UMWP has them: an unanswerable question has no gold, and names its seed by that row's id."""

from collections.abc import Iterable
from typing import Any

from gsmboard.formats import golds, values
from gsmboard.formats.names import Row
from gsmboard.formats.records import Record

FIELDS = frozenset({"id", "answerable", "relevant_ids"})
# UMWP numbers its kinds of unanswerable questions from 1, in this order.
CATEGORIES = (
    "key_information_missing",
    "ambiguous_key_information",
    "unrealistic_conditions",
    "unrelated_object",
    "question_missing",
)


def first_id(cell: Any) -> str | None:
    """The id in a cell, or the first of a list of ids."""
    ids = values.as_list(values.parsed(cell))
    name = values.name(ids[0]) if ids else None
    return name.removesuffix(".0") if name else None


def category(row: Row) -> str:
    number = values.count(row.get("category"), least=1)
    return CATEGORIES[number - 1] if number and number <= len(CATEGORIES) else "unanswerable"


def seeds_by_id(questions: Iterable[tuple[Row, str]]) -> dict[str | None, str]:
    return {first_id(row.get("id")): text for row, text in questions if values.verdict(row.get("answerable"))}


def link(record: Record, row: Row, seeds: dict[str | None, str]) -> None:
    """Marks an unanswerable question, and gives it its seed. The field `answerable` is trusted over the gold."""
    if values.verdict(row.get("answerable")) is not False:
        return
    record.gold = golds.UNANSWERABLE
    seed_id = first_id(row.get("relevant_ids"))
    if seed_id is not None:
        record.perturbation = record.perturbation or category(row)
        record.seed_question = record.seed_question or seeds.get(seed_id)
