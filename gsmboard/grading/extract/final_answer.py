"""Find what a response commits to, by calling the other modules in order. Nothing here sees the gold.

The steps are: find the answering part, look for a program, take the last marked answer that stands, and failing that
read the last sentences.
"""

import re

from gsmboard.grading.extract.abstentions import NOTICING, find_doubts
from gsmboard.grading.extract.after_a_program import may_state_a_result, states_the_result
from gsmboard.grading.extract.answering_part import block_before, find_answering_part
from gsmboard.grading.extract.cut_offs import is_looping
from gsmboard.grading.extract.formula_terms import trailing_unknown
from gsmboard.grading.extract.loops import answer_before_loop
from gsmboard.grading.extract.marked_answers import Marked, marked_answers
from gsmboard.grading.extract.program_text import Program, find_program
from gsmboard.grading.extract.reasoning_blocks import first_block_close
from gsmboard.grading.extract.retractions import RETRACTED, is_abandoned
from gsmboard.grading.extract.revisions import CLOSING_MARKUP, LOOPING, settle
from gsmboard.grading.extract.sentence_results import EXPRESSION, SEVERAL, last_result_before
from gsmboard.grading.extract.unmarked_answers import CONCLUDES, CUT_OFF, read_conclusion
from gsmboard.grading.text.decoding import readable
from gsmboard.grading.text.sentences import last_digit_in, sentence_start, sentences_backwards
from gsmboard.grading.verdict import Finding, no_answer

_EMPTY = no_answer("empty")
_LONG = 2000
_ONLY_TAGS = re.compile(r"(?:[\s.]++|</?[a-z_|]{1,20}>)*+")
# A line such as "**Final answer:**", just above a sentence.
_LABEL_ABOVE = re.compile(r"(?<=\n)[ *#]*+(?:the )?(?:final )?answer(?: is)?[:*]*+\s*+(?:(?:\$\$|\\\[)\s*+)?\Z")
# A closing sentence gives its answer outright, with at most a unit after it.
_CLOSING_SENTENCE = re.compile(
    # "So the final answer is 18."
    r"[\s*#]*+(?:(?:therefore|thus|hence|so),? )?\**(?:the |my )?(?:final |correct )?answer(?: is\b|\W{0,3}:).{1,80}"
    # "She makes \boxed{18} dollars."
    r"|.{0,200}\\boxed\{.{1,80}\}\D{0,40}"
    # "#### 18", "<answer>18</answer>"
    r"|[\s*]*+(?:#### ?\S|<answer>).{0,60}",
    re.DOTALL,
)
_IS_FINAL = re.compile(r"final|\\boxed|####|<answer>")
_STILL_THINKING = re.compile(
    r"\?|\.\.\.|[,:]\Z|\b(?:maybe|perhaps|probably|likely|possibly|might|wait|hmm+|but|if|unless|let me|let's|check"
    r"|so far|try|suppose|first)\b"
)
# A write-up's own heading or bold label for its answer. Reasoning that is still going on has neither.
_ANSWER_SECTION = re.compile(
    r"\n *+(?:#{1,6}[^\w\n]{0,8}+|\*\*)(?:final )?answer\b[:* ]*+(?:\s*+(?:\$\$|\\\[))?\s*+[^\n?]{1,200}+"
    r"(?:\s*+(?:\$\$|\\\]))?\s*+\Z"
)
# The text ends on "####" or "the answer is", with nothing after the marker.
_EMPTY_MARKER = re.compile(r"(?<=[\d.)$*])\s++(?:####|(?:the )?(?:final )?answer(?: is)?:?(?: \$)?)\Z")


def extract(response: str, *, hit_token_limit: bool = False) -> Finding | Program:
    """The response's final answer, or its program when it has no answer outside the code."""
    # Reasoning may be most of a response, and counts only if no answer follows it.
    if len(response) > _LONG and (close := first_block_close(response)):
        found = _extract(response[close:], hit_token_limit)
        if isinstance(found, Program):
            return found.shifted(close)
        if found.span:
            return _shifted(found, close)
    return _extract(response, hit_token_limit)


def _extract(response: str, hit_token_limit: bool) -> Finding | Program:
    response = readable(response)
    lower = response.lower() if response.isascii() else response.replace("’", "'").lower()
    part = find_answering_part(lower)
    if part is None:
        return _answer_in_open_reasoning(lower, hit_token_limit) or no_answer("unclosed reasoning")
    start, end = part
    text = lower[start:end].rstrip()
    was_cut = hit_token_limit and end == len(lower)
    if not text or (start and _ONLY_TAGS.fullmatch(text)):
        if was_cut and response.strip():
            return CUT_OFF
        return _read_reasoning(lower, start) if start else _EMPTY
    program = find_program(response[start : start + len(text)])
    if program is None:
        finding = _read_text(text, was_cut, ends_here=start + len(text) == len(lower))
        # The work was done, and only the line that would repeat its result is unfinished.
        if finding is CUT_OFF and not was_cut:
            marker = _EMPTY_MARKER.search(text, max(0, len(text) - 40))
            if marker:
                finding = _firm_answer(text[: marker.start()]) or finding
        return _shifted(finding, start)
    if finding_in_prose := _read_prose_around(program, text, was_cut):
        return _shifted(finding_in_prose, start)
    if was_cut and program.span[1] >= len(text) and not text.endswith("```"):
        return CUT_OFF
    return program.shifted(start)


