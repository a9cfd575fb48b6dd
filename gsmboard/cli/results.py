"""Putting results in, and reading the table."""

import json
from pathlib import Path
from typing import Any

import click

from gsmboard.cli.common import progress_bar, scheduler_option, scoring_options
from gsmboard.formats import ROLES
from gsmboard.scope import Scope
from gsmboard.workers import cores


def _columns(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    columns = {}
    for role, equals, name in (text.partition("=") for text in given):
        if role not in ROLES or not equals:
            raise click.BadParameter(f"write it as ROLE=NAME, where ROLE is one of {', '.join(ROLES)}")
        columns[role] = name
    return columns


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="PATH...")
@click.option("--model", help="The model's name, in place of the file's.")
@click.option("--prompt", help="The prompt technique, such as cot, pot, ltm or complex.")
@click.option("--benchmark", help="By default, the one that gives most pairs.")
@click.option("--into", metavar="RUN", help="Complete this run. The completed run supersedes it.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ROLE=NAME",
    callback=_columns,
    help="Say what a table's column holds, as in response=answer.",
)
@scheduler_option
@click.option("--dry-run", is_flag=True, help="Report, and store nothing.")
@click.option("--json", "as_json", is_flag=True, help="Print the reports as a JSON list.")
def ingest(paths: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Grade prediction files or folders, and add their runs to the board."""
    from gsmboard import submission

    with progress_bar("Grading") as progress:
        reports = submission.ingest(paths, processes=cores(), progress=progress, **options)
    if as_json:
        click.echo(json.dumps([report.to_dict() for report in reports], indent=1))
    else:
        click.echo("\n\n".join(report.text() for report in reports))


@click.command()
@scoring_options
@click.option("--by", type=click.Choice(["perturbation", "perspective"]), help="One row for each run and part.")
@click.option("--format", "form", type=click.Choice(["text", "json", "csv", "markdown", "latex"]), default="text")
def table(by: str | None, form: str, **scope: Any) -> None:
    """Print the leaderboard, sorted by ASP."""
    from gsmboard import export
    from gsmboard.board import Board

    rows = Board().table(Scope(**scope), by=by, reference=form not in ("json", "csv"))
    shown = export.leaderboard_columns(rows, by)
    if form == "text" and (graded := rows["source"] != "published").any():
        rows, shown = rows.assign(run_id=rows["run_id"].where(graded)), [*shown, "run_id"]
    click.echo(export.render(rows, form, shown), nl=False)
