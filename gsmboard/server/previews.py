"""Uploads that are graded but not yet on the board. Each is staged outside the store, for one visitor alone."""

import secrets
import shutil
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from gsmboard import ingestion
from gsmboard.board import Board
from gsmboard.errors import GsmboardError
from gsmboard.formats import FieldMap, Upload
from gsmboard.formats.records import Fields
from gsmboard.pipeline.asking import Choice, NeedsChoiceError
from gsmboard.pipeline.read import Options
from gsmboard.pipeline.report import Prepared, Report
from gsmboard.store.runs import Store

LIFETIME_SECONDS = 2 * 3600
MOST_PREVIEWS, MOST_FOR_ONE_VISITOR = 50, 3
_BASE = "base"
EXPIRED = "The preview has expired. Upload the files again."


def _new_secret() -> str:
    return secrets.token_urlsafe(24)


@dataclass(frozen=True)
class Request:
    """What the visitor has said about their files."""

    options: Options = field(default_factory=Options)
    into: str | None = None

    def with_map(self, field_map: FieldMap) -> "Request":
        return replace(self, options=replace(self.options, field_map=field_map))

    def without_map(self) -> "Request":
        return self.with_map(FieldMap())


@dataclass(frozen=True)
class Question:
    """What a request's reading left unexplained, and the readings to pick from."""

    request: Request
    unexplained: list[str]
    choices: list[Choice]


@dataclass(frozen=True)
class Preview:
    """An upload, and what became of it. Its files are kept, so that it can be read again with other choices."""

    visitor: str
    folder: Path
    file_names: list[str]
    request: Request
    reports: list[Report]
    problem: str | None  # Why there are no reports, unless a question is open.
    question: Question | None  # The latest about these files. It is kept, so that the visitor can change their answer.
    fields: Fields | None
    expires: float
    upload_bytes: int  # With those of the `base`.
    base: "Preview | None"  # A copy of the earlier preview whose run these files may complete.
    id: str = field(default_factory=_new_secret)
    ticket: str = field(default_factory=_new_secret)  # With it, another browser can take the preview over, once.

    @property
    def needs_choice(self) -> bool:
        return not self.reports and self.problem is None

    def holder_of(self, run_id: str | None) -> "Preview | None":
        """This preview or its base, whichever has that run."""
        for preview in (self, self.base):
            if preview and any(report.run_id == run_id for report in preview.reports):
                return preview
        return None

    def prepared(self) -> list[Prepared]:
        try:
            return [Prepared(Store(self.folder).new_run(report.run_id), report) for report in self.reports]
        except (OSError, GsmboardError) as error:
            raise GsmboardError(EXPIRED) from error

    def uploads(self) -> list[Upload]:
        try:
            return [
                Upload(name, (self.folder / f"upload-{at}").read_bytes()) for at, name in enumerate(self.file_names)
            ]
        except OSError as error:
            raise GsmboardError(EXPIRED) from error


class Previews:
    """A preview never changes, so a tab publishes just what it shows. If there are too many, the oldest is dropped."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._root = tempfile.TemporaryDirectory(prefix="gsmboard-previews-", ignore_cleanup_errors=True)
        self._held: dict[str, Preview] = {}
        self._lock = threading.RLock()

    def put(
        self,
        visitor: str,
        uploads: Sequence[Upload],
        request: Request,
        outcome: Sequence[Prepared] | GsmboardError,
        fields: Fields | None = None,
        question: Question | None = None,
        base: Preview | None = None,
    ) -> Preview:
        Path(self._root.name).mkdir(mode=0o700, exist_ok=True)  # The system may have swept it.
        folder = Path(tempfile.mkdtemp(dir=self._root.name))
        try:
            for at, upload in enumerate(uploads):
                (folder / f"upload-{at}").write_bytes(upload.data)
            base = _copied(base, folder / _BASE) if base else None
            reports = [] if isinstance(outcome, GsmboardError) else ingestion.preview(outcome, self._board, folder)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        problem = None
        if isinstance(outcome, NeedsChoiceError):
            question = Question(request, outcome.unexplained, outcome.choices)
        elif not reports:
            problem = str(outcome)
        names = [upload.name for upload in uploads]
        expires = time.monotonic() + LIFETIME_SECONDS
        size = sum(len(upload.data) for upload in uploads) + (base.upload_bytes if base else 0)
        preview = Preview(visitor, folder, names, request, reports, problem, question, fields, expires, size, base)
        with self._lock:
            self._held[preview.id] = preview
            for old in self._of(visitor)[:-MOST_FOR_ONE_VISITOR]:
                self.drop(old.id)
            while len(self._held) > MOST_PREVIEWS:
                self.drop(next(iter(self._held)))
        return preview

    def get(self, visitor: str, preview_id: str | None) -> Preview | None:
        return next((preview for preview in self._of(visitor) if preview.id == preview_id), None)

    def latest(self, visitor: str) -> Preview | None:
        return next(reversed(self._of(visitor)), None)

    def take_over(self, ticket: str, visitor: str) -> Preview | None:
        with self._lock:
            for preview in self._held.values():
                if secrets.compare_digest(preview.ticket.encode(), ticket.encode(errors="replace")):
                    self._held[preview.id] = replace(preview, visitor=visitor, ticket=_new_secret())
                    return self._held[preview.id]
        return None

    def drop(self, preview_id: str) -> None:
        with self._lock:
            if preview := self._held.pop(preview_id, None):
                shutil.rmtree(preview.folder, ignore_errors=True)

    def _of(self, visitor: str) -> list[Preview]:
        with self._lock:
            for preview in list(self._held.values()):
                if preview.expires < time.monotonic():
                    self.drop(preview.id)
            return [preview for preview in self._held.values() if preview.visitor == visitor]


def _copied(preview: Preview, folder: Path) -> Preview:
    """The preview's runs in another folder, where they outlast it."""
    try:
        shutil.copytree(preview.folder, folder, ignore=shutil.ignore_patterns("upload-*", _BASE))
    except OSError as error:
        raise GsmboardError(EXPIRED) from error
    return replace(preview, folder=folder, base=None)
