"""One chat request: retried while that may help, and reworded for endpoints that refuse a parameter."""

import asyncio
import random
import re
import time
from collections.abc import Callable
from typing import Any

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception

from gsmboard.errors import GsmboardError
from gsmboard.formats.settings import SERVED_BY
from gsmboard.runner.address import Address
from gsmboard.runner.connection import Connection
from gsmboard.runner.plan import Plan
from gsmboard.runner.replies import Choice, Reply, read_reply, retry_after
from gsmboard.runner.routing import Routing, provider_of
from gsmboard.runner.services import Refusal, ignored_settings, read_refusal

FIRST_BACKOFF_SECONDS = 1.0
_LONGEST_BACKOFF_SECONDS = 60
_LONGEST_WAIT_SECONDS = 600
_UNSUPPORTED = re.compile(r"unsupported|not support|not allowed|not permitted|deprecated|\bonly\b", re.IGNORECASE)
_ABOUT_CHOICES = re.compile(r"(?<!\\)\bn\b|\bchoices?\b|\bcandidate", re.IGNORECASE)


class RequestError(Exception):
    """One question got no answer. Others still may."""


class RateLimitError(RequestError):
    """The account has asked too much just now."""


class RejectedError(RequestError):
    """The endpoint will not take this request, however often it is sent."""


class TurnedAwayError(RejectedError):
    """The endpoint will not put this question to the model, for a reason that lies in the question."""

    def __init__(self, reason: str, said: str) -> None:
        super().__init__(f"{reason} ({said})")
        self.reason = reason


def _is_transient(error: BaseException) -> bool:
    return isinstance(error, RequestError) and not isinstance(error, RejectedError)


class _Backoff:
    """Counts one question's failures in a row, and tells tenacity how long to wait and when to give up."""

    def __init__(self, retries: int, count_replies: Callable[[], int]) -> None:
        self.failures = 0
        self._retries = retries
        self._count_replies = count_replies
        self._replies_before = count_replies()
        self._seconds = 0.0

    def note_failure(self, state: RetryCallState) -> None:
        assert state.outcome
        self._seconds = min(FIRST_BACKOFF_SECONDS * 2 ** min(self.failures, 10), _LONGEST_BACKOFF_SECONDS)
        replies = self._count_replies()
        if isinstance(state.outcome.exception(), RateLimitError) and replies > self._replies_before:
            self.failures = 0  # Other questions get through the rate limit, so this one is only waiting for its turn.
        else:
            self.failures += 1
        self._replies_before = replies

    def seconds_to_wait(self, _state: RetryCallState) -> float:
        return self._seconds * random.uniform(0.5, 1)

    def gives_up(self, _state: RetryCallState) -> bool:
        return self.failures > self._retries


