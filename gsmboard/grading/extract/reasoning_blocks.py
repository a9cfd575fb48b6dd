"""Where the reasoning blocks of a response open and close."""

import re
from typing import NamedTuple

_THOUGHT = r"(?:think|thinking|thought|reasoning|scratchpad|seed:think)"
_TOKEN = re.compile(
    rf"""<(?:
      (?P<opens>{_THOUGHT}>|\|(?:begin_of_thought|start_thinking|think)\|>|\|channel\|>\ ?(?:analysis|commentary)
        |(?:\|channel>|unused94>)\ ?thought)
    | (?P<closes>/{_THOUGHT}>|\|end(?:_of_thought|_thinking)\|>|channel\|>|unused95>|\|im_start\|>answer|\|answer\|>
        |\|channel\|>\ ?final(?:[^\n]{{0,40}}?<\|message\|>)?)
    | (?P<ends>(?:/s|eos|end_of_turn|turn\||[|｜](?:endoftext|im_end|eot_id|end_of_text|end.of.sentence|return)[|｜])>)
    | (?P<ends_message>\|end\|>))""",
    re.VERBOSE | re.IGNORECASE,
)
_BRACKETED = re.compile(r"[\[◁](?:(?P<opens>think)|(?P<closes>/think))[\]▷]")
# gpt-oss, decoded without its special tokens: the names of the role and the channel run into the text.
_CHANNEL = re.compile(r"assistant(?:(?P<opens>analysis|commentary)|(?P<closes>final))")
_FIRST_CHANNEL = re.compile(r"\s*+(?P<opens>analysis)(?=[\w\"'(\\$]|<\|message)")


class Tag(NamedTuple):
    start: int
    end: int
    kind: str | None
    """The name of the group that matched: "opens" or "closes" a block, "ends" the response, or "ends_message".

    The end of a message is the end of a block or of the response, depending on where it stands.
    """


def find_tags(text: str) -> list[Tag]:
    """The tags of a lower-case response, in order."""
    matches = list(_TOKEN.finditer(text)) if "<" in text else []
    if ("[" in text and "think]" in text) or "◁" in text:
        matches += _BRACKETED.finditer(text)
    if "assistant" in text:
        matches += _CHANNEL.finditer(text)
    first = _FIRST_CHANNEL.match(text) if "analysis" in text[:20] else None
    if first:
        matches.append(first)
    return sorted(Tag(*match.span(), match.lastgroup) for match in matches) if matches else []


def first_block_close(response: str) -> int:
    """Where the `</think>` stands that closes a block at the response's start, and after which no block opens; or 0."""
    if "<" not in response:
        return 0
    tags = _TOKEN.finditer(response)
    tag = next(tags, None)
    if tag and tag[0] == "<think>" and not response[: tag.start()].strip():
        tag = next(tags, None)
    elif tag and response.find("####", 0, tag.start()) >= 0:  # A reply may end there, and another begin.
        return 0
    if tag and tag[0] == "</think>" and not any(later["opens"] for later in tags):
        return tag.start()
    return 0
