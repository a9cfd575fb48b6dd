"""The stages in order: read, group, grade, check, and settle against the store. `commit` then stores the result."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from gsmboard.errors import GsmboardError
from gsmboard.formats import FieldMap, ResultsFile, display_name
from gsmboard.formats.errors import FieldsError
from gsmboard.formats.fieldmap.given import require_all_used
from gsmboard.pipeline import asking, check_groups
from gsmboard.pipeline.align import Candidates
from gsmboard.pipeline.asking import Attempt, NeedsChoiceError
from gsmboard.pipeline.draft import draft_of
from gsmboard.pipeline.grade import grade_runs
from gsmboard.pipeline.group import Group, group, sharing_files
from gsmboard.pipeline.into import graded_into
from gsmboard.pipeline.join import joined_by_row
from gsmboard.pipeline.read import Options, Read, Sources, read_one_by_one, read_together
from gsmboard.pipeline.report import Prepared
from gsmboard.pipeline.reread import as_stored
from gsmboard.pipeline.shared_seeds import with_stored_runs
from gsmboard.pipeline.workers import THIS_PROCESS, Workers
from gsmboard.progress import Progress
from gsmboard.scoring.scores import Scorer, score
from gsmboard.scoring.verdicts import Job, Verdicts, grade_batch
from gsmboard.store.catalog import Catalog, Run


@dataclass
class Pipeline:
    catalog: Catalog
    options: Options
    into: Run | None = None  # The run to complete.
    workers: Workers = THIS_PROCESS
    share_seeds: bool = False  # For the store's own user, whose runs of one model may complete each other.
    progress: Progress | None = None
    verb: tuple[str, ...] = ("ingest",)  # The command that a question's choices are written for.

    def __post_init__(self) -> None:
        if self.into and self.into.shipped:
            raise GsmboardError(
                f"{self.into.name} ships with the board, and cannot be completed. Add the files as a new run."
            )
        self._candidates = Candidates.of(self.catalog.benchmarks, self.options.benchmark)
        # Workers share the files. A few large files are read in this process, and the workers share their responses.
        self._by_file = self.workers if self.workers.by_file and not self.into else THIS_PROCESS

    def prepare(self, sources: Sources) -> list[Prepared]:
        """All of the runs. Raises the first error, or a `NeedsChoiceError` for an uncertain reading."""
        try:
            attempt = self._attempt(sources, self.options.field_map)
        except FieldsError as error:
            raise self._with_choices(error, sources) from None
        if attempt.questions:
            raise self._question(attempt, sources)
        return attempt.runs

    def prepare_each(self, folder: Path) -> Iterator[list[Prepared] | GsmboardError]:
        """For a batch job, which goes on past a bad file. Runs that share a file come together, or not at all."""
        read = read_one_by_one([folder], self.options, self._candidates, self._by_file)
        yield from read.errors
        yield from read.skipped
        sets = sharing_files(self._group(read))
        results = self._grade([found for groups in sets for found in groups])
        for groups in sets:
            try:
                attempt = self._check(groups, [next(results) for _ in groups])
                if attempt.questions:
                    raise self._question(attempt, _files_on_disk(attempt.tables))
                yield self._settle(attempt.runs)
            except GsmboardError as error:
                yield error

    def _attempt(self, sources: Sources, field_map: FieldMap) -> Attempt:
        read = self._read(sources, field_map)
        groups = self._group(read)
        attempt = self._check(groups, self._grade(groups))
        attempt.runs = self._settle(attempt.runs)
        if attempt.runs:
            attempt.runs[0].report.notes += [f"Skipped {error.file}: {error.cause}." for error in read.skipped]
        return attempt

    def _read(self, sources: Sources, field_map: FieldMap) -> Read:
        options = replace(self.options, field_map=field_map)
        if self._by_file.executor:
            read = read_one_by_one(sources, options, self._candidates, self._by_file)
        else:
            read = read_together(sources, options, self._candidates)
        if read.errors:
            raise read.errors[0]
        require_all_used(field_map, [part.file for part in read.parts])
        return read

    def _group(self, read: Read) -> list[Group]:
        if not self.share_seeds:  # A stranger's file must not choose its run's id.
            for part in read.parts:
                file = part.file
                file.exported_runs = {key: run._replace(is_whole=False) for key, run in file.exported_runs.items()}
        return group(read.parts, self.options.model, self.options.prompt)

    def _grade(self, groups: list[Group]) -> Iterator[list[Prepared] | GsmboardError]:
        """Each group's runs, as they are asked for. One run reports its progress in responses, and several in runs."""
        shares_responses = self.workers.executor and self._by_file is not self.workers
        map_batches = partial(_on_workers, self.workers) if shares_responses else None
        if self.into:
            drafts = [joined_by_row(draft_of(found), self._candidates) for found in groups]
            scorer = partial(score, progress=self.progress, map_batches=map_batches)
            yield graded_into(self.into, drafts, self.options, self._candidates, scorer)
            return
        by_response = None if self._by_file.executor or len(groups) > 1 else self.progress
        scorer = partial(score, progress=by_response, map_batches=map_batches)
        jobs = ((found.portable(), self._candidates, scorer) for found in groups)
        for done, result in enumerate(self._by_file.map(_graded, jobs), start=1):
            if self.progress and not by_response:
                self.progress(done, len(groups))
            yield result

    def _check(self, groups: list[Group], results: Iterable[list[Prepared] | GsmboardError]) -> Attempt:
        tables = list({part.name: part.file for found in groups for part in found.parts}.values())
        attempt = Attempt([], [each for table in tables for each in table.unexplained], tables)
        attempt.unexplained += check_groups.of_groups(groups)
        never_right: list[Group] = []
        others: list[Group] = []
        for found, result in zip(groups, results, strict=False):  # With `into`, all groups give one result.
            if not isinstance(result, GsmboardError):
                attempt.runs += result
                if any(run.report.right for run in result):
                    others.append(found)
                else:
                    never_right.append(found)
                attempt.unexplained += [each for run in result for each in run.unexplained]
            elif attempt.questions:  # What is unexplained may be why it cannot be graded.
                attempt.is_graded = False
            else:
                raise result
        attempt.unexplained += check_groups.lists_of_errors(never_right, others)
        return attempt

    def _settle(self, runs: list[Prepared]) -> list[Prepared]:
        """Reconciles the runs with the store: with runs that an earlier release read, and with stored seeds."""
        if self.into or not runs:
            return runs
        runs = as_stored(runs, self.catalog, self.options)
        if self.share_seeds:
            runs = [each for run in runs for each in with_stored_runs(run, self.catalog)]
        return list({run.report.run_id: run for run in runs}.values())

    def _question(self, attempt: Attempt, sources: Sources) -> NeedsChoiceError:
        return asking.ask(attempt, self.options.field_map, partial(self._attempt, sources), self._command(sources))

    def _with_choices(self, error: FieldsError, sources: Sources) -> GsmboardError:
        """A table in which no response was found may have some under a map that its contents bear out."""
        attempt = partial(self._attempt, sources)
        choices = asking.choices_instead_of(error.candidates, self.options.field_map, attempt, self._command(sources))
        text = "No field is plainly the response."
        return NeedsChoiceError(error.file, [text], choices, error.fields) if choices else error

    def _command(self, sources: Sources) -> list[str]:
        flags = {
            "--model": self.options.model,
            "--prompt": self.options.prompt,
            "--benchmark": self.options.benchmark,
            "--into": self.into.id if self.into else None,
        }
        command = ["gsmboard", *self.verb, *map(display_name, sources)]
        for flag, value in flags.items():
            if value:
                command += [flag, value]
        return command


def prepare(sources: Sources, catalog: Catalog, options: Options) -> list[Prepared]:
    return Pipeline(catalog, options).prepare(sources)


def _graded(found: Group, candidates: Candidates, scorer: Scorer) -> list[Prepared]:
    draft = joined_by_row(draft_of(found), candidates)
    return grade_runs(draft, candidates, scorer)


def _on_workers(workers: Workers, batches: Iterable[list[Job]]) -> Iterator[list[Verdicts]]:
    for result in workers.map(grade_batch, ((batch,) for batch in batches)):
        if isinstance(result, GsmboardError):
            raise result
        yield result


def _files_on_disk(tables: Sequence[ResultsFile]) -> list[Path]:
    """The files that hold these tables. A table may lie inside a document or an archive."""
    files = []
    for table in tables:
        for about in (table.about(), *table.others):
            path = Path(about["name"])
            files.append(next(each for each in (path, *path.parents) if each.exists()))
    return list(dict.fromkeys(files))
