"""Reads what the user gave: opens each file, and hands it to the tool that recognises it, or else to a field map."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from gsmboard.errors import InputError, Remedy
from gsmboard.formats.base import Format
from gsmboard.formats.containers.opening import open_table
from gsmboard.formats.containers.sources import Source, display_name, open_sources
from gsmboard.formats.containers.table import Table
from gsmboard.formats.errors import SUPPORTED, FieldsError, NothingReadError, NotResultsError, listing
from gsmboard.formats.failures import FAILED, assign_to_runs
from gsmboard.formats.fieldmap.captures import label_records
from gsmboard.formats.fieldmap.folders import folder_captures
from gsmboard.formats.fieldmap.given import checked_map
from gsmboard.formats.fieldmap.inner_tables import tables_at
from gsmboard.formats.fieldmap.joining import best_join
from gsmboard.formats.fieldmap.patterns import Captures
from gsmboard.formats.fieldmap.views import are_selected
from gsmboard.formats.limits import Budget, LimitError
from gsmboard.formats.maps import FieldMap
from gsmboard.formats.plain import OpenTable, PlainTables
from gsmboard.formats.propose.places import recipe_folder, rows_pattern, training_folders
from gsmboard.formats.records import Lookup, ResultsFile, Upload
from gsmboard.formats.settings import TECHNIQUES, technique
from gsmboard.formats.spool import Spool
from gsmboard.formats.tools import TOOLS

# In a folder, a file with such a name is skipped even when it is empty or cannot be parsed.
_SIDE_FILE = re.compile(
    r"(?:^|[\W_])(?:config|settings|args|summary|metrics|metadata|manifest|logs?|errors?|tsconfig|tokenizer|vocab)$"
)
_SIGN_OF_RESULTS = re.compile(rb'question|response|"eval"|^PK|^PAR1', re.IGNORECASE)
_NEEDS_RESPONSES = (
    "Give the responses with it: the samples file (lm_eval --log_samples), the details file "
    "(lighteval --save-details), verifiers' results.jsonl, Every Eval Ever's UUID_samples.jsonl "
    "or the batch's output file."
)


def read_results(
    sources: Sequence[Path | Upload],
    given: FieldMap | None = None,
    *,
    max_unpacked_bytes: int | None = None,
    skip: Container[Path] = (),
    lookup: Lookup | None = None,
) -> list[ResultsFile]:
    """The results in files, folders and zips that are given together.

    What the `given` map leaves open is guessed. Files in `skip` are passed over as if they were not there.
    `lookup` finds the benchmarks' questions.
    """
    if not sources:
        raise InputError("input", "no file was given", SUPPORTED)
    name = display_name(sources[0])
    reading = _Reading(Budget(max_unpacked_bytes), checked_map(given or FieldMap(), name), lookup)
    for each in sources:
        with closing(open_sources(each, reading.budget, reading.skipped, skip)) as opened:
            for source in opened:
                reading.add(source)
    return reading.finish(name)


@dataclass
class _Document:
    """One file, and what has become of each table in it."""

    table: Table
    files: list[ResultsFile] = field(default_factory=list)
    refused: list[InputError] = field(default_factory=list)
    halves: list[OpenTable] = field(default_factory=list)  # They lack questions or responses, and wait for a join.
    is_at_given_rows: bool = False
    has_captured_keys: bool = False


class _Reading:
    def __init__(self, budget: Budget, given: FieldMap, lookup: Lookup | None) -> None:
        self.budget, self._given = budget, given
        self.skipped: list[str] = []
        shared = budget, given, lookup, Spool()
        self._tools, self._plain = [tool(*shared) for tool in TOOLS], PlainTables(*shared)
        self._documents: list[_Document] = []
        self._of_tools: list[tuple[ResultsFile, Captures]] = []
        self._companions: list[str] = []
        self._refused: list[InputError] = []
        self._seen: set[tuple[object, str]] = set()
        self._single_rows: dict[tuple[object, ...], list[Table]] = defaultdict(list)
        self._is_any_passed_over = False  # Whether --where has left a table out.

    def add(self, source: Source) -> None:
        identity = (source.place, source.sha256)
        if identity in self._seen:
            return
        self._seen.add(identity)
        try:
            table = open_table(source, self.budget)
            is_one_row = table.is_one_object and not (table.parts or self._tool_of(table) or self._given.rows)
            if is_one_row and source.folder:
                self._single_rows[source.place.parent, *table.first].append(table)
            else:
                self._read_document(table)
        except InputError as error:
            if source.folder is None or not _may_be_skipped(source, error):
                raise
            self._refused.append(error)

    def finish(self, first_name: str) -> list[ResultsFile]:
        self._read_single_rows()
        self._join_halves()
        for tool in self._tools:
            tool.finish()
        for file, captured in self._of_tools:
            label_records(file.records, captured)
        files = [file for document in self._documents for file in self._files_of(document)]
        if all(record.failed for file in files for record in file.records):
            raise self._nothing_read(files, first_name)
        for file in files:
            assign_to_runs(file.records)
        self._note_the_rest(files)
        return [file for file in files if file.records]

    def _tool_of(self, table: Table) -> Format | None:
        return next((tool for tool in self._tools if tool.recognises(table)), None)

    def _read_document(self, table: Table) -> None:
        document, in_folders = _Document(table), self._folder_captures(table.source.place)
        named = tables_at(self._given.rows, table) if self._given.rows else []
        document.is_at_given_rows = bool(named)
        tables = named or [(part, {}) for part in self._tables_in(table)]
        for part, captured in tables:
            if part is not table:
                self.budget.spend_file(part.name)
            document.has_captured_keys |= bool(captured)
            try:
                self._read_table(document, part, in_folders | captured)
            except NotResultsError as error:
                document.refused.append(error)
        self._documents.append(document)

    def _folder_captures(self, place: PurePath) -> Captures:
        captures: Captures = {}
        for pattern in (training_folders(place), self._given.folders):
            if pattern:
                captures |= folder_captures(pattern, place) or {}
        return captures

    def _tables_in(self, table: Table) -> list[Table]:
        return [table] if self._tool_of(table) or not table.parts else table.parts

    def _read_table(self, document: _Document, table: Table, captured: Captures) -> None:
        if not are_selected(captured, self._given.where):
            self._is_any_passed_over = True
            return
        if tool := self._tool_of(table):
            file = tool.read(table)
            if file is None:
                self._companions.append(table.name)
            else:
                self._of_tools.append((file, captured))
                document.files.append(self._placed(file, captured))
            return
        opened = self._plain.open(table, captured)
        if opened is None:
            self._is_any_passed_over = True
        elif opened.lacks_questions or opened.lacks_results:
            document.halves.append(opened)
        else:
            document.files.append(self._placed(self._plain.results(opened), captured))

    def _placed(self, file: ResultsFile, captured: Captures) -> ResultsFile:
        """Notes in the file the options and captures that led to it."""
        given = self._given
        file.is_in_given_folders = bool(given.folders and folder_captures(given.folders, file.place) is not None)
        folders = given.folders if file.is_in_given_folders else training_folders(file.place)
        file.field_map = replace(file.field_map, folders=folders, where=given.where, seed_where=given.seed_where)
        file.capture_names |= captured.keys()
        if "sample" in captured:
            file.sample_names = frozenset({captured["sample"]})
        return file

    def _read_single_rows(self) -> None:
        """A folder with a file for each question is one table, whose fields show their roles only together."""
        for tables in self._single_rows.values():
            source = tables[0].source
            if len(tables) > 1:
                digests = "".join(sorted(table.source.sha256 for table in tables))
                source = replace(source, name=str(PurePath(source.name).parent))
                source.sha256 = hashlib.sha256(digests.encode()).hexdigest()
            self._read_document(Table.of(source, enumerate((table.first for table in tables), start=1)))

    def _join_halves(self) -> None:
        """Replies get the questions of the requests that share their ids. Any other half is read as it is."""
        halves = [(document, half) for document in self._documents for half in document.halves]
        requests = [half.proposal.rows for _, half in halves if not half.lacks_questions]
        joined = []
        replies_first = sorted(halves, key=lambda entry: not entry[1].lacks_questions)
        for document, half in replies_first:
            rows = half.proposal.rows
            try:
                if half.lacks_questions and (join := best_join(rows, requests)):
                    document.files.append(self._placed(self._plain.joined(join, half.captured), half.captured))
                    joined.append(join.requests)
                elif rows not in joined:
                    document.files.append(self._placed(self._plain.results(half), half.captured))
            except NotResultsError as error:
                document.refused.append(error)

    def _files_of(self, document: _Document) -> list[ResultsFile]:
        table, files = document.table, document.files
        if document.refused and not files and table.source.folder is None:
            raise document.refused[0]
        self._refused += document.refused
        pattern = self._given.rows if document.is_at_given_rows else rows_pattern([file.keys for file in files])
        for file in files:
            if not file.keys:
                continue
            file.field_map = replace(file.field_map, rows=pattern)
            file.is_at_given_rows = document.is_at_given_rows
            file.is_guessed |= len(files) > 1 and bool(file.header)  # The documented format is one table.
            if len(files) == 1:
                file.name = table.name
            elif document.has_captured_keys:
                file.stand_in_model = display_name(Path(table.source.place.stem))
            else:  # Sheets that answer the same questions are more likely other models than more samples.
                file.separate = True
                file.folder = file.folder or display_name(Path(table.source.place.stem))
                _name_after_key(file)
        for file in files:
            _name_after_recipe(file)
            file.perturbations = {record.perturbation for record in file.records}
        return files

    def _note_the_rest(self, files: list[ResultsFile]) -> None:
        """The first file's notes name everything that gave no response."""
        first = next(file for file in files if file.records)
        listed = {other["name"] for file in files for other in file.others}
        for file in files:
            if not file.records and file.name not in listed:
                first.notes.append(f"{file.name} gave no response ({_reasons(file)}).")
                first.left_out += file.left_out
        first.notes += [f"Skipped {error.file}: {error.cause}." for error in self._refused[:20]]
        if others := [*(error.file for error in self._refused[20:]), *self.skipped]:
            first.notes.append(f"Skipped, as not results: {listing(others)}.")
        if unused := [name for tool in self._tools for name in tool.unused]:
            first.notes.append(f"Skipped, as no responses go with it: {listing(unused)}.")

    def _nothing_read(self, files: list[ResultsFile], first_name: str) -> InputError:
        if self._given.where and (self._is_any_passed_over or files):
            wanted = " and ".join("=".join(condition) for condition in self._given.where)
            remedy: str = Remedy.CHECK_THE_CONDITION.given(option="where")
            return NothingReadError(first_name, f"no response has {wanted}", remedy)
        if files:
            remedy = "Run the model again, and give a file with its responses."
            return InputError(files[0].name, f"no row has a response ({_reasons(files[0])})", remedy, 1)
        if self._companions:
            return NothingReadError(self._companions[0], "the file has no response field", _NEEDS_RESPONSES, 1)
        if self._refused:
            unanswered = (error for error in self._refused if isinstance(error, FieldsError) and error.lacks_responses)
            first = next(unanswered, self._refused[0])
            return NothingReadError(first.file, first.cause, first.remedy, first.line)
        found = f" (skipped: {listing(self.skipped)})" if self.skipped else ""
        return NothingReadError(first_name, f"it holds no results files{found}", SUPPORTED, 1)


