"""The example runs that ship graded, which every catalog shows beside the user's own.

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
from gsmboard.errors import GsmboardError
from gsmboard.formats import READER_VERSION
from gsmboard.resources import RESULTS
from gsmboard.scoring.schema import SCORES_VERSION
from gsmboard.store import examples
from gsmboard.store.catalog import Catalog
from gsmboard.store.runs import Store

GRADED = RESULTS / "graded"
_SEAL = "seal.txt"  # A hash of a graded store's files and of all that they were made from.


def open_catalog(home: Path | str | None = None) -> Catalog:
    """A store's runs and benchmarks beside the shipped ones, unless the owner has turned those off."""
    hidden = os.environ.get("GSMBOARD_SHIPPED_RUNS", "").lower() in ("no", "0", "false")
    return Catalog(home, None if hidden else _shipped_store())


def grade_into(root: Path) -> None:
    """Replace this folder by a store of the shipped runs. The same files and versions give the same bytes."""
    from gsmboard.pipeline.grade_examples import add_shipped  # It loads the whole pipeline, which is seldom needed.

    building = root.with_name(f".{root.name}.building")
    shutil.rmtree(building, ignore_errors=True)
    building.mkdir()
    add_shipped(Catalog(building))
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
    files = [*sorted(examples.BENCHMARKS.glob("*.gz")), *sorted(folder.glob("*.gz")), *sorted(folder.glob("*.toml"))]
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
