"""What a study's TOML file says about its tables."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from gsmboard.benchmarks.perturbations import GSM_PLUS, Perturbation, named
from gsmboard.errors import InputError
from gsmboard.resources import RESULTS
from gsmboard.store.dates import checked_date

SHIPPED = RESULTS / "published"
Count = Annotated[int, msgspec.Meta(gt=0)]


class Column(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A column of accuracies under one perturbation."""

    name: str  # The perturbation, as the benchmark names it.
    column: str | None = None  # Its heading in the tables, if that is not its name.
    perspective: str | None = None
    description: str | None = None
    unanswerable: bool | None = None
    seeds: Count | None = None  # If it covers only some seeds. Their accuracy is then unknown, so it has no PDR.
    in_benchmark: bool = True  # Otherwise it counts in no overall figure, since no run can answer it.

    @property
    def perturbation(self) -> Perturbation:
        stated = {name: getattr(self, name) for name in Perturbation._fields}
        return named(self.name)._replace(**{name: value for name, value in stated.items() if value is not None})


class Description(msgspec.Struct, frozen=True):
    source: str
    benchmark: str
    # The study's name for its grader. With two, each row has a `grader`, and this says which --grader shows which.
    grader: str | dict[Literal["default", "paper"], str]
    title: str | None = None
    date: str | None = None  # A year, a month or a day, as in "2024-02".
    prompt: str | None = None  # Of every model that states no other.
    seeds: Count | None = None  # Without it, there are no intervals.
    prompt_seeds: Count | None = None  # The same for NAME-prompts.csv.
    instance_sets: Count | None = (
        None  # The benchmark's variants of a seed under one perturbation. A row may state fewer.
    )
    seed_column: str = "gsm8k"
    variant_column: str = "gsm_plus"  # Over all perturbations. Where it is missing, it follows from theirs.
    perturbations: tuple[Column, ...] = tuple(Column(each.name) for each in GSM_PLUS)
    prompts: dict[str, str] = {}  # Our name for each prompt of NAME-prompts.csv.
    notes: list[dict[str, Any]] = []  # Each has `text`, and perhaps the `models` or the `track` that it is about.
    models: dict[str, dict[str, Any]] = {}  # Each model's labels and `prompt`, or `reference = true`.

    @property
    def graders(self) -> dict[str, str]:
        """The study's name for the grader that each of ours shows. It is empty if the study has one grader."""
        if isinstance(self.grader, str):
            return {}
        return {"default": self.grader["default"], "paper": self.grader["paper"]}


def read_description(path: Path) -> Description:
    try:
        facts = _facts(path)
        shipped = SHIPPED / path.name
        if shipped.exists() and _facts(shipped)["source"] == facts.get("source"):
            facts = _facts(shipped) | facts  # A stored copy of a shipped study may lack its title and date.
        if "date" in facts:
            facts["date"] = checked_date(str(facts["date"]))  # TOML reads a bare year as a number, and a day as a date.
        description = msgspec.convert(facts, Description, strict=False)
        _check(description)
    except (OSError, ValueError, msgspec.ValidationError) as error:
        remedy = "Write it like results/published/gsm-plus.toml, with source, benchmark and grader."
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(str(path), f"the study's description cannot be read ({cause})", remedy) from error
    return description


def _facts(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8-sig"))


def _check(description: Description) -> None:
    if any("text" not in note for note in description.notes):
        raise ValueError("a note has no text")
    if isinstance(description.grader, dict) and len(set(description.grader.values())) < 2:
        raise ValueError("give one grader, or two different ones as default and paper")
    columns = description.perturbations
    if len({column.name for column in columns}) < len(columns):
        raise ValueError("two perturbations have one name")
    if not any(column.in_benchmark for column in columns):
        raise ValueError("no perturbation is in the benchmark")
    if any(column.seeds and column.seeds > (description.seeds or 0) for column in columns):
        raise ValueError("a perturbation has more seeds than the study")