def _may_be_skipped(source: Source, error: InputError) -> bool:
    if isinstance(error, NotResultsError):
        return True
    if isinstance(error, LimitError):
        return False
    return bool(_SIDE_FILE.search(source.place.stem.lower())) and not _SIGN_OF_RESULTS.search(source.start(8192))


def _reasons(file: ResultsFile) -> str:
    reasons = file.left_out + Counter({FAILED: len(file.records)})  # Its only records are failures.
    return "; ".join(f"{reason}: {rows:,}" for reason, rows in reasons.items()) or "there are no rows"


def _name_after_key(file: ResultsFile) -> None:
    """Rows under a key, or on a sheet, that is named after a prompt were asked with that prompt."""
    name = re.sub(r"\.(?:results|rows|data|details|predictions|samples)$", "", ".".join(file.keys))
    for record in file.records:
        if technique(name) in TECHNIQUES and record.prompt is None:
            record.prompt = technique(name)
        elif record.model:
            record.task = record.task or name


def _name_after_recipe(file: ResultsFile) -> None:
    """A harness names a checkpoint by its path. Its step and its training seed are no part of the model's name."""
    for model in {record.model for record in file.records if record.model and "/" in record.model}:
        place = PurePath(model, "weights")
        pattern, recipe = training_folders(place), recipe_folder(place)
        if pattern and recipe:
            own = [record for record in file.records if record.model == model]
            label_records(own, (folder_captures(pattern, place) or {}) | {"model": recipe})
