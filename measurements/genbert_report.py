"""Grades the GenBERT study's responses, and prints its tables.

python -m measurements.genbert_report WORK [--ship]
"""

import argparse
import shutil
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

import gsmboard
from gsmboard import Board, Scope
from gsmboard.formatting import fixed, p_text
from gsmboard.resources import RESULTS
from gsmboard.terms import column, title
from measurements.genbert_sets import GENERATED, ZERO_SHOT, use_store_in
from measurements.genbert_study import (
    BRIEF,
    FINE_TUNING_EPOCHS,
    FINE_TUNING_RATES,
    FULL,
    NO_PRE_TRAINING,
    SMALL,
    VARIANTS,
    fine_tuned,
)
from measurements.graded_examples import replace_example
from measurements.markdown import show_table

NUMERIC, PASSAGES, STORIES, *HARDER = GENERATED
DROP_ALONE, FULL_AND_DROP = (fine_tuned(name, "DROP", FINE_TUNING_RATES[0]) for name in (NO_PRE_TRAINING, FULL))
MODELS = (*VARIANTS, SMALL, DROP_ALONE, FULL_AND_DROP)
READERS_OF_STORIES = (FULL, "GenBERT+TD", SMALL, FULL_AND_DROP)  # The others solve too few seeds for a PDR.
SHIPPED = [
    *((name, test) for name in (*VARIANTS, SMALL, DROP_ALONE) for test in (NUMERIC, PASSAGES, STORIES)),
    *((FULL, test) for test in HARDER),
]
ABLATIONS = {"GenBERT+ND-LM": "GenBERT+ND", "GenBERT+ND-LM-DT": "GenBERT+ND-LM", "GenBERT+ND-LM-RS": "GenBERT+ND-LM"}
ON_PAIRS = ("seed_accuracy", "variant_accuracy", "asp", "pdr")


def figure(row: pd.Series, metric: str) -> str:
    if pd.isna(row[metric]):
        return "–"
    low, high = row.get(f"{metric}_low"), row.get(f"{metric}_high")
    return fixed(100 * row[metric], 1) + ("" if pd.isna(low) else f" ({fixed(100 * low, 1)} to {fixed(100 * high, 1)})")


