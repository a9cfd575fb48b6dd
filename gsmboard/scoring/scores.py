"""From aligned records to a run's scores: a row for each item, sample and grader."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from gsmboard.benchmarks.items import Item
from gsmboard.formats import Record
from gsmboard.formats.failures import failure_of
from gsmboard.formats.grouping import grouped
from gsmboard.formats.records import tidy
from gsmboard.grading import Verdict
from gsmboard.grading.extract.unmarked_answers import CUT_OFF
from gsmboard.progress import Progress
from gsmboard.scoring import echo
from gsmboard.scoring.alignment import Alignment
from gsmboard.scoring.retries import without_replaced
from gsmboard.scoring.schema import NEARLY_ALL, SAMPLE_COLUMNS, SCHEMA, VERDICT_COLUMNS
from gsmboard.scoring.seed_gold import differing_seed_golds, gives_seed_gold
from gsmboard.scoring.verdicts import Job, Verdicts, grade_batch, is_unknown
from gsmboard.terms import UNKNOWN

FILES_VERDICT = "the file's verdict"  # The rule of a row that has no response to check.
_FEWEST_ITEMS_TO_JUDGE_COPIES = 20  # A few short answers may agree by chance.

# Grades batches in order, here or on several cores.
MapBatches = Callable[[Iterable[list[Job]]], Iterable[list[Verdicts]]]
_BATCH_RESPONSES, _BATCH_CHARACTERS = 500, 2_000_000
_BATCH_EXPRESSIONS = 20  # Each may take seconds, and a server checks its deadline between batches.


class _Sample(NamedTuple):
    evidence_row: int  # Its record's index.
    item: Item
    pair_tag: str
    number: int  # Among the item's samples, from 0.


class _Loaded(NamedTuple):
    """A sample whose response has been read, which in a large file is on disk."""

    sample: _Sample
    text: str | None  # None if there is nothing to grade.
    failure: str | None
    start: int  # Where the model's own text starts.


class Scores(NamedTuple):
    table: pa.Table
    repeated: set[int]  # Records that only repeat another.
    replaced: set[int]  # Failures, blanks and cut-offs whose question was answered again.
    has_copies: bool  # Nearly every item's samples are one text, so only the first counts.
    with_prompt: bool  # The responses begin with their prompt.


Scorer = Callable[[str, Sequence[Record], Alignment], Scores]  # `score`, with its other arguments filled in.


def score(
    run_id: str,
    records: Sequence[Record],
    alignment: Alignment,
    progress: Progress | None = None,
    map_batches: MapBatches | None = None,
) -> Scores:
    samples = _distinct_samples(records, alignment)
    has_copies = _are_copies(samples, records)
    if has_copies:
        samples = [sample for sample in samples if sample.number == 0]
    with_prompt = _begin_with_prompt(samples, records)
    under_way: deque[list[_Loaded]] = deque()  # The batches whose verdicts have not come back yet.

    def jobs() -> Iterator[list[Job]]:
        for batch in _batches(samples, records, with_prompt):
            under_way.append(batch)
            yield [
                (text, start, records[sample.evidence_row].finish_reason, sample.item.expected)
                for sample, text, _, start in batch
                if text is not None
            ]

    rows = _Rows(run_id, records, alignment)
    graded_batches = map_batches(jobs()) if map_batches else map(grade_batch, jobs())
    done = 0
    for verdicts in graded_batches:
        batch = under_way.popleft()
        rows.add(batch, iter(verdicts))
        done += len(batch)
        if progress:
            progress(done, len(samples))
    tables, replaced = without_replaced(pa.concat_tables(rows.default), pa.concat_tables(rows.paper), records)
    repeated = {index for index, _ in alignment.answers} - {sample.evidence_row for sample in samples}
    return Scores(pa.concat_tables(tables), repeated, replaced, has_copies, with_prompt)


class _Rows:
    """Both graders' rows of the scores, as a table for each batch."""

    def __init__(self, run_id: str, records: Sequence[Record], alignment: Alignment) -> None:
        self._run_id, self._records = run_id, records
        self._whole_families = alignment.whole_families()
        self._perturbations = {each.name: each for each in alignment.perturbations}
        self._seed_golds = differing_seed_golds(alignment)
        # Some files mark the responses that were cut off, and say nothing of the others.
        self._marks_only_cut_offs = {record.finish_reason for record in records} == {"length", None}
        self.default, self.paper = [SCHEMA.empty_table()], [SCHEMA.empty_table()]

    def add(self, batch: list[_Loaded], verdicts: Iterator[Verdicts]) -> None:
        """`verdicts` has an entry for each sample that has a text."""
        sample_rows, default_rows, paper_rows = [], [], []
        for loaded in batch:
            record = self._records[loaded.sample.evidence_row]
            seems_cut_off = False
            if loaded.failure:
                default = paper = _unknown(loaded.failure)
            elif loaded.text is None:
                default = paper = (float(bool(record.correct)), None, None, None, FILES_VERDICT, None, None, None)
            else:
                verdict, papers_verdict, f1 = next(verdicts)
                seed_gold = self._seed_golds.get(loaded.sample.item.id)
                default, paper = _columns(verdict, f1, seed_gold), _columns(papers_verdict, f1, seed_gold)
                seems_cut_off = verdict.rule == CUT_OFF.rule
            sample_rows.append(self._sample_row(loaded, record, self._is_cut_off(record, seems_cut_off)))
            default_rows.append(("default", *default))
            paper_rows.append(("paper", *paper))
        shared = _arrays(sample_rows, SAMPLE_COLUMNS)
        self.default.append(pa.table(shared + _arrays(default_rows, VERDICT_COLUMNS), schema=SCHEMA))
        self.paper.append(pa.table(shared + _arrays(paper_rows, VERDICT_COLUMNS), schema=SCHEMA))

    def _is_cut_off(self, record: Record, seems_cut_off: bool) -> bool | None:
        """The file's word counts first. A response that seems whole may still have been cut off."""
        if record.finish_reason:
            return record.finish_reason == "length"
        if seems_cut_off:
            return True
        return False if self._marks_only_cut_offs else None

    def _sample_row(self, loaded: _Loaded, record: Record, is_cut_off: bool | None) -> tuple[Any, ...]:
        """The values of `SAMPLE_COLUMNS`, in order."""
        sample, item, steps = loaded.sample, loaded.sample.item, record.step_rewards
        perturbation = self._perturbations.get(item.perturbation or "")
        return (
            self._run_id,
            item.id,
            item.seed,
            item.perturbation,
            perturbation.perspective if perturbation else None,
            perturbation.unanswerable if perturbation else False,
            sample.pair_tag,
            item.seed in self._whole_families,
            sample.number,
            item.gold,
            sample.evidence_row,
            None if record.response is None or loaded.failure else len(record.response) - loaded.start,
            record.reward,
            steps[-1] if steps else None,
            min(steps) if steps else None,
            math.prod(steps) if steps else None,
            record.first_error_step,
            is_cut_off,
            record.tokens,
            item.id in self._seed_golds,
        )


