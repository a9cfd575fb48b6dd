"""Gemini's batches: an input and an output file joined by `key`. Vertex AI's output repeats each request."""

from typing import Any

from gsmboard.formats import values
from gsmboard.formats.containers.table import Table
from gsmboard.formats.messages import Reply, check_sample_count
from gsmboard.formats.names import SYNONYMS, Row, tidy_keys
from gsmboard.formats.settings import settings_in
from gsmboard.formats.tools.batches import Batch, Request, Result
from gsmboard.formats.values import as_list, dig, mapping

_RESULT_FIELDS = frozenset({"response", "error", "status"})
_FIELDS = _RESULT_FIELDS | {"key", "metadata", "request"}


class GeminiBatch(Batch):
    name = "Gemini Batch"
    id_field = "key"

    def recognises(self, table: Table) -> bool:
        row = table.first
        has_request = any("parts" in mapping(turn) for turn in as_list(dig(row, "request", "contents")))
        if has_request and "processed_time" in row:  # Vertex AI, which also copies the input's other fields.
            return True
        if has_request and "key" in row and row.keys().isdisjoint(SYNONYMS["response"]):
            return True
        if not row.keys() <= _FIELDS:  # Someone's own table, with the API's objects among its fields.
            return False
        has_response = not _fields(row.get("response")).keys().isdisjoint(("candidates", "prompt_feedback"))
        has_error = "message" in mapping(row.get("error") or row.get("status"))
        return has_request or (self.id_in(row) is not None and (has_response or has_error))

    def id_in(self, row: Row) -> str | None:
        key = row.get("key", dig(row, "metadata", "key"))
        return str(key) if isinstance(key, str | int) else None

    def request_in(self, row: Row) -> Request | None:
        if "request" not in row:
            return None
        request = _fields(row["request"])
        turns = [mapping(turn) for turn in as_list(request.get("contents"))]
        asked = [turn for turn in turns if turn.get("role") != "model"]  # A user's turn may have no role.
        config = _fields(request.get("generation_config"))
        thinking = _fields(config.get("thinking_config"))
        options = {
            "shots": sum(turn.get("role") == "model" for turn in turns[:-1]) or None,
            "samples": config.get("candidate_count"),
            "reasoning_effort": thinking.get("thinking_level"),
        }
        question = _text(asked[-1], "question", separator="\n") if asked else ""
        return Request(question, _model(request.get("model")), settings_in(config, thinking, options))

    def result_in(self, row: Row) -> Result | None:
        if "request" in row and _RESULT_FIELDS.isdisjoint(row):
            return None
        response = _fields(row.get("response"))
        candidates = [_fields(candidate) for candidate in as_list(response.get("candidates"))]
        check_sample_count(len(candidates))
        tokens = _tokens(response) if len(candidates) == 1 else None  # Usage covers all candidates together.
        replies = []
        for candidate in candidates:
            reason = values.finish_reason(candidate.get("finish_reason"))
            replies.append(Reply(_text(candidate.get("content"), "response"), reason, tokens))
        return Result(_model(response.get("model_version")), replies)


def _fields(value: Any) -> Row:
    """The API writes its names in camel case, and its Python client in snake case."""
    return tidy_keys(mapping(value))


def _text(content: Any, what: str, separator: str = "") -> str:
    """A turn's text, without the model's thoughts."""
    parts = [mapping(part) for part in as_list(dig(content, "parts"))]
    texts = [values.text(part.get("text"), what) for part in parts if not part.get("thought")]
    return values.text(separator.join(texts), what)


def _tokens(response: Row) -> int | None:
    """Thoughts are counted apart from the answer, although they use up the same limit."""
    usage = _fields(response.get("usage_metadata"))
    counts = [values.count(usage.get(name)) for name in ("candidates_token_count", "thoughts_token_count")]
    return values.count(sum(count or 0 for count in counts), least=1)


def _model(value: Any) -> str | None:
    name = values.name(value)
    return name.removeprefix("models/") if name else None
