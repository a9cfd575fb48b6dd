"""A plain table: a field map is proposed, checked against the whole table, and applied."""

import re
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from gsmboard.errors import Message, Remedy
from gsmboard.formats.base import Format
from gsmboard.formats.containers.table import Table
from gsmboard.formats.errors import FieldsError, NotResultsError, listing
from gsmboard.formats.fieldmap.apply import Application
from gsmboard.formats.fieldmap.flat_rows import FlatRows
from gsmboard.formats.fieldmap.joining import Join
from gsmboard.formats.fieldmap.patterns import Captures
from gsmboard.formats.fieldmap.views import are_selected, paths_of, select_rows
from gsmboard.formats.names import DOCUMENTED, RESPONSE_WORDS, SYNONYMS
from gsmboard.formats.propose.check_fields import FieldsCheck
from gsmboard.formats.propose.check_rows import RowsCheck
from gsmboard.formats.propose.proposal import Proposal
from gsmboard.formats.records import Fields, ResultsFile
from gsmboard.hiding import scrubbed

_ROWS_SHOWN, _CHARACTERS_SHOWN = 3, 120


class OpenTable(NamedTuple):
    """A table with a proposed map. If it lacks its questions or its responses, it may be joined to another table."""

    proposal: Proposal
    captured: Captures

    @property
    def lacks_questions(self) -> bool:
        return not self.proposal.has("question") and self.proposal.given.columns.get("question") != ""

    @property
    def lacks_results(self) -> bool:
        return not (self.proposal.has("response") or self.proposal.has("correct"))


class PlainTables(Format):
    name = "table"

    def open(self, table: Table, captured: Captures) -> OpenTable | None:
        """None if `--where` leaves no row."""
        rows = FlatRows(table)
        if not select_rows(rows, self.given.where):
            return None
        return OpenTable(Proposal(rows, self.given, self.lookup), captured)

    def joined(self, join: Join, captured: Captures) -> ResultsFile:
        table = join.replies.table
        rows = FlatRows(replace(table, rows=join.rows()))
        file = self.results(OpenTable(Proposal(rows, self.given, self.lookup), captured))
        requests = self.new_file(join.requests.table)
        requests.rows = len(join.by_id)
        file.others.append(requests.about())
        file.notes.append(f"The replies were joined to the requests in {requests.name} by {join.path}.")
        return file

    def results(self, opened: OpenTable) -> ResultsFile:
        proposal, rows = opened.proposal, opened.proposal.rows
        file = self.new_file(rows.table)
        file.header, file.fields, file.named = rows.header, _fields(proposal), proposal.named
        file.filled_paths = {path for path, field in proposal.fields().items() if field.cells}
        _require_results(opened, file.fields)
        _check(proposal, file)
        views = [view for view in proposal.views if are_selected(view.captures, self.given.where)]
        if any(not view.is_seed for view in views):
            Application(rows, views, opened.captured, self.given.seed_where, partial(self.keep, file)).fill(file)
        file.capture_names = {name for view in proposal.views for name in view.captures}
        short = [path for path in rows.header if path in SYNONYMS["response"]]
        if short and not proposal.has("response"):
            file.notes.append(f"The field {short[0]} holds only final answers, so the file's own verdicts were used.")
        return file


def _check(proposal: Proposal, file: ResultsFile) -> None:
    """Notes in the file whether its map is a guess, and what the map leaves unexplained."""
    fields, rows = FieldsCheck(proposal), RowsCheck(proposal)
    columns = proposal.field_map.columns
    is_named_as_documented = all(
        path in ("", *DOCUMENTED.get(role, ())) for role, path in columns.items() if role in DOCUMENTED
    )
    of_fields = list(fields.unexplained())
    file.is_guessed = (
        not (is_named_as_documented and proposal.has("question"))
        or bool(of_fields)
        or rows.has_unused_labels()
        or any(rows.unexplained_labels())
    )
    file.field_map = proposal.repeatable()
    if file.is_guessed:
        file.unexplained = [*of_fields, *rows.unexplained()]
        file.other_maps = [*fields.other_maps(), *rows.other_maps()]
    else:
        file.unexplained = list(rows.equal_rows())
    file.unexplained = [each.given(file.named) for each in file.unexplained]


def _require_results(opened: OpenTable, fields: Fields) -> None:
    """Refuses a table without questions or responses. In a folder it is skipped, unless it may hold results."""
    error = None
    if opened.lacks_questions and "seed_correct" not in opened.proposal.field_map.columns:
        error = _without_questions(opened.proposal)
    elif opened.lacks_results:
        error = _without_responses(opened.proposal)
    if error:
        error.fields = fields
        raise error


def _without_questions(proposal: Proposal) -> FieldsError | None:
    """None if the responses can be graded without their questions."""
    rows = proposal.rows
    response = next(iter(paths_of(rows, proposal.field_map.columns["response"])), "")
    has_text = len(rows.sample) > 1 and any(" " in str(row.get(response)) for row in rows.sample)
    is_named = set(re.findall(r"[^\W_]+", response)) & {*RESPONSE_WORDS, *SYNONYMS["response"]}
    if proposal.has("seed_response"):
        return None
    if "question" in rows.header:
        cause = "every question is empty"
    elif has_text and (is_named or proposal.has("gold")):
        return None
    else:
        cause = f"there is no question field (its columns are {listing(rows.header)})"
    remedy = Message("Add a question field.", Remedy.NAME_THE_FIELD.given(role="question"))
    kind = FieldsError if has_text and is_named else NotResultsError
    return kind(rows.table.name, cause, remedy, rows.table.line)


def _without_responses(proposal: Proposal) -> FieldsError:
    rows, check = proposal.rows, FieldsCheck(proposal)
    candidates = check.possible_responses()
    found = f"its columns are {listing(rows.header)}"
    if solutions := check.solutions():
        found += f"; {listing(solutions)} holds the benchmark's own solutions"
    remedy = Message("Add the model's output as response.", Remedy.NAME_THE_FIELD.given(role="response"))
    kind = FieldsError if candidates else NotResultsError
    error = kind(rows.table.name, f"there is no response field ({found})", remedy, rows.table.line)
    error.lacks_responses, error.candidates = True, candidates
    return error


def _fields(proposal: Proposal) -> Fields:
    used = {path for view in proposal.views for path in view.paths}

    def shown(path: str, cell: Any) -> str:
        if re.search(r"key|secret|password|(?:^|[._])token$", path) and path not in used:
            return "***"
        return scrubbed(str(cell))[:_CHARACTERS_SHOWN].encode(errors="replace").decode()

    widest = sorted(proposal.rows.sample, key=len, reverse=True)[:_ROWS_SHOWN]
    header = set(proposal.rows.header)
    rows = [{path: shown(path, cell) for path, cell in row.items() if path in header} for row in widest]
    return Fields(rows, dict(proposal.field_map.columns))
