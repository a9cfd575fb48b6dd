"""The part of a response that answers the question: after any reasoning block, before any run-on."""

import re

from gsmboard.grading.extract.abstentions import find_doubts
from gsmboard.grading.extract.cut_offs import announces_a_step
from gsmboard.grading.extract.reasoning_blocks import Tag, find_tags
from gsmboard.grading.extract.run_on import moving_on_start, new_topic_start
from gsmboard.grading.text.sentences import DIGIT
from gsmboard.grading.verdict import Span

_HEADER = r"(?:question|problem|q|passage|exercise|example\ \d|instruction|human|user)"
_HEADER_LINE = re.compile(
    rf"""\n[\ *\#]{{0,8}}+
    (?: {_HEADER}(?:\ ?\#?(?P<number>\d{{1,3}}))?\*{{0,2}}:  # "Question 2:"
      | \[(?:question|inst)\]
      | user\n )""",
    re.VERBOSE,
)
# "... is 18. Question:", where the line break was lost.
_INLINE_HEADER = re.compile(r"question:(?:(?<=[\d.]question:)|(?<=[\d.] question:))")
_OPENING_HEADER = re.compile(rf"[\s*#]*+{_HEADER}\b")
_FINAL_LINE = re.compile(
    r"#### ?\$?-?\d[\d,.]*+(?! [a-z])"  # "#### 18", but not the heading "#### 1. find"
    r"|\\boxed\{[^}]"
    r"|answer is:? [*$]{0,4}-?\d"
    r"|</answer>"
    r"|answer: (?<![\s\S]answer: )\d++\n"  # "Answer: 18" as the very first line
    r"|<answer> ?\$?\d[\d,.]*+[a-z .]{0,30}+\n"  # A tag that is never closed.
)
# After its final line, a base model may begin another reply with no question before it.
_STARTS_AGAIN = re.compile(r"#### ?\$?-?\d[\d,.]*+ *+\n\s*+(?=<think>|answer: *+\n[^\n]++\n[^\n]++\n)")
_FINAL_BOX = re.compile(r"final answer[^\n]{0,40}\\boxed\{[^\n\d]{0,10}+\d")
# The text ends on a list of given facts, or on a colon.
_UNFINISHED_PREAMBLE = re.compile(r"(?:^|\n)[\s*#]{0,8}+(?:given|facts?|known|- )[^\n]*+\s*+\Z|:[\s*]*+\Z")
_ANNOUNCES_A_WRITE_UP = re.compile(
    r"(?:let's|let me|i will|i'll|now,?) [^\n.]{0,20}(?:write|present|format|structure|summari[sz]e|restate|re-?read)"
    r"[^\n.]{0,80}\.?\s*+\Z"
)
_BULLET = re.compile(r"\n *+\* ")
# A line that has a number, and ends by asking "how many" or "what".
_NEW_PROBLEM = re.compile(r"\n(?=[^\n\d]*+\d)[^\n?]{20,600}\b(?:how (?:many|much|\w+)|what)\b[^\n?]{1,200}+\?")
_SELF_TALK = re.compile(r"\b(?:wait|hmm|check|verify|let me|let's|but|correct|answer)\b")
_STEP_NUMBER = re.compile(r"step \d++|^[ *#]*+\d{1,2}[.)]\** (?=\S)", re.MULTILINE)
_HEADS_THE_GIVENS = re.compile(r"\b(?:givens?|facts?|know|known|information|data|details|told)\b[^\n\d:]{0,30}+:")
_CALCULATES = re.compile(r"[-+*/×x÷][ $]*+\d[^\n=]{0,30}+=")
_CONCLUDES = re.compile(r"\b(?:so|therefore|thus|hence|answer)\b")
_NUMBER = re.compile(r"\d++")
# The first letters of a word, unless most problems have that word.
_TOPIC = re.compile(r"\b(?!many|much|what|does|have|has|the|are|and|how|for|did|was|will|each)[a-z]{3,4}")
_CONTENT = re.compile(r"\w")
_MAX_HEADERS = 20
_MAX_PREAMBLE = 2000


def find_answering_part(text: str) -> Span | None:
    """Where the answer can be, in a lower-case response. Returns None if a reasoning block never closes."""
    tags = find_tags(text)
    first_tag = tags[0].start if tags else len(text)
    again = _STARTS_AGAIN.search(text) if text.find("####", 0, first_tag) >= 0 else None
    if again and again.end() <= first_tag:
        return 0, _run_on_start(text, 0, again.end())
    if not tags:
        return 0, _run_on_start(text, 0, len(text))

    end = len(text)
    end_token = _first_tag(tags, "ends", end)
    if end_token and _CONTENT.search(text, 0, end_token.start):
        end = end_token.start
    first_open = _first_tag(tags, "opens", end)
    first_close = _first_tag(tags, "closes", end)
    if first_open and not (first_close and first_close.start < first_open.start):
        # A question inside a reasoning block is the model's own, so only a question before the block is run-on.
        cut = _run_on_start(text, 0, first_open.start)
        runs_on = cut < first_open.start and (not first_close or "=" in text[:cut])
        if runs_on or _FINAL_BOX.search(text, 0, cut):
            return 0, cut
    start = first_close.end if first_close else 0
    if first_close or not first_open:
        end = _run_on_start(text, start, end)
    return _after_later_blocks(text, tags, start, end, follows_a_block=first_close is not None)


def _first_tag(tags: list[Tag], kind: str, end: int) -> Tag | None:
    return next((tag for tag in tags if tag.kind == kind and tag.end <= end), None)


