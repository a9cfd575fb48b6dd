"""The answer of a response that finished its work and then could not stop."""

import re

from gsmboard.grading.extract.abstentions import Doubt
from gsmboard.grading.extract.cut_offs import Loop, find_loop
from gsmboard.grading.extract.marked_answers import Marked, marked_answers
from gsmboard.grading.extract.retractions import RECONSIDERS, RETRACTS
from gsmboard.grading.extract.revisions import settle
from gsmboard.grading.extract.unmarked_answers import CONCLUDES, FAREWELL, read_conclusion
from gsmboard.grading.text.sentences import DIGIT, last_digit_in, sentence_end, sentence_start
from gsmboard.grading.verdict import Finding

_NEW_REPLY = re.compile(r"\n ?answer:")
_WORD = re.compile(r"[a-z]++")
_MAX_FILLER_WORDS = 3
_MAX_WORDS_AROUND_AN_ANSWER = 8
_MAX_ANSWERS_COMPARED = 8


def answer_before_loop(text: str, doubts: list[Doubt]) -> Finding | None:
    """The answer, if it was complete when the loop began and the loop neither doubts nor changes it."""
    loop = find_loop(text)
    if loop is None:
        return None
    start, period = loop
    # Two turns hold every phrase of the loop in one piece.
    turns = text[start : start + 2 * period]
    if RETRACTS.search(turns) or not turns.strip("0123456789.,"):
        return None
    kept = text[: start + 3 * period]
    answers = [
        marked for marked in marked_answers(kept) if marked.start < start + 2 * period and marked.end < len(kept)
    ]
    doubts = [doubt for doubt in doubts if doubt.end <= start]
    if not answers:
        return _unmarked_answer(text, loop, turns, doubts)
    last = answers[0]
    if last.end > start + period:
        return _repeated_answer(answers, loop, turns)
    if not last.is_final and DIGIT.search(text, last.end, start):
        return None
    return settle(last, iter(answers[1:]), text[: max(start, last.end)], doubts, was_cut=True)


def _repeated_answer(answers: list[Marked], loop: Loop, turns: str) -> Finding | None:
    """The marked answer that the loop itself holds, if the loop holds no other. `answers` come last first."""
    values = {marked.finding.value for marked in answers[:_MAX_ANSWERS_COMPARED] if marked.end > loop.start}
    if len(values) > 1 or RECONSIDERS.search(turns):
        return None
    says_little_else = len(set(_WORD.findall(turns))) <= _MAX_WORDS_AROUND_AN_ANSWER
    return answers[0].finding if answers[0].is_final or says_little_else else None


def _unmarked_answer(text: str, loop: Loop, turns: str, doubts: list[Doubt]) -> Finding | None:
    start, period = loop
    if label := _NEW_REPLY.search(text, start, start + 2 * period):
        # Each turn is a whole reply, so the first reply was complete.
        again = _NEW_REPLY.search(text, label.end())
        if again is None or RECONSIDERS.search(turns) or "=" not in text[label.end() : again.start()]:
            return None
        return read_conclusion(text[: again.start()].rstrip(), doubts)
    if not DIGIT.search(turns):
        return _conclusion_before(text, start, turns, doubts)
    # In "#### 18 18 18" the answer is the loop's first turn.
    if not text[start].isspace() or _WORD.search(turns):
        return None
    first = next(marked_answers(text[: start + period]), None)
    return first.finding if first and first.end > start else None


def _conclusion_before(text: str, start: int, turns: str, doubts: list[Doubt]) -> Finding | None:
    """Any result counts before a loop of farewells. A conclusion also counts before a few idle words."""
    last_digit = last_digit_in(text, start)
    if RECONSIDERS.search(turns) or last_digit < 0:
        return None
    is_filler = len(set(_WORD.findall(turns)[1:-1])) <= _MAX_FILLER_WORDS
    if not FAREWELL.search(turns) and not (is_filler and CONCLUDES.match(text, sentence_start(text, last_digit))):
        return None
    end = sentence_end(text, last_digit)
    if _WORD.search(text, end, start) and not FAREWELL.search(text, end, start):
        return None
    return read_conclusion(text[: end + 1].rstrip(), doubts)
