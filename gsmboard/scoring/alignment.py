"""Which benchmark a run belongs to, and which item each of its records answers."""

import heapq
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache

from gsmboard.benchmarks.items import Benchmark, Item, perturbations_of
from gsmboard.benchmarks.matching import Matcher, item_id, question_key
from gsmboard.benchmarks.perturbations import Perturbation
from gsmboard.benchmarks.registry import BUILT_IN, is_a_revision
from gsmboard.formats import Record
from gsmboard.formats.grouping import grouped
from gsmboard.formats.perturbation_names import SEED, UNSPECIFIED
from gsmboard.grading import canonical_gold
from gsmboard.grading.answer_types import choice, latex
from gsmboard.grading.answer_types.by_type import likely_type
from gsmboard.grading.compare import symbolic

NOT_A_NUMBER = "the gold is not a number"
NEEDS_MATH_VERIFY = "the gold is LaTeX, and Math-Verify is not installed"

_DRESSED_GOLD = re.compile(r"[#\s]*(\S+)(?: [A-Za-z]{2,20}(?: [a-z]{2,20})?| \([A-Za-z /]{1,40}\))?\.?")
_SAMPLE = 200  # Questions.
_LONGEST_EXPRESSION = 200  # Characters.
_FEWEST_PAIRS = 3  # Benchmarks borrow from each other, so a file may hold fewer by chance.
_LEAST_SHARE_KNOWN = 0.9
_LEAST_SHARE_MATCHED = 0.1  # Below this, a benchmark shares a few questions with the file by chance.


@lru_cache(maxsize=4096)
def own_gold(text: str | None) -> str | None:
    """A file's gold as a number or None, also where it is written as `# 18` or `9 (apples)`."""
    if not text:
        return text
    if gold := canonical_gold(text):
        return gold
    dressed = _DRESSED_GOLD.fullmatch(text)
    return canonical_gold(dressed[1]) if dressed else None


def _gold_of_type(text: str | None, answer_type: str) -> str | None:
    if answer_type == "number" or text in (None, "None"):
        return own_gold(text)
    gold = choice.gold_in(text or "") if answer_type == "choice" else latex.gold_in(text or "")
    return gold if gold and len(gold) <= _LONGEST_EXPRESSION else None


@dataclass
class Alignment:
    """Records aligned to a benchmark's items, or, with no benchmark, to the items that they describe themselves."""

    benchmark: Benchmark | None
    answers: list[tuple[int, Item]] = field(default_factory=list)  # A record's index, and an item that it answers.
    left_out: Counter[str] = field(default_factory=Counter)

    @cached_property
    def items(self) -> dict[str, Item]:
        return {item.id: item for _, item in self.answers}

    @cached_property
    def matched(self) -> int:
        return len({index for index, _ in self.answers})

    @cached_property
    def variants(self) -> int:
        return sum(item.is_variant for item in self.items.values())

    @cached_property
    def pairs(self) -> int:
        return sum(item.is_variant and item.seed in self.items for item in self.items.values())

    @property
    def perturbations(self) -> tuple[Perturbation, ...]:
        return self.benchmark.perturbations if self.benchmark else perturbations_of(self.items.values())

    @property
    def coverage(self) -> float | None:
        """The share of the benchmark's pairs that was answered, or of its items if it has no pairs."""
        if self.benchmark is None:
            return None
        if self.benchmark.pairs:
            return self.pairs / self.benchmark.pairs
        return len(self.items) / len(self.benchmark.items)

    def whole_families(self) -> set[str]:
        """The seeds that were answered together with all of their variants."""
        if self.benchmark:
            families = self.benchmark.variants.items()
            answered = (seed for seed, variants in families if all(item.id in self.items for item in variants))
            return {seed for seed in answered if seed in self.items}
        kinds = grouped((item.seed, item.perturbation) for item in self.items.values() if item.seed)
        every_kind = {kind for found in kinds.values() for kind in found} | {SEED}
        return {seed for seed, found in kinds.items() if set(found) == every_kind}


def _fit(alignment: Alignment) -> tuple[int, int, bool, bool]:
    """A key that is larger for a better fit. Seeds alone belong to GSM8K, and not to a benchmark built on it."""
    is_plain = alignment.benchmark is not None and not alignment.benchmark.pairs
    return alignment.pairs, alignment.matched, bool(alignment.variants), is_plain


def _may_be_meant(alignment: Alignment) -> bool:
    """A revision counts only if it is nearly all answered: any few of GSM8K's questions may be in GSM8K-Platinum."""
    is_whole = (alignment.coverage or 0) >= _LEAST_SHARE_KNOWN
    return is_whole or not (alignment.benchmark and is_a_revision(alignment.benchmark))


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode())


