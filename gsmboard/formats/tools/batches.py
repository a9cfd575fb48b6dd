"""What the batch APIs share: input files of requests and output files of replies, joined by the requests' ids."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import PurePath
from typing import ClassVar, NamedTuple

from gsmboard.errors import InputError
from gsmboard.formats import values
from gsmboard.formats.base import Format
from gsmboard.formats.containers.table import Table
from gsmboard.formats.errors import RowError, listing
from gsmboard.formats.messages import Reply
from gsmboard.formats.names import Row
from gsmboard.formats.records import Record, ResultsFile, Settings, run_settings

_ROLE_WORDS = re.compile(r"inputs?|outputs?|requests?|responses?|results?|errors?|(?<![a-z])(?:in|out)(?![a-z])|[\W_]")


class Request(NamedTuple):
    question: str
    model: str | None
    settings: Settings | None
    repeat: int = 0  # How many earlier requests in its file ask the same model the same question.


class Result(NamedTuple):
    model: str | None
    replies: list[Reply]  # Empty where the request failed.


class _OutputRow(NamedTuple):
    line: int
    request_id: str
    result: Result


@dataclass
class _Output:
    file: ResultsFile
    place: PurePath
    rows: list[_OutputRow] = field(default_factory=list)
    models: set[str] = field(default_factory=set)  # The models that its replies name.
    failures: list[tuple["_Input", _OutputRow]] = field(default_factory=list)  # Each with its input.


@dataclass
class _Input:
    name: str
    place: PurePath
    requests: dict[str, Request] = field(default_factory=dict)
    asked: Counter[tuple[str | None, str]] = field(default_factory=Counter)  # By model and question.
    answered: set[str] = field(default_factory=set)
    # The first output with a response to these requests, or else the last output with a failure.
    output: _Output | None = None


@dataclass
class Batch(Format):
    """A batch API. Its subclass reads one row; this class joins the rows of all the files."""

    id_field: ClassVar[str] = "custom_id"

    _inputs: list[_Input] = field(default_factory=list)
    _outputs: list[_Output] = field(default_factory=list)
    _successes: dict[tuple[object, ...], list[_Output]] = field(default_factory=dict)  # By `_identity`.

    def request_in(self, row: Row) -> Request | None:
        """None for a row that holds only a result."""
        raise NotImplementedError

    def result_in(self, row: Row) -> Result | None:
        """None for a row that holds only a request."""
        raise NotImplementedError

    def id_in(self, row: Row) -> str | None:
        """None where the API needs no id, because it repeats the request beside the result."""
        return values.text(row.get(self.id_field), self.id_field)

    def rows_in(self, table: Table) -> Iterable[tuple[int, Row]]:
        return table.rows

    def read(self, table: Table) -> ResultsFile | None:
        batch_input = _Input(table.name, table.source.place)
        output = _Output(self.new_file(table), table.source.place)
        for line, row in self.rows_in(table):
            try:
                request_id = self.id_in(row)
                if request := self.request_in(row):
                    request_id = self._add_request(batch_input, request_id, request)
                if result := self.result_in(row):
                    output.rows.append(_OutputRow(line, request_id or "", result))
            except RowError as error:
                raise error.at(table.name, line) from None
        if batch_input.requests:
            self._inputs.append(batch_input)
        if not output.rows:
            return None
        output.file.rows = len(output.rows)
        output.models = {row.result.model for row in output.rows if row.result.model}
        self._outputs.append(output)
        return output.file

    def finish(self) -> None:
        for output in self._outputs:
            self._join(output)
        for output in self._outputs:
            self._add_failures(output)
        for batch_input in self._inputs:
            self._add_unanswered(batch_input)

    def _add_request(self, batch_input: _Input, request_id: str | None, request: Request) -> str:
        """Keeps a request, and returns the id that it is kept under."""
        if not request.question:
            raise RowError("the request has no user message", "Give the input file as it was sent.")
        repeat = batch_input.asked[request.model, request.question]
        if request_id is None:
            request_id = f"{repeat}: {request.question}"
        if request_id not in batch_input.requests:
            batch_input.requests[request_id] = request._replace(repeat=repeat)
            batch_input.asked[request.model, request.question] += 1
        elif batch_input.requests[request_id].question != request.question:
            cause = f"two requests have the same {self.id_field}"
            raise RowError(cause, "Keep each batch's input in a file of its own.")
        return request_id

    def _join(self, output: _Output) -> None:
        tiers = self._ranked_inputs(output)
        for row in output.rows:
            batch_input = self._input_of(row, tiers, output.file.name)
            batch_input.answered.add(row.request_id)
            if not (batch_input.output and batch_input.output.file.records):
                batch_input.output = output
            if row.result.replies:
                self._successes.setdefault(_identity(batch_input, row.request_id), []).append(output)
                self.add(output.file, row.line, _records(batch_input.requests[row.request_id], row.result))
            else:
                output.failures.append((batch_input, row))

    def _add_failures(self, output: _Output) -> None:
        """Adds an output's failed requests, except those that were sent again and answered."""
        failed: list[tuple[int, Request]] = []
        companion: _Output | None = None  # An output with responses from the same batch.
        for batch_input, row in output.failures:
            retry = self._success_of(batch_input, row.request_id, output)
            if retry is None:
                failed.append((row.line, batch_input.requests[row.request_id]))
            if batch_input.output and batch_input.output.file.records:
                companion = batch_input.output
            elif retry:
                companion = retry
        file = output.file
        if companion and not file.records:  # A batch's error file counts towards the run of its output.
            companion.file.others.append(file.about())
            file = companion.file
        for line, request in failed:
            self.add(file, line, [_failure(request)])

    def _add_unanswered(self, batch_input: _Input) -> None:
        if batch_input.output is None:
            self.unused.append(batch_input.name)
            return
        for request_id, request in batch_input.requests.items():
            if (
                request_id not in batch_input.answered
                and self._success_of(batch_input, request_id, batch_input.output) is None
            ):
                batch_input.output.file.records.append(_failure(request))

    def _success_of(self, batch_input: _Input, request_id: str, own: _Output) -> _Output | None:
        """An output with a response to this request. One input may have been sent to several models."""
        for output in self._successes.get(_identity(batch_input, request_id), []):
            if not own.models or not output.models or own.models & output.models:
                return output
        return None

    def _ranked_inputs(self, output: _Output) -> list[list[_Input]]:
        """The inputs in tiers of equal rank, the likeliest for this output first. Batches often reuse their ids."""
        ids = {row.request_id for row in output.rows}
        model = next((row.result.model for row in output.rows if row.result.model), "")

        def rank(batch_input: _Input) -> tuple[int, ...]:
            request_ids = batch_input.requests.keys()
            first_request = next(iter(batch_input.requests.values()))
            shared_ids = len(ids & request_ids)
            is_in_same_folder = batch_input.place.parent == output.place.parent
            is_named_alike = _batch_name(batch_input.place) == _batch_name(output.place)
            is_same_model = model.startswith(first_request.model or "")
            return shared_ids, is_in_same_folder, is_named_alike, is_same_model, ids == request_ids

        return [list(tier) for _, tier in groupby(sorted(self._inputs, key=rank, reverse=True), key=rank)]

    def _input_of(self, row: _OutputRow, tiers: list[list[_Input]], output_name: str) -> _Input:
        for tier in tiers:
            found = [batch_input for batch_input in tier if row.request_id in batch_input.requests]
            if not found:
                continue
            if len({batch_input.requests[row.request_id].question for batch_input in found}) > 1:
                names = listing(batch_input.name for batch_input in found)
                cause = f"its {self.id_field} fits different requests in {names}"
                remedy = "Name each batch's files alike (seeds_input, seeds_output), or put each batch in a folder."
                raise InputError(output_name, cause, remedy, row.line)
            return found[0]
        if tiers:
            cause = f"no request has this reply's {self.id_field}"
        else:
            cause = "a batch's output does not hold the questions"
        raise InputError(output_name, cause, "Give the batch's input file together with its output.", row.line)


def _batch_name(place: PurePath) -> str:
    """A file's name without words such as "input" and "output", so that a batch's two files have the same name."""
    return _ROLE_WORDS.sub("", place.stem.lower())


def _identity(batch_input: _Input, request_id: str) -> tuple[object, ...]:
    """What a request shares with its retry in another input. The id is not enough, since other batches reuse it."""
    request = batch_input.requests[request_id]
    return request_id, request.question, request.model, run_settings(request.settings)


def _records(request: Request, result: Result) -> list[Record]:
    shared = {"question": request.question, "model": result.model or request.model, "settings": request.settings}
    samples = enumerate(result.replies, start=request.repeat * len(result.replies))
    return [reply.record(**shared, sample=min(sample, 2**31 - 1)) for sample, reply in samples]


def _failure(request: Request) -> Record:
    """The record has no model, since the replies may name the model differently. It later joins their run."""
    return Record(request.question, settings=request.settings, sample=request.repeat, failed=True)
