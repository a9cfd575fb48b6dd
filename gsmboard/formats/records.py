"""What readers take and give: files in, plain records out."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, NamedTuple

from gsmboard.formats.maps import FieldMap, Unexplained

READER_VERSION = 5  # Raise it when a file that was read before may give other records.

Settings = dict[str, str | int | float | bool]


@dataclass(frozen=True)
class Upload:
    """A file that is held in memory."""

    name: str
    data: bytes


@dataclass(slots=True)
class Record:
    """One response to one question, as its file gave it."""

    question: str  # May be wrapped in a prompt.
    response: str | None = None  # "" is an empty reply; None is a row that has only a verdict, or that failed.
    perturbation: str | None = None  # Canonical: "seed" or a perturbation's name.
    seed_question: str | None = None
    gold: str | None = None  # The final answer alone; "None" for an unanswerable item; None when not given.
    correct: bool | None = None
    model: str | None = None
    prompt: str | None = None  # A technique's name, such as "cot"; never the text that was sent.
    # The place in a list of samples, or the epoch, from 0. Equal responses at different places are not repeats.
    sample: int = 0
    # Set on a variant and its seed where a file has one pair a row and gives one seed different results in
    # different rows. The variant then pairs only with the seed record that has the same tag.
    pair_tag: str | None = None
    reward: float | None = None
    step_rewards: list[float] | None = None
    first_error_step: int | None = None
    finish_reason: str | None = None  # "length" for every way of saying that the token limit was hit.
    tokens: int | None = None
    settings: Settings | None = None
    failed: bool = False  # The request failed, so there is neither a response nor a verdict.
    line: int | None = None
    # The run's id does not depend on what follows, so finding more of it in a file does not make a second run.
    extracted: str | None = None  # The answer that the file's own grader took from the response.
    likely_correct: bool | None = None  # A field that its values, and not its name, show to be the file's verdict.
    borrowed: bool = False  # A response to a seed that was taken from an earlier run.
    row_number: int | None = None  # Where there is no question: its place in a benchmark, from 0 or 1.
    seed_id: str | None = None  # What a variant shares with its seed, where it does not have the seed's text.
    # Records that differ in the following fields belong to different runs.
    step: int | None = None  # Of training.
    replicate: str | None = None  # Which training seed of a recipe.
    condition: str | None = None  # A method, or any other way of asking that the file names.
    task: str | None = None  # The data set, as the file names it. Seeds' and variants' tasks still pair.
    exported_run: str | None = None  # The id of the run that it was exported from.

    @property
    def run_key(self) -> "RunKey":
        labels = (self.model, self.prompt, self.step, self.replicate, self.condition, self.task)
        # An exported run is one run, whatever its rows' settings are.
        return RunKey(*labels, () if self.exported_run else run_settings(self.settings), self.exported_run)


def run_settings(settings: Settings | None) -> tuple[tuple[str, Any], ...]:
    """The settings that make a run another run. Samples of one run differ in their random seed."""
    if not settings:
        return ()
    return tuple((name, value) for name, value in settings.items() if name not in ("seed", "samples"))


class RunKey(NamedTuple):
    """Who was asked, and how."""

    model: str | None
    prompt: str | None
    step: int | None
    replicate: str | None
    condition: str | None
    task: str | None
    settings: tuple[tuple[str, Any], ...]
    exported_run: str | None = None


class ExportedRun(NamedTuple):
    """What an export says of a run, besides its responses."""

    run_id: str
    responses: int
    is_whole: bool  # The file holds all of the run's rows, as they were written.
    benchmark_hash: str | None
    labels: dict[str, str]
    doubts: dict[str, str]


class KnownItem(NamedTuple):
    """What a benchmark says of a question."""

    gold: str
    solutions: tuple[str, ...]  # Its own worked solution, and its seed's.
    is_variant: bool
    wrapped: bool  # The text holds more than the question.


# Takes sets of texts. For each set, gives the texts that hold a benchmark's question.
Lookup = Callable[[Sequence[set[str]]], list[dict[str, KnownItem]]]


class Fields(NamedTuple):
    """A table's first rows as short texts, and its fields' roles. The user sees both when choosing other roles."""

    rows: list[dict[str, str]]
    roles: dict[str, str]  # A role's path, as in `FieldMap.columns`.

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(path for row in self.rows for path in row))


@dataclass
class ResultsFile:
    """The records of one file, and what its reader has to say about them."""

    name: str
    sha256: str
    format: str
    records: list[Record]
    rows: int  # Rows in the file; one row may give several records, or none.
    folder: str | None = None  # The name of the folder or archive that held it, when that was what the user gave.
    separate: bool = False  # A whole evaluation, such as an Inspect log: not to be pooled with a rerun of it.
    has_text: bool = True  # False when questions are placeholders, which no benchmark can match.
    place: PurePath = field(default_factory=PurePath)  # Its whole path, through archives too.
    keys: tuple[str, ...] = ()  # Where the table lies inside its document or workbook.
    field_map: FieldMap = field(default_factory=FieldMap)  # As it was applied.
    header: list[str] = field(default_factory=list)  # Every path of a plain table.
    capture_names: set[str] = field(default_factory=set)
    perturbations: set[str | None] = field(default_factory=set)  # Of its records.
    is_at_given_rows: bool = False  # The user's --rows led to it.
    is_in_given_folders: bool = False  # The user's --folders fits it.
    responses: int = 0  # How many records the file had before they were divided among runs.
    filled_paths: set[str] = field(default_factory=set)  # The paths of `header` that have values.
    is_guessed: bool = False  # It is neither a known tool's file nor in the documented format.
    named: frozenset[str] = frozenset()  # The roles that the user gave.
    unexplained: list[Unexplained] = field(default_factory=list)
    other_maps: list[FieldMap] = field(default_factory=list)  # Changes to try if its runs' figures are unexplained.
    sample_names: frozenset[str] = frozenset()  # What the file, or its folder, calls the samples that it holds.
    left_out: Counter[str] = field(default_factory=Counter)  # Reason -> rows.
    notes: list[str] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)  # By kind; see pipeline/doubts.py.
    fields: Fields | None = None
    stand_in_model: str | None = None  # A name from a tool's folders, for records that name no model.
    attempt: tuple[str, str] | None = None  # An evaluation's id and time. Only its newest attempt counts.
    benchmark_hash: str | None = None  # Of the benchmark that was asked, where one of our own tasks wrote the file.
    exported_runs: dict[str, ExportedRun] = field(default_factory=dict)  # By id.
    others: list[dict[str, Any]] = field(default_factory=list)  # Files without responses that belong with it.
    facts: dict[str, Any] = field(default_factory=dict)  # Stored with the file's name, and no part of the run's id.

    def about(self) -> dict[str, Any]:
        return {"name": self.name, "sha256": self.sha256, "format": self.format, "rows": self.rows, **self.facts}


def tidy(text: str | None) -> str | None:
    """Text without what saving it may change: line ends and outer spaces."""
    return text.replace("\r\n", "\n").strip() if text else text
