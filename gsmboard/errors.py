"""Errors that are the user's to mend, and so are shown without a traceback."""


class GsmboardError(Exception):
    """A problem with a message that says what to do about it."""


class InputError(GsmboardError):
    """A file that cannot be used: where, why, and what to do."""

    def __init__(self, file: str, cause: str, remedy: str, line: int | None = None) -> None:
        super().__init__(file, cause, remedy, line)  # All four, so that it survives pickling between workers.
        self.file, self.cause, self.remedy, self.line = file, cause, remedy, line

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}, line {self.line}"
        return f"{place}: {self.cause}. {self.remedy}"
