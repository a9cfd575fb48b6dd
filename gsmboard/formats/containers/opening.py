"""Tells from a file's first bytes what it was saved as, and opens it as a table."""

import csv
import io
import re

from gsmboard.errors import InputError
from gsmboard.formats.containers import encoding
from gsmboard.formats.containers.delimited import Dialect, delimited_table, guess_dialect
from gsmboard.formats.containers.inspect_archive import inspect_rows
from gsmboard.formats.containers.json_tables import json_table
from gsmboard.formats.containers.json_text import GAP
from gsmboard.formats.containers.parquet import parquet_rows
from gsmboard.formats.containers.sources import Archive, Source, is_zip
from gsmboard.formats.containers.table import Table
from gsmboard.formats.containers.workbook import workbook_table
from gsmboard.formats.errors import SAVE_AGAIN, SUPPORTED, NotResultsError
from gsmboard.formats.limits import Budget
from gsmboard.formats.names import count_known

_START_CHARACTERS = 65_536
_JSON_START = re.compile(GAP.pattern + r"(?:\{|\[\s*(?:[\[\]{\"]|$))")
_LINE_OF_JSON = re.compile(r'^\s*\{\s*"', re.MULTILINE)
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_DOWNLOAD = "Download the file itself, from its raw link or with git lfs pull."
_UNPACK = "Unpack it and give the files inside, or pack them as a zip."
# The kinds of file that are not read: how each begins, what it is, and what the user can do.
_OTHER_KINDS = (
    (rb"\xd0\xcf\x11\xe0", "an old or password-protected Excel workbook", "Save it as .xlsx with no password, or CSV."),
    (rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]", "another kind of archive", _UNPACK),
    (rb"%PDF-", "a PDF", SUPPORTED),
    (rb"\x89PNG|\xff\xd8\xff", "an image", SUPPORTED),
    (rb"\x80[\x02-\x05]|\x93NUMPY|ARROW1|\xff{4}|SQLite format", "pickled, NumPy, Arrow or SQLite data", SUPPORTED),
    (rb"\0{8}", "it starts with zeros", SAVE_AGAIN),
)
_READ_AS_WINDOWS = "The file is not UTF-8, and was read as Windows-1252. If its letters look wrong, save it as UTF-8."


def open_table(source: Source, budget: Budget) -> Table:
    magic = source.start(512)
    if magic.startswith(b"PAR1"):
        return Table.of(source, parquet_rows(source, budget))
    if is_zip(magic):
        archive = Archive(source, budget)
        if archive.is_workbook:
            return workbook_table(source, archive, budget)
        return Table.of(source, inspect_rows(source, archive))
    for pattern, kind, remedy in _OTHER_KINDS:
        if re.match(pattern, magic, re.DOTALL):
            raise InputError(source.name, f"the file is binary ({kind}), not text", remedy, 1)
    if not source.counted:
        budget.spend_bytes(source.name, source.size)
    codec = encoding.detect(source)
    table = _text_table(source, codec)
    if codec == encoding.WINDOWS:
        for part in (table, *table.parts):
            part.notes.append(_READ_AS_WINDOWS)
    return table


def _text_table(source: Source, codec: str) -> Table:
    with encoding.open_text(source, codec) as stream:
        start = stream.read(_START_CHARACTERS)
        while start.isspace():
            start = stream.read(_START_CHARACTERS)
    if not start:
        raise InputError(source.name, "the file is empty", f"Check that the job which wrote it ran. {SUPPORTED}", 1)
    if start.startswith("version https://git-lfs"):
        raise InputError(source.name, "the file is a Git LFS pointer, not the data", _DOWNLOAD, 1)
    if start.lstrip()[:14].lower().startswith(("<!doctype html", "<html")):
        raise InputError(source.name, "the file is a web page, not the data", _DOWNLOAD, 1)
    if _JSON_START.match(start):
        return json_table(source, codec)
    dialect = guess_dialect(start)
    suffix = source.place.suffix.lower()
    has_known_header = count_known(dialect.header) >= 2
    if suffix in _JSON_SUFFIXES and (not has_known_header or _LINE_OF_JSON.search(start)):
        return json_table(source, codec)
    if not has_known_header and suffix not in (".csv", ".tsv") and _is_ragged(start, dialect):
        remedy = "Write one JSON object a line, with the question and the response, and give that file."
        raise NotResultsError(source.name, "the file is plain text, such as a log, and not a table", remedy, 1)
    return delimited_table(source, codec, dialect)


def _is_ragged(start: str, dialect: Dialect) -> bool:
    """Whether the text has a single column, or too few lines that are as wide as its header."""
    rows = csv.reader(io.StringIO(start, newline=""), delimiter=dialect.separator)
    widths = [len(cells) for cells in rows if cells]
    return len(dialect.header) < 2 or widths.count(len(dialect.header)) < 0.6 * len(widths)