class Endpoint:
    def __init__(self, address: Address, plan: Plan, routing: Routing, *, timeout: float, retries: int) -> None:
        self._connection = Connection(address, timeout)
        self._address = address
        self._plan = plan
        self._timeout = timeout
        self._retries = retries
        self._routing = routing
        self._token_limit_name = "max_tokens"
        self._takes_n = True
        self._was_reached = False
        self._replies = 0
        self._paused_until = 0.0
        self._suspected: set[str] = set()  # Settings left out on trial. They count as refused once that has helped.
        self.refused: set[str] = set()
        self.ignored: set[str] = set()

    async def close(self) -> None:
        await self._connection.close()

    async def ask(self, question: str, samples: list[int]) -> Reply:
        """A reply with at least one of these samples. Raises GsmboardError when no other question would fare better."""
        backoff = _Backoff(self._retries, lambda: self._replies)
        retrying = AsyncRetrying(
            retry=retry_if_exception(_is_transient),
            after=backoff.note_failure,
            wait=backoff.seconds_to_wait,
            stop=backoff.gives_up,
            reraise=True,
        )
        return await retrying(self._attempt, question, samples, backoff)

    async def _attempt(self, question: str, samples: list[int], backoff: _Backoff) -> Reply:
        """Sending a request again with other parameters is a part of the same attempt."""
        reply = None
        while reply is None:
            while time.monotonic() < self._paused_until:
                await asyncio.sleep(self._paused_until - time.monotonic())
            reply = await self._send(question, self._parameters(samples), is_retry=backoff.failures > 0)
        self._replies += 1
        return reply

    def _parameters(self, samples: list[int]) -> dict[str, Any]:
        parameters: dict[str, Any] = {
            name: value for name, value in self._plan.parameters.items() if name not in self.refused | self._suspected
        }
        parameters[self._token_limit_name] = parameters.pop("max_tokens")
        if len(samples) > 1 and self._takes_n:
            parameters["n"] = len(samples)
        if "seed" in parameters:
            parameters["seed"] += samples[0]  # Otherwise samples that are asked one by one would all be the same.
        return parameters

    async def _send(self, question: str, parameters: dict[str, Any], *, is_retry: bool) -> Reply | None:
        """None when the request is to be sent again with other parameters."""
        refused = tuple(sorted(self.refused | self._suspected))
        route = self._routing.fields()
        try:
            response = await self._connection.post(
                {"messages": self._plan.prompt.messages(question)} | parameters | route
            )
        except TimeoutError:
            raise RequestError(f"no whole reply within --timeout, {self._timeout:g} s") from None
        except ConnectionError as cause:
            if not self._was_reached and (is_retry or not self._retries):
                raise GsmboardError(
                    f"{self._address.url} cannot be reached ({cause}). Start the server, or correct --base-url."
                ) from None
            raise RequestError(str(cause)) from None
        self._was_reached = True
        provider = provider_of(response.headers, response.text)
        if response.status < 300 and (reply := read_reply(response.text)).choices:
            self._routing.recognise(response.headers, response.text)
            if not self._routing.accepts(provider, route):
                return None
            ignored = tuple(name for name in ignored_settings(response.headers, response.text) if name in parameters)
            self.ignored.update(ignored)
            self.refused.update(refused)
            return reply._replace(refused=refused, ignored=ignored, provider=provider)
        refusal = read_refusal(response.status, response.text)
        if refusal.is_cut_off and "n" not in parameters:
            provider = provider or self._routing.provider
            if not self._routing.accepts(provider, route):
                return None
            return Reply([Choice(None, "length")], {}, None, refused, provider=provider)
        if not (refusal.turned_away or refusal.lacks_credit) and self._adapt(refusal, parameters):
            return None
        wait = retry_after(response.headers)
        raise self._failure(refusal, refusal.wait if wait is None else wait)

    def _adapt(self, refusal: Refusal, sent: dict[str, Any]) -> bool:
        """Give up a parameter that the error blames, and say whether there was one. Each can go only once."""
        status, message = refusal.status, refusal.message
        is_bad_request = status in (400, 422)
        if refusal.is_cut_off:
            # The error does not say which sample was cut off. Keeping only whole batches would flatter the model.
            self._takes_n = False
        elif is_bad_request and "max_tokens" in sent and "max_completion_tokens" in message:
            self._token_limit_name = "max_completion_tokens"
        elif "n" in sent and (is_bad_request or status in (500, 501)) and _ABOUT_CHOICES.search(message):
            self._takes_n = False
        elif is_bad_request and "temperature" in sent and "temperature" in message and _UNSUPPORTED.search(message):
            self.refused.add("temperature")
        elif refusal.lacks_provider and "parameters" in message:
            return self._give_up_a_default(sent)
        else:
            return False
        return True

    def _give_up_a_default(self, sent: dict[str, Any]) -> bool:
        """OpenRouter does not say which parameter its providers lack. Reasoning models often take no temperature."""
        if "n" in sent:
            self._takes_n = False
        elif "temperature" in sent and (not self._replies or "temperature" in self._suspected):
            self._suspected.add("temperature")
        else:
            return False
        return True

    def _failure(self, refusal: Refusal, wait: float | None) -> Exception:
        address, status = self._address, refusal.status
        said = f"HTTP {status}: {address.quotable(refusal.message)}"
        if refusal.turned_away:
            return TurnedAwayError(refusal.turned_away, said)
        if refusal.lacks_credit:
            return GsmboardError(f"The account's credit is used up ({said}). Add credit, then run this again.")
        if refusal.daily_quota_is_spent:  # The wait that comes with it is only seconds.
            return GsmboardError(f"The day's quota is used up ({said}). Raise it, or run this again tomorrow.")
        if refusal.is_not_for_chat:
            return GsmboardError(
                f"{self._plan.model} does not answer chat completions ({said}). It probably needs the Responses API, "
                "which gsmboard does not call. Choose another --model, or run our task in Inspect: "
                f"inspect eval gsmboard/robustness --model openai/{self._plan.model} -M responses_api=true"
            )
        if refusal.lacks_provider:
            who = f"The provider {self._routing.wanted} does not take" if self._routing.wanted else "No provider takes"
            return GsmboardError(
                f"{who} this request ({said}). Check --model and each --setting, or try again later. "
                f"For another provider, give --setting {SERVED_BY}=NAME and another --out."
            )
        if status < 300:
            return RequestError(f"the reply holds no completion: {address.quotable(refusal.message)}")
        if refusal.denies_access:  # Not quoted: these messages tend to show a part of the key.
            return GsmboardError(f"{address.url} denies access (HTTP {status}). {address.key_remedy}")
        if status in (404, 405):
            return GsmboardError(
                f"{address.url} has no chat endpoint, or no model {self._plan.model!r} ({said}). "
                "Check --model, and --base-url, which usually ends in /v1."
            )
        if status not in (408, 409, 425, 429) and status < 500:
            return RejectedError(said)
        if wait is not None:
            if wait > _LONGEST_WAIT_SECONDS:
                return GsmboardError(
                    f"The endpoint asks to wait {wait / 60:,.0f} minutes ({said}). Run this again then."
                )
            # The limit is the account's, so every request waits.
            self._paused_until = max(self._paused_until, time.monotonic() + wait)
        return RateLimitError(said) if status == 429 else RequestError(said)
