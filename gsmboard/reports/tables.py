"""Tables as text, JSON, CSV, Markdown and LaTeX. Users' text stays text in each."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from gsmboard import terms
from gsmboard.errors import GsmboardError
from gsmboard.reports import latex, layout, typesetting
from gsmboard.terms import Row

_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def records(frame: pd.DataFrame) -> list[Row]:
    """Rows of plain Python values: unknown is None, and a whole count is an integer."""
    names = list(frame.columns)
    cells = frame.to_numpy(object, copy=True, na_value=None)
    rows = [dict(zip(names, values, strict=True)) for values in cells.tolist()]
    for name, dtype in zip(names, frame.dtypes, strict=True):
        is_count = terms.column(name).kind == "count"
        if is_count or dtype == np.object_:
            for row in rows:
                row[name] = _plain(row[name], is_count)
    return rows


def _plain(value: Any, is_count: bool) -> Any:
    if isinstance(value, list | np.ndarray):
        return [_plain(part, is_count) for part in value]
    if pd.isna(value):
        return None
    value = value.item() if isinstance(value, np.generic) else value
    return int(value) if is_count and isinstance(value, float) and value.is_integer() else value


def render(frame: pd.DataFrame, form: str, shown: Sequence[str] | None = None, width: int | None = None) -> str:
    """JSON and CSV hold every column, with rates as fractions. The others hold `shown`, in words and percent.

    Text is kept within `width` characters, if that is given, and LaTeX within a page.
    """
    if form == "json":
        return json.dumps(records(frame), indent=1, allow_nan=False) + "\n"
    if "run_ids" in frame:
        frame = frame.assign(run_ids=frame["run_ids"].map(" ".join))
    if form == "csv":
        return "".join(csv_lines([frame.columns, *(row.values() for row in records(frame))]))
    return typesetting.typeset(layout.of(records(frame), list(frame.columns if shown is None else shown)), form, width)


def render_leaderboard(frame: pd.DataFrame, form: str, by: str | None = None, width: int | None = None) -> str:
    """With as many of the usual columns as fit."""
    shown = leaderboard_columns(frame, by)
    if form not in ("text", "latex"):
        return render(frame, form, shown)
    if form == "text" and (frame["source"] != "published").any():
        shown.append("run_id")
    room = latex.CHARACTERS if form == "latex" else width
    return typesetting.typeset(layout.fitted(records(frame), shown, room), form, width)


def field_name(typed: str) -> str:
    """A field's name as it is compared: cut-off and Cut_off both mean cut_off."""
    return typed.lower().replace("-", "_")


def render_columns(frame: pd.DataFrame, form: str, names: Sequence[str], width: int | None = None) -> str:
    """Only these columns, in every format."""
    names = list(dict.fromkeys(map(field_name, names)))
    if unknown := [name for name in names or [""] if name not in (*frame.columns, "rank")]:
        raise GsmboardError(f"There is no column {unknown[0]!r}. Choose from rank, {', '.join(frame.columns)}.")
    if form in ("json", "csv"):
        fields = []
        for name in names:
            fields += ["rank_best", "rank_worst", "rank_group"] if name == "rank" else [name]
        frame = frame[list(dict.fromkeys(fields))]
    return render(frame, form, names, width)


def leaderboard_columns(frame: pd.DataFrame, by: str | None = None) -> list[str]:
    """The columns of a leaderboard that people read. A column that says nothing about these rows is left out."""
    is_unpaired = (frame["pairs"] == 0).fillna(False)
    has_paired = frame.empty or not is_unpaired.all()
    shown = []
    if frame["rank_best"].notna().any():
        shown.append("rank")
    shown.append("model")
    shown += [label for label in ("step", "replicate") if frame[label].notna().any()]
    if by:
        shown.append(by)
    if has_paired:
        with_variants = frame.dropna(subset="variant_accuracy")
        if with_variants.empty or with_variants["asp"].notna().any():
            shown += ["asp", "pdr"]
        elif with_variants["pdr"].notna().all():
            shown.append("pdr")
        shown.append("pairs")
    if is_unpaired.any():
        shown += ["accuracy", "items"]
    if frame["f1"].notna().any():
        shown.append("f1")
    shown += ["source", "prompt"]
    if has_paired:
        shown += ["seed_accuracy", "variant_accuracy"]
    if frame["benchmark"].nunique() == 1 and frame["instance_sets"].notna().any():
        shown += ["instance_sets", "date"]
    return [*shown, "benchmark", "grader"]


def csv_lines(rows: Iterable[Iterable[Any]]) -> list[str]:
    """Each row as CSV, with its line break."""
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append)).writerows(map(_no_formula, row) for row in rows)
    return lines


def _no_formula(value: Any) -> Any:
    """A spreadsheet runs a cell that starts with = + - or @, unless an apostrophe comes first."""
    if not isinstance(value, str) or _PLAIN_NUMBER.fullmatch(value):
        return value
    is_formula = value.startswith(("\t", "\r")) or value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
