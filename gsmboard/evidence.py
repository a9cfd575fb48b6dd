"""A run's evidence: its records as a table, and the id that they give it."""

import hashlib
import json
from collections.abc import Iterable, Sequence

import pyarrow as pa

from gsmboard.formats import Record
from gsmboard.grading import canonical_gold

# Record's fields under their own names; `settings` is JSON. Fixed by the format version.
SCHEMA = pa.schema(
    [
        ("question", pa.large_string()),
        ("response", pa.large_string()),
        ("perturbation", pa.string()),
        ("seed_question", pa.large_string()),
        ("gold", pa.string()),
        ("correct", pa.bool_()),
        ("model", pa.string()),
        ("prompt", pa.string()),
        ("sample", pa.int32()),
        ("pair_tag", pa.string()),
        ("reward", pa.float64()),
        ("step_rewards", pa.list_(pa.float64())),
        ("first_error_step", pa.int64()),
        ("finish_reason", pa.string()),
        ("tokens", pa.int64()),
        ("settings", pa.string()),
    ]
)


def tidy(text: str | None) -> str | None:
    """Text without what saving it may change: line ends and outer spaces."""
    return text.replace("\r\n", "\n").strip() if text else text


def identify(model: str, prompt: str | None, records: Iterable[Record]) -> tuple[str, list[Record]]:
    """The run's id, which ignores order and file format, and its records with each repeated row once."""
    distinct: dict[tuple[bytes, int], Record] = {}
    for record in records:
        distinct.setdefault((_digest(record), record.sample), record)
    run = hashlib.sha256(json.dumps([model, prompt]).encode())
    run.update(b"".join(sorted(digest for digest, _ in distinct)))
    return run.hexdigest()[:16], list(distinct.values())


def _digest(record: Record) -> bytes:
    gold = record.gold and (canonical_gold(record.gold) or record.gold)
    texts = (tidy(record.question), tidy(record.response), tidy(record.seed_question))
    facts = (
        [None if text is None else len(text) for text in texts],
        record.perturbation,
        gold,
        record.correct,
        record.pair_tag,
        None if record.reward is None else float(record.reward),
        record.step_rewards and [float(step) for step in record.step_rewards],
        record.first_error_step,
        record.finish_reason,
        record.tokens,
        _settings_text(record),
    )
    return hashlib.sha256((ascii(facts) + "".join(filter(None, texts))).encode()).digest()


def _settings_text(record: Record) -> str | None:
    if not record.settings:
        return None
    whole = {name: int(value) for name, value in record.settings.items() if isinstance(value, float) and value % 1 == 0}
    return json.dumps(record.settings | whole, sort_keys=True)


def to_table(run_id: str, model: str, prompt: str | None, records: Sequence[Record]) -> pa.Table:
    special = {
        "model": [model] * len(records),
        "prompt": [prompt] * len(records),
        "settings": [_settings_text(record) for record in records],
    }
    columns = [
        pa.array(special.get(field.name) or [getattr(record, field.name) for record in records], field.type)
        for field in SCHEMA
    ]
    return pa.table(columns, schema=SCHEMA).add_column(0, "run_id", pa.repeat(run_id, len(records)))


def to_records(table: pa.Table) -> list[Record]:
    records = []
    for batch in table.select(SCHEMA.names).to_batches(max_chunksize=4096):
        for row in batch.to_pylist():
            row["settings"] = row["settings"] and json.loads(row["settings"])
            records.append(Record(**row))
    return records
