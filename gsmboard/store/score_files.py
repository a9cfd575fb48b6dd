"""Keeping each run's scores file fresh, and a copy of it with the run's annotations filled in."""

import hashlib
import tempfile
from functools import cache
from pathlib import Path

from gsmboard import disk
from gsmboard.benchmarks.registry import BenchmarkRegistry
from gsmboard.errors import GsmboardError, Message
from gsmboard.store import annotations
from gsmboard.store.problems import Problems
from gsmboard.store.run import Run


class ScoreFiles:
    def __init__(self, cache_folder: Path, problems: Problems) -> None:
        self._cache_folder = cache_folder
        self._problems = problems
        self._verified: dict[Path, disk.Stamp | None] = {}  # Each file's stamp when it was last known to be whole.

    def fresh(self, run: Run, benchmarks: BenchmarkRegistry) -> Path | None:
        """The run's scores file, rebuilt if it is missing, stale or damaged. None, with a warning, if that fails."""
        path = run.store.scores_path(run.record)
        subject = f"scores of {run.id}"
        left_out = f"Run {run.id} is left out, as it cannot be graded:"
        try:
            if not self._is_whole(path):
                if run.shipped:
                    raise GsmboardError("gsmboard's own files have changed since it started. Start it again.")
                from gsmboard.store.rescoring import rescored  # It loads the grader, which is seldom needed here.

                disk.write_bytes(path, rescored(run, benchmarks))
            self._verified[path] = disk.stamp(path)
        except GsmboardError as error:
            self._problems.replace(subject, [Message(left_out, str(error))])
            return None
        except OSError as error:
            self._problems.replace(subject, [Message(left_out, path, f"cannot be written ({error.strerror}).")])
            return None
        self._problems.replace(subject, [])
        return path

    def annotated(self, run: Run, scores: Path, reward_model: str | None) -> Path:
        """The scores with the rewards and labels that count. This is a cached copy, unless the file's own count."""
        if not run.annotations and not reward_model:
            return scores
        try:
            return self._annotated_in(self._cache_folder / "annotated", run, scores, reward_model)
        except OSError:  # A store that cannot be written to is slower, and no less right.
            return self._annotated_in(spare_folder(), run, scores, reward_model)

    def _annotated_in(self, folder: Path, run: Run, scores: Path, reward_model: str | None) -> Path:
        state = _digest((scores.name, disk.stamp(scores), run.annotations))
        path = folder / f"{run.id}_{state}_{_digest(reward_model)}.parquet"
        if not self._is_whole(path):
            table = annotations.with_overlay(disk.read_table(scores), run.overlay(reward_model))
            disk.write_bytes(path, disk.parquet_bytes(table))
            for outdated in set(folder.glob(f"{run.id}_*")) - set(folder.glob(f"{run.id}_{state}_*")):
                outdated.unlink(missing_ok=True)
        self._verified[path] = disk.stamp(path)
        return path

    def _is_whole(self, path: Path) -> bool:
        stamp = disk.stamp(path)
        if stamp is None:
            return False
        return self._verified.get(path) == stamp or disk.is_whole(path)


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def spare_folder() -> Path:
    """The cache folder for a store that cannot be written to. It lasts as long as the process."""
    return Path(_temporary_folder().name)


@cache
def _temporary_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="gsmboard-")
