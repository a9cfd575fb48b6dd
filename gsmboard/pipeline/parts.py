"""A file's records in parts, each of which belongs to one run."""

import os
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from gsmboard.benchmarks.items import Benchmark
from gsmboard.benchmarks.matching import question_key
from gsmboard.formats import Record, ResultsFile
from gsmboard.formats.failures import may_be_asked_again
from gsmboard.formats.grouping import grouped, overlapping
from gsmboard.formats.perturbation_names import SEED
from gsmboard.formats.records import RunKey, tidy
from gsmboard.formats.spool import Spooled
from gsmboard.pipeline import packing

_FEWEST_OF_A_BENCHMARK = 3  # Fewer of a file's questions may be in it by chance.
_LEAST_SHARE_KNOWN = 0.9

Checksums = NDArray[np.uint32]


def _checksums(texts: Iterable[str] = ()) -> Checksums:
    return np.unique(np.array([zlib.crc32(text.encode()) for text in texts], dtype=np.uint32))


@dataclass(eq=False)
class Part:
    """The records of one file that belong to one run. Grouping compares only checksums, as there may be many files."""

    file: ResultsFile  # Without its records, which are in its parts.
    key: RunKey
    places: NDArray[np.int64]  # Of its records in the file.
    records: list[Record] | bytes | Spooled  # They may be packed, and then wait on disk.
    number: int = 0  # In the order of reading.
    questions: Checksums = field(default_factory=_checksums)  # Without their prompts.
    texts: Checksums = field(default_factory=_checksums)  # Of the questions as they were asked.
    samples: Checksums = field(default_factory=_checksums)  # Of each whole response's question and number.
    responses: Checksums = field(default_factory=_checksums)  # The same, with the response.
    benchmarks: frozenset[str] = frozenset()  # Those that hold some of the questions.
    sides: frozenset[str] = frozenset()  # "seeds" and "variants", as far as the file or a benchmark says.

    @property
    def name(self) -> str:
        return self.file.name

    def loaded(self) -> list[Record]:
        if isinstance(self.records, list):
            return self.records
        return packing.unpacked(self.records.read() if isinstance(self.records, Spooled) else self.records)


def parts_of(file: ResultsFile, benchmarks: Sequence[Benchmark], alone: bool = False) -> list[Part]:
    """Moves the file's records into parts. A file that is given `alone` and holds one run needs no checksums."""
    records = file.records
    file.records, file.responses = [], len(records)
    places = grouped((record.run_key, at) for at, record in enumerate(records))
    families = _families(tuple(benchmarks))
    if alone and len(places) == 1 and not _may_mix(records, families):
        return [Part(file, _named(key, file), np.array(own), records) for key, own in places.items()]
    parts = []
    for key, own in places.items():
        known, unknown = _matched([records[at] for at in own], benchmarks)
        for chosen in _by_family(own, records, known, families):
            part = Part(file, _named(key, file), np.array(chosen), [records[at] for at in chosen])
            _describe(part, known, unknown, benchmarks, is_compared_with_files=not alone)
            parts.append(part)
    return parts


def _named(key: RunKey, file: ResultsFile) -> RunKey:
    return key._replace(model=key.model or file.stand_in_model)


@lru_cache(maxsize=8)
def _families(benchmarks: tuple[Benchmark, ...]) -> list[list[Benchmark]]:
    """The benchmarks in families that share questions, as GSM8K and GSM-Plus do."""
    return overlapping(benchmarks, lambda benchmark: benchmark.by_id)


