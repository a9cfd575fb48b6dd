"""What may leave the machine of a run, of its record and of its benchmark. Every way out goes through here.

Each copy is written afresh from a list of fields, so that whatever else the store holds stays behind.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gsmboard import disk
from gsmboard.benchmarks.items import Benchmark, Item
from gsmboard.benchmarks.registry import BUILT_IN
from gsmboard.formats import Record
from gsmboard.formats.failures import FAILED, OF_REQUESTS
from gsmboard.formats.settings import public_settings, public_value
from gsmboard.formats.spool import Spool
from gsmboard.store import evidence
from gsmboard.store.annotations import KEY, response_keys
from gsmboard.store.runs import NewRun, RunRecord
from gsmboard.terms import Row
from gsmboard.wording import without_folders

_NAMES = ("model", "prompt", "label", "family", "base_model", "replicate")
_FILE_FACTS = ("sha256", "format", "rows", "borrowed")
_SCORE_COLUMNS = ["item", "perturbation", "pair_tag", "sample", "evidence_row", "characters", "rule"]


@dataclass(frozen=True)
class PublicRun:
    record: RunRecord
    records: list[Record]
    scores: pa.Table
    originals: list[Record]  # The stored record that each of `records` was made from.

    def to_store(self) -> NewRun:
        record = self.record
        packed = evidence.packed(record.run_id, record.model, record.prompt, self.records, is_public_copy=True)
        return NewRun(record, packed, disk.parquet_bytes(self.scores))

    def annotation(self, content: bytes) -> bytes:
        """An annotation's file for this copy. Its rows keep their old keys too, for the store that has the original."""
        table = disk.read_table(content)
        old, new = _keys(self.originals), _keys(self.records)
        values = dict(zip(table[KEY].to_pylist(), table.drop_columns(KEY)[0].to_pylist(), strict=True))
        kept = {key: values[key] for key in (*old, *new) if key in values}
        kept |= {new_key: values[old_key] for old_key, new_key in zip(old, new, strict=True) if old_key in values}
        rows = pa.table([list(kept), list(kept.values())], schema=table.schema)
        return disk.parquet_bytes(rows, disk.read_metadata(content))


def public_run(run: NewRun, benchmark: Benchmark | None, with_text: bool = True) -> PublicRun:
    """The run with its id and its figures, and with only the rows that were graded.

    A question is the benchmark's own, without the prompt around it. `benchmark` is None for a run on its own golds.
    Without text, each question, gold, response and answer is replaced by a hash, so equal texts stay equal.
    """
    stored = evidence.read_records(bytes(run.evidence))
    scores = disk.read_table(run.scores)
    # The scores have each graded row once for each grader, in the same order.
    graded = scores.filter(pc.field("grader") == "default").select(_SCORE_COLUMNS)
    order = np.argsort(graded["evidence_row"].to_numpy(), kind="stable")
    rows = (row for batch in graded.take(order).to_batches(disk.ROW_GROUP) for row in batch.to_pylist())
    spool = Spool()
    records = []
    originals = []
    prompt_lengths = np.zeros(len(graded), np.int32)
    for at, row in zip(order, rows, strict=True):
        original = stored[row["evidence_row"]]
        record = _public_response(original, row, benchmark)
        if record.response is not None:
            prompt_lengths[at] = len(original.response or "") - len(record.response)
        records.append(spool.keep(record if with_text else _without_text(record, row)))
        originals.append(original)
    scores = _scores_of_copy(scores, np.argsort(order).astype(np.int32), prompt_lengths)
    if not with_text:
        scores = _with_columns(scores, gold=_hashed(scores, "gold"), answer=_hashed(scores, "answer"))
    return PublicRun(public_record(run.record), records, scores, originals)


def _public_response(original: Record, row: Row, benchmark: Benchmark | None) -> Record:
    has_failed = row["rule"] in OF_REQUESTS  # An error message may hold an address or a key.
    response = None if has_failed else original.response
    if response is not None:
        response = response[len(response) - row["characters"] :]  # Some tools save the prompt before it.
    finish_reason = original.finish_reason
    record = Record(
        question=original.question,
        response=response,
        perturbation=original.perturbation,
        seed_question=original.seed_question,
        gold=original.gold,
        correct=original.correct,
        sample=row["sample"],
        pair_tag=_public_tag(row["pair_tag"]) or None,
        reward=original.reward,
        step_rewards=original.step_rewards,
        first_error_step=original.first_error_step,
        finish_reason=finish_reason if finish_reason in (None, "length") else "stop",  # It may be a stop word.
        tokens=original.tokens,
        settings=public_settings(original.settings or {}) or None,
        failed=has_failed,
        borrowed=original.borrowed,
    )
    if benchmark:
        item = benchmark.by_id[row["item"]]
        record.question, record.perturbation, record.gold = item.question, item.perturbation, item.gold
        record.seed_question = benchmark.by_id[item.seed].question if item.is_variant and item.seed else None
    return record


