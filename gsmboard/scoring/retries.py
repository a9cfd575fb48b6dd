"""An answer that is given again after a failure, a blank or a cut-off replaces it, and is no second sample.

A run's id ignores the order of its rows, so the choice must too. It goes by how many samples the other items have.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from gsmboard.formats import Record

# The states of an attempt. An attempt in a lower state is replaced first.
_FAILED, _BLANK, _UNKNOWN, _CUT_OFF, _WHOLE = range(5)


class _Attempt(NamedTuple):
    state: int
    characters: int  # Of two cut-offs, the longer had the higher limit.
    row: int  # In the scores.
    number: int  # The sample's number in its file.


def without_replaced(default: pa.Table, paper: pa.Table, records: Sequence[Record]) -> tuple[list[pa.Table], set[int]]:
    """Both graders' scores without the replaced rows; and the records that those rows came from."""
    if not default.num_rows or max(default["sample"].to_numpy()) == 0:
        return [default, paper], set()
    by_item: dict[tuple[str, str], list[_Attempt]] = defaultdict(list)
    columns = ("item", "pair_tag", "evidence_row", "score", "characters", "rule", "cut_off")
    values = zip(*(default[name].to_pylist() for name in columns), strict=True)
    for row, (item, tag, index, score, characters, rule, is_cut_off) in enumerate(values):
        state = _state(score, characters, rule, is_cut_off)
        by_item[item, tag].append(_Attempt(state, characters or 0, row, records[index].sample))

    usual = _usual_samples(list(by_item.values()))
    new_numbers: dict[int, int] = {}  # A kept row, and its sample's number.
    for attempts in by_item.values():
        replaced = _replaced(attempts, usual)
        kept = (attempt for attempt in attempts if attempt not in replaced)
        new_numbers |= {attempt.row: number for number, attempt in enumerate(kept)}
    if len(new_numbers) == default.num_rows:
        return [default, paper], set()
    rows = sorted(new_numbers)
    numbers = pa.array([new_numbers[row] for row in rows], pa.int32())
    place = default.schema.get_field_index("sample")
    tables = [table.take(rows).set_column(place, "sample", numbers) for table in (default, paper)]
    return tables, set(default["evidence_row"].to_pylist()) - set(tables[0]["evidence_row"].to_pylist())


def _state(score: float | None, characters: int | None, rule: str, is_cut_off: bool | None) -> int:
    if score is None:
        return _FAILED if characters is None else _UNKNOWN
    if is_cut_off:
        return _CUT_OFF
    return _BLANK if rule == "empty" else _WHOLE


def _usual_samples(items: list[list[_Attempt]]) -> int:
    """The most common number of samples, among the items that had no reason to be asked again."""
    untroubled = [len(attempts) for attempts in items if all(attempt.state == _WHOLE for attempt in attempts)]
    counts = Counter(untroubled or [sum(attempt.state == _WHOLE for attempt in attempts) for attempts in items])
    most_common = max(counts, key=lambda count: (counts[count], count))
    return max(most_common, 1)


def _replaced(attempts: list[_Attempt], usual: int) -> list[_Attempt]:
    """Attempts that the file numbers differently are samples, however many there are."""
    surplus = len(attempts) - max(usual, len({attempt.number for attempt in attempts}))
    return sorted(attempt for attempt in attempts if attempt.state != _WHOLE)[: max(surplus, 0)]
