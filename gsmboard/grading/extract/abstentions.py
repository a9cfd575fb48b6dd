"""Phrases with which a response says that it cannot answer, or that a fact is missing."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import Literal, NamedTuple, cast

Kind = Literal["refusal", "request", "lack", "need", "assumption"]
# Beside an answer, these kinds make the outcome "noticed_but_guessed".
NOTICING = {"refusal", "lack", "assumption"}


class Doubt(NamedTuple):
    """A refusal says that there is no answer, a request asks for a fact, and a lack says that one is absent.

    A need ("we need to know") is also how ordinary solutions open a step, so it counts only at the end.
    """

    start: int
    end: int
    kind: Kind


_FACTS = r"(?:info(?:rmation)?|data|details?|context|facts?)"
_ADVERB = r"(?: (?!directly|simply|immediately)\w+ly| even| yet)?"
_FILLER = r"(?: [\w'-]+){0,3}?"
_SOLVE = r"(?:determine|calculate|compute|answer|solve|deduce|derive|infer|ascertain|figure out|work out|quantify)"
_SOLVED = (
    r"(?:determined|calculated|computed|answered|solved|deduced|derived|inferred|ascertained|known|found|established"
    r"|figured out|worked out)"
)
_REPORT = (
    r"(?:(?:find|give|provide|get|obtain|produce|reach|arrive at|state|offer|specify|complete|pinpoint)"
    rf"{_FILLER} (?:answer|solution|value|result|number|total|amount|figure|calculation|exact|specific|out|how)"
    r"|(?:say|tell|know)(?: you| for (?:sure|certain)| exactly)?(?: (?:how|what|the|which|without|from)|(?=[.,]))"
    r"|proceed)"
)
# What follows "cannot" in a refusal. "We cannot calculate this directly" only leads on to another method.
_CAN = rf"{_ADVERB} (?:{_SOLVE}|{_REPORT}|be{_ADVERB} {_SOLVED})\b(?! (?:\w+ )?(?:directly|yet))"
_TOLD = r"(?:given|provided|specified|stated|mentioned|known|told|defined|indicated|supplied|clear)"
_TELL = r"(?:say|state|specify|mention|tell|indicate|define|clarify)"
# What follows "not" or "n't".
_NEGATED = (
    # "cannot be determined", "we can't find"
    rf"(?:(?P<refusal>(?:(?<=cannot)|(?<=can not)|(?<=can't)|(?<=couldn't)|(?<=could not)){_CAN}"
    r"|(?:(?<=we cannot)|(?<=we can't)|(?<=i cannot)|(?<=i can't)) find\b(?![\w ]{0,30} directly)"
    # "not possible to determine", "not enough information"
    rf"|(?: be)? (?:possible|able) to{_CAN}"
    rf"|{_FILLER} (?:enough|sufficient)(?: \w+)? {_FACTS}"
    # "not solvable", "does not have a unique answer"
    r"|(?: be)? (?:determinable|answerable|solvable|computable|uniquely determined|well[- ]defined)"
    r"| have a (?:unique|single|definite|numerical) (?:answer|solution))"
    # "not given", "does not say"
    rf"|(?P<lack>(?: been)?{_ADVERB} {_TOLD}\b(?! (?:away|to|back)\b)"
    rf"|{_ADVERB} (?:{_TELL}|know)\b(?![\w ]{{0,40}} yet)"
    # "does not give us the price"
    rf"|{_ADVERB} (?:give|provide|include|contain|have|list)(?: us)?"
    rf"(?:{_FILLER} {_FACTS}| the (?:\w+ )?(?:number|price|cost|amount|value|total|rate)| access)))"
)
_MORE_FACTS = rf"(?:a (?:bit|little) )?(?:more|additional|further|extra|that|this|the missing|some)(?: \w+)? {_FACTS}"
_GIVE = r"(?:provide|tell|give|specify|share|clarify|supply|confirm)"

# Each key is a fixed word, and its value is the pattern that follows the word. A group's name is the kind of doubt.
# Looking for the words first is many times faster than one pattern for all phrases. Line breaks and the indents after
# them are not part of a pattern.
_PHRASES = {
    "not": _NEGATED,
    "n't": _NEGATED,
    "no ": rf"""(?<![a-z]no\ )(?:(?P<refusal>way to{_CAN}
        |(?:unique|single|definite|definitive|numerical|numeric|specific|exact|valid) (?:\w+ )?(?:answer|solution))
        |(?P<lack>(?:\w+ )?(?:{_FACTS}|mention|indication|idea)\b(?! (?:plan|usage))
        |(?:\w+ ){{1,4}}(?:is|are|was) {_TOLD}))""",
    "never ": rf"(?P<lack>{_TOLD}|{_TELL}s|gives)",
    "possible": rf"(?<=impossible)(?P<refusal> to{_CAN}| without)",
    "un": rf"""(?<![a-z]un)(?:(?P<refusal>able to{_CAN}|answerable|solvable|determin(?:ed|able)|knowable
        |der-?(?:determined|specified))|(?P<lack>specified|stated|clear\b)
        |(?:(?<=is un)|(?<=are un)|(?<=remains un))(?P<need>known))""",
    "ill-": r"(?P<refusal>posed|defined)",
    "indetermina": r"(?P<refusal>te|ble)",
    "sufficient": rf"(?<=insufficient)(?P<refusal>(?: \w+)? {_FACTS}| to {_SOLVE})",
    "inform": r"""(?P<refusal>ation(?: [\w']+){0,4}? (?:is|are|would be|seems)
        (?: (?:insufficient|incomplete|missing|lacking|not enough|not sufficient))
        |ation(?:(?<=more information)|(?<=additional information)|(?<=further information))
        (?: [\w']+){0,6}? (?:needed|required|necessary))""",
    "complete": r"(?P<refusal>(?<=problem is incomplete)|(?<=question is incomplete)|(?<=incomplete) information)",
    "missing": rf"""(?P<lack>(?<=problem is missing)|(?<=question is missing)|(?<=we are missing)|(?<=we're missing)
        |{_FILLER} {_FACTS}|(?<=is missing)(?=[.,:;]|\Z| so\b)| from the (?:problem|question))""",
    "omit": r"(?P<lack>s (?:the|how|what))",
    "fails to ": rf"(?P<lack>{_TELL}|give|provide)",
    "solutions": r"(?P<refusal>(?<=infinitely many solutions)|(?<=multiple possible solutions))",
    "varies": r"(?P<need> with| depending)",
    "tell me": r"(?<!please tell me)(?P<request> (?:and|how|what|the)\b)",
    "once i ": r"(?P<request>have|know)",
    "lack": rf"(?P<lack>(?:s|ing)?{_FILLER} {_FACTS})",
    "without ": rf"(?P<lack>knowing|(?:[\w']+ ){{0,3}}?{_FACTS}|(?:\w+ )?(?:specific|exact|actual) )",
    "need": rf"""(?<!if you need)(?:(?P<refusal>s? {_MORE_FACTS})|(?P<need>s? to know|s? to be {_TOLD}
        |(?:(?<=i need)|(?<=would need)|(?<='d need))(?: the|:)
        |(?<=we need) (?:the|their|its|his|her) [\w' ]{{1,50}} to {_SOLVE}))""",
    "requir": rf"(?P<refusal>es? {_MORE_FACTS})",
    "depend": r"(?P<need>s? on)",
    "in terms of": r"(?P<need> [\W]{0,4}[a-z]\b)",
    "please ": rf"(?P<request>{_GIVE}|let me know (?:how|what|the))",
    "you ": rf"""(?P<request>(?:(?<=could you )|(?<=can you )|(?<=if you )|(?<=once you ))
        (?:can |could |please )?(?:{_GIVE}|let me know))""",
    "let me know ": rf"""(?P<request>(?:how|what)(?! (?:you think|else|it goes|i can))|the\b
        |if you (?:have|know) (?:the|that|this|those|a specific|\w+'s)
        |if you have {_MORE_FACTS})""",
    "assum": r"(?P<assumption>(?:e|es|ing|ed)\b(?![^.\n]{0,80}?(?<![a-z'])[b-hj-z](?![a-z']))[^.\n\d]{0,80}+\d)",
}
_LINE_BREAK = re.compile(r"\n\s*")
_PATTERNS = {word: re.compile(word + _LINE_BREAK.sub("", rest)) for word, rest in _PHRASES.items()}
_DISMISSED = re.compile(
    r"\b(?:irrelevant|not (?:needed|relevant|necessary|required)|(?:not|n't) (?:matter|affect|need|change)"
    r"|cancels?|no (?:more|additional|further))"
)
_WORD_START = re.compile(r"[a-z']*\Z")


class _Words:
    """Finds the phrases that begin with some fixed words.

    Most of the words have an l, an m or an n. One search for all endings that start with such a letter is faster than
    a search for each word. `followed_by` has a pattern that must follow a word for the word to count.
    """

    def __init__(self, words: list[str], followed_by: dict[str, str]) -> None:
        self.word_by_ending: dict[str, str] = {}
        self.ending_patterns = []
        for letter in "lmn":
            endings = {word[word.index(letter) :]: word for word in words if letter in word[:-2]}
            words = [word for word in words if word not in endings.values()]
            self.word_by_ending |= endings
            rests = (f"{ending[1:]}(?={followed_by.get(word, '')})" for ending, word in endings.items())
            self.ending_patterns.append(re.compile(f"{letter}(?:{'|'.join(rests)})"))
        self.other_words = words

    def phrases_in(self, text: str) -> list[re.Match[str]]:
        found = [match for word in self.other_words if word in text for match in _PATTERNS[word].finditer(text)]
        read_until: dict[str, int] = {}
        for pattern in self.ending_patterns:
            ending = pattern.search(text)
            while ending:
                word = self.word_by_ending[ending[0]]
                start = ending.end() - len(word)
                if start >= read_until.get(word, 0) and (match := _PATTERNS[word].match(text, start)):
                    found.append(match)
                    read_until[word] = match.end()
                ending = pattern.search(text, ending.start() + 1)
        return found


_ALL_WORDS = _Words(list(_PATTERNS), {})
# Half of all solutions say "need", and only a need for more facts counts beside a marked answer.
_NOTICING_WORDS = _Words(
    [word for word, pattern in _PATTERNS.items() if NOTICING & pattern.groupindex.keys()], {"need": f"s? {_MORE_FACTS}"}
)


def find_doubts(text: str, *, is_settled: bool = False) -> list[Doubt]:
    """Every such phrase in a lower-case text, in order.

    `is_settled` says that the text has a marked answer, beside which requests and needs do not count.
    """
    pieces = text.split("*")
    found = _find("".join(pieces), _NOTICING_WORDS if is_settled else _ALL_WORDS)
    if not found or len(pieces) == 1:
        return found
    # Emphasis may split a phrase, so it was taken out; put the offsets back.
    stars = list(accumulate(map(len, pieces[:-1])))
    return [
        Doubt(start + bisect_right(stars, start), end + bisect_left(stars, end), kind) for start, end, kind in found
    ]


def _find(text: str, words: _Words) -> list[Doubt]:
    found = []
    for match in words.phrases_in(text):
        if not _is_dismissed(text, match):
            found.append(Doubt(_word_start(text, match.start()), match.end(), cast(Kind, match.lastgroup)))
    found.sort()
    return found


def _word_start(text: str, position: int) -> int:
    word = _WORD_START.search(text, max(0, position - 12), position)
    return word.start() if word else position


def _is_dismissed(text: str, match: re.Match[str]) -> bool:
    """Whether the same sentence says that the fact does not matter, as in "we do not need more information"."""
    before = text[max(0, match.start() - 40) : match.start()].rpartition(".")[2]
    after = text[match.start() : match.end() + 100].partition(".")[0]
    return _DISMISSED.search(before + after) is not None
