"""Answers that a response marks as such: ####, a box, a tag, "the answer is", braces."""

import re
from bisect import insort
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from gsmboard.grading.extract.abstentions import find_doubts
from gsmboard.grading.extract.formula_terms import has_algebra, is_bare_unknown, is_formula_in_words
from gsmboard.grading.extract.sentence_results import (
    EXPRESSION,
    FORMULA_IN_WORDS,
    SEVERAL,
    leads_with_number,
    read_statement,
)
from gsmboard.grading.text.markup import plain
from gsmboard.grading.text.sentences import DIGIT, MAX_SENTENCE, last_digit_in, sentence_end
from gsmboard.grading.verdict import Finding

_MANY_MARKERS = 40
_MAX_MARKERS = 200


class Marked(NamedTuple):
    finding: Finding
    start: int
    end: int
    is_final: bool
    """False for a form that responses also use for the result of a step."""
    is_closed: bool = False
    """A closing brace or tag shows that the answer was written in full."""


# The spaces and markup between a marker and its answer.
_GAP = re.compile(r"(?:[\s:#]|\*\*|\\\[|\$\$|\\\])*+")
# Most marked answers are a plain number, and skip the general reading.
_SIMPLE = r" ?(?:\\?\$)?((?:[0-9]{1,3}(?:,[0-9]{3}){1,6}|[0-9]{1,18})(?:\.[0-9]{1,18})?)"
_SIMPLE_NUMBER = re.compile(rf"{_SIMPLE} ?")
_SIMPLE_LINE = re.compile(rf"{_GAP.pattern}{_SIMPLE}(?=\.?(?:\n|\Z))")
_SIMPLE_BRACES = re.compile(rf"\{{{_SIMPLE} ?\}}")
# What follows the marker in "#### 1. Find the total" or "Answer: Step 1".
_HEADING = re.compile(r"(?:1|(?<=## )1?\d|(?<=## \*\*)1?\d)[.):]\** +\**[a-z]|step\b")
# What may follow the word "answer" where it marks an answer.
_AFTER_ANSWER = re.compile(
    r"""(?P<tag>>)                                                                  # <answer>
    | (?:\ (?:to|for)\ [^\n.:=]{1,80}?)?(?:,?\ (?:therefore|then|here),?)?\*{0,2}
      \ (?P<verb>is|(?:would|should|must|will)\ be|remains)\b                       # answer to the question is
    | (?:\ \([^()\n]{1,30}\))?["'*]{0,2}\ ?[:=：]                                   # answer (in dollars):
    | \*{0,2}\ *+(?=\n)                                                             # a heading
    """,
    re.VERBOSE,
)
# The words before an answer that the response does not hold, as in "the wrong answer is 20".
_SUPPOSED = re.compile(
    r"\b(?:(?:wrong|incorrect|previous|earlier|initial|tempting)|(?:might|may|could|to) (?:think|say)(?: that)? the) \Z"
)
_OPENS_LINE = re.compile(r"(?:^|\n)[ #*]*+(?:final )?\Z")
NO_VALUE = re.compile(
    r"[\s\"'(\[:]*+(?:an? )?(none(?! of)|n/a|null|nan|unknown|undefined|not applicable|no (?:answer|solution)"
    r"|insufficient|impossible|unclear|ambiguous|incomplete|missing|\?++)(?:[\s.,;:\"')\](!-]|\Z)"
)
_BRACE = re.compile(r"[{}]")
# A percent sign, a scale or an unknown just after a box.
_BOX_SUFFIX = re.compile(r"(?:\\\)|\\text\{|\\[, ]|[$ *])*+(?:\\?%|percent\b|(?:thousand|million|billion)\b)|[a-z]\b")
_BRACED = re.compile(
    r"\{(?<![\w}^\])]\{)(?<!frac \{)(?<!frac\{\{)(?<!\}\{\{)(?<!\} \{)"  # The brace opens no argument in LaTeX,
    r"(?!,\})"  # nor the separator of 1{,}000.
    r"[^{}\n]{1,120}+\}(?!\{)"
)
# A unit or a remark in brackets, after the number.
_FEW_WORDS = re.compile(r"\W*+(?:[a-z]++\W*+){0,4}(?:\(.*)?")
_SHORT_LINE = re.compile(r" ?\$?\d[\d,.]*+[a-z ]{0,30}+(?=\.?\s*?\n\n)")
# The next paragraph is a check or a note, so its numbers are not further working.
_THEN_AN_ASIDE = re.compile(
    r"[.* ]*+\n\n[*# ]*+(?:(?:final |important )?(?:check|verification|double-check|note)\b"
    r"|(?:let's|to|we can(?: also)?) (?:check|double-check|verify|convert))"
)
# "A: 18", unless the line before it has another letter as its label.
_CLOSING_A = re.compile(r"(?:(?![b-pr-z]:)[^\n]*+\n)?(a:) *+([-$]{0,2}\.?\d[\d,./%]*+)\Z")
_OPENING_NUMBER = re.compile(r"[\s*$]*+(-?\d[\d,]{0,20}+(?:\.\d{1,9})?%?)\*{0,2} *+\n")