def _begin_with_prompt(samples: Sequence[_Sample], records: Sequence[Record]) -> bool:
    """Judged by up to 50 of the responses."""
    asked = []
    for sample in samples[:: len(samples) // 50 + 1]:
        record = records[sample.evidence_row]
        if not failure_of(record) and record.response:
            asked.append((sample.item.question, record.response))
    return echo.repeat_the_prompt(asked)


def _batches(samples: Sequence[_Sample], records: Sequence[Record], with_prompt: bool) -> Iterator[list[_Loaded]]:
    """The samples a few at a time, since a large file's texts do not fit in memory."""
    batch, characters = [], 0
    for at, sample in enumerate(samples, start=1):
        record = records[sample.evidence_row]
        failure = failure_of(record)
        text = None if failure or sample.item.gold is None else record.response
        start = echo.prompt_end(sample.item.question, text) if with_prompt and text else 0
        batch.append(_Loaded(sample, text, failure, start))
        characters += len(text or "")
        size = _BATCH_EXPRESSIONS if sample.item.graded_as == "latex" else _BATCH_RESPONSES
        if len(batch) >= size or characters > _BATCH_CHARACTERS or at == len(samples):
            yield batch
            batch, characters = [], 0


def _distinct_samples(records: Sequence[Record], alignment: Alignment) -> list[_Sample]:
    """A response that is repeated for an item counts once."""
    tags = grouped((item.id, records[index].pair_tag) for index, item in alignment.answers if item.is_variant)
    # A variant with several tags has no one seed result of its own, so its family's results become samples.
    pooled = {alignment.items[item].seed for item, found in tags.items() if len(set(found)) > 1}

    seen = set()
    counts: Counter[tuple[str, str]] = Counter()
    distinct = []
    for index, item in sorted(alignment.answers, key=lambda answer: records[answer[0]].sample):
        record = records[index]
        tag = "" if item.seed in pooled else record.pair_tag or ""
        text = record.response
        content = (record.correct, record.first_error_step) if text is None else tidy(text)
        identity = hash((item.id, tag, record.sample, content))
        if identity in seen:
            continue
        seen.add(identity)
        distinct.append(_Sample(index, item, tag, counts[item.id, tag]))
        counts[item.id, tag] += 1
    return distinct


def _are_copies(samples: Sequence[_Sample], records: Sequence[Record]) -> bool:
    """Whether nearly every item has one text several times, as at temperature 0 or from one random seed."""
    items = sum(sample.number == 0 for sample in samples)
    if items < _FEWEST_ITEMS_TO_JUDGE_COPIES or len(samples) < (1 + NEARLY_ALL) * items:
        return False
    texts: dict[tuple[str, str], list[int]] = defaultdict(list)
    for index, item, tag, _ in samples:
        if text := tidy(records[index].response):
            texts[item.id, tag].append(hash(text))
    return sum(len(own) > 1 and len(set(own)) == 1 for own in texts.values()) >= NEARLY_ALL * items


def _columns(verdict: Verdict, f1: float | None, seed_gold: str | None) -> tuple[Any, ...]:
    if is_unknown(verdict):
        return _unknown(verdict.rule)
    span_start, span_end = verdict.span or (None, None)
    is_seed_gold = gives_seed_gold(verdict, seed_gold)
    return float(verdict.correct), f1, verdict.answer, verdict.outcome, verdict.rule, span_start, span_end, is_seed_gold


def _unknown(cause: str) -> tuple[Any, ...]:
    return None, None, None, UNKNOWN, cause, None, None, None


def _arrays(rows: list[tuple[Any, ...]], columns: list[tuple[str, pa.DataType]]) -> list[pa.Array]:
    return [pa.array([row[at] for row in rows], kind) for at, (_, kind) in enumerate(columns)]
