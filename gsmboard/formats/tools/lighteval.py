"""lighteval: `details_TASK_DATE.parquet`, with the `results_DATE.json` that names the model."""

from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any

from gsmboard.errors import Message, Remedy
from gsmboard.formats import messages, values
from gsmboard.formats.base import item_facts
from gsmboard.formats.containers.table import Table
from gsmboard.formats.errors import SAVE_AGAIN, NotResultsError, RowError
from gsmboard.formats.names import Row
from gsmboard.formats.records import Record, ResultsFile
from gsmboard.formats.settings import settings_in
from gsmboard.formats.tools.companions import Harness, Summary, name_the_run, stamp, summaries_on_disk
from gsmboard.formats.values import as_list, dig, mapping


class Lighteval(Harness):
    name = "lighteval"

    def recognises(self, table: Table) -> bool:
        row = table.first
        is_nested = "query" in mapping(row.get("doc")) and isinstance(row.get("model_response"), dict)
        is_flat = {"example", "predictions"} <= row.keys() and bool({"full_prompt", "gold", "metrics"} & row.keys())
        return is_nested or is_flat or _is_summary(table)

    def read(self, table: Table) -> ResultsFile | None:
        if _is_summary(table):
            self.summaries.append(Summary(table.source.place, table.first))
            return None
        file = self.collect(table)
        if not file.records:
            cause = "this task scores likelihoods, and holds no written responses"
            raise NotResultsError(table.name, cause, "Give the details of gsm8k or gsm_plus.", table.line)
        self.waiting.append((file, table.source.place, table.source.on_disk))
        return file

    def records(self, row: Row, file: ResultsFile) -> Iterator[Record]:
        doc = row.get("doc")
        if isinstance(doc, dict):
            prompt, texts = doc.get("query"), as_list(dig(row, "model_response", "text"))
            answers, metrics = _chosen(doc), row.get("metric")
            shots = len(doc["fewshot_samples"]) if isinstance(doc.get("fewshot_samples"), list) else None
            options = {"shots": shots, "max_tokens": values.count(doc.get("generation_size"), least=1)}
        else:  # Releases up to 0.10 wrote flat rows. On the Hub, every list in such a row is text.
            doc = {name: values.parsed(row.get(name)) for name in ("choices", "gold_index")}
            prompt = row.get("example")
            texts = [text for request in as_list(values.parsed(row.get("predictions"))) for text in as_list(request)]
            answers, metrics = values.parsed(row.get("gold")) or _chosen(doc), values.parsed(row.get("metrics"))
            options = {"shots": row.get("num_effective_few_shots")}
        if not texts or not all(text is None or isinstance(text, str) for text in texts):
            file.left_out["no written response"] += 1
            return
        question = messages.question_in(prompt)
        if not question:
            raise RowError("the row has no question", SAVE_AGAIN)
        facts = item_facts(doc.get("specific") or row.get("specifics"), answers)
        scores = [score for name, score in mapping(metrics).items() if "maj" not in name]
        verdict = values.verdict(scores[0]) if scores and len(texts) == 1 else None
        settings = settings_in(options, {"samples": len(texts) if len(texts) > 1 else None})
        for sample, reply in enumerate(messages.replies_in(texts)):
            yield Record(question, reply.text, **facts, correct=verdict, sample=sample, settings=settings)

    def finish(self) -> None:
        for file, place, on_disk in self.waiting:
            root, model = _root_and_model(place)
            found = [summary for summary in self.summaries if stamp(summary.place) == stamp(place)]
            if not found and on_disk and stamp(place):
                folders = [place.parent, root / "results" / model] if model else [place.parent]
                paths = [Path(folder, f"results_{stamp(place)}.json") for folder in folders]
                found = list(summaries_on_disk(paths, _is_summary, self.budget))
            general = mapping(found[0].fields["config_general"]) if len(found) == 1 else {}
            config = mapping(general.get("model_config"))
            name = values.name(general.get("model_name")) or values.name(model)
            options = mapping(config.get("generation_parameters") or general.get("generation_parameters"))
            name_the_run(file, name, {key: config.get(key) for key in ("revision", "dtype", "quantization")}, options)
            if limit := values.count(options.get("max_new_tokens"), least=1):  # The model's limit beats the task's.
                for record in file.records:
                    record.settings = (record.settings or {}) | {"max_tokens": limit}
            if name is None:
                remedy = Remedy.NAME_THE_MODEL.given(file="results_DATE.json")
                file.notes.append(Message("The details do not name their model:", remedy))


def _is_summary(table: Table) -> bool:
    return {"config_general", "results"} <= table.first.keys()


def _chosen(doc: Row) -> list[Any]:
    """The gold answers, which lighteval keeps as places in a list of choices."""
    choices = as_list(doc.get("choices"))
    indices = [index for index in as_list(doc.get("gold_index")) if isinstance(index, int)]
    return [answer for index in indices if 0 <= index < len(choices) for answer in as_list(choices[index])]


def _root_and_model(place: PurePath) -> tuple[PurePath, str]:
    """The root and the model in ROOT/details/MODEL/DATE/FILE. The model's name may have slashes."""
    if stamp(place) and place.parent.name == stamp(place):
        for parent in place.parents[2:]:
            if parent.name == "details":
                return parent.parent, place.parent.parent.relative_to(parent).as_posix()
    return place.parent, ""
