"""Testing one run against another."""

import json
from typing import Any

import click

from gsmboard.cli.common import (
    board_and_scope,
    format_option,
    scoring_options,
)


@click.command()
@click.argument("first", metavar="RUN")
@click.argument("second", metavar="RUN")
@scoring_options
@format_option
def compare(first: str, second: str, form: str, **options: Any) -> None:
    """Test the first run minus the second, on the items that they share. A RUN is an id or a model's name."""
    from gsmboard.reports import comparison, layout, tables

    board, scope = board_and_scope(**options)
    runs = [board.find(run, scope) for run in (first, second)]
    rows = board.compare(runs[0].id, runs[1].id, scope)
    names = [run.name for run in runs]
    if names[0] == names[1]:
        names = [f"{run.name} ({run.id})" for run in runs]
    summary = comparison.sentence(rows, *names)
    if form == "json":
        about = {"runs": [{"run_id": run.id, "model": run.name} for run in runs], "summary": summary}
        click.echo(json.dumps(about | comparison.as_json(rows), indent=1, allow_nan=False))
        return
    if form == "text":
        click.echo(f"{summary}\n\nFirst: {names[0]}. Second: {names[1]}. Each p but overall ASP's is Holm-corrected.\n")
        both = tables.records(board.leaderboard.rows_of(list(dict.fromkeys(run.id for run in runs)), scope))
        for note in (*layout.doubt_notes(both), *layout.unknown_notes(both)):
            click.echo(f"{note}\n")
    if form != "csv":  # People need the seed accuracy once, and not again under each perturbation.
        rows = rows[(rows["perturbation"] == "all") | (rows["metric"] != "seed_accuracy")]
    shown = ["perturbation", "metric", *comparison.COMPARISON_COLUMNS, "pairs" if "pairs" in rows else "items"]
    click.echo(tables.render(rows, form, shown), nl=False)
