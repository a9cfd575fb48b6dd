"""Anthropic's Message Batches: the requests that were sent and the results file, joined by `custom_id`."""

from collections.abc import Iterable, Iterator

from gsmboard.formats import messages, values
from gsmboard.formats.containers.table import Table, numbered
from gsmboard.formats.names import SYNONYMS, Row
from gsmboard.formats.settings import settings_in
from gsmboard.formats.tools.batches import Batch, Request, Result
from gsmboard.formats.values import as_list, dig, mapping

_FAILURES = ("errored", "canceled", "expired")


class AnthropicBatch(Batch):
    name = "Anthropic Message Batches"

    def recognises(self, table: Table) -> bool:
        requests = as_list(table.first.get("requests"))
        row = mapping(requests[0]) if requests else table.first
        if row.keys() in ({"custom_id", "result"}, {"custom_id", "params", "result"}):
            return dig(row, "result", "type") in _FAILURES or "content" in mapping(dig(row, "result", "message"))
        is_request = "custom_id" in row and "messages" in mapping(row.get("params"))
        return is_request and row.keys().isdisjoint(("result", *SYNONYMS["response"]))

    def rows_in(self, table: Table) -> Iterable[tuple[int, Row]]:
        return _requests_of_calls(table) if isinstance(table.first.get("requests"), list) else table.rows

    def request_in(self, row: Row) -> Request | None:
        if "params" not in row:
            return None
        params = mapping(row["params"])
        thinking = mapping(params.get("thinking"))
        options = {
            "shots": messages.count_shots(params.get("messages")) or None,
            "thinking": thinking.get("type") != "disabled" if thinking else None,
            "reasoning_tokens": thinking.get("budget_tokens"),
            "reasoning_effort": dig(params, "output_config", "effort"),
        }
        question = messages.question_in(params.get("messages"))
        return Request(question, values.name(params.get("model")), settings_in(params, options))

    def result_in(self, row: Row) -> Result | None:
        if "params" in row and "result" not in row:
            return None
        message = mapping(dig(row, "result", "message"))
        if "content" not in message:
            return Result(None, [])
        return Result(values.name(message.get("model")), messages.replies_in(message | {"role": "assistant"}))


def _requests_of_calls(table: Table) -> Iterator[tuple[int, Row]]:
    """The API takes no input file, so people save the body of the call that created the batch."""
    for _, body in table.rows:
        yield from numbered(map(mapping, as_list(body.get("requests"))))
