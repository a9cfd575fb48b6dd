"""Figures from papers. A study is NAME.toml, with NAME-models.csv and perhaps NAME-prompts.csv, in percent."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from pathlib import Path
from typing import Any

from gsmboard import disk
from gsmboard.errors import InputError, Message
from gsmboard.formats import read_rows
from gsmboard.formats.perturbation_names import PERTURBATIONS
from gsmboard.resources import RESULTS
from gsmboard.store.problems import Problems
from gsmboard.wording import CATEGORIES

TRACKS = ("models", "prompts")  # Figures of the prompts track rest on small subsets, and stay off the leaderboard.


@dataclass(frozen=True, eq=False)
class Study:
    name: str
    source: str
    notes: list[dict[str, Any]]  # Each has `text`, and perhaps the `models` or the `track` that it is about.
    rows: list[dict[str, Any]]
    accuracies: list[dict[str, Any]]  # One for each row and perturbation.


def studies_in(folders: list[Path], problems: Problems) -> list[Study]:
    """The readable studies. A study in a later folder replaces an earlier study of the same name."""
    found = {}
    warnings: list[str] = []
    for folder in folders:
        for path in sorted(folder.glob("*.toml")):
            stamps = tuple(map(disk.stamp, sorted(folder.glob(f"{path.stem}*"))))
            try:
                found[path.stem] = _study(path, stamps)
            except InputError as error:
                fault = InputError(Path(error.file).name, error.cause, error.remedy, error.line)
                warnings.append(Message(path, "is left out.", str(fault)))
    problems.replace("studies", warnings)
    return list(found.values())


@lru_cache(maxsize=256)
def _study(description: Path, stamps: tuple[disk.Stamp | None, ...]) -> Study:
    """`stamps` are only a part of the cache's key, so that changed files are read again."""
    return read_study(description)


def read_study(description: Path, folder: Path | None = None) -> Study:
    """The study that a TOML file describes, with its tables from `folder`, by default the file's own folder."""
    try:
        facts = tomllib.loads(description.read_text(encoding="utf-8-sig"))
        source = str(facts["source"])
        notes = [dict(note, text=note["text"]) for note in facts.get("notes", [])]
        common = {"study": description.stem, "benchmark": str(facts["benchmark"]), "grader": str(facts["grader"])}
    except (OSError, ValueError, KeyError, TypeError) as error:
        remedy = "Write it like results/published/gsm-plus.toml, with source, benchmark and grader."
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(str(description), f"the study's description cannot be read ({cause})", remedy) from error
    rows: dict[str, dict[str, Any]] = {}
    accuracies: list[dict[str, Any]] = []
    for track in TRACKS:
        path = (folder or description.parent) / f"{description.stem}-{track}.csv"
        if track == "prompts" and not path.exists():
            continue
        for line, cells in read_rows(path):
            try:
                row = _row(cells, common | {"track": track}, facts)
                accuracies += _accuracies(row["run_id"], cells)
                if row["run_id"] in rows:
                    raise ValueError(f"{row['model']} has two rows")
                rows[row["run_id"]] = row
            except ValueError as error:
                raise InputError(str(path), str(error), "Give one row a model, with rates in percent.", line) from None
    return Study(description.stem, source, notes, list(rows.values()), accuracies)


def _row(cells: dict[str, Any], common: dict[str, str], facts: dict[str, Any]) -> dict[str, Any]:
    model = str(cells.get("model") or "").strip()
    if not model or "gsm8k" not in cells:
        raise ValueError("the row needs the columns model and gsm8k")
    about = facts.get("models", {}).get(model, {})
    on_board = common["track"] == "models"
    identity = f"published {common['study']} {model}"
    if on_board:
        prompt = about.get("prompt")
        flaws = [note["text"] for note in facts.get("notes", []) if model in note.get("models", [])]
    else:
        prompt = facts.get("prompts", {}).get(cells.get("prompt"), cells.get("prompt"))
        flaws = []
        identity += f" {prompt}"
    return {
        **common,
        **{name: about.get(name) for name in ("kind", "family", "base_model", "parameters")},
        **{name: _number(cells, name) for name in CATEGORIES},
        "run_id": "-".join(re.findall(r"[\w.+]+", identity.lower())),
        "model": model,
        "prompt": prompt,
        "reference": bool(about.get("reference")),
        "seeds": facts.get("seeds") if on_board and not about.get("reference") else None,
        "seed_accuracy": _rate(cells, "gsm8k"),
        "variant_accuracy": _rate(cells, "gsm_plus"),
        "pdr": _number(cells, "pdr", per=100),
        "flaws": "\n".join(flaws) or None,
    }


def _accuracies(run_id: str, cells: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for perturbation in PERTURBATIONS:
        if (accuracy := _rate(cells, perturbation)) is None:
            raise ValueError(f"the row has no {perturbation}")
        yield {"run_id": run_id, "perturbation": perturbation, "accuracy": accuracy}


def _rate(cells: dict[str, Any], name: str) -> float | None:
    rate = _number(cells, name, per=100)
    if rate is not None and not 0 <= rate <= 1:
        raise ValueError(f"{name} is {cells[name]}, which is not between 0 and 100")
    return rate


def _number(cells: dict[str, Any], name: str, per: int = 1) -> float | None:
    text = "" if cells.get(name) is None else str(cells[name]).strip().removesuffix("%")
    try:
        return float(Decimal(text) / per) if text else None  # Decimal, so that 8.23 becomes exactly 0.0823.
    except InvalidOperation:
        raise ValueError(f"{name} is {text!r}, which is not a number") from None


def process_vs_outcome() -> list[dict[str, Any]]:
    """Table 1 of Uesato et al. 2022, as a reader's notes give it."""
    return [
        {
            "approach": cells["approach"],
            "name": cells["approach"],
            "source": "Uesato et al. 2022, second-hand",
            "final_answer_error": _rate(cells, "final_answer_error_pct"),
            "trace_error": _rate(cells, "trace_error_pct"),
            "trace_error_low": _rate(cells, "trace_error_low"),
            "trace_error_high": _rate(cells, "trace_error_high"),
        }
        for _, cells in read_rows(RESULTS / "published" / "process-vs-outcome.csv")
    ]
