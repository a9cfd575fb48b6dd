"""A benchmark in memory."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import pyarrow as pa

from gsmboard import disk
from gsmboard.benchmarks.matching import Matcher, question_key
from gsmboard.benchmarks.perturbations import Perturbation, described, named
from gsmboard.formats.grouping import grouped
from gsmboard.formats.names import IF_BLANK, NOT_ASKED
from gsmboard.formats.perturbation_names import SEED
from gsmboard.grading.answer_types.expected import Expected
from gsmboard.grading.languages.known import ENGLISH, language_of

AFTER_PASSAGE = "\n\nQuestion: "
BEFORE_OPTIONS = "\n\nOptions:\n"


class Item(NamedTuple):
    """One question. In a benchmark without pairs, `seed` and `perturbation` are None."""

    id: str
    key: str  # See matching.question_key.
    question: str
    gold: str | None
    perturbation: str | None = None
    seed: str | None = None  # The seed's id; a seed has its own.
    solution: str | None = None
    # Where answers are words and scored as in DROP: JSON of the accepted answers, each a list of spans.
    accepted: str | None = None
    answer_type: str | None = None  # DROP's kind of answer, for the Skills page.
    skill: str | None = None
    terms: str | None = None
    digits: str | None = None
    graded_as: str | None = None  # The answer type, where it is neither a number nor has `accepted` spans.
    tolerance: str | None = None  # How far a right answer may be from the gold.
    language: str | None = None  # The stated language. If there is none, it is guessed from the question.
    instances: str | None = None  # The numbers of the instance sets that hold it, with spaces between.
    written_by: str | None = None  # The model that wrote a variant.
    solved_by: str | None = None  # The model whose solutions checked a variant's gold.

    @property
    def is_variant(self) -> bool:
        return self.perturbation not in (None, SEED)

    @property
    def foreign_language(self) -> str | None:
        """The question's language, stated or guessed. None stands for English."""
        language = self.language or _language_of(self.question)
        return None if not language or language.partition("_")[0] == ENGLISH else language

    @property
    def type_of_answer(self) -> str:
        return self.graded_as or ("span" if self.accepted else "number")

    @property
    def expected(self) -> Expected:
        """What the grader needs to know of this item."""
        return Expected(
            gold=self.gold,
            answer_type=self.type_of_answer,
            accepted=self.accepted,
            tolerance=self.tolerance,
            language=self.foreign_language,
            options=self._options() if self.graded_as == "choice" else (),
        )

    def _options(self) -> tuple[str, ...]:
        from gsmboard.grading.answer_types import choice  # It loads the grader, which reading a store does not need.

        return choice.options_in(self.question)

    @property
    def rules(self) -> str:
        """What the item is graded by, besides its gold. It is empty for an English number, so stored hashes hold."""
        stated = (self.graded_as, self.tolerance, None if self.language == ENGLISH else self.language)
        return f" {stated}" if any(stated) else ""


_language_of = lru_cache(maxsize=2**15)(language_of)  # Each of an item's samples and checks asks again.


def perturbations_of(items: Iterable[Item], stated: Sequence[Perturbation] = ()) -> tuple[Perturbation, ...]:
    return described(((item.perturbation or "", item.gold) for item in items if item.is_variant), stated)


