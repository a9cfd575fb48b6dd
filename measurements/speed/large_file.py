"""A reasoning model's file, put together from real responses. At ten times the size, it needs 7 GB of disk."""

import json
import random
import tempfile
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from measurements.speed import inputs
from measurements.speed.workload import Timing, Workload

_BYTES = 300 * 10**6
_REASONING = 40_000


def ingest(workload: Workload) -> Iterator[Timing]:
    chance, questions = random.Random(workload.draw), list(inputs.golds(inputs.benchmark()))
    with workload.copy() as store, tempfile.TemporaryDirectory(dir=workload.folder) as temporary:
        path = Path(temporary, "run.jsonl")
        with path.open("w") as file:
            for row, question in enumerate(cycle(questions)):
                response = f"<think>\n{inputs.reasoning(_REASONING, chance)}\n</think>\n{inputs.reasoning(1, chance)}"
                file.write(json.dumps({"question": question, "sample": row // len(questions), "response": response}))
                file.write("\n")
                if file.tell() >= _BYTES * workload.samples:
                    break
        yield "Ingesting 300 MB of reasoning", "command", store.gsmboard("ingest", path)
