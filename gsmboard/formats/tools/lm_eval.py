"""lm-evaluation-harness: `samples_TASK_DATE.jsonl`, with the `results_DATE.json` that names the model."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from gsmboard.errors import Message, Remedy
from gsmboard.formats import messages, values
from gsmboard.formats.base import item_facts
from gsmboard.formats.containers.table import Table
from gsmboard.formats.errors import SAVE_AGAIN, NotResultsError, RowError, listing
from gsmboard.formats.names import Row, tidy_keys
from gsmboard.formats.records import Record, ResultsFile
from gsmboard.formats.settings import settings_in
from gsmboard.formats.tools.companions import Harness, Summary, name_the_run, stamp, summaries_on_disk
from gsmboard.formats.values import as_list, dig, mapping
from gsmboard.hiding import scrubbed

_MODEL_ARGUMENTS = ("peft", "delta", "pretrained", "model", "path", "engine")
_QUESTIONS = ("question", "problem", "input")
_PAIRED_TASKS = ("gsm8k", "gsm_plus", "gsm_plus_mini")
_BACKEND = re.compile(r"[a-z][a-z_-]{0,39}")  # The Python API logs a class's name, which no command takes.
_ARGUMENT_NAME = re.compile(r"[a-z][a-z\d_]{0,39}")
# Arguments that hold no secret, besides the settings that every run keeps.
_PLAIN_ARGUMENT = re.compile(
    r"max_\w+|\w+_parallel_size|gpu_memory_utilization|num_concurrent|timeout|tokenizer_backend"
)
_PLAIN_VALUE = re.compile(r"[\w.-]{1,64}")


class Command(NamedTuple):
    """How the harness was started, for suggesting the next command. A value that may be private is None."""

    backend: str | None
    task: str | None  # One of the tasks that pair with each other.
    limit: float | None
    model_args: dict[str, str | None]
    gen_kwargs: dict[str, str | None]
    multiturn: bool
    has_system_instruction: bool


class LmEval(Harness):
    name = "lm-evaluation-harness"
    _seen: set[tuple[Any, ...]]

    def recognises(self, table: Table) -> bool:
        return {"doc", "resps"} <= table.first.keys() or _is_summary(table)

    def read(self, table: Table) -> ResultsFile | None:
        if _is_summary(table):
            self.summaries.append(Summary(table.source.place, table.first))
            return self._read_inner_samples(table) if mapping(table.first.get("samples")) else None
        if _is_likelihood(table.first):
            cause = "this task scores likelihoods, and holds no written responses"
            raise NotResultsError(table.name, cause, "Give the samples of gsm8k or gsm_plus.", table.line)
        self._seen = set()
        file = self.collect(table)
        if len(self._seen) < file.rows:
            first = values.name(table.first.get("filter")) or "the first"
            file.notes.append(f"The file has a row for each filter. Each response was read once; verdicts: {first}.")
        self.waiting.append((file, table.source.place, table.source.on_disk))
        return file

    def _read_inner_samples(self, table: Table) -> ResultsFile:
        """What the Python API returns holds every task's samples."""
        file, summary = self.new_file(table), table.first
        for task, samples in summary["samples"].items():
            self._seen = set()
            rows = [(table.line, row) for row in map(mapping, as_list(samples)) if not _is_likelihood(row)]
            part = self.add_rows(self.new_file(table), rows)
            name_the_run(part, model_of(summary), *_settings(summary, task))
            file.records += part.records
            file.rows += part.rows
        return file

    def records(self, row: Row, file: ResultsFile) -> Iterator[Record]:
        requests = as_list(row.get("resps"))
        if not requests:
            raise RowError("the row has no response field (resps)", SAVE_AGAIN)
        doc = tidy_keys(mapping(row.get("doc")))
        asked = _requests(row.get("arguments"))
        prompt, options = asked[0]
        bare = next((doc[name] for name in _QUESTIONS if isinstance(doc.get(name), str)), None)
        question = messages.question_in(bare or _chat(prompt))
        if not question:
            raise RowError("the row has neither a question nor a prompt", SAVE_AGAIN)
        responses = [reply.text for reply in messages.replies_in(requests[0])]
        if len(asked) > 1 and all(other == prompt for other, _ in asked):  # Our task makes a request for each sample.
            responses = [reply.text for request in requests for reply in messages.replies_in(request)[:1]]
        facts = item_facts(doc, doc.get("answer"), row.get("target"))
        file.benchmark_hash = values.name(doc.get("benchmark_hash"))
        key = (values.name(row.get("doc_id")), question, *facts.values(), hash(tuple(responses)))
        if key in self._seen:
            return
        self._seen.add(key)
        is_vote = len(responses) > 1 and "first" not in str(row.get("filter"))
        verdict = None if is_vote else values.verdict(row.get("exact_match", row.get("math_verify")))
        settings = settings_in(options, {"samples": len(responses) if len(responses) > 1 else None})
        for sample, response in enumerate(responses):
            correct = verdict if sample == 0 else None  # The harness judged only the first sample.
            yield Record(question, response, **facts, correct=correct, sample=sample, settings=settings)

    def finish(self) -> None:
        for file, place, on_disk in self.waiting:
            summary = _summary_of(place, self.summaries)
            if summary is None and on_disk:
                beside = Path(place.parent).glob(f"*{stamp(place)}.json" if stamp(place) else "results*.json")
                summary = _summary_of(place, list(summaries_on_disk(beside, _is_summary, self.budget)))
            if summary:
                task = _task(place, summary)
                name_the_run(file, model_of(summary.fields), *_settings(summary.fields, task))
                file.facts["lm_eval"] = _command(summary.fields, task)._asdict()
            elif re.fullmatch(r"[^_].*__.*[^_]", place.parent.name):  # The harness writes org/model as org__model.
                name_the_run(file, values.name(place.parent.name.replace("__", "/")))
            else:
                wanted = listing([f"results_{stamp(place) or 'DATE'}.json"])
                remedy = Remedy.NAME_THE_MODEL.given(file=wanted)
                file.notes.append(Message("The samples do not name their model:", remedy))


