"""Questions and replies inside chat messages and API objects."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from gsmboard.formats import limits, values
from gsmboard.formats.errors import RowError
from gsmboard.formats.records import Record
from gsmboard.formats.values import as_list, dig, mapping

_USER = ("user", "human")
_ASSISTANT = ("assistant", "bot", "gpt", "model", "ai")
_TEXT_KEYS = ("content", "response", "text", "completion", "generated_text", "prediction", "output_text", "output")
_TEXT_PARTS = ("text", "output_text", "input_text", "refusal")
_OTHER_PARTS = ("reasoning", "thinking", "redacted_thinking", "image", "image_url", "tool_use", "message")
_DEEPEST = 4
_LONGEST_CLOSING_WORD = 20  # A shorter turn may only end the conversation, as TERMINATE does.


class Reply(NamedTuple):
    text: str
    finish_reason: str | None = None
    tokens: int | None = None
    correct: bool | None = None
    reward: float | None = None

    def record(self, **shared: Any) -> Record:
        """The reply as a record. The `shared` fields override the reply's own."""
        own: dict[str, Any] = {"finish_reason": self.finish_reason, "tokens": self.tokens, "correct": self.correct}
        return Record(response=self.text, reward=self.reward, **(own | shared))


def is_conversation(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(_role(turn) for turn in value)


def is_reply(value: dict[str, Any], loosely: bool = False) -> bool:
    """Whether an object is an API's reply or a chat turn. With `loosely`, a text under a usual name is enough."""
    is_turn = _role(value) in _ASSISTANT and "content" in value
    has_choices = any(isinstance(choice, dict) for choice in as_list(value.get("choices")))
    if is_turn or has_choices or _role(value.get("message")):
        return True
    return loosely and ("error" in value or not value.keys().isdisjoint(_TEXT_KEYS))


def first_and_last(turns: list[Any]) -> dict[int, str]:
    """A conversation's first request, under the key 0, and the model's last reply, under the key -1."""
    # An agent's log may give the roles as the agent saw them, and then names the model's turns.
    by_name = any(turn.get("name") == "assistant" for turn in turns)
    found: dict[int, str] = {}
    for turn in turns:
        text = _text_or_blank(turn)
        is_from_model = turn.get("name") == "assistant" if by_name else _role(turn) in _ASSISTANT
        if is_from_model:
            is_closing_word = len(text) < _LONGEST_CLOSING_WORD and not any(map(str.isdigit, text))
            if not (is_closing_word and found.get(-1)):  # A closing word does not replace an answer.
                found[-1] = text
        elif by_name or _role(turn) in _USER:
            found.setdefault(0, text)
            if len(text) > _LONGEST_CLOSING_WORD and "?" in text:  # The reply before it was a worked example.
                found.pop(-1, None)
    return found


def _text_or_blank(turn: dict[str, Any]) -> str:
    try:
        return _turn_text(turn, "message")
    except RowError:
        return ""


def ends_with_reply(value: Any) -> bool:
    return is_conversation(value) and _role(value[-1]) in _ASSISTANT


def count_shots(prompt: Any) -> int | None:
    """The number of worked examples in a chat prompt. None for any other prompt."""
    if not is_conversation(prompt):
        return None
    return sum(_role(turn) in _ASSISTANT for turn in prompt[:-1])


def question_in(prompt: Any) -> str:
    """The prompt itself, or the last user turn of a conversation."""
    if isinstance(prompt, dict):
        prompt = prompt.get("messages") or prompt.get("question") or [prompt]
    if is_conversation(prompt):
        asked = [turn for turn in prompt if _role(turn) in _USER]
        return _turn_text(asked[-1], "question") if asked else ""
    if isinstance(prompt, list):
        texts = [part for part in prompt if isinstance(part, str)]
        return values.text(texts[-1], "question") if texts else _content(prompt, "question")
    return values.text(prompt, "question")


def replies_in(value: Any, depth: int = _DEEPEST) -> list[Reply]:
    """One reply for each sample in a value: text, a message, an API's object, or a list of those."""
    if not isinstance(value, list | dict):
        return [Reply(values.text(value, "response"))]
    if not depth:
        raise RowError("the response is nested too deeply", "Give it as text, or as a list of texts.")
    if isinstance(value, dict):
        return _object_replies(value, depth)
    if is_conversation(value) and any(_role(turn) not in _ASSISTANT for turn in value):
        return [Reply(_turn_text(value[-1], "response") if ends_with_reply(value) else "")]
    if value and all(dig(part, "type") in _TEXT_PARTS + _OTHER_PARTS for part in value):
        return [Reply(_content(value, "response"))]
    replies: list[Reply] = []
    for item in value:
        replies += replies_in(item, depth - 1)
        check_sample_count(len(replies))
    return replies or [Reply("")]


def check_sample_count(count: int) -> None:
    if count > limits.MAX_SAMPLES:
        raise RowError(f"the row has more than the limit of {limits.MAX_SAMPLES:,} samples", "Keep fewer samples.")


def _object_replies(value: dict[str, Any], depth: int) -> list[Reply]:
    if "choices" in value:
        replies = replies_in(value["choices"], depth - 1)
    elif isinstance(value.get("message"), dict):
        replies = [Reply(_turn_text(value["message"], "response"))]
    elif _role(value):
        replies = [Reply(_turn_text(value, "response"))]
    else:
        replies = replies_in(value[_text_key(value)], depth - 1)
    if len(replies) > 1:  # The object's usage covers all the replies together.
        return replies
    return [_with_details(replies[0], value)]


def _with_details(reply: Reply, value: dict[str, Any]) -> Reply:
    """The reply with the finish reason, tokens, verdict and reward that the object around it gives."""
    reason = value.get("finish_reason") or value.get("stop_reason") or value.get("done_reason")
    tokens = output_tokens(mapping(value.get("usage")))
    if tokens is None:
        tokens = values.count(value.get("eval_count"))  # Ollama's own format.
    correct = value.get("correct", value.get("label"))
    # A value model scores every token, and its last score is that of the whole response.
    rewards = [value["reward"]] if "reward" in value else as_list(value.get("vscores"))
    return Reply(
        text=reply.text,
        finish_reason=reply.finish_reason or values.finish_reason(reason or dig(value, "incomplete_details", "reason")),
        tokens=reply.tokens if tokens is None else tokens,
        correct=correct if isinstance(correct, bool) else reply.correct,
        reward=values.real(rewards[-1]) if rewards else reply.reward,
    )


def output_tokens(usage: Mapping[str, Any]) -> int | None:
    """The tokens that a model wrote, reasoning included. Gemini counts its thinking only in the total."""
    written = values.count(usage.get("completion_tokens", usage.get("output_tokens")))
    prompt, total = values.count(usage.get("prompt_tokens")), values.count(usage.get("total_tokens"))
    if prompt is None or total is None:
        return written
    return max(total - prompt, written or 0)


def _text_key(value: dict[str, Any]) -> str:
    for key in _TEXT_KEYS:
        # The Responses API has its reply under `output`, and uses `text` for formatting options.
        is_options = key == "text" and "output" in value
        if key in value and not is_options:
            return key
    raise RowError("the response is an object with no text that can be found", "Give the response as text.")


def _role(turn: Any) -> str:
    role = dig(turn, "role") or dig(turn, "from")
    return role.strip().lower() if isinstance(role, str) else ""


def _turn_text(turn: dict[str, Any], what: str) -> str:
    for key in ("content", "prompt", "value", "refusal"):
        if turn.get(key) is not None:
            return _content(turn[key], what)
    return ""


def _content(content: Any, what: str) -> str:
    """A message's text, without its reasoning parts."""
    if not isinstance(content, list):
        return values.text(content, what)
    parts = []
    for entry in content:
        if dig(entry, "type") == "message":
            parts += as_list(entry.get("content"))
        else:
            parts.append(entry)
    texts = []
    for part in parts:
        if isinstance(part, str):
            texts.append(part)
        elif mapping(part).get("type", "text") in _TEXT_PARTS:
            texts.append(values.text(dig(part, "text") or dig(part, "refusal"), what))
    return values.text("\n".join(texts), what)
