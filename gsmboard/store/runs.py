"""Runs on disk: evidence that never changes, scores derived from it, and a record that can be edited.

A run exists once its record does, and the record is written last, so a crash leaves whole runs only.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock
from platformdirs import user_data_path

from gsmboard import disk
from gsmboard.errors import GsmboardError, Message
from gsmboard.scoring.schema import SCORES_VERSION
from gsmboard.store.dates import date_in_names
from gsmboard.store.evidence import is_public_copy
from gsmboard.wording import composed, without_folders

KINDS = ("closed", "open", "math-tuned")
LABELS = ("label", "family", "base_model", "parameters", "step", "replicate", "kind", "date")
REGRADED, SELF_REPORTED, PUBLISHED = "regraded", "self-reported", "published"
_PLAIN_DOUBTS = ("not read", "seeds", "language", "own variants")
_PLAIN_SINCE_VERSION_4 = ("left out", "asked differently")


class StoreWriteError(GsmboardError):
    """The disk is full, or may not be written to."""


def default_home() -> Path:
    return Path(os.environ.get("GSMBOARD_HOME") or user_data_path("gsmboard", appauthor=False)).expanduser().absolute()


@dataclass(frozen=True)
class RunRecord:
    """What is known of a run besides its responses. A new field needs a default, which older files then get."""

    run_id: str
    model: str
    prompt: str | None
    added: str
    settings: dict[str, Any] = field(default_factory=dict)
    files: list[dict[str, Any]] = field(default_factory=list)  # Each source file's name, sha256, format and rows.
    columns: dict[str, str] = field(default_factory=dict)  # The roles that the user gave to columns.
    field_map: list[str] = field(default_factory=list)  # The flags that read its files as they were read.
    named_after_file: bool = False
    reader_version: int = 1
    is_public_copy: bool = False  # A public copy lacks the names of its files, and how they were read.
    # How the run was last graded.
    benchmark: str | None = None
    benchmark_hash: str | None = None
    named_benchmark: str | None = None  # The benchmark that the user asked for, which regrading keeps to.
    coverage: float | None = None
    source: str = SELF_REPORTED
    grader_version: str | None = None
    doubts: dict[str, str] = field(default_factory=dict)  # By kind; see pipeline/doubts.py.
    # What people say about the run.
    label: str | None = None
    family: str | None = None
    base_model: str | None = None
    parameters: int | float | None = None
    step: int | None = None
    replicate: str | None = None  # Which training seed of a recipe.
    kind: str | None = None
    date: str | None = None  # When its responses were written; see dates.py.
    submitter: str | None = None
    submitter_id: str | None = None
    example: bool = False  # It came with gsmboard, and is not the user's.
    verified: bool = False
    removed: bool = False
    removed_by: str | None = None
    supersedes: list[str] = field(default_factory=list)

    @property
    def grading(self) -> dict[str, Any]:
        names = ("benchmark", "benchmark_hash", "named_benchmark", "coverage", "source", "grader_version", "doubts")
        return {name: getattr(self, name) for name in names}

    @property
    def stated_date(self) -> str | None:
        return self.date or date_in_names(file["name"] for file in self.files)

    @property
    def has_files_name(self) -> bool:
        """Whether the model was named after a file. The first release did not record that, but the names show it."""
        in_name = any(file["name"].startswith(f"{self.model}.") for file in self.files)
        return self.named_after_file or (self.reader_version == 1 and in_name)

    @property
    def doubts_without_quotes(self) -> dict[str, str]:
        """Before grader version 4, a doubt could quote a question, a response or a setting."""
        plain = list(_PLAIN_DOUBTS)
        if self.grader_version not in ("1", "2", "3"):
            plain += _PLAIN_SINCE_VERSION_4
        remedy = "Give its files again, or run `gsmboard regrade`."
        return {
            kind: without_folders(text) if kind in plain else f"An earlier release had a doubt ({kind}). {remedy}"
            for kind, text in self.doubts.items()
        }

    @property
    def has_borrowed_seeds(self) -> bool:
        return any(file.get("borrowed") for file in self.files)

    @property
    def _subject(self) -> tuple[object, ...]:
        return composed(self.model), self.prompt and composed(self.prompt), self.step, self.replicate, self.submitter

    def is_same_subject(self, other: "RunRecord") -> bool:
        """Whether both runs are of one model under one prompt. A model that was named after a file is unknown."""
        return self._subject == other._subject and not (self.has_files_name or other.has_files_name)

    def graded_as(self, other: "RunRecord") -> "RunRecord":
        return replace(self, **other.grading)

    def to_bytes(self) -> bytes:
        return disk.json_bytes(asdict(self))


def record_in(content: bytes, path: Path) -> RunRecord:
    try:
        record = msgspec.convert(disk.versioned(path, content), RunRecord)
    except msgspec.ValidationError as error:
        raise disk.damaged(path, error) from error
    if record.run_id != path.stem:
        raise disk.damaged(path, ValueError())
    return _without_settled_doubts(record) if record.doubts else record


def _without_settled_doubts(record: RunRecord) -> RunRecord:
    """Earlier releases stored doubts about what is now an unknown verdict or a note."""
    settled = {"no answer", "rambling", "sandbox", "timed out"}
    if record.benchmark:
        settled.add("left out")
    if any(file.get("format") not in ("table", "pair rows") for file in record.files):
        settled.add("overturned")  # A known tool's fields cannot have been misread.
    return replace(record, doubts={kind: text for kind, text in record.doubts.items() if kind not in settled})


@dataclass(frozen=True)
class NewRun:
    """A graded run, ready to be written."""

    record: RunRecord
    evidence: disk.Content
    scores: bytes


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.records, self.runs, self.scores = root / "records", root / "runs", root / "scores"
        self.benchmarks, self.published, self.cache = root / "benchmarks", root / "published", root / "cache"
        self.annotations = root / "annotations"

    def record_path(self, run_id: str) -> Path:
        return self.records / f"{run_id}.json"

    def evidence_path(self, run_id: str) -> Path:
        return self.runs / f"{run_id}.parquet"

    def scores_path(self, record: RunRecord) -> Path:
        return self.scores / f"{record.run_id}_{record.benchmark_hash or 'own'}_{SCORES_VERSION}.parquet"

    def changed_at(self) -> tuple[disk.Stamp | None, ...]:
        """A value that changes whenever anything is added or edited, since each file is renamed into its folder."""
        return tuple(map(disk.stamp, (self.records, self.benchmarks, self.published, self.annotations)))

    def run_ids(self) -> list[str]:
        try:
            names = os.listdir(self.records)  # noqa: PTH208 - several times as fast, and done for every query
        except (FileNotFoundError, NotADirectoryError):
            return []
        return sorted(name.removesuffix(".json") for name in names if name.endswith(".json") and name[0] != ".")

    def evidence_without_record(self, run_ids: Sequence[str]) -> list[Path]:
        """The evidence files that have no record. A killed writer leaves such files, and they are whole."""
        names = set(os.listdir(self.runs)) if self.runs.is_dir() else set()  # noqa: PTH208 - as above
        strays = names - {f"{run_id}.parquet" for run_id in run_ids}
        return [self.runs / name for name in sorted(strays) if name.endswith(".parquet") and name[0] != "."]

    def record(self, run_id: str) -> RunRecord:
        path = self.record_path(run_id)
        return record_in(disk.read_bytes(path), path)

    def whole_record(self, run_id: str) -> RunRecord | None:
        """None if the record is missing or damaged. A later release's record raises, so it is never replaced."""
        try:
            return self.record(run_id)
        except disk.NewerFormatError:
            raise
        except disk.UnreadableFileError:
            return None

    def new_run(self, run_id: str) -> NewRun:
        """A stored run as another store would take it."""
        return self.with_files(self.record(run_id))

    def with_files(self, record: RunRecord) -> NewRun:
        return NewRun(record, self.evidence_path(record.run_id).read_bytes(), self.scores_path(record).read_bytes())

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the one lock on records, and turn the disk's errors into advice."""
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            with FileLock(self.root / ".lock"):
                yield
        except OSError as error:
            cause = Message("Cannot write to", self.root, f"({error.strerror or error}). Nothing was stored.")
            remedy = "Free some space, or set GSMBOARD_HOME to a folder that you can write to."
            raise StoreWriteError(Message(cause, remedy)) from error

    def add(self, runs: Sequence[NewRun]) -> None:
        """Write all of the runs or, if the disk fails, none. Call it inside `writing`."""
        for folder in (self.runs, self.scores, self.records):
            disk.sweep_abandoned(folder)
        created: list[Path] = []

        def write(path: Path, data: disk.Content) -> None:
            if not path.exists():
                created.append(path)
            disk.write_bytes(path, data)

        try:
            for run in runs:
                evidence = self.evidence_path(run.record.run_id)
                if not disk.is_whole(evidence):
                    disk.set_aside(evidence)
                if self.whole_record(run.record.run_id) is None:
                    disk.set_aside(self.record_path(run.record.run_id))
                # Evidence without a record is a killed writer's, whose rows may be in another order than these.
                is_stored = evidence.exists() and self.record_path(run.record.run_id).exists()
                if not is_stored or (self.is_moved(run.record) and is_public_copy(evidence)):
                    write(evidence, run.evidence)
                    self.drop_scores(run.record.run_id)
                    write(self.scores_path(run.record), run.scores)
            for run in runs:
                write(self.record_path(run.record.run_id), run.record.to_bytes())
        except BaseException:
            for path in reversed(created):
                with suppress(OSError):
                    path.unlink()
            raise

    def is_moved(self, record: RunRecord) -> bool:
        """Whether the stored run is on another benchmark. Its public copy has only the rows of that benchmark."""
        stored = self.whole_record(record.run_id)
        return stored is not None and stored.benchmark_hash != record.benchmark_hash

    def save_record(self, record: RunRecord) -> None:
        """Call it inside `writing`."""
        disk.write_bytes(self.record_path(record.run_id), record.to_bytes())

    def drop_scores(self, run_id: str, keep: Path | None = None) -> None:
        for path in self.scores.glob(f"{run_id}_*.parquet"):
            if path != keep:
                path.unlink(missing_ok=True)
