"""Submitting runs to somebody's board, as a pull request on its results dataset."""

import re
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from gsmboard import ingestion
from gsmboard.board import Board
from gsmboard.errors import GsmboardError, InputError
from gsmboard.hub.calls import COMMAND, HubError
from gsmboard.hub.pull_requests import open_pull_request
from gsmboard.hub.repo import FILES_A_COMMIT, Listing, Repo, check_name, check_token
from gsmboard.pipeline.doubts import reading_doubts
from gsmboard.pipeline.grade import example_of
from gsmboard.pipeline.read import Options, files_in
from gsmboard.pipeline.report import Prepared, Report
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.pipeline.stages import Pipeline
from gsmboard.pipeline.workers import cores, workers_for
from gsmboard.progress import Progress
from gsmboard.publishing import sent
from gsmboard.publishing.consent import Consent, not_named
from gsmboard.publishing.mirror import Mirror, record_path
from gsmboard.publishing.plan import Say
from gsmboard.publishing.public import PublicRun, public_run
from gsmboard.publishing.trusted import SUBMISSIONS
from gsmboard.scope import NO_BENCHMARK
from gsmboard.store.catalog import Catalog
from gsmboard.wording import counted

_LONGEST_DESCRIPTION = 60_000


@dataclass(frozen=True)
class _Submission:
    own_report: Report  # For the sender. Its notes name files, and may quote rows that stay behind.
    report: Report  # For the pull request.
    content: bytes

    @property
    def path(self) -> str:
        return f"{SUBMISSIONS}/{self.report.run_id}{sent.ENDING}"


def submit(
    paths: Sequence[Path],
    dataset: str,
    options: Options,
    own: Catalog,
    say: Say,
    showing: AbstractContextManager[Progress],
    dry_run: bool = False,
) -> None:
    """Nothing is stored in `own`, which only lends the benchmarks that the dataset lacks."""
    check_name(dataset)
    if not dry_run:
        check_token()
    repo = Repo(dataset, "dataset", COMMAND)
    named = [options.benchmark] if options.benchmark else []
    if options.benchmark == NO_BENCHMARK:  # This consents to sending the file's own questions, and names no benchmark.
        options = replace(options, benchmark=None)
    with tempfile.TemporaryDirectory() as folder:
        catalog = open_catalog(folder)
        there, visibility = _fetch_benchmarks(Mirror(repo, catalog), say, dry_run)
        on_the_board = Consent(own, [*catalog.benchmarks.available(), NO_BENCHMARK])
        consent = Consent(own, [*catalog.benchmarks.available(), *named])
        _lend_benchmarks(own, catalog)
        with workers_for(files_in(paths), cores()) as pool, showing as progress:
            pipeline = Pipeline(catalog, options, workers=pool, progress=progress, verb=("submit", "--to", dataset))
            prepared = ingestion.prepare(pipeline, paths, Board(catalog))
        for report in ingestion.preview(prepared, Board(catalog)):
            if not consent.covers(report.benchmark):
                raise not_named(report.subject, report.benchmark, dataset)
            if not on_the_board.covers(report.benchmark):
                report.warnings.append(f"The dataset lacks the benchmark {report.benchmark}. Its owner needs it.")
        found = [_submission(each, catalog) for each in prepared]
    new = _new(found, there, say)
    if not new:
        return
    if len(new) > FILES_A_COMMIT:
        raise GsmboardError(f"These are {len(new)} runs, and a pull request holds {FILES_A_COMMIT}. Submit fewer.")
    say("\n\n".join(each.own_report.text() for each in new) + "\n")
    reports = [each.report for each in new]
    files = {each.path: each.content for each in new}
    if dry_run:
        say(f"Would open a pull request on {dataset} ({visibility}), with the graded questions and responses in:")
        say("\n".join(f"  {path} ({counted(len(content), 'byte')})" for path, content in files.items()))
        say(f"\nIts title: {_title(reports)}\nIts description:\n\n{_description(reports)}")
        return
    url, is_new = open_pull_request(repo, _title(reports), _description(reports), files)
    say(f"{'Opened a pull request' if is_new else 'A pull request with this is open already'}: {url}")
    say("It reaches the board when the owner has merged it and deployed again.")


