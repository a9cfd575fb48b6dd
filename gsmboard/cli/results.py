"""Reading results out: the table, comparisons and exports."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from gsmboard.cli.common import (
    FILE,
    board_and_scope,
    reward_model_option,
    scoring_options,
    terminal_width,
)
from gsmboard.cli.generate import force_option
from gsmboard.scope import Scope

_format_option = click.option(
    "--format", "form", type=click.Choice(["text", "json", "csv", "markdown", "latex"]), default="text"
)


@click.command()
@scoring_options
@click.option("--by", type=click.Choice(["perturbation", "perspective"]), help="One row for each run and part.")
@click.option("--columns", metavar="A,B,...", help="These fields of the JSON, or rank, in this order.")
@_format_option
def table(by: str | None, columns: str | None, form: str, **options: Any) -> None:
    """Print the leaderboard, sorted by ASP.

    Without --columns, what most rows share becomes a heading, and columns are left out until the table fits the
    terminal or LaTeX's article page. LaTeX needs only booktabs. pdfLaTeX sets a letter outside Latin-1 as ?, while
    XeLaTeX and LuaLaTeX keep it.
    """
    from gsmboard.reports import tables

    board, scope = board_and_scope(**options)
    rows = board.table(scope, by=by, reference=form not in ("json", "csv"))
    if columns is None:
        click.echo(tables.render_leaderboard(rows, form, by, terminal_width()), nl=False)
    else:
        click.echo(tables.render_columns(rows, form, columns.replace(",", " ").split(), terminal_width()), nl=False)


@click.command()
@click.argument("first", metavar="RUN")
@click.argument("second", metavar="RUN")
@scoring_options
@_format_option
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


@click.command(name="export")
@click.argument("runs", nargs=-1, metavar="[RUN]...")
@click.option("--out", "-o", type=FILE, help="By default, standard output.")
@click.option("--format", "form", type=click.Choice(["parquet", "csv", "jsonl"]), help="By default, --out's ending.")
@force_option
@scoring_options
def export_items(runs: tuple[str, ...], out: Path | None, form: str | None, force: bool, **options: Any) -> None:
    """Write a row for each response of these runs, or of all. A JSONL ingests to the same figures."""
    from gsmboard import disk
    from gsmboard.reports import item_export

    form = form or (out.suffix.lower().lstrip(".") if out else "jsonl")
    if form not in item_export.FORMATS:
        raise click.UsageError("End --out with .parquet, .csv or .jsonl, or give --format.")
    board, scope = board_and_scope(**options)
    found = list(dict.fromkeys(board.find(run, scope) for run in runs)) or board.runs(scope)
    if not found:
        raise click.ClickException("There is no run with items to export. Add one with `gsmboard ingest`.")
    if out is None:
        item_export.write(board, found, scope, form, sys.stdout.buffer)
    else:
        disk.write_output(out, lambda file: item_export.write(board, found, scope, form, file), force=force)


@click.command()
@click.argument("run")
@click.option("--by", required=True, type=click.Choice(["final-answer", "orm", "prm"]), help="What chooses a sample.")
@click.option("--out", "-o", required=True, type=FILE)
@click.option("--reward", type=click.Choice(["last", "min", "product"]), default="last", help="Of the steps, for prm.")
@reward_model_option
@force_option
def select(run: str, by: str, out: Path, reward: str, reward_model: str | None, force: bool) -> None:
    """Write chosen samples as chat-format fine-tuning data: the selection step of expert iteration.

    final-answer takes every distinct right sample. orm and prm take each question's best, right or not.
    """
    from gsmboard import disk
    from gsmboard.benchmarks.registry import is_for_training
    from gsmboard.board import Board
    from gsmboard.generate.output import json_lines

    board = Board()
    found = board.find(run)
    rows = board.rewards.selected(run, Scope(reward=reward, reward_model=reward_model), by)
    if rows.empty:
        raise click.ClickException(f"{found.name} has no such sample with a response, so nothing was written.")
    chats = (
        {"messages": [{"role": "user", "content": question}, {"role": "assistant", "content": response}]}
        for question, response in zip(rows["question"], rows["response"], strict=True)
    )
    disk.write_output(out, lambda file: file.writelines(json_lines(chats)), force=force)
    right = f"{rows['score'].mean():.1%} with a right answer"
    summary = f"Wrote {len(rows):,} samples of {rows['item'].nunique():,} questions to {out}, {right}."
    click.echo(summary, err=disk.is_stream(out))  # The summary must not end up among the samples.
    benchmark = found.record.benchmark
    if benchmark and not is_for_training(benchmark):
        warning = f"these questions are from the test benchmark {benchmark}, on which a model trained on them would"
        click.echo(f"Warning: {warning} score too well. Select from a set that you do not evaluate on.", err=True)
