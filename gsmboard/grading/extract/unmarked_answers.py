"""What a response commits to when it marks no answer: its last word on the question."""

import re
from itertools import islice

from gsmboard.grading.extract.abstentions import Doubt
from gsmboard.grading.extract.cut_offs import announces_a_step, ends_mid_phrase
from gsmboard.grading.extract.formula_terms import has_algebra
from gsmboard.grading.extract.marked_answers import NO_VALUE
from gsmboard.grading.extract.sentence_results import EXPRESSION, FORMULA_IN_WORDS, SEVERAL, read_statement
from gsmboard.grading.numbers.side_by_side import last_cell
from gsmboard.grading.text.markup import plain
from gsmboard.grading.text.sentences import DIGIT, sentences_backwards
from gsmboard.grading.verdict import Finding, Span, no_answer

CUT_OFF = no_answer("cut off")
# The rules by which a response abstains in words, and not by answering with a formula.
DECLINING_RULES = ("refusal", "asks for a fact", "says a fact is missing")
_MAX_SENTENCES = 12
_MAX_LOOK_BACK = 1500
_MAX_DOUBTS = 30
_STRONGEST_FIRST = ("refusal", "request", "lack", "need")

# The start of a sentence that concludes.
CONCLUDES = re.compile(
    r"[\W\d]*+(?:therefore|thus|hence|so\b|in (?:total|all|conclusion|summary)|altogether|overall|(?:final )?answer"
    r"|conclusion|\[final)"
)
# The start of a sentence that holds only under a condition.
CONDITIONAL = re.compile(r"\W*+(?:(?:but|however|and|or|note(?: that)?|so|therefore)\W++)?(?:if|had|otherwise)\b")
# The start of a sentence that comments on the answer, and gives no answer of its own.
ASIDE = re.compile(
    # A note.
    r"\W*+(?:(?:important |please )?note\b|remember|n\.?b\b|p\.?s\b"
    # A check.
    r"|check|double-check|verif|explanation|confidence|(?:substitut|plugg)ing (?:\w+ )?back"
    r"|to (?:check|verify|confirm|double-check)|(?:let's|let me|we can) (?:check|verify|confirm|double-check)"
    # A reason.
    r"|this (?:assumes|matches|confirms|is because|includes|(?:will )?ensures?)|that's because"
    r"|this is (?:calculated|found|obtained) by [^=\n]{0,300}+(?:\n|\Z))"
)
# The heading of a note, a check or an explanation.
_ASIDE_SECTION = re.compile(
    r"\n[\W]{0,8}+(?:note|check|verification|double-check|explanation|breakdown|here's (?:why|how|the \w+))\**:"
)
FAREWELL = re.compile(
    r"\b(?:hope|let me know|feel free|thanks?|happy|good luck|enjoy|goodbye|regards|done|questions?"
    r"|(?:good|great|nice) (?:job|work|day)"
    r"|(?:next|another|new) (?:problem|exercise|one|puzzle|challenge))\b|\bmove on\W*+\Z"
)
ILLUSTRATES = re.compile(
    r"for (?:example|instance|illustration)|as an example|example(?: calculation)?\W{0,2}:|hypothetical"
)
_OPENS_A_CASE = re.compile(r"[.\n:]\W{0,8}+if ")
_BOUND = re.compile(r"(?:at (?:least|most)|(?:more|less|greater|fewer) than|up to)[\W]{1,6}\Z")
_TIMES_AN_UNKNOWN = re.compile(r"[\\)$* ]{0,8}+times the (?:\w+ )?(?:number|price|cost|amount) of [a-z ]++\.?\Z")
_MULTIPLE = re.compile(r"[\\)$* ]{0,8}+(?:times|of) (?:the|his|her|their|whatever)\b")
_GUESSES = re.compile(r"assum|suppos|let's (?:say|use|take)|guess|estimat|go with|i'll (?:say|use|take)|typical|likely")
_WORKS_ON = re.compile(r"=|\b(?:therefore|thus|hence|so|but|however|anyway|still|then)\b")
_RESTATES = re.compile(
    r"\b(?:only|we know|we are (?:given|told)|(?:problem|question|it) (?:just )?(?:states|says|gives|tells))\b"
)
# What follows the doubt in "It is not given, but I would say 12".
_TURNS_TO_A_NUMBER = re.compile(
    r"(?:,|;|\bso\b|\bbut\b)[^\d]*?(?:\b(?:is|be|are|has|have|get|gets|say|with|guess|it's|probably)|=)\D{0,16}\d"
)
_GIVES_THE_REASON = re.compile(r"\W*+because\b(?:(?!\b(?:so|but|therefore|however|assum|guess))[^=;])*+")
_CLOSING_QUESTION = re.compile(
    r"(?:^\s*+|[.!] ++)((?:how (?:many|much|long|old|far|fast)|what (?:is|was|are)) [^.?\n]++\?)\Z"
)
# "Please tell me if you have other questions" asks for no fact.
_SMALL_TALK = re.compile(r"\b(?:other|another|questions?|anything else|different|instead|further help|next problem)\b")
_COUNTERFACTUAL = re.compile(r"\b(?:had|were|instead|would have)\b")
_OTHER_CASE = re.compile(r"\b(?:otherwise|instead|but if|if not)\b")


