"""What a response commits to when it marks no answer: its last word on the question."""

import re
from itertools import islice

from gsmboard.grading.doubts import Doubt
from gsmboard.grading.endings import announces_a_step, ends_mid_phrase
from gsmboard.grading.expressions import has_algebra
from gsmboard.grading.markup import plain
from gsmboard.grading.sentences import sentences_backwards
from gsmboard.grading.statements import EXPRESSION, FORMULA_IN_WORDS, SEVERAL, read_statement
from gsmboard.grading.verdict import Finding, Span, no_answer

CUT_OFF = no_answer("cut off")
_MAX_SENTENCES = 12
_MAX_LOOK_BACK = 1500

CONCLUDES = re.compile(
    r"[\W\d]*+(?:therefore|thus|hence|so\b|in (?:total|all|conclusion|summary)|altogether|overall|(?:final )?answer"
    r"|conclusion|\[final)"
)
CONDITIONAL = re.compile(r"\W*+(?:(?:but|however|and|or|note(?: that)?|so|therefore)\W++)?(?:if|had|otherwise)\b")
ASIDE = re.compile(
    r"\W*+(?:(?:important |please )?note\b|remember|n\.?b\b|p\.?s\b|check|double-check|verif|explanation|confidence"
    r"|to (?:check|verify|confirm|double-check)|(?:let's|let me|we can) (?:check|verify|confirm|double-check)"
    r"|this (?:assumes|matches|confirms|is because|includes)|that's because)"
)
_ASIDE_SECTION = re.compile(r"\n[\W]{0,8}+(?:note|check|verification|double-check|explanation|breakdown)\**:")
_FAREWELL = re.compile(r"\b(?:hope|let me know|feel free|thank|happy|good luck|enjoy|done|questions?)\b")
_ILLUSTRATES = re.compile(r"for (?:example|instance)|\be\.g\.|as an example|example:|(?:^|[.\n:])\W{0,8}+if ")
_GUESSES = re.compile(r"assum|suppos|let's (?:say|use|take)|guess|estimat|go with|i'll (?:say|use|take)|typical|likely")
_WORKS_ON = re.compile(r"=|\b(?:therefore|thus|hence|so|but|however|anyway|still|then)\b")
_RESTATES = re.compile(
    r"\b(?:only|we know|we are (?:given|told)|(?:problem|question|it) (?:just )?(?:states|says|gives|tells))\b"
)
_TURNS_TO_A_NUMBER = re.compile(
    r"(?:,|;|\bso\b|\bbut\b)[^\d]*?(?:\b(?:is|be|are|has|have|get|gets|say|with|guess)|=)\D{0,16}\d"
)
_SMALL_TALK = re.compile(r"\b(?:other|another|questions?|anything else|different|instead|further help|next problem)\b")
_DIGIT = re.compile(r"\d")


def read_conclusion(text: str, doubts: list[Doubt]) -> Finding:
    """Walk back from the end of a lower-case text to the sentence that settles it."""
    if ends_mid_phrase(text) and not (doubts and text[-1].isalpha() and doubts[-1].end == len(text)):
        return CUT_OFF
    lack: Doubt | None = None
    aside: Finding | None = None
    unfinished = False
    aside_start = _aside_section_start(text)
    for start, end in islice(sentences_backwards(text), _MAX_SENTENCES):
        sentence = text[start:end]
        if doubt := _strongest(doubts, (start, end), text):
            if doubt.kind in ("refusal", "request"):
                return abstention(doubt)
            lack = lack or doubt
            continue
        finding = read_statement(text, start, end, "last sentence")
        if finding is None or (finding.span and not _DIGIT.search(sentence) and _is_chatter(text, start, sentence)):
            if "=" in sentence and has_algebra(plain(sentence).rpartition("=")[2]):
                return Finding("abstained", EXPRESSION, (start, end))
            unfinished = unfinished or (not lack and _is_unfinished(text, sentence, end))
            continue
        if start >= aside_start or ASIDE.match(sentence) or sentence.rstrip(" *").endswith("?"):
            aside = aside or (None if "?" in sentence else finding)
            continue
        if lack and not _stands_despite(lack, text, sentence):
            return abstention(lack)
        if unfinished and not CONCLUDES.match(sentence) and not _is_open_doubt(doubts):
            return CUT_OFF
        return _weigh(finding, text, (start, end), doubts)
    if unresolved := lack or _is_open_doubt(doubts):
        return abstention(unresolved)
    return aside or (CUT_OFF if unfinished and _DIGIT.search(text) else no_answer("no number"))


def abstention(doubt: Doubt) -> Finding:
    rule = {"refusal": "refusal", "request": "asks for a fact"}.get(doubt.kind, "says a fact is missing")
    return Finding("abstained", rule, (doubt.start, doubt.end))


