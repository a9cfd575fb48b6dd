"""Putting results in."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from gsmboard.cli.common import by_name, scheduler_option, together
from gsmboard.formats import ROLES
from gsmboard.progress import progress_bar

NEEDS_A_CHOICE = 4  # The exit status.


def _columns(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    columns = by_name(context, option, given)
    if not columns.keys() <= set(ROLES):
        raise click.BadParameter(f"write it as ROLE=PATH, where ROLE is one of {', '.join(ROLES)}")
    return columns


reading_options = together(
    click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="PATH..."),
    click.option("--model", help="The model's name, in place of the file's."),
    click.option("--prompt", help="The prompt technique, such as cot, pot, ltm or complex."),
    click.option("--benchmark", help="By default, the one that gives most pairs."),
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="ROLE=PATH",
        callback=_columns,
        help="Say what a field holds, as in gold=origin.answer or 'response=results.{model}.samples[*]'. "
        "{name} captures a key, [*] takes every entry of a list, and [-1] the last.",
    ),
    click.option("--rows", metavar="PATH", help="Where the rows lie in a JSON document, as in '{model}.results'."),
    click.option(
        "--folders", metavar="PATTERN", help="What folders say, as in '{model}/seed{replicate}/checkpoint-{step}'."
    ),
    click.option("--where", multiple=True, metavar="FIELD=VALUE", help="Only the rows with this value."),
    click.option(
        "--seed-where", metavar="FIELD=VALUE", help="The rows with this value are seeds, and the rest variants."
    ),
)


@contextmanager
def exit_on_question(as_json: bool = False) -> Iterator[None]:
    from gsmboard.pipeline.asking import NeedsChoiceError

    try:
        yield
    except NeedsChoiceError as question:
        if as_json:
            click.echo(json.dumps(question.to_dict(), indent=1))
        else:
            click.echo(str(question), err=True)
        raise SystemExit(NEEDS_A_CHOICE) from None


@click.command()
@reading_options
@click.option("--into", metavar="RUN", help="Complete this run. The completed run supersedes it.")
@scheduler_option
@click.option("--dry-run", is_flag=True, help="Report, and store nothing.")
@click.option("--json", "as_json", is_flag=True, help="Print the reports as a JSON list, or a question as an object.")
def ingest(paths: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Grade prediction files or folders, and add their runs to the board.

    Where the reading is uncertain, it stores nothing, prints the commands to choose from, and exits with status 4.

    --column ROLE= leaves a role unused. In --rows, * is any key. --folders describes the nearest folders, and the
    file's name too if the pattern has the file's ending. Several --where values for one field are alternatives. With
    --seed-where, variants find their seeds by seed_question, by seed_id, or else by order.

    Grading uses all cores for four or more files. --scheduler needs the dask extra, and workers with the same gsmboard
    and the files at the same paths.
    """
    from gsmboard import ingestion
    from gsmboard.pipeline.workers import cores

    with exit_on_question(as_json), progress_bar("Grading") as progress:
        reports = ingestion.ingest(paths, processes=cores(), progress=progress, **options)
    if as_json:
        click.echo(json.dumps([report.to_dict() for report in reports], indent=1))
    else:
        click.echo("\n\n".join(report.text() for report in reports))
