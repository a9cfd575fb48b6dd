"""Sending runs to somebody's board."""

from pathlib import Path
from typing import Any

import click

from gsmboard.cli.common import local_catalog
from gsmboard.cli.ingest import exit_on_question, reading_options
from gsmboard.formats import FieldMap
from gsmboard.progress import progress_bar


@click.command()
@reading_options
@click.option("--to", "dataset", required=True, metavar="OWNER/DATASET", help="The board's results dataset.")
@click.option("--dry-run", is_flag=True, help="List what would be sent, and send nothing.")
def submit(paths: tuple[Path, ...], dataset: str, dry_run: bool, **given: Any) -> None:
    """Grade prediction files or folders, and offer their runs to a board in a pull request.

    Their graded questions and responses become as public as the dataset is. A benchmark that the dataset lacks must be
    named with --benchmark, and a file's own questions with --benchmark self-reported. You need a Hub login, and no
    write access.
    """
    from gsmboard.pipeline.read import Options
    from gsmboard.publishing import submitting

    model, prompt, benchmark = given.pop("model"), given.pop("prompt"), given.pop("benchmark")
    options = Options(model, prompt, benchmark, FieldMap.of(**given))  # The other options say how to read the files.
    with exit_on_question():
        submitting.submit(paths, dataset, options, local_catalog(), click.echo, progress_bar("Grading"), dry_run)
