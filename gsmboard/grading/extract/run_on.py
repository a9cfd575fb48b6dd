"""Run-on with no header: after its answer, a model turns to a problem about something else, or says that it will."""

import re
from itertools import islice

from gsmboard.grading.text.sentences import DIGIT, sentence_start

_NEXT_PARAGRAPH = r"[^\n]{0,80}+(?:\n *+(?:\\\]|\$\$) *+)?\n\n\s*+(?P<paragraph>[^\n]{25,600}+)"
# The ways to end a solution. Each pattern comes with a character that it needs, which is quick to rule out.
_ENDINGS = [
    ("{", re.compile(r"\\boxed\{[^\n\d]{0,10}+\d" + _NEXT_PARAGRAPH)),
    ("<", re.compile(r"<answer> ?\$?\d" + _NEXT_PARAGRAPH)),
    (",", re.compile(r"\nth(?:erefore|us),[^\n\d]{0,300}+\d" + _NEXT_PARAGRAPH)),
]
# Words that show a paragraph to be more work on the same problem.
_SAME_WORK = re.compile(
    r"\b(?:wait|hmm|check|verif|confirm|let me|let's|however|actually|alternativ|correct|mistake|re-?(?:eval|calc|read)"
    r"|step|we\b|i\b)|^\W*+(?:but|now|next|then|and|so|thus|therefore|finally|since|this|to|note|\d+\.)\b"
)
_SETS_A_TASK = re.compile(r"\?|(?:^|[.,] )(?:find|calculate|compute|determine|solve|evaluate|simplify) ")
# The first four letters of a word, unless most problems have that word.
_TOPIC_WORD = re.compile(
    r"(?<![\\a-z])(?!what|many|much|does|have|that|with|from|each|tota|numb|ther|they|will)[a-z]{4}"
)
_TASK = r"(?:math |word )?(?:(?P<whole>problem|exercise|puzzle|challenge)|question|task|example|one)\b"
_NEXT_TASK = re.compile(
    rf"(?:next|another|new) {_TASK}|mov(?:e|ing) on(?: to (?:problem|question|exercise) #?\d++|(?=[.!]|\Z))"
)
_NEAR_THE_END = 80
_MAX_MENTIONS = 20
# The words that lead up to "next problem", such as "Okay, let's move on to the".
_ANNOUNCES = re.compile(
    # "Okay,"
    r"\W*+(?:(?:now|ok|okay|so|great|alright|and|with that)\W++){0,2}"
    # "let's"
    r"(?:(?:let's|let us|let me|we can|we will|we'll|i will|i'll|shall we|time to|ready to)(?: now)? )?"
    # "move on to the"
    r"(?:(?:mov(?:e|ing)|go|proceed(?:ing)?|continue|turn)(?: on)?(?: to| with| onto)?|try|do|solve|tackle|look at"
    r"|on ?to|ready for|time for|here is|here's)? ?(?:the |a |our )?"
)
_WORKS_IN_PARTS = re.compile(r"sub-?(?:problem|question)|first (?:problem|question)")
_GOES_ON = re.compile(" [a-z]")
# A paragraph is on a new topic if it has enough topic words, and few of them occur in the text just before it.
_MIN_TOPIC_WORDS = 4
_MAX_SHARE_SEEN = 0.35
_LOOK_BACK = 3000


def new_topic_start(text: str, start: int, end: int) -> int:
    """Where the new problem starts in a lower-case text, or `end`."""
    if text.find("\n\n", start, end) < 0:
        return end
    for sign, pattern in _ENDINGS:
        ending = pattern.search(text, start, end) if sign in text else None
        if ending and _is_new_problem(text, start, ending):
            end = ending.start("paragraph")
    return end


def moving_on_start(text: str, start: int, end: int) -> int:
    """Where a lower-case text says "Let's move on to the next problem" after its own result, or `end`."""
    # Few responses hold these words, and looking for them is many times faster than the pattern.
    closing = text[max(start, end - _NEAR_THE_END) : end]
    may_close_on_it = "mov" in closing or "next" in closing or "another" in closing
    if not may_close_on_it and text.find("next problem", start, end) < 0:
        return end
    for mention in islice(_NEXT_TASK.finditer(text, start, end), _MAX_MENTIONS):
        if _is_announced(text, start, end, mention):
            return max(start, sentence_start(text, mention.start()))
    return end


def _is_announced(text: str, start: int, end: int, mention: re.Match[str]) -> bool:
    opening = max(start, sentence_start(text, mention.start()))
    if not _ANNOUNCES.fullmatch(text, opening, mention.start()) or not DIGIT.search(text, start, opening):
        return False
    # Without a verb before them, the words must stand alone: "The next problem takes 5 minutes" announces nothing.
    if text[opening : mention.start()].strip() in ("", "the", "a") and _GOES_ON.match(text, mention.end()):
        return False
    if _WORKS_IN_PARTS.search(text, start, opening):
        return False
    # "The next question" may be a step of this problem, so it ends the response only if no more working follows.
    return bool(mention["whole"]) or not DIGIT.search(text, mention.end(), end)


def _is_new_problem(text: str, start: int, ending: re.Match[str]) -> bool:
    paragraph, at = ending["paragraph"], ending.start("paragraph")
    # After an unmarked conclusion, which may be a step's, a short task may be the next step.
    is_whole = not ending[0].startswith("\n") or (len(paragraph) > 70 and not paragraph.endswith(":"))
    if not is_whole or _SAME_WORK.search(paragraph) or not _SETS_A_TASK.search(paragraph):
        return False
    words = set(_TOPIC_WORD.findall(paragraph))
    before = text[max(start, at - _LOOK_BACK) : at]
    seen = [word for word in words if word in before]
    return len(words) >= _MIN_TOPIC_WORDS and len(seen) <= _MAX_SHARE_SEEN * len(words)