def _fetch_benchmarks(mirror: Mirror, say: Say, dry_run: bool) -> tuple[Listing, str]:
    """The dataset's files, and who can see them."""
    try:
        info = mirror.repo.info()
        there = mirror.files(info.sha or "main")
        mirror.copy(there, ["benchmarks"])
    except HubError as error:
        if not dry_run:
            raise
        say(f"{error} This check goes on with your own benchmarks.\n")
        return {}, "which may be public"
    return there, "private" if info.private else "public"


def _lend_benchmarks(own: Catalog, catalog: Catalog) -> None:
    catalog.store.benchmarks.mkdir(exist_ok=True)
    here = catalog.benchmarks.available()
    for name, info in own.benchmarks.available().items():
        if name not in here:
            shutil.copyfile(info.path, catalog.store.benchmarks / info.path.name)


def _new(found: Sequence[_Submission], there: Listing, say: Say) -> list[_Submission]:
    new = []
    for each in found:
        if record_path(each.report.run_id) in there or each.path in there:
            say(f"Already in the dataset: {each.report.model} ({each.report.run_id})")
        else:
            new.append(each)
    return new


def _submission(prepared: Prepared, catalog: Catalog) -> _Submission:
    report = prepared.report
    public = public_run(prepared.run, catalog.benchmarks.load(report.benchmark) if report.benchmark else None)
    if verdicts := sum(each.response is None and not each.failed for each in public.records):
        cause = f"{counted(verdicts, 'verdict')} came without a response, and a board takes no score on trust"
        raise InputError(report.files[0]["name"], cause, "Submit a file that holds the model's responses.")
    record = public.record
    about = sent.About(
        sent.VERSION,
        record.model,
        msgspec.convert(record.files, list[sent.SourceFile]),
        prompt=record.prompt,
        label=record.label,
        step=record.step,
        replicate=record.replicate,
        benchmark=record.benchmark,
        benchmark_hash=record.benchmark_hash,
        doubts=reading_doubts(record.doubts),
    )
    # The owner's board will hash the public copy, so the file is read back here to learn that id.
    _, as_read = sent.unpacked(report.files[0]["name"], sent.packed(about, public.records))
    about.run_id, about.id_as_sent = record.run_id, sent.id_of(as_read)
    if record.model != report.model:
        report.notes.append("The model's name was a path, of which the last part is kept; --model gives it another.")
    names: dict[str, Any] = {name: getattr(record, name) for name in ("model", "prompt", "label", "replicate")}
    own_report = replace(report, **names, next_step=None, status="submitted")
    return _Submission(own_report, _public_report(own_report, public), sent.packed(about, public.records))


def _public_report(report: Report, public: PublicRun) -> Report:
    """The report's counts and figures, with text from the public copy alone."""
    doubts = list(public.record.doubts.values())
    return replace(
        report,
        files=public.record.files,
        maps=[],
        notes=[],
        warnings=doubts,
        doubts=doubts,
        example=example_of(public.records, public.scores),
    )


def _title(reports: Sequence[Report]) -> str:
    """The same runs give the same title. Signs that the Hub would read as links or mentions are dropped."""
    name = re.sub(r"[^\w ./+-]+", " ", reports[0].model)[:80].strip()
    if len(reports) == 1:
        return f"Submit {name}, run {reports[0].run_id}"
    digest = sum(int(report.run_id, 16) for report in reports) % 16**8
    return f"Submit {name} and {counted(len(reports) - 1, 'other run')}, set {digest:08x}"


def _description(reports: Sequence[Report]) -> str:
    """Markdown, in which all that came from a file is in a code block that it cannot close."""
    text = "\n\n".join(report.text() for report in reports)
    if len(text) > _LONGEST_DESCRIPTION:
        text = f"{text[:_LONGEST_DESCRIPTION]}\n[cut short]"
    text = re.sub("`{20,}", "`" * 20, text)
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return (
        f"This adds {counted(len(reports), 'run')} under `{SUBMISSIONS}/`, and should change nothing else. "
        "The report is the sender's. After a merge, `gsmboard deploy` grades the responses again, "
        "and takes no figure from here.\n\n"
        f"{fence}text\n{text}\n{fence}\n"
    )
