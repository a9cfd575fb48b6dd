"""`gsmboard benchmark`."""

import json
import textwrap
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gsmboard.cli.common import by_name, local_catalog, terminal_width
from gsmboard.errors import GsmboardError
from gsmboard.grading.answer_types.expected import ANSWER_TYPES
from gsmboard.terms import title
from gsmboard.wording import counted, one_line

if TYPE_CHECKING:
    from gsmboard.benchmark_checks import Flag
    from gsmboard.benchmarks.items import Benchmark


column_option = click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ROLE=NAME",
    callback=by_name,
    help="Name the field that holds the question or the gold answer, as in question=problem. May be repeated.",
)


def benchmark_at(source: str, columns: dict[str, str]) -> "Benchmark":
    """The benchmark in this file or folder, or else the benchmark of this name."""
    path = Path(source)
    if not path.exists():
        registry = local_catalog().benchmarks
        looks_like_a_path = bool(path.suffix) or len(path.parts) > 1
        if not looks_like_a_path or source in registry.available():
            return registry.load(source)
    from gsmboard.benchmarks.layouts import read_benchmark
    from gsmboard.benchmarks.layouts.collecting import Stated

    _check_is_reviewed(path)
    stated = Stated(columns=columns)
    found, notes = read_benchmark(path, path.stem, stated=stated, gsm8k=lambda: local_catalog().benchmarks.gsm8k())
    for note in notes:
        click.echo(f"Warning: {note}", err=True)
    return found


def _check_is_reviewed(file: Path) -> None:
    from gsmboard.perturb.workspace import awaits_review

    if awaits_review(file):
        raise GsmboardError(
            f"{file} is empty, since no variant is accepted yet. Decide on them: gsmboard review {file}"
        )


@click.group()
def benchmark() -> None:
    """Add, download, list and check benchmarks."""


@benchmark.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--name", required=True, help="The benchmark's name. A name always keeps its first content.")
@click.option(
    "--answer-type",
    type=click.Choice(ANSWER_TYPES),
    help="The kind of answer. By default it is taken from the rows, or guessed from the gold answers.",
)
@click.option("--tolerance", type=click.FloatRange(0), help="How far from the gold answer a right number may be.")
@click.option("--language", metavar="CODE", help="The questions' language, such as de. By default it is guessed.")
@column_option
def add(file: Path, name: str, columns: dict[str, str], **stated: Any) -> None:
    """Add a file or a folder of questions: a public benchmark in its own layout, any table, or one from `generate`."""
    from gsmboard.editing import add_benchmark

    _check_is_reviewed(file)
    added = add_benchmark(file, name, columns=columns, **stated)
    if added.published_to:
        click.echo(f"Published to the dataset {added.published_to}")
    click.echo(
        f"{'Added' if added.is_new else 'Already here:'} {_described(name, added.items, added.pairs, added.hash)}"
    )
    for warning in added.warnings:
        click.echo(f"Warning: {warning}", err=True)


@benchmark.command(name="list")
def list_() -> None:
    """List the benchmarks that are here, and those that can be downloaded."""
    from gsmboard.benchmarks.registry import BUILT_IN

    registry = local_catalog().benchmarks
    available = registry.available()
    for name in dict.fromkeys([*BUILT_IN, *available, *registry.unreadable]):
        if info := available.get(name):
            sizes = f"{counted(info.items, 'item')}, {counted(info.pairs, 'pair')}"
            if info.unchanged:
                sizes += f", {counted(info.unchanged, 'unchanged variant')}"
            state = f"{sizes}, hash {info.hash}, from {info.origin}"
        elif name in registry.unreadable:
            state = "its file cannot be read"
        else:
            state = f"not downloaded yet, from {BUILT_IN[name].repo}"
        click.echo(f"{name:<16} {state}")


@benchmark.command()
@click.argument("name")
def get(name: str) -> None:
    """Download a built-in benchmark from the Hugging Face Hub.

    A busy Hub is asked up to four times, and a rejected token is left out. Offline, the Hugging Face cache is used.
    """
    found = local_catalog().benchmarks.load(name, replace_damaged=True)
    click.echo(f"Ready: {_described(found.name, len(found.items), found.pairs, found.hash)}")


