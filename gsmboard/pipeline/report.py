"""What became of a submission."""

import shlex
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from gsmboard.formats.maps import Unexplained
from gsmboard.formats.records import Fields
from gsmboard.formatting import cell, percent, rate
from gsmboard.store.runs import NewRun
from gsmboard.terms import CATEGORIES, prompt_name
from gsmboard.wording import counted, one_line

STATUSES = {
    "added": "Added",
    "unchanged": "Already on the board:",
    "updated": "Already stored, and now updated:",
    "restored": "Brought back",
    "checked": "Checked, and not stored:",
    "submitted": "Submitting",
}


@dataclass
class Report:
    """One run of a submission. Counts are of responses, of which a row may hold several."""

    run_id: str
    model: str
    prompt: str | None
    benchmark: str | None
    source: str
    files: list[dict[str, Any]]
    read: int
    matched: int
    duplicates: int
    left_out: dict[str, int]  # Reason -> responses.
    items: int
    pairs: int
    unpaired_variants: int
    coverage: float | None
    samples: int  # How many samples nearly all items have.
    outcomes: dict[str, int]
    gold_differences: int
    overturned: int | None  # None where the files have no verdicts of their own.
    notes: list[str]
    warnings: list[str]
    next_step: str | None
    doubts: list[str]  # The warnings that are stored with the run.
    example: dict[str, Any]  # One row as it was read: question, response, gold, answer and correct.
    not_run: int  # Programs that need what the sandbox lacks.
    label: str | None
    step: int | None
    unknown_verdicts: dict[str, int] = field(default_factory=dict)  # Cause -> responses.
    replaced: int = 0  # Failures, blanks and cut-offs whose question was answered again.
    right: int = 0  # Responses that are right, by grading or by the file's verdict.
    replicate: str | None = None
    maps: list[dict[str, Any]] = field(default_factory=list)  # Each map that was used: its `args`, and its `files`.
    fields: Fields | None = None  # For choosing other roles.
    status: str = "checked"
    metrics: dict[str, Any] = field(default_factory=dict)  # The run's row of the table.
    by_perturbation: list[dict[str, Any]] = field(default_factory=list)

    @property
    def map_args(self) -> list[str] | None:
        """The flags that repeat the reading. None where the files need a map each."""
        return self.maps[0]["args"] if len(self.maps) == 1 else None

    def to_dict(self) -> dict[str, Any]:
        """The report with its row's figures beside its own fields."""
        own = asdict(self)
        del own["fields"]
        for name in ("notes", "warnings"):
            own[name] = [str.__str__(message) for message in own[name]]  # YAML and the like refuse a subclass of str.
        metrics = own.pop("metrics")
        return {**metrics, **own, "map": self.map_args}

    def lines(self) -> list[tuple[str, str]]:
        """What was read, matched, paired, duplicated and left out, each with its label."""
        lines = [("Read", f"{file['name']}: {counted(file['rows'], 'row')} ({file['format']})") for file in self.files]
        lines += [("Map", self._map_text(each)) for each in self.maps]
        target = self.benchmark or "the file's own gold or verdicts"
        samples = f", {self.samples} samples each" if self.samples > 1 else ""
        matched = f"{self.matched:,} of {counted(self.read, 'response')} to {target}"
        lines.append(("Matched", f"{matched}: {counted(self.items, 'item')}{samples}"))
        paired = counted(self.pairs, "pair")
        if self.pairs and self.coverage is not None:
            paired += f", {percent(self.coverage, 1)} of the benchmark"
        if self.unpaired_variants:
            paired += f"; no pair for {counted(self.unpaired_variants, 'variant')} whose seed was not answered"
        lines.append(("Paired", paired))
        lines.append(("Duplicates", f"{self.duplicates:,}, counted once" if self.duplicates else "0"))
        lines += [("Left out", f"{count:,}: {reason}") for reason, count in self.left_out.items()]
        if not self.left_out:
            lines.append(("Left out", "0"))
        lines += [("Unknown", f"{count:,}: {cause}") for cause, count in self.unknown_verdicts.items()]
        if self.outcomes:
            outcomes = [f"{count:,} {name.replace('_', ' ')}" for name, count in self.outcomes.items()]
            lines.append(("Outcomes", ", ".join(outcomes)))
        return lines + self._example_lines() + [("Note", note) for note in self.notes]

    def _example_lines(self) -> list[tuple[str, str]]:
        row = self.example
        verdict = "right" if row["correct"] else "wrong"
        return [
            ("Example", row["question"]),
            ("Response", "not in the file" if row["response"] is None else row["response"]),
            ("Graded", f"answer {row['answer'] or 'none'}, gold {row['gold'] or 'not given'}: {verdict}"),
        ]

    def _map_text(self, used: dict[str, Any]) -> str:
        flags = shlex.join(used["args"]) or "none is needed for a known tool's files"
        return flags if len(self.maps) == 1 else f"{flags}   # {', '.join(used['files'])}"

    @property
    def subject(self) -> str:
        """Whose run it is, as in "plain (prompt cot, step 500, replicate 1)"."""
        labels = {"prompt": prompt_name(self.prompt), "step": self.step, "replicate": self.replicate}
        details = ", ".join(f"{name} {value}" for name, value in labels.items() if value is not None)
        return f"{self.label or self.model} ({details})"

    def summary(self) -> str:
        """One line, to tell one reading of a file from another."""
        size = [counted(self.matched, "response"), counted(self.pairs, "pair") if self.pairs else "no pairs"]
        if self.samples > 1:
            size.append(f"{self.samples} samples each")
        if self.left_out:
            size.append(f"{sum(self.left_out.values()):,} left out")
        if self.pairs:
            names = {"seeds": "seed_accuracy", "variants": "variant_accuracy", "PDR": "pdr", "ASP": "asp"}
        else:
            names = {"accuracy": "accuracy"}
        figures = [f"{label} {rate(self.metrics, name, 1)}" for label, name in names.items()]
        return one_line(f"{self.subject} on {self.benchmark or 'its own golds'}: {', '.join(size + figures)}")

    def pair_counts(self) -> list[tuple[str, str]]:
        counts = (f"{cell(self.metrics, name)} {name.replace('_', ' ')}" for name in CATEGORIES)
        return [("Pairs", ", ".join(counts))] if self.pairs else []

    def text(self) -> str:
        """The whole report, as the command line prints it."""
        lines = self.lines()
        lines += [("Doubt" if warning in self.doubts else "Warning", warning) for warning in self.warnings]
        if self.metrics:
            lines += self._figure_lines()
        steps = (self.next_step or "").splitlines()
        if steps and self.status == "checked":
            steps.insert(0, "First add this run, without --dry-run.")
        lines += [("Next" if at == 0 else "", line) for at, line in enumerate(steps)]
        head = f"{STATUSES[self.status]} {self.subject}, run {self.run_id}, {self.source}"
        return "\n".join([head, *(f"  {label:<11}{one_line(text)}" for label, text in lines)])

    def _figure_lines(self) -> list[tuple[str, str]]:
        lines = []
        if self.pairs:
            figures = {"Seeds": "seed_accuracy", "Variants": "variant_accuracy", "PDR": "pdr", "ASP": "asp"}
            lines += [(label, cell(self.metrics, name)) for label, name in figures.items()]
            lines += self.pair_counts()
        else:
            lines.append(("Accuracy", cell(self.metrics, "accuracy")))
            if self.metrics["f1"] is not None:
                lines.append(("F1", cell(self.metrics, "f1")))
            lines += [("", f"{cell(row, 'perturbation')}: {cell(row, 'accuracy')}") for row in self.by_perturbation]
        if self.metrics.get("trace_error") is not None:
            labelled = counted(self.metrics["right_and_labelled"], "labelled right answer")
            lines.append(("Wrong step", f"in {cell(self.metrics, 'trace_error')} of {labelled} (trace error)"))
        return lines


@dataclass(frozen=True)
class Prepared:
    """A graded run that is not stored yet."""

    run: NewRun
    report: Report
    unexplained: tuple[Unexplained, ...] = ()
    exported_from: str | None = None  # The id of a run, as its export claims.

    def with_record(self, **changes: Any) -> "Prepared":
        return replace(self, run=replace(self.run, record=replace(self.run.record, **changes)))
