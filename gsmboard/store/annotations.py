"""Rewards and step labels that were added to a run later: a table for each run and annotator.

Rows are keyed by a hash of question and response, since two stores may hold one run's rows in different orders.
"""

import hashlib
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from gsmboard import disk
from gsmboard.errors import GsmboardError
from gsmboard.store import evidence, examples

ORM, PRM, LOG_PROBABILITY, EXACT = "ORM", "PRM", "log-probability", "exact"
FROM_FILE = "file"  # A step label comes from the run's file, or from an EXACT annotation.
KEY = "response_key"
_COLUMN_OF = {ORM: "reward", PRM: "step_rewards", LOG_PROBABILITY: "reward", EXACT: "first_error_step"}
COLUMNS = list(dict.fromkeys(_COLUMN_OF.values()))
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")


@dataclass(frozen=True)
class Annotation:
    name: str
    kind: str
    about: dict[str, str] = field(compare=False)
    path: Path
    stamp: disk.Stamp | None

    def values(self) -> pa.Table:
        return disk.with_schema(disk.read_table(self.path), _schema(self.kind)).rename_columns([KEY, "value"])


class NewAnnotation(NamedTuple):
    name: str
    kind: str
    about: dict[str, str]
    keys: Sequence[str]
    values: Sequence[Any]

    def path(self, folder: Path, run_id: str) -> Path:
        return folder / f"{run_id}_{checked_name(self.name, self.kind)}.parquet"

    def to_bytes(self) -> bytes:
        table = pa.table([list(self.keys), list(self.values)], schema=_schema(self.kind))
        return disk.parquet_bytes(table, {"kind": self.kind, "about": self.about})


def checked_name(name: str, kind: str) -> str:
    if not _NAME.fullmatch(name) or (name.lower() == EXACT) != (kind == EXACT):
        raise GsmboardError(
            f"{name!r} cannot name a reward model. Give --name up to 64 letters, digits, dots and dashes, not exact."
        )
    return name


@lru_cache(maxsize=4096)
def read_annotation(path: Path, stamp: disk.Stamp | None) -> Annotation:
    """The file is read whole, once for each stamp, so that damage is found here and not in a query."""
    facts = disk.read_metadata(path)
    name = path.stem.partition("_")[2]
    if facts.get("kind") not in _COLUMN_OF or not isinstance(facts.get("about"), dict) or not _NAME.fullmatch(name):
        raise disk.damaged(path, ValueError())
    if path.parent != examples.ANNOTATIONS:  # Those came with the package, and every command would read them.
        disk.verify(path)
    return Annotation(name, facts["kind"], facts["about"], path, stamp)


def response_keys(questions: Iterable[str], responses: Iterable[str | None]) -> list[str]:
    texts = (f"{question}\0{response}".encode() for question, response in zip(questions, responses, strict=True))
    return [hashlib.blake2b(text, digest_size=8).hexdigest() for text in texts]


def reward_models(annotations: Iterable[Annotation]) -> list[Annotation]:
    return [each for each in annotations if each.kind != EXACT]


def default_reward_models(annotations: Iterable[Annotation]) -> list[Annotation]:
    """The reward models that count when the user names none. Log-probability counts only if there is no other."""
    every = reward_models(annotations)
    found = [each for each in every if each.kind != LOG_PROBABILITY] or every
    if len({each.kind for each in found}) < len(found):
        return []  # Choosing between two models of one kind would be a guess.
    return found


@lru_cache(maxsize=16)
def overlay(evidence_path: Path, annotations: tuple[Annotation, ...], reward_model: str | None) -> pa.Table:
    """Each evidence row's rewards and step label as they count, and the label's kind.

    A named reward model replaces all rewards. Otherwise annotations fill only the columns that the file left empty.
    """
    schema = pa.schema(map(evidence.SCHEMA.field, COLUMNS))
    own = disk.with_schema(disk.read_table(evidence_path, COLUMNS), schema)
    columns = {name: own[name] for name in COLUMNS}
    if reward_model is not None:
        columns |= {name: pa.nulls(len(own), own[name].type) for name in ("reward", "step_rewards")}
    given = {name for name, column in columns.items() if column.null_count < len(own)}
    if reward_model is not None:
        rewards = [each for each in reward_models(annotations) if each.name == reward_model]
    elif given - {"first_error_step"}:
        # The file's step scores must not lose to an outcome model that was added later, since `auto` prefers outcomes.
        rewards = []
    else:
        rewards = default_reward_models(annotations)
    step_labels = [each for each in annotations if each.kind == EXACT]
    for annotation in rewards + step_labels:
        name = _COLUMN_OF[annotation.kind]
        if name not in given:
            rows = annotation.values()
            columns[name] = rows["value"].take(pc.index_in(_keys(evidence_path), rows[KEY]))
    kind = FROM_FILE if "first_error_step" in given else EXACT
    return pa.table(columns | {"label_kind": pc.if_else(pc.is_valid(columns["first_error_step"]), kind, None)})


def with_overlay(scores: pa.Table, values: pa.Table) -> pa.Table:
    """A run's scores, with these rewards and labels in place of the file's."""
    steps = values["step_rewards"].to_pylist()
    summaries: dict[str, Any] = {"last": lambda own: own[-1], "min": min, "product": math.prod}
    columns = {name: values[name] for name in ("reward", "first_error_step")}
    for name, summary in summaries.items():
        columns[f"step_reward_{name}"] = pa.array([summary(own) if own else None for own in steps], pa.float64())
    for name, column in columns.items():
        scores = scores.set_column(scores.schema.get_field_index(name), name, column.take(scores["evidence_row"]))
    return scores


@lru_cache(maxsize=16)
def _keys(evidence_path: Path) -> pa.Array:
    keys = []
    for group in disk.row_groups(evidence_path):
        keys += response_keys(group["question"].to_pylist(), group["response"].to_pylist())
    return pa.array(keys, pa.string())


def _schema(kind: str) -> pa.Schema:
    return pa.schema([(KEY, pa.string()), evidence.SCHEMA.field(_COLUMN_OF[kind])])
