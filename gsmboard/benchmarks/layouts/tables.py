"""A benchmark's files as tables, whose rows have their question and gold under the same names in every layout."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

from gsmboard.errors import InputError
from gsmboard.formats import read_files
from gsmboard.formats.containers.sources import display_name
from gsmboard.formats.propose.benchmark_roles import with_usual_names
from gsmboard.formats.records import Upload

Row = dict[str, Any]

_NOT_FOR_TESTING = {"train", "training", "exemplars"}


@dataclass(frozen=True, eq=False)
class Table:
    name: str  # The name by which messages call the file.
    place: PurePath
    rows: list[tuple[int, Row]]  # Each row comes with its line number.

    @cached_property
    def fields(self) -> set[str]:
        return {name for _, row in self.rows for name in row}

    @cached_property
    def words(self) -> list[str]:
        """The words of the file's name and then of its folder's name, which may name a perturbation or a language."""
        return re.findall(r"[a-z\d]+", f"{self.place.name} {self.place.parent.name}".lower())


def read_tables(paths: Sequence[Path | Upload], columns: Mapping[str, str]) -> tuple[list[Table], list[str]]:
    """The tables, and the names of the training sets that lie beside them."""
    tables = [Table(*file) for path in paths for file in read_files(path)]
    if not tables:
        raise InputError(
            display_name(paths[0]), "it holds no table", "Give the file or the folder that holds the questions.", 1
        )
    kept = [table for table in tables if _NOT_FOR_TESTING.isdisjoint(table.words)] or tables
    named = [Table(table.name, table.place, with_usual_names(table.name, table.rows, columns)) for table in kept]
    return named, [table.name for table in tables if table not in kept]


def text(row: Row, *names: str) -> str | None:
    """The first of these cells that holds a text or a number. A list of one value counts as that value."""
    for name in names:
        value = row.get(name)
        if isinstance(value, list) and len(value) == 1:
            value = value[0]
        if not isinstance(value, str | int | float) or value != value:  # Only NaN differs from itself.
            continue
        if found := str(value).strip():
            return encodable(found)
    return None


def whole(row: Row, name: str) -> str | None:
    """The cell's text, if it is a whole number."""
    found = (text(row, name) or "").removesuffix(".0")
    return found if found.isdecimal() else None


def encodable(value: str) -> str:
    """Replace lone surrogates, which JSON can hold and Parquet cannot."""
    return value.encode(errors="replace").decode()
