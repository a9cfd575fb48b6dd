"""Which number a sentence gives as its result, when it holds several."""

import re
from fractions import Fraction
from itertools import pairwise

from gsmboard.grading.expressions import role_of
from gsmboard.grading.markup import emphasised, plain
from gsmboard.grading.numerals import Numeral, numerals
from gsmboard.grading.spelled import spelled_numbers
from gsmboard.grading.verdict import Finding, no_answer

SEVERAL = no_answer("several answers")
EXPRESSION = "expression in an unknown"
FORMULA_IN_WORDS = "formula in words"

_HEDGES = r"(?:(?:about|approximately|around|roughly|exactly|only|just|still|now|also|nearly) )?"
_LEADS_TO_RESULT = re.compile(
    r"(?:\b(?:is|are|was|were|be|equals?|get|gets|gives|leaves|leaving|(?:total|profit|sum|average) of|left with"
    rf"|(?:comes?|amounts?|equal|up|down|out|rounds?|rounded|simplifies) to)|:) {_HEDGES}\Z"
)
_LEADS_TO_CIRCUMSTANCE = re.compile(
    r"\b(?:in|for|after|over|of|on|per|every|each|with|from|at|than|to|by|the|all|his|her|their|its|these|those|first"
    r"|last|next|other|remaining|during|within|among|between|into|across|until|before|a|an|and|buying|selling) \Z"
)
_IS_NO_RESULT = re.compile(r"(?:\b(?:not|n't|instead of|rather than|steps?|day|week|option|case|out of)|\#|[a-z]_?)\Z")
_NAMES_NO_QUANTITY = re.compile(r"(?:st|nd|rd|th)\b|-[a-z]{2}| decimal| significant")
_SIDE_CLAUSE = re.compile(
    r"\b(?:since|because|if|after|when|whenever|while|given|assuming|considering|although|as(?! much| many| well)"
    r"|including|consisting|which|who|where|whose|so that|in order to|to ensure|based on|compared)\b"
    r"(?! (?:is|equals|means|gives|leaves|comes|rounds|simplifies|amounts|totals))"
    r"(?:(?! then | so )[^,;:]|,\d|:\d)*+"
    r"|(?<=[\w%.] )\([^()]*+\)(?! *[-+*/=×x])|\b(?:which|that) is (?=\$*[\d.,%]+ \w* ?(?:more|less|fewer))[^,;]*+"
)
_LEADS_TO_TOTAL = re.compile(
    r"(?:\b(?:so|therefore|thus|hence|means|leaving|making)\b[^\d]{0,60}|total(?:ing| of)? )\Z"
)
_EQUALS = re.compile(r"[=≈→] *+(?:about |approximately )?[$€£¥₹(]*+ *+\Z")
_SPACES = re.compile(r"[ $€£¥₹]+")
_FILLERS = re.compile(rf"[\s:=≈$€£¥₹\"'(\[]*+(?:therefore,? |indeed |simply )?{_HEDGES}[\s$€£¥₹]*+")
_ALTERNATIVE = re.compile(
    r"(?P<unit>(?: *+[a-z]++){0,2}?)(?: if [^;]{1,80}?)?[ ,;(]*+(?:\bor\b|otherwise)(?P<hedge>(?: [a-z]++,?){0,4}?)"
    r" *+(?P<currency>[$€£]*+)"
)
_RANGE = re.compile(r" ?[-–] ?\$*| to \$*")
_LIST = re.compile(r" *+(?:,|;|,? *+and)[ $]*+")
_NEXT_WORD = re.compile(r"(?: *+[a-z]++)?")
_SMALLER_UNITS = {("hour", "minute"): 60, ("minute", "second"): 60, ("feet", "inch"): 12, ("dollar", "cent"): 100}
_LARGER_UNIT = re.compile(r" ++(hour|minute|feet|dollar)s?,? ++(?:and ++)?")
_NEGATIVE = re.compile(r"\bnegative \$?\Z")
_PRONOUN_ONE = re.compile(r"one (?:of|is|can|could|might|must|should|would|that|who|way|more (?:time|thing))\b")
_COUNTS_ONE = re.compile(r"(?:^|\b(?:is|are|be|has|have|had|needs?|only|just|exactly|takes?|gets?|buys?))[\s:]*\Z")


