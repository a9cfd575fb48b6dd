"""promptfoo: `promptfoo eval --output`, as one JSON document or as a result a line."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from gsmboard.formats import messages, values
from gsmboard.formats.base import NO_QUESTION, Format, item_facts
from gsmboard.formats.containers.table import Table, numbered
from gsmboard.formats.errors import RowError
from gsmboard.formats.names import SYNONYMS, Row, is_technique, tidy_keys
from gsmboard.formats.records import Record, ResultsFile
from gsmboard.formats.settings import settings_in, technique
from gsmboard.formats.tools.rollouts import number_samples
from gsmboard.formats.values import as_list, dig, mapping

_STRIPPED_OUTPUT, _STRIPPED_PROMPT = "[output stripped]", "[prompt stripped]"
_ERROR = 2  # The failureReason of a result that could not be had, or could not be graded.
_MATCHING_ASSERTIONS = ("equals", "contains", "icontains")
_NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?")


class _Column(NamedTuple):
    """One provider with one prompt, as promptfoo's own table shows them."""

    position: int
    model: str | None
    label: str  # The prompt's name, or else its template.


class Promptfoo(Format):
    name = "promptfoo"
    separate = True
    _by_column: dict[_Column, list[Record]]
    _providers: list[Any]  # As the evaluation's configuration lists them.

    def recognises(self, table: Table) -> bool:
        if results := _results_in(table.first):
            return _is_result(tidy_keys(mapping(results[0])))
        return _is_result(table.first) and {"prompt_idx", "test_idx"} <= table.first.keys()

    def read(self, table: Table) -> ResultsFile:
        self._by_column = defaultdict(list)
        self._providers = as_list(dig(table.first, "config", "providers"))
        inside = list(numbered(tidy_keys(mapping(result)) for result in _results_in(table.first)))
        file = self.collect(table, inside)
        self._tell_columns_apart()
        number_samples(file.records)
        return file

    def records(self, row: Row, file: ResultsFile) -> Iterator[Record]:
        response, provider, prompt = (mapping(row.get(name)) for name in ("response", "provider", "prompt"))
        variables = tidy_keys(mapping(row.get("vars") or dig(row, "test_case", "vars")))
        question = _question(prompt.get("raw"), variables)
        if not question:
            file.left_out[NO_QUESTION] += 1
            return
        named_golds = (variables.get(name) for name in ("answer", *SYNONYMS["gold"]) if name != "label")
        item = mapping(dig(row, "test_case", "metadata")) | variables
        record = Record(
            question,
            **item_facts(item, *named_golds, _asserted_number(row)),
            model=values.name(provider.get("label")) or values.name(provider.get("id")),
            settings=settings_in(self._config_of(provider), provider.get("config"), prompt.get("config")),
            # A failed assertion also sets the result's own `error`, so only the response's means a failed request.
            failed=bool(response.get("error")) or response.get("output") is None,
        )
        if not record.failed:
            record.response, record.correct = _output(response["output"]), _verdict(row)
            record.finish_reason = values.finish_reason(response.get("finishReason"))
            record.tokens = values.count(dig(response, "tokenUsage", "completion"), least=1)  # A cached one has 0.
        label = values.text(prompt.get("label") or prompt.get("display"), "prompt's label")
        self._by_column[_Column(values.count(row.get("prompt_idx")) or 0, record.model, label)].append(record)
        yield record

    def _config_of(self, provider: Row) -> Any:
        """A provider's options, if only one provider in the configuration can be meant."""
        key = "label" if provider.get("label") else "id"
        found = [each for each in self._providers if provider.get(key) in (each, dig(each, key))]
        return dig(found[0], "config") if len(found) == 1 else None

    def _tell_columns_apart(self) -> None:
        """Each column is a run, also where its prompt or its provider has no name of its own."""
        columns = sorted(self._by_column, key=lambda column: column.position)
        labels = list(dict.fromkeys(column.label for column in columns))
        for column in columns:
            prompt = values.name(column.label) if is_technique(column.label) else None
            if prompt is None and len(labels) > 1:
                prompt = f"prompt {labels.index(column.label) + 1}"
            namesakes = [other for other in columns if (other.model, other.label) == (column.model, column.label)]
            condition = f"provider {namesakes.index(column) + 1}" if len(namesakes) > 1 else None
            for record in self._by_column[column]:
                record.prompt = prompt and technique(prompt)
                record.condition = condition


def _results_in(document: Row) -> list[Any]:
    """An output file wraps the summary that the library returns."""
    summary = document["results"] if isinstance(document.get("results"), dict) else document
    return as_list(summary.get("results")) if {"version", "stats"} <= summary.keys() else []


def _is_result(row: Row) -> bool:
    return "raw" in mapping(row.get("prompt")) and isinstance(row.get("provider"), dict) and "success" in row


def _question(raw: Any, variables: Row) -> str:
    """The test's own question if the prompt holds it, and otherwise the whole prompt."""
    turns = values.parsed(raw)  # A chat prompt is saved as JSON text.
    prompt = messages.question_in(turns if messages.is_conversation(turns) else raw)
    for name in ("question", "problem"):
        bare = variables.get(name)
        if isinstance(bare, str) and bare.strip() and (bare.strip() in prompt or prompt == _STRIPPED_PROMPT):
            return values.text(bare, "question")
    return "" if prompt == _STRIPPED_PROMPT else prompt


def _output(output: Any) -> str:
    if output == _STRIPPED_OUTPUT:
        raise RowError("promptfoo stripped the response", "Export again without PROMPTFOO_STRIP_RESPONSE_OUTPUT.")
    if isinstance(output, list | dict):  # promptfoo parses a structured reply.
        output = json.dumps(output, ensure_ascii=False)
    return values.text(output, "response")


def _asserted_number(row: Row) -> str | None:
    """The gold of a test that looks for one number."""
    assertions = [
        each for each in as_list(dig(row, "test_case", "assert")) if dig(each, "type") in _MATCHING_ASSERTIONS
    ]
    expected = str(assertions[0].get("value")).strip() if len(assertions) == 1 else ""
    return expected if _NUMBER.fullmatch(expected) else None


def _verdict(row: Row) -> bool | None:
    """A test without assertions always passes, which says nothing."""
    if dig(row, "grading_result", "reason") == "No assertions" or row.get("failure_reason") == _ERROR:
        return None
    return values.verdict(row.get("success"))
