"""What one server process holds for all of its visitors, and the rules by which they change the board."""

import logging
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from gsmboard import curation
from gsmboard.access import LOCAL, ForbiddenError, HourlyLimit, Identity, Policy, TooLargeError, TooOftenError
from gsmboard.board import Board
from gsmboard.catalog import Run
from gsmboard.errors import GsmboardError
from gsmboard.formats import Upload
from gsmboard.hub import Mirror
from gsmboard.previews import Previews
from gsmboard.scoring import Progress
from gsmboard.store import NewRun, RunRecord, default_home
from gsmboard.submission import Options, Prepared, prepare
from gsmboard.submission.intake import merged

log = logging.getLogger("gsmboard")

COMMITS_AN_HOUR = 100  # The Hub allows about 128.
UPLOADS_AN_HOUR = 60
UNPACKED_TIMES = 3  # A stranger's files may unpack to this many times the upload limit.
GRADING_SECONDS = 600
_QUEUE_SECONDS, _SYNC_SECONDS, _WARM_SECONDS = 120, 60, 5


class Service:
    def __init__(self, home: Path) -> None:
        self.policy = Policy.from_environment()
        self.board = Board(home)
        self.previews = Previews(self.board)
        self.mirror = Mirror.from_environment(self.board.catalog.store)
        self.sync_problem: str | None = "The board is still being restored from its dataset." if self.mirror else None
        self._changes = HourlyLimit("submissions and edits", self.policy.submissions_an_hour, COMMITS_AN_HOUR)
        self._uploads = HourlyLimit("uploads", UPLOADS_AN_HOUR, 10 * UPLOADS_AN_HOUR)
        self._grading = threading.Semaphore()

    @property
    def warnings(self) -> list[str]:
        return [*self.board.warnings, *filter(None, [self.sync_problem])]

    def keep_up(self, restored: threading.Event, stop: threading.Event) -> None:
        """The server's background work: follow the dataset, and summarise new runs before a visitor asks."""
        synced_at, warmed = -float("inf"), None
        while True:
            if self.mirror and time.monotonic() > synced_at + (_WARM_SECONDS if self.sync_problem else _SYNC_SECONDS):
                self.sync()
                synced_at = time.monotonic()
            restored.set()
            if (state := self.board.catalog.store.changed_at()) != warmed:
                warmed = state
                try:
                    self.board.warm(every_switch=True, stop=stop)
                except Exception:  # A visitor will meet it again; following the dataset must go on.
                    log.exception("Summarising the runs failed.")
            if stop.wait(_WARM_SECONDS):
                return

    def sync(self) -> None:
        try:
            with self.board.catalog.store.writing():
                if self.mirror:
                    self.mirror.pull()
            self.sync_problem = None
        except GsmboardError as error:
            if self.sync_problem != (problem := f"Some runs may be missing. {error}"):
                log.warning("Warning: %s", problem)
            self.sync_problem = problem

    def prepare(
        self,
        uploads: Sequence[Upload],
        options: Options,
        into: Run | None,
        visitor: str | None,
        progress: Progress | None = None,
    ) -> list[Prepared]:
        """Grade an upload. A `visitor` is held to the limits; the machine's own user is None."""
        if visitor is None:
            return prepare(uploads, self.board.catalog, options, into, progress)
        if sum(len(upload.data) for upload in uploads) > self.policy.upload_bytes:
            raise self.too_large()
        self._uploads.use(visitor)
        # One at a time, which bounds the memory that strangers can use.
        if not self._grading.acquire(timeout=_QUEUE_SECONDS):
            raise TooOftenError("The board is busy grading other uploads. Try again in a few minutes.")
        deadline = time.monotonic() + GRADING_SECONDS

        def watched(done: int, total: int) -> None:
            if time.monotonic() > deadline:
                raise TooLargeError(f"Grading took over {GRADING_SECONDS // 60} minutes. Upload fewer samples.")
            if progress:
                progress(done, total)

        try:
            limited = replace(options, max_unpacked_bytes=UNPACKED_TIMES * self.policy.upload_bytes)
            return prepare(uploads, self.board.catalog, limited, into, watched)
        finally:
            self._grading.release()

    def too_large(self) -> TooLargeError:
        limit = self.policy.upload_bytes // 2**20
        return TooLargeError(f"The upload is over this board's limit of {limit} MB. Gzip it, or upload fewer samples.")

    def publish(self, prepared: Sequence[Prepared], who: Identity) -> None:
        """Put runs on the board, each after its commit has succeeded, and set each report's status."""
        store = self.board.catalog.store
        with store.writing():
            if self.mirror:
                self.mirror.pull()  # Who may do what is decided on the dataset's records.
            decided = [(item, *self._decided(item.run.record, who)) for item in prepared]
            changing = [(item, record) for item, record, status in decided if status != "unchanged"]
            self._count(who, len(changing))
            done = 0
            try:
                for item, record, status in decided:
                    run = NewRun(record, item.run.evidence, item.run.scores)
                    # An owner may also publish a run that so far is only on this disk.
                    only_here = who.may_edit(record) and record.benchmark_hash == item.run.record.benchmark_hash
                    if self.mirror and (status != "unchanged" or only_here):
                        self.mirror.publish(run)
                    if status != "unchanged":
                        store.add([run])
                        done += 1
                    item.report.status = status
                    item.report.metrics |= {"preview": False, "submitter": record.submitter}
            finally:
                self._count(who, done - len(changing))

    def _decided(self, new: RunRecord, who: Identity) -> tuple[RunRecord, str]:
        store = self.board.catalog.store
        for run_id in new.supersedes:
            if not who.may_edit(store.record(run_id)):
                raise ForbiddenError(f"Only its submitter or an owner can complete run {run_id}.")
        # A damaged record does not say whose run it is, so it counts as one that an owner removed.
        old = store.whole_record(new.run_id) or replace(new, removed=True)
        if store.record_path(new.run_id).exists() and not who.may_edit(old):
            if old.removed:
                raise ForbiddenError(f"Run {new.run_id} was taken off this board. Only an owner can bring it back.")
            return old, "unchanged"
        return merged(replace(new, submitter=who.name, submitter_id=who.id), store)

    def edit(self, run: Run, who: Identity, **changes: Any) -> None:
        """Label, verify, remove or restore a run."""

        def check(record: RunRecord) -> None:
            if not who.may_edit(record):
                raise ForbiddenError("Only the run's submitter or an owner can change it.")
            if "verified" in changes and not who.owner:
                raise ForbiddenError("Only an owner can mark a run as verified.")
            if not who.owner:
                self._count(who, 1)

        if "removed" in changes:
            changes["removed_by"] = who.id if changes["removed"] else None
        renamed = changes.get("label", run.record.label) != run.record.label
        unmarked = {"verified": False} if renamed and not who.owner else {}  # It was vouched for under its old name.
        curation.edit(run, self.mirror, check, **changes | unmarked)

    def _count(self, who: Identity, changes: int) -> None:
        if who is not LOCAL and changes:
            self._changes.use(who.id, changes)


_services: dict[Path, Service] = {}
_lock = threading.Lock()


def current_service() -> Service:
    home = default_home()
    with _lock:
        if home not in _services:
            _services[home] = Service(home)
        return _services[home]
