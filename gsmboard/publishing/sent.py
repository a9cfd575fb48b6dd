"""A run as it is sent in a pull request: gzipped JSON lines, one about the run and then one for each response.

It holds what was read from the sender's files, and nothing that grading or a board's owner decides.
Anybody can write such a file, so reading it takes nothing for granted.
"""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from gsmboard.errors import InputError
from gsmboard.formats import Record, limits, values
from gsmboard.formats.errors import RowError
from gsmboard.formats.perturbation_names import SEED, canonical
from gsmboard.formats.settings import settings_in, technique
from gsmboard.formats.spool import Spool
from gsmboard.hiding import scrubbed
from gsmboard.pipeline.doubts import reading_doubts
from gsmboard.pipeline.draft import Draft, training_labels
from gsmboard.pipeline.file_names import checked_name
from gsmboard.store import evidence
from gsmboard.store.run_id import identify
from gsmboard.wording import one_line

VERSION = 1
ENDING = ".jsonl.gz"
_FIELDS = [name for name in evidence.SCHEMA.names if name not in ("model", "prompt", "borrowed")]
_LONGEST_LINE = 12 * limits.MAX_TEXT_CHARACTERS
_SEND_AGAIN = "Send the run again with `gsmboard submit`."

_Name = Annotated[str, Meta(max_length=1000)]
_Id = Annotated[str, Meta(pattern=r"\A[0-9a-f]{16}\Z")]
_Count = Annotated[int, Meta(ge=0, lt=2**53)]


class SourceFile(Struct):
    name: _Name
    sha256: Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
    format: _Name
    rows: _Count


class About(Struct):
    version: int
    model: _Name
    files: Annotated[list[SourceFile], Meta(max_length=limits.MAX_FILES)]
    # `run_id` is the run's id on the sender's board. It is kept only if the responses still hash to `id_as_sent`.
    run_id: _Id | None = None
    id_as_sent: _Id | None = None
    prompt: _Name | None = None
    label: _Name | None = None
    step: _Count | None = None
    replicate: _Name | None = None
    benchmark: _Name | None = None  # This is only a name. The board grades on its own copy.
    benchmark_hash: _Name | None = None
    doubts: Annotated[dict[_Name, Annotated[str, Meta(max_length=10_000)]], Meta(max_length=100)] = {}


def packed(about: About, records: Iterable[Record]) -> bytes:
    sink = io.BytesIO()
    with gzip.GzipFile(fileobj=sink, mode="wb", compresslevel=6, mtime=0) as file:
        file.write(msgspec.json.encode(about) + b"\n")
        for record in records:
            row = {name: value for name in _FIELDS if (value := getattr(record, name)) is not None}
            file.write(msgspec.json.encode(row) + b"\n")
    return sink.getvalue()


def unpacked(name: str, data: bytes) -> tuple[About, Draft]:
    """Raises GsmboardError for a file that is not a whole and sound submission."""
    lines = _lines(name, data)
    decoder, spool = msgspec.json.Decoder(Record), Spool()
    records = []
    line = 1
    try:
        first = next(lines, b"")
        version = values.dig(msgspec.json.decode(first), "version")
        if isinstance(version, int) and version > VERSION:
            raise RowError("a later release wrote this", "Upgrade gsmboard.")
        about = msgspec.json.decode(first, type=About)
        for line, text in enumerate(lines, start=2):
            limits.check_rows(name, line - 1, line)
            records.append(spool.keep(_checked(decoder.decode(text))))
    except RowError as error:
        raise error.at(name, line) from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(name, f"this is not a submission ({one_line(str(error))[:200]})", _SEND_AGAIN, line) from None
    if not records:
        raise InputError(name, "it holds no response", _SEND_AGAIN)
    draft = _draft(about, records)
    if about.id_as_sent == id_of(draft):
        draft.submitted_id = about.run_id
    return about, draft


def id_of(draft: Draft) -> str:
    return draft.submitted_id or identify(draft.model, draft.prompt, draft.records, draft.step, draft.replicate)[0]


def _lines(name: str, data: bytes) -> Iterator[bytes]:
    size = 0
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            while line := file.readline(_LONGEST_LINE):
                size += len(line)
                limits.check_packing(name, len(data), size)
                yield line
    except (OSError, EOFError, zlib.error):
        raise InputError(name, "it is damaged, or is not a submission", _SEND_AGAIN) from None


def _checked(given: Record) -> Record:
    """The record as a reader would have given it."""
    if given.response is None and not given.failed:
        raise RowError("a verdict has no response, so it cannot be graded again", "Submit the model's responses.")
    perturbation = values.name(given.perturbation)
    if perturbation:
        perturbation = canonical(perturbation, perturbation != SEED) or None
    return Record(
        question=values.text(given.question, "question"),
        response=None if given.failed else values.text(given.response, "response"),
        failed=given.failed,
        perturbation=perturbation,
        seed_question=given.seed_question and values.text(given.seed_question, "seed question"),
        gold=given.gold and values.text(given.gold, "gold"),
        correct=given.correct,
        sample=values.count(given.sample) or 0,
        pair_tag=values.name(given.pair_tag),
        reward=given.reward,
        step_rewards=given.step_rewards,
        first_error_step=values.count(given.first_error_step, least=-1),
        finish_reason=values.finish_reason(given.finish_reason),
        tokens=values.count(given.tokens),
        settings=settings_in(given.settings) if given.settings else None,
        extracted=values.name(given.extracted),
        likely_correct=given.likely_correct,
    )


def _draft(about: About, records: list[Record]) -> Draft:
    model = checked_name(about.model, "model")
    replicate = checked_name(about.replicate, "replicate") if about.replicate else None
    files = [
        msgspec.structs.asdict(file) | {"name": _plain(PurePath(file.name).name), "format": _plain(file.format)}
        for file in about.files
    ]
    return Draft(
        model,
        checked_name(technique(about.prompt), "prompt") if about.prompt else None,
        records,
        files,
        doubts={_plain(kind): one_line(text) for kind, text in reading_doubts(about.doubts).items()},
        labels={"label": checked_name(about.label, "model") if about.label else None}
        | training_labels(model, about.step, replicate),
        step=about.step,
        replicate=replicate,
    )


def _plain(text: str) -> str:
    return one_line(scrubbed(text))