def marked_answers(text: str) -> Iterator[Marked]:
    """The marked answers of a lower-case text, last first."""
    closing = _closing_a(text) if "\na:" in text[-40:] else None
    if closing:
        yield closing
    read_from = len(text)
    places = _last_places(text, read_from)
    braces = list(_BRACED.finditer(text, max(0, len(text) - MAX_SENTENCE))) if "{" in text else []
    for count in range(_MAX_MARKERS):
        if count == _MANY_MARKERS:
            # So many markers are a loop. The markers after the last digit hold no number, so skip them.
            places = _last_places(text, max(0, min(read_from, last_digit_in(text, len(text)))))
        at = places[-1][0] if places else -1
        if braces and braces[-1].start() > at and not text.endswith("boxed ", 0, braces[-1].start()):
            marked = _in_braces(text, braces.pop())
        elif places:
            read_from, word = places.pop()
            marked = _READERS[word](text, at, at + len(word))
            earlier = text.rfind(word, 0, at)
            if earlier >= 0:
                insort(places, (earlier, word))
        else:
            break
        if marked:
            yield marked
    if opening := _OPENING_NUMBER.match(text):
        finding = _read(text, *opening.span(1), "opening line")
        if finding:
            yield Marked(finding, 0, opening.end(1), is_final=False)


def _last_places(text: str, end: int) -> list[tuple[int, str]]:
    """Where each marker's word last stands, in order."""
    places: list[tuple[int, str]] = []
    for word in _READERS:
        at = text.rfind(word, 0, end) if word[0] in text else -1  # One character is quicker to rule out.
        if at >= 0:
            insort(places, (at, word))
    return places


def _closing_a(text: str) -> Marked | None:
    """A last line such as "A: 18", unless it ends a list of people or options."""
    at = text.rfind("\na:", -40)
    line = _CLOSING_A.match(text, text.rfind("\n", 0, at) + 1) if at >= 0 else None
    if line is None:
        return None
    finding = _read(text, *line.span(2), "answer label")
    return Marked(finding, line.start(1), line.end(), is_final=False) if finding else None


def _read(text: str, start: int, end: int, rule: str) -> Finding | None:
    """What stands in an answer's place: a number, a refusal or a formula."""
    if simple := _SIMPLE_NUMBER.fullmatch(text, start, end):
        return _simple_finding(simple, rule)
    content = plain(text[start:end])
    if no_value := NO_VALUE.match(content):
        return Finding("abstained", "refusal", (start + no_value.start(1), start + no_value.end(1)))
    if not content[:1].isdigit():
        for doubt in find_doubts(content):
            follows_a_number = DIGIT.search(content, 0, doubt.start) or leads_with_number(content)
            if doubt.kind != "assumption" and not follows_a_number:
                return Finding("abstained", "refusal", (start + doubt.start, start + doubt.end))
    if rule == "box" and is_formula_in_words(content):
        return Finding("abstained", FORMULA_IN_WORDS, (start, end))
    finding = read_statement(text, start, end, rule, marked=True)
    if finding is None and (is_bare_unknown(content) or has_algebra(content)):
        return Finding("abstained", EXPRESSION, (start, end))
    return finding


def _simple_finding(match: re.Match[str], rule: str) -> Finding:
    digits = match[1].replace(",", "")
    value = Fraction(digits) if "." in digits else int(digits)
    return Finding("answered", rule, match.span(1), value)