def _may_mix(records: Sequence[Record], families: list[list[Benchmark]]) -> bool:
    """Whether a sample of the records has questions of several families."""
    if len(families) < 2:
        return False
    sample = records[:: len(records) // 100 + 1]
    matches = [_matched(sample, family) for family in families]
    return sum(bool(known) for known, _ in matches) > 1


def _is_variant(record: Record) -> bool:
    """Whether the record's file calls it a variant."""
    if record.perturbation:
        return record.perturbation != SEED
    return bool(record.seed_question) and record.seed_question != record.question


def _matched(records: Sequence[Record], benchmarks: Sequence[Benchmark]) -> tuple[dict[str, str], dict[str, str]]:
    """The keys of the texts that hold a benchmark's question, and the keys of the other texts."""
    known: dict[str, str] = {}
    unknown = {text: question_key(text) for text in {record.question for record in records}}
    variants = {record.question for record in records if _is_variant(record)}
    for benchmark in sorted(benchmarks, key=lambda benchmark: -len(benchmark.items)):
        for text, match in benchmark.matcher.match(unknown).items():
            # An unknown variant may hold its seed's text.
            if not (match.wrapped and text in variants) or any(item.is_variant for item in benchmark.by_key[match.key]):
                known[text] = match.key
                del unknown[text]
    return known, unknown


def _by_family(
    own: list[int], records: Sequence[Record], known: dict[str, str], families: list[list[Benchmark]]
) -> list[list[int]]:
    """The records' places, split by family of benchmarks. Records of no family stay with the largest family."""
    if sum(records[at].question in known for at in own) < _LEAST_SHARE_KNOWN * len(own):
        return [own]  # The records are a data set of their own, which shares some questions with benchmarks.
    family_of = {
        text: next(number for number, family in enumerate(families) if any(key in each.by_key for each in family))
        for text, key in known.items()
    }
    found = [number for number, size in Counter(family_of.values()).most_common() if size >= _FEWEST_OF_A_BENCHMARK]
    chosen: dict[int, list[int]] = defaultdict(list)
    for at in own:
        number = family_of.get(records[at].question)
        chosen[found.index(number) if number in found else 0].append(at)
    return list(chosen.values())


def _describe(
    part: Part,
    known: dict[str, str],
    unknown: dict[str, str],
    benchmarks: Sequence[Benchmark],
    is_compared_with_files: bool,
) -> None:
    """Fills in what grouping compares: the part's checksums, benchmarks and sides."""
    records = part.loaded()
    texts = {record.question for record in records}
    known_keys = {text: known[text] for text in texts if text in known}
    other_keys = {text: unknown[text] for text in texts if text not in known}
    if len(other_keys) > 2 and records[0].row_number is None:
        other_keys = _without_prompt(other_keys)
    keys = known_keys | other_keys
    # A file that answers another file's failures completes that file.
    part.questions = _checksums(keys[record.question] for record in records if not record.failed)
    part.texts = _checksums(texts)
    if is_compared_with_files:
        whole = [record for record in records if not may_be_asked_again(record)]
        part.samples = _checksums(f"{keys[record.question]} {record.sample}" for record in whole)
        part.responses = _checksums(
            f"{keys[record.question]} {record.sample} {tidy(record.response) or record.correct}" for record in whole
        )
    held = set(known_keys.values())
    holders = [benchmark for benchmark in benchmarks if not held.isdisjoint(benchmark.by_key)]
    part.benchmarks = frozenset(benchmark.name for benchmark in holders)

    variants = {key for key in held if any(item.is_variant for each in holders for item in each.by_key.get(key, ()))}
    sides = Counter({"seeds": len(held - variants), "variants": len(variants)})
    for record in records:
        if record.perturbation:
            sides["variants" if _is_variant(record) else "seeds"] += 1
        elif record.question in other_keys and _is_variant(record):
            sides["variants"] += 1
    # A small side does not count, since a few variants read like their seeds, and some are unchanged.
    part.sides = frozenset(side for side, size in sides.items() if size > 0.05 * sides.total())


def _without_prompt(keys: dict[str, str]) -> dict[str, str]:
    """The keys without the start and the end that they all share, since prompts differ from file to file."""
    head = len(common_start(list(keys.values())))
    tail = len(common_start([key[::-1] for key in keys.values()]))
    return {text: key[head : len(key) - tail] for text, key in keys.items()}


def common_start(texts: list[str]) -> str:
    return os.path.commonprefix(texts)  # noqa: RUF071 - these are texts, not paths
