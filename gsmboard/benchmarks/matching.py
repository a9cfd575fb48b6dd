"""Recognising a question by its text, bare or wrapped in a prompt."""

import hashlib
import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from gsmboard.formats.grouping import grouped

# A number with its sign and inner punctuation. Operators between numbers count as inner: 5 + 3 is not 5 - 3.
_NUMBER = re.compile(
    r"([-.\d]"  # A pattern that opens with a set of characters is searched for much faster.
    r"(?:(?<=\d)\d*"
    r"|(?<=-)(?<![\w).-]-)\.?\d+"  # A minus sign, but not a hyphen.
    r"|(?<=\.)(?<![\w.]\.)\d+)"  # The point of .5, but not a full stop.
    r"(?:(?:[.,:]| {0,3}[-+*/] {0,3})\d+)*)"
)
_NOT_KEPT = re.compile(r"[^\w\0]+|_")
_ASCII_NOT_KEPT = bytes(code for code in range(1, 128) if not chr(code).isalnum())
_SIGNS = str.maketrans({"⁄": "/", "−": "-", "–": "-", "×": "*", "÷": "/"})
_DIGIT = re.compile(r"\d")

# Labels under which a prompt adds to its question without changing it.
_HINT = re.compile(r"[\s(\[*#]*+(?:hints?|tips?|clues?|plan)\W{0,2}:", re.IGNORECASE)
_EARLIER_REPLY = re.compile(r"[\s*#]*+(?:[a-z]++ ){0,2}(?:a|answer|solution|response|reasoning)\W{0,2}:", re.IGNORECASE)

_ANCHOR = 16  # Characters at a question's end by which it is looked up inside a prompt.
_SENTENCE = 20  # Characters from which text beside a question may be a sentence of the problem.


@lru_cache(maxsize=16)  # A benchmark's rows repeat their seed.
def question_key(text: str) -> str:
    """The text without case, spacing or punctuation outside numbers. Numbers are fenced, so 5 is not found in 15."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    parts = _NUMBER.split(text.casefold().replace("\0", ""))
    # The even parts are words and the odd parts are numbers. The words are joined so that one pass cleans them all.
    words = _without_punctuation("\0".join(parts[::2]))
    parts[::2] = words.split("\0")
    parts[1::2] = [f"<{number.replace(' ', '')}>" for number in parts[1::2]]
    return "".join(parts)


def _without_punctuation(words: str) -> str:
    """Keep only letters, digits and the separator. For ASCII, deleting bytes is faster than the pattern."""
    if words.isascii():
        return words.encode().translate(None, _ASCII_NOT_KEPT).decode()
    return _NOT_KEPT.sub("", words)


def item_id(key: str, perturbation: str | None = None, seed: str | None = None) -> str:
    """An item's id, the same in every benchmark that holds it. A seed's id depends on its text alone."""
    identity = key if seed is None else f"{key}\0{perturbation}\0{seed}"
    return hashlib.blake2b(identity.encode(), digest_size=6).hexdigest()


_line_key = lru_cache(maxsize=4096)(question_key)  # Worked examples and instructions recur in every prompt.


class Match(NamedTuple):
    key: str
    wrapped: bool


class _Candidate(NamedTuple):
    key: str
    before: str  # What precedes the question on its line.
    after: str  # Everything that follows it, unless that is a hint or an earlier reply.
    asks_again: bool


class Matcher:
    """Finds known questions in the texts that were asked."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = {key for key in keys if key}

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        longest_first = sorted(self._keys, key=len, reverse=True)
        return grouped((key[-_ANCHOR:], key) for key in longest_first if len(key) >= _ANCHOR)

    def match(self, keys_by_text: dict[str, str]) -> dict[str, Match]:
        """The known question in each text of one run: the match that ends last, and among those the longest.

        A question outside the benchmark can hold a known question, as a worked example or as the seed that it extends.
        A prompt's wording recurs around other questions, and a problem's does not, which tells the two apart.
        """
        matches: dict[str, Match] = {}
        candidates: dict[str, _Candidate] = {}
        for text, key in keys_by_text.items():
            if key in self._keys:
                matches[text] = Match(key, wrapped=False)
            elif candidate := self._search(text, key):
                candidates[text] = candidate

        seen_around: dict[str, set[str]] = defaultdict(set)
        for candidate in candidates.values():
            seen_around[candidate.before].add(candidate.key)
            seen_around[candidate.after].add(candidate.key)

        def is_problem_text(text: str) -> bool:
            return len(text) >= _SENTENCE and len(seen_around[text]) == 1 and bool(_DIGIT.search(text))

        alone = len(keys_by_text) == 1
        for text, candidate in candidates.items():
            extended = is_problem_text(candidate.before) or is_problem_text(candidate.after)
            if not extended or (alone and not candidate.asks_again):
                matches[text] = Match(candidate.key, wrapped=True)
        return matches

    def _search(self, text: str, text_key: str) -> _Candidate | None:
        """Find the known question that ends last in the text."""
        endings = self._by_ending
        for end in range(len(text_key), _ANCHOR - 1, -1):
            for key in endings.get(text_key[end - _ANCHOR : end], ()):
                if text_key.endswith(key, 0, end):
                    return _candidate(key, text, text_key, end)
        return None


def _candidate(key: str, text: str, text_key: str, end: int) -> _Candidate:
    """Describe what surrounds a known question, whose key ends at `end` in the key of the text."""
    lines = text.split("\n")
    line_starts = [0, *accumulate(len(_line_key(line)) for line in lines)]
    start = end - len(key)
    first_line = bisect_right(line_starts, start) - 1
    next_line = bisect_right(line_starts, end - 1)
    later = "\n".join(lines[next_line:])
    asks_again = "?" in later
    is_labelled = _HINT.match(later) or (_EARLIER_REPLY.match(later) and not asks_again)
    before = text_key[line_starts[first_line] : start]
    after = text_key[end : line_starts[next_line]] if is_labelled else text_key[end:]
    return _Candidate(key, before, after, asks_again)
