"""HELM: `scenario_state.json`, with a request and its completions for each instance."""

from collections.abc import Iterator

from gsmboard.formats import golds, values
from gsmboard.formats.base import NO_QUESTION, Format
from gsmboard.formats.containers.table import Table, numbered
from gsmboard.formats.errors import NotResultsError
from gsmboard.formats.names import Row
from gsmboard.formats.records import Record, ResultsFile
from gsmboard.formats.tools.companions import name_the_run
from gsmboard.formats.values import as_list, dig, mapping

# The other files of a run's folder, which repeat its questions or its predictions.
_SIDE_FILES = ("display_predictions", "display_requests", "instances", "per_instance_stats", "stats")


def _gold(state: Row) -> str | None:
    for reference in as_list(dig(state, "instance", "references")):
        if "correct" in as_list(dig(reference, "tags")):
            return golds.final_answer(dig(reference, "output", "text"))
    return None


class Helm(Format):
    name = "HELM"
    separate = True

    def recognises(self, table: Table) -> bool:
        is_side_file = table.source.place.stem in _SIDE_FILES and {"instance_id", "references"} & table.first.keys()
        return {"adapter_spec", "request_states"} <= table.first.keys() or bool(is_side_file)

    def read(self, table: Table) -> ResultsFile:
        if "request_states" not in table.first:
            raise NotResultsError(table.name, "this file is a view of HELM's results", "Give scenario_state.json.", 1)
        states = numbered(map(mapping, as_list(table.first["request_states"])))
        file = self.collect(table, states)
        spec = mapping(table.first["adapter_spec"])
        settings = {
            "shots": spec.get("max_train_instances"),
            "temperature": spec.get("temperature"),
            "max_tokens": spec.get("max_tokens"),
        }
        name_the_run(file, values.name(spec.get("model")), settings)
        return file

    def records(self, row: Row, file: ResultsFile) -> Iterator[Record]:
        question = values.text(dig(row, "instance", "input", "text"), "question")
        completions = list(map(mapping, as_list(dig(row, "result", "completions"))))
        if not question:
            file.left_out[NO_QUESTION] += 1
            return
        gold = _gold(row)
        trial = values.count(row.get("train_trial_index")) or 0
        # HELM's own changes to an instance, such as typos, are another condition.
        condition = values.name(dig(row, "instance", "perturbation", "name"))
        if not completions or dig(row, "result", "success") is False:
            yield Record(question, gold=gold, sample=trial, condition=condition, failed=True)
            return
        for index, completion in enumerate(completions):
            yield Record(
                question,
                values.text(completion.get("text"), "response"),
                gold=gold,
                sample=trial * len(completions) + index,
                finish_reason=values.finish_reason(dig(completion, "finish_reason", "reason")),
                condition=condition,
            )