def _after_later_blocks(text: str, tags: list[Tag], start: int, end: int, *, follows_a_block: bool) -> Span | None:
    """Narrow text[start:end] by the tags inside it, since a model may reason again or end its message there."""
    inside = [tag for tag in tags if start <= tag.start and tag.end <= end]
    is_open = False
    for tag in inside:
        if tag.kind == "opens":
            if not is_open and _FINAL_BOX.search(text, start, tag.start):
                return start, tag.start  # The model has answered, and begins another reply.
            is_open = True
        elif tag.kind == "closes":
            if not is_open and not _CONTENT.search(text, tag.end, end):
                return start, tag.start  # This is a stray closing tag after the answer.
            start, is_open = tag.end, False
        elif tag.kind == "ends_message":
            if not is_open and (follows_a_block or tag is tags[-1]):
                return start, tag.start
            if not text[tag.end : tag.end + 20].strip():
                start, is_open = tag.end, False
    # A model that closes its answer has finished, although it forgot to close its reasoning.
    if is_open and not text[:end].rstrip().endswith("</answer>"):
        return None
    return start, end


def block_before(text: str, part_start: int) -> Span:
    """The inside of the reasoning block that closes where the answering part starts."""
    *earlier, close = (tag for tag in find_tags(text) if tag.end <= part_start)
    start = max((tag.end for tag in earlier if tag.kind == "opens"), default=0)
    return start, next((tag.start for tag in earlier if tag.start >= start), close.start)


def _run_on_start(text: str, start: int, end: int) -> int:
    """Where the model goes on to a question of its own making, or `end`. The `in` tests only save time."""
    part = text[start:end]
    if ":" in part and "question:" in part:
        inline = _INLINE_HEADER.search(text, start, end)
        if inline and _FINAL_LINE.search(text, start, inline.start()):
            end = inline.start()
    if ":" in part or "[" in part or "user" in part:
        end = _new_question_header(text, start, end)
    end = new_topic_start(text, start, end)
    end = moving_on_start(text, start, end)
    if "?" in part:
        end = _problem_after_final_line(text, start, end)
    return end


def _problem_after_final_line(text: str, start: int, end: int) -> int:
    """Where a word problem with no header follows the final line, or `end`."""
    last_question_mark = max(start, text.rfind("?", start, end))
    final = _FINAL_LINE.search(text, start, last_question_mark)
    if final is None:
        return end
    problem = _NEW_PROBLEM.search(text, final.end(), min(end, final.end() + 1000))
    if problem and not _SELF_TALK.search(text, final.end(), problem.end()):
        return problem.start()
    return end


def _new_question_header(text: str, start: int, end: int) -> int:
    """Where a header such as "Question:" starts a new problem, or `end`."""
    header = _HEADER_LINE.search(text, start, end)
    if header is None:
        return end
    # A response that opens with such a header echoes its question, or asks itself sub-questions.
    asks_itself = _OPENING_HEADER.match(text, start, end) is not None
    numbers_its_steps = False
    for _ in range(_MAX_HEADERS):
        before = text[start : header.start()]
        numbers_its_steps = numbers_its_steps or header["number"] == "1"
        is_next_step = numbers_its_steps and header["number"] != "1" and "###" not in before
        if _FINAL_LINE.search(before) and not is_next_step:
            return header.start()
        question, _, after = text[header.end() : min(end, header.end() + 400)].partition("?")
        is_whole_problem = ". " in question and DIGIT.search(question)
        if _BULLET.match(text, header.start()) or _belongs_to_the_solution(before, question, after):
            asks_itself = True
        elif not numbers_its_steps and (is_whole_problem or not asks_itself):
            return header.start()
        header = _HEADER_LINE.search(text, header.end(), end)
        if header is None:
            break
    return end


def _belongs_to_the_solution(before: str, question: str, after: str) -> bool:
    """Whether a question under a header is part of the solution, judged by the text before and after the question."""
    stated = _STEP_NUMBER.sub("", before)
    has_answered = DIGIT.search(stated) or before.strip(" .\n#").endswith(("none", "unknown")) or find_doubts(before)
    is_in_docstring = before.count('"""') % 2 == 1
    if not has_answered or is_in_docstring:
        return True
    if _UNFINISHED_PREAMBLE.search(before[-200:]) or _ANNOUNCES_A_WRITE_UP.search(before[-200:]):
        return True
    return _ends_the_prompt(before, question) or _restates(question, stated, after)


def _ends_the_prompt(before: str, headed: str) -> bool:
    """Whether the text so far is the end of an echoed question, and the header only says how to answer it."""
    line = headed.partition("\n")[0].strip()
    return before.rstrip().endswith("?") and "=" not in before and line.endswith(".") and not DIGIT.search(line)


def _restates(question: str, before: str, after: str) -> bool:
    """Whether the text so far only sets out the facts, and the question asks about those facts."""
    lines = [line.strip() for line in before[-_MAX_PREAMBLE:].split("\n") if line.strip()]
    if not lines or len(before) > _MAX_PREAMBLE or _CONCLUDES.search(before) or _CALCULATES.search(lines[-1]):
        return False
    given, asked = set(_NUMBER.findall(before)), set(_NUMBER.findall(question))
    if not asked and _HEADS_THE_GIVENS.search(before):
        return True
    if _CALCULATES.search(before):
        return False
    if len(lines) == 1 and announces_a_step(lines[0]) and ". " not in lines[0]:
        return True
    if not asked:
        # The question's numbers may stand in several lines before it, or be used in the working after it.
        lines_with_numbers = [line for line in lines if DIGIT.search(line)]
        used_after = given & set(_NUMBER.findall(after))
        if len(lines_with_numbers) > 1 or len(used_after) > 1:
            return ". " not in question
    shares_a_topic = not set(_TOPIC.findall(question)).isdisjoint(_TOPIC.findall(before))
    return len(given) > 1 and shares_a_topic and (asked <= given or given <= asked)
