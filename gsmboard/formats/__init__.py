"""Readers: files in, plain records out."""

from gsmboard.formats.names import ROLES
from gsmboard.formats.reading import read_results, read_rows
from gsmboard.formats.records import Record, ResultsFile, Upload
from gsmboard.formats.sources import find_files

__all__ = ["ROLES", "Record", "ResultsFile", "Upload", "find_files", "read_results", "read_rows"]
