"""NeMo-Skills: `eval-results/BENCHMARK/output.jsonl`, or an `output-rsN.jsonl` for each sample."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple

from gsmboard.formats import golds, values
from gsmboard.formats.base import Format, item_facts
from gsmboard.formats.containers.table import Table
from gsmboard.formats.errors import SAVE_AGAIN, RowError
from gsmboard.formats.names import Row
from gsmboard.formats.records import Record, ResultsFile
from gsmboard.formats.tools.naming import SEEDS_OR_VARIANTS, has_model_field, name_after_folders, task_name

_FILE_NAME = re.compile(r"output(?P<kind>-greedy|-rs(?P<seed>\d{1,9}))?(?:_chunk_\d+)?\.jsonl(?:-async)?")
_JUDGED = "eval-results"
_BEFORE_THE_JUDGE = "tmp-eval-results"


class _Output(NamedTuple):
    file: ResultsFile
    folder: PurePath
    run_folder: PurePath
    is_greedy: bool


@dataclass
class NemoSkills(Format):
    name = "NeMo-Skills"

    _outputs: list[_Output] = field(default_factory=list)

    def recognises(self, table: Table) -> bool:
        row = table.first
        has_question = isinstance(_question(row), str)
        if not (has_question and "expected_answer" in row and isinstance(row.get("generation"), str)):
            return False
        name = _FILE_NAME.fullmatch(table.source.place.name)
        if name and name["kind"]:
            return True
        # Anyone may call a file output.jsonl.
        is_in_place = name and ("num_generated_tokens" in row or _JUDGED in table.source.place.parts)
        return bool(is_in_place or "symbolic_correct" in row) and not has_model_field(row)

    def read(self, table: Table) -> ResultsFile:
        file = self.collect(table)
        place = table.source.place
        name = _FILE_NAME.fullmatch(place.name)
        if name is None:  # The file's own name then says more than its folder's.
            return file
        run_folder, stage, data_set = _located(place.parent)
        for record in file.records:
            record.sample = int(name["seed"] or 0)
            record.task = task_name(data_set)
        if stage:  # A judge's files are a later state of the same generations.
            state = "judged" if stage == _JUDGED else "generated"
            file.attempt = (str(run_folder / data_set / place.name), state)
        self._outputs.append(_Output(file, place.parent, run_folder, is_greedy=name["seed"] is None))
        return file

    def records(self, row: Row, file: ResultsFile) -> Iterator[Record]:
        question = values.text(_question(row), "question")
        if not question or "generation" not in row:
            raise RowError("the row lacks its problem or its generation", SAVE_AGAIN)
        response = values.text(row["generation"], "response")
        gold = golds.UNANSWERABLE if row.get("expected_answer") == "insufficient" else row.get("expected_answer")
        if row.get("error") and not response:
            yield Record(question, **item_facts(row, gold), failed=True)
            return
        record = Record(question, response, **item_facts(row, gold))
        record.correct = values.verdict(row.get("symbolic_correct", row.get("is_correct")))
        record.extracted = values.name(row.get("predicted_answer"))
        record.reward = values.real(row.get("reward_model_score"))
        # A judge or a reward model overwrites these with its own.
        if "judgement" not in row and "reward_model_score" not in row:
            record.finish_reason = values.finish_reason(row.get("finish_reason"))
            record.tokens = values.count(row.get("num_generated_tokens"))
        yield record

    def finish(self) -> None:
        name_after_folders([(output.file, output.run_folder) for output in self._outputs], self.name)
        # A greedy output beside sampled ones is another run, not one more sample.
        greedy = [output for output in self._outputs if output.is_greedy]
        sampled_folders = {output.folder for output in self._outputs if not output.is_greedy}
        mixed_runs = {output.run_folder for output in greedy if output.folder in sampled_folders}
        for output in greedy:
            if output.run_folder in mixed_runs:
                for record in output.file.records:
                    record.condition = "greedy"


def _question(row: Row) -> object:
    return row.get("problem", row.get("question"))  # Older releases have only `question`.


def _located(folder: PurePath) -> tuple[PurePath, str | None, str]:
    """The run's folder, the stage and the data set in RUN/STAGE/DATA_SET. The last two may be missing."""
    for parent in (folder, *folder.parents):
        if parent.name in (_JUDGED, _BEFORE_THE_JUDGE):
            return parent.parent, parent.name, "/".join(folder.relative_to(parent).parts)
    if SEEDS_OR_VARIANTS.fullmatch(folder.name):
        return folder.parent, None, folder.name
    return folder, None, ""