def _without_text(record: Record, row: Row) -> Record:
    response = record.response and _hash(record.response)
    return replace(record, question=row["item"], seed_question=None, gold=None, response=response)


def _scores_of_copy(scores: pa.Table, new_rows: np.ndarray, prompt_lengths: np.ndarray) -> pa.Table:
    """The scores, pointing at the copy's rows, and into responses from which an echoed prompt was cut."""
    graders = scores.num_rows // max(len(new_rows), 1)
    moved_by = pa.array(np.tile(prompt_lengths, graders))
    return _with_columns(
        scores,
        evidence_row=np.tile(new_rows, graders),
        span_start=pc.subtract(scores["span_start"], moved_by),
        span_end=pc.subtract(scores["span_end"], moved_by),
        pair_tag=list(map(_public_tag, scores["pair_tag"].to_pylist())),
        rule=pc.if_else(pc.is_in(scores["rule"], pa.array(OF_REQUESTS)), FAILED, scores["rule"]),
    )


def _with_columns(table: pa.Table, **columns: Any) -> pa.Table:
    every = [columns.get(name, table[name]) for name in table.column_names]
    return pa.table(every, schema=table.schema)


def _hashed(scores: pa.Table, column: str) -> list[str | None]:
    return list(map(_hashed_answer, scores["item"].to_pylist(), scores[column].to_pylist()))


def _hashed_answer(item: str, answer: str | None) -> str | None:
    """A missing answer and the gold "None" stay readable, since the figures depend on them."""
    return answer if answer in (None, "None") else _hash(f"{item} {answer}")


def _public_tag(pair_tag: str) -> str:
    return pair_tag and _hash(pair_tag)


def _hash(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


def _keys(records: Sequence[Record]) -> list[str]:
    return response_keys((each.question for each in records), (each.response for each in records))


def public_record(record: RunRecord) -> RunRecord:
    """Without paths, the names of files and fields, and settings that may name something private."""
    files = [
        {"name": f"results-{number}"} | {fact: file[fact] for fact in _FILE_FACTS if fact in file}
        for number, file in enumerate(record.files, start=1)
    ]
    doubts = record.doubts_without_quotes
    if "left out" in doubts:  # Those rows stay behind, so grading the copy would not find this doubt again.
        doubts["not read"] = " ".join(filter(None, [doubts.get("not read"), doubts.pop("left out")]))
    names: dict[str, Any] = {name: _public_name(getattr(record, name), record) for name in _NAMES}
    return replace(
        record,
        **names,
        settings=public_settings(record.settings),
        files=files,
        columns={},
        field_map=[],
        named_after_file=record.has_files_name,
        date=record.stated_date,
        doubts=doubts,
        is_public_copy=True,
    )


def _public_name(name: str | None, record: RunRecord) -> str | None:
    """A label may quote the settings in which one model's runs differ, so their private values are replaced."""
    if name is None:
        return None
    for setting, values in record.settings.items():
        for value in values if isinstance(values, list) else [values]:
            name = name.replace(f"{setting} {value}", f"{setting} {public_value(value)}")
    return without_folders(name)


def public_benchmark(benchmark: Benchmark, with_text: bool = True) -> Benchmark:
    items = tuple(_public_item(item, with_text) for item in benchmark.items)
    return replace(benchmark, origin=public_origin(benchmark.name, benchmark.origin), items=items)


def public_origin(name: str, origin: str) -> str:
    is_download = name in BUILT_IN and origin.startswith(f"{BUILT_IN[name].repo} at ")
    return origin if is_download else f"{name}.jsonl"


def _public_item(item: Item, with_text: bool) -> Item:
    if item.written_by or item.solved_by:
        written_by, solved_by = (name and without_folders(name) for name in (item.written_by, item.solved_by))
        item = item._replace(written_by=written_by, solved_by=solved_by)
    if with_text:
        return item
    gold = _hashed_answer(item.id, item.gold)
    return item._replace(key=item.id, question=item.id, gold=gold, solution=None, accepted=item.accepted and "[]")
