"""Errors that the user can fix, and the remedies that errors, notes and warnings suggest."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import NamedTuple, Self

# How the libraries say that memory ran out, where they raise no MemoryError.
_NO_MEMORY = ("out of memory", "bad_alloc", "failed to map segment", "start new thread", "launch worker thread")


_SET_THE_ROLE = "set its role under “Say what each field holds” on the Submit page."


class Remedy(Enum):
    """The kinds of advice that name a flag on the command line, and a control on a page.

    Each has the command line's words, and then the page's. Advice that suits both is written as plain text.
    """

    # How to read a file.
    NAME_THE_FIELD = (
        "If a field holds it already, name it with --column {role}=NAME.",
        "If a field holds it already, " + _SET_THE_ROLE,
    )
    CHOOSE_A_TWIN = (
        "Rename one, or choose with --column {role}={first} or --column {role}={second}.",
        "Rename one of them, or write {first} or {second} in the box “Path of {role}”.",
    )
    IGNORE_THE_FIELD = ("Or ignore the column with --column {role}=.", "Or empty the box “Path of {role}”.")
    NAME_THE_SEED_ID = (
        "Name a field that tells the seeds apart, with --column seed_id=NAME.",
        "Give the role seed_id to a field that tells the seeds apart.",
    )
    USE_A_KNOWN_ROLE = ("Give --column ROLE=NAME with one of these roles: {roles}.", "Use one of these roles: {roles}.")
    CAPTURE_IN_THE_RESPONSE = (
        "Give --column response=PATH with the same capture.",
        "Give the response's path the same capture.",
    )
    WRITE_A_CONDITION = ("Write --{option} as FIELD=VALUE.", "Fill in the {box} box as FIELD=VALUE.")
    CHECK_THE_CONDITION = ("Check the value that --{option} asks for.", "Check the value that the {box} box asks for.")
    CHOOSE_THE_ROWS = ("Give --rows one of these: {keys}.", "Write one of these in the Rows box: {keys}.")
    LEAVE_OUT_THE_ROWS = (
        "Leave out --rows: the file itself is the table.",
        "Empty the Rows box: the file itself is the table.",
    )

    # What to call a run.
    GIVE_A_NAME = ("Give one with --{option}.", "Write one in the {box} box.")
    CONFIRM_THE_NAME = ("If they are the same, say so with --{option}.", "If they are the same, fill in the {box} box.")
    RENAME_THE_MODEL = ("--model gives it another name.", "the Model box gives it another name.")
    NAME_THE_MODEL = ("give {file} with them, or --model.", "upload {file} with them, or fill in the Model box.")

    # Which benchmark a run is on.
    LEAVE_OUT_THE_BENCHMARK = (
        "Leave out --benchmark, so that one is chosen, or check that the file holds the questions' text.",
        "Set Benchmark to “Choose for me”, or check that the file holds the questions' text.",
    )
    CONFIRM_THE_ROW_ORDER = (
        "Or, if the ids or the order are the rows of {benchmark}, say so: {command}",
        "Or, if the ids or the order are the rows of {benchmark}, choose {benchmark} under Benchmark.",
    )
    DOWNLOAD_A_BENCHMARK = ("For {benchmark}, {steps} .", "")
    ADD_A_BENCHMARK = (
        "For a benchmark of your own: gsmboard benchmark add FILE --name NAME",
        "The board's owner can add a benchmark that it lacks.",
    )
    ADD_A_BENCHMARK_AND_REGRADE = (
        "Add their benchmark with `gsmboard benchmark add` or `get`, then run `gsmboard regrade`.",
        "The board's owner can add their benchmark, and grade the run again.",
    )

    # Finding and completing a run.
    LIST_THE_RUNS = ("`gsmboard table` lists the runs and their ids.", "")
    COMPLETE_THE_RUN = ("Add them with --into {run}.", "Upload them under “Complete the run”.")
    LIST_THE_MISSING = ("`gsmboard benchmark questions {benchmark} --missing {run}` lists the questions.", "")
    COMPARE_THE_RECIPES = (
        "`gsmboard compare --replicates` tests the recipes.",
        "Switch on “Compare recipes” to test those.",
    )
    START_A_NEW_RUN = (
        "For a run of its own, leave out --into.",
        "For a run of its own, empty the box “Complete the run”.",
    )

    def __init__(self, on_command_line: str, on_page: str) -> None:
        self.on_command_line, self.on_page = on_command_line, on_page

    def given(self, **fields: str) -> "Message":
        """This advice with its fields. The field `option` also gives `box`, the label of that option's control."""
        if "option" in fields:
            fields["box"] = fields["option"].replace("-", " ").capitalize()
        return Message(_Advice(self, fields))


class _Advice(NamedTuple):
    kind: Remedy
    fields: dict[str, str]

    def __str__(self) -> str:
        return self.kind.on_command_line.format(**self.fields)


class Message(str):
    """Plain text, remedies and the paths of stored files, joined by spaces.

    As a string, a message has the command line's words. It also keeps its parts, so that a page can use its own words,
    and a server can keep its paths to itself. An f-string loses the parts: to add to a message, put it in a `Message`.
    """

    parts: tuple[str | Path | _Advice, ...]

    def __new__(cls, *parts: str | Path | _Advice) -> Self:
        message = super().__new__(cls, " ".join(map(str, parts)))
        message.parts = parts
        return message

    def __str__(self) -> str:
        return self  # `str(error)` then keeps the parts.


def on_page(text: str | Path | _Advice) -> str:
    """A message in the words of a page. Plain text stays as it is."""
    if isinstance(text, _Advice):
        return text.kind.on_page.format(**text.fields)
    if isinstance(text, Message):
        return " ".join(filter(None, map(on_page, text.parts)))
    return str(text)


def for_visitors(text: str | Path | _Advice, store: Path) -> str:
    """A message that tells nobody where the store, or any other folder, lies on this machine."""
    if isinstance(text, Path):
        return Path("the store", text.relative_to(store)).as_posix() if text.is_relative_to(store) else text.name
    if isinstance(text, Message):
        return Message(*(for_visitors(part, store) for part in text.parts))
    return Message(text)


class GsmboardError(Exception):
    """A problem with a message that says what to do about it. The message is shown without a traceback."""


class RowNumber(int):
    """A row's place in a JSON document's list, counted from 1. It stands where other rows have their line."""


def place_in_file(line: int) -> str:
    """Where a row is, in words: "line 3" or "row 3"."""
    return f"row {line}" if isinstance(line, RowNumber) else f"line {line}"


class InputError(GsmboardError):
    """A file that cannot be used: where, why, and what to do."""

    def __init__(self, file: str, cause: str, remedy: str, line: int | None = None) -> None:
        super().__init__(file, cause, remedy, line)  # Pickling between workers needs all four arguments.
        self.file, self.cause, self.remedy, self.line = file, cause, remedy, line

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}, {place_in_file(self.line)}"
        return Message(f"{place}: {self.cause}.", self.remedy)


class OutOfMemoryError(GsmboardError):
    """The machine, or a limit such as `ulimit -v`, left too little memory."""


def is_out_of_memory(error: BaseException) -> bool:
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return True
    if isinstance(error, GsmboardError):  # A reader may have taken a lack of memory for a damaged file.
        return error.__cause__ is not None and is_out_of_memory(error.__cause__)
    return any(sign in str(error).lower() for sign in _NO_MEMORY)


@contextmanager
def explaining_lack_of_memory() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        advice = "Free some memory or temporary disk space, raise `ulimit -v`, or use fewer files or samples at a time."
        raise OutOfMemoryError(f"There is not enough memory for this. {advice}") from None
