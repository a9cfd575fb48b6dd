"""A run's report, figures for a paper, and the static site."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gsmboard.cli.common import (
    FILE,
    FOLDER,
    NAMING_HELP,
    board_and_scope,
    local_catalog,
    scoring_options,
    terminal_width,
)
from gsmboard.progress import progress_bar
from gsmboard.wording import counted, one_line

if TYPE_CHECKING:
    from gsmboard.board import Board
    from gsmboard.store.catalog import Catalog

_OF_SEVERAL_RUNS = ("perturbations", "pairs", "prompts", "scatter", "heatmap", "trends", "skills", "trace-errors")
_OF_NAMED_RUNS = ("compare", "sampling", "selective", "spread")


@click.command()
@click.argument("run")
@click.option("--out", "-o", type=FILE, help="Write one self-contained .html file, or .txt, in place of printing.")
@click.option("--no-responses", is_flag=True, help="Quote no question or response, and name no file or local path.")
@scoring_options
def report(run: str, out: Path | None, no_responses: bool, **options: Any) -> None:
    """Say how robust a run or a published model is, and where it breaks."""
    from gsmboard import disk
    from gsmboard.reports import run_report

    if out and out.suffix.lower() not in (".html", ".htm", ".txt"):
        raise click.UsageError("End --out with .html or .txt.")
    board, scope = board_and_scope(**options)
    run_id = run_report.find_row(board, run, scope)
    if no_responses:
        board = _public_board(local_catalog(), ())
    found = run_report.completed(board, run_report.opening(board, run_id, scope), with_examples=not no_responses)
    if out is None:
        click.echo(run_report.as_text(found, min(terminal_width(), 120)), nl=False)
    else:
        text = run_report.as_text(found, 120) if out.suffix.lower() == ".txt" else run_report.as_document(found)
        disk.write_bytes(out, text.encode())
        click.echo(f"Wrote {out}")


@click.command()
@click.argument("kind", type=click.Choice([*_OF_SEVERAL_RUNS, *_OF_NAMED_RUNS]))
@click.option("--out", "-o", required=True, type=FILE, help="A .svg, .pdf, .png or .html file.")
@click.option(
    "--run",
    "runs",
    multiple=True,
    help="Show this published model, or the runs of this name or MODEL@STEP. May be repeated.",
)
@click.option(
    "--metric",
    type=click.Choice(["pdr", "accuracy", "asp", "tokens", "cut_off"]),
    help="For perturbations, heatmap, trends, compare and sampling.",
)
@click.option("--by", type=click.Choice(["perturbation", "perspective"]), default="perturbation")
@click.option(
    "--against", type=click.Choice(["parameters", "step", "characters", "tokens", "base"]), default="parameters"
)
@scoring_options
def figure(
    kind: str, out: Path, runs: tuple[str, ...], metric: str | None, by: str, against: str, **options: Any
) -> None:
    """Write one of the pages' charts. Without --benchmark, it is of the first run's, or else of GSM-Plus.

    perturbations and heatmap take --by, and the metric pdr or accuracy. trends takes --against, and the metric asp,
    pdr, tokens or cut_off; it draws a recipe's mean, with a band of one standard deviation. prompts shows all prompts
    of the run's model, and spread the instance sets. compare needs two runs, and sampling and selective need one.

    Every format but .html needs Chrome or Chromium.
    """
    from gsmboard import disk
    from gsmboard.reports import figures
    from gsmboard.reports.charts import export

    form = out.suffix.lower().lstrip(".")
    if form not in export.FORMATS:
        raise click.UsageError("End --out with .svg, .pdf, .png or .html.")
    board, scope = board_and_scope(**options)
    data = export.as_bytes(figures.named_figure(board, scope, kind, runs, metric, by, against), form)
    disk.write_bytes(out, data)
    click.echo(f"Wrote {out}")


@click.command()
@click.argument("more_runs", nargs=-1, metavar="")
@click.option("--out", "-o", required=True, type=FOLDER, help="The site's folder.")
@click.option("--include", multiple=True, metavar="RUN...", help="Only these runs; by default yours, or the examples.")
@click.option("--no-responses", is_flag=True, help="Leave out the text of questions and responses.")
@click.option("--benchmark", "benchmarks", multiple=True, metavar="NAME", help=NAMING_HELP)
@click.option("--submit-to", metavar="OWNER/DATASET", help="Tell visitors to submit their runs to this dataset.")
def site(
    more_runs: tuple[str, ...],
    out: Path,
    include: tuple[str, ...],
    no_responses: bool,
    benchmarks: tuple[str, ...],
    submit_to: str | None,
) -> None:
    """Write the board as a static site, for any file server.

    It has every run's figures, and the text of only built-in, shipped and named benchmarks.

    Writing the site again keeps other files, such as CNAME. A folder that holds something else is refused. With
    --include, ranks are among those runs. A site of your runs has only their benchmarks, with the published rows on
    those. Previews never go in.
    """
    from gsmboard.board.opening import own_or_examples
    from gsmboard.hub.repo import check_name
    from gsmboard.publishing.consent import check_names, left_out
    from gsmboard.reports.site import write

    if more_runs and not include:
        raise click.UsageError(f"Got {more_runs[0]!r}. The runs of the site go after --include.")
    if submit_to is not None:
        check_name(submit_to)
    catalog = local_catalog()
    check_names(catalog, benchmarks)
    runs = (
        list(dict.fromkeys(map(catalog.find, (*include, *more_runs)))) if include else own_or_examples(catalog.runs())
    )
    board, run_ids = _public_board(catalog, benchmarks), [run.id for run in runs]
    with progress_bar("Writing the site") as progress:
        write(board, run_ids, out, responses=not no_responses, submit_to=submit_to, progress=progress)
    without_text = [] if no_responses else [run for run in board.runs() if run.id in run_ids and not run.has_text]
    if no_responses or (runs and len(without_text) == len(runs)):
        text = "without their questions and responses"
    elif without_text:
        text = "with their questions and responses, except as below"
    else:
        text = "with their questions and responses"
    click.echo(f"Wrote {out / 'index.html'}: {counted(len(runs), 'run')}, {text}.")
    for run in runs:
        click.echo(f"  {run.id}  {one_line(run.name)}")
    if without_text:
        click.echo(left_out(without_text))


def _public_board(catalog: "Catalog", named: tuple[str, ...]) -> "Board":
    from gsmboard.board import Board
    from gsmboard.publishing.consent import Consent
    from gsmboard.publishing.view import PublicCatalog

    return Board(PublicCatalog(catalog, Consent(catalog, named)))
