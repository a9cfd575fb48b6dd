"""The tables of results/study/README.md, from the example runs.

python -m measurements.study_results [FOLDER]

With the folder that study.sh filled, the validation set's table comes first, and the folder's runs and annotations
replace those in results/.
"""

import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from gsmboard import Board, Scope
from gsmboard.board import terms
from gsmboard.formatting import cell, p_text
from gsmboard.generate.output import save
from gsmboard.pipeline.grade_examples import add_examples
from gsmboard.pipeline.shipped import GRADED, grade_into, open_catalog
from gsmboard.reports import tables
from gsmboard.resources import RESULTS
from gsmboard.stats.paired import Terms, paired_difference
from gsmboard.store.annotations import reward_models
from gsmboard.store.catalog import Catalog
from gsmboard.store.examples import ANNOTATIONS
from gsmboard.terms import column
from gsmboard.train.annotating import distinct_responses, exact_labels
from measurements.graded_examples import replace_example
from measurements.markdown import show_table

BENCHMARK = "stories-200"
POLICIES = ("sft", "by-final-answer", "by-orm", "by-prm")
RULES = {
    "majority": {"decoding": "majority"},
    "ORM, weighted": {"decoding": "weighted", "reward": "outcome"},
    "PRM, weighted": {"decoding": "weighted", "reward": "last"},
    "ORM, best": {"decoding": "best-of-n", "reward": "outcome"},
    "PRM, best": {"decoding": "best-of-n", "reward": "last"},
}
METRICS = ("final_answer_error", "trace_error", "asp", "pdr")
COMPARED = [
    *((policy, "sft") for policy in (*POLICIES[1:], "seeds-only")),
    ("by-prm", "by-orm"),
    ("by-prm", "by-final-answer"),
    ("by-orm", "by-final-answer"),
]


def ship(folder: Path) -> None:
    save([(folder / f"{BENCHMARK}.jsonl").read_bytes()], RESULTS / "benchmarks" / f"{BENCHMARK}.jsonl.gz")
    board = Board(Catalog(folder / "home"))
    files = {path.name: path for path in (folder / "runs" / BENCHMARK).glob("*.jsonl")}
    for run in board.runs(Scope(benchmark=BENCHMARK)):
        name, source = run.name, files.get(f"{run.name}.jsonl")
        if (step := run.record.step) is not None:
            name, source = f"{name}-{step}", folder / name.removeprefix("tiny-") / f"round-{step}-{BENCHMARK}.jsonl"
        assert source
        replace_example(name, source.read_bytes(), run.id)
        labels = exact_labels(distinct_responses(board, run))
        labels.path(ANNOTATIONS, run.id).write_bytes(labels.to_bytes())
        for rewards in reward_models(run.annotations):
            shutil.copy(rewards.path, ANNOTATIONS)


def show_choices(board: Board, run_id: str, scope: Scope) -> None:
    """Each reward's best of a run's samples, against one sample and against the majority."""
    run = board.find(run_id, scope)

    def accuracy(**choices: Any) -> Terms:
        found = terms.overall(board.queries, run, replace(scope, **choices), "accuracy")
        assert found
        return found

    def difference(first: Terms, second: Terms) -> str:
        test = paired_difference("accuracy", first, second, second.counted[1])
        return f"{cell(test._asdict(), 'delta')}, {p_text(test.p_value)}"

    one, majority = accuracy(decoding="mean"), accuracy(decoding="majority")
    ways = {row["way"]: row for row in tables.records(board.rewards.against_majority(run_id, scope))}
    rows = [[way, "", cell(ways[way], "accuracy"), "", ""] for way in ("One sample", "Majority voting")]
    for found in tables.records(board.agreement(run_id, scope).query("against == 'the final answer'")):
        best = accuracy(decoding="best-of-n", reward_model=found["reward_model"])
        way = f"Best by {found['reward_model']}"
        figures = cell(found, "auc_within"), cell(ways[way], "accuracy")
        rows.append([way, *figures, difference(best, one), difference(best, majority)])
    show_table([scope.benchmark or "", "AUC within a question", "Accuracy", "Minus one sample", "Minus majority"], rows)


def show_policies(board: Board, last: dict[str, str], scope: Scope) -> None:
    def line(policy: str, rule: str, run_id: str, **choices: Any) -> list[str]:
        (row,) = tables.records(board.table(replace(scope, **choices)).query(f"run_id == '{run_id}'"))
        row["final_answer_error_low"] = 1 - row["accuracy_high"]
        row["final_answer_error_high"] = 1 - row["accuracy_low"]
        return [policy, rule, *(cell(row, name) for name in METRICS)]

    rows = []
    for policy in (*POLICIES, "seeds-only", "larger"):
        rows.append(line(policy, "greedy", last[f"tiny-{policy}"]))
        if sampled := last.get(f"tiny-{policy}-x16"):
            rows += [line(policy, rule, sampled, **choices) for rule, choices in RULES.items()]
    show_table(["Policy", "Decoding", *(column(name).header for name in METRICS)], rows)


def show_comparisons(board: Board, last: dict[str, str], scope: Scope) -> None:
    rows = []
    for first, second in COMPARED:
        found = board.compare(last[f"tiny-{first}"], last[f"tiny-{second}"], scope).query("perturbation == 'all'")
        (row,) = tables.records(found.query("metric == 'asp'"))
        rows.append([first, second, cell(row, "delta"), p_text(row["p_value"])])
    show_table(["First, greedy", "Second", "Difference in ASP", "Paired test"], rows)


def show(board: Board) -> None:
    scope = Scope(benchmark=BENCHMARK)
    last = {run.record.model: run.id for run in sorted(board.runs(scope), key=lambda run: run.record.step or 0)}
    show_choices(board, last["tiny-sft-x16"], scope)
    show_policies(board, last, scope)
    show_comparisons(board, last, scope)


if __name__ == "__main__":
    if sys.argv[1:]:
        folder = Path(sys.argv[1]).resolve()
        show_choices(Board(Catalog(folder / "home")), "tiny-sft-x16", Scope(benchmark="stories-validation"))
        ship(folder)
        grade_into(GRADED)
    with tempfile.TemporaryDirectory() as home:
        add_examples(open_catalog(home), ["tiny"])
        show(Board(home))
