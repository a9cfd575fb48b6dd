"""Times the documented Python calls on $GSMBOARD_HOME, and writes the costs as JSON: python calls.py NEW_RUN OUT

It imports nothing of `measurements`, so that another installation's Python can run it.
"""

import json
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path


def main(new_run: Path, out: Path) -> None:
    start = time.perf_counter()
    import gsmboard

    board, scope = gsmboard.Board(), gsmboard.Scope(benchmark="full")
    calls: dict[str, Callable[[], object]] = {
        "Importing gsmboard, and the leaderboard": board.table,
        "The leaderboard by perturbation": lambda: board.table(by="perturbation"),
        "Comparing two runs": lambda: board.compare("model-0", "model-1"),
        "A run's items": lambda: board.items("model-0"),
        "A run's responses": lambda: board.responses("model-0"),
        "Sampling curves": lambda: board.sampling("model-0"),
        "Suspect items": lambda: board.suspects(scope),
        "A query over all pairs": lambda: board.sql("select run_id, avg(seed_only) from pairs group by all"),
        "Ingesting a run": lambda: gsmboard.ingest(new_run, processes=1),
    }
    costs = {}
    for work, call in calls.items():
        call()
        costs[work] = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        start = time.perf_counter()
    out.write_text(json.dumps(costs))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
