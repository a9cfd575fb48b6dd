"""Grading the example runs in results/: into a user's store, or into the store that ships."""

from collections.abc import Sequence
from pathlib import Path

from gsmboard import disk
from gsmboard.benchmarks.layouts import read_benchmark
from gsmboard.errors import GsmboardError
from gsmboard.pipeline.commit import commit
from gsmboard.pipeline.read import Options
from gsmboard.pipeline.stages import prepare
from gsmboard.progress import Progress
from gsmboard.store import examples
from gsmboard.store.catalog import Catalog
from gsmboard.store.examples import ExampleFile
from gsmboard.store.runs import Store
from gsmboard.wording import listed


def add_examples(catalog: Catalog, models: Sequence[str] = (), progress: Progress | None = None) -> list[ExampleFile]:
    """Grade the runs in results/examples into the user's store, or only these models' runs. Returns the new ones.

    A run that the store has is left as it is, with its labels, also if it was removed.
    """
    known = catalog.every_run()
    missing = [example for example in _of_models(models) if example.run_id not in known]
    for name in sorted({example.benchmark for example in missing}):
        _add_benchmark(next(examples.BENCHMARKS.glob(f"{name}.*")), catalog)
    for done, example in enumerate(missing, start=1):
        _copy_annotations(example, catalog.store)
        _add_run(example, catalog)
        if progress:
            progress(done, len(missing))
    return missing


def _of_models(models: Sequence[str]) -> list[ExampleFile]:
    """The examples that these names mean. A name that is no model's or family's means all that start with it."""
    every = examples.listed_in(examples.TO_FETCH)
    chosen = []
    for name in models:
        found = [each for each in every if name.casefold() in _names_of(each)]
        if not found:
            found = [each for each in every if each.model.casefold().startswith(name.casefold())]
        if not found:
            choices = listed(list(dict.fromkeys(each.model for each in every)))
            raise GsmboardError(f"No example to add is of a model named {name!r}. Choose from {choices}.")
        chosen += found
    return list(dict.fromkeys(chosen)) or every


def _names_of(example: ExampleFile) -> set[str]:
    return {example.model.casefold(), example.labels().get("family", example.model).casefold()}


def _add_benchmark(path: Path, catalog: Catalog) -> None:
    benchmark, _ = read_benchmark(path, path.name.partition(".")[0], f"results/benchmarks/{path.name}")
    known = catalog.benchmarks.available().get(benchmark.name)
    if known and known.hash != benchmark.hash:
        raise GsmboardError(
            f"Your benchmark {benchmark.name} is not the examples' benchmark of that name. "
            "To add the examples to another store, set GSMBOARD_HOME."
        )
    if not known:
        with catalog.store.writing():
            catalog.benchmarks.add(benchmark)


def _copy_annotations(example: ExampleFile, store: Store) -> None:
    """With its own copies, a run keeps its rewards and step labels where the shipped runs are hidden."""
    with store.writing():
        for path in examples.ANNOTATIONS.glob(f"{example.run_id}_*.parquet"):
            if not (store.annotations / path.name).exists():
                disk.write_bytes(store.annotations / path.name, path.read_bytes())


def _add_run(example: ExampleFile, catalog: Catalog) -> None:
    (prepared,) = prepare([example.path], catalog, Options(benchmark=example.benchmark))
    added = f"{example.date}T00:00:00.000+00:00"
    commit([prepared.with_record(example=True, added=added, **example.labels())], catalog.store)


def add_shipped(catalog: Catalog) -> None:
    """Grade the runs in results/predictions, which are on every board, into this empty store."""
    for path in sorted(examples.BENCHMARKS.glob("*.gz")):
        _add_benchmark(path, catalog)
    for example in examples.listed_in(examples.ON_THE_BOARD):
        _add_run(example, catalog)
