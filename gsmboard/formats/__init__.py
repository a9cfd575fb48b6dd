"""Readers: files in, plain records out."""

from gsmboard.formats.faults import NothingReadError, NotResultsError
from gsmboard.formats.names import ROLES
from gsmboard.formats.reading import read_results, read_rows
from gsmboard.formats.records import Record, ResultsFile, Upload
from gsmboard.formats.sources import display_name, find_files, may_hold_results

__all__ = [
    "ROLES",
    "NotResultsError",
    "NothingReadError",
    "Record",
    "ResultsFile",
    "Upload",
    "display_name",
    "find_files",
    "may_hold_results",
    "read_results",
    "read_rows",
]
