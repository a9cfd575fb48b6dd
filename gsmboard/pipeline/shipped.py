"""The example runs in results/: those that ship graded, and those that a user may add.

results/graded is a store that is only ever read. `python -m measurements.graded_examples` makes it from
results/benchmarks and results/predictions. While it is stale, each user grades a copy into their cache folder.
"""

import atexit
import hashlib
import logging
import os
import shutil
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from gsmboard import disk
from gsmboard.benchmarks.layouts import read_benchmark
from gsmboard.errors import GsmboardError
from gsmboard.formats import READER_VERSION
from gsmboard.pipeline.commit import commit
from gsmboard.pipeline.read import Options
from gsmboard.pipeline.stages import prepare
from gsmboard.resources import RESULTS
from gsmboard.scoring.scores import SCORES_VERSION, Progress
from gsmboard.store import examples
from gsmboard.store.catalog import Catalog
from gsmboard.store.examples import ExampleFile
from gsmboard.store.runs import Store
from gsmboard.wording import listed

GRADED = RESULTS / "graded"
_BENCHMARKS = RESULTS / "benchmarks"
_SEAL = "seal.txt"  # A hash of a graded store's files and of all that they were made from.


def open_catalog(home: Path | str | None = None) -> Catalog:
    """A store's runs and benchmarks beside the shipped ones, unless the owner has turned those off."""
    hidden = os.environ.get("GSMBOARD_SHIPPED_RUNS", "").lower() in ("no", "0", "false")
    return Catalog(home, None if hidden else _shipped_store())


def add_examples(catalog: Catalog, models: Sequence[str] = (), progress: Progress | None = None) -> list[ExampleFile]:
    """Grade the runs in results/examples into the user's store, or only these models' runs. Returns the new ones.

    A run that the store has is left as it is, with its labels, also if it was removed.
    """
    known = catalog.every_run()
    missing = [example for example in _of_models(models) if example.run_id not in known]
    for name in sorted({example.benchmark for example in missing}):
        _add_benchmark(next(_BENCHMARKS.glob(f"{name}.*")), catalog)
    for done, example in enumerate(missing, start=1):
        _copy_annotations(example, catalog.store)
        _add_run(example, catalog)
        if progress:
            progress(done, len(missing))
    return missing


def _of_models(models: Sequence[str]) -> list[ExampleFile]:
    """The examples that these names mean. A name that is no model's means every model that starts with it."""
    every = examples.listed_in(examples.TO_FETCH)
    chosen = []
    for name in models:
        found = [each for each in every if each.model.casefold() == name.casefold()]
        if not found:
            found = [each for each in every if each.model.casefold().startswith(name.casefold())]
        if not found:
            choices = listed(list(dict.fromkeys(each.model for each in every)))
            raise GsmboardError(f"No example to add is of a model named {name!r}. Choose from {choices}.")
        chosen += found
    return list(dict.fromkeys(chosen)) or every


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


def grade_into(root: Path) -> None:
    """Replace this folder by a store of the shipped runs. The same files and versions give the same bytes."""
    building = root.with_name(f".{root.name}.building")
    shutil.rmtree(building, ignore_errors=True)
    building.mkdir()
    catalog = Catalog(building)
    for path in sorted(_BENCHMARKS.glob("*.gz")):
        _add_benchmark(path, catalog)
    for example in examples.listed_in(examples.ON_THE_BOARD):
        _add_run(example, catalog)
    for lock in building.rglob(".lock"):
        lock.unlink()
    (building / _SEAL).write_text(_seal_of(building), encoding="ascii")
    shutil.rmtree(root, ignore_errors=True)
    building.rename(root)


def is_current(root: Path) -> bool:
    """Whether this graded store is whole, and was made from today's files by today's reader and grader."""
    seal = root / _SEAL
    return seal.exists() and seal.read_bytes() == _seal_of(root).encode()


def _seal_of(root: Path) -> str:
    return _hash([*sorted(root.glob("*/*.json")), *sorted(root.glob("*/*.parquet"))], _hash_of_sources())


def _hash_of_sources() -> str:
    folder = examples.ON_THE_BOARD
    files = [*sorted(_BENCHMARKS.glob("*.gz")), *sorted(folder.glob("*.gz")), *sorted(folder.glob("*.toml"))]
    return _hash(files, f"{disk.FORMAT_VERSION} {READER_VERSION} {SCORES_VERSION}")


def _hash(files: Sequence[Path], start: str) -> str:
    content = hashlib.sha256(start.encode())
    for path in files:
        content.update(path.name.encode() + path.read_bytes())
    return content.hexdigest()[:16]


@cache
def _shipped_store() -> Store | None:
    try:
        store = Store(GRADED if is_current(GRADED) else _graded_copy())
    except (OSError, GsmboardError) as error:
        logging.getLogger("gsmboard").warning("Warning: the shipped runs are left out: %s", error)
        return None
    store.annotations = examples.ANNOTATIONS  # They are not made by grading, and some are of runs that a user adds.
    return store


def _graded_copy() -> Path:
    try:
        return _graded_in(user_cache_path("gsmboard", appauthor=False))
    except OSError:  # Without a cache folder, every start grades them again.
        folder = tempfile.mkdtemp(prefix="gsmboard-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        return _graded_in(Path(folder))


def _graded_in(folder: Path) -> Path:
    root = folder / f"shipped-{_hash_of_sources()}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        if not is_current(root):
            grade_into(root)
    return root
