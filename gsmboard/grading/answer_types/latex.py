"""Answers that are expressions, sets or intervals. They are found here, and compared by Math-Verify."""

import re

from gsmboard.grading.compare import symbolic
from gsmboard.grading.compare.number import canonical_gold, compare, read_gold, within_tolerance
from gsmboard.grading.extract import marked_text
from gsmboard.grading.extract.unmarked_answers import DECLINING_RULES
from gsmboard.grading.numbers.numerals import canonical
from gsmboard.grading.text.decoding import readable
from gsmboard.grading.text.sentences import sentence_end, sentence_start
from gsmboard.grading.verdict import TIMED_OUT, Finding, Span, Verdict

# A formula between delimiters. The group that matched holds the formula.
_MATH = re.compile(
    r"\$\$([^$]{1,600}+)\$\$"
    r"|(?<!\\)\$((?:[^$\\\n]|\\.){1,600}+)\$(?!\d)"  # Not the text between two prices.
    r"|\\\((.{1,600}?)\\\)"
    r"|\\\[(.{1,600}?)\\\]",
    re.DOTALL,
)
_JOINS_MATH = re.compile(r"\s*+,?\s*+(?:and|or)?\s*+")
# A word that is no LaTeX command and no function's name.
_PROSE = re.compile(r"(?<![\\a-zA-Z{])(?!sqrt|sin|cos|tan|log|exp|inf|pi\b|and\b|or\b)(?:[a-zA-Z]{3}|is\b|of\b|to\b)")
# Sizes, spaces and dollar signs, which do not change a formula's meaning.
_SAME_MEANING = re.compile(r"\\(?:left|right|displaystyle)\b|(?<!\\)\\[,;:! ]|(?<=\\)[dt](?=frac)|\s+|(?<!\\)\$")
# An answer that is one word or one option's letter, whose case does not matter.
_WORDS = re.compile(r"\\(?:text|textbf|mathrm|mbox)\{\(?([a-zA-Z]+)\)?\}|\(?([a-zA-Z]{3,}|[A-J])\)?")
_PLAIN_NUMBER = re.compile(r"(?:\\[dt]?frac|\\\$|\\[%!,]|[-\d\s.,/{}%$])++")


def gold_in(text: str) -> str:
    """A gold without the worked solution, the box or the dollar signs around it."""
    if boxed := marked_text.boxes(text, 0, len(text)):
        return text[boxed[-1].start : boxed[-1].end].strip()
    text = text.strip()
    if math := _MATH.fullmatch(text):
        start, end = _formula_span(math)
        return text[start:end].strip()
    return text


def grade(response: str, gold: str, as_number: Verdict, was_cut: bool, tolerance: str | None = None) -> Verdict:
    """`as_number` is the verdict of the rules for numbers, which read prose, programs and abstentions."""
    symbolic.require()
    text = readable(response)
    if found := extract(text, as_number, was_cut):
        spans, rule = found
        said = ", ".join(dict.fromkeys(text[start:end].strip() for start, end in spans))
        verdict = Verdict(False, _plain_number(said) or _tidy(said), "answered", (spans[0][0], spans[-1][1]), rule)
        return _compared(verdict, said, gold, tolerance)
    if as_number.answer is None:
        if as_number.rule in DECLINING_RULES or as_number.outcome == "no_answer":
            return as_number
        return Verdict(False, None, "no_answer", None, "no expression")
    if canonical_gold(gold) is not None:
        return as_number
    return _compared(as_number, as_number.answer, gold, tolerance)


def _compared(verdict: Verdict, said: str, gold: str, tolerance: str | None) -> Verdict:
    """Judge what was said. Math-Verify is slow, so it is asked only if neither numbers nor texts settle the case."""
    number = _plain_number(said)
    if number is not None and _plain_number(gold) is not None:
        finding = Finding("answered", verdict.rule, verdict.span, read_gold(number).value, "%" in said)
        verdict = compare(finding, read_gold(gold))
        return within_tolerance(verdict, gold, tolerance) if tolerance else verdict
    if gold == "None":
        return verdict._replace(correct=False)
    if _tidy(said) == _tidy(gold):
        return verdict._replace(correct=True)
    is_equal = symbolic.are_equal(gold, said, tolerance)
    if is_equal is None:
        return verdict._replace(correct=False, rule=TIMED_OUT)
    return verdict._replace(correct=is_equal)


