"""Full-sized inputs, put together from real questions and responses."""

import gzip
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

Row = dict[str, Any]

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
SEEDS = 1319


def write_jsonl(path: Path, rows: Iterable[Row]) -> Path:
    with path.open("w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def benchmark(seeds: int = SEEDS) -> list[Row]:
    """Seeds with eight variants each: GSM-Plus's testmini, repeated with a number that tells copies apart."""
    rows = [json.loads(line) for line in (DATA / "benchmarks" / "gsm-plus-testmini.jsonl").open()]
    copies = [
        row | {name: f"Sheet {copy}. {row[name]}" for name in ("question", "seed_question")}
        for copy in range(8 * seeds // len(rows) + 1)
        for row in rows
    ]
    return copies[: 8 * seeds]


def golds(rows: list[Row]) -> dict[str, str]:
    """Each question's gold, seeds included."""
    return {row[f"{kind}question"]: row[f"{kind}answer"] for row in rows for kind in ("seed_", "")}


@cache
def real_responses() -> list[Row]:
    """Real responses of 13 models, each with the gold of the question that it answered."""
    with gzip.open(DATA / "grading" / "verdicts.jsonl.gz", "rt") as file:
        return [row for row in map(json.loads, file) if row["response"]]


@cache
def prose_responses() -> list[Row]:
    """Those without code, and without a tag that would end the reasoning that they are joined into."""
    return [row for row in real_responses() if not re.search(r"```|<[/|]|<think", row["response"])]


def run(model: str, samples: int, draw: int) -> Iterator[Row]:
    """A full run. A question gets a response that was written for its gold, where there is one, so that many are right.

    The responses are numbered, so that none is a repeat and no cache can help.
    """
    chance = random.Random(f"{model} {draw}")
    by_gold = defaultdict(list)
    for real in real_responses():
        by_gold[real["gold"]].append(real)
    for sample in range(samples):
        for question, gold in golds(benchmark()).items():
            real = chance.choice(by_gold.get(gold) or real_responses())
            response = f"Attempt {chance.getrandbits(32)}.\n{real['response']}"
            yield {"model": model, "question": question, "sample": sample, "response": response}


def reasoning(characters: int, chance: random.Random) -> str:
    """Real prose responses, joined as a reasoning model joins its tries."""
    tries: list[str] = []
    while sum(map(len, tries)) < characters:
        tries.append(chance.choice(prose_responses())["response"])
    return "\n\nWait, let me check that.\n".join(tries)
