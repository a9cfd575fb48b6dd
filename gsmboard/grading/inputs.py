"""Golds as data sets have them, and responses as trainers give them."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from gsmboard.grading.compare.number import Gold, read_gold

Message = Mapping[str, Any]
Response = str | Message | Sequence[Message] | None

_BOX = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*+\})*+)\}")
_TEXT_PARTS = ("text", "output_text", "refusal")


def gold_in(given: Any) -> Gold:
    """Read a bare gold, a list of one gold, or a worked solution's marked answer. Anything else raises ValueError."""
    if isinstance(given, str):
        return _gold_in_text(given)
    given = _array_as_list(given)
    if isinstance(given, list | tuple) and len(given) == 1 and given[0] is not None:
        given = given[0]
    if given is None:
        return Gold(None)
    return _gold_in_text(given) if isinstance(given, str) else read_gold(given)


@lru_cache(maxsize=4096)  # Every sample of a question has the same gold.
def _gold_in_text(text: str) -> Gold:
    if "####" in text:
        text = text.rpartition("####")[2].strip().partition("\n")[0]
    elif "\\boxed{" in text:
        last_box = _BOX.match(text, text.rfind("\\boxed{"))
        if last_box:
            text = last_box[1]
    return read_gold(text)


def text_in(response: Response) -> str:
    """The text to grade. From chat messages, take the model's closing message without its reasoning parts."""
    if isinstance(response, str):
        return response
    if response is None or (isinstance(response, float) and response != response):  # pandas reads "" as NaN.
        return ""
    turns = [response] if isinstance(response, Mapping) else _array_as_list(response)
    if not isinstance(turns, list | tuple) or not all(isinstance(turn, Mapping) and "role" in turn for turn in turns):
        raise TypeError(
            f"A response must be a text, or chat messages with a role and a content, not {repr(response)[:60]}."
        )
    # An earlier reply may be a worked example, or a step before a tool's result.
    if not turns or turns[-1]["role"] not in ("assistant", "model"):
        return ""
    content = _array_as_list(turns[-1].get("content")) or turns[-1].get("refusal") or ""
    parts = content if isinstance(content, list | tuple) else [content]
    texts = [_part_text(part) for part in parts]
    return "\n".join(text for text in texts if text)


def _part_text(part: Any) -> str:
    if not isinstance(part, Mapping):
        return str(part)
    if part.get("type", "text") not in _TEXT_PARTS:
        return ""
    return str(part.get("text") or part.get("refusal") or "")


def _array_as_list(value: Any) -> Any:
    """pandas reads a list in a Parquet file as an array."""
    return value.tolist() if getattr(value, "ndim", 0) else value
