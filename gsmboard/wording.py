"""Lists, counts, dates and users' names, as they stand in a sentence."""

import calendar
import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

_FOLDERS = re.compile(
    r"""(?<![^\s(=,'"])                                # At the start of a word,
    (?: (?:\w+:/|[\w-]+/)?                             # perhaps after s3:/, or a provider as in vllm//models/tuned,
        (?:~\w*|\.{1,2}|[A-Za-z]:)? [/\\] (?=\S)         # the root of a path
        (?:.*[/\\])? (?=[^/\\])                          # and all of its folders.
      | __\w.*__(?=\w) )                               # lm-eval writes a slash as two underscores.""",
    re.VERBOSE,
)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def listed(names: Sequence[str], conjunction: Literal["and", "or"] = "and") -> str:
    """The names as in "a, b and c"."""
    from babel.lists import format_list  # Every command imports this module, and few of them list anything.

    style: Literal["standard", "or"] = "or" if conjunction == "or" else "standard"
    return format_list(list(names), style, locale="en_GB")  # British English has no comma before the conjunction.


def date_text(date: str) -> str:
    """A year, a month or a day in words: 2024-02 is February 2024."""
    year, *rest = date.split("-")
    month = [calendar.month_name[int(number)] for number in rest[:1]]
    day = [str(int(number)) for number in rest[1:]]
    return " ".join([*day, *month, year])


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def composed(name: str) -> str:
    """A name in the Unicode form in which names are compared (NFC). macOS writes é as an e and an accent."""
    return unicodedata.normalize("NFC", name)


def without_folders(text: str) -> str:
    """A name with only the last part of each path in it. A harness names a local model by its folder."""
    return _FOLDERS.sub("", text) if "/" in text or "\\" in text or "__" in text else text


def one_line(text: str) -> str:
    """Users' text without line breaks, terminal escapes or changes of direction."""
    return " ".join(_CONTROL.sub(" ", text).split())
