"""When a run or a study was made: a year, a month or a day, written so that dates sort as text."""

import re
from collections.abc import Iterable
from datetime import date

_DATE = re.compile(r"([0-9]{4})(?:-([0-9]{2})(?:-([0-9]{2}))?)?")
# lm-eval, lighteval, evalchemy and Inspect put the time of a run into its file's name. A model's name has no hour.
_TIME_IN_A_NAME = re.compile(r"(?<![0-9])([0-9]{4}-[0-9]{2}-[0-9]{2})T[0-9]{2}")


def is_date(text: str) -> bool:
    found = _DATE.fullmatch(text)
    if found is None:
        return False
    year, month, day = map(int, found.groups("1"))
    try:
        date(year, month, day)
    except ValueError:
        return False
    return True


def checked_date(text: str) -> str:
    if not is_date(text):
        raise ValueError(f"{text!r} is not a date like 2026-11 or 2026-11-07")
    return text


def date_in_names(file_names: Iterable[str]) -> str | None:
    """The last day on which a tool wrote one of these files."""
    days = [day for name in file_names for day in _TIME_IN_A_NAME.findall(name)]
    return max(filter(is_date, days), default=None)
