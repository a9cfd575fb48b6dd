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
from gsmboard.store.runs import Store

_MOST_BYTES = 256 * 2**20


class KeptTables:
    def __init__(self, store: Store) -> None:
        self._root, self._folder = store.root, store.cache / "tables"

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
        if not self._root.exists():  # Looking at the published figures makes no store.
            return
        with suppress(OSError):  # A store that cannot be written to is slower, and no less right.
            disk.write_bytes(self._path(key), disk.parquet_bytes(table))
            self._delete_the_oldest()

    def _path(self, key: object) -> Path:
        whole_key = (code_hash(), duckdb.__version__, scipy.__version__, key)
        return self._folder / f"{hashlib.sha256(repr(whole_key).encode()).hexdigest()[:32]}.parquet"

    def _delete_the_oldest(self) -> None:
        room = _MOST_BYTES
        for file in sorted(os.scandir(self._folder), key=lambda file: -file.stat().st_mtime_ns):
            room -= file.stat().st_size
            if room < 0:
                Path(file).unlink(missing_ok=True)


@cache
def code_hash() -> str:
    """Any change to gsmboard makes all that was kept stale."""
    content = hashlib.sha256()
    for folder, inner, names in os.walk(PACKAGE):
        inner[:] = sorted(set(inner) - {"__pycache__", "_app"})
        for name in sorted(names):
            with open(f"{folder}/{name}", "rb", buffering=0) as file:  # noqa: PTH123 - pathlib takes twice as long
                content.update(file.read())
    return content.hexdigest()[:16]