def read_statement(text: str, start: int, end: int, rule: str, *, marked: bool = False) -> Finding | None:
    """The result stated in text[start:end], which is lower-case; None when it holds no number.

    `marked` says that an answer marker comes just before, so that a leading number is the answer.
    """
    raw = text[start:end]
    sentence = plain(raw)
    numbers = list(numerals(sentence))
    if len(numbers) != 1 or _is_excluded(numbers[0], sentence) or _context_score(numbers[0], sentence) < 0:
        numbers = _candidates(numbers, sentence, marked)
    if not numbers:
        return None
    chosen = numbers[0] if len(numbers) == 1 else _choose(numbers, sentence, raw, marked, _last_result(text, start))
    if len(numbers) > 1:
        if _has_rival(chosen, numbers, sentence, marked):
            return SEVERAL
        chosen = _with_smaller_unit(chosen, numbers, sentence)
    span = (start + chosen.start, start + chosen.end)
    role = role_of(chosen, sentence)
    if role == "algebra":
        return Finding("abstained", EXPRESSION, _trimmed(sentence, start))
    if role == "words":
        return Finding("abstained", FORMULA_IN_WORDS, _trimmed(sentence, start))
    if role == "arithmetic":
        return no_answer("unfinished calculation")
    if chosen.value is None:
        return no_answer("unreadable number")
    negated = "negative" in sentence and chosen.value > 0 and _NEGATIVE.search(sentence, 0, chosen.start)
    return Finding("answered", rule, span, -chosen.value if negated else chosen.value, chosen.percent)


def leads_with_number(text: str) -> Numeral | None:
    """The number with which a plain text opens, if it does."""
    start = _content_start(text)
    first = next(numerals(text), None)
    if first is None or first.start != start:
        first = next(spelled_numbers(text), None)
    return first if first and first.start == start else None


def _content_start(text: str) -> int:
    fillers = _FILLERS.match(text)
    return fillers.end() if fillers else 0


def _trimmed(sentence: str, start: int) -> tuple[int, int]:
    return start + len(sentence) - len(sentence.lstrip()), start + len(sentence.rstrip(" ."))


def _candidates(digits: list[Numeral], sentence: str, marked: bool) -> list[Numeral]:
    """The numbers that could be a result. Words are read only when no digits look like one."""
    numbers = [number for number in digits if not _is_excluded(number, sentence)]
    opens_in_words = marked and numbers and numbers[0].start > _content_start(sentence)
    if not opens_in_words and any(_context_score(number, sentence) >= 0 for number in numbers):
        return numbers
    for word in spelled_numbers(sentence):
        is_one = sentence[word.start : word.end] == "one"
        if is_one and (_PRONOUN_ONE.match(sentence, word.start) or not _COUNTS_ONE.search(sentence, 0, word.start)):
            continue
        if not _is_excluded(word, sentence) and _context_score(word, sentence) >= 0:
            numbers.append(word)
    return sorted(numbers, key=lambda number: number.start)


def _words_before(number: Numeral, sentence: str) -> str:
    return _SPACES.sub(" ", sentence[max(0, number.start - 30) : number.start])


def _is_excluded(number: Numeral, sentence: str) -> bool:
    """Labels and denials: "step 3", "x2", "not 18"."""
    before = sentence[max(0, number.start - 14) : number.start].rstrip(" $")
    match = _IS_NO_RESULT.search(before, max(0, len(before) - 12))
    if match and match[0][0].isalpha() and len(match[0]) <= 2:
        return sentence[number.start - 1] not in " $x" and not before.endswith(("rs", "usd"))
    return match is not None or sentence.startswith((" decimal", " significant"), number.end)


def _context_score(number: Numeral, sentence: str) -> int:
    if _NAMES_NO_QUANTITY.match(sentence, number.end):
        return -4
    before = _words_before(number, sentence)
    if _LEADS_TO_RESULT.search(before):
        return 2
    return -2 if _LEADS_TO_CIRCUMSTANCE.search(before, max(0, len(before) - 11)) else 0


def _last_result(text: str, start: int) -> Fraction | None:
    """The outcome of the calculation just before a sentence, which a conclusion usually repeats."""
    equals = text.rfind("=", max(0, start - 300), start)
    if equals < 0:
        return None
    number = next(numerals(plain(text[equals + 1 : min(start, equals + 40)])), None)
    return number.value if number else None


