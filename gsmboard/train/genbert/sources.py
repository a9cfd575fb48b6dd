"""What GenBERT learns from. A step's data depends on its number alone, so a job resumes at once and holds none."""

import codecs
import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from random import Random
from typing import Protocol

from gsmboard.benchmarks.items import Item
from gsmboard.benchmarks.matching import question_key
from gsmboard.errors import InputError
from gsmboard.generate.numeric import SKILLS, numeric_rows
from gsmboard.generate.passages import passage_entries
from gsmboard.train.genbert.examples import Example
from gsmboard.train.genbert.recipe import Recipe

_BYTES_A_TOKEN = 8  # More than enough.
_BYTES_CHECKED = 2**20


class ExampleSource(Protocol):
    def __len__(self) -> int:
        """The batches in one pass."""

    def examples(self, step: int) -> list[Example]: ...


def held_out_keys(items: Iterable[Item]) -> frozenset[str]:
    """What generated data must avoid: each item's passage, whatever is asked about it, or else its question."""
    return frozenset(_key(Example.of_text(item.question)) for item in items)


def generated(recipe: Recipe, held_out: frozenset[str]) -> list[ExampleSource]:
    common = recipe.batch_size, recipe.random_seed, held_out
    level = "easy" if set(recipe.difficulties) == {"easy"} else "hard"
    kinds = {
        "numeric": Generated(recipe.numeric, *common, level=level),
        "passages": Generated(recipe.passages, *common, recipe.difficulties),
    }
    return [source for kind, source in kinds.items() if recipe.generated in (kind, "both")]


def _key(example: Example) -> str:
    return question_key(example.passage or example.question)


@dataclass(frozen=True)
class Generated:
    """Numeric exercises, or with `difficulties`, questions on passages. Past `count`, they come round again."""

    count: int
    batch_size: int
    random_seed: int
    held_out: frozenset[str]
    difficulties: Sequence[str] = ()
    level: str = "hard"  # The exercises' difficulty.

    def __len__(self) -> int:
        return math.ceil(self.count / self.batch_size)

    def examples(self, step: int) -> list[Example]:
        number = step % len(self)
        # A scrambled seed will not be one that somebody chose for a benchmark.
        seed = Random(f"{self.random_seed} {number}").getrandbits(64)
        drawn = self._passages(number, seed) if self.difficulties else self._numeric(number, seed)
        return list(islice((each for each in drawn if _key(each) not in self.held_out), self.batch_size))

    def _numeric(self, number: int, seed: int) -> Iterator[Example]:
        first_skill = (
            number * self.batch_size % len(SKILLS)
        )  # Otherwise small batches would never reach the last skills.
        for row in islice(numeric_rows(sys.maxsize, seed, self.level), first_skill, None):
            yield Example.of_text(row["question"], row["answer"])

    def _passages(self, number: int, seed: int) -> Iterator[Example]:
        difficulty = self.difficulties[number % len(self.difficulties)]
        for _, entry in passage_entries(sys.maxsize, seed, difficulty):
            for pair in entry["qa_pairs"]:
                answer = pair["answer"]["number"] or pair["answer"]["spans"][0]
                yield Example(pair["question"], entry["passage"], (answer,))


@dataclass(frozen=True)
class Listed:
    """A file's questions, in a new order for each pass."""

    listed: Sequence[Example]
    batch_size: int
    random_seed: int

    def __len__(self) -> int:
        return math.ceil(len(self.listed) / self.batch_size)

    def examples(self, step: int) -> list[Example]:
        epoch, number = divmod(step, len(self))
        order = _order(len(self.listed), f"{self.random_seed} {epoch}")
        return [self.listed[at] for at in order[number * self.batch_size : (number + 1) * self.batch_size]]


@lru_cache(maxsize=2)
def _order(count: int, seed: str) -> list[int]:
    return Random(seed).sample(range(count), count)


class TextFile:
    """Stretches from random places in a text of any size, for masked language modelling."""

    def __init__(self, path: Path) -> None:
        self.path, self.size = path, path.stat().st_size
        with path.open("rb") as file:
            start = file.read(_BYTES_CHECKED)
        remedy = "Give --mlm-text a plain text in UTF-8, not compressed."
        try:
            text = codecs.getincrementaldecoder("utf-8-sig")().decode(start)
        except UnicodeDecodeError as error:
            line = start.count(b"\n", 0, error.start) + 1
            raise InputError(str(path), "this is not UTF-8 text", remedy, line) from None
        if not text.strip():
            raise InputError(str(path), "the file has no text", remedy, 1)
        if "\0" in text:
            raise InputError(str(path), "this is not UTF-8 text", remedy, 1)

    def stretches(self, count: int, tokens: int, random: Random) -> Iterator[str]:
        length = tokens * _BYTES_A_TOKEN
        with self.path.open("rb") as file:
            for _ in range(count):
                start = file.seek(random.randint(0, max(0, self.size - length // 2)))
                words = file.read(length).decode("utf-8-sig", "ignore").split()
                yield " ".join(words[1:] if start and len(words) > 1 else words)  # The first may be half a word.
