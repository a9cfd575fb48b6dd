"""The narrow columns of all of a table's rows. They show which rows are runs of their own, and which are samples."""

import math
import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any

from gsmboard.formats import messages, values
from gsmboard.formats.errors import RowError
from gsmboard.formats.failures import is_error_message
from gsmboard.formats.fieldmap.captures import training_step
from gsmboard.formats.fieldmap.flat_rows import FlatRows
from gsmboard.formats.fieldmap.paths import PLACE, leaf
from gsmboard.formats.fieldmap.row_reader import RowSettings, is_setting
from gsmboard.formats.fieldmap.views import View
from gsmboard.formats.grouping import grouped
from gsmboard.formats.names import ID_WORDS, Row
from gsmboard.formats.records import run_settings, tidy

OF_SAMPLES = re.compile(r"sample|seed|trial|repeat|rep$|attempt|rollout|candidate|(?:^|_)(?:id|idx|index|run|time)")
OF_A_RUN = ("model", "prompt", "step", "replicate", "condition")
_OF_AN_ITEM = ("perturbation", "seed_question", "pair_tag")
_TASKS = ("dataset", "dataset_name", "benchmark", "task", "task_name", "data_source")
_OF_CONDITIONS = re.compile(r"shot|round|turn|iter|epoch|level|budget|stage|size|layer|(?:^|_)k$")
_MOST_CONDITIONS = 40
_LONGEST_LABEL = 80
_MOST_STEPS_OF_A_SOLUTION = 30

Roles = Mapping[str, Sequence[str]]


class Labels:
    """Lists with an entry for each row that has a question or a response."""

    def __init__(self, rows: FlatRows, view: View) -> None:
        self.few_valued = [path for path in rows.header if _has_labels(rows.sample, path)]
        self.ids = [path for path in rows.header if ID_WORDS.intersection(re.split(r"[._]", leaf(path)))]
        by_role = (path for role in (*OF_A_RUN, *_OF_AN_ITEM, "sample", "gold") for path in view.roles.get(role, ()))
        self.cells: dict[str, list[Any]] = {path: [] for path in (*self.few_valued, *self.ids, *by_role)}
        self.questions: list[str] = []
        self.lines: list[int] = []
        self.results: list[int] = []  # A hash of the response and the verdict.
        self.unfinished: set[int] = set()  # Failures, blanks and cut-offs, which another row may replace.
        self._settings: list[int] = []  # A hash of the settings that make a run another run.
        self._read(rows, view)

    def _read(self, rows: FlatRows, view: View) -> None:
        settings = RowSettings(rows.header)
        for line, row in rows:
            index = len(self.lines)
            question = _question(view, row, index)
            if not question:
                continue
            self.questions.append(question)
            self.lines.append(line)
            self.results.append(_result(view, row))
            if _is_unfinished(view, row):
                self.unfinished.add(index)
            self._settings.append(hash(run_settings(settings.of(row))))
            for path, cells in self.cells.items():
                cell = row.get(path)
                cells.append(repr(cell) if isinstance(cell, list | dict) else cell)  # A label must be hashable.

    def asked(self, roles: Roles, also: Iterable[str] = _OF_AN_ITEM) -> list[int]:
        """For each row, a hash of its question and its run. Rows with the same hash repeat a question in one run."""
        paths = [path for role in (*OF_A_RUN, *also) for path in roles.get(role, ()) if path in self.cells]
        columns = [self.questions, self._settings, *(self.cells[path] for path in paths)]
        return list(map(hash, zip(*columns, strict=True)))

    def repeats(self, asked: Sequence[int]) -> list[list[int]]:
        """The rows of each question."""
        return list(grouped((question, at) for at, question in enumerate(asked)).values())

    def uneven_copies(self, questions: Sequence[list[int]]) -> list[list[int]]:
        """The questions that have equal rows beside other rows. Counted once, such rows would lose their weight."""
        uneven = [rows for rows in questions if len(rows) > 2 and len(set(self.copies(rows))) > 1]
        return uneven if len(uneven) > 0.02 * len(questions) else []

    def copies(self, rows: Sequence[int]) -> list[int]:
        """How many times each different result occurs in these rows."""
        return list(Counter(self.results[at] for at in rows).values())


def run_columns(labels: Labels, roles: Roles, settled: Collection[str]) -> dict[str, str]:
    """The step, condition, task and sample, by how the rows repeat their questions. `settled` roles stay."""
    roles = dict(roles)
    columns: dict[str, str] = {}
    if not labels.questions:
        return columns
    if "step" in roles and "step" not in settled and not _is_training_step(labels, roles):
        del roles["step"]
        columns["step"] = ""
    taken = {path for paths in roles.values() for path in paths}
    free = [path for path in labels.few_valued if path not in taken]
    words_first = sorted(free, key=lambda path: not isinstance(labels.cells[path][0], str))
    for path in words_first:
        if "condition" not in settled and _is_condition(labels, path, roles):
            roles["condition"] = [*roles.get("condition", ()), path]
            columns["condition"] = ",".join(roles["condition"])
        elif "perturbation" not in settled and _is_kind_of_variant(labels, path, roles):
            roles["perturbation"] = [columns.setdefault("perturbation", path)]
        elif "task" not in settled and _is_task(labels, path, roles):
            columns.setdefault("task", path)
    if "sample" not in roles and "sample" not in settled and _are_equal_rows_samples(labels, roles):
        columns["sample"] = PLACE
    return columns


