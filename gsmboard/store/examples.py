"""The lists of the example runs in results/, which are read without opening any run."""

import datetime
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from gsmboard.resources import RESULTS

ON_THE_BOARD = RESULTS / "predictions"
TO_FETCH = RESULTS / "examples"
BENCHMARKS = RESULTS / "benchmarks"
ANNOTATIONS = RESULTS / "annotations"
FETCH_COMMAND = "gsmboard fetch examples"


class ExampleFile(NamedTuple):
    path: Path
    run_id: str
    model: str
    benchmark: str
    date: datetime.date

    def labels(self) -> dict[str, Any]:
        """A file's own labels win over its model's."""
        labels = _toml(ON_THE_BOARD / "labels.toml")
        return dict(labels.get(self.model, {}) | labels.get(self.path.name, {}))


def listed_in(folder: Path) -> list[ExampleFile]:
    return [ExampleFile(folder / name, **facts) for name, facts in _toml(folder / "runs.toml").items()]


def how_to_add(wanted: str) -> str | None:
    """What to say of a run that is not on the board, if this id or model is that of an example to fetch."""
    for example in listed_in(TO_FETCH):
        if wanted.casefold() in (example.run_id, example.model.casefold()):
            return f"{example.model} is an example that is not on this board yet. To add it, run: {FETCH_COMMAND}"
    return None


def _toml(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
