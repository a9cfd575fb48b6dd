"""Reads what an endpoint sent back. Servers follow the format loosely, so nothing in it is taken for granted."""

import json
import math
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from operator import itemgetter
from typing import Any, NamedTuple

from gsmboard.formats import values
from gsmboard.formats.messages import output_tokens

_BROKEN_OFF = ("error", "abort", "aborted", "cancelled", "insufficient_system_resource")


class Choice(NamedTuple):
    text: str | None
    finish_reason: str | None


class Reply(NamedTuple):
    choices: list[Choice]
    usage: dict[str, int]  # The token counts of the whole request.
    tokens: int | None  # The response's length. None with several choices, since the format has no count for each.
    refused: tuple[str, ...] = ()  # Settings that were left out, because the endpoint refuses them.
    ignored: tuple[str, ...] = ()  # Settings that were sent, and had no effect.
    provider: str | None = None  # Who answered for a router.


def read_reply(body: str) -> Reply:
    """The choices that the model finished. A choice that the server broke off is left out, to be asked again."""
    content = parsed(body)
    listed = content.get("choices")
    entries = [values.mapping(entry) for entry in listed] if isinstance(listed, list) else []
    if all(type(entry.get("index")) is int for entry in entries):
        entries.sort(key=itemgetter("index"))  # They may be listed as they finished, the shortest first.
    choices = [choice for entry in entries if (choice := _choice(entry))]
    usage = _usage(values.mapping(content.get("usage")))
    return Reply(choices, usage, usage.get("completion_tokens") if len(entries) == 1 else None)


def _usage(counts: Mapping[str, Any]) -> dict[str, int]:
    usage = {"prompt_tokens": values.count(counts.get("prompt_tokens")), "completion_tokens": output_tokens(counts)}
    return {name: count for name, count in usage.items() if count is not None}


def _choice(entry: Mapping[str, Any]) -> Choice | None:
    message = values.mapping(entry.get("message"))
    reason = entry["finish_reason"] if isinstance(entry.get("finish_reason"), str) else None
    text = message.get("content")
    if isinstance(text, list):
        text = "".join(str(part.get("text", "")) for part in map(values.mapping, text) if part.get("type") == "text")
    if not text and message.get("refusal"):
        text = message["refusal"]
    if reason in _BROKEN_OFF or entry.get("error") or not isinstance(text, str | None):
        return None
    # A model may write no text, as when it thinks up to the token limit. With no finish reason, the server failed.
    if not text and not reason:
        return None
    reasoning = message.get("reasoning_content") or message.get("reasoning")
    if not (text or "").strip() and isinstance(reasoning, str) and reasoning.strip():
        # The tags let the grader tell reasoning from an answer. Reasoning that was cut off is then no answer.
        text = f"<think>\n{reasoning.strip()}\n</think>"
    return Choice(text, reason)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that the server asks to wait."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        try:
            seconds = float(headers.get(name, "")) * unit
        except ValueError:
            continue
        if math.isfinite(seconds):
            return max(seconds, 0)
    try:
        return max(parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time(), 0)
    except ValueError:
        return None


def parsed(body: str) -> Mapping[str, Any]:
    try:
        content = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    if isinstance(content, list) and content:  # Gemini puts an error in a list.
        content = content[0]
    return values.mapping(content)