def are_mostly_equal(counts: Iterable[int], least: float) -> bool:
    """Whether the commonest count makes up at least that share of the counts."""
    frequencies = Counter(counts)
    return max(frequencies.values()) >= least * frequencies.total()


def values_per_question(questions: Sequence[Hashable], cells: Sequence[Any]) -> Counter[Hashable]:
    """How many different values a field has in each question's rows."""
    return Counter(question for question, _ in set(zip(questions, cells, strict=True)))


def crosses(asked: Sequence[int], cells: Sequence[Any]) -> bool:
    """Whether each value occurs with much the same questions, and equally often. An outcome of sampling does not."""
    kinds, questions = len(set(cells)), len(set(asked))
    if kinds < 2 or questions == len(asked):
        return False
    rows_per_pair = Counter(zip(asked, cells, strict=True))
    has_most_pairs = len(rows_per_pair) >= max(1.3, 0.5 * kinds) * questions
    return are_mostly_equal(rows_per_pair.values(), 0.95) and has_most_pairs and tells_apart(asked, cells)


def tells_apart(asked: Sequence[int], cells: Sequence[Any]) -> bool:
    """Whether a question that has several rows nearly always has several values."""
    kinds = values_per_question(asked, cells)
    repeated = [kinds[question] > 1 for question, rows in Counter(asked).items() if rows > 1]
    return bool(repeated) and sum(repeated) >= 0.95 * len(repeated)


def _is_training_step(labels: Labels, roles: Roles) -> bool:
    """A field named step may also count the steps of each question's solution."""
    path = roles["step"][0]
    steps = list(map(training_step, labels.cells[path]))
    highest = max((step for step in steps if step), default=0)
    if leaf(path) != "step" or len(set(steps)) == 1 or highest > _MOST_STEPS_OF_A_SOLUTION:
        return True
    return crosses(labels.asked({**roles, "step": ()}), steps)


def _is_condition(labels: Labels, path: str, roles: Roles) -> bool:
    cells = labels.cells[path]
    is_counter = all(values.count(cell) is not None for cell in cells[:200]) and not _OF_CONDITIONS.search(path)
    return not is_counter and not OF_SAMPLES.search(leaf(path)) and crosses(labels.asked(roles), cells)


def _is_kind_of_variant(labels: Labels, path: str, roles: Roles) -> bool:
    """Whether each seed has a variant for each of the field's words."""
    if "perturbation" in roles or "seed_question" not in roles:
        return False
    cells = labels.cells[path]
    seeds = list(map(hash, labels.cells[roles["seed_question"][0]]))
    are_words = all(isinstance(cell, str) and not cell.isdecimal() for cell in cells)
    return are_words and crosses(seeds, cells)


def _is_task(labels: Labels, path: str, roles: Roles) -> bool:
    """Seeds and variants are often told apart by their data set, and must stay in one run."""
    cells = labels.cells[path]
    is_paired = "perturbation" in roles or "seed_question" in roles
    is_named = leaf(path) in _TASKS and all(isinstance(cell, str) for cell in cells)
    return is_named and not is_paired and 10 * len(set(cells)) <= len(cells)


def _are_equal_rows_samples(labels: Labels, roles: Roles) -> bool:
    """A terse model's samples can be equal word for word. Nearly all questions then have the same number of rows."""
    questions = labels.repeats(labels.asked(roles))
    if not labels.uneven_copies(questions):
        return False
    # Where all the counts share a factor, such as 2, the file was written that many times.
    copies = [count for rows in questions if len(rows) > 2 for count in labels.copies(rows)]
    return are_mostly_equal(map(len, questions), 0.9) and math.gcd(*copies) == 1


def _has_labels(sample: Sequence[Row], path: str) -> bool:
    """Whether a field has a few short values."""
    if is_setting(path) or PLACE in path:
        return False
    cells = [row[path] for row in sample if path in row]
    return all(map(_is_short, cells)) and 1 < len(set(cells)) <= _MOST_CONDITIONS


def _is_short(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str | int | float) and len(str(cell)) < _LONGEST_LABEL)


def _question(view: View, row: Row, place: int) -> str:
    """A row's question, or else what stands for it."""
    if "question" not in view.roles:
        if view.cell(row, "response") is None and view.cell(row, "correct") is None:
            return ""
        return values.name(view.cell(row, "id")) or str(place)
    try:
        text = messages.question_in(view.cell(row, "question"))
    except RowError:  # It is raised again, with its line, when the map is applied.
        return ""
    if view.roles["question"] == view.roles.get("response"):
        return values.name(view.cell(row, "id")) or next((line for line in text.splitlines() if "?" in line), text)
    return text


def _result(view: View, row: Row) -> int:
    response = view.cell(row, "response")
    text = tidy(response) if isinstance(response, str) else repr(response)
    return hash((text, repr(view.cell(row, "correct"))))


def _is_unfinished(view: View, row: Row) -> bool:
    if "response" not in view.roles:
        return False
    response = view.cell(row, "response")
    if values.is_blank(response) or values.finish_reason(view.cell(row, "finish_reason")) == "length":
        return True
    return isinstance(response, str) and is_error_message(response)
