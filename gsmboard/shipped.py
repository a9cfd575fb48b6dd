"""The prediction files in results/, graded once into a store of their own in the user's cache folder."""

import atexit
import hashlib
import logging
import os
import shutil
import tempfile
import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from gsmboard import disk
from gsmboard.benchmarks import Shelf, read_benchmark
from gsmboard.errors import GsmboardError
from gsmboard.formats import find_files, read_results
from gsmboard.resources import RESULTS
from gsmboard.scoring import SCORES_VERSION
from gsmboard.store import Store


def store() -> Store | None:
    """None where nothing ships, or the owner has turned the shipped runs off."""
    return None if os.environ.get("GSMBOARD_SHIPPED_RUNS", "").lower() in ("no", "0", "false") else _store(RESULTS)


@cache
def _store(results: Path) -> Store | None:
    files = [*sorted((results / "benchmarks").glob("*.gz")), *sorted((results / "predictions").glob("*"))]
    if not files:
        return None
    content = hashlib.sha256(f"{disk.FORMAT_VERSION} {SCORES_VERSION}".encode())
    for path in filter(Path.is_file, files):
        content.update(path.name.encode() + path.read_bytes())
    try:
        try:
            return _built(results, user_cache_path("gsmboard", appauthor=False) / f"shipped-{content.hexdigest()[:16]}")
        except OSError:  # Without a cache folder, every start grades them again.
            folder = tempfile.mkdtemp(prefix="gsmboard-")
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
            return _built(results, Path(folder) / "shipped")
    except (OSError, GsmboardError) as error:
        logging.getLogger("gsmboard").warning("Warning: the shipped runs are left out: %s", error)
        return None


def _built(results: Path, root: Path) -> Store:
    if not root.exists():
        root.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(root.parent / ".lock"):
            if not root.exists():
                shutil.rmtree(building := root.with_name("building"), ignore_errors=True)
                building.mkdir()
                _grade(results, Store(building))
                building.rename(root)
    return Store(root)


def _grade(results: Path, into: Store) -> None:
    # Imported here, since submission itself rests on the catalog that asks for this store.
    from gsmboard.submission.drafting import Options, draft_of
    from gsmboard.submission.grouping import group, parts_of
    from gsmboard.submission.preparing import Candidates, prepare_run

    shelf = Shelf([into.benchmarks])
    for path in sorted((results / "benchmarks").glob("*.gz")):
        shelf.add(read_benchmark(path, path.name.partition(".")[0], f"results/benchmarks/{path.name}")[0])
    described = results / "predictions" / "labels.toml"
    labels = tomllib.loads(described.read_text(encoding="utf-8")) if described.exists() else {}
    for path in find_files(results / "predictions") if (results / "predictions").is_dir() else []:
        files = read_results([path])  # One at a time: two files of one model and prompt are two runs.
        for found in group([part for file in files for part in parts_of(file, None)], None, None):
            run = prepare_run(draft_of(found, files, Options()), Candidates(shelf.load_held())).run
            record = replace(run.record, **labels.get(run.record.model, {}) | labels.get(path.name, {}))
            into.add([replace(run, record=record)])
