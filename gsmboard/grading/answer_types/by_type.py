"""The answer types. Each is a module that extracts and compares, and a case in `verdicts`."""

import json
import re
from collections.abc import Iterable

from gsmboard.grading.answer_types import choice, latex
from gsmboard.grading.answer_types.expected import Expected
from gsmboard.grading.answer_types.span import grade_words
from gsmboard.grading.compare.number import canonical_gold, within_tolerance
from gsmboard.grading.grader import Grader, grade
from gsmboard.grading.languages.localising import localised, with_english_markers
from gsmboard.grading.languages.rewritten import Rewritten
from gsmboard.grading.paper import grade_paper
from gsmboard.grading.verdict import Verdict

Verdicts = tuple[Verdict, Verdict, float | None]  # The default grader's, the paper's, and F1.

_SYMBOLIC = re.compile(
    r"\\[a-zA-Z]{2}|\^"  # A LaTeX command, or a power.
    r"|^-?\d*[a-z]$"  # 2x
    r"|^[(\[].+,.+[)\]]$"  # A pair or an interval.
)
_MIN_SHARE_SYMBOLIC = 0.05
_MIN_SHARE_LETTERS = 0.9


def verdicts(grader: Grader | None, response: str, expected: Expected, finish_reason: str | None = None) -> Verdicts:
    """Without a `grader`, a response that is only a program is not run."""
    gold, f1 = expected.gold or "", None
    match expected.answer_type:
        case "span":
            assert grader, "Only a benchmark has accepted spans."
            verdict, f1 = grade_words(grader, response, json.loads(expected.accepted or "[]"), finish_reason)
        case "latex":
            as_number = _number(grader, response, expected, finish_reason)[0]
            verdict = latex.grade(response, gold, as_number, finish_reason == "length", expected.tolerance)
        case "choice":
            rewritten = localised(response, expected.language)
            text = rewritten.text if rewritten else response
            verdict = _with_original_span(choice.grade(text, gold, expected.options, finish_reason), rewritten)
        case _:
            return _number(grader, response, expected, finish_reason)
    # The paper has rules only for numbers, so the default grader's verdict stands for both graders.
    return verdict, verdict, f1


def likely_type(golds: Iterable[str]) -> str:
    """Guess the answer type from the golds. A few odd golds among numbers change nothing."""
    given = [gold for gold in golds if gold and gold != "None"]
    not_numbers = [gold for gold in given if canonical_gold(gold) is None]
    if not not_numbers:
        return "number"
    letters = [gold for gold in not_numbers if choice.gold_in(gold) is not None]
    if len(letters) >= _MIN_SHARE_LETTERS * len(given):
        return "choice"
    symbolic = [gold for gold in not_numbers if _SYMBOLIC.search(latex.gold_in(gold))]
    return "latex" if len(symbolic) >= _MIN_SHARE_SYMBOLIC * len(given) else "number"


def _number(grader: Grader | None, response: str, expected: Expected, finish_reason: str | None) -> Verdicts:
    # If the gold is not a number, the response is still read, but no answer is correct.
    is_gradable = canonical_gold(expected.gold or "") is not None
    gold = expected.gold if is_gradable and expected.gold else "None"
    judge = grader.grade if grader else grade
    default = judge(response, gold, finish_reason=finish_reason, language=expected.language)
    paper = _by_the_paper(response, gold, expected.language)
    if not is_gradable:
        return default._replace(correct=False), paper._replace(correct=False), None
    if expected.tolerance:
        default = within_tolerance(default, gold, expected.tolerance)
        paper = within_tolerance(paper, gold, expected.tolerance)
    return default, paper, None


def _by_the_paper(response: str, gold: str, language: str | None) -> Verdict:
    """The paper's rules are for English, so numbers and markers are rewritten for them. No glossary is used."""
    if not language:
        return grade_paper(response, gold)
    rewritten = with_english_markers(response, language)
    return _with_original_span(grade_paper(rewritten.text, gold), rewritten)


def _with_original_span(verdict: Verdict, rewritten: Rewritten | None) -> Verdict:
    if rewritten and verdict.span:
        return verdict._replace(span=rewritten.in_original(verdict.span))
    return verdict
