"""The tables of results/study/README.md, from the example runs.

python -m measurements.study_results [FOLDER]

With the folder that study.sh filled, its runs and annotations first replace those in results/. Then make
results/graded again.
"""

import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from gsmboard import Board, Scope
from gsmboard.generate.output import save
from gsmboard.pipeline.grade_examples import add_examples
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.reports import tables
from gsmboard.resources import RESULTS
from gsmboard.store.annotations import reward_models
from gsmboard.store.catalog import Catalog
from gsmboard.store.examples import ANNOTATIONS
from gsmboard.train.annotating import distinct_responses, exact_labels
from gsmboard.wording import cell
from measurements.graded_examples import replace_example

BENCHMARK = "stories-200"
POLICIES = ("sft", "by-final-answer", "by-orm", "by-prm")
RULES = {
    "majority": {"decoding": "majority"},
    "ORM, weighted": {"decoding": "weighted", "reward": "outcome"},
    "PRM, weighted": {"decoding": "weighted", "reward": "last"},
    "ORM, best": {"decoding": "best-of-n", "reward": "outcome"},
    "PRM, best": {"decoding": "best-of-n", "reward": "last"},
}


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


def show(board: Board) -> None:
    scope = Scope(benchmark=BENCHMARK)
    last = {run.record.model: run.id for run in sorted(board.runs(scope), key=lambda run: run.record.step or 0)}

    def line(policy: str, rule: str, run_id: str, **choices: str) -> None:
        (row,) = tables.records(board.table(replace(scope, **choices)).query(f"run_id == '{run_id}'"))
        row |= {
            f"final_answer_error_{end}": 1 - row[f"accuracy_{other}"]
            for end, other in (("low", "high"), ("high", "low"))
        }
        print(
            "|",
            " | ".join(
                [policy, rule, *(cell(row, name) for name in ("final_answer_error", "trace_error", "asp", "pdr"))]
            ),
            "|",
        )

    for policy in (*POLICIES, "seeds-only", "pretrained"):
        line(policy, "greedy", last[f"tiny-{policy}"])
        if sampled := last.get(f"tiny-{policy}-x16"):
            for rule, choices in RULES.items():
                line(policy, rule, sampled, **choices)
            line(
                policy, "log-probability, best", sampled, decoding="best-of-n", reward_model=f"{policy}-log-probability"
            )
    for policy in POLICIES:
        print(f"\n{policy}\n{board.agreement(last[f'tiny-{policy}-x16']).round(3).to_string()}")
        print(board.rewards.against_majority(last[f"tiny-{policy}-x16"], scope).round(4).to_string())
    pairs = [
        *((policy, "sft") for policy in (*POLICIES[1:], "seeds-only")),
        ("by-prm", "by-orm"),
        ("by-prm", "by-final-answer"),
    ]
    for first, second in pairs:
        rows = board.compare(last[f"tiny-{first}"], last[f"tiny-{second}"], scope).query("perturbation == 'all'")
        print(f"\n{first} minus {second}, greedy")
        print(rows[["metric", "delta", "low", "high", "p_value"]].round(4).to_string())


if __name__ == "__main__":
    if sys.argv[1:]:
        ship(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as home:
        add_examples(open_catalog(home), ["tiny"])
        show(Board(home))
