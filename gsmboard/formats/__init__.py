"""Readers: files in, plain records out."""

from gsmboard.formats.reading import ROLES, find_files, read_results, read_rows
from gsmboard.formats.records import Record, ResultsFile, Upload

__all__ = ["ROLES", "Record", "ResultsFile", "Upload", "find_files", "read_results", "read_rows"]
