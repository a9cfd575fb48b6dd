"""Getting a public collection of responses from its authors."""

import textwrap
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gsmboard.cli.asking import INTERRUPTED
from gsmboard.cli.common import local_catalog, terminal_width
from gsmboard.errors import GsmboardError
from gsmboard.progress import progress_bar
from gsmboard.wording import counted, listed

if TYPE_CHECKING:
    from gsmboard.fetching.collection import Collection, File
    from gsmboard.fetching.download import Downloader
    from gsmboard.store.catalog import Catalog

_EXAMPLES = "examples"


@click.command()
@click.argument("name", required=False)
@click.option("--model", "models", multiple=True, help="Only this model. The start of its name is enough.")
@click.option("--list", "only_list", is_flag=True, help="List the collections, or NAME's models, and download nothing.")
def fetch(name: str | None, models: tuple[str, ...], only_list: bool) -> None:
    """Download a study's responses from its authors, grade them, and add a run for each model.

    The files come from one commit on GitHub, and are checked against their hashes. Run the command again to go on
    after an interruption. If a model fails, the others are still added, and the exit status is 1.

    The collection named examples comes with gsmboard, and needs no download.
    """
    from gsmboard.fetching.collection import collections

    known = collections()
    names = [*known, _EXAMPLES]
    if name is None and not only_list:
        raise click.UsageError(f"Name a collection, {listed(names, 'or')}, or give --list.")
    if name is not None and name not in names:
        raise GsmboardError(f"There is no collection named {name!r}. Choose {listed(names, 'or')}.")
    if name is None or only_list:
        descriptions = {each.name: _description(each) for each in known.values()} | {_EXAMPLES: _about_examples()}
        click.echo("\n\n".join(text for each, text in descriptions.items() if name in (None, each)))
        return
    try:
        if name == _EXAMPLES:
            _fetch_examples(models)
        else:
            collection = known[name]
            wanted = list(dict.fromkeys(map(collection.model_named, models))) or list(collection.models)
            _fetch_collection(collection, wanted, local_catalog())
    except KeyboardInterrupt:
        click.echo("Interrupted. Run the same command to go on.", err=True)
        raise SystemExit(INTERRUPTED) from None


def _about_examples() -> str:
    from gsmboard.store import examples

    files = examples.listed_in(examples.TO_FETCH)
    lines = [
        f"{counted(len(files), 'more example run')} of small models. They come with gsmboard, and need no download.",
        f"Models: {', '.join(dict.fromkeys(file.model for file in files))}.",
    ]
    return "\n".join([_EXAMPLES, *(_wrapped(line, indent="  ") for line in lines)])


def _fetch_examples(models: Sequence[str]) -> None:
    from gsmboard.pipeline.grade_examples import add_examples

    with progress_bar("Grading the examples") as progress:
        added = add_examples(local_catalog(), models, progress)
    if added:
        click.echo(f"Added {counted(len(added), 'example run')}.\nNext: gsmboard table --examples")
    else:
        click.echo("These examples were added before. `gsmboard remove --undo` lists any that you removed.")


def _description(collection: "Collection") -> str:
    lines = [collection.description, *_credit(collection), f"Models: {', '.join(collection.models)}."]
    for reason in dict.fromkeys(collection.left_out.values()):
        names = [name for name, own in collection.left_out.items() if own == reason]
        lines.append(f"Without {listed(names)}: {reason}.")
    return "\n".join([collection.name, *(_wrapped(line, indent="  ") for line in lines)])


def _credit(collection: "Collection") -> list[str]:
    source = f"github.com/{collection.repository} at {collection.commit[:7]}"
    return [f"By {collection.credit}, from {source}.", collection.terms]


def _wrapped(text: str, indent: str = "") -> str:
    width = min(terminal_width(), 120)
    return textwrap.fill(text, width, initial_indent=indent, subsequent_indent=indent + "  ", break_on_hyphens=False)


def _fetch_collection(collection: "Collection", wanted: Sequence[str], catalog: "Catalog") -> None:
    from filelock import FileLock, Timeout

    from gsmboard.fetching.download import Downloader
    from gsmboard.fetching.runs import fetched_models

    here = fetched_models(collection, catalog)
    if done := [name for name in wanted if name in here]:
        click.echo(_wrapped(f"Already on the board: {', '.join(done)}."))
    missing = [name for name in wanted if name not in here]
    if not missing:
        return
    click.echo("\n".join(map(_wrapped, _credit(collection))))
    folder = catalog.store.cache / "fetched" / collection.name
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise GsmboardError(f"Another command is fetching {collection.name}. Wait for it to end.") from None
    with lock, closing(Downloader(collection, folder)) as downloader:
        _fetch_models(collection, missing, catalog, downloader)
    click.echo(f"Next: gsmboard table --benchmark {collection.benchmark}")


def _fetch_models(collection: "Collection", names: list[str], catalog: "Catalog", downloader: "Downloader") -> None:
    from gsmboard.fetching.download import UnreachableError
    from gsmboard.fetching.runs import add_benchmark

    lacks_benchmark = collection.benchmark not in catalog.benchmarks.available()
    benchmark_file = collection.benchmark_file if lacks_benchmark else None
    files = [file for name in names for file in collection.models[name].files]
    if benchmark_file:
        files.append(benchmark_file)
    downloader.look_up(files)
    click.echo(f"Downloading {_amount(files, downloader)} for {counted(len(names), 'model')}.")
    if benchmark_file:
        add_benchmark(collection, _download(benchmark_file, downloader), catalog)
        downloader.delete(benchmark_file)
    elif lacks_benchmark:
        click.echo(f"Getting the benchmark {collection.benchmark} from the Hub.")
    catalog.benchmarks.load(collection.benchmark)

    failed = []
    for name in names:
        try:
            _fetch_model(collection, name, catalog, downloader)
        except UnreachableError:
            raise
        except GsmboardError as error:
            click.echo(f"{name} was not added. {error}", err=True)
            failed.append(name)
    if failed:
        raise GsmboardError(
            f"Added {len(names) - len(failed)} of {counted(len(names), 'model')}: not {listed(failed)}."
        )


def _fetch_model(collection: "Collection", name: str, catalog: "Catalog", downloader: "Downloader") -> None:
    from gsmboard.board import Board
    from gsmboard.fetching.runs import add_run
    from gsmboard.ingestion import with_figures
    from gsmboard.pipeline.report import STATUSES

    files = collection.models[name].files
    paths = [_download(file, downloader) for file in files]
    with progress_bar(f"Grading {name}") as progress:
        run = add_run(collection, name, paths, catalog, progress)
    for file in files:
        downloader.delete(file)  # The run has the responses now.
    (report,) = with_figures([run], Board(catalog))
    click.echo(_wrapped(f"{STATUSES[report.status]} {report.summary()}"))
    for warning in report.warnings:
        click.echo(_wrapped(f"Warning: {warning}", indent="  "))


def _download(file: "File", downloader: "Downloader") -> Path:
    with progress_bar(file.path) as progress:
        return downloader.download(file, progress)


def _amount(files: Sequence["File"], downloader: "Downloader") -> str:
    """How much is left to download, in words."""
    left = sum(max((downloader.size(file) or 0) - downloader.bytes_here(file), 0) for file in files)
    amount = f"{left / 1e6:,.1f} MB"
    if unknown := [file for file in files if downloader.size(file) is None]:
        return f"{amount}, and {counted(len(unknown), 'file')} of unknown size,"
    return amount
