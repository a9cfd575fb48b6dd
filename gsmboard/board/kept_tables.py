"""Tables that took a query, kept in the store's cache folder so that the next command need not work them out."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import duckdb
import pyarrow as pa
import scipy

from gsmboard import disk
from gsmboard.resources import PACKAGE

_MOST_BYTES = 256 * 2**20


class KeptTables:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, key: object, make: Callable[[], pa.Table]) -> pa.Table:
        """The key's `repr` must hold all that the table depends on, besides gsmboard's code."""
        table = self.find(key)
        if table is None:
            self.keep(key, table := make())
        return table

    def find(self, key: object) -> pa.Table | None:
        try:
            return disk.read_table(self._path(key)).replace_schema_metadata()
        except disk.UnreadableFileError:
            return None

    def keep(self, key: object, table: pa.Table) -> None:
        with suppress(OSError):  # A store that cannot be written to is slower, and no less right.
            disk.write_bytes(self._path(key), disk.parquet_bytes(table))
            self._delete_the_oldest()

    def _path(self, key: object) -> Path:
        return self._folder / f"{hashlib.sha256(repr((code_hash(), key)).encode()).hexdigest()[:32]}.parquet"

    def _delete_the_oldest(self) -> None:
        room = _MOST_BYTES
        for file in sorted(os.scandir(self._folder), key=lambda file: -file.stat().st_mtime_ns):
            room -= file.stat().st_size
            if room < 0:
                Path(file).unlink(missing_ok=True)


@cache
def code_hash() -> str:
    """Any change to gsmboard, or to a library that figures rest on, makes all that was kept stale."""
    content = hashlib.sha256(f"{duckdb.__version__} {scipy.__version__}".encode())
    for folder, inner, names in os.walk(PACKAGE):
        inner[:] = sorted(set(inner) - {"__pycache__", "_app"})
        for name in sorted(names):
            content.update(Path(folder, name).read_bytes())
    return content.hexdigest()[:16]