def read_conclusion(text: str, doubts: list[Doubt]) -> Finding:
    """Walk back from the end of a lower-case text to the sentence that settles it."""
    if finding := _bare_refusal(text) or _closing_question(text, doubts):
        return finding
    ends_on_a_doubt = doubts and text[-1].isalpha() and doubts[-1].end == len(text)
    if ends_mid_phrase(text) and not ends_on_a_doubt:
        return CUT_OFF
    # These keep what the later sentences held, while the walk goes on to earlier sentences.
    lack: Doubt | None = None
    aside: Finding | None = None
    unfinished = False
    aside_start = _aside_section_start(text)
    for start, end in islice(sentences_backwards(text), _MAX_SENTENCES):
        sentence = text[start:end]
        if doubt := _closing_doubt(doubts, (start, end), text):
            # "If I misread it, please clarify" may be a courtesy after an answer.
            if doubt.kind == "refusal" or (doubt.kind == "request" and not CONDITIONAL.match(sentence)):
                return abstention(doubt)
            lack = lack or doubt
            continue
        result_place = last_cell(text, start) or (start, end)
        finding = read_statement(text, *result_place, "last sentence")
        if finding is None or (finding.span and not DIGIT.search(sentence) and _is_chatter(text, start, sentence)):
            if "=" in sentence and has_algebra(plain(sentence).rpartition("=")[2]):
                return Finding("abstained", EXPRESSION, (start, end))
            if not lack and _is_unfinished(text, sentence, end):
                unfinished = True
            continue
        if start >= aside_start or ASIDE.match(sentence) or sentence.rstrip(" *").endswith("?"):
            if aside is None and ("?" not in sentence or sentence.startswith("i think")):
                aside = finding
            continue
        if lack and not _stands_despite(lack, text, sentence):
            return abstention(lack)
        if unfinished and not CONCLUDES.match(sentence) and not _last_open_doubt(doubts):
            return CUT_OFF
        return _weigh(finding, text, (start, end), doubts)
    if unresolved := lack or _last_open_doubt(doubts):
        return abstention(unresolved)
    if aside:
        return aside
    return CUT_OFF if unfinished and DIGIT.search(text) else no_answer("no number")


def _bare_refusal(text: str) -> Finding | None:
    """A response that is little more than "None" or "Unknown"."""
    word = NO_VALUE.match(plain(text)) if len(text) < 40 else None
    if word is None or word[1].startswith("?") or DIGIT.search(text):
        return None
    return Finding("abstained", "refusal", word.span(1))


def _closing_question(text: str, doubts: list[Doubt]) -> Finding | None:
    """A response that ends by asking "How many ...?" or the like."""
    if doubts or not text.endswith("?"):
        return None
    question = _CLOSING_QUESTION.search(text, max(0, len(text) - 300))
    if question is None:
        return None
    if not DIGIT.search(text):
        return Finding("abstained", "asks for a fact", question.span(1))
    # With numbers before it, such a question is usually the problem itself, repeated.
    if "=" not in text and "\n" not in text.strip():
        return no_answer("ends on a question")
    return None


def abstention(doubt: Doubt) -> Finding:
    rule = {"refusal": "refusal", "request": "asks for a fact"}.get(doubt.kind, "says a fact is missing")
    return Finding("abstained", rule, (doubt.start, doubt.end))


def _last_open_doubt(doubts: list[Doubt]) -> Doubt | None:
    return next((doubt for doubt in reversed(doubts) if doubt.kind in ("refusal", "request", "lack")), None)


def _aside_section_start(text: str) -> int:
    """Where a closing note or check begins, if a conclusion comes just before it. Otherwise the text's end."""
    section = _ASIDE_SECTION.search(text, max(0, len(text) - _MAX_LOOK_BACK)) if ":" in text else None
    if section is None:
        return len(text)
    previous = next(sentences_backwards(text[: section.start()]), None)
    if previous is None:
        return len(text)
    start, end = previous
    answers_first = start == 0 and not text[:end].rstrip().endswith(("?", ":")) and "note" not in section[0]
    if (answers_first or CONCLUDES.match(text, start, end)) and DIGIT.search(text, start, end):
        return section.start()
    return len(text)


