"""Keeps the rows and responses of a large input in a temporary file, so that memory does not grow with them."""

import os
import sys
import tempfile
import weakref
from functools import cached_property
from typing import IO, Any, NamedTuple

from gsmboard.errors import GsmboardError
from gsmboard.formats.limits import MIB
from gsmboard.formats.records import Record

HELD_CHARACTERS = 32 * MIB
_SHORTEST = 100  # A shorter text takes less memory than the note of its place.
# Record's own slot for the response. In a spooled record it holds a `Spooled`, in place of the text.
_SLOT: Any = Record.__dict__["response"]


class Spooled(NamedTuple):
    """Some bytes that wait in a spool."""

    spool: "Spool"
    offset: int
    size: int

    def read(self) -> bytes:
        self.spool.file.seek(self.offset)
        return self.spool.file.read(self.size)


class _SpooledRecord(Record):
    """A record whose `response` is read from the spool whenever it is asked for."""

    __slots__ = ()

    @property
    def response(self) -> str | None:
        held = _SLOT.__get__(self)
        return held.read().decode() if isinstance(held, Spooled) else held

    @response.setter
    def response(self, value: str | None) -> None:
        _SLOT.__set__(self, value)


class Spool:
    """A temporary file. It is made when it is first needed, and goes with the last thing that it holds."""

    def __init__(self) -> None:
        self._characters_seen = 0

    @cached_property
    def file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def keep(self, record: Record) -> Record:
        """Moves the record's response to the file, once the earlier responses have filled their share of memory."""
        record.question = sys.intern(record.question)  # Every sample of a question repeats it.
        if record.seed_question:
            record.seed_question = sys.intern(record.seed_question)
        text = record.response or ""
        self._characters_seen += len(text)
        if self._characters_seen > HELD_CHARACTERS and len(text) >= _SHORTEST:
            _SLOT.__set__(record, self.write(text.encode()))
            record.__class__ = _SpooledRecord
        return record

    def write(self, data: bytes) -> Spooled:
        try:
            offset = self.file.seek(0, os.SEEK_END)
            self.file.write(data)
            self.file.flush()
        except OSError as error:
            advice = "Free some space there, or set TMPDIR to a larger disk."
            raise GsmboardError(f"A large file's responses do not fit in the temporary folder. {advice}") from error
        return Spooled(self, offset, len(data))
