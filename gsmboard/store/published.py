"""Figures from papers. A study is NAME.toml, with NAME-models.csv and perhaps NAME-prompts.csv, in percent."""

import re
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from pathlib import Path
from typing import Any

from gsmboard import disk
from gsmboard.benchmarks.perturbations import Perturbation
from gsmboard.errors import InputError, Message
from gsmboard.formats import read_rows
from gsmboard.formatting import fixed, percent
from gsmboard.store.problems import Problems
from gsmboard.store.study_description import SHIPPED, Description, read_description
from gsmboard.terms import CATEGORIES, Row, in_a_sentence

TRACKS = ("models", "prompts")  # Figures of the prompts track rest on small subsets, and stay off the leaderboard.
FLAGGED_GRADER_GAP = 0.03  # A row is flagged if two graders differ by more on any of its figures.


@dataclass(frozen=True, eq=False)
class Study:
    name: str
    title: str
    source: str
    date: str | None
    benchmark: str
    perturbations: tuple[Perturbation, ...]
    graders: dict[str, str]  # As in its description.
    notes: list[dict[str, Any]]
    # By run id, a row under each of the study's graders. A row's `accuracies` have one entry for each perturbation.
    gradings: dict[str, list[Row]]

    @property
    def rows(self) -> list[Row]:
        return self.rows_under("default")

    def rows_under(self, grader: str) -> list[Row]:
        """One row for each model. A model that the study gives under one grader only keeps that grader's row."""
        wanted = self.graders.get(grader)
        return [next((row for row in rows if row["grader"] == wanted), rows[0]) for rows in self.gradings.values()]


def studies_in(folders: list[Path], problems: Problems) -> list[Study]:
    """The readable studies. A study in a later folder replaces an earlier study of the same name."""
    found = {}
    warnings: list[str] = []
    for folder in folders:
        tables = disk.files_in(folder, ".csv")
        for path in disk.files_in(folder, ".toml"):
            stamps = tuple(map(disk.stamp, [path, *tables]))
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
    name, facts = description.stem, read_description(description)
    gradings: dict[str, list[Row]] = {}
    for track in TRACKS:
        path = (folder or description.parent) / f"{name}-{track}.csv"
        if track == "prompts" and not path.exists():
            continue
        for line, cells in read_rows(path):
            try:
                row = _row(cells, name, track, facts)
                same_model = gradings.setdefault(row["run_id"], [])
                if any(other["grader"] == row["grader"] for other in same_model):
                    raise ValueError(f"{row['model']} has two rows")
                same_model.append(row)
            except ValueError as error:
                remedy = "Give one row for each model and grader, with rates in percent."
                raise InputError(str(path), str(error), remedy, line) from None
    notes = list(facts.notes)
    for rows in gradings.values():
        if len(rows) > 1:
            notes += _compare_graders(*rows)
    for rows in gradings.values():
        for row in rows:
            row["flaws"] = _flaws(row, notes)
    return Study(
        name=name,
        title=facts.title or name,
        source=facts.source,
        date=facts.date,
        benchmark=facts.benchmark,
        perturbations=tuple(column.perturbation for column in facts.perturbations),
        graders=facts.graders,
        notes=notes,
        gradings=gradings,
    )


def _row(cells: dict[str, Any], study: str, track: str, facts: Description) -> Row:
    model = str(cells.get("model") or "").strip()
    if not model or facts.seed_column not in cells:
        raise ValueError(f"the row needs the columns model and {facts.seed_column}")
    about = facts.models.get(model, {})
    is_reference = bool(about.get("reference"))
    identity = f"published {study} {model}"
    if track == "models":
        prompt, seeds = about.get("prompt", facts.prompt), facts.seeds
    else:
        prompt, seeds = facts.prompts.get(str(cells.get("prompt")), cells.get("prompt")), facts.prompt_seeds
        identity += f" {prompt}"
    instance_sets = _instance_sets(cells, facts)
    accuracies = _accuracies(cells, facts, None if is_reference else seeds, instance_sets or 1)
    if not accuracies:
        raise ValueError("the row has no accuracy under any perturbation")
    return {
        **{name: about.get(name) for name in ("kind", "family", "base_model", "parameters")},
        **{name: _number(cells, name) for name in CATEGORIES},
        "run_id": "-".join(re.findall(r"[\w.+]+", identity.lower())),
        "study": study,
        "track": track,
        "date": facts.date,
        "benchmark": facts.benchmark,
        "grader": _grader(cells, facts),
        "model": model,
        "prompt": prompt,
        "reference": is_reference,
        "instance_sets": instance_sets,
        "coverage": _coverage(accuracies, instance_sets, facts) if track == "models" and not is_reference else None,
        "seed_accuracy": _rate(cells, facts.seed_column),
        "variant_accuracy": _rate(cells, facts.variant_column),
        "pdr": _number(cells, "pdr", per=100),
        "accuracies": accuracies,
    }


