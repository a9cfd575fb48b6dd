"""Stage 1: read each file once, and note which questions each one answers."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from gsmboard import disk
from gsmboard.errors import GsmboardError, InputError
from gsmboard.formats import (
    FieldMap,
    NothingReadError,
    NotResultsError,
    ResultsFile,
    Upload,
    display_name,
    find_files,
    read_results,
)
from gsmboard.formats.spool import Spool
from gsmboard.pipeline import packing
from gsmboard.pipeline.align import Candidates
from gsmboard.pipeline.lookup import look_up
from gsmboard.pipeline.parts import Part, parts_of
from gsmboard.pipeline.workers import Workers

Sources = Sequence[Path | Upload]


@dataclass(frozen=True)
class Options:
    """What the user says about the files."""

    model: str | None = None
    prompt: str | None = None
    benchmark: str | None = None
    field_map: FieldMap = field(default_factory=FieldMap)
    max_unpacked_bytes: int | None = None


@dataclass
class Read:
    """The parts of all files that could be read."""

    parts: list[Part] = field(default_factory=list)
    errors: list[GsmboardError] = field(default_factory=list)  # Of bad files.
    skipped: list[NotResultsError] = field(default_factory=list)  # Sound files in a folder that hold no results.
    spool: Spool = field(default_factory=Spool)

    def shelve(self, parts: list[Part]) -> None:
        """Puts packed records on disk, so that memory does not grow with the number of files."""
        for part in parts:
            if isinstance(part.records, bytes):
                part.records = self.spool.write(part.records)
        self.parts += parts


def files_in(paths: Sequence[Path]) -> dict[Path, str | None]:
    """Each file, with the name of the folder that it was given in."""
    found: dict[Path, str | None] = {}
    for path in paths:
        # Path.is_dir raises on a name that is too long, which the readers explain.
        if os.path.isdir(path):  # noqa: PTH112
            found |= dict.fromkeys(find_files(path), path.name)
        else:
            found[path] = None
    return found


def read_together(sources: Sources, options: Options, candidates: Candidates) -> Read:
    """Reads all files in this process. The first bad file raises its error."""
    files = _files(sources, options, candidates)
    benchmarks = candidates.after_downloading() if len(files) > 1 else candidates.benchmarks
    return Read([part for file in files for part in parts_of(file, benchmarks, alone=len(files) == 1)])


def read_one_by_one(sources: Sources, options: Options, candidates: Candidates, workers: Workers) -> Read:
    """Reads each file on disk by itself, so that workers can share the files and a bad file stops no other."""
    paths = [path.absolute() for path in sources if isinstance(path, Path)]  # A worker's folder may differ.
    folders, read = files_in(paths), Read()
    candidates.after_downloading()
    # A small JSON file may hold one question, and is then read together with its like.
    alone = [file for file in folders if not (folders[file] and _is_small_json(file))]
    unread: dict[Path, GsmboardError | None] = dict.fromkeys(folders.keys() - set(alone))
    without_questions: dict[Path, list[Part]] = {}
    results = workers.map(_packed_parts, (([file], options, candidates) for file in alone))
    for file, found in zip(alone, results, strict=True):
        if isinstance(found, GsmboardError):
            unread[file] = found
            continue
        for part in found:
            part.file.folder = folders[file] or part.file.folder
        if all(part.file.has_text for part in found):
            read.shelve(found)
        else:
            without_questions[file] = found
    if unread:  # The questions may be in a file of requests, which does not read alone.
        unread |= dict.fromkeys(without_questions)
    else:
        read.shelve([part for parts in without_questions.values() for part in parts])
    if unread or not folders:
        _read_the_rest(read, paths, unread, set(folders), options, candidates)
    return read


def _read_the_rest(
    read: Read,
    paths: list[Path],
    unread: dict[Path, GsmboardError | None],
    every: set[Path],
    options: Options,
    candidates: Candidates,
) -> None:
    """Reads the unread files together, since a batch's output needs its input. A bad file is noted and left out."""
    while True:
        try:
            read.shelve(_packed_parts(paths, options, candidates, frozenset(every - unread.keys())))
            break
        except InputError as error:
            if isinstance(error, NothingReadError) and (read.parts or read.errors):
                break
            read.errors.append(error)
            bad = [file for file in unread if f"{error.file}/".startswith(f"{display_name(file)}/")]
            if not bad:
                break
            del unread[bad[0]]
            if not unread:
                break
    joined = {other["name"] for part in read.parts for other in part.file.others}
    refused = (error for error in unread.values() if isinstance(error, NotResultsError))
    read.skipped = [error for error in refused if error.file not in joined]


def _is_small_json(file: Path) -> bool:
    if file.suffix.lower() != ".json":
        return False
    _, size = disk.stamp(file) or (0, 0)
    return size < 100_000


def _files(
    sources: Sources, options: Options, candidates: Candidates, skip: frozenset[Path] = frozenset()
) -> list[ResultsFile]:
    limit, lookup = options.max_unpacked_bytes, partial(look_up, candidates)
    return read_results(sources, options.field_map, max_unpacked_bytes=limit, skip=skip, lookup=lookup)


def _packed_parts(
    sources: Sources, options: Options, candidates: Candidates, skip: frozenset[Path] = frozenset()
) -> list[Part]:
    files = _files(sources, options, candidates, skip)
    parts = [part for file in files for part in parts_of(file, candidates.benchmarks)]
    for part in parts:
        part.records = packing.packed(part.loaded())
    return parts
