"""Whether a wrong answer to a variant is its seed's gold, as from a model that has memorised the benchmark."""

from functools import lru_cache

from gsmboard.benchmarks.items import Item
from gsmboard.grading import Verdict
from gsmboard.grading.compare.number import read_gold
from gsmboard.grading.verdict import Exact
from gsmboard.scoring.alignment import Alignment


def differing_seed_golds(alignment: Alignment) -> dict[str, str]:
    """The seed's gold for each variant that has another gold. A benchmark also knows the seeds that were not asked."""
    known: dict[str, Item] = alignment.benchmark.by_id if alignment.benchmark else alignment.items
    found = {}
    for item in alignment.items.values():
        seed = known.get(item.seed or "")
        if seed and seed.gold and item.gold and _value(seed.gold) != _value(item.gold):
            found[item.id] = seed.gold
    return found


def gives_seed_gold(verdict: Verdict, seed_gold: str | None) -> bool | None:
    """None unless the verdict is on a wrong answer, to a variant whose seed has another gold."""
    if seed_gold is None or verdict.correct or verdict.answer is None:
        return None
    return _value(verdict.answer) == _value(seed_gold)


@lru_cache(maxsize=4096)
def _value(answer: str) -> Exact | str | None:
    """A number's value, so that 1/4 equals 0.25. Any other answer is compared as text."""
    try:
        return read_gold(answer).value
    except ValueError:
        return answer
