"""Every Eval Ever: `UUID_samples.jsonl`, with the aggregate record `UUID.json` that has the settings."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

from gsmboard.errors import InputError
from gsmboard.formats import golds, messages, values
from gsmboard.formats.base import NO_QUESTION, item_facts
from gsmboard.formats.containers.table import Table
from gsmboard.formats.errors import SAVE_AGAIN, NotResultsError, RowError
from gsmboard.formats.names import Row
from gsmboard.formats.records import Record, ResultsFile, Settings
from gsmboard.formats.settings import settings_in
from gsmboard.formats.tools.companions import Harness, Summary, summaries_on_disk
from gsmboard.formats.tools.export import RUN, Export
from gsmboard.formats.tools.naming import task_name
from gsmboard.formats.values import as_list, dig, mapping

# An instance's metadata holds only text, so these fields of a gsmboard export are written there as JSON.
_AS_JSON = (RUN, "step", "sample", "correct", "reward", "step_rewards", "first_error_step", "tokens", "settings")
_GRADED_HERE = "gsmboard_"  # Metadata with this prefix is for other readers. Ingesting grades the response again.
_MOST_BARE = 0.1
_GIVE_THE_ORIGINAL = "give the harness's own log instead"


class EveryEvalEver(Harness):
    name = "Every Eval Ever"
    _seen: set[tuple[Any, ...]]

    def recognises(self, table: Table) -> bool:
        is_instance = {"evaluation_id", "sample_id", "interaction_type", "input"} <= table.first.keys()
        return is_instance or _is_aggregate(table)

    def read(self, table: Table) -> ResultsFile | None:
        if _is_aggregate(table):
            if not table.first.get("detailed_evaluation_results"):
                cause = "this Every Eval Ever record holds figures, and no responses"
                remedy = f"Give a record that has its UUID_samples.jsonl beside it, or {_GIVE_THE_ORIGINAL}."
                raise NotResultsError(table.name, cause, remedy, table.line)
            self.summaries.append(Summary(table.source.place, table.first))
            return None
        if RUN in mapping(table.first.get("metadata")):
            return self._read_our_own(table)
        self._seen = set()
        file = self.collect(table)
        if _may_hold_extracted_answers(table.first):
            _use_verdicts_if_extracted(file, table)
        self.waiting.append((file, table.source.place, table.source.on_disk))
        return file

    def _read_our_own(self, table: Table) -> ResultsFile:
        rows = ((line, _exported_row(instance)) for line, instance in table.rows)
        file = Export(self.budget, self.given, self.lookup, self.spool).read(replace(table, rows=rows))
        file.format = self.name
        return file

    def records(self, row: Row, file: ResultsFile) -> Iterator[Record]:
        if not isinstance(row.get("input"), dict):
            raise RowError("the row's input is not an object with the question under raw", SAVE_AGAIN)
        question = _question(row)
        if not question:
            file.left_out[NO_QUESTION] += 1
            return
        metadata, responses = mapping(row.get("metadata")), _responses(row)
        epoch = values.count(metadata.get("epoch"), least=1) or 1
        shared = item_facts(metadata, dig(row, "input", "reference"))
        shared |= {"model": values.name(row.get("model_id")), "task": _task(row)}
        # A response has a row for each metric, filter and scorer. A filter or a scorer also changes its text.
        text = None if _may_hold_extracted_answers(row) else hash(tuple(responses))
        key = (values.name(row.get("sample_id")), epoch, question, text, *shared.values())
        if key in self._seen:
            return
        self._seen.add(key)
        if row.get("error") and not any(responses):
            yield Record(question, **shared, sample=epoch - 1, failed=True)
        elif len(responses) > 1:  # The row's verdict and tokens are of all its responses together.
            for index, response in enumerate(responses):
                yield Record(question, response, **shared, sample=(epoch - 1) * len(responses) + index)
        elif not responses and _verdict(row) is None:
            raise RowError("the row has neither a response, a verdict nor an error", SAVE_AGAIN)
        else:
            yield Record(
                question,
                responses[0] if responses else None,
                **shared,
                correct=_verdict(row),
                sample=epoch - 1,
                finish_reason=values.finish_reason(metadata.get("stop_reason") or metadata.get("finish_reason")),
                tokens=_output_tokens(mapping(row.get("token_usage"))),
            )

    def finish(self) -> None:
        for file, place, on_disk in self.waiting:
            aggregate = self._aggregate_of(place, on_disk)
            settings = {task: _settings(aggregate, task) for task in {record.task for record in file.records}}
            for record in file.records:
                record.settings, record.task = settings[record.task], task_name(record.task)
            stated_rows = values.count(dig(aggregate, "detailed_evaluation_results", "total_rows"))
            if not aggregate:
                file.notes.append("The settings are not known, since the aggregate record is not beside the samples.")
            elif stated_rows and stated_rows > file.rows:
                file.notes.append(f"The aggregate record counts {stated_rows:,} rows, and the file has {file.rows:,}.")

    def _aggregate_of(self, place: PurePath, on_disk: bool) -> Row:
        """The record with the same UUID. It is empty if there is none."""
        uuid = _uuid(place)
        found = [summary for summary in self.summaries if _uuid(summary.place) == uuid]
        found = [summary for summary in found if summary.place.parent == place.parent] or found
        if not found and on_disk:
            found = list(summaries_on_disk([Path(place.parent, f"{uuid}.json")], _is_aggregate, self.budget))
        return found[0].fields if len(found) == 1 else {}


def metadata_of(exported: Row, **graded_here: str) -> dict[str, str]:
    """What an instance needs, besides its question and response, to be read back as this row of an export."""
    metadata = {f"{_GRADED_HERE}{name}": text for name, text in graded_here.items()}
    for name, value in exported.items():
        if name not in ("question", "response"):
            metadata[name] = json.dumps(value) if name in _AS_JSON else value
    return metadata


def _exported_row(instance: Row) -> Row:
    row = {"question": dig(instance, "input", "raw")}
    row["response"] = next(iter(as_list(dig(instance, "output", "raw"))), None)
    for name, value in mapping(instance.get("metadata")).items():
        if name in _AS_JSON:
            row[name] = _from_json(value)
        elif not name.startswith(_GRADED_HERE):
            row[name] = value
    return row


def _from_json(value: Any) -> Any:
    """The value that a text holds as JSON. Anything else comes back as it is."""
    with suppress(TypeError, ValueError, RecursionError):
        return json.loads(value)
    return value


def _is_aggregate(table: Table) -> bool:
    return {"schema_version", "model_info", "evaluation_results"} <= table.first.keys()


def _uuid(place: PurePath) -> str:
    return place.name.partition(".json")[0].removesuffix("_samples")


def _question(row: Row) -> str:
    """lm-evaluation-harness logs a chat prompt as JSON text."""
    prompt = dig(row, "input", "raw")
    turns = values.parsed(prompt)
    return messages.question_in(turns if messages.is_conversation(turns) else prompt)


def _responses(row: Row) -> list[str]:
    """A single turn's samples, or the model's last message in a conversation."""
    if turns := as_list(row.get("messages")):
        said = [dig(turn, "content") for turn in turns if dig(turn, "role") == "assistant"]
        return [values.text(said[-1], "response") if said else ""]
    texts = as_list(dig(row, "output", "raw"))
    messages.check_sample_count(len(texts))
    return [values.text(text, "response") for text in texts]


def _filter(row: Row) -> str | None:
    name = values.name(dig(row, "metadata", "filter"))
    return None if name == "none" else name


def _task(row: Row) -> str | None:
    """lm-evaluation-harness's converter names an evaluation TASK/FILTER."""
    name = values.name(row.get("evaluation_name"))
    return name and name.removesuffix(f"/{_filter(row)}")


