"""A folder of per-model prediction files. A bad file does not stop the others."""

from collections import Counter
from pathlib import Path

import click

from gsmboard.board import Board
from gsmboard.cli.common import Command, scheduler_option, together
from gsmboard.formats import NotResultsError
from gsmboard.ingestion import add_figures
from gsmboard.pipeline.asking import NeedsChoiceError
from gsmboard.pipeline.commit import commit
from gsmboard.pipeline.read import Options, files_in
from gsmboard.pipeline.report import Report
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.pipeline.stages import Pipeline
from gsmboard.pipeline.workers import cores, workers_for
from gsmboard.progress import progress_bar
from gsmboard.terms import prompt_name
from gsmboard.wording import counted

job_options = together(
    click.option("--benchmark", help="By default, for each run the one that gives most pairs."),
    click.option("--prompt", help="The prompt technique of every run."),
    scheduler_option,
)


def ingest_folder(folder: Path, options: Options, scheduler: str | None, failed: int = 0) -> None:
    """Add each run as soon as it is graded, then sum up. The exit status is 1 if anything failed."""
    catalog = open_catalog()
    board = Board(catalog)
    counts: Counter[str] = Counter(failed=failed)
    with workers_for(files_in([folder]), cores(), scheduler) as pool, progress_bar("Grading") as progress:
        pipeline = Pipeline(catalog, options, workers=pool, share_seeds=True, progress=progress)
        for result in pipeline.prepare_each(folder):
            if isinstance(result, list):
                commit(result, catalog.store)
                for run in result:
                    counts[run.report.status] += 1
                    _print(run.report)
            elif isinstance(result, NeedsChoiceError):
                counts["failed"] += 1
                add_figures(result, board)
                click.echo(f"needs a choice: {result}", err=True)
            # Questions without responses are a result that did not arrive.
            elif isinstance(result, NotResultsError) and not result.lacks_responses:
                counts["skipped"] += 1
                click.echo(f"skipped: {result.file}: {result.cause}")
            else:
                counts["failed"] += 1
                click.echo(f"failed: {result}", err=True)
    board.warm()
    shown = dict.fromkeys(["added", "unchanged", *counts])
    click.echo("Summary: " + ", ".join(f"{counts[status]} {status}" for status in shown))
    if counts["failed"]:
        raise SystemExit(1)


def _print(report: Report) -> None:
    click.echo(
        f"{report.status}: {report.model} ({prompt_name(report.prompt)}), run {report.run_id}, "
        f"{counted(report.items, 'item')}, {counted(report.pairs, 'pair')}, {sum(report.left_out.values()):,} left out"
    )
    for warning in report.warnings:
        click.echo(f"warning: {report.model}: {warning}", err=True)


@click.command(cls=Command, help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@job_options
def main(folder: Path, benchmark: str | None, prompt: str | None, scheduler: str | None) -> None:
    ingest_folder(folder, Options(prompt=prompt, benchmark=benchmark), scheduler)


if __name__ == "__main__":
    main()
