"""What one server process holds for all of its visitors, and the rules by which they change the board."""

import json
import logging
import re
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gsmboard import ingestion
from gsmboard.board import Board
from gsmboard.errors import GsmboardError, Message, explaining_lack_of_memory, for_visitors
from gsmboard.formats import FieldMap, Upload
from gsmboard.pipeline.commit import Submitter, commit
from gsmboard.pipeline.edit import edit
from gsmboard.pipeline.read import Options
from gsmboard.pipeline.report import Prepared
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.pipeline.stages import Pipeline
from gsmboard.progress import Progress
from gsmboard.publishing.consent import left_out
from gsmboard.publishing.mirror import Mirror
from gsmboard.publishing.view import PublicCatalog, for_grading_uploads
from gsmboard.scope import NO_BENCHMARK
from gsmboard.server.access import LOCAL, ForbiddenError, HourlyLimit, Identity, Policy, TooLargeError, TooOftenError
from gsmboard.server.consent import ServerConsent
from gsmboard.server.previews import Previews
from gsmboard.store import finding
from gsmboard.store.catalog import Run
from gsmboard.store.runs import RunRecord, Store, default_home

log = logging.getLogger("gsmboard")

COMMITS_AN_HOUR = 100  # The Hub allows about 128.
UPLOADS_AN_HOUR = 60
UNPACKED_TIMES = 3  # A stranger's files may unpack to this many times the upload limit.
GRADING_SECONDS = 600
MOST_CAPTURES_IN_A_NAME = 3
_QUEUE_SECONDS = 120  # How long an upload waits for others to be graded.
_SYNC_SECONDS = 60  # Between pulls of the dataset.
_WARM_SECONDS = 5  # Between looks at the store.


class _OutOfTime(Exception):
    """This is not a GsmboardError, since the pipeline would take that for one reading's failure, and try the next."""


@dataclass
class _Visitor(Submitter):
    """The rules for someone who publishes through the server."""

    who: Identity
    store: Store
    limit: HourlyLimit

    def claim(self, record: RunRecord) -> RunRecord | None:
        for run_id in record.supersedes:
            earlier = self.store.whole_record(run_id)
            if earlier is None and self.who.owner:
                continue
            if earlier is None or not self.who.may_edit(earlier):
                raise ForbiddenError(f"Only its submitter or an owner can complete run {run_id}.")
        # A damaged record does not say whose run it is, so it counts as one that an owner removed.
        old = self.store.whole_record(record.run_id) or replace(record, removed=True)
        if not self.store.record_path(record.run_id).exists() or self.who.may_edit(old):
            return replace(record, submitter=self.who.name, submitter_id=self.who.id)
        if old.removed:
            raise ForbiddenError(f"Run {record.run_id} was taken off this board. Only an owner can bring it back.")
        return None

    def count(self, changes: int) -> None:
        if self.who is not LOCAL and changes:
            self.limit.use(self.who.id, changes)