def _verdict(row: Row) -> bool | None:
    """`is_correct` is filled in even for a mean or a graded score, so it counts only where the score says the same."""
    verdict = values.verdict(dig(row, "evaluation", "is_correct"))
    return verdict if verdict == values.verdict(dig(row, "evaluation", "score")) else None


def _output_tokens(usage: Row) -> int | None:
    """Reasoning included. Only the total shows whether a converter counted it apart. HELM's writes 0 for unknown."""
    given, written, reasoning, total = (
        values.count(usage.get(f"{kind}_tokens")) or 0 for kind in ("input", "output", "reasoning", "total")
    )
    if given + written + reasoning == total:
        written += reasoning
    return written or None


def _may_hold_extracted_answers(row: Row) -> bool:
    """The converters for lm-evaluation-harness and Inspect save a filter's or a scorer's answer as the output."""
    is_from_inspect = {"stop_reason", "epoch"} <= mapping(row.get("metadata")).keys()
    return is_from_inspect or _filter(row) is not None


def _use_verdicts_if_extracted(file: ResultsFile, table: Table) -> None:
    """Grading another grader's answers would pass its figures off as ours, so such a run is self-reported."""
    answered = [record for record in file.records if not record.failed]
    bare = sum(bool(record.response) and golds.is_bare(record.response) for record in answered)
    if bare <= _MOST_BARE * len(answered):
        return
    cause = "the converter kept the harness's extracted answers in place of the responses"
    if lacking := next((record for record in answered if record.correct is None), None):
        remedy = f"{_GIVE_THE_ORIGINAL.capitalize()}."
        raise InputError(table.name, f"{cause}, and this row's score is no verdict", remedy, lacking.line)
    for record in answered:
        record.response = None
    whose = f"those of the filter {_filter(table.first)}" if _filter(table.first) else "the file's"
    file.notes.append(f"The verdicts are {whose}, since {cause}. To grade the responses, {_GIVE_THE_ORIGINAL}.")


def _settings(aggregate: Row, task: str | None) -> Settings | None:
    """The settings on which the task's results agree, or all results where none has the task's name."""
    results = list(map(mapping, as_list(aggregate.get("evaluation_results"))))
    own = [result for result in results if f"{result.get('evaluation_name')}/".startswith(f"{task}/")]
    found = []
    for result in own or results:
        config = mapping(result.get("generation_config"))
        others = {name: _from_json(value) for name, value in mapping(config.get("additional_details")).items()}
        found.append(settings_in(others, config.get("generation_args")))
    return found[0] if found and all(each == found[0] for each in found) else None
