"""The run folders of LUC-AI4FM/gsm-symbolic-2026: `requests.jsonl` and `raw.jsonl`, joined by `custom_id`."""

import re
from collections.abc import Iterator

from gsmboard.formats import values
from gsmboard.formats.containers.table import Table
from gsmboard.formats.messages import Reply
from gsmboard.formats.names import Row
from gsmboard.formats.records import ResultsFile
from gsmboard.formats.settings import settings_in
from gsmboard.formats.tools.batches import Batch, Request, Result

# An id is TEMPLATE-CONDITION-INSTANCE. The other conditions are the study's NoOp sets, which no benchmark holds. Their
# prompts are hashes, or changed copies of questions whose licence forbids passing those on.
_ID = re.compile(r"\d{4}-(gsm8k|symbolic|p1|p2|noop\w*)-\d\d")
_QUESTION_MARK, _ANSWER_MARK = "\nQ: ", "\nA: "


class GsmSymbolic2026(Batch):
    name = "GSM-Symbolic 2026 study"

    def recognises(self, table: Table) -> bool:
        row = table.first
        has_own_fields = "prompt_sha256" in row or {"type", "date_utc"} <= row.keys()
        return has_own_fields and _condition(row) is not None

    def read(self, table: Table) -> ResultsFile | None:
        file = super().read(table)
        if file:
            file.notes.append("Responses to the study's own NoOp questions are not read.")
        return file

    def rows_in(self, table: Table) -> Iterator[tuple[int, Row]]:
        for line, row in table.rows:
            if not (_condition(row) or "").startswith("noop"):
                yield line, row

    def request_in(self, row: Row) -> Request | None:
        if "prompt_sha256" not in row:
            return None
        *before, last = values.text(row.get("prompt"), "prompt").split(_QUESTION_MARK)
        question = last.partition(_ANSWER_MARK)[0]
        shots = max(len(before) - 1, 0)  # The first part is the instruction.
        return Request(question, values.name(row.get("model")), settings_in(row, {"shots": shots}))

    def result_in(self, row: Row) -> Result | None:
        if "prompt_sha256" in row:
            return None
        model = values.name(row.get("model"))
        if row.get("type") != "succeeded":
            return Result(model, [])
        text = values.text(row.get("text"), "response")
        tokens = values.count(values.dig(row, "usage", "output"))
        return Result(model, [Reply(text, values.finish_reason(row.get("stop_reason")), tokens)])


def _condition(row: Row) -> str | None:
    found = _ID.fullmatch(str(row.get("custom_id")))
    return found[1] if found else None
