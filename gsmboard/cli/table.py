"""Printing the leaderboard, and a paper's main table."""

from typing import Any

import click

from gsmboard.cli.common import (
    board_and_scope,
    format_option,
    scoring_options,
    terminal_width,
)
from gsmboard.terms import LENGTHS


@click.command()
@scoring_options
@click.option(
    "--run",
    "runs",
    multiple=True,
    metavar="RUN",
    help="Show this published model, or the runs of this name or MODEL@STEP. May be repeated.",
)
@click.option("--examples", is_flag=True, help="Show only the example runs.")
@click.option("--by", type=click.Choice(["perturbation", "perspective"]), help="One row for each run and part.")
@click.option(
    "--across", type=click.Choice(["perturbation", "benchmark"]), help="One row for each model, and a column for each."
)
@click.option(
    "--metric",
    type=click.Choice(["accuracy", "asp", "pdr", "tokens", "cut_off", "original_answer"]),
    help="What the cells of --across hold. By default accuracy, which is on the variants where there are pairs.",
)
@click.option("--replicates", is_flag=True, help="One row for each recipe, with the mean and spread of its replicates.")
@click.option(
    "--columns",
    metavar="A,B,...",
    help="These fields of the JSON, or rank, in this order. With --across, these perturbations or benchmarks.",
)
@format_option
def table(
    runs: tuple[str, ...],
    examples: bool,
    by: str | None,
    across: str | None,
    metric: str | None,
    replicates: bool,
    columns: str | None,
    form: str,
    **options: Any,
) -> None:
    """Print the leaderboard, sorted by ASP, or with --across a paper's main table.

    As plain text, it has your runs, the published rows on their benchmarks and on GSM-Plus, and a line for the rest.
    Other formats have every row.

    Without --columns, what most rows share becomes a heading, and columns are left out until the table fits the
    terminal or LaTeX's article page. With --run, ranks are among the named runs.

    The main table has its rows in the order of --run. Markdown and LaTeX set a column's best figure in bold, among the
    runs that answered the same items and are not in doubt. Benchmarks are never averaged.

    LaTeX needs only booktabs, and breaks no word: a long name gets a line of its own. pdfLaTeX sets a letter outside
    Latin-1 as ?, while XeLaTeX and LuaLaTeX keep it.
    """
    from gsmboard.reports import latex, main_table_layout, overview, provenance, recipes, tables
    from gsmboard.reports.choosing import Chosen
    from gsmboard.reports.main_table import main_table

    if by and across:
        raise click.UsageError("--by gives each part a row, and --across gives it a column. Choose one of them.")
    if metric and not across:
        raise click.UsageError("--metric fills the cells of --across. To choose the leaderboard's, give --columns.")
    if examples and runs:
        raise click.UsageError("Give --examples or --run, not both.")
    board, scope = board_and_scope(**options)
    if form == "text" and not any((runs, examples, by, across, replicates, columns is not None, scope.benchmark)):
        click.echo(overview.render(board, scope, terminal_width(in_a_pipe=overview.WIDTH)), nl=False)
        return
    chosen = Chosen.of_examples(board, scope, replicates) if examples else Chosen.of(board, runs, scope, replicates)
    names = None if columns is None else columns.replace(",", " ").split()
    if across:
        main = main_table(chosen, across, metric)
        text = main_table_layout.render(main if names is None else main.only(names), form, terminal_width())
    else:
        rows = chosen.table(by, reference=form not in ("json", "csv"))
        if names is None and replicates:
            text = recipes.render_table(rows, form, by, terminal_width())
        elif names is None:
            text = tables.render_leaderboard(rows, form, by, terminal_width())
        else:
            text = tables.render_columns(rows, form, names, terminal_width())
            shows_lengths = any(length in tables.field_name(name) for name in names for length in LENGTHS)
            if shows_lengths and (picked := provenance.picked_lengths(scope)):
                click.echo(f"Warning: {picked}", err=True)
    click.echo(text, nl=False)
    if form == "latex":
        for warning in latex.warnings_in(text):
            click.echo(f"Warning: {warning}", err=True)
