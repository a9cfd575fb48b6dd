"""Reads JSONL files into records."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from gsmboard.errors import InputError
from gsmboard.formats.records import Record, ResultsFile, Upload
from gsmboard.perturbations import canonical

ROLES = ("question", "response", "gold", "perturbation", "seed_question", "model", "prompt", "correct")


def find_files(folder: Path) -> list[Path]:
    return sorted(folder.rglob("*.jsonl"))


def read_rows(source: Path | Upload) -> list[tuple[int, dict[str, Any]]]:
    return list(_rows(_load(source)))


def read_results(
    sources: Sequence[Path | Upload], *, columns: Mapping[str, str] | None = None, max_unpacked_bytes: int | None = None
) -> list[ResultsFile]:
    files = []
    for source in sources:
        for part in find_files(source) if isinstance(source, Path) and source.is_dir() else [source]:
            upload = _load(part)
            rows = list(_rows(upload))
            records = [record for line, row in rows for record in _records(upload.name, line, row)]
            files.append(ResultsFile(upload.name, hashlib.sha256(upload.data).hexdigest(), "table", records, len(rows)))
    return files


def _load(source: Path | Upload) -> Upload:
    try:
        return source if isinstance(source, Upload) else Upload(str(source), source.read_bytes())
    except OSError as error:
        raise InputError(str(source), "the file cannot be opened", "Check the path.") from error


def _rows(upload: Upload) -> Iterator[tuple[int, dict[str, Any]]]:
    if not upload.data.strip():
        raise InputError(upload.name, "the file is empty", "Give a file with one JSON object a line.", 1)
    if b"\0" in upload.data[:4096]:
        raise InputError(upload.name, "the file is binary, not text", "Give a JSONL file.", 1)
    for line, text in enumerate(upload.data.split(b"\n"), 1):
        if text.strip():
            try:
                yield line, {key.lower(): value for key, value in json.loads(text).items()}
            except (ValueError, AttributeError, RecursionError) as error:
                raise InputError(upload.name, "the JSON is cut off or damaged", "Save it again.", line) from error


def _records(name: str, line: int, row: dict[str, Any]) -> Iterator[Record]:
    if "question" not in row or not {"response", "responses"} & row.keys():
        raise InputError(name, "there is no question or no response field", "Add both fields.", line)
    for sample, response in enumerate(row.get("responses") or [row.get("response")]):
        yield Record(
            question=row["question"],
            response=response or "",
            perturbation=canonical(row["perturbation"]) if row.get("perturbation") else None,
            seed_question=row.get("seed_question"),
            gold=None if row.get("gold") is None else str(row["gold"]),
            model=row.get("model"),
            prompt=row.get("prompt"),
            sample=sample,
            line=line,
        )
