"""What grading found in a run, counted for its report and for the checks on its reading."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gsmboard.benchmarks.items import Item
from gsmboard.formats import Record
from gsmboard.formats.records import tidy
from gsmboard.grading import grade
from gsmboard.scoring.alignment import Alignment, own_gold
from gsmboard.scoring.schema import NEARLY_ALL
from gsmboard.scoring.scores import FILES_VERDICT, Scores


@dataclass
class Tally:
    counted: set[int] = field(default_factory=set)  # The records that have a row in the scores.
    samples: int = 0  # How many samples nearly all items have.
    items_with_more_samples: int = 0
    taken_from_file: int = 0  # Verdicts that came without a response, or without a gold to check it by.
    gold_differences: int = 0
    right: int = 0
    file_verdicts: int = 0
    overturned_to_right: int = 0
    overturned_to_wrong: int = 0
    copies_of_solution: int = 0
    outcomes: Counter[str] = field(default_factory=Counter)
    file_answers: int = 0
    # Records whose verdict or extracted answer in the file differs from ours, each with our answer.
    differing: dict[str, list[tuple[int, str | None]]] = field(default_factory=lambda: defaultdict(list))
    unanswered: Counter[str] = field(default_factory=Counter)  # By the rule that says why.
    unknown: Counter[str] = field(default_factory=Counter)  # Verdicts, by their cause.
    cut_off: set[int] = field(default_factory=set)  # The records that hit the token limit.
    wrong_and_cut_off: int = 0
    missed_abstentions: set[str] = field(default_factory=set)  # Unanswerable items with a response graded as wrong.


class _Row(NamedTuple):
    """The columns of the scores that are counted."""

    item: str
    pair_tag: str
    evidence_row: int
    score: float | None
    answer: str | None
    outcome: str
    rule: str
    cut_off: bool | None


def tally_of(scores: Scores, records: Sequence[Record], alignment: Alignment) -> Tally:
    tally, sizes = Tally(), Counter[tuple[str, str]]()
    default = scores.table.slice(0, scores.table.num_rows // 2)  # The paper's grader has the second half.
    for batch in default.to_batches():
        for row in map(_Row, *(batch[name].to_pylist() for name in _Row._fields)):
            sizes[row.item, row.pair_tag] += 1
            _count(tally, row, records[row.evidence_row], alignment.items[row.item])
    if sizes:
        largest_first = sorted(sizes.values(), reverse=True)
        tally.samples = largest_first[math.ceil(NEARLY_ALL * len(sizes)) - 1]
    tally.items_with_more_samples = sum(size > tally.samples for size in sizes.values())
    return tally


def _count(tally: Tally, row: _Row, record: Record, item: Item) -> None:
    tally.counted.add(row.evidence_row)
    if row.score is None:
        tally.unknown[row.rule] += 1
        return
    is_right = row.score == 1
    tally.right += is_right
    if row.cut_off:
        tally.cut_off.add(row.evidence_row)
        tally.wrong_and_cut_off += not is_right
    if row.rule == FILES_VERDICT:
        tally.taken_from_file += 1
        return
    tally.outcomes[row.outcome] += 1
    if item.gold == "None" and not is_right:
        tally.missed_abstentions.add(item.id)
    if row.outcome == "no_answer":
        tally.unanswered[row.rule] += 1
    if item.solution and record.finish_reason is None and tidy(record.response) == tidy(item.solution):
        tally.copies_of_solution += 1
    _check_verdict(tally, row, record, is_right)
    if not (item.accepted or item.graded_as):
        _check_numbers(tally, row, record, item, is_right)
    tally.file_answers += record.extracted is not None


def _check_verdict(tally: Tally, row: _Row, record: Record, is_right: bool) -> None:
    theirs = record.likely_correct if record.correct is None else record.correct
    if theirs is None:
        return
    tally.file_verdicts += 1
    if theirs != is_right:
        tally.overturned_to_right += is_right
        tally.overturned_to_wrong += theirs
        tally.differing["verdict"].append((row.evidence_row, row.answer))


def _check_numbers(tally: Tally, row: _Row, record: Record, item: Item, is_right: bool) -> None:
    if record.gold not in (None, item.gold) and own_gold(record.gold) != item.gold:
        tally.gold_differences += 1
    extracted = own_gold(record.extracted)
    if extracted is None or extracted in ("None", row.answer):
        return
    # A different answer matters only if it changes the verdict.
    if grade(extracted, own_gold(item.gold) or "None").correct != is_right:
        tally.differing["extracted answer"].append((row.evidence_row, row.answer))
