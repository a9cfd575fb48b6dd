"""Reading a benchmark from a file in GSM-Plus's or GSM8K's layout."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gsmboard.benchmarks.items import Benchmark, Item
from gsmboard.errors import InputError
from gsmboard.formats import read_rows
from gsmboard.grading import canonical_gold
from gsmboard.matching import item_id, question_key
from gsmboard.perturbations import CRITICAL_THINKING, SEED, canonical

_LAYOUT = (
    "A benchmark needs question and answer in every row, and for pairs also perturbation_type, seed_question and "
    "seed_answer."
)
_MOST_ODD_GOLDS = 0.01  # A few odd golds must not bar a large public benchmark; many mean the wrong column.


class _MissingFieldError(Exception):
    pass


def read_benchmark(path: Path, name: str, origin: str | None = None) -> tuple[Benchmark, list[str]]:
    """The benchmark in a file, and notes on what was odd about it."""
    items: dict[str, Item] = {}
    odd: list[tuple[int, str]] = []
    rows = read_rows(path)
    paired = any(row.get("seed_question") for _, row in rows)
    for line, row in rows:
        try:
            found = list(_paired_items(row)) if paired else [_item(row)]
        except _MissingFieldError as error:
            raise InputError(str(path), f"the row has no {error}", _LAYOUT, line) from None
        for item in found:
            if (first := items.setdefault(item.id, item)).gold != item.gold:
                odd.append((line, f"a repeated question has the gold {item.gold!r} here and {first.gold!r} above"))
            elif first is item and canonical_gold(item.gold or "") is None:
                odd.append((line, f"the gold {(item.gold or '')[:40]!r} is neither a number nor None"))
    if not items:
        raise InputError(str(path), "the file has no questions", _LAYOUT, 1)
    if len(odd) > _MOST_ODD_GOLDS * len(items):
        raise InputError(str(path), odd[0][1], "Give each question one gold: a number, or None.", odd[0][0])
    notes = [f"{path.name}, line {line}: {cause}." for line, cause in odd]
    return Benchmark.of(name, origin or path.name, items.values()), notes


def _paired_items(row: dict[str, Any]) -> Iterator[Item]:
    perturbation = canonical(_text(row, "perturbation_type", "perturbation") or "")
    if not perturbation:
        raise _MissingFieldError("perturbation_type")
    if perturbation == SEED:
        yield _item(row, SEED)
        return
    seed = _item(row, SEED, prefix="seed_")
    yield seed
    yield _item(row, perturbation, seed.id)


def _item(row: dict[str, Any], perturbation: str | None = None, seed: str | None = None, prefix: str = "") -> Item:
    question = _text(row, f"{prefix}question")
    if question is None or not (key := question_key(question)):
        raise _MissingFieldError(f"{prefix}question")
    answer, solution = _text(row, f"{prefix}answer", f"{prefix}gold"), _text(row, f"{prefix}solution")
    if answer is None and perturbation == CRITICAL_THINKING:
        answer = "None"  # Spreadsheets and pandas save that gold as an empty cell.
    if answer is None and not (solution and "####" in solution):
        raise _MissingFieldError(f"{prefix}answer")
    worked, marker, final = (answer or solution or "").rpartition("####")
    if marker and worked and solution is None:
        solution = answer
    identifier = item_id(key, perturbation, seed)
    gold = canonical_gold(final.strip()) or final.strip()
    return Item(identifier, key, question, gold, perturbation, identifier if perturbation == SEED else seed, solution)


def _text(row: dict[str, Any], *names: str) -> str | None:
    for name in names:
        value = row.get(name)
        if isinstance(value, str | int | float) and value == value and (text := str(value).strip()):  # NaN != NaN
            return text.encode(errors="replace").decode()
    return None