@benchmark.command()
@click.argument("name")
@click.option("--missing", metavar="RUN", help="Print only the questions that this run has not answered.")
def questions(name: str, missing: str | None) -> None:
    """Print the questions as a results JSONL, with `response` to fill in."""
    from gsmboard.store.rescoring import answered_items

    catalog = local_catalog()
    found = catalog.benchmarks.load(name)
    answered: set[str] = set()
    if missing:
        run = catalog.find(missing)
        answered = answered_items(run, catalog.scores(run), found)
    for row in found.questions(without=answered):
        click.echo(json.dumps(row))


@benchmark.command()
@click.argument("source", metavar="FILE|NAME")
@click.option("--format", "form", type=click.Choice(["text", "json", "csv"]), default="text", help="The output format.")
@column_option
def check(source: str, form: str, columns: dict[str, str]) -> None:
    """Flag variants that break their perturbation's rules, and solutions that do not hold. It needs no model.

    Flags change no figure or exit status. These are the checks on each kind of variant, and when each fails:

    \b
    Every variant
      differs_from_seed  it repeats its seed
      has_gold           its gold is None, though it should have an answer
      has_no_gold        it has a gold, though it should be unanswerable
    Numerical substitution
      changes_numbers    no number is replaced
      keeps_digits       all replacements are longer
    Digit expansion
      adds_digits        no number gets longer
    Substitution and digit expansion
      keeps_integers     an integer becomes a decimal or a fraction
    Integer-decimal-fraction conversion
      converts           no integer becomes a decimal or a fraction
    Substitution, digit expansion and conversion
      keeps_words        under half of the words stay
    Adding operation
      adds_statement     no words are added
      changes_gold       the gold stays
    Substitution, digit expansion, conversion and adding operation
      asks_forwards      the variant is a reversal
    Reversing operation
      states_answer      the seed's answer is not given
      hides_number       all of the seed's numbers are still given
    Problem understanding
      keeps_gold         the gold changes
      keeps_numbers      a number changes
      rewords            words are only added
    Distraction insertion
      keeps_gold         the gold changes
      adds_number        no number is added
      keeps_facts        a number is lost
    Critical thinking
      loses_fact         nothing is removed
    Adding operation, reversing operation and critical thinking
      keeps_topic        it shares few words and numbers with the seed
    Every solution
      arithmetic         it has a false sum of plain numbers
      ends_on_gold       its last result is not the gold
    Variants that change only numbers
      recomputed         the seed's unambiguous <<a*b=c>> steps give another answer with the new numbers

    GSM-Hard, GSM-IC and MGSM get the rules that fit them, and other perturbations only the general rules.
    """
    from gsmboard import benchmark_checks

    found = benchmark_at(source, columns)
    flags = benchmark_checks.flags(found)
    if form != "text":
        from gsmboard.board.flags import as_frame
        from gsmboard.reports import tables

        click.echo(tables.render(as_frame(found, flags), form).rstrip())
        return
    _print_flags(flags)
    _print_flag_counts(found, flags)
    for limit in benchmark_checks.limits(found):
        click.echo(limit)


def _print_flags(flags: Sequence["Flag"]) -> None:
    for item, of_item in groupby(flags, key=lambda flag: flag.item):
        heading = f"{title(item.perturbation or 'question')}: {one_line(item.question)}"
        click.echo(textwrap.fill(heading, terminal_width()))
        for _, name, reason in of_item:
            click.echo(f"  {name}: {one_line(reason)}")
        click.echo()


def _print_flag_counts(found: "Benchmark", flags: Sequence["Flag"]) -> None:
    flagged = {flag.item for flag in flags}
    variants = sum(item.is_variant for item in flagged)
    others = len(flagged) - variants
    if found.pairs:
        of_variants = f"{variants:,} of {counted(found.pairs, 'variant')} ({variants / found.pairs:.1%})"
        click.echo(f"Flagged: {of_variants}, and {others:,} of {counted(len(found.items) - found.pairs, 'seed')}.")
    else:
        click.echo(f"Flagged: {others:,} of {counted(len(found.items), 'item')}.")
    if flags:
        counts = ", ".join(f"{name} {count:,}" for name, count in Counter(flag.check for flag in flags).most_common())
        click.echo(f"By check: {counts}.\nA flag is a reason to read an item, and some are false alarms.")


def _described(name: str, items: int, pairs: int, content_hash: str) -> str:
    return f"{name}: {counted(items, 'item')}, {counted(pairs, 'pair')}, hash {content_hash}"
