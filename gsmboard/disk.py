"""Writing files so that a crash never leaves half of one, and reading them so that damage is noticed."""

import filecmp
import io
import json
import os
import secrets
import shutil
import stat
import tempfile
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import IO, Any, BinaryIO, cast

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from gsmboard.errors import GsmboardError, Message, is_out_of_memory

FORMAT_VERSION = 1
ROW_GROUP = 2048  # Small enough that one response is read without the rest of its run.
_METADATA_KEY = b"gsmboard"
_HELD_BYTES = 32 * 2**20
_ABANDONED_AFTER_SECONDS = 3600

Stamp = tuple[int, int]


class UnreadableFileError(GsmboardError):
    """A stored file is damaged or missing."""


class NewerFormatError(UnreadableFileError):
    """A stored file was written by a later release."""


class OtherDataError(GsmboardError):
    """Writing would destroy what a file of the user's holds."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} holds other data, and was left as it is. Give another --out, or --force to replace it."
        )


def stamp(path: Path | str) -> Stamp | None:
    """A file's change time and size, or None when it is not there."""
    try:
        status = os.stat(path)  # noqa: PTH116 - called for every run on every query
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def files_in(folder: Path, ending: str) -> list[Path]:
    """The folder's files with this ending, sorted by name and without hidden ones. A missing folder has none."""
    try:
        names = sorted(os.listdir(folder))  # noqa: PTH208 - called on every query, where a glob is too slow
    except OSError:
        return []
    return [_path_in(folder, name) for name in names if name.endswith(ending) and not name.startswith(".")]


_path_in = lru_cache(maxsize=8192)(Path.joinpath)  # A path that is used again knows its text and its hash.


def write_atomically(path: Path, write: Callable[[BinaryIO], object]) -> None:
    """Write to a temporary name, sync, then rename."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with temporary.open("wb") as file:
            write(file)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    with suppress(OSError):  # Windows cannot sync a folder.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def write_output(path: Path, write: Callable[[BinaryIO], object], *, force: bool) -> None:
    """Write a file that the user named. Without `force`, it is an error if the file holds other bytes."""

    def write_unless_taken(file: BinaryIO) -> None:
        write(file)
        file.flush()
        # Another command may have been given the same name meanwhile.
        if holds_data(path) and not filecmp.cmp(path, file.name, shallow=False):
            raise OtherDataError(path)

    if is_stream(path):
        with path.open("ab") as stream:
            write(stream)
    elif force:
        write_atomically(path, write)
    elif holds_data(path):
        with path.open("rb") as existing:
            write(cast(BinaryIO, _Comparison(path, existing)))
            if existing.read(1):
                raise OtherDataError(path)
    else:
        write_atomically(path, write_unless_taken)


def holds_data(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def is_stream(path: Path) -> bool:
    """Whether the path is a pipe, a device, or this process's own output, which a rename would replace."""
    if not path.exists():
        return False
    status = path.stat()
    for descriptor in (1, 2):
        with suppress(OSError):  # The descriptor is closed.
            if os.path.samestat(status, os.fstat(descriptor)):
                return True
    return not stat.S_ISREG(status.st_mode)


class _Comparison(io.RawIOBase):
    """A stand-in for a file being written. It raises at the first difference, so that long work ends early."""

    def __init__(self, path: Path, existing: BinaryIO) -> None:
        self._path, self._existing = path, existing

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        written = bytes(data)
        if self._existing.read(len(written)) != written:
            raise OtherDataError(self._path)
        return len(written)


