"""`gsmboard generate`."""

import sys
from collections.abc import Iterable
from pathlib import Path

import click

from gsmboard.cli.common import Commands
from gsmboard.generate.difficulty import DIFFICULTIES
from gsmboard.wording import counted

MOST_SEEDS = 100_000  # Every question is remembered, to keep them distinct.

random_seed_option = click.option(
    "--random-seed",
    type=click.IntRange(min=0),
    default=0,
    show_default=True,
    help="The same number gives the same file.",
)
out_option = click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write here, gzipped if the name ends in .gz, and not to standard output.",
)


@click.group(cls=Commands)
def generate() -> None:
    """Make fresh problems that no model has seen."""


@generate.command()
@click.option("--seeds", type=click.IntRange(1, MOST_SEEDS), required=True, help="Each seed gets eight variants.")
@click.option(
    "--difficulty",
    type=click.Choice(list(DIFFICULTIES)),
    default="medium",
    show_default=True,
    help="The size of the numbers, and how many sentences and steps.",
)
@random_seed_option
@out_option
def stories(seeds: int, difficulty: str, random_seed: int, out: Path | None) -> None:
    """Write word problems in GSM-Plus's layout, for `benchmark add`."""
    from gsmboard.generate.output import json_lines
    from gsmboard.generate.stories import story_rows

    _write(json_lines(story_rows(seeds, random_seed, difficulty)), out, f"{counted(seeds, 'seed')} with variants")


def _write(chunks: Iterable[bytes], out: Path | None, what: str) -> None:
    from gsmboard.generate.output import save

    if out is None:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
    else:
        save(chunks, out)
        click.echo(f"Wrote {what} to {out}", err=True)