def extract(text: str, as_number: Verdict, was_cut: bool) -> tuple[list[Span], str] | None:
    """Where the expression is, and the rule that found it. This does not look at `as_number.correct`."""
    part = marked_text.answering_part(text)
    if part is None or as_number.rule == "looping" or marked_text.is_retracted(text, *part):
        return None
    start, end = part
    if as_number.rule in DECLINING_RULES and as_number.span:
        start = max(start, as_number.span[1])  # Only what follows can take a refusal back.
    for spans, rule, is_closed in marked_text.candidates(text, start, end):
        if rule == "box":
            return spans, rule
        if was_cut and not is_closed:
            continue
        if stated := _after_label(text, spans[0], end, as_number):
            return stated, rule
    if was_cut or as_number.rule in (*DECLINING_RULES, "cut off"):
        return None
    return _unmarked(text, start, start + len(text[start:end].rstrip()), as_number)


def _after_label(text: str, line: Span, part_end: int, as_number: Verdict) -> list[Span] | None:
    """The answer after a label: formulas, or a few signs with no prose, or a word or two with no number."""
    start, end = line
    spans: list[Span] = []
    position = start
    while math := _MATH.match(text, position, part_end):
        spans.append(_formula_span(math))
        joint = _JOINS_MATH.match(text, math.end(), max(end, math.end()))
        position = joint.end() if joint else math.end()
    if spans:
        return spans
    said = text[start : min(end, sentence_end(text, start))].partition(". I hope")[0].rstrip(" .*_\r")
    is_name = len(said.split()) <= 2 and not re.search(r"\d", said) and as_number.answer is None
    if said and (is_name or not _PROSE.search(said)):
        return [(start, start + len(said))]
    return None


def _formula_span(math: re.Match[str]) -> Span:
    return math.span(math.lastindex or 0)


def _unmarked(text: str, start: int, end: int, as_number: Verdict) -> tuple[list[Span], str] | None:
    """A response that is only an expression, or else the formula on which its last sentence ends."""
    whole = text[start:end].strip().removesuffix(".")
    if whole and len(whole) < 80 and "\n" not in whole and not _PROSE.search(whole) and not _MATH.search(whole):
        at = text.index(whole, start)
        return [(at, at + len(whole))], "only an expression"
    formulas = list(_MATH.finditer(text, max(start, end - 2 * marked_text.MAX_ANSWER_LENGTH), end))
    if not formulas or formulas[-1].end() < sentence_start(text, end - 1):
        return None
    last = formulas[-1]
    formula_start, formula_end = _formula_span(last)
    number_comes_before = as_number.span and as_number.answer and as_number.span[1] <= formula_start
    if number_comes_before or re.search(r"\d", text[last.end() : end]):
        return None  # The sentence's result is a number outside the formula.
    right_side = max(formula_start, text.rfind("=", formula_start, formula_end) + 1)
    return [(right_side, formula_end)], "last sentence"


def _plain_number(text: str) -> str | None:
    """The canonical text of a plain number. 2k and 1e5 are not plain numbers here, since letters are unknowns."""
    number = canonical_gold(text) if _PLAIN_NUMBER.fullmatch(text) else None
    value = read_gold(number).value if number else None
    return None if value is None else canonical(value)


def _tidy(text: str) -> str:
    """Remove what does not change the meaning, so that equal answers mostly vote together."""
    text = _SAME_MEANING.sub("", text).removesuffix(".")
    if word := _WORDS.fullmatch(text):
        return (word[1] or word[2]).lower()
    return text
