"""Grades the study's responses, and prints its tables.

python -m measurements.genbert_report WORK [--ship]
"""

import argparse
import os
import shutil
from pathlib import Path

import pandas as pd

import gsmboard
from gsmboard import Board, Scope
from gsmboard.resources import RESULTS
from gsmboard.wording import fixed, p_text
from measurements.genbert_study import FULL, GENERATED, NO_PRE_TRAINING, VARIANTS, ZERO_SHOT
from measurements.graded_examples import replace_example
from measurements.markdown import show_table

DROP_ALONE = f"{NO_PRE_TRAINING}+DROP"
SHIPPED = (*VARIANTS, DROP_ALONE)
NUMERIC, PASSAGES, STORIES = GENERATED
TESTS = [
    *((FULL, other, name) for other in (NO_PRE_TRAINING, DROP_ALONE) for name in GENERATED),
    *((f"{FULL}+DROP", DROP_ALONE, name) for name in (*GENERATED, *ZERO_SHOT, "drop-test")),
    (f"{FULL}+SQuAD", f"{NO_PRE_TRAINING}+SQuAD", "squad-test"),
    (FULL, "GenBERT+ND", NUMERIC),
    (FULL, "GenBERT+TD", PASSAGES),
    *((f"GenBERT+ND-LM{off}", "GenBERT+ND-LM" if off else "GenBERT+ND", NUMERIC) for off in ("", "-DT", "-RS")),
    ("GenBERT+ND-LM+DROP", "GenBERT+ND+DROP", "drop-test"),
    ("GenBERT+ND-LM+SQuAD", "GenBERT+ND+SQuAD", "squad-test"),
]


def figure(row: pd.Series, metric: str) -> str:
    if pd.isna(row[metric]):
        return "–"
    low, high = row.get(f"{metric}_low"), row.get(f"{metric}_high")
    return fixed(100 * row[metric], 1) + ("" if pd.isna(low) else f" ({fixed(100 * low, 1)} to {fixed(100 * high, 1)})")


def choosing(board: Board, runs: pd.DataFrame, exercises: Path) -> None:
    """The exercises whose answer is one of their terms, beside a blind choice. They are the ones with no expression."""
    asked = pd.read_json(exercises, lines=True).query("expression.isna() and skill != 'date_difference'")
    by_skill = asked.groupby("skill")
    lines = [["A blind choice", *(fixed(100 * (1 / own["terms"]).mean(), 1) for _, own in by_skill)]]
    for name in VARIANTS:
        if (name, NUMERIC) in runs.index:
            scores = board.responses(runs.loc[(name, NUMERIC), "run_id"]).set_index("question")["score"]
            lines.append([name, *(fixed(100 * scores[own["question"]].mean(), 1) for _, own in by_skill)])
    show_table(["Choosing a term", *(f"{skill} ({len(own)})" for skill, own in by_skill)], lines)


def report(board: Board, work: Path) -> None:
    runs = board.table().query("source != 'published'").set_index(["model", "benchmark"])

    def cell(model: str, benchmark: str, metric: str = "accuracy") -> str:
        return figure(runs.loc[model, benchmark], metric) if (model, benchmark) in runs.index else "–"

    tuned = [f"{name}+DROP" for name in VARIANTS if (f"{name}+DROP", NUMERIC) in runs.index]
    show_table(
        ["Model", *GENERATED], ([name, *(cell(name, test) for test in GENERATED)] for name in (*VARIANTS, *tuned))
    )
    metrics = ("seed_accuracy", "variant_accuracy", "asp", "pdr")
    show_table([STORIES, *metrics], ([name, *(cell(name, STORIES, metric) for metric in metrics)] for name in SHIPPED))
    reading = [(data, f"{data.lower()}-test", metric) for data in ("DROP", "SQuAD") for metric in ("accuracy", "f1")]
    show_table(
        ["Model", *(f"{data} {metric}" for data, _, metric in reading)],
        ([name, *(cell(f"{name}+{data}", test, metric) for data, test, metric in reading)] for name in VARIANTS),
    )
    choosing(board, runs, work / "sets" / f"{NUMERIC}.jsonl.gz")
    skills = board.skills().merge(runs.reset_index()[["run_id", "model", "benchmark"]], on="run_id")
    facets = [(NUMERIC, "skill"), *((name, "terms") for name in ZERO_SHOT)]
    for benchmark, facet in (*facets, (PASSAGES, "answer_type"), ("drop-test", "answer_type")):
        rows = skills[(skills["benchmark"] == benchmark) & (skills["facet"] == facet)]
        headers = [f"{row.value} ({row.items})" for row in rows.drop_duplicates("value").itertuples()]
        lines = (
            [name, cell(name, benchmark), *(fixed(100 * value, 1) for value in own["accuracy"])]
            for name, own in rows.groupby("model")
        )
        show_table([benchmark, "All", *headers], lines)
    parts = board.table(Scope(benchmark=STORIES), "perturbation").query("model == @FULL")
    show_table(
        [FULL, *metrics],
        ([row["perturbation"], *(figure(row, name) for name in metrics)] for _, row in parts.iterrows()),
    )
    lines = []
    for first, second, benchmark in TESTS:
        if (first, benchmark) in runs.index and (second, benchmark) in runs.index:
            found = board.compare(*(runs.loc[(name, benchmark), "run_id"] for name in (first, second))).iloc[0]
            delta, low, high = (fixed(100 * found[name], 1, "+") for name in ("delta", "low", "high"))
            lines.append(
                [first, second, benchmark, found["metric"], f"{delta} ({low} to {high})", p_text(found["p_value"])]
            )
    show_table(["First", "Second", "Test set", "Metric", "Difference", "Paired test"], lines)


def ship(work: Path, board: Board) -> None:
    """Only the generated sets: the others' texts are not this project's."""
    for benchmark in GENERATED:
        shutil.copy(next((work / "sets").glob(f"{benchmark}.*")), RESULTS / "benchmarks")
        for name in SHIPPED:
            responses = (work / "responses" / benchmark / f"{name}.jsonl").read_bytes()
            run = board.find(name, Scope(benchmark=benchmark))
            replace_example(f"{name.lower().replace('+', '_')}-{benchmark}", responses, run.id)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--ship", action="store_true", help="Copy the runs on the generated sets to results/.")
    given = parser.parse_args()
    os.environ |= {"GSMBOARD_HOME": str(given.work / "home"), "GSMBOARD_SHIPPED_RUNS": "no"}
    for folder in sorted((given.work / "responses").iterdir()):
        gsmboard.ingest(sorted(folder.glob("*.jsonl")), benchmark=folder.name)
    report(Board(), given.work)
    if given.ship:
        ship(given.work, Board())
