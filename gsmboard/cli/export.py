"""Writing runs out: all of their responses, or the chosen samples."""

import sys
from pathlib import Path
from typing import Any

import click

from gsmboard.cli.common import (
    FILE,
    board_and_scope,
    reward_model_option,
    scoring_options,
)
from gsmboard.cli.generate import force_option
from gsmboard.scope import Scope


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
