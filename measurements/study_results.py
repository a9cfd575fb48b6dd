"""The tables of results/study/README.md, from the shipped runs.

python -m measurements.study_results [FOLDER]

With the folder that study.sh filled, its runs and annotations first replace those in results/.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import gsmboard
from gsmboard import Board, Scope
from gsmboard.generate.output import json_lines, save
from gsmboard.reports import tables
from gsmboard.resources import RESULTS
from gsmboard.store.annotations import EXACT, KEY, NewAnnotation
from gsmboard.store.catalog import Catalog
from gsmboard.train.annotating import distinct_responses, exact_labels
from gsmboard.wording import cell

BENCHMARK = "stories-200"
POLICIES = ("sft", "by-final-answer", "by-orm", "by-prm")
# The others are in results/study, since grading them all would make the first start slow.
ON_THE_BOARD = ("tiny-sft-x16", "tiny-sft", "tiny-seeds-only")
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
        place = "predictions" if name in ON_THE_BOARD else "study"
        save([source.read_bytes()], RESULTS / place / f"{name}.jsonl.gz")
        made = [exact_labels(distinct_responses(board, run))]
        for each in (each for each in run.annotations if each.kind != EXACT):
            rows = each.values()
            made.append(
                NewAnnotation(each.name, each.kind, each.about, rows[KEY].to_pylist(), rows["value"].to_pylist())
            )
        keys = list(made[0].keys)
        packed = [
            {
                "name": name,
                "kind": kind,
                "about": about,
                "values": [*map(dict(zip(own, values, strict=True)).get, keys)],
            }
            for name, kind, about, own, values in made
        ]
        content = {"run_id": run.id, "keys": keys, "annotations": packed}
        save(json_lines([content]), RESULTS / "annotations" / f"{name}.json.gz")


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
        for path in sorted((RESULTS / "study").glob("*.gz")):
            gsmboard.ingest(path, home=home)
        show(Board(home))