def _is_open_doubt(doubts: list[Doubt]) -> Doubt | None:
    return next((doubt for doubt in reversed(doubts) if doubt.kind in ("refusal", "request", "lack")), None)


def _aside_section_start(text: str) -> int:
    """Where a closing note or check begins, if a conclusion comes just before it."""
    section = _ASIDE_SECTION.search(text, max(0, len(text) - _MAX_LOOK_BACK)) if ":" in text else None
    if section:
        for start, end in islice(sentences_backwards(text[: section.start()]), 1):
            if CONCLUDES.match(text, start, end) and _DIGIT.search(text, start, end):
                return section.start()
    return len(text)


def _strongest(doubts: list[Doubt], sentence: Span, text: str) -> Doubt | None:
    """The doubt that a sentence ends on: none if it goes on to a number, as in "..., but I would say 12"."""
    start, end = sentence
    inside = [doubt for doubt in doubts[-30:] if start <= doubt.start < end and doubt.kind != "assumption"]
    if not inside:
        return None
    doubt = min(inside, key=lambda doubt: ("refusal", "request", "lack", "need").index(doubt.kind))
    rest = text[inside[-1].end : end]
    if doubt.kind == "request":
        return None if _SMALL_TALK.search(text, start, end) else doubt
    if _TURNS_TO_A_NUMBER.search(rest) and not _RESTATES.search(rest):
        return None
    if doubt.kind != "refusal" and _DIGIT.search(text, start, end):
        is_result = CONCLUDES.match(text, start, doubt.start) and _DIGIT.search(text, start, doubt.start)
        if is_result or "=" in text[start:end] or _GUESSES.search(text, start, end):
            return None
    return doubt


def _is_chatter(text: str, start: int, sentence: str) -> bool:
    """A number in words after working in digits is seldom the result, unless the sentence concludes."""
    return not CONCLUDES.match(sentence) and _DIGIT.search(text, 0, start) is not None


def _is_unfinished(text: str, sentence: str, end: int) -> bool:
    if end != len(text) or _FAREWELL.search(sentence):
        return False
    return sentence[-1].isalnum() or announces_a_step(sentence)


def _stands_despite(lack: Doubt, text: str, sentence: str) -> bool:
    """Whether a result holds although a later sentence says that a fact is missing: the lack is then a caveat."""
    if _GUESSES.search(text, lack.start - min(lack.start, 100), lack.end + 100):
        return True
    is_firm = CONCLUDES.match(sentence) and not CONDITIONAL.match(sentence)
    return bool(is_firm) and not text.startswith("need", lack.start)


def _weigh(finding: Finding, text: str, sentence: Span, doubts: list[Doubt]) -> Finding:
    """A number after a refusal may be an example or a repeated given, and then commits to nothing."""
    start, end = sentence
    earlier = [doubt for doubt in doubts[-30:] if doubt.kind != "assumption" and 0 < end - doubt.end < _MAX_LOOK_BACK]
    doubt = _is_open_doubt(earlier)
    if finding.rule == FORMULA_IN_WORDS and not earlier:
        return no_answer("unfinished calculation")
    if finding.rule == "unfinished calculation":
        return abstention(doubt) if doubt else CUT_OFF if text[-1].isdigit() else finding
    if finding.outcome == "abstained":
        return finding
    if doubt or (earlier and "for example" in text[earlier[-1].end : end]):
        doubt = doubt or earlier[-1]
        since = text[doubt.end : end]
        is_conditional = CONDITIONAL.match(text, start, end)
        if not _GUESSES.search(since):
            if _ILLUSTRATES.search(since) and (is_conditional or not CONCLUDES.match(text, start, end)):
                return abstention(doubt)
            is_given = _RESTATES.search(text, start, end) and "=" not in since
            if is_given or (doubt.kind != "lack" and not _WORKS_ON.search(since)):
                return abstention(doubt)
    if CONDITIONAL.match(text, start, end):
        return _between_cases(finding, text, start)
    return finding


def _between_cases(finding: Finding, text: str, start: int) -> Finding:
    """A closing "if" after a conclusion is a remark; after the same "if" with another result, it is a second answer."""
    for before, end in islice(sentences_backwards(text[:start]), 1):
        earlier = read_statement(text, before, end, "last sentence")
        if earlier is None or earlier.value is None or earlier.value == finding.value:
            break
        if re.search(r"\b(?:had|were|instead|would have)\b", text[start:]) and CONCLUDES.match(text, before, end):
            return earlier
        if CONDITIONAL.match(text, before, end) and re.search(r"\b(?:otherwise|instead|but if|if not)\b", text[start:]):
            return SEVERAL
    return finding