class LargeContent:
    """Bytes in a temporary file, which is deleted with this object. Another process gets them as plain bytes."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        weakref.finalize(self, file.close)

    def __bytes__(self) -> bytes:
        self.file.seek(0)
        return self.file.read()

    def __reduce__(self) -> tuple[type[bytes], tuple[bytes]]:
        return bytes, (bytes(self),)


Content = bytes | LargeContent


def write_bytes(path: Path, data: Content) -> None:
    source = io.BytesIO(data) if isinstance(data, bytes) else data.file
    source.seek(0)
    write_atomically(path, lambda file: shutil.copyfileobj(source, file))


def sweep_abandoned(folder: Path) -> None:
    """Delete the temporary files that a killed writer left behind."""
    for path in folder.glob(".*.tmp"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _ABANDONED_AFTER_SECONDS:
                path.unlink()


def parquet_bytes(table: pa.Table, metadata: dict[str, Any] | None = None, row_group: int | None = None) -> bytes:
    """A Parquet file with page checksums, the format version and `metadata`."""
    described = table.replace_schema_metadata({_METADATA_KEY: json_bytes(metadata or {})})
    sink = pa.BufferOutputStream()
    pq.write_table(described, sink, compression="zstd", row_group_size=row_group, write_page_checksum=True)
    return bytes(sink.getvalue())


def parquet_content(tables: Iterator[pa.Table], metadata: dict[str, Any]) -> Content:
    """As `parquet_bytes`, with a row group for each of one or more tables, and little of it in memory."""
    first = next(tables)
    file = tempfile.SpooledTemporaryFile(_HELD_BYTES)  # noqa: SIM115 - LargeContent closes it
    schema = first.schema.with_metadata({_METADATA_KEY: json_bytes(metadata)})
    with pq.ParquetWriter(file, schema, compression="zstd", write_page_checksum=True) as writer:
        for table in chain([first], tables):
            writer.write_table(table)
    content = LargeContent(file)
    return content if file.tell() > _HELD_BYTES else bytes(content)


def json_bytes(content: dict[str, Any]) -> bytes:
    return json.dumps({"format_version": FORMAT_VERSION, **content}, indent=1, allow_nan=False).encode()


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise damaged(path, error) from error


def read_json(path: Path) -> dict[str, Any]:
    return versioned(path, read_bytes(path))


def read_metadata(source: Path | bytes) -> dict[str, Any]:
    """What `parquet_bytes` was given, from the file's footer alone."""
    with _parquet_file(source) as file:
        metadata = file.metadata.metadata or {}
    return versioned(source, metadata.get(_METADATA_KEY, b""))


@contextmanager
def _parquet_file(source: Path | bytes) -> Iterator[pq.ParquetFile]:
    try:
        opened = pa.BufferReader(source) if isinstance(source, bytes) else source
        with pq.ParquetFile(opened, page_checksum_verification=True) as file:
            yield file
    except (OSError, ValueError, pa.ArrowException) as error:
        raise damaged(source, error) from error


def read_table(source: Path | bytes, columns: list[str] | None = None) -> pa.Table:
    """A Parquet file, with the checksums verified."""
    with _parquet_file(source) as file:
        return file.read(columns)


def row_groups(source: Path | bytes) -> Iterator[pa.Table]:
    with _parquet_file(source) as file:
        yield from map(file.read_row_group, range(file.num_row_groups))


def read_rows(path: Path, rows: NDArray[np.int64], columns: list[str]) -> pa.Table:
    """These rows in this order, read from only the row groups that hold them."""
    with _parquet_file(path) as file:
        sizes = [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
        starts = np.cumsum([0, *sizes])
        groups = np.searchsorted(starts, rows, side="right") - 1
        needed = np.unique(groups).tolist() or [0]  # Even an empty result needs a group for its schema.
        found = [file.read_row_group(group, columns).take(rows[groups == group] - starts[group]) for group in needed]
    read_order = np.argsort(groups, kind="stable")
    return pa.concat_tables(found).take(np.argsort(read_order))  # This puts the rows back in the order asked for.


def verify(path: Path) -> None:
    for _ in row_groups(path):
        pass


def with_schema(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """The schema's columns. A column that an older file lacks is null, so that a later release can add fields."""
    columns = (table[name] if name in table.column_names else pa.nulls(len(table)) for name in schema.names)
    return pa.table(list(columns), schema=schema)


def is_whole(path: Path) -> bool:
    """Whether a Parquet file reads from end to end. A later release's file raises, so it is never replaced."""
    try:
        read_metadata(path)
        verify(path)
    except NewerFormatError:
        raise
    except UnreadableFileError:
        return False
    return True


def set_aside(path: Path) -> None:
    """Keep a damaged file under another name, before a good copy takes its place."""
    if path.exists():
        path.replace(path.with_name(f"{path.name}.damaged"))


def damaged(source: Path | bytes, error: Exception) -> Exception:
    """The error to raise for a file that did not read. A lack of memory says nothing about the file."""
    if is_out_of_memory(error):
        return error
    state = "missing" if isinstance(error, FileNotFoundError) else "damaged"
    return UnreadableFileError(
        Message(_name(source), f"is {state}. Restore it from a backup, or add its source file again.")
    )


def _name(source: Path | bytes) -> Path | str:
    return source if isinstance(source, Path) else "a Parquet file"


def versioned(source: Path | bytes, raw: bytes) -> dict[str, Any]:
    """The content that `json_bytes` was given, after checking its format version."""
    try:
        content: dict[str, Any] = json.loads(raw)
        version = int(content.pop("format_version"))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise damaged(source, error) from error
    if version > FORMAT_VERSION:
        cause = f"has format version {version}, and this release reads up to {FORMAT_VERSION}."
        raise NewerFormatError(Message(_name(source), cause, "Upgrade gsmboard."))
    return content
