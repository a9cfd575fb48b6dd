"""`gsmboard generate`."""

import sys
from collections.abc import Iterable
from pathlib import Path

import click

from gsmboard.cli.common import COUNT, FILE, Commands
from gsmboard.generate.difficulty import DIFFICULTIES
from gsmboard.wording import counted

MOST_SEEDS = 100_000  # Every question is remembered, to keep them distinct.

random_seed_option = click.option(
    "--random-seed",
    type=click.IntRange(min=0),
    default=0,
    show_default=True,
    help="The same number gives the same questions. Use one for training and another for testing.",
)
difficulty_option = click.option(
    "--difficulty",
    type=click.Choice(list(DIFFICULTIES)),
    default="medium",
    show_default=True,
    help="This sets the size of the numbers, and the number of sentences and steps.",
)
out_option = click.option(
    "--out",
    type=FILE,
    help="The file to write, gzipped if its name ends in .gz. By default, standard output.",
)
force_option = click.option("--force", is_flag=True, help="Replace --out even if it holds other data.")


@click.group(cls=Commands)
def generate() -> None:
    """Make fresh problems that no model has seen."""


@generate.command()
@click.option(
    "--seeds", type=click.IntRange(1, MOST_SEEDS), required=True, help="How many seeds. Each gets eight variants."
)
@difficulty_option
@random_seed_option
@out_option
@force_option
def stories(seeds: int, difficulty: str, random_seed: int, out: Path | None, force: bool) -> None:
    """Write word problems in GSM-Plus's layout, for `benchmark add`.

    \b
    Difficulty  Sentences before the question  Steps  Opening stocks  Changes
    easy        3-4                            1-2    4-15            2-6
    medium      3-5                            2-4    10-60           2-25
    hard        5-6                            4-8    60-500          11-150

    Variants and stocks in packs may pass these limits. About half of the easy seeds ask how many someone has now.
    """
    from gsmboard.generate.output import json_lines
    from gsmboard.generate.stories import story_rows

    rows = story_rows(seeds, random_seed, difficulty)
    _write(json_lines(rows), out, force, f"{counted(seeds, 'seed')} with variants", random_seed)


@generate.command()
@click.option("--count", type=COUNT, required=True, help="How many questions.")
@click.option(
    "--difficulty",
    type=click.Choice(["easy", "hard"]),
    default="hard",
    show_default=True,
    help="easy has 2 or 3 whole numbers of up to 3 digits; hard has up to 6 longer numbers, some with decimals.",
)
@random_seed_option
@out_option
@force_option
def numeric(count: int, difficulty: str, random_seed: int, out: Path | None, force: bool) -> None:
    """Write exercises in sums, extremes, dates and percentages, as JSONL."""
    from gsmboard.generate.numeric import numeric_rows
    from gsmboard.generate.output import json_lines

    rows = numeric_rows(count, random_seed, difficulty)
    _write(json_lines(rows), out, force, counted(count, "question"), random_seed)


@generate.command()
@click.option("--count", type=COUNT, required=True, help="How many passages.")
@difficulty_option
@random_seed_option
@out_option
@force_option
def passages(count: int, difficulty: str, random_seed: int, out: Path | None, force: bool) -> None:
    """Write stories with several questions each, in DROP's layout."""
    from gsmboard.generate.output import json_object
    from gsmboard.generate.passages import passage_entries

    entries = passage_entries(count, random_seed, difficulty)
    _write(json_object(entries), out, force, counted(count, "passage"), random_seed)


def _write(chunks: Iterable[bytes], out: Path | None, force: bool, what: str, random_seed: int) -> None:
    from gsmboard.generate.output import save

    if out is None:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
    else:
        save(chunks, out, force)
    click.echo(f"Wrote {what} to {out or 'standard output'}, from --random-seed {random_seed}.", err=True)
    click.echo("Files of one random seed share their questions, so train on one and test on another.", err=True)
