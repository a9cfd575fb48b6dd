"""verifiers: `traces.jsonl`, or the older `results.jsonl` with the `metadata.json` that names the model."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

from gsmboard.errors import Message, Remedy
from gsmboard.formats import messages, values
from gsmboard.formats.base import NO_QUESTION, item_facts
from gsmboard.formats.containers.table import Table
from gsmboard.formats.errors import SAVE_AGAIN, RowError
from gsmboard.formats.failures import FAILED
from gsmboard.formats.names import Row
from gsmboard.formats.records import Record, ResultsFile
from gsmboard.formats.settings import settings_in
from gsmboard.formats.tools.companions import Harness, Summary, name_the_run, summaries_on_disk
from gsmboard.formats.tools.naming import has_model_field, task_name
from gsmboard.formats.tools.rollouts import number_samples, rewards_to_verdicts
from gsmboard.formats.values import as_list, dig, mapping

# What verifiers' math environments call the reward for a right answer.
_CORRECTNESS = ("correct", "correct_answer", "correct_answer_reward_func")
_DEFAULT_AGENT = "agent"


class Verifiers(Harness):
    name = "verifiers"

    def recognises(self, table: Table) -> bool:
        return _is_episode(table.first) or _is_trace(table.first) or _is_older_results(table) or _is_metadata(table)

    def read(self, table: Table) -> ResultsFile | None:
        place = table.source.place
        if _is_metadata(table):
            self.summaries.append(Summary(place, table.first))
            return None
        file = self.collect(table)
        number_samples(file.records)
        rewards_to_verdicts(file.records)
        is_older = _is_older_results(table)
        file.stand_in_model = _model_in_folder(place, has_harness=not is_older)
        if is_older:
            self.waiting.append((file, place, table.source.on_disk))
        return file

    def records(self, row: Row, file: ResultsFile) -> Iterator[Record]:
        found: list[Record]
        if "traces" in row:
            found = [_from_trace(trace, row) for trace in _policy_traces(row)]
            found = found or [_from_trace({"task": row.get("task")}, row)]  # It failed before its first trace.
        elif "nodes" in row:
            found = [_from_trace(row, {})]
        elif "completion" in row:
            found = [_from_older_row(row)]
        else:
            raise RowError("the row has neither traces nor a completion", SAVE_AGAIN)
        for record in found:
            if record.question:
                yield record
            else:
                file.left_out[FAILED if record.failed else NO_QUESTION] += 1

    def finish(self) -> None:
        for file, place, on_disk in self.waiting:
            found = [summary for summary in self.summaries if summary.place.parent == place.parent]
            # Results under another name may have been moved beside another run's metadata.
            if place.name != "results.jsonl":
                found = []
            elif not found and on_disk:
                found = list(summaries_on_disk(Path(place.parent).glob("metadata.json"), _is_metadata, self.budget))
            if len(found) == 1:
                metadata = found[0].fields
                sampling = mapping(metadata.get("sampling_args"))
                settings = mapping(sampling.get("extra_body")), sampling, {"samples": metadata["rollouts_per_example"]}
                name_the_run(file, values.name(metadata["model"]), *settings)
                for record in file.records:
                    record.task = task_name(metadata.get("env_id") or metadata.get("env"))
            elif file.stand_in_model is None:
                remedy = Remedy.NAME_THE_MODEL.given(file="metadata.json")
                file.notes.append(Message("The results do not name their model:", remedy))


def _is_episode(row: Row) -> bool:
    traces = row.get("traces")
    return isinstance(traces, list) and {"env", "ok", "errors"} <= row.keys() and all(map(_is_trace, traces))


def _is_trace(row: Any) -> bool:
    return isinstance(dig(row, "nodes"), list) and isinstance(row.get("task"), dict) and "rewards" in row


def _is_older_results(table: Table) -> bool:
    """A prompt, a completion and a reward are in many people's tables, so more is needed."""
    row, place = table.first, table.source.place
    if not {"prompt", "completion", "reward"} <= row.keys() or has_model_field(row):
        return False
    has_timing = {"generation_ms", "scoring_ms"} <= row.keys() or {"timing", "is_truncated"} <= row.keys()
    is_in_place = place.name == "results.jsonl" and "--" in place.parent.parent.name
    return ("example_id" in row and has_timing) or ("task" in row and is_in_place)


