"""Adding a benchmark and labelling a run, for Python and for the commands."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from gsmboard.benchmarks.layouts import read_benchmark
from gsmboard.benchmarks.layouts.collecting import Stated
from gsmboard.benchmarks.registry import BUILT_IN
from gsmboard.errors import GsmboardError, InputError
from gsmboard.formats.in_memory import Given, sources_of
from gsmboard.grading.answer_types.expected import ANSWER_TYPES
from gsmboard.grading.compare import symbolic
from gsmboard.pipeline.edit import edit
from gsmboard.pipeline.labels import parse_labels
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.publishing.mirror import Mirror
from gsmboard.store.catalog import Catalog
from gsmboard.store.runs import LABELS


class AddedBenchmark(NamedTuple):
    name: str
    items: int
    pairs: int
    hash: str
    is_new: bool  # False if the store had the same content under this name.
    published_to: str | None  # The dataset that it was uploaded to.
    warnings: list[str]


def add_benchmark(
    source: Given,
    name: str,
    *,
    answer_type: str | None = None,
    tolerance: float | None = None,
    language: str | None = None,
    columns: Mapping[str, str] | None = None,
    home: Path | str | None = None,
) -> AddedBenchmark:
    """Add a file, a folder, a DataFrame or dicts as a benchmark, as `gsmboard benchmark add` does."""
    if answer_type not in (None, *ANSWER_TYPES):
        raise GsmboardError(f"There is no answer type named {answer_type!r}. Choose one of {', '.join(ANSWER_TYPES)}.")
    if tolerance is not None and not tolerance >= 0:
        raise GsmboardError(f"The tolerance must be 0 or more, and not {tolerance}.")
    sources = sources_of(source)
    if not sources:
        raise InputError("input", "it is empty", "Give a path, or rows that hold the questions.")
    stated = Stated(answer_type, tolerance, language, dict(columns or {}))
    found, warnings = read_benchmark(sources, name, stated=stated, gsm8k=lambda: open_catalog(home).benchmarks.gsm8k())
    if found.answer_type == "latex" and not symbolic.is_installed():
        warnings.append(f"Its runs cannot be graded without Math-Verify. {symbolic.INSTALL}")
    if name in BUILT_IN and abs(len(found.items) / BUILT_IN[name].items - 1) > 0.01:
        warnings.append(
            f"The public {name} has {BUILT_IN[name].items:,} items; coverage will be relative to this file."
        )
    catalog, mirror = mirrored_catalog(name, home)
    is_new = catalog.benchmarks.add(found, _as_flags(stated))
    published_to = mirror.repo.name if mirror and mirror.add_benchmarks([name]) else None
    return AddedBenchmark(name, len(found.items), found.pairs, found.hash, is_new, published_to, warnings)


def _as_flags(stated: Stated) -> list[str]:
    """The flags of `gsmboard benchmark add` that state the same."""
    values = {"answer-type": stated.answer_type, "tolerance": stated.tolerance, "language": stated.language}
    flags = [f"--{flag}={value}" for flag, value in values.items() if value is not None]
    return flags + [f"--column={role}={path}" for role, path in stated.columns.items()]


def label(
    run: str,
    *,
    label: str | None = None,
    family: str | None = None,
    base_model: str | None = None,
    parameters: str | float | None = None,
    step: str | int | None = None,
    replicate: str | int | None = None,
    kind: str | None = None,
    date: str | None = None,
    verified: bool | None = None,
    home: Path | str | None = None,
) -> dict[str, Any]:
    """Set a run's labels, as `gsmboard label` does, and return all of them. "" clears a label, and None leaves it."""
    given = {
        "label": label,
        "family": family,
        "base_model": base_model,
        "parameters": parameters,
        "step": step,
        "replicate": replicate,
        "kind": kind,
        "date": date,
    }
    changes = parse_labels({name: str(value) for name, value in given.items() if value is not None})
    if verified not in (None, True, False):
        raise GsmboardError(f"Give True or False as verified, and not {verified!r}.")
    if verified is not None:
        changes["verified"] = bool(verified)
    catalog, mirror = mirrored_catalog(home=home)
    record = edit(catalog.find(run), mirror, **changes)
    return {name: getattr(record, name) for name in ("run_id", "model", *LABELS, "verified")}


def mirrored_catalog(named: str | None = None, home: Path | str | None = None) -> tuple[Catalog, Mirror | None]:
    """The store's catalog, up to date with the dataset that $GSMBOARD_DATASET names, if it names one.

    The text of the `named` benchmark may go to that dataset. The dataset mirrors the usual store, and no other `home`.
    """
    catalog = open_catalog(home)
    mirror = Mirror.from_environment(catalog, [named] if named else []) if home is None else None
    if mirror:
        with catalog.store.writing():
            mirror.pull()
    return catalog, mirror