def _closing_doubt(doubts: list[Doubt], sentence: Span, text: str) -> Doubt | None:
    """The doubt that a sentence ends on: none if it goes on to a number, as in "..., but I would say 12"."""
    start, end = sentence
    inside = [doubt for doubt in doubts[-_MAX_DOUBTS:] if start <= doubt.start < end and doubt.kind != "assumption"]
    if not inside:
        return None
    doubt = min(inside, key=lambda doubt: _STRONGEST_FIRST.index(doubt.kind))
    rest = text[inside[-1].end : end]
    if doubt.kind == "request":
        return None if _SMALL_TALK.search(text, start, end) else doubt
    if doubt.kind == "refusal" and _GIVES_THE_REASON.fullmatch(text, doubt.end, end):
        return doubt
    if _TURNS_TO_A_NUMBER.search(rest) and not _RESTATES.search(rest):
        return None
    guess = _GUESSES.search(rest)
    if guess and "=" in rest[guess.end() :] and not ILLUSTRATES.search(rest):
        return None
    if doubt.kind != "refusal" and DIGIT.search(text, start, end):
        is_result = CONCLUDES.match(text, start, doubt.start) and DIGIT.search(text, start, doubt.start)
        if is_result or "=" in rest or _GUESSES.search(text, start, end):
            return None
    return doubt


def _is_chatter(text: str, start: int, sentence: str) -> bool:
    """A number in words after working in digits is seldom the result, unless the sentence concludes."""
    return not CONCLUDES.match(sentence) and DIGIT.search(text, 0, start) is not None


def _is_unfinished(text: str, sentence: str, end: int) -> bool:
    if end != len(text) or FAREWELL.search(sentence):
        return False
    return sentence[-1].isalnum() or announces_a_step(sentence)


def _stands_despite(lack: Doubt, text: str, sentence: str) -> bool:
    """Whether a result holds although a later sentence says that a fact is missing: the lack is then a caveat."""
    if lack.kind != "request" and _GUESSES.search(text, max(0, lack.start - 100), lack.end + 100):
        return True
    is_firm = CONCLUDES.match(sentence) and not CONDITIONAL.match(sentence)
    return bool(is_firm) and not text.startswith("need", lack.start)


def _weigh(finding: Finding, text: str, sentence: Span, doubts: list[Doubt]) -> Finding:
    """A number after a refusal may be an example or a repeated given, and then commits to nothing."""
    start, end = sentence
    recent = doubts[-_MAX_DOUBTS:]
    earlier = [doubt for doubt in recent if doubt.kind != "assumption" and 0 < end - doubt.end < _MAX_LOOK_BACK]
    doubt = _last_open_doubt(earlier)
    if finding.rule == FORMULA_IN_WORDS and not earlier:
        return no_answer("unfinished calculation")
    if finding.rule == "unfinished calculation":
        if doubt:
            return abstention(doubt)
        return CUT_OFF if text[-1].isdigit() else finding
    if finding.outcome == "abstained":
        return finding
    if finding.span and "=" not in text and _TIMES_AN_UNKNOWN.match(text, finding.span[1]):
        return Finding("abstained", FORMULA_IN_WORDS, sentence)
    if doubt is None and earlier and "for example" in text[earlier[-1].end : end]:
        doubt = earlier[-1]
    if doubt:
        if doubt.start >= start:
            return finding  # The sentence itself turns from the doubt to a number.
        if _leaves_open(doubt, finding, text, sentence):
            return abstention(doubt)
    if CONDITIONAL.match(text, start, end):
        return _between_cases(finding, text, start)
    return finding


def _leaves_open(doubt: Doubt, finding: Finding, text: str, sentence: Span) -> bool:
    """Whether a later sentence's number leaves the doubt open, as an example, a bound or a given of the problem."""
    start, end = sentence
    since = text[doubt.end : end]
    if _GUESSES.search(since):
        return False
    if CONDITIONAL.match(text, start, end):
        return True
    illustrates = ILLUSTRATES.search(since) or (doubt.kind != "lack" and _OPENS_A_CASE.search(since))
    if illustrates and not CONCLUDES.match(text, start, end):
        return True
    if finding.span and _is_relative(text, finding.span):
        return True
    if _RESTATES.search(text, start, end) and "=" not in since:
        return True
    if doubt.kind == "lack" and "=" in text:
        return False
    return not _WORKS_ON.search(since)


def _is_relative(text: str, number: Span) -> bool:
    """A bound, or a multiple of the unknown: "at least 200", "1.5 times the price"."""
    return bool(_BOUND.search(text, max(0, number[0] - 20), number[0]) or _MULTIPLE.match(text, number[1]))


def _between_cases(finding: Finding, text: str, start: int) -> Finding:
    """A closing "if" after a conclusion is a remark; after the same "if" with another result, it is a second answer."""
    previous = next(sentences_backwards(text[:start]), None)
    if previous is None:
        return finding
    earlier = read_statement(text, *previous, "last sentence")
    if earlier is None or earlier.value is None or earlier.value == finding.value:
        return finding
    if _COUNTERFACTUAL.search(text[start:]) and CONCLUDES.match(text, *previous):
        return earlier
    if _OTHER_CASE.search(text[start:]) and CONDITIONAL.match(text, *previous):
        return SEVERAL
    return finding