def _is_metadata(table: Table) -> bool:
    return {"model", "num_examples", "rollouts_per_example", "sampling_args", "avg_reward"} <= table.first.keys()


def _policy_traces(episode: Row) -> list[Row]:
    """The traces of the model that is evaluated, without the traces of a judge or a simulated user."""
    traces = [mapping(trace) for trace in as_list(episode["traces"])]
    return [trace for trace in traces if dig(trace, "agent", "trainable") is not False] or traces


def _from_trace(trace: Row, episode: Row) -> Record:
    """A trace's last sampled message, or its failure."""
    nodes = [mapping(node) for node in as_list(trace.get("nodes"))]
    sampled = [index for index, node in enumerate(nodes) if node.get("sampled")]
    asked = nodes[: sampled[0]] if sampled else nodes
    task = mapping(dig(trace, "task", "data") or trace.get("task"))
    agent = mapping(trace.get("agent"))
    config = mapping(agent.get("config")) or agent
    run = mapping(episode.get("run") or trace.get("run"))
    # If a trace has an `ok`, its errors may be from earlier attempts.
    is_ok = trace.get("ok", not trace.get("errors"))
    record = Record(
        messages.question_in(task.get("prompt") or [node.get("message") for node in asked]),
        **item_facts(mapping(task.get("info")) | task, task.get("answer")),
        model=values.name(config.get("model")),
        settings=settings_in(config.get("sampling")),
        step=values.count(mapping(run.get("work", run)).get("step")),
        condition=None if agent.get("name") == _DEFAULT_AGENT else values.name(agent.get("name")),
        task=task_name(dig(episode, "env", "id")),
        failed=not (sampled and is_ok),
    )
    if record.failed:
        return record
    last, rewards = nodes[sampled[-1]], mapping(trace.get("rewards"))
    # Before there were calls, a node had its own finish reason and usage.
    call = next((call for call in as_list(trace.get("calls")) if dig(call, "node") == sampled[-1]), last)
    return replace(
        record,
        response=_text(last.get("message")),
        correct=_correctness(rewards),
        reward=_total(rewards),
        model=record.model or values.name(call.get("model")),
        finish_reason=values.finish_reason(call.get("finish_reason")),
        tokens=values.count(dig(call, "usage", "completion_tokens")),
        settings=settings_in(config.get("sampling"), call.get("sampling")),
    )


def _from_older_row(row: Row) -> Record:
    question, completion = messages.question_in(row.get("prompt")), row["completion"]
    facts = item_facts(values.parsed(row.get("info")), row.get("answer"))
    if isinstance(completion, list):
        completion = next((turn for turn in reversed(completion) if dig(turn, "role") == "assistant"), None)
    if row.get("error") or completion is None:
        return Record(question, **facts, failed=True)
    return Record(
        question,
        _text(completion),
        **facts,
        correct=_correctness(row),
        reward=values.real(row.get("reward")),
        finish_reason="length" if row.get("is_truncated") else None,
        tokens=values.count(dig(row, "token_usage", "output_tokens")),
    )


def _text(message: Any) -> str:
    return messages.replies_in(message)[0].text


def _score(reward: Any) -> float | None:
    """A reward is a number, or in newer traces a score with its weight."""
    return values.real(reward.get("score") if isinstance(reward, dict) else reward)


def _correctness(rewards: Row) -> bool | None:
    return next((values.verdict(_score(rewards[name])) for name in _CORRECTNESS if name in rewards), None)


def _total(rewards: Row) -> float | None:
    weighted = []
    for reward in rewards.values():
        score, weight = _score(reward), values.real(mapping(reward).get("weight", 1))
        if score is not None and weight is not None:
            weighted.append(score * weight)
    return sum(weighted) if weighted else None


def _model_in_folder(place: PurePath, *, has_harness: bool) -> str | None:
    """The model in ENVIRONMENT--MODEL/RUN/FILE. A slash in the model's name is also written as two hyphens."""
    _, *names = place.parent.parent.name.split("--")
    return values.name("/".join(names[:-1] if has_harness else names))
