"""Testing one run against another, or one recipe against another."""

import json
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from gsmboard.cli.common import (
    board_and_scope,
    format_option,
    scoring_options,
)
from gsmboard.errors import GsmboardError, Message, Remedy
from gsmboard.terms import LENGTHS

if TYPE_CHECKING:
    import pandas as pd

    from gsmboard.board import Board
    from gsmboard.scope import Scope
    from gsmboard.store.run import Run


class _Compared(NamedTuple):
    rows: "pd.DataFrame"
    names: list[str]
    summary: str
    sides: list[dict[str, Any]]  # What the JSON says of the first and the second.
    run_ids: list[str]


@click.command()
@click.argument("first", metavar="RUN")
@click.argument("second", metavar="RUN")
@click.option("--replicates", is_flag=True, help="Test two recipes, allowing for training seeds as well as questions.")
@scoring_options
@format_option
def compare(first: str, second: str, replicates: bool, form: str, **options: Any) -> None:
    """Test the first run minus the second, on the items that they share.

    A RUN is an id, a model's name, MODEL@STEP, or MODEL@STEP:REPLICATE. With --replicates it stands for its recipe,
    and a name without a step means the last step that both recipes have.
    """
    from gsmboard.reports import comparison, layout, provenance, tables

    board, scope = board_and_scope(**options)
    rows, names, summary, sides, run_ids = (_recipes if replicates else _runs)(board, scope, first, second)
    if form == "json":
        about = {"runs": sides, "summary": summary}
        click.echo(json.dumps(about | comparison.as_json(rows), indent=1, allow_nan=False))
        return
    if form == "text":
        click.echo(f"{summary}\n\nFirst: {names[0]}. Second: {names[1]}. Each p but overall ASP's is Holm-corrected.\n")
        runs = tables.records(board.leaderboard.rows_of(list(dict.fromkeys(run_ids)), scope))
        for note in (*layout.doubt_notes(runs), *layout.unknown_notes(runs)):
            click.echo(f"{note}\n")
        if rows["metric"].isin(LENGTHS).any():
            lengths = f"Overall tokens and cut-offs count the seeds too. {provenance.picked_lengths(scope)}"
            click.echo(f"{lengths.strip()}\n")
    elif replicates or any(side["replicate"] is not None for side in sides):
        click.echo(summary, err=True)  # A table alone says neither which step it is of, nor what it allows for.
    click.echo(comparison.render(rows, form), nl=False)


def _runs(board: "Board", scope: "Scope", first: str, second: str) -> _Compared:
    from gsmboard.reports import comparison, recipes
    from gsmboard.store.finding import short_name

    runs = [_one_run(board, scope, name) for name in (first, second)]
    rows = board.compare(runs[0].id, runs[1].id, scope)
    note = recipes.single_runs_note(*runs)
    names = [run.name for run in runs]
    if note or names[0] == names[1]:
        names = [short_name(run.name, run.record.step, run.record.replicate) for run in runs]
    if names[0] == names[1]:
        names = [f"{run.name} ({run.id})" for run in runs]
    summary = " ".join(filter(None, [comparison.sentence(rows, *names), note]))
    sides = [
        {"run_id": run.id, "model": run.name, "step": run.record.step, "replicate": run.record.replicate}
        for run in runs
    ]
    return _Compared(rows, names, summary, sides, [run.id for run in runs])


def _one_run(board: "Board", scope: "Scope", name: str) -> "Run":
    """Whoever names several replicates at once may mean their recipe."""
    from gsmboard.store.finding import all_named

    try:
        return board.find(name, scope)
    except GsmboardError as error:
        if len({run.record.replicate for run in all_named(name, board.runs(scope))}) > 1:
            raise GsmboardError(Message(str(error), Remedy.COMPARE_THE_RECIPES.given())) from None
        raise


def _recipes(board: "Board", scope: "Scope", first: str, second: str) -> _Compared:
    from gsmboard.reports import recipes

    ours, theirs, notes = board.recipes.find_two(first, second, scope)
    rows = board.recipes.compare(ours, theirs, scope)
    names = [ours.name, theirs.name]
    if ours.id == theirs.id:
        notes.append("Both are the same recipe, so the comparison says nothing.")
    elif ours.name == theirs.name:
        names = [f"{recipe.name} ({recipe.id})" for recipe in (ours, theirs)]
    summary = " ".join(dict.fromkeys([recipes.sentence(rows, *names), *notes, *ours.notes, *theirs.notes]))
    sides = [
        {
            "run_id": recipe.id,
            "model": recipe.runs[0].name,
            "step": recipe.step,
            "replicates": len(recipe.runs),
            "run_ids": [run.id for run in recipe.runs],
        }
        for recipe in (ours, theirs)
    ]
    return _Compared(rows, names, summary, sides, [run.id for run in (*ours.runs, *theirs.runs)])
