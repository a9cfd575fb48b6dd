"""Finds the files in folders, zips and gzips, and opens each as plain bytes."""

import gzip
import hashlib
import io
import os
import sys
import tempfile
import zlib
from collections.abc import Container, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any

from gsmboard.errors import InputError
from gsmboard.formats import limits
from gsmboard.formats.errors import SAVE_AGAIN
from gsmboard.formats.limits import Budget, LimitError
from gsmboard.formats.records import Upload
from gsmboard.hiding import scrubbed

_CANDIDATE_SUFFIXES = {".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet", ".xlsx", ".xlsm", ".eval", ".zip"}
_ZIP_METHODS = {0, 8, 93}  # Stored, deflate and zstd. The others can unpack without bound in one step.
_ZIP_STEP = 4096  # zipfile unpacks all that it reads of a zstd member at once.
_HELD_IN_MEMORY = 32 * limits.MIB


@dataclass
class Source:
    """One unpacked file, open for reading."""

    name: str  # For messages.
    place: PurePath  # Its whole path, through archives too: tools put facts in the names of folders.
    stream: IO[bytes]
    size: int
    folder: str | None = None  # The folder or archive that the user gave, if the file was found inside one.
    on_disk: bool = False
    counted: bool = False  # Whether the budget has paid for its bytes.

    def start(self, size: int) -> bytes:
        """The first bytes. The stream is left at its beginning."""
        self.stream.seek(0)
        data = self.stream.read(size)
        self.stream.seek(0)
        return data

    @cached_property
    def sha256(self) -> str:
        position = self.stream.tell()
        self.stream.seek(0)
        digest = hashlib.file_digest(self.stream, "sha256")  # type: ignore[call-overload]
        self.stream.seek(position)
        return digest.hexdigest()


class Archive:
    """A zip file, whose members are unpacked within the budget."""

    def __init__(self, source: Source, budget: Budget) -> None:
        if sys.version_info >= (3, 14):
            import zipfile
        else:
            from backports.zstd import zipfile

        self._source = source
        self._budget = budget
        self._unpacked = 0
        with self._faults():
            self._zip = zipfile.ZipFile(source.stream)
        # Where two members have one name, the last counts. That is how Inspect replaces a sample.
        self.members: dict[str, Any] = {}
        for member in self._zip.infolist():
            if not member.filename.endswith("/"):
                self.members[member.filename.replace("\\", "/")] = member

    @property
    def is_workbook(self) -> bool:
        return "[Content_Types].xml" in self.members

    @property
    def is_inspect_log(self) -> bool:
        has_samples = any(name.startswith("samples/") and "_epoch_" in name for name in self.members)
        return "_journal/start.json" in self.members or ("header.json" in self.members and has_samples)

    def pay_for(self, name: str) -> None:
        """Counts a member by its declared size, which zipfile never reads past."""
        member = self.members[name]
        is_encrypted = member.flag_bits & 1
        if is_encrypted or member.compress_type not in _ZIP_METHODS:
            cause = "the archive is encrypted, or packed by an unusual method"
            raise InputError(self._source.name, cause, "Unpack it and give the files inside.", 1)
        self._unpacked += member.file_size
        limits.check_packing(self._source.name, self._source.size, self._unpacked)
        self._budget.spend_bytes(self._source.name, member.file_size)

    def chunks(self, name: str) -> Iterator[bytes]:
        self.pay_for(name)
        with self._faults(), self._zip.open(self.members[name]) as member:
            while chunk := member.read(_ZIP_STEP):
                yield chunk

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # zipfile and its codecs share no base class.
            raise InputError(self._source.name, "the zip archive is cut off or damaged", SAVE_AGAIN, 1) from error


def find_files(folder: Path) -> list[Path]:
    """The files below a folder that, by their names, may hold results or go with them."""
    return [path for path in _walk(folder) if may_hold_results(path.relative_to(folder)) and not path.is_dir()]


def open_sources(
    given: Path | Upload, budget: Budget, skipped: list[str], skip: Container[Path] = ()
) -> Generator[Source, None, None]:
    """Each file in what the user gave, open until the next is asked for. Other files' names go to `skipped`."""
    if isinstance(given, Upload):
        place = PurePosixPath(given.name.replace("\\", "/"))
        source = Source(display_name(given), place, io.BytesIO(given.data), len(given.data))
        yield from _unpack(source, budget, skipped)
    elif os.path.isdir(given):  # noqa: PTH112  Path.is_dir raises on a name that is too long.
        for path in _walk(given):
            if path in skip:
                continue
            # A broken link is opened too, so that the user is told of it.
            if may_hold_results(path.relative_to(given)) and (path.is_file() or not path.exists()):
                yield from _open_path(path, _absolute(given).name, budget, skipped)
            else:
                skipped.append(display_name(path.relative_to(given)))
    elif given not in skip:
        yield from _open_path(given, None, budget, skipped)


def display_name(given: PurePath | Upload) -> str:
    """A file's name as messages show it: valid Unicode, with any secret hidden."""
    name = given.name if isinstance(given, Upload) else str(given)
    return scrubbed(name.encode(errors="replace").decode())


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100  Following links would lose the names in a Hub cache.


