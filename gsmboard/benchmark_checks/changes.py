"""How a variant differs from its seed."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import Match, SequenceMatcher
from fractions import Fraction
from functools import cached_property, lru_cache

from gsmboard.benchmark_checks.quantities import Quantity, quantities, tokens
from gsmboard.benchmarks.items import Item
from gsmboard.grading import canonical_gold

_MAX_TOKENS = 1000  # Comparing them takes quadratic time at worst.
_ANY_NUMBER = "#"
_STEM_LENGTH = 4
_COMMON_STEMS = {
    "many",
    "much",
    "does",
    "have",
    "each",
    "what",
    "then",
    "that",
    "with",
    "than",
    "more",
    "ther",
    "they",
    "tota",
}


@dataclass(frozen=True)
class Change:
    seed: Item
    variant: Item

    @cached_property
    def is_readable(self) -> bool:
        """Whether the numbers and words can be compared. Both questions must be English, and not too long."""
        items = self.seed, self.variant
        return all(item.foreign_language is None and len(tokens(item.question)) <= _MAX_TOKENS for item in items)

    @cached_property
    def old(self) -> list[Quantity]:
        return quantities(self.seed.question)

    @cached_property
    def new(self) -> list[Quantity]:
        return quantities(self.variant.question)

    @cached_property
    def added(self) -> list[Quantity]:
        """The variant's numbers beyond the seed's, in any spelling."""
        return _beyond(self.new, self.old)

    @cached_property
    def lost(self) -> list[Quantity]:
        return _beyond(self.old, self.new)

    @cached_property
    def aligned(self) -> list[tuple[Quantity, Quantity]]:
        """The pairs of numbers that stand in the same place in both questions, changed or not."""
        before, after = tokens(self.seed.question), tokens(self.variant.question)
        pairs = []
        for block in self._blocks:
            for offset in range(block.size):
                old, new = before[block.a + offset], after[block.b + offset]
                if isinstance(old, Quantity) and isinstance(new, Quantity):
                    pairs.append((old, new))
        return pairs

    @cached_property
    def replaced(self) -> list[tuple[Quantity, Quantity]]:
        return [(old, new) for old, new in self.aligned if old.value != new.value]

    @property
    def words_added(self) -> int:
        return len(tokens(self.variant.question)) - self._words_kept

    @property
    def words_lost(self) -> int:
        return len(tokens(self.seed.question)) - self._words_kept

    @property
    def share_kept(self) -> float:
        """The share of the longer question's words that both questions have."""
        longer = self._words_kept + max(self.words_added, self.words_lost)
        return self._words_kept / max(1, longer)

    @property
    def share_of_topic(self) -> float:
        """The share of the seed's longer words that the variant has, in any order and with any ending."""
        before = _topic_stems(self.seed.question)
        after = _topic_stems(self.variant.question)
        return len(before & after) / len(before) if before else 1

    @cached_property
    def _words_kept(self) -> int:
        return sum(block.size for block in self._blocks)

    @cached_property
    def _blocks(self) -> list[Match]:
        """The runs of tokens that both questions have. Any number matches any other."""
        before, after = _as_aligned(self.seed.question), _as_aligned(self.variant.question)
        if before == after:
            return [Match(0, 0, len(before))]
        return SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()


def gold_value(item: Item) -> Fraction | None:
    """The item's gold as a number, or None if it is not a number."""
    return number_in(item.gold or "") if item.type_of_answer == "number" else None


@lru_cache(maxsize=256)
def number_in(gold: str) -> Fraction | None:
    number = canonical_gold(gold)
    return None if number is None or number == "None" else Fraction(number)


@lru_cache(maxsize=16)
def _topic_stems(question: str) -> set[str]:
    words = [token for token in tokens(question) if isinstance(token, str)]
    return {word[:_STEM_LENGTH] for word in words if len(word) >= _STEM_LENGTH} - _COMMON_STEMS


@lru_cache(maxsize=16)
def _as_aligned(question: str) -> list[str]:
    """Plurals are dropped, since a changed number may need one."""
    return [token.removesuffix("s") if isinstance(token, str) else _ANY_NUMBER for token in tokens(question)]


def _beyond(numbers: Sequence[Quantity], others: Sequence[Quantity]) -> list[Quantity]:
    """The numbers that have no equal in `others`. Each of `others` pairs once, preferably with its own spelling."""
    unmatched = list(others)
    left = []
    for number in numbers:
        equal = [other for other in unmatched if other.may_equal(number)]
        if equal:
            same_spelling = [other for other in equal if other.text == number.text]
            unmatched.remove(same_spelling[0] if same_spelling else equal[0])
        else:
            left.append(number)
    return left
