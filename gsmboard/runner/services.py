"""What hosted endpoints mean by their replies, where the status alone would mislead."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from gsmboard.formats import values
from gsmboard.runner.replies import parsed

FLAGGED, TOO_LONG = "flagged by the endpoint's filter", "too long for the model's context"

_CUT_OFF = re.compile(r"max_tokens or model output limit was reached", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low", re.IGNORECASE)
_FLAGGED = re.compile(r"content management policy|prompt was flagged", re.IGNORECASE)
_FLAGGED_CODES = ("content_filter", "content_policy_violation")
_TOO_LONG = re.compile(r"context[ _](?:length|window|size)|prompt is too long", re.IGNORECASE)
_BAD_KEY = re.compile(
    r"API[ _]key[ _](?:not valid|invalid|expired)|(?:a valid|incorrect) API key|Authorization header", re.IGNORECASE
)
_NOT_FOR_CHAT = re.compile(r"only supported in v1/responses|not a chat model|unsupported_api_for_model")
_NO_PROVIDER = re.compile(r"No endpoints found|No allowed providers", re.IGNORECASE)
_SECONDS = re.compile(r"(\d{1,9}(?:\.\d+)?)s")
_IGNORED_BY_OLLAMA = ("top_k", "min_p", "repetition_penalty")
_IGNORED_BY_ANTHROPIC = ("seed", "reasoning_effort", "frequency_penalty", "presence_penalty", "repetition_penalty")


class Refusal(NamedTuple):
    """A reply that holds no completion."""

    status: int
    message: str
    is_cut_off: bool  # The model wrote up to the token limit, and the endpoint kept the text.
    lacks_credit: bool
    turned_away: str | None  # Why this one question was not put to the model.
    denies_access: bool
    is_not_for_chat: bool  # The model answers only on another API.
    lacks_provider: bool  # None of a router's providers fits the request.
    daily_quota_is_spent: bool
    wait: float | None  # The seconds that the body asks to wait.


def read_refusal(status: int, body: str) -> Refusal:
    error = _error_in(body)
    if status == 200 and type(error.get("code")) is int and 400 <= error["code"] < 600:
        status = error["code"]  # OpenRouter has sent its own status before the provider fails.
    metadata = values.mapping(error.get("metadata"))
    message = str(error.get("message") or body)
    codes = [error.get("code")]
    raw = metadata.get("raw")  # A router passes on its provider's own error here.
    if raw:
        cause = _error_in(raw)
        message = f"{message}: {cause.get('message') or raw}"
        codes.append(cause.get("code"))
    is_flagged = metadata.get("reasons") or any(code in _FLAGGED_CODES for code in codes) or _FLAGGED.search(message)
    turned_away = None
    if status in (400, 403) and is_flagged:
        turned_away = FLAGGED
    elif status in (400, 413, 422) and _TOO_LONG.search(f"{message} {codes}"):
        turned_away = TOO_LONG
    details = [values.mapping(detail) for detail in values.as_list(error.get("details"))]
    return Refusal(
        status,
        message,
        is_cut_off=status == 400 and bool(_CUT_OFF.search(message)),
        lacks_credit=status == 402 or bool(_NO_CREDIT.search(body)),
        turned_away=turned_away,
        # Gemini answers a bad key with 400. A provider's error is about the router's key, and not the user's.
        denies_access=status in (401, 403) or (status == 400 and not raw and bool(_BAD_KEY.search(body))),
        is_not_for_chat=status in (400, 404) and bool(_NOT_FOR_CHAT.search(body)),
        lacks_provider=status in (400, 404) and bool(_NO_PROVIDER.search(message)),
        daily_quota_is_spent=status == 429 and any(map(_names_daily_quota, details)),
        wait=_retry_delay(details),
    )


def _names_daily_quota(detail: Mapping[str, Any]) -> bool:
    return any("PerDay" in str(values.dig(each, "quotaId")) for each in values.as_list(detail.get("violations")))


def _retry_delay(details: list[dict[str, Any]]) -> float | None:
    delays = (_SECONDS.fullmatch(str(detail.get("retryDelay"))) for detail in details)
    return next((float(delay[1]) for delay in delays if delay), None)


def ignored_settings(headers: Mapping[str, str], body: str) -> tuple[str, ...]:
    """The settings that the service accepts but does not apply. The reply names the service, even behind a proxy."""
    content = parsed(body)
    if content.get("system_fingerprint") == "fp_ollama":
        return _IGNORED_BY_OLLAMA
    if str(content.get("id")).startswith("msg_") or any(name.lower().startswith("anthropic-") for name in headers):
        return _IGNORED_BY_ANTHROPIC
    return ()


def _error_in(body: Any) -> Mapping[str, Any]:
    content = parsed(body) if isinstance(body, str) else values.mapping(body)
    error = content.get("error") or content
    return {"message": error} if isinstance(error, str) else values.mapping(error)