def _read_prose_around(program: Program, text: str, was_cut: bool) -> Finding | None:
    """The answer that the text states outside its code. Returns None if the program has to be run."""
    prose = program.blank_out(text)
    if not may_state_a_result(prose, program) and not next(marked_answers(prose), None):
        return None
    blanks = len(prose) - len(prose.lstrip(" "))
    finding = _shifted(_read_text(prose[blanks:].rstrip(), was_cut, ends_here=False), blanks)
    if finding is SEVERAL and next(marked_answers(prose), None):
        return finding
    if finding.span and states_the_result(finding, prose, program):
        return finding
    return None


def _shifted(finding: Finding, offset: int) -> Finding:
    if offset and finding.span:
        start, end = finding.span
        return finding._replace(span=(start + offset, end + offset))
    return finding


def _read_reasoning(lower: str, part_start: int) -> Finding:
    """With nothing after a closed block, an answer that the block marks or concludes on is the response's."""
    start, end = block_before(lower, part_start)
    text = lower[start:end].rstrip()
    finding = _firm_answer(text)
    return _shifted(finding, start) if finding else _EMPTY


def _firm_answer(text: str) -> Finding | None:
    """An answer that is marked, is in a concluding sentence, or is the result of an equation."""
    finding = _read_text(text, False, ends_here=False) if text else _EMPTY
    if finding.span is None:
        return None
    opening = sentence_start(text, finding.span[0])
    is_firm = finding.rule != "last sentence" or CONCLUDES.match(text, opening) or "=" in text[opening:]
    if is_firm:
        return finding
    repeats_last_result = finding.value is not None and finding.value == last_result_before(text, opening)
    return finding if repeats_last_result else None


def _answer_in_open_reasoning(lower: str, was_cut: bool) -> Finding | None:
    """The marked answer on which an unclosed reasoning block ends.

    A harness may force such an answer when the reasoning is over its budget, or a model may forget the closing tag.
    """
    if "final answer" in lower[-200:] and is_looping(lower):
        return answer_before_loop(lower, [])
    if was_cut:
        return None
    if section := _ANSWER_SECTION.search(lower, max(0, len(lower) - 400)):
        start, closing = section.start(), section[0].rstrip()
    else:
        start, closing = _closing_sentence(lower)
        if not _CLOSING_SENTENCE.fullmatch(closing) or _STILL_THINKING.search(closing):
            return None
        # Reasoning often says "the answer is 42" and goes on, so those words need a line of their own after the work.
        has_own_line = lower.endswith("\n", 0, start) and last_digit_in(lower, start) >= 0
        if not has_own_line and not _IS_FINAL.search(closing):
            return None
    finding = _read_text(closing, False, ends_here=False) if start else _EMPTY
    return _shifted(finding, start) if finding.span else None


def _closing_sentence(lower: str) -> tuple[int, str]:
    """The start and text of the last sentence, with any answer label on the line before it."""
    start, end = next(sentences_backwards(lower), (0, 0))
    if lower.startswith("i hope", start) and start:
        start, end = next(sentences_backwards(lower[:start]), (0, 0))
    start = sentence_start(lower, start)  # This takes in any #### that was taken for a bullet.
    if label := _LABEL_ABOVE.search(lower, max(0, start - 60), start):
        start = label.start()
    return start, lower[start:end].rstrip()


def _answer_after_abandoned(abandoned: Marked, text: str, was_cut: bool) -> Finding:
    """The result that was worked out between an abandoned answer and the empty box that closes the text."""
    working = text[abandoned.end : sentence_start(text, text.rfind("box"))].rstrip()
    finding = _firm_answer(working) if not was_cut else None
    if finding is None or finding.value is None or finding.value == abandoned.finding.value:
        return RETRACTED
    return _shifted(finding, abandoned.end)


def _read_text(text: str, was_cut: bool, *, ends_here: bool) -> Finding:
    """Read lower-case prose. `ends_here` says that the response ends where this text does."""
    answers = marked_answers(text)
    last = next(answers, None)
    # The limit may have fallen inside the number.
    while last and was_cut and ends_here and _is_open_at_the_end(last, text):
        last = next(answers, None)
    finding = None
    if last and len(text) - last.end > CLOSING_MARKUP and is_abandoned(text, last.start, last.end, last.finding.value):
        return _answer_after_abandoned(last, text, was_cut)
    if last:
        doubts = find_doubts(text, is_settled=last.is_final or len(text) - last.end <= CLOSING_MARKUP)
        finding = settle(last, answers, text, doubts, was_cut)
    if finding is None:
        doubts = find_doubts(text)
        if is_looping(text):
            finding = LOOPING
        elif was_cut:
            finding = CUT_OFF
        else:
            finding = read_conclusion(text, doubts)
    if finding.outcome == "no_answer" and finding is not SEVERAL:
        finding = answer_before_loop(text, doubts) or finding
    if finding.outcome != "answered" or finding.span is None:
        return finding
    if end := trailing_unknown(text, finding.span[1], doubts):
        return Finding("abstained", EXPRESSION, (finding.span[0], end))
    if doubts and any(doubt.kind in NOTICING for doubt in doubts):
        return finding._replace(outcome="noticed_but_guessed")
    return finding


def _is_open_at_the_end(marked: Marked, text: str) -> bool:
    span = marked.finding.span
    return not marked.is_closed and span is not None and span[1] == len(text)
