"""Inspect's logs, as `.json` or as `.eval`."""

from collections.abc import Iterator
from typing import Any

from gsmboard.formats import limits, messages, values
from gsmboard.formats.base import NO_QUESTION, Format, item_facts
from gsmboard.formats.containers.table import Table, numbered
from gsmboard.formats.errors import NotResultsError
from gsmboard.formats.messages import Reply
from gsmboard.formats.names import Row
from gsmboard.formats.records import Record, ResultsFile
from gsmboard.formats.tools.companions import name_the_run
from gsmboard.formats.values import as_list, dig, mapping

_ATTACHMENT_PREFIXES = ("attachment://", "tc://")


class InspectLog(Format):
    name = "Inspect"
    separate = True

    def recognises(self, table: Table) -> bool:
        return {"task", "model"} <= mapping(table.first.get("eval")).keys()

    def read(self, table: Table) -> ResultsFile:
        _, log = next(table.rows)
        # A JSON log holds its samples, and an archive's follow its header.
        inside = list(numbered(map(mapping, as_list(log.get("samples")))))
        file = self.collect(table, inside)
        if not file.rows:
            remedy = "Run the evaluation to its end, without --no-log-samples."
            raise NotResultsError(table.name, "the Inspect log has no samples", remedy, 1)
        status = values.name(log.get("status"))
        if status != "success":
            file.notes.append(f"The evaluation did not finish (its status is {status}), so samples may be missing.")
        spec = log["eval"]
        if task := values.name(spec.get("task_id")):  # `inspect eval-retry` writes a new log with the same id.
            file.attempt = task, str(spec.get("created"))
        epochs = values.count(dig(spec, "config", "epochs")) or 1
        name_the_run(
            file,
            values.name(spec["model"]),
            mapping(spec.get("model_args")),
            {name: value for name, value in mapping(spec.get("task_args")).items() if "shot" in name},
            mapping(spec.get("model_generate_config")),
            mapping(dig(log, "plan", "config")),
            {"samples": epochs if epochs > 1 else None},
        )
        return file

    def records(self, row: Row, file: ResultsFile) -> Iterator[Record]:
        attachments = mapping(row.get("attachments"))
        output = mapping(row.get("output"))
        question = _resolved(messages.question_in(row.get("input")), attachments)
        replies = _replies(output)
        if not question:
            file.left_out[NO_QUESTION] += 1
            return
        facts = item_facts(row.get("metadata"), row.get("target"))
        file.benchmark_hash = values.name(dig(row, "metadata", "benchmark_hash"))
        epoch = min(values.count(row.get("epoch"), least=1) or 1, limits.MAX_SAMPLES)
        if _has_failed(row, replies):
            yield Record(question, **facts, sample=epoch - 1, failed=True)
            return
        replies = replies or [Reply("", "length")]  # The sample hit a limit before the model answered.
        score = next(iter(mapping(row.get("scores")).values()), row.get("score"))
        for index, reply in enumerate(replies):
            yield Record(
                question,
                _resolved(reply.text, attachments),
                **facts,
                correct=values.verdict(dig(score, "value")) if index == 0 else None,
                sample=(epoch - 1) * len(replies) + index,
                finish_reason=reply.finish_reason,
                tokens=values.count(dig(output, "usage", "output_tokens")) if len(replies) == 1 else None,
            )


def _has_failed(sample: Row, replies: list[Reply]) -> bool:
    """Whether a sample has an error, was marked invalid, or ended with neither a reply nor a limit."""
    if sample.get("error") or sample.get("invalidation"):
        return True
    if not replies and not sample.get("limit"):
        return True
    return bool(dig(sample, "output", "error")) and not any(reply.finish_reason == "length" for reply in replies)


def _replies(output: Row) -> list[Reply]:
    replies = messages.replies_in(output["choices"]) if output.get("choices") else []
    # A solver may replace the completion, and that is what Inspect scores. Older logs do not store it.
    if completion := values.text(output.get("completion"), "response"):
        return [Reply(completion, replies[0].finish_reason if replies else None), *replies[1:]]
    return replies


def _resolved(text: str, attachments: dict[str, Any]) -> str:
    """Inspect may keep a long text once, and refer to it elsewhere."""
    if text.startswith(_ATTACHMENT_PREFIXES):
        return values.text(attachments.get(text.partition("//")[2], text), "attachment")
    return text
