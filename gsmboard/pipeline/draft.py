"""One run's records before they are graded."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from gsmboard.errors import Message, Remedy
from gsmboard.formats import Record, ResultsFile
from gsmboard.formats.errors import RowError
from gsmboard.formats.fieldmap.seeds import link_to_seeds
from gsmboard.formats.grouping import grouped
from gsmboard.formats.records import ExportedRun
from gsmboard.pipeline.file_names import checked_name
from gsmboard.pipeline.group import Group
from gsmboard.pipeline.labels import parse_labels
from gsmboard.wording import one_line

_RUN_ID = re.compile(r"[0-9a-f]{16}")


@dataclass
class Draft:
    model: str
    prompt: str | None
    records: list[Record]
    files: list[dict[str, Any]]
    tables: list[ResultsFile] = field(default_factory=list)  # What the readers said of the files that were just read.
    has_text: bool = True
    columns: dict[str, str] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)  # By kind. They come from its files, or from a stored run.
    labels: dict[str, Any] = field(default_factory=dict)
    named_after_file: bool = False
    # Checkpoints and replicates may answer word for word alike, so the run's id includes these two fields.
    # Labels that are set later do not change the id.
    step: int | None = None
    replicate: str | None = None
    exported: ExportedRun | None = None  # Set if the records are from an export.
    submitted_id: str | None = None  # Set if the records are a run's public copy.
    stored: int = 0  # How many of the first records belong to the run that is being completed.

    @property
    def original_id(self) -> str | None:
        """The id of the run that this draft copies whole. A copy adds golds and pairing, which would change the id."""
        return self.exported.run_id if self.exported and self.exported.is_whole else self.submitted_id

    @property
    def names(self) -> str:
        return ", ".join(file["name"] for file in self.files[:3]) + (", ..." if len(self.files) > 3 else "")


def training_labels(model: str, step: int | None, replicate: str | None) -> dict[str, Any]:
    """A model's checkpoints are a family, and so form a line on Trends."""
    if step is None:
        return {"replicate": replicate}
    return {"replicate": replicate, "step": step, "family": model}


def draft_of(found: Group) -> Draft:
    prompt = checked_name(found.prompt, "prompt") if found.prompt else None
    first_part = found.parts[0]
    key = first_part.key
    draft = Draft(checked_name(found.model, "model"), prompt, records=[], files=[], notes=list(found.notes))
    draft.step, draft.replicate = key.step, key.replicate
    draft.labels = {"label": found.label} | training_labels(draft.model, draft.step, draft.replicate)
    draft.named_after_file = bool(found.named_after)
    by_file = _records_by_file(found)
    _number_across_files(by_file)
    for file, records in by_file:
        draft.records += records
        draft.files += [about for about in (file.about(), *file.others) if about not in draft.files]
        draft.tables.append(file)
        draft.doubts |= file.doubts
        draft.has_text &= file.has_text
        # Nothing says which run a left-out row belongs to, so a file's runs share those rows by their sizes.
        for reason, rows in file.left_out.items():
            draft.left_out[reason] += math.ceil(rows * len(records) / file.responses)
        draft.notes += [note for note in file.notes if note not in draft.notes]
    try:
        link_to_seeds(draft.records)
    except RowError as error:
        raise error.at(draft.names, None) from None
    if exported := first_part.file.exported_runs.get(key.exported_run or ""):
        _take_over(exported, draft, is_renamed=(found.model, found.prompt) != (key.model, key.prompt))
    rename = Remedy.RENAME_THE_MODEL.given()
    if found.named_after:
        draft.notes.append(Message(f"The model is named after {found.named_after};", rename))
    elif any(file.stand_in_model == found.model for file, _ in by_file):
        draft.notes.append(Message("The files name no model, so the name comes from their path;", rename))
    return draft


def _take_over(exported: ExportedRun, draft: Draft, is_renamed: bool) -> None:
    """An export brings its run's labels and doubts along. Under another name, or in part, it is another run."""
    draft.labels |= {"label": None, "family": None} | parse_labels(exported.labels)
    if is_renamed:
        draft.labels["label"] = None
    draft.doubts = {one_line(kind): one_line(text) for kind, text in exported.doubts.items()}
    is_same = not is_renamed and len(draft.records) == exported.responses and _RUN_ID.fullmatch(exported.run_id)
    draft.exported = exported._replace(is_whole=exported.is_whole and bool(is_same))


def _records_by_file(found: Group) -> list[tuple[ResultsFile, list[Record]]]:
    """The files in the order in which they were read, each with its records in their own order."""
    in_order = sorted(found.parts, key=lambda part: part.number)
    by_file = []
    for parts in grouped((part.name, part) for part in in_order).values():
        placed = [entry for part in parts for entry in zip(part.places.tolist(), part.loaded(), strict=True)]
        placed.sort(key=lambda entry: entry[0])
        by_file.append((parts[-1].file, [record for _, record in placed]))
    return by_file


def _number_across_files(by_file: list[tuple[ResultsFile, list[Record]]]) -> None:
    """Each file counts its samples from 0. If no two files name the same sample, the numbers run on across files."""
    named = grouped((file.sample_names, record) for file, records in by_file for record in records)
    every_name = [name for names in named for name in names]
    if not all(named) or len(set(every_name)) < len(every_name):
        return
    first = 0
    # A shorter name comes first, so that sample 2 comes before sample 10.
    for names in sorted(named, key=lambda names: min((len(name), name) for name in names)):
        for record in named[names]:
            record.sample += first
        first = max(record.sample for record in named[names]) + 1
