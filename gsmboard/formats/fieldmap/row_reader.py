"""Turns a plain table's row into records, once its columns have their roles."""

from typing import Any

from gsmboard.errors import Message, Remedy
from gsmboard.formats import golds, messages, values
from gsmboard.formats.errors import RowError
from gsmboard.formats.fieldmap.captures import condition_words, training_step
from gsmboard.formats.fieldmap.flat_rows import FlatRows
from gsmboard.formats.fieldmap.paths import leaf
from gsmboard.formats.fieldmap.views import View
from gsmboard.formats.messages import Reply
from gsmboard.formats.names import IF_BLANK, ITEM_FIELDS, NOT_ASKED, OF_A_SAMPLE, Row
from gsmboard.formats.records import Record, Settings
from gsmboard.formats.settings import SETTING_NAMES, settings_in, technique

_CROSS_CHECKS = ("extracted", "likely_correct")
_LISTS_OF_SAMPLES = ("responses", "completions", "generations", "outputs", "predictions", "samples", "model_responses")
# The fields of a questions file that does not say what a blank means.
_QUESTIONS_TO_FILL_IN = (
    ["question", "response", "perturbation"],
    ["question", "response", "perturbation", "seed_question"],
)
_FAILED_STATES = ("error", "errored", "failed", "expired", "canceled", "cancelled")
_ERROR_COLUMNS = ("error", "error_message", "api_error", "exception")
_HOLDERS_OF_SETTINGS = ("", *ITEM_FIELDS, "config", "params", "sampling_params", "generation_config")


class RowSettings:
    """The settings in a table's rows. Rows mostly repeat their settings, so equal ones are worked out once."""

    def __init__(self, header: list[str]) -> None:
        self._paths = [path for path in header if is_setting(path) or path == "settings"]
        self._known: dict[str, Settings | None] = {}

    def of(self, row: Row) -> Settings | None:
        columns = {leaf(path): row.get(path) for path in self._paths}
        key = repr(columns)
        if key not in self._known:
            self._known[key] = settings_in(columns, values.parsed(columns.get("settings")))
        return self._known[key]


