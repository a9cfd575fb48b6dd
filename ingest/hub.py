"""A Hugging Face dataset of prediction files. A file that is bad, or does not download, does not stop the others."""

import tempfile
from fnmatch import fnmatch
from pathlib import Path

import click

from gsmboard.cli.common import Command
from gsmboard.errors import GsmboardError
from gsmboard.formats import may_hold_results
from gsmboard.hub.calls import COMMAND, HubError
from gsmboard.hub.repo import Repo
from gsmboard.pipeline.read import Options
from gsmboard.progress import progress_bar

from .folder import ingest_folder, job_options


@click.command(cls=Command, help=__doc__)
@click.argument("dataset", metavar="OWNER/NAME")
@click.option("--revision", help="A branch, tag or commit; by default main.")
@click.option("--include", default="*", metavar="PATTERN", help="Only the files whose paths match.")
@job_options
def main(
    dataset: str, revision: str | None, include: str, benchmark: str | None, prompt: str | None, scheduler: str | None
) -> None:
    repo = Repo(dataset, "dataset", COMMAND)
    try:
        files = repo.listing(repo.head(revision or "main"))
    except HubError as error:
        raise GsmboardError(f"The dataset {dataset} cannot be listed. {error}") from error
    names = [name for name in files if may_hold_results(Path(name)) and fnmatch(name, include)]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary) / dataset.rpartition("/")[2]
        failed = 0
        folder.mkdir()
        with progress_bar("Downloading") as progress:
            for done, name in enumerate(names, start=1):
                try:
                    repo.download(name, files[name], folder)
                except HubError as error:
                    failed += 1
                    click.echo(f"failed: {name}: it did not download. {error}", err=True)
                progress(done, len(names))
        ingest_folder(folder, Options(prompt=prompt, benchmark=benchmark), scheduler, failed)


if __name__ == "__main__":
    main()
