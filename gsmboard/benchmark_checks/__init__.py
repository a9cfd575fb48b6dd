"""Checks on a benchmark's variants that need no model. A flag is a reason to read an item, and not a verdict."""

from collections.abc import Iterable
from typing import NamedTuple

from gsmboard.benchmark_checks import recomputing, rules, solutions
from gsmboard.benchmark_checks.changes import Change
from gsmboard.benchmark_checks.results import Result
from gsmboard.benchmarks.items import Benchmark, Item
from gsmboard.benchmarks.perturbations import named
from gsmboard.wording import counted


class Flag(NamedTuple):
    item: Item
    check: str
    reason: str


def check_variant(seed: Item, variant: Item, is_unanswerable: bool) -> list[Result]:
    """Run every check that applies to the variant. `is_unanswerable` says what its perturbation should make it."""
    change = Change(seed, variant)
    return [*rules.check(change, is_unanswerable), *solutions.check(variant), *recomputing.check(change)]


def check_item(benchmark: Benchmark, item: Item) -> list[Result]:
    """A seed, or an item without pairs, has only its solution to check."""
    if not (item.is_variant and item.seed):
        return solutions.check(item)
    is_unanswerable = named(item.perturbation or "", benchmark.perturbations).unanswerable
    return check_variant(benchmark.by_id[item.seed], item, is_unanswerable)


def flags(benchmark: Benchmark, items: Iterable[Item] | None = None) -> list[Flag]:
    """The checks that these items fail. Without `items`, all of the benchmark's items are checked."""
    if items is None:
        items = benchmark.items
    found = []
    for item in items:
        found += [Flag(item, result.check, result.reason) for result in check_item(benchmark, item) if result.failed]
    return found


def limits(benchmark: Benchmark) -> list[str]:
    """Sentences on what could not be checked, since an item without a flag may still have a fault."""
    unknown = ", ".join(each.name for each in benchmark.perturbations if each.name not in rules.RULES)
    unsolved = sum(not item.solution and item.gold != "None" for item in benchmark.items)
    foreign = sum(item.foreign_language is not None for item in benchmark.items)
    found = []
    if not benchmark.pairs:
        found.append("It has no pairs, so only its solutions were checked.")
    if unknown:
        found.append(f"No rules of their own are known for {unknown}, so only the general ones were applied.")
    if unsolved:
        found.append(f"Without a worked solution to check: {counted(unsolved, 'item')}.")
    if foreign:
        found.append(
            f"In another language than English, and so checked by their golds alone: {counted(foreign, 'item')}."
        )
    return found
