"""Records as compressed bytes, so that a worker which grades a file need not read it again."""

import io
import pickle
from collections.abc import Sequence
from dataclasses import fields
from operator import attrgetter

import pyarrow as pa

from gsmboard.formats import Record
from gsmboard.formats.spool import Spool
from gsmboard.store import evidence

# A spooled record cannot be pickled, since it refers to an open file. Its values can.
_values_of = attrgetter(*(field.name for field in fields(Record)))


def packed(records: Sequence[Record]) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.CompressedOutputStream(sink, "zstd") as stream:
        for batch in evidence.batches(records):
            pickle.dump([_values_of(record) for record in batch], stream)
    return bytes(sink.getvalue())


def unpacked(data: bytes) -> list[Record]:
    """Only for what `packed` gave: a user's file must never be unpickled."""
    records, spool = [], Spool()
    with io.BufferedReader(pa.input_stream(pa.py_buffer(data), "zstd")) as stream:
        while stream.peek():
            records += [spool.keep(Record(*values)) for values in pickle.load(stream)]
    return records