class Aligner:
    """Aligns one run's records, working out each question's key once for all benchmarks."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.records = records
        self._keys = {text: question_key(text) for text in dict.fromkeys(record.question for record in records)}
        self._seed_key = cache(question_key)
        self._alignments: dict[Benchmark, Alignment] = {}

    def best(self, benchmarks: Iterable[Benchmark]) -> Alignment:
        """Aligns to the benchmark with most pairs, then most rows, then fewest items; or to the file's own gold."""
        ranked = sorted(benchmarks, key=lambda benchmark: (len(benchmark.items), benchmark.name not in BUILT_IN))
        for tried in (self._likely(ranked), ranked):
            best = max(filter(_may_be_meant, map(self.on, tried)), key=_fit, default=Alignment(None))
            if best.matched == len(self.records) and best.pairs:
                return best
        own = self.on_own_gold()
        if not best.matched or best.matched < _LEAST_SHARE_MATCHED * own.matched:
            return own
        # A subset is never chosen silently: the rows that no benchmark holds may be the hard ones.
        is_subset = own.matched > best.matched and len(self.known()) < _LEAST_SHARE_KNOWN * len(self.records)
        if is_subset:
            return best if best.pairs >= max(_FEWEST_PAIRS, own.pairs) else own
        return own if own.pairs and not best.pairs else best

    def _likely(self, benchmarks: list[Benchmark]) -> list[Benchmark]:
        """The benchmarks that hold much of a sample. Looking for every question in every benchmark takes seconds."""
        if len(self._keys) < 3 * _SAMPLE:
            return benchmarks
        sample = {text: self._keys[text] for text in heapq.nsmallest(_SAMPLE, self._keys, key=_checksum)}
        held = [len(benchmark.matcher.match(sample)) for benchmark in benchmarks]
        return [benchmark for benchmark, count in zip(benchmarks, held, strict=True) if 2 * count >= max(held)]

    def tried(self) -> list[Alignment]:
        return list(self._alignments.values())

    def known(self) -> set[int]:
        """The records that any of the benchmarks tried so far holds."""
        return {index for alignment in self._alignments.values() for index, _ in alignment.answers}

    def on(self, benchmark: Benchmark) -> Alignment:
        if benchmark in self._alignments:
            return self._alignments[benchmark]
        alignment = self._alignments[benchmark] = Alignment(benchmark)
        matches = benchmark.matcher.match(self._keys)
        for index, record in enumerate(self.records):
            match = matches.get(record.question)
            items = benchmark.by_key[match.key] if match else []
            if match and match.wrapped and record.perturbation not in (None, SEED):
                items = [item for item in items if item.is_variant]  # An unknown variant may hold its seed's text.
            if not items:
                alignment.left_out[f"not in {benchmark.name}"] += 1
            alignment.answers += [(index, item) for item in self._narrowed(items, record)]
        return alignment

    def _narrowed(self, items: list[Item], record: Record) -> list[Item]:
        """The items with one text that the record means. A record that does not say which answers them all."""
        if len(items) < 2:
            return items
        words = record.question.split()
        seed = item_id(self._seed_key(record.seed_question)) if record.seed_question else record.seed_question
        items = [item for item in items if item.perturbation == record.perturbation] or items
        items = [item for item in items if item.seed == seed] or items
        if same := [item for item in items if item.question.split() == words]:
            return same
        # Inside a prompt, a sign that the key leaves out may be all that tells a variant from its seed.
        asked = " ".join(words)
        texts = [" ".join(item.question.split()) for item in items]
        longest = max({text for text in texts if text in asked}, key=len, default=None)
        return [item for item, text in zip(items, texts, strict=True) if text == longest] or items

    def on_own_gold(self) -> Alignment:
        """Aligns to items that are made from the records' own questions, golds and perturbations."""
        alignment = Alignment(None)
        seeds = {self._seed_key(record.seed_question) for record in self.records if record.seed_question}
        maybe_seeds = {record.question for record in self.records if record.perturbation in (None, SEED)}
        seed_matches = Matcher(seeds).match({text: self._keys[text] for text in maybe_seeds})
        answer_type = likely_type(record.gold or "" for record in self.records)
        unfit = NOT_A_NUMBER  # Why a row with a gold is left out.
        if answer_type == "latex" and not symbolic.is_installed():
            answer_type, unfit = "number", NEEDS_MATH_VERIFY
        graded_as = None if answer_type == "number" else answer_type
        has_golds = any(record.gold for record in self.records)
        called_seeds = {self._keys[record.question] for record in self.records if record.perturbation == SEED}
        for index, record in enumerate(self.records):
            gold = _gold_of_type(record.gold, answer_type)
            is_judged = record.response is None or (record.correct is not None and not has_golds)
            if gold is None and not is_judged:
                alignment.left_out["no gold" if record.gold is None else unfit] += 1
                continue
            key, perturbation = self._keys[record.question], record.perturbation
            seed_key = self._seed_key(record.seed_question) if record.seed_question else None
            if seed_key is None and perturbation and key in called_seeds:
                seed_key = key  # The file gives a variant under its seed's text.
            elif seed_key is None and key in seeds:
                perturbation = SEED  # Other rows name it as their seed, whatever the file calls its perturbation.
            match = seed_matches.get(record.question)
            if perturbation is None and seed_key not in (None, key):
                perturbation = UNSPECIFIED
            if perturbation == SEED or (perturbation is None and match):
                identifier = item_id(match.key if match else key)
                item = Item(identifier, key, record.question, gold, SEED, identifier)
            else:
                seed = item_id(seed_key) if seed_key else None
                item = Item(item_id(key, perturbation, seed), key, record.question, gold, perturbation, seed)
            alignment.answers.append((index, item._replace(graded_as=graded_as) if graded_as else item))
        return alignment