def _walk(folder: Path) -> list[Path]:
    """Every file below a folder, and the hidden folders that were not entered."""

    def refuse(error: OSError) -> None:
        raise _unreadable(display_name(Path(error.filename)), error) from error

    found: list[Path] = []
    entered = set()
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        real_path = Path(parent).resolve()
        if real_path in entered:  # A link has led back to this folder.
            folders.clear()
            continue
        entered.add(real_path)
        found += [Path(parent, name) for name in files]
        found += [Path(parent, name) for name in folders if _is_hidden(name)]
        folders[:] = sorted(name for name in folders if not _is_hidden(name))
    return sorted(found)


def _is_hidden(name: str) -> bool:
    return name != ".." and (name.startswith((".", "~$")) or name in ("__MACOSX", "__pycache__"))


def may_hold_results(path: PurePath) -> bool:
    suffix = PurePath(path.name.lower().removesuffix(".gz")).suffix
    only_gzip = path.suffix.lower() == ".gz" and not suffix
    return (suffix in _CANDIDATE_SUFFIXES or only_gzip) and not any(map(_is_hidden, path.parts))


def _unreadable(name: str, error: OSError | ValueError) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError(name, "there is no such file or folder", "Check the path.")
    reason = getattr(error, "strerror", None) or "not a valid path"
    return InputError(name, f"it cannot be read ({reason.lower()})", "Check the path and its permissions.")


def _open_path(path: Path, folder: str | None, budget: Budget, skipped: list[str]) -> Iterator[Source]:
    name = display_name(path)
    try:
        stream = path.open("rb")
    except (OSError, ValueError) as error:
        raise _unreadable(name, error) from error
    with stream:
        source = Source(name, _absolute(path), stream, os.fstat(stream.fileno()).st_size, folder, on_disk=True)
        if stream.seekable():
            yield from _unpack(source, budget, skipped)
        else:
            yield from _spooled(source, _piped_chunks(source, budget), budget, skipped, 0)


def _unpack(source: Source, budget: Budget, skipped: list[str], depth: int = 0) -> Iterator[Source]:
    """The file itself, or the files inside it if it is a gzip or a zip."""
    budget.spend_file(source.name)
    if source.size > limits.MAX_FILE_BYTES:
        cause = f"the file is larger than the limit of {limits.size_text(limits.MAX_FILE_BYTES)}"
        raise LimitError(source.name, cause, limits.SPLIT_IT, 1)
    if depth > limits.MAX_ARCHIVE_DEPTH:
        cause = f"archives are nested deeper than the limit of {limits.MAX_ARCHIVE_DEPTH}"
        raise LimitError(source.name, cause, "Unpack them and give the files inside.", 1)
    magic = source.start(4)
    if magic.startswith(b"\x1f\x8b"):
        place = source.place.with_suffix("") if source.place.suffix.lower() == ".gz" else source.place
        yield from _spooled(replace(source, place=place), _gzip_chunks(source, budget), budget, skipped, depth + 1)
    elif is_zip(magic):
        archive = Archive(source, budget)
        if archive.is_workbook or archive.is_inspect_log:  # These zips are one file to their user.
            yield source
        else:
            yield from _members(source, archive, budget, skipped, depth + 1)
    else:
        yield source


def _members(source: Source, archive: Archive, budget: Budget, skipped: list[str], depth: int) -> Iterator[Source]:
    folder = source.folder or display_name(PurePath(source.place.stem))
    for name in sorted(archive.members):
        inner = PurePosixPath(name.lstrip("/"))
        if may_hold_results(inner):
            member = Source(f"{source.name}/{display_name(inner)}", source.place / inner, source.stream, 0, folder)
            yield from _spooled(member, archive.chunks(name), budget, skipped, depth)
        else:
            skipped.append(display_name(inner))


def is_zip(start: bytes) -> bool:
    return start.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def _spooled(like: Source, chunks: Iterator[bytes], budget: Budget, skipped: list[str], depth: int) -> Iterator[Source]:
    """Writes the chunks to a temporary file, and unpacks that file under the name and place of `like`."""
    with tempfile.SpooledTemporaryFile(_HELD_IN_MEMORY) as spool:
        try:
            for chunk in chunks:
                spool.write(chunk)
        except OSError as error:
            raise InputError(like.name, "there is no room to unpack it", "Free some temporary disk space.") from error
        yield from _unpack(replace(like, stream=spool, size=spool.tell(), counted=True), budget, skipped, depth)


def _piped_chunks(source: Source, budget: Budget) -> Iterator[bytes]:
    while chunk := source.stream.read(limits.MIB):
        budget.spend_bytes(source.name, len(chunk))
        yield chunk


def _gzip_chunks(source: Source, budget: Budget) -> Iterator[bytes]:
    size, line = 0, 1
    try:
        with gzip.GzipFile(fileobj=source.stream, mode="rb") as unpacked:
            while chunk := unpacked.read1(limits.MIB):
                size += len(chunk)
                line += chunk.count(b"\n")
                limits.check_packing(source.name, source.stream.tell(), size)
                budget.spend_bytes(source.name, len(chunk))
                yield chunk
    except EOFError as error:
        raise InputError(source.name, "the gzip data is cut off", SAVE_AGAIN, line) from error
    except (OSError, zlib.error) as error:
        raise InputError(source.name, "the gzip data is damaged", SAVE_AGAIN, line) from error