@dataclass(frozen=True, eq=False)
class Benchmark:
    name: str
    hash: str
    origin: str  # The Hub revision or the file that it came from.
    items: tuple[Item, ...]
    perturbations: tuple[Perturbation, ...] = ()
    unchanged: int = 0  # Rows of its files that only repeat their seed, and so are not items.

    @classmethod
    def of(
        cls, name: str, origin: str, items: Iterable[Item], stated: Sequence[Perturbation] = (), unchanged: int = 0
    ) -> "Benchmark":
        """A benchmark whose hash depends on all that its scores do, in any order or file format."""
        items = tuple(items)
        perturbations = perturbations_of(items, stated)
        lines = [f"{item.id} {item.accepted or item.gold}{item.rules}" for item in items]
        regrouped = [each for each in perturbations if each.perspective != named(each.name).perspective]
        lines += [f"{each.name} in {each.perspective}" for each in regrouped]
        content_hash = hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()[:16]
        return cls(name, content_hash, origin, items, perturbations, unchanged)

    @classmethod
    def from_table(
        cls,
        name: str,
        content_hash: str,
        origin: str,
        table: pa.Table,
        stated: Sequence[Perturbation] = (),
        unchanged: int = 0,
    ) -> "Benchmark":
        absent = [None] * table.num_rows
        filled = {name for name in table.column_names if table[name].null_count < table.num_rows}
        columns = (table[field].to_pylist() if field in filled else absent for field in Item._fields)
        items = tuple(map(Item._make, zip(*columns, strict=True)))
        return cls(name, content_hash, origin, items, perturbations_of(items, stated), unchanged)

    def __reduce__(self) -> tuple[Any, ...]:
        """A benchmark goes to a worker as Parquet, and is unpacked there once however many jobs need it."""
        return _unpacked, (self.name, self.hash, self.origin, self._packed, self.perturbations, self.unchanged)

    @cached_property
    def _packed(self) -> bytes:
        return disk.parquet_bytes(self.to_table())

    def to_table(self) -> pa.Table:
        columns = zip(*self.items, strict=True)
        return pa.table([pa.array(column, pa.string()) for column in columns], names=Item._fields)

    @cached_property
    def by_id(self) -> dict[str, Item]:
        return {item.id: item for item in self.items}

    @cached_property
    def by_key(self) -> dict[str, list[Item]]:
        """The items that a question's key may mean. A variant can have the text of its seed or of another variant."""
        found: dict[str, list[Item]] = defaultdict(list)
        by_stem: dict[str, list[Item]] = defaultdict(list)
        for item in self.items:
            found[item.key].append(item)
            # Prompts join a passage to its question, or a question to its options, in many ways.
            if item.accepted and AFTER_PASSAGE in item.question:
                asked = question_key(item.question.rpartition(AFTER_PASSAGE)[2])
                passage = item.key.removesuffix(f"question{asked}")
                for joint in ("", "q"):
                    found[passage + joint + asked].append(item)
            elif item.graded_as == "choice" and BEFORE_OPTIONS in item.question:
                stem_text, _, options_text = item.question.rpartition(BEFORE_OPTIONS)
                stem, options = question_key(stem_text), question_key(options_text)
                for joint in ("", "choices", "answerchoices"):
                    found[stem + joint + options].append(item)
                by_stem[stem].append(item)
        # A file may keep the options apart. Variants that only reorder the options cannot be told by their stem.
        unique_stems = {stem: items for stem, items in by_stem.items() if len(items) == 1}
        return unique_stems | found

    @cached_property
    def answers_in_words(self) -> bool:
        return any(item.accepted for item in self.items)

    @cached_property
    def answer_type(self) -> str:
        """The type of answer to ask a model for: a number, unless some item takes another type."""
        if self.answers_in_words:
            return "span"
        return next((item.graded_as for item in self.items if item.graded_as), "number")

    @cached_property
    def variants(self) -> dict[str, list[Item]]:
        """Each seed's variants."""
        return grouped((item.seed, item) for item in self.items if item.is_variant and item.seed)

    @cached_property
    def pairs(self) -> int:
        return sum(map(len, self.variants.values()))

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.by_key)

    def contains(self, other: "Benchmark") -> bool:
        """Whether every item of `other` is here with the same gold and rules."""
        for item in other.items:
            mine = self.by_id.get(item.id)
            if mine is None or (mine.gold, mine.rules) != (item.gold, item.rules):
                return False
        return True

    def is_built_on_seeds_of(self, other: "Benchmark") -> bool:
        """Whether the two share seeds and no variant, as GSM-Hard and GSM8K do.

        Two versions of one benchmark share variants too.
        """
        shared = [self.by_id[item] for item in self.by_id.keys() & other.by_id.keys()]
        return bool(shared) and not any(item.is_variant for item in shared)

    def questions(self, without: Iterable[str] = ()) -> Iterator[dict[str, Any]]:
        """Rows of a results JSONL to fill in, leaving out the items named in `without`."""
        answered = set(without)
        for item in self.items:
            if item.id in answered:
                continue
            row = {"question": item.question, "response": ""}
            if item.perturbation:
                row["perturbation"] = item.perturbation
            if item.is_variant and item.seed:
                row["seed_question"] = self.by_id[item.seed].question
            yield row | {IF_BLANK: NOT_ASKED}


@lru_cache(maxsize=16)
def _unpacked(name: str, content_hash: str, origin: str, packed: bytes, *more: Any) -> Benchmark:
    return Benchmark.from_table(name, content_hash, origin, disk.read_table(packed), *more)
