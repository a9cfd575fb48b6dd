"""Times grading beside Math-Verify, and writes the seconds as JSON: python grading_calls.py CASES OUT

It imports nothing of `measurements`, so that another installation's Python can run it.
"""

import json
import logging
import sys
import time
from pathlib import Path

from math_verify import parse, verify

import gsmboard

_BATCHES = 10


def ours(cases: list[list[str]]) -> object:
    return gsmboard.reward([response for response, _ in cases], [gold for _, gold in cases])


def theirs(cases: list[list[str]]) -> object:
    return [verify(parse(gold), parse(response)) for response, gold in cases]


def main(cases_file: Path, out: Path) -> None:
    logging.disable()
    costs = {}
    for work, cases in json.loads(cases_file.read_text()).items():
        seconds = {ours: 0.0, theirs: 0.0}
        # They take turns by batch, so that load on the machine hits both alike. The first batch only warms them up.
        for batch in range(_BATCHES + 1):
            for grade in seconds:
                start = time.process_time()
                grade(cases[batch :: _BATCHES + 1])
                if batch:
                    seconds[grade] += time.process_time() - start
        timed = len(cases) - len(cases[:: _BATCHES + 1])
        costs[work] = [each / timed for each in seconds.values()]
    out.write_text(json.dumps(costs))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