def _is_summary(table: Table) -> bool:
    return isinstance(table.first.get("results"), dict) and bool({"configs", "n_shot"} & table.first.keys())


def _is_likelihood(row: Row) -> bool:
    first = next(iter(as_list(row.get("resps"))), None)
    return isinstance(first, list) and bool(first) and isinstance(first[0], list | float)


def _requests(arguments: Any) -> list[tuple[Any, Any]]:
    """The prompt and the generation options of at least one request. Older releases list them; newer ones name them."""
    if isinstance(arguments, dict):
        found = [(dig(request, "arg_0"), dig(request, "arg_1")) for request in arguments.values()]
    else:
        found = [(_entry(request, 0), _entry(request, 1)) for request in as_list(arguments)]
    return found or [(None, None)]


def _entry(request: Any, place: int) -> Any:
    entries = as_list(request)
    return entries[place] if place < len(entries) else None


def _chat(prompt: Any) -> Any:
    """A chat API's prompt is logged as a list that holds the messages as JSON text."""
    turns = values.parsed(prompt[0] if isinstance(prompt, list) and len(prompt) == 1 else prompt)
    return turns if messages.is_conversation(turns) else prompt


def _task(place: PurePath, summary: Summary) -> str:
    tasks = mapping(summary.fields.get("configs")) or mapping(summary.fields.get("results"))
    stem = place.name.partition(f"_{stamp(place)}")[0] if stamp(place) else place.stem
    return max((task for task in tasks if stem == task or stem.endswith(f"_{task}")), key=len, default="")


def _summary_of(place: PurePath, summaries: list[Summary]) -> Summary | None:
    """The summary of the same evaluation. Another evaluation's may be of another model, and is never used."""
    same = [summary for summary in summaries if stamp(place) and stamp(summary.place) == stamp(place)]
    if not same:
        undated = [summary for summary in summaries if not (stamp(place) and stamp(summary.place))]
        same = [summary for summary in undated if summary.place.parent == place.parent]
    # Prefer a summary in the same folder, and then a summary that lists the file's task.
    same = [summary for summary in same if summary.place.parent == place.parent] or same
    same = [summary for summary in same if _task(place, summary)] or same
    return same[0] if len({model_of(summary.fields) for summary in same}) == 1 else None


def arguments_in(value: Any) -> Row:
    """Arguments by name. Older releases keep them as they were typed: a=1,b=2."""
    if isinstance(value, str):
        typed = [part.partition("=") for part in value.split(",")]
        return {name.strip(): text for name, _, text in typed}
    return mapping(value)


def model_of(summary: Row) -> str | None:
    arguments = arguments_in(dig(summary, "config", "model_args"))
    names = (*map(arguments.get, _MODEL_ARGUMENTS), summary.get("model_name"))
    return next(filter(None, map(values.name, names)), None)


def name_argument(arguments: Mapping[str, Any]) -> str | None:
    """Which of the model's arguments gives the run its name."""
    return next((name for name in _MODEL_ARGUMENTS if name in arguments), None)


def _command(summary: Row, task: str) -> Command:
    config = mapping(summary.get("config"))
    backend = str(config.get("model"))
    return Command(
        backend=backend if _BACKEND.fullmatch(backend) else None,
        task=task if task in _PAIRED_TASKS else None,
        limit=values.real(config.get("limit")),
        model_args=_without_secrets(config.get("model_args")),
        gen_kwargs=_without_secrets(config.get("gen_kwargs")),
        multiturn=bool(summary.get("fewshot_as_multiturn")),
        has_system_instruction=bool(summary.get("system_instruction")),
    )


def _without_secrets(arguments: Any) -> dict[str, str | None]:
    kept: dict[str, str | None] = {}
    for name, value in arguments_in(arguments).items():
        if not _ARGUMENT_NAME.fullmatch(name):
            continue
        text = str(value)
        is_harmless = text in ("True", "False") or _PLAIN_ARGUMENT.fullmatch(name) or settings_in({name: value})
        is_plain = _PLAIN_VALUE.fullmatch(text) and scrubbed(text) == text
        kept[name] = text if is_harmless and is_plain else None
    return kept


def _settings(summary: Row, task: str) -> list[Row]:
    config = mapping(dig(summary, "configs", task))
    arguments = arguments_in(dig(summary, "config", "model_args"))
    shots = values.count(dig(summary, "n_shot", task)) or values.count(config.get("num_fewshot"))
    if not shots:
        shots = 0 if config else None  # Without the task's configuration, the number is not known.
    split = config.get("fewshot_split") or config.get("training_split")
    source = "fixed" if dig(config, "fewshot_config", "samples") else split
    is_chat = bool(summary.get("chat_template")) or "chat" in str(dig(summary, "config", "model"))
    return [
        {name: value for name, value in arguments.items() if name not in ("backend", "n")},
        mapping(config.get("generation_kwargs")),
        arguments_in(dig(summary, "config", "gen_kwargs")),
        {"shots": shots, "shots_source": source if shots else None, "chat": is_chat},
    ]