def _grader(cells: dict[str, Any], facts: Description) -> str:
    if isinstance(facts.grader, str):
        return facts.grader
    grader = str(cells.get("grader") or "").strip()
    if grader not in facts.grader.values():
        raise ValueError(f"its grader is {grader!r}, and the description has {' and '.join(facts.grader.values())}")
    return grader


def _instance_sets(cells: dict[str, Any], facts: Description) -> int | None:
    stated = _number(cells, "instance_sets")
    if stated is None:
        return facts.instance_sets
    if not stated.is_integer() or not 1 <= stated <= (facts.instance_sets or 0):
        raise ValueError(f"instance_sets is {stated:g}, and must be a count up to the description's instance_sets")
    return int(stated)


def _accuracies(cells: dict[str, Any], facts: Description, seeds: int | None, instance_sets: int) -> list[Row]:
    """A blank cell gives no entry."""
    found = []
    for column in facts.perturbations:
        heading = column.column or column.name
        if heading not in cells:
            raise ValueError(f"the row has no {heading}")
        accuracy = _rate(cells, heading)
        if accuracy is None:
            continue
        own_seeds = min(seeds, column.seeds or seeds) if seeds else None
        found.append(
            {
                "perturbation": column.name,
                "perspective": column.perturbation.perspective,
                "unanswerable": column.perturbation.unanswerable,
                "in_benchmark": column.in_benchmark,
                "on_all_seeds": column.seeds in (None, facts.seeds),
                "seeds": own_seeds,
                "pairs": own_seeds * instance_sets if own_seeds else None,
                "accuracy": accuracy,
            }
        )
    return found


def _coverage(accuracies: list[Row], instance_sets: int | None, facts: Description) -> float:
    """The share of the benchmark's pairs on which a row has figures."""
    sizes = {column.name: column.seeds or facts.seeds or 1 for column in facts.perturbations if column.in_benchmark}
    answered = sum(sizes.get(each["perturbation"], 0) for each in accuracies) * (instance_sets or 1)
    return answered / (sum(sizes.values()) * (facts.instance_sets or 1))


def figures_of(row: Row) -> dict[str, float]:
    """A row's accuracies as printed, each under the words for what it is on."""
    figures = {} if row["seed_accuracy"] is None else {"the seeds": row["seed_accuracy"]}
    return figures | {in_a_sentence(each["perturbation"]): each["accuracy"] for each in row["accuracies"]}


def _compare_graders(first: Row, second: Row) -> list[dict[str, Any]]:
    """Give both rows their largest difference as `grader_gap`, and return a note if it is large."""
    ours, theirs = figures_of(first), figures_of(second)
    gaps = {part: round(abs(ours[part] - theirs[part]), 9) for part in ours if part in theirs}
    if not gaps:
        return []
    part = max(gaps, key=gaps.__getitem__)
    first["grader_gap"] = second["grader_gap"] = gaps[part]
    if gaps[part] <= FLAGGED_GRADER_GAP:
        return []
    text = (
        f"The two graders differ on {first['model']} by up to {fixed(100 * gaps[part], 1)} points: on {part}, "
        f"“{first['grader']}” gives {percent(ours[part], 1)} and “{second['grader']}” {percent(theirs[part], 1)}."
    )
    return [{"text": text, "models": [first["model"]], "track": first["track"]}]


def _flaws(row: Row, notes: list[dict[str, Any]]) -> str | None:
    own = [note for note in notes if row["model"] in note.get("models", [])]
    return "\n".join(note["text"] for note in own if note.get("track", "models") == row["track"]) or None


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
        for _, cells in read_rows(SHIPPED / "process-vs-outcome.csv")
    ]