def _choose(numbers: list[Numeral], sentence: str, raw: str, marked: bool, last_result: Fraction | None) -> Numeral:
    side_clauses = [clause.span() for clause in _SIDE_CLAUSE.finditer(sentence)]
    bold = emphasised(raw)
    opening = _content_start(sentence) if marked else -1
    last_equals = max(sentence.rfind("="), sentence.rfind("≈"), sentence.rfind("→"))

    def score(number: Numeral) -> tuple[int, int]:
        points = _context_score(number, sentence)
        follows_equals = last_equals >= 0 and _EQUALS.search(sentence, max(0, number.start - 30), number.start)
        is_term = role_of(number, sentence) != "alone"
        if follows_equals:
            points += 5 if number.start > last_equals else 2
        elif number.start < last_equals:
            points -= 2
        if is_term:
            points -= 5
        elif number.start == opening:
            points += 2 if sentence[number.end : last_equals + 1].count("=") and not follows_equals else 8
        if any(start <= number.start < end for start, end in side_clauses):
            points -= 6
        if any(start <= number.start < end for start, end in bold):
            points += 5
        if number is not numbers[0] and _LEADS_TO_TOTAL.search(sentence, max(0, number.start - 70), number.start):
            points += 4
        if number.value == last_result:
            points += 3
        # Between equals, a calculation ends on its result, and prose opens with it.
        return points, number.start if points > 0 else -number.start

    return max(numbers, key=score)


def _has_rival(chosen: Numeral, numbers: list[Numeral], sentence: str, marked: bool) -> bool:
    """Whether the number is one of several on offer: "18 or 20", "10 to 12", "3, 4"."""
    for first, second in pairwise(numbers):
        if chosen not in (first, second) or _agree(first, second):
            continue
        gap = sentence[first.end : second.start]
        before = _words_before(first, sentence)
        if alternative := _ALTERNATIVE.fullmatch(gap):
            if _same_quantity(alternative, first, second, sentence):
                return True
        elif _RANGE.fullmatch(gap) and not before.endswith("from ") and "=" not in sentence and " - " not in gap:
            return True
        elif _LIST.fullmatch(gap):
            closes = not sentence[second.end :].strip(" .)]") or sentence.startswith(",", second.end)
            if before.endswith("between ") or (marked and closes):
                return True
    return False


def _agree(first: Numeral, second: Numeral) -> bool:
    """Whether two numbers are one value in two forms, such as 0.7 and 70%, or 13/3 and 4.33."""
    if first.value is None or second.value is None:
        return False
    one, other = (
        number.value / 100 if number.percent else number.value for number in (first, second) if number.value is not None
    )
    repeating = one.denominator % 3 == 0 or other.denominator % 3 == 0 or one.denominator != other.denominator > 10
    return one == other or (repeating and abs(one - other) <= Fraction(1, 200))


def _same_quantity(alternative: re.Match[str], first: Numeral, second: Numeral, sentence: str) -> bool:
    """False for a conversion or a rounding: "90 minutes or 1.5 hours", "6.8, or about 7"."""
    if any(word in alternative["hedge"] for word in ("about", "approx", "rough", "round", "equivalent", "in ")):
        return False
    next_word = _NEXT_WORD.match(sentence, second.end)
    unit = (next_word[0].strip() if next_word else "").rstrip("s")
    if sentence[first.start - 1 : first.start] in ("$", "€", "£"):
        return bool(alternative["currency"]) or not unit
    first_unit = "".join(alternative["unit"].split()[:1]).rstrip("s")
    return first_unit == unit or (not alternative["currency"] and (not first_unit or unit in ("", "if")))


def _with_smaller_unit(chosen: Numeral, numbers: list[Numeral], sentence: str) -> Numeral:
    """Join "2 hours and 30 minutes" into 2.5, so that it cannot pass for 2."""
    for first, second in pairwise(numbers):
        larger = _LARGER_UNIT.fullmatch(sentence, first.end, second.start)
        if larger and chosen in (first, second) and first.value is not None and second.value is not None:
            for (unit, smaller), ratio in _SMALLER_UNITS.items():
                if larger[1] == unit and sentence[second.end :].lstrip().startswith(smaller):
                    return Numeral(first.value + second.value / ratio, first.start, second.end)
    return chosen
