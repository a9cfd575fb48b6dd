"""Printing the leaderboard."""

from typing import Any

import click

from gsmboard.cli.common import (
    board_and_scope,
    format_option,
    scoring_options,
    terminal_width,
)


@click.command()
@scoring_options
@click.option("--by", type=click.Choice(["perturbation", "perspective"]), help="One row for each run and part.")
@click.option("--columns", metavar="A,B,...", help="These fields of the JSON, or rank, in this order.")
@click.option("--replicates", is_flag=True, help="One row for each recipe: its replicates' mean, spread and count.")
@format_option
def table(by: str | None, columns: str | None, replicates: bool, form: str, **options: Any) -> None:
    """Print the leaderboard, sorted by ASP.

    Without --columns, what most rows share becomes a heading, and columns are left out until the table fits the
    terminal or LaTeX's article page. LaTeX needs only booktabs. pdfLaTeX sets a letter outside Latin-1 as ?, while
    XeLaTeX and LuaLaTeX keep it.
    """
    from gsmboard.reports import recipes, tables

    board, scope = board_and_scope(**options)
    rows = board.table(scope, by=by, reference=form not in ("json", "csv"), replicates=replicates)
    if columns is None and replicates:
        click.echo(recipes.render_table(rows, form, by, terminal_width()), nl=False)
    elif columns is None:
        click.echo(tables.render_leaderboard(rows, form, by, terminal_width()), nl=False)
    else:
        click.echo(tables.render_columns(rows, form, columns.replace(",", " ").split(), terminal_width()), nl=False)
