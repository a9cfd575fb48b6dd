"""Whether a marked answer stands, given the answers before it and the text after it."""

import re
from collections.abc import Iterator

from gsmboard.grading.extract.abstentions import Doubt
from gsmboard.grading.extract.cut_offs import is_looping
from gsmboard.grading.extract.marked_answers import Marked
from gsmboard.grading.extract.retractions import MAX_TAIL, NO_ANSWER_IN_BOX, RECONSIDERS, RETRACTS
from gsmboard.grading.extract.sentence_results import SEVERAL, agree
from gsmboard.grading.extract.unmarked_answers import ASIDE, CONCLUDES, CONDITIONAL, ILLUSTRATES, abstention
from gsmboard.grading.numbers.numerals import canonical, numerals
from gsmboard.grading.text.markup import plain
from gsmboard.grading.text.sentences import DIGIT, sentence_end, sentence_start
from gsmboard.grading.verdict import Finding, no_answer

LOOPING = no_answer("looping")
_CONFIRMS = re.compile(r"\b(?:check|verif|confirm|match|consistent|indeed|yes|as expected|(?:is|'s) (?:correct|right))")
# What stands between two answers that are offered together, such as " apples, or maybe ".
_JOINS_ANSWERS = re.compile(r"(?: *+[a-z]++){0,2}?(?: if [^.\n]{1,80}?)?[\s,;]*+(?:or(?: \w+)?|and)[\s$]*+|[ ,;]*+")
_OFFERS_ANOTHER = re.compile(r"\W*+(?:or|alternatively|another possible)\b")
# The text after the answer is only another number, as in "or maybe 20".
_ADDS_A_NUMBER = re.compile(
    r"[\s.,$*)\\]*+(?:or|alternatively)\b[a-z ,]{0,30}+[$*]*+(\d[\d.,/]{0,20}+%?)[ .*$]*+[?!]?\Z"
)
_KEEPS_THE_GUESS = re.compile(r"assum|guess|estimat|\bsure\b|certain|\bif you\b")
# Up to this many characters after an answer are taken for closing markup, and not for more text.
CLOSING_MARKUP = 5


def settle(last: Marked, earlier: Iterator[Marked], text: str, doubts: list[Doubt], was_cut: bool) -> Finding | None:
    """The last marked answer, unless its neighbours overrule it. None leaves the decision to the last sentence."""
    rival = next(earlier, None)
    # "The answer is \boxed{18}" is two markers on one answer.
    while rival and rival.end > last.start:
        if rival.finding is SEVERAL:
            return SEVERAL
        last = last._replace(start=rival.start, is_final=last.is_final or rival.is_final)
        rival = next(earlier, None)
    if rival and rival.finding.value != last.finding.value and not agree(rival.finding, last.finding):
        if is_looping(text):
            return LOOPING
        if chosen := _choose_between(rival, last, text):
            return chosen
    tail = text[last.end : last.end + MAX_TAIL]
    if doubts and not RETRACTS.search(tail):
        refusal = _closing_refusal(last, text, doubts)
        if refusal:
            return abstention(refusal)
    if len(tail) > CLOSING_MARKUP:
        if text.count(text[last.start : last.end]) > 2 and is_looping(text) and RECONSIDERS.search(text[-MAX_TAIL:]):
            return LOOPING
        other = _ADDS_A_NUMBER.match(tail)
        if other and not agree(next(numerals(other[1])), last.finding):
            return SEVERAL
        if _is_withdrawn(last, tail, text, was_cut):
            return None
    return last.finding


def _choose_between(rival: Marked, last: Marked, text: str) -> Finding | None:
    """Decide between two marked answers that differ. Returns None if the later answer corrects the earlier."""
    if rival.finding.value is None or last.finding.value is None:
        return None
    # A response may stop inside a box that repeats its answer.
    is_unfinished = NO_ANSWER_IN_BOX.search(text, last.start) is not None and not last.is_closed
    if is_unfinished and canonical(rival.finding.value).startswith(canonical(last.finding.value)):
        return rival.finding
    if _JOINS_ANSWERS.fullmatch(plain(text[rival.end : last.start][:200])):
        return SEVERAL
    start = max(rival.end, sentence_start(text, last.start))
    if RETRACTS.search(text, rival.end, min(last.start, rival.end + MAX_TAIL)):
        return None
    if _OFFERS_ANOTHER.match(text, start):
        return SEVERAL
    is_conditional = CONDITIONAL.match(text, start)
    if is_conditional and CONDITIONAL.match(text, sentence_start(text, rival.start)):
        return SEVERAL
    if (is_conditional or ASIDE.match(text, start)) and (rival.is_final or not last.is_final):
        return rival.finding
    return None


def _is_withdrawn(last: Marked, tail: str, text: str, was_cut: bool) -> bool:
    """Whether the response takes the answer back, or works on past it to another."""
    if retraction := RETRACTS.search(tail):
        # "Saying 20 is wrong" rejects another number, and offers nothing new.
        return bool(DIGIT.search(tail, retraction.end())) or not DIGIT.search(tail)
    if not DIGIT.search(tail) or _CONFIRMS.search(tail):
        return False
    if last.finding.outcome == "abstained":
        return "assum" in tail or "guess" in tail
    if was_cut:
        return False
    closing = sentence_start(text, len(text) - 1)
    if closing <= last.end or not DIGIT.search(text, closing):
        return False
    if RECONSIDERS.search(tail):
        return not CONDITIONAL.match(text, closing)
    if last.is_final or not CONCLUDES.match(text, closing):
        return False
    # The marked number was a step's result if more working follows, unless the response opens with that number.
    works_on = "=" in tail or "however" in tail
    return works_on and sentence_start(text, last.start) > 0


def _closing_refusal(last: Marked, text: str, doubts: list[Doubt]) -> Doubt | None:
    """A refusal that follows the answer and is the response's last word, or a request that follows a mere example."""
    first, final = doubts[0], doubts[-1]
    still_asks = final.kind in ("request", "need") and final.start > last.end and not last.is_final
    if still_asks and ILLUSTRATES.search(text, max(first.end, last.start - MAX_TAIL), last.start):
        return final
    refusal = next((doubt for doubt in reversed(doubts) if doubt.kind == "refusal"), None)
    answer_end = last.finding.span[1] if last.finding.span else last.end
    if refusal is None or refusal.start < answer_end or last.finding.outcome == "abstained":
        return None
    start, end = sentence_start(text, refusal.start), sentence_end(text, refusal.end)
    is_caveat = ASIDE.match(text, start) or CONDITIONAL.match(text, start) or _KEEPS_THE_GUESS.search(text, start, end)
    return None if is_caveat or DIGIT.search(text, end) else refusal
