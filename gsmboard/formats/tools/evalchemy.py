"""evalchemy: `MODEL/results_DATE.json`, with each benchmark's examples inside its scores."""

from collections.abc import Iterator
from typing import Any

from gsmboard.formats import messages, values
from gsmboard.formats.base import NO_QUESTION, Format, item_facts
from gsmboard.formats.containers.table import Table, numbered
from gsmboard.formats.errors import SAVE_AGAIN, NotResultsError, RowError, listing
from gsmboard.formats.names import Row, tidy_keys
from gsmboard.formats.records import Record, ResultsFile
from gsmboard.formats.tools.companions import name_the_run
from gsmboard.formats.tools.lm_eval import arguments_in, model_of
from gsmboard.formats.tools.naming import task_name
from gsmboard.formats.values import as_list, dig, mapping

# Each benchmark keeps the names that its data set has.
_QUESTIONS = ("problem", "question", "prompt")
_GOLDS = ("expected_answer", "answer", "right_answer", "gold")


class Evalchemy(Format):
    name = "evalchemy"
    separate = True

    def recognises(self, table: Table) -> bool:
        if "model_args" not in mapping(table.first.get("config")):
            return False
        return any(_has_responses(_first_example(scores)) for scores in mapping(table.first.get("results")).values())

    def read(self, table: Table) -> ResultsFile:
        summary = table.first
        file = self.new_file(table)
        skipped = []
        for task, scores in summary["results"].items():
            first = _first_example(scores)
            if not _has_responses(first) or first.keys().isdisjoint(_GOLDS):
                skipped.append(task)
                continue
            start = len(file.records)
            self.add_rows(file, numbered(tidy_keys(mapping(row)) for row in as_list(scores["examples"])))
            for record in file.records[start:]:
                record.task = task_name(task)
        if not file.rows:
            cause = f"no benchmark in it has both responses and golds ({listing(skipped)})"
            raise NotResultsError(table.name, cause, "Give the results of a math benchmark.", table.line)
        if skipped:
            file.notes.append(f"Skipped, as they lack responses or golds: {listing(skipped)}.")
        # Its benchmarks choose their own temperature, whatever gen_kwargs says.
        arguments = arguments_in(summary["config"]["model_args"])
        settings = {name: arguments.get(name) for name in ("revision", "dtype", "quantization")}
        name_the_run(file, model_of(summary), settings, {"max_tokens": summary["config"].get("max_tokens")})
        return file

    def records(self, row: Row, file: ResultsFile) -> Iterator[Record]:
        if not _has_responses(row):
            raise RowError("the example lacks its model_output or its model_answer", SAVE_AGAIN)
        prompt = next((row[name] for name in _QUESTIONS if row.get(name)), None)
        question = messages.question_in(prompt)
        if not question:
            file.left_out[NO_QUESTION] += 1
            return
        facts = item_facts(row, *(row.get(name) for name in _GOLDS))
        answers = as_list(row["model_answers"]) if "model_answers" in row else [row["model_answer"]]
        for sample, reply in enumerate(messages.replies_in(row.get("model_outputs", row.get("model_output")))):
            extracted = values.name(answers[sample]) if sample < len(answers) else None
            yield Record(question, reply.text, **facts, sample=sample, extracted=extracted)


def _first_example(scores: Any) -> Row:
    examples = as_list(dig(scores, "examples"))
    return tidy_keys(mapping(examples[0])) if examples else {}


def _has_responses(example: Row) -> bool:
    """A benchmark that repeats its questions has the plural names."""
    return {"model_output", "model_answer"} <= example.keys() or {"model_outputs", "model_answers"} <= example.keys()