class RowReader:
    def __init__(self, view: View, table: FlatRows) -> None:
        self._view, self._roles, self.cell = view, view.roles, view.cell
        rows, header, flat = table.in_memory, table.header, table.table.flat
        self._settings = RowSettings(header)
        self._has_run_labels = not view.roles.keys().isdisjoint(("step", "replicate", "condition", "task"))
        self._is_flat = flat
        self._per_sample = [role for role in OF_A_SAMPLE if role in self._roles]
        self._notation = golds.notation_of(self.cell(row, "gold") for row in rows)
        self.number_notes = list(self._notation.notes)
        self._lists_as_text = {
            column
            for role in ("question", "response")
            for column in self._roles.get(role, ())
            if column in _LISTS_OF_SAMPLES or (flat and all(_is_written_list(row.get(column)) for row in rows))
        }

    def question(self, row: Row) -> str:
        return messages.question_in(self._parsed_cell(row, "question"))

    def failed(self, row: Row) -> bool:
        """Whether the row records an error in place of a response."""
        response = self.cell(row, "response")
        if not values.is_blank(response):
            return isinstance(response, dict) and bool(response.get("error"))
        return has_error(row) or self.cell(row, "finish_reason") == "error"

    def has_result(self, row: Row) -> bool:
        responses = values.as_list(self.cell(row, "response"))
        is_null = all(response is None or response != response for response in responses)  # NaN differs from itself.
        is_blank = is_null or (self._is_flat and all(map(values.is_blank, responses)))  # A CSV has no nulls.
        return not (is_blank and values.is_null(self.cell(row, "correct")))

    def is_left_blank(self, row: Row) -> bool:
        """Whether it is a row of a benchmark's questions file that was not filled in."""
        if not values.is_blank(self.cell(row, "response")) or self.cell(row, "finish_reason") or has_error(row):
            return False
        return row.get(IF_BLANK) == NOT_ASKED or (row.get("response") == "" and list(row) in _QUESTIONS_TO_FILL_IN)

    def records(self, row: Row, question: str, perturbation: str | None) -> list[Record]:
        """A record for each sample. A row with neither a response column nor a verdict gives no record."""
        seed_question = self.cell(row, "seed_question")
        if values.is_null(seed_question) or seed_question == "None":
            seed_question = None
        prompt = values.name(self.cell(row, "prompt"))
        gold = self._notation.read(self.cell(row, "gold"))
        shared: dict[str, Any] = {
            "question": question,
            "perturbation": perturbation,
            "seed_question": seed_question and values.text(seed_question, "seed question"),
            "gold": golds.final_answer(gold, perturbation),
            "model": values.name(self.cell(row, "model")),
            "prompt": prompt and technique(prompt),
            "pair_tag": values.name(self.cell(row, "pair_tag")),
            "settings": self._settings.of(row),
        }
        if self._has_run_labels:
            shared |= self._run_labels(row)
        if self.failed(row):
            return [Record(**shared, failed=True)]
        replies = self._replies(row)
        if replies is None:
            verdicts = values.as_list(values.parsed(self.cell(row, "correct")))
            messages.check_sample_count(len(verdicts))
            records = [Record(**shared, sample=sample) for sample in range(len(verdicts))]
        else:
            records = [reply.record(**shared, sample=sample) for sample, reply in enumerate(replies)]
        if not records:
            return []
        for role in self._per_sample:
            self._fill(records, role, values.parsed(self.cell(row, role)))
        cells = self.cell(row, "response")
        if self._view.null_means_not_asked and isinstance(cells, list) and len(cells) == len(records):
            records = [record for record, cell in zip(records, cells, strict=True) if cell is not None]
        return [record for record in records if record.response is not None or record.correct is not None]

    def _run_labels(self, row: Row) -> dict[str, Any]:
        conditions = (condition_words(leaf(path), row.get(path)) for path in self._roles.get("condition", ()))
        return {
            "step": training_step(self.cell(row, "step")),
            "replicate": values.name(self.cell(row, "replicate")),
            "condition": ", ".join(conditions) or None,
            "task": values.name(self.cell(row, "task")),
        }

    def lacks_response(self, row: Row) -> bool:
        return not any(column in row for column in self._roles.get("response", ()))

    def _replies(self, row: Row) -> list[Reply] | None:
        value = self._parsed_cell(row, "response")
        if value is None and self.lacks_response(row):
            has_verdict = not values.is_null(self.cell(row, "correct"))
            return None if has_verdict or "response" not in self._roles else [Reply("")]
        return messages.replies_in(value)

    def _parsed_cell(self, row: Row, role: str) -> Any:
        """The role's cell. A list that the file wrote as text becomes a list again."""
        value = self.cell(row, role)
        if self._lists_as_text and any(row.get(column) is value for column in self._lists_as_text):
            return values.parsed(value)
        return value

    def _fill(self, records: list[Record], role: str, value: Any) -> None:
        """Sets a role that each sample has its own value of, such as its verdict or its reward."""
        if values.is_null(value):
            return
        is_per_sample = isinstance(value, list) and (role != "step_rewards" or _has_steps_per_sample(value))
        column = self._roles[role][0]
        if not is_per_sample:
            if len(records) > 1 and role in ("correct", "tokens", *_CROSS_CHECKS):
                return  # The value is about the vote, or the total, and not about any one sample.
            value = [value] * len(records) if role == "finish_reason" else [value]
        if len(value) != len(records):
            if role in _CROSS_CHECKS or (leaf(column) == "tokens" and len(records) == 1):
                return  # The list holds the tokens themselves, or is only a cross-check.
            if "." in column:
                return  # A nested field that merely has the name.
            cause = f"{column} has {len(value):,} values for {len(records):,} responses"
            remedy = Message("Give one value for each response.", Remedy.IGNORE_THE_FIELD.given(role=role))
            raise RowError(cause, remedy)
        for record, item in zip(records, value, strict=True):
            setattr(record, role, CONVERTERS[role](item))


def _has_steps_per_sample(step_rewards: list[Any]) -> bool:
    """A flat list of numbers is the steps of one sample."""
    return any(isinstance(item, list) for item in step_rewards) or all(item is None for item in step_rewards)


def has_error(row: Row) -> bool:
    errors = (row.get(column) for column in _ERROR_COLUMNS)
    if any(not values.is_null(error) and error not in ("None", "False", False, {}) for error in errors):
        return True
    return row.get("status") in _FAILED_STATES or row.get("type") in _FAILED_STATES


def is_setting(path: str) -> bool:
    outer, _, name = path.rpartition(".")
    return name in SETTING_NAMES and outer in _HOLDERS_OF_SETTINGS


def _is_written_list(cell: Any) -> bool:
    return values.is_blank(cell) or (
        isinstance(cell, str) and cell.lstrip("[ \n")[:1] in "{\"']" and isinstance(values.parsed(cell), list)
    )


def _step_rewards(steps: Any) -> list[float] | None:
    """None unless every step has a finite score: dropping one would shift the others."""
    if not isinstance(steps, list):
        return None
    scores = [values.real(step) for step in steps]
    return None if None in scores else [score for score in scores if score is not None]


def _verdict(value: Any) -> bool | None:
    found = values.verdict(value)
    if found is None and not values.is_null(value) and value != "None":
        remedy = Message("Write true or false.", Remedy.IGNORE_THE_FIELD.given(role="correct"))
        raise RowError("the verdict is neither true nor false", remedy)
    return found


CONVERTERS: dict[str, Any] = {
    "correct": _verdict,
    "likely_correct": values.verdict,
    "extracted": lambda answer: None if isinstance(answer, list | dict) else values.name(answer),
    "reward": values.real,
    "step_rewards": _step_rewards,
    "first_error_step": lambda step: values.count(step, least=-1),
    "finish_reason": values.finish_reason,
    "tokens": values.count,
}
