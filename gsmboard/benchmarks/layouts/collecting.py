"""The collector that a layout fills. It makes items from rows, checks their golds, and counts what forms no pair."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from gsmboard.benchmarks.items import Benchmark, Item
from gsmboard.benchmarks.layouts import answers
from gsmboard.benchmarks.layouts.tables import Row, Table, text, whole
from gsmboard.benchmarks.matching import item_id, question_key
from gsmboard.benchmarks.perturbations import Perturbation
from gsmboard.errors import GsmboardError, InputError, place_in_file
from gsmboard.formats.errors import RowError, listing
from gsmboard.formats.golds import Notation
from gsmboard.formats.perturbation_names import SEED
from gsmboard.grading import canonical_gold
from gsmboard.grading.languages.known import language_code
from gsmboard.wording import counted

_MAX_ODD_SHARE = 0.01  # A few odd golds must not bar a large public benchmark; many mean the wrong column.
_NEEDS = (
    "A benchmark needs question and answer in every row, and for pairs also perturbation_type, seed_question and "
    "seed_answer. Name other fields with --column question=NAME or --column gold=NAME."
)


@dataclass(frozen=True)
class Stated:
    """What the user says of a benchmark. It overrules what the rows say."""

    answer_type: str | None = None
    tolerance: float | None = None
    language: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)


class Layout(Protocol):
    def recognises(self, table: Table) -> bool: ...

    def read(self, tables: Sequence[Table], collector: "Collector") -> None: ...


def missing(what: str) -> RowError:
    return RowError(f"the row has no {what}", _NEEDS)


def _takes_a_number(item: Item) -> bool:
    return not (item.accepted or item.graded_as)


class Collector:
    def __init__(self, tables: Sequence[Table], stated: Stated, gsm8k: Callable[[], Benchmark] | None) -> None:
        self.items: dict[str, Item] = {}
        self.perturbations: list[Perturbation] = []
        self.notes: list[str] = []
        self.unchanged = 0
        self._tables = tables
        self._stated = stated
        self._gsm8k = gsm8k
        self._odd_golds: list[tuple[str, int, str]] = []  # Each has its file, its line and what is odd.
        self.place = tables[0].name, 1  # The file and line of the current row.

    def rows(self, *tables: Table) -> Iterator[Row]:
        """Each row. A `RowError` that is raised meanwhile is told with the row's file and line."""
        for table in tables:
            for line, row in table.rows:
                self.place = table.name, line
                yield row

    def gsm8k(self, why: str) -> Benchmark:
        try:
            if self._gsm8k:
                return self._gsm8k()
            remedy = "Add gsm8k first."
        except GsmboardError as error:
            remedy = f"{error} Then add this again."
        raise InputError(self._tables[0].name, f"{why}, so it needs gsm8k", remedy)

    def add(self, item: Item) -> Item:
        """Add the item, and return the item that is kept. Of a repeated question, the first is kept."""
        first = self.items.setdefault(item.id, item)
        if first.gold != item.gold:
            cause = f"a repeated question has the gold {item.gold!r} here and {first.gold!r} above"
            self._odd_golds.append((*self.place, cause))
        elif first is item and _takes_a_number(item) and canonical_gold(item.gold or "") is None:
            self._odd_golds.append((*self.place, f"the gold {(item.gold or '')[:40]!r} is neither a number nor None"))
        return first

    def add_variant(self, row: Row, perturbation: str, seed: Item) -> Item | None:
        """Add the row's variant. If it has its seed's text, only count it, since it would measure no change."""
        variant = self.item(row, perturbation, seed.id)
        if variant.question.split() == seed.question.split():
            self.unchanged += 1
            return None
        return self.add(variant)

    def benchmark(self, name: str, origin: str) -> Benchmark:
        if not self.items:
            raise InputError(self._tables[0].name, "the file has no questions", _NEEDS, 1)
        if len(self._odd_golds) > _MAX_ODD_SHARE * len(self.items):
            file, line, cause = self._odd_golds[0]
            remedy = "Give each question one gold: a number, or None. For others, give --answer-type."
            raise InputError(file, cause, remedy, line)
        self.notes += [f"{file}, {place_in_file(line)}: {cause}." for file, line, cause in self._odd_golds]
        if any(_takes_a_number(item) for item in self.items.values()):
            self.notes += self._notation.notes
        if self.unchanged:
            self.notes.append(f"No pair for {counted(self.unchanged, 'variant')} whose text is that of the seed.")
        is_type_stated = self._stated.answer_type or "answer_type" in self._tables[0].fields
        if not is_type_stated and self._answer_type != "number":
            self.notes.append(f"The golds were taken for {self._answer_type} answers; --answer-type says otherwise.")
        return Benchmark.of(name, origin, self.items.values(), self.perturbations, self.unchanged)

    @cached_property
    def _every_row(self) -> list[Row]:
        return [row for table in self._tables for _, row in table.rows]

    @cached_property
    def _answer_type(self) -> str:
        return answers.usual_type(self._every_row)

    @cached_property
    def _notation(self) -> Notation:
        return answers.notation(self._every_row, self._stated.language)

    def item(self, row: Row, perturbation: str | None = None, seed: str | None = None, prefix: str = "") -> Item:
        """The item for the row's question. With the prefix `seed_`, it is the item for the row's seed."""
        stated = self._stated
        question = text(row, f"{prefix}question")
        if question is None or not question_key(question):
            fields = "" if "question" in row else f" (its fields are {listing(row)})"
            raise missing(f"{prefix}question{fields}")
        answer_type = stated.answer_type or (text(row, "answer_type") or self._answer_type).lower()
        found = answers.of_row(row, prefix, question, answer_type, perturbation, self._notation)
        if found is None:
            raise missing(f"{prefix}answer")
        key = question_key(found.question)
        identifier = item_id(key, perturbation, seed)
        language = stated.language or text(row, f"{prefix}language")
        if language and not language_code(language):
            raise RowError(f"there is no language {language[:40]!r}", "Give its code, such as de or pt-BR.")
        return found._replace(
            id=identifier,
            key=key,
            perturbation=perturbation,
            seed=identifier if perturbation == SEED else seed,
            skill=text(row, f"{prefix}skill"),
            written_by=text(row, f"{prefix}written_by"),
            solved_by=text(row, f"{prefix}solved_by"),
            terms=answers.terms(row, prefix),
            digits=whole(row, f"{prefix}digits"),
            language=language and language_code(language),
            tolerance=answers.tolerance(text(row, "tolerance") if stated.tolerance is None else str(stated.tolerance)),
        )