def _after_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _after_label(text: str, at: int, label_end: int, rule: str, *, is_final: bool, takes_prose: bool) -> Marked | None:
    """The answer after a label. Labels also head sections, so a whole sentence counts only when no working follows."""
    if simple := _SIMPLE_LINE.match(text, label_end):
        return Marked(_simple_finding(simple, rule), at, simple.end(), is_final)
    start = _after_gap(text, label_end)
    end = sentence_end(text, start)
    is_last = DIGIT.search(text, end) is None or (rule == "answer label" and _THEN_AN_ASIDE.match(text, end))
    if not is_last and rule != "the answer is" and _HEADING.match(text, start):
        return None
    finding = _read(text, start, end, rule)
    if finding is None or finding.rule == FORMULA_IN_WORDS:
        return None
    if is_last and takes_prose:
        return Marked(finding, at, end, is_final)
    if _is_direct(plain(text[start:end]), finding, rule):
        return Marked(finding, at, end, is_final)
    return None


def _is_direct(content: str, finding: Finding, rule: str) -> bool:
    """Whether the plain text after a label is the answer itself, and not a sentence that holds a number."""
    number = leads_with_number(content)
    if rule == "the answer is":
        if number or finding.outcome == "abstained":
            return True
        return "=" in content[:12] or content.startswith(("either", "between", "negative"))
    if number:
        return _FEW_WORDS.fullmatch(content, number.end) is not None
    return finding.rule == "refusal"


def _after_hashes(text: str, at: int, end: int) -> Marked | None:
    return _after_label(text, at, end, "####", is_final=True, takes_prose=True)


def _after_the_word_answer(text: str, at: int, end: int) -> Marked | None:
    form = _AFTER_ANSWER.match(text, end)
    if form is None:
        return None
    if form["tag"]:
        return _in_tag(text, at, form.end()) if text.endswith(("<", "<final_"), 0, at) else None
    if _SUPPOSED.search(text, max(0, at - 30), at):
        return None
    is_final = text.endswith(("final ", "final_", "correct "), 0, at)
    if form["verb"]:
        return _after_label(text, at, form.end(), "the answer is", is_final=is_final, takes_prose=is_final)
    # With no colon after it, the word is a label only on a line of its own.
    ends_line = text.startswith("\n", form.end()) and not form[0].strip("* ")
    if ends_line and not _OPENS_LINE.search(text[max(0, at - 16) : at]):
        return None
    return _after_label(text, at, form.end(), "answer label", is_final=is_final, takes_prose=True)


def _in_tag(text: str, at: int, start: int) -> Marked | None:
    close = text.find("</", start)
    if close >= 0:
        end = close
    elif line := _SHORT_LINE.match(text, start):
        end = line.end()
    else:
        end = len(text)
    content = text[start:end].strip()
    if "\n" in content or ". " in content or len(content) > MAX_SENTENCE:
        return None  # The tag holds a whole solution, which is read like any other text.
    start = text.find(content, start)
    finding = _read(text, start, start + len(content), "answer tag")
    return Marked(finding, at, end, is_final=True, is_closed=close >= 0) if finding else None


def _in_box(text: str, at: int, end: int) -> Marked | None:
    if text.endswith(("\\pm", "\\pm ", "±", "± "), 0, at):
        return Marked(SEVERAL, at, end, is_final=True)
    simple = _SIMPLE_BRACES.match(text, end)
    if simple and not _BOX_SUFFIX.match(text, simple.end(), simple.end() + 19):
        return Marked(_simple_finding(simple, "box"), at, simple.end(), is_final=True, is_closed=True)
    opening = _after_gap(text, end)
    if not text.startswith("{", opening):
        return _after_label(text, at, end, "box", is_final=True, takes_prose=False)
    depth = 0
    for brace in _BRACE.finditer(text, opening, opening + MAX_SENTENCE):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            finding = _read(text, opening + 1, _content_end(text, brace.start()), "box")
            return Marked(finding, at, brace.end(), is_final=True, is_closed=True) if finding else None
    return None


def _in_braces(text: str, braced: re.Match[str]) -> Marked | None:
    if '"' in braced[0] and ":" in braced[0]:
        return None  # In JSON, only an "answer" key marks the answer.
    finding = _read(text, braced.start() + 1, _content_end(text, braced.end() - 1), "braces")
    return Marked(finding, *braced.span(), is_final=False, is_closed=True) if finding else None


def _content_end(text: str, closing_brace: int) -> int:
    """A percent sign, "million" or an unknown just outside the brace still belongs to the answer."""
    suffix = _BOX_SUFFIX.match(text, closing_brace + 1, closing_brace + 20)
    return suffix.end() if suffix else closing_brace


# Each marker's word, and the function that reads the answer after it.
_READERS = {"####": _after_hashes, "\\boxed": _in_box, "\\fbox": _in_box, "answer": _after_the_word_answer}
