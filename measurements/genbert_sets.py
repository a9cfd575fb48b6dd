"""Writes the GenBERT study's test sets, and splits DROP and SQuAD. Each test set becomes a benchmark in WORK/home,
which is what keeps its questions out of the training data.
"""

import argparse
import json
import os
from itertools import groupby
from pathlib import Path

from gsmboard.benchmarks.items import Item
from gsmboard.benchmarks.layouts import read_benchmark
from gsmboard.cli import main as gsmboard
from gsmboard.generate.output import json_lines, save
from gsmboard.train.genbert.examples import Example

GENERATED = {
    "numeric-easy-600": "numeric --count 600 --difficulty easy --random-seed 2020",
    "passages-easy-200": "passages --count 200 --difficulty easy --random-seed 2020",
    "stories-200": "stories --seeds 200 --difficulty easy --random-seed 2000",
    "numeric-600": "numeric --count 600 --random-seed 2020",
    "passages-120": "passages --count 120 --difficulty medium --random-seed 2020",
}
VALIDATION = {
    "numeric-validation": "numeric --count 600 --difficulty easy --random-seed 1000",
    "passages-validation": "passages --count 200 --difficulty easy --random-seed 1000",
}
ZERO_SHOT = ("svamp", "mawps")
READING = ("drop", "squad")


def command(*arguments: object) -> None:
    gsmboard(list(map(str, arguments)), standalone_mode=False)


def use_store_in(work: Path) -> None:
    os.environ |= {"GSMBOARD_HOME": str(work / "home"), "GSMBOARD_SHIPPED_RUNS": "no"}


def prepare(given: argparse.Namespace) -> None:
    sets = given.work / "sets"
    sets.mkdir(parents=True, exist_ok=True)
    files = {name: getattr(given, name) for name in ZERO_SHOT}
    for name, arguments in (GENERATED | VALIDATION).items():
        files[name] = sets / f"{name}.{'json' if 'passages' in name else 'jsonl'}.gz"
        command("generate", *arguments.split(), "--out", files[name])
    for name in READING:
        items = sorted(read_benchmark(getattr(given, name), name)[0].items, key=lambda item: item.key)
        passages = [list(group) for _, group in groupby(items, lambda item: Example.of_item(item).passage)]
        parts = {
            "test": passages[1::2],
            "validation": passages[::10],
            "train": [passage for at, passage in enumerate(passages) if at % 10 in (2, 4, 6, 8)],
        }
        for part, chosen in parts.items():
            save(json_lines(map(_in_drops_layout, chosen)), sets / f"{name}-{part}.jsonl")
        files |= {f"{name}-{part}": sets / f"{name}-{part}.jsonl" for part in ("test", "validation")}
    for name, file in files.items():
        command("benchmark", "add", file, "--name", name)


def _in_drops_layout(items: list[Item]) -> dict[str, object]:
    pairs = []
    for item in items:
        example = Example.of_item(item)
        first, *others = sorted(
            json.loads(item.accepted or ""), key=lambda spans: "; ".join(spans) != example.answers[0]
        )
        answer = {"number": first[0]} if item.answer_type == "number" else {"spans": first}
        validated = [{"spans": spans} for spans in others]
        pairs.append({"question": example.question, "answer": answer, "validated_answers": validated})
    return {"passage": example.passage, "qa_pairs": pairs}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    for name in (*READING, *ZERO_SHOT):
        parser.add_argument(f"--{name}", type=Path, required=True)
    given = parser.parse_args()
    use_store_in(given.work)
    prepare(given)
