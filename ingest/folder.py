"""A folder of per-model prediction files. A bad file does not stop the others."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

import click

from gsmboard.board import Board
from gsmboard.cli.common import Command, progress_bar, scheduler_option
from gsmboard.errors import GsmboardError
from gsmboard.submission import Options, Prepared, batch, commit
from gsmboard.wording import counted, prompt_name
from gsmboard.workers import workers


def job_options(command: Callable[..., None]) -> Callable[..., None]:
    benchmark = click.option("--benchmark", help="By default, for each run the one that gives most pairs.")
    prompt = click.option("--prompt", help="The prompt technique of every run.")
    return benchmark(prompt(scheduler_option(command)))


def ingest_folder(folder: Path, options: Options, scheduler: str | None, failed: int = 0) -> None:
    """Add each run as soon as it is graded, then sum up. The exit status is 1 if anything failed."""
    board = Board()
    counts: Counter[str] = Counter(failed=failed)
    with workers(batch.useful_workers([folder]), scheduler) as pool, progress_bar("Grading") as progress:
        for result in batch.prepare_each([folder], board.catalog, options, pool, progress):
            if isinstance(result, Prepared):
                commit([result], board.catalog.store)
                report = result.report
                counts[report.status] += 1
                click.echo(
                    f"{report.status}: {report.model} ({prompt_name(report.prompt)}), run {report.run_id}, "
                    f"{counted(report.items, 'item')}, {counted(report.pairs, 'pair')}, "
                    f"{sum(report.left_out.values()):,} left out"
                )
                for warning in report.warnings:
                    click.echo(f"warning: {report.model}: {warning}", err=True)
            elif isinstance(result, GsmboardError) or "no response" in result.error.cause:
                counts["failed"] += 1  # Questions without responses are a result that did not arrive.
                click.echo(f"failed: {getattr(result, 'error', result)}", err=True)
            else:
                counts["skipped"] += 1
                click.echo(f"skipped: {result.error.file}: {result.error.cause}")
    board.warm()
    shown = dict.fromkeys(["added", "unchanged", *counts])
    click.echo("Summary: " + ", ".join(f"{counts[status]} {status}" for status in shown))
    if counts["failed"]:
        raise SystemExit(1)


@click.command(cls=Command, help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@job_options
def main(folder: Path, benchmark: str | None, prompt: str | None, scheduler: str | None) -> None:
    ingest_folder(folder, Options(prompt=prompt, benchmark=benchmark), scheduler)


if __name__ == "__main__":
    main()
