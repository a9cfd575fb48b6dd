"""Writing runs out: all of their responses, their figures for another site, or the chosen samples."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gsmboard.cli.common import (
    FILE,
    board_and_scope,
    reward_model_option,
    scoring_options,
)
from gsmboard.cli.generate import force_option
from gsmboard.scope import Scope
from gsmboard.wording import one_line

if TYPE_CHECKING:
    from gsmboard.publishing.evaluation import Evaluation
    from gsmboard.publishing.every_eval_ever import Submission
    from gsmboard.store.catalog import Catalog

_MODEL_CARD, _EVERY_EVAL_EVER = "model-card", "every-eval-ever"


@click.command(name="export")
@click.argument("runs", nargs=-1, metavar="[RUN]...")
@click.option("--out", "-o", type=click.Path(path_type=Path), help="By default, standard output.")
@click.option("--format", "form", type=click.Choice(["parquet", "csv", "jsonl"]), help="By default, --out's ending.")
@click.option("--to", type=click.Choice([_MODEL_CARD, _EVERY_EVAL_EVER]), help="Write one run's figures for others.")
@click.option("--model-id", metavar="DEVELOPER/MODEL", help="For every-eval-ever. By default, the model's name.")
@click.option("--organisation", metavar="NAME", help="For every-eval-ever: who reports it. By default, unknown.")
@click.option(
    "--relationship",
    type=click.Choice(["first_party", "third_party", "collaborative", "other"]),
    help="For every-eval-ever: yours to the model's developer. By default, other.",
)
@force_option
@scoring_options
def export_items(
    runs: tuple[str, ...], out: Path | None, form: str | None, to: str | None, force: bool, **options: Any
) -> None:
    """Write a row for each response of these runs, or of all. A JSONL ingests to the same figures.

    --to model-card writes the Hub's model-index. An existing Markdown file keeps all else that it holds, even with
    --force: only gsmboard's results for this benchmark and these scoring options are replaced.

    --to every-eval-ever writes the aggregate record and the responses under the folder --out, or the record alone if
    --out ends in .json. The responses to a benchmark of your own are written only if --benchmark names it.
    """
    stated = {name: options.pop(name) for name in ("model_id", "organisation", "relationship")}
    if any(stated.values()) and to != _EVERY_EVAL_EVER:
        raise click.UsageError(f"--model-id, --organisation and --relationship need --to {_EVERY_EVAL_EVER}.")
    if to is None:
        _export_rows(runs, out, form, force, options)
        return
    if form:
        raise click.UsageError(f"--to {to} has a format of its own. Leave out --format, or --to.")
    if len(runs) != 1:
        raise click.UsageError(f"--to {to} takes one run. `gsmboard table` lists the runs and their ids.")

    from gsmboard.publishing.evaluation import evaluation_of
    from gsmboard.publishing.every_eval_ever import Submission

    board, scope = board_and_scope(**options)
    evaluation = evaluation_of(board, board.find(runs[0], scope), scope, by_perturbation=to == _EVERY_EVAL_EVER)
    if to == _MODEL_CARD:
        _export_model_card(evaluation, out, force)
    else:
        _export_submission(Submission(evaluation, *stated.values()), board.queries.catalog, out, force)
    if evaluation.caveats:
        click.echo(f"Each figure's name says: {'; '.join(evaluation.caveats)}.", err=True)


def _export_model_card(evaluation: "Evaluation", out: Path | None, force: bool) -> None:
    from gsmboard.publishing import model_card

    if out is None:
        sys.stdout.buffer.write(model_card.card_text(evaluation).encode())
        return
    if out.is_dir():
        out /= "README.md"
    model_card.write(evaluation, out, force=force)
    click.echo(f"Wrote the results of {one_line(evaluation.model)} on {evaluation.benchmark.name} to {out}.", err=True)


def _export_submission(submission: "Submission", catalog: "Catalog", out: Path | None, force: bool) -> None:
    from gsmboard import disk
    from gsmboard.publishing import every_eval_ever
    from gsmboard.publishing.consent import Consent, left_out

    evaluation = submission.evaluation
    if "/" not in submission.model_id:
        click.echo("The model's developer is unknown. To state it, give --model-id DEVELOPER/MODEL.", err=True)
    if out is None:
        sys.stdout.buffer.write(every_eval_ever.aggregate(submission))
    elif not out.is_dir() and (out.suffix.lower() == ".json" or disk.is_stream(out)):
        disk.write_output(out, lambda file: file.write(every_eval_ever.aggregate(submission)), force=force)
        click.echo(f"Wrote the aggregate record to {out}. For the responses too, give --out a folder.", err=True)
    elif out.is_file() or out.suffix.lower() == ".jsonl":
        raise click.UsageError(f"With --to {_EVERY_EVAL_EVER}, give --out a folder, or a name that ends in .json.")
    else:
        consent = Consent(catalog, [evaluation.scope.benchmark] if evaluation.scope.benchmark else [])
        for path in every_eval_ever.write_folder(submission, catalog, consent, out, force=force):
            click.echo(f"Wrote {path}", err=True)
        if not consent.covers(evaluation.record.benchmark):
            click.echo(left_out([catalog.find(evaluation.record.run_id)]), err=True)


def _export_rows(
    runs: tuple[str, ...], out: Path | None, form: str | None, force: bool, options: dict[str, Any]
) -> None:
    from gsmboard import disk
    from gsmboard.reports import item_export

    if out and out.is_dir():
        raise click.UsageError(f"{out} is a directory. Give --out a file's name.")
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
