"""The summaries that harnesses write next to their responses, and which name the model."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from gsmboard.errors import InputError
from gsmboard.formats.base import Format
from gsmboard.formats.containers.opening import open_table
from gsmboard.formats.containers.sources import open_sources
from gsmboard.formats.containers.table import Table
from gsmboard.formats.limits import Budget
from gsmboard.formats.names import Row
from gsmboard.formats.records import ResultsFile
from gsmboard.formats.settings import settings_in

_STAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d[-:_]\d\d[-:_]\d\d(?:\.\d+)?")


@dataclass
class Summary:
    place: PurePath
    fields: Row


@dataclass
class Harness(Format):
    """A tool whose responses get their model and settings from a summary, once every file has been read."""

    separate = True

    summaries: list[Summary] = field(default_factory=list)
    # Each file that waits for its summary, with its place, and whether that place is on disk.
    waiting: list[tuple[ResultsFile, PurePath, bool]] = field(default_factory=list)


def stamp(place: PurePath) -> str | None:
    """The time in a file's name, which all the files of one evaluation share."""
    match = _STAMP.search(place.name)
    return match[0] if match else None


def summaries_on_disk(paths: Iterable[Path], is_summary: Callable[[Table], bool], budget: Budget) -> Iterator[Summary]:
    """Summaries that the user did not give. A file that cannot be read is passed over."""
    for path in sorted(paths):
        try:
            for source in open_sources(path, budget, []):
                table = open_table(source, budget)
                if is_summary(table):
                    yield Summary(source.place, table.first)
        except InputError:
            continue


def name_the_run(file: ResultsFile, model: str | None, *settings: Row) -> None:
    """Gives records their model, and the settings that they do not state themselves."""
    merged = {}  # Records with the same settings of their own share one merged dict.
    for record in file.records:
        own = tuple((record.settings or {}).items())
        if own not in merged:
            merged[own] = settings_in(*settings, record.settings)
        record.model = model
        record.settings = merged[own]