class Study:
    def __init__(self, board: Board) -> None:
        self.board = board
        self.runs = board.table().query("source != 'published' and coverage == 1").set_index(["model", "benchmark"])

    def has(self, model: str, benchmark: str) -> bool:
        return (model, benchmark) in self.runs.index

    def cell(self, model: str, benchmark: str, metric: str = "accuracy") -> str:
        return figure(self.runs.loc[model, benchmark], metric) if self.has(model, benchmark) else "–"

    def best_tuning(self, model: str, data: str) -> str | None:
        """The learning rate is chosen on the validation set."""
        validation = f"{data.lower()}-validation"
        tried = [name for rate in FINE_TUNING_RATES if self.has(name := fine_tuned(model, data, rate), validation)]
        return max(tried, key=lambda name: self.runs.loc[(name, validation), "f1"], default=None)

    def show_accuracy(self, models: Sequence[str], benchmarks: Sequence[str]) -> None:
        show_table(["Model", *benchmarks], ([name, *(self.cell(name, test) for test in benchmarks)] for name in models))

    def show_skills(self, models: Sequence[str]) -> None:
        skills = self.board.skills(Scope(benchmark=NUMERIC)).query("facet == 'skill'")
        by_model = {name: skills[skills["run_id"] == self.runs.loc[(name, NUMERIC), "run_id"]] for name in models}
        headers = [f"{title(row.value)} ({row.items})" for row in by_model[models[0]].itertuples()]
        lines = ([name, *(fixed(100 * value, 1) for value in own["accuracy"])] for name, own in by_model.items())
        show_table([NUMERIC, *headers], lines)

    def show_stories(self) -> None:
        headers = [column(metric).header for metric in ON_PAIRS]
        lines = ([name, *(self.cell(name, STORIES, metric) for metric in ON_PAIRS)] for name in READERS_OF_STORIES)
        show_table([STORIES, *headers], lines)
        parts = self.board.table(Scope(benchmark=STORIES), "perturbation").query("model == @FULL")
        lines = (
            [title(row["perturbation"]), *(figure(row, metric) for metric in ON_PAIRS)]
            for _, row in parts.sort_values("pdr").iterrows()
        )
        show_table([FULL, *headers], lines)

    def show_fine_tuning(self) -> None:
        def f1(model: str, data: str, rate: str) -> str:
            name = fine_tuned(model, data, rate)
            text = self.cell(name, f"{data.lower()}-test", "f1")
            return f"**{text}**" if name == self.best_tuning(model, data) else text

        tunings = [(data, rate) for data in FINE_TUNING_EPOCHS for rate in FINE_TUNING_RATES]
        lines = ([name, *(f1(name, *tuning) for tuning in tunings)] for name in (*VARIANTS, *BRIEF))
        show_table(["F1", *(f"{data}, {rate}" for data, rate in tunings)], lines)

    def show_paired_tests(self) -> None:
        tests = [
            *((FULL, DROP_ALONE, name) for name in GENERATED),
            (FULL, "GenBERT+ND", NUMERIC),
            (FULL, "GenBERT+TD", PASSAGES),
            *((first, second, NUMERIC) for first, second in ABLATIONS.items()),
            *((FULL_AND_DROP, DROP_ALONE, name) for name in ZERO_SHOT),
        ]
        readers = [(name, NO_PRE_TRAINING) for name in (FULL, "GenBERT+ND", "GenBERT+TD", *BRIEF)]
        for data in FINE_TUNING_EPOCHS:
            for pair in (*readers, ("GenBERT+ND-LM", "GenBERT+ND")):
                first, second = (self.best_tuning(name, data) for name in pair)
                if first and second:
                    tests.append((first, second, f"{data.lower()}-test"))
        lines = (self._paired(*test) for test in tests)
        show_table(["First", "Second", "Test set", "Metric", "Difference", "Paired test"], lines)

    def _paired(self, first: str, second: str, benchmark: str) -> list[str]:
        found = self.board.compare(*(self.runs.loc[(name, benchmark), "run_id"] for name in (first, second))).iloc[0]
        delta, low, high = (fixed(100 * found[name], 1, "+") for name in ("delta", "low", "high"))
        return [first, second, benchmark, found["metric"], f"{delta} ({low} to {high})", p_text(found["p_value"])]


def report(study: Study) -> None:
    study.show_accuracy((*MODELS, *BRIEF), list(GENERATED))
    study.show_stories()
    study.show_skills([FULL, "GenBERT+ND", *ABLATIONS, SMALL])
    study.show_fine_tuning()
    study.show_accuracy(MODELS, ZERO_SHOT)
    study.show_paired_tests()


def ship(work: Path, study: Study) -> None:
    """Only the generated sets: the others' texts are not this project's."""
    for name, benchmark in SHIPPED:
        shutil.copy(next((work / "sets").glob(f"{benchmark}.*")), RESULTS / "benchmarks")
        responses = (work / "responses" / benchmark / f"{name}.jsonl").read_bytes()
        run_id = study.runs.loc[(name, benchmark), "run_id"]
        replace_example(f"{name.lower().replace('+', '_')}-{benchmark}", responses, run_id)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--ship", action="store_true", help="Copy the runs on the generated sets to results/.")
    given = parser.parse_args()
    use_store_in(given.work)
    for folder in sorted((given.work / "responses").iterdir()):
        gsmboard.ingest(sorted(folder.glob("*.jsonl")), benchmark=folder.name)
    study = Study(Board())
    report(study)
    if given.ship:
        ship(given.work, study)