class Service:
    def __init__(self, home: Path) -> None:
        self.policy = Policy.from_environment()
        self.catalog = open_catalog(home)
        self.board = Board(self.catalog)
        self.previews = Previews(self.board)
        # Whoever presses Publish names the questions of their own file.
        self.mirror = Mirror.from_environment(self.catalog, [*self.policy.benchmarks, NO_BENCHMARK])
        self._consent = ServerConsent(self.catalog, self.policy, self.mirror)
        self.public_board = Board(PublicCatalog(self.catalog, self._consent))  # For all but the machine's own user.
        self._for_strangers = for_grading_uploads(self.catalog, self._consent)
        self.sync_problem: str | None = "The board is still being restored from its dataset." if self.mirror else None
        self._changes = HourlyLimit("submissions and edits", self.policy.submissions_an_hour, COMMITS_AN_HOUR)
        self._uploads = HourlyLimit("uploads", UPLOADS_AN_HOUR, 10 * UPLOADS_AN_HOUR)
        self._grading = threading.Semaphore()
        self._said_left_out = ""

    @property
    def warnings(self) -> list[str]:
        warnings = list(self.board.warnings)
        if self.sync_problem:
            warnings.append(self.sync_problem)
        return warnings

    def for_visitors(self, message: str) -> str:
        return for_visitors(message, self.catalog.store.root)

    def state(self) -> object:
        """Changes whenever a page would show something else."""
        return self.catalog.store.changed_at(), self.sync_problem

    def removed_runs(self, who: Identity) -> list[Run]:
        """The removed runs that `who` may bring back, without the earlier versions of completed runs."""
        runs = self.catalog.every_run().values()
        superseded = {old for run in runs for old in run.record.supersedes}
        return [run for run in runs if run.record.removed and who.may_edit(run.record) and run.id not in superseded]

    def earlier_state(self, removed: Run) -> Run | None:
        """The run as it was before it was completed, if that can be brought back."""
        earlier = finding.earlier_state(removed, self.catalog.every_run())
        return earlier if earlier and earlier.record.removed else None

    def questions(self, benchmark: str, is_local: bool) -> str:
        """A results JSONL to fill in. A built-in benchmark is downloaded if need be."""
        catalog = self.catalog if is_local else self._for_strangers
        return "".join(json.dumps(row) + "\n" for row in catalog.benchmarks.load(benchmark).questions())

    def follow_store(self, restored: threading.Event, stop: threading.Event, has_visitors: bool = False) -> None:
        """The server's background work: follow the dataset, and summarise new runs before a visitor asks."""
        synced_at = -float("inf")
        warmed_state = None
        while True:
            pause = _WARM_SECONDS if self.sync_problem else _SYNC_SECONDS
            if self.mirror and time.monotonic() > synced_at + pause:
                self.sync()
                synced_at = time.monotonic()
            restored.set()
            state = self.catalog.store.changed_at()
            if state != warmed_state:
                warmed_state = state
                self._warm(has_visitors, stop)
            if stop.wait(_WARM_SECONDS):
                return

    def _warm(self, has_visitors: bool, stop: threading.Event) -> None:
        board = self.public_board if has_visitors else self.board
        try:
            if has_visitors:
                self._say_what_is_left_out()
            board.warm(every_switch=True, stop=stop)
        except Exception:  # A visitor will meet the error again. Following the dataset must go on.
            log.exception("Summarising the runs failed.")

    def _say_what_is_left_out(self) -> None:
        runs = [run for run in self.catalog.runs() if not self._consent.covers_run(run)]
        if not runs:
            return
        message = left_out(runs)
        if message != self._said_left_out:
            log.warning("Visitors see every run's figures. %s", message)
            self._said_left_out = message

    def sync(self) -> None:
        try:
            with self.catalog.store.writing():
                if self.mirror:
                    self.mirror.pull()
            self.sync_problem = None
        except GsmboardError as error:
            problem = Message("Some runs may be missing.", str(error))
            if problem != self.sync_problem:
                log.warning("Warning: %s", problem)
            self.sync_problem = problem

    @explaining_lack_of_memory()
    def prepare(
        self,
        uploads: Sequence[Upload],
        options: Options,
        into: Run | None,
        visitor: str | None,
        progress: Progress | None = None,
        is_owner: bool = False,
        earlier_bytes: int = 0,
    ) -> list[Prepared]:
        """Grade an upload. A `visitor` is held to the limits; the machine's own user is None.

        Only an owner's upload is graded on a private benchmark. `earlier_bytes` are those of a preview that the upload
        completes, and count against the same limit.
        """
        if visitor is None:
            pipeline = Pipeline(self.catalog, options, into, share_seeds=True, progress=progress)
            return ingestion.prepare(pipeline, uploads, self.board)
        if earlier_bytes + sum(len(upload.data) for upload in uploads) > self.policy.upload_bytes:
            raise self.too_large()
        if not is_owner and options.benchmark and not self._consent.covers(options.benchmark):
            raise ForbiddenError("That benchmark is not a public one of this board. Only an owner can upload to it.")
        _require_few_captures(options.field_map)
        self._uploads.use(visitor)
        # Uploads are graded one at a time, which bounds the memory that strangers can use.
        if not self._grading.acquire(timeout=_QUEUE_SECONDS):
            raise TooOftenError("The board is busy grading other uploads. Try again in a few minutes.")
        deadline = time.monotonic() + GRADING_SECONDS

        def watched(done: int, total: int) -> None:
            if time.monotonic() > deadline:
                raise _OutOfTime
            if progress:
                progress(done, total)

        try:
            limited = replace(options, max_unpacked_bytes=UNPACKED_TIMES * self.policy.upload_bytes)
            catalog = self.catalog if is_owner else self._for_strangers
            return ingestion.prepare(Pipeline(catalog, limited, into, progress=watched), uploads, self.board)
        except _OutOfTime:
            remedy = "Upload fewer samples, or say how to read the files, so that no other reading is tried."
            raise TooLargeError(f"Grading took over {GRADING_SECONDS // 60} minutes. {remedy}") from None
        finally:
            self._grading.release()

    def too_large(self) -> TooLargeError:
        limit = self.policy.upload_bytes // 2**20
        return TooLargeError(f"The upload is over this board's limit of {limit} MB. Gzip it, or upload fewer samples.")

    def publish(self, prepared: Sequence[Prepared], who: Identity) -> None:
        """Put runs on the board, after the dataset's commit has succeeded, and set each report's status."""
        commit(prepared, self.catalog.store, self.mirror, _Visitor(who, self.catalog.store, self._changes))
        for item in prepared:
            submitter = self.catalog.store.record(item.report.run_id).submitter
            item.report.metrics |= {"preview": False, "submitter": submitter}

    def edit(self, run: Run, who: Identity, **changes: Any) -> None:
        """Label, verify, remove or restore a run."""

        def check(record: RunRecord) -> None:
            if not who.may_edit(record):
                raise ForbiddenError("Only the run's submitter or an owner can change it.")
            if "verified" in changes and not who.owner:
                raise ForbiddenError("Only an owner can mark a run as verified.")
            if not who.owner:
                self._changes.use(who.id)

        if "removed" in changes:
            changes["removed_by"] = who.id if changes["removed"] else None
        renamed = changes.get("label", run.record.label) != run.record.label
        # The run was vouched for under its old name.
        unmarked = {"verified": False} if renamed and not who.owner else {}
        stored = self.catalog.find(run.id)  # The run that a visitor sees is a public copy.
        edit(stored, self.mirror, check, **(changes | unmarked))


def _require_few_captures(field_map: FieldMap) -> None:
    """Each further capture in one name multiplies the time to match it, and the deadline cannot stop a match."""
    names = [name for path in field_map.columns.values() for name in re.split(r"[.|]", path.replace("[*]", ""))]
    names += re.split(r"[.|]", field_map.rows or "") + (field_map.folders or "").split("/")
    if any(name.count("{") + name.count("*") > MOST_CAPTURES_IN_A_NAME for name in names):
        raise GsmboardError(f"On this board, a key or a folder may have {MOST_CAPTURES_IN_A_NAME} captures at most.")


_services: dict[Path, Service] = {}
_lock = threading.Lock()


def current_service() -> Service:
    home = default_home()
    with _lock:
        if home not in _services:
            _services[home] = Service(home)
        return _services[home]
