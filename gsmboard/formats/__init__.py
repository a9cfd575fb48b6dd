"""Readers: files in, plain records out."""

from gsmboard.formats.containers.sources import display_name, find_files, may_hold_results
from gsmboard.formats.errors import NothingReadError, NotResultsError
from gsmboard.formats.maps import FieldMap
from gsmboard.formats.names import ROLES
from gsmboard.formats.plain_rows import read_files, read_rows
from gsmboard.formats.reading import read_results
from gsmboard.formats.records import Record, ResultsFile, Upload

READER_VERSION = 5  # Raise it when a file that was read before may give other records.
