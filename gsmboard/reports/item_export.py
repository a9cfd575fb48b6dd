"""Runs' per-item rows, as Parquet, CSV, or a results JSONL that comes back as the same run."""

import io
import json
import pickle
import tempfile
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from gsmboard.board import Board
from gsmboard.formats.failures import FAILED
from gsmboard.formats.tools import export
from gsmboard.pipeline.doubts import reading_doubts
from gsmboard.reports import tables
from gsmboard.scope import ANY_GSM_PLUS, NO_BENCHMARK, Scope
from gsmboard.store.run import Run
from gsmboard.store.runs import LABELS, RunRecord
from gsmboard.terms import Row

FORMATS = ("parquet", "csv", "jsonl")
_TEXT = ("run_id", "model", "prompt", "benchmark", "item", "seed", "perturbation", "question", "seed_question")
_SCHEMA = pa.schema(
    [
        *((name, pa.large_string()) for name in (*_TEXT, "gold", "response")),
        ("sample", pa.int64()),
        *((name, pa.large_string()) for name in ("grader", "answer", "outcome", "rule")),
        *((name, pa.float64()) for name in ("score", "f1")),
        ("counted", pa.bool_()),
        *((name, pa.int64()) for name in ("span_start", "span_end", "first_error_step", "tokens")),
        ("reward", pa.float64()),
        *((name, pa.large_string()) for name in ("finish_reason", "pair_tag", "error")),
    ]
)
_RESULT_FIELDS = (
    *("prompt", "question", "response", "perturbation", "seed_question", "gold", "sample"),
    *("reward", "step_rewards", "first_error_step", "finish_reason", "tokens", "error"),
)


def write(board: Board, runs: Sequence[Run], scope: Scope, form: str, out: BinaryIO) -> None:
    """Write a few thousand rows at a time, so that memory grows with neither the runs nor their responses."""
    frames = (rows for run in runs for rows in _batches(board, run, scope))
    if form == "parquet":
        with pq.ParquetWriter(out, _SCHEMA, compression="zstd") as writer:
            for rows in frames:
                writer.write_table(pa.Table.from_pylist(tables.records(rows[_SCHEMA.names]), _SCHEMA))
    elif form == "csv":
        for at, rows in enumerate(frames):
            text = tables.render(rows[_SCHEMA.names], "csv")
            if at > 0:
                text = text.partition("\n")[2]  # Only the first batch has the header.
            out.write(text.encode())
    else:
        for run in runs:
            out.writelines(f"{json.dumps(result)}\n".encode() for _, result in results(board, run, scope))


def results(board: Board, run: Run, scope: Scope) -> Iterator[tuple[Row, Row]]:
    """Each response twice: with its verdict, and as the row of a results JSONL."""
    digests, batches = [], 0
    with tempfile.TemporaryFile() as waiting:  # Each row carries the checksum of all rows, so they wait here for it.
        for rows in _batches(board, run, scope):
            batch = [(row, _result(row, run.record)) for row in tables.records(rows)]
            digests += [export.digest(result) for _, result in batch]
            pickle.dump(batch, waiting)
            batches += 1
        about = {export.RUN: _about(run.record, digests if _counts_all(scope, run.record) else [])}
        waiting.seek(0)
        for _ in range(batches):
            for row, result in pickle.load(waiting):
                yield row, result | about


def as_bytes(board: Board, run: Run, scope: Scope, form: str) -> bytes:
    out = io.BytesIO()
    write(board, [run], scope, form, out)
    return out.getvalue()


def _batches(board: Board, run: Run, scope: Scope) -> Iterator[pd.DataFrame]:
    """The graded responses, and then those that have no verdict."""
    about = {"model": run.name, "prompt": run.record.prompt, "benchmark": run.record.benchmark, "grader": scope.grader}

    def finished(rows: pd.DataFrame) -> pd.DataFrame:
        error = pd.Series(FAILED, rows.index, dtype="str").where(rows["failed"].eq(True))
        return rows.assign(error=error, **about).astype(
            dict.fromkeys(("first_error_step", "sample", "tokens"), "Int64")
        )

    for graded in board.run_items.response_batches(run.id, scope):
        yield finished(graded)
    left_out = board.run_items.left_out(run.id, scope)
    if not left_out.empty:
        yield finished(pd.concat([graded[:0], left_out.assign(run_id=run.id, counted=False)], ignore_index=True))


def _counts_all(scope: Scope, record: RunRecord) -> bool:
    is_own_benchmark = scope.benchmark in (None, ANY_GSM_PLUS, NO_BENCHMARK, record.benchmark)
    return is_own_benchmark and scope.critical_thinking and not scope.excluded_items and scope.first_samples is None


def _about(record: RunRecord, digests: list[bytes]) -> dict[str, Any]:
    """What makes the file come back as this run. A part of the run gets no checksum, and is a run of its own."""
    about = {
        "id": record.run_id,
        "checksum": export.checksum(digests) if digests else None,
        "benchmark_hash": record.benchmark_hash,
        "labels": {name: getattr(record, name) for name in LABELS if getattr(record, name) is not None},
        "doubts": reading_doubts(record.doubts),
    }
    return {name: value for name, value in about.items() if value}


def _result(row: Row, record: RunRecord) -> Row:
    """Each row carries its gold and pairing, so that the file also reads where its benchmark is not."""
    given = {"correct": row["file_verdict"], "pair_tag": row["pair_tag"] or None}
    given["settings"] = row["settings"] and json.loads(row["settings"])
    if row["f1"] is not None:
        given["gold"] = None  # Answers in words are graded by their benchmark alone.
    subject = {"model": record.model, "step": record.step, "replicate": record.replicate}
    result = subject | {name: row[name] for name in _RESULT_FIELDS} | given
    return {name: value for name, value in result.items() if value is not None}
