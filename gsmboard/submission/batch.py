"""Many files at once, in bounded memory: survey each file, group them into runs, then read and grade each run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gsmboard.benchmarks import Benchmark
from gsmboard.catalog import Catalog
from gsmboard.errors import GsmboardError, InputError
from gsmboard.formats import NothingReadError, NotResultsError, ResultsFile, display_name, find_files, read_results
from gsmboard.scoring import Progress
from gsmboard.submission.drafting import Options, candidates_for, draft_of
from gsmboard.submission.grouping import Group, Part, group, parts_of
from gsmboard.submission.preparing import Candidates, prepare_run
from gsmboard.submission.report import Prepared
from gsmboard.workers import Workers, useful_count


@dataclass(frozen=True)
class _Reading:
    """One call of the readers, which any worker can repeat."""

    paths: tuple[Path, ...]
    skip: frozenset[Path] = frozenset()

    def files(self, options: Options) -> list[ResultsFile]:
        return read_results(self.paths, columns=options.columns, skip=self.skip)


@dataclass(frozen=True)
class Skipped:
    """A sound file in a folder that holds no results."""

    error: NotResultsError


def files_in(paths: Sequence[Path]) -> dict[Path, str | None]:
    """Each file, with the name of the folder that it was given in."""
    found: dict[Path, str | None] = {}
    for path in paths:
        found |= dict.fromkeys(find_files(path), path.name) if path.is_dir() else {path: None}
    return found


def useful_workers(paths: Sequence[Path]) -> int:
    try:
        return useful_count([file.stat().st_size for file in files_in(paths)])
    except OSError:
        return 1  # The readers will say what is wrong.


def prepare_each(
    paths: Sequence[Path], catalog: Catalog, options: Options, workers: Workers, progress: Progress | None = None
) -> Iterator[Prepared | Skipped | GsmboardError]:
    """Each run, and each file's error. What is wrong with the files comes first."""
    paths = [path.absolute() for path in paths]  # A worker may have another current folder.
    folders = files_in(paths)
    candidates = candidates_for(catalog, options.benchmark, download_first=True)
    show = progress or (lambda done, total: None)
    readings: dict[Part, _Reading] = {}
    unread: dict[Path, GsmboardError] = {}
    surveys = ((_Reading((file,)), options, candidates.benchmarks) for file in folders)
    for done, (file, found) in enumerate(zip(folders, workers.map(_survey, surveys), strict=True), start=1):
        show(done, 4 * len(folders))  # Surveying is about a quarter of the work.
        if isinstance(found, GsmboardError):
            unread[file] = found
        else:
            readings |= {replace(part, folder=folders[file] or part.folder): _Reading((file,)) for part in found}

    # A file that does not read alone may go with others, as a batch's output goes with its input.
    rest = _Reading(tuple(paths), frozenset(folders.keys() - unread.keys()))
    failed = False
    while unread or not folders:
        try:
            readings |= dict.fromkeys(_survey(rest, options, candidates.benchmarks), rest)
            break
        except InputError as error:
            if isinstance(error, NothingReadError) and (readings or failed):
                break
            yield error
            failed = True
            bad = [file for file in unread if f"{error.file}/".startswith(f"{display_name(file)}/")]
            if not bad:
                break
            rest = replace(rest, skip=rest.skip | {bad[0]})
            del unread[bad[0]]
    yield from (Skipped(error) for error in unread.values() if isinstance(error, NotResultsError))

    groups = group(list(readings), options.model, options.prompt)
    jobs = ((found, list(dict.fromkeys(map(readings.get, found.parts))), options, candidates) for found in groups)
    for done, result in enumerate(workers.map(_prepare, jobs), start=1):
        show(len(folders) + 3 * len(folders) * done // len(groups), 4 * len(folders))
        yield result


def _survey(reading: _Reading, options: Options, benchmarks: Sequence[Benchmark]) -> list[Part]:
    return [part for file in reading.files(options) for part in parts_of(file, benchmarks)]


def _prepare(found: Group, readings: list[_Reading], options: Options, candidates: Candidates) -> Prepared:
    files = [file for reading in readings for file in reading.files(options)]
    return prepare_run(draft_of(found, files, options), candidates)
