"""The results JSONL that `gsmboard export` writes. Each row also says which run it is from."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator

from gsmboard.errors import Message, Remedy
from gsmboard.formats import golds, values
from gsmboard.formats.base import Format
from gsmboard.formats.containers.table import Table
from gsmboard.formats.errors import RowError
from gsmboard.formats.fieldmap.row_reader import CONVERTERS
from gsmboard.formats.names import Row
from gsmboard.formats.records import ExportedRun, Record, ResultsFile
from gsmboard.formats.settings import settings_in, technique

RUN = "gsmboard_run"
_MEASUREMENTS = ("reward", "step_rewards", "first_error_step", "finish_reason", "tokens")


def digest(row: Row) -> bytes:
    fields = {name: value for name, value in row.items() if name != RUN and value is not None}
    return hashlib.sha256(json.dumps(fields, sort_keys=True, default=str).encode()).digest()


def checksum(digests: Iterable[bytes]) -> str:
    """A checksum of a run's rows, in any order. A file that was edited after its export holds another run."""
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()[:16]


class Export(Format):
    name = "gsmboard export"

    def recognises(self, table: Table) -> bool:
        return isinstance(table.first.get(RUN), dict) and not (self.given.columns or self.given.where)

    def read(self, table: Table) -> ResultsFile:
        self._runs: dict[str, Row] = {}
        self._digests: dict[str, list[bytes]] = defaultdict(list)
        file = self.collect(table)
        for run_id, run in self._runs.items():
            file.exported_runs[run_id] = ExportedRun(
                run_id,
                responses=len(self._digests[run_id]),
                is_whole=run.get("checksum") == checksum(self._digests[run_id]),
                benchmark_hash=values.name(run.get("benchmark_hash")),
                labels=_texts(run.get("labels")),
                doubts=_texts(run.get("doubts")),
            )
        return file

    def records(self, row: Row, file: ResultsFile) -> Iterator[Record]:
        run = values.mapping(row.get(RUN))
        run_id = values.name(run.get("id"))
        question = values.text(row.get("question"), "question") if run_id else ""
        if not run_id or not question:
            remedy = Message("Keep other rows in a file of their own.", Remedy.COMPLETE_THE_RUN.given(run="RUN"))
            raise RowError(f"the row lacks its question or its {RUN}, which the rows before it have", remedy)
        self._runs.setdefault(run_id, run)
        self._digests[run_id].append(digest(row))
        seed_question = values.text(row.get("seed_question"), "seed question") or None
        perturbation = values.perturbation(row.get("perturbation"), question, seed_question)
        response = None if row.get("response") is None else values.text(row["response"], "response")
        verdict, prompt = values.verdict(row.get("correct")), values.name(row.get("prompt"))
        has_failed = not response and bool(row.get("error"))
        if has_failed:
            response = verdict = None
        elif response is None and verdict is None:
            response = ""
        yield Record(
            question,
            response,
            perturbation,
            seed_question,
            gold=golds.final_answer(row.get("gold"), perturbation) if "gold" in row else None,
            correct=verdict,
            model=values.name(row.get("model")),
            prompt=prompt and technique(prompt),
            sample=values.count(row.get("sample")) or 0,
            pair_tag=values.name(row.get("pair_tag")),
            **{role: CONVERTERS[role](row.get(role)) for role in _MEASUREMENTS},
            settings=settings_in(row.get("settings")),
            failed=has_failed,
            step=values.count(row.get("step")),
            replicate=values.name(row.get("replicate")),
            exported_run=run_id,
        )


def _texts(fields: object) -> dict[str, str]:
    return {str(name)[:100]: str(value)[:10_000] for name, value in values.mapping(fields).items() if value is not None}
