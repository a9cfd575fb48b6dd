"""The Python interface. A call's memory is its process's peak so far."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from measurements.speed import inputs
from measurements.speed.processes import Cost
from measurements.speed.workload import Timing, Workload

_HERE = Path(__file__).parent
_REASONING = 47_000
_SHORT_CASES, _LONG_CASES = 4400, 88
ONLY_GRADING = "Grading a run, and no more"
_GRADE_ALL = """import json, sys, time, gsmboard.grading as grading
cases = json.load(open(sys.argv[1]))
start = time.perf_counter()
with grading.Grader() as grader:
    for response, gold in cases:
        grader.grade(response, gold), grading.grade_paper(response, gold)
open(sys.argv[2], "w").write(str(time.perf_counter() - start))"""


def calls(workload: Workload) -> Iterator[Timing]:
    out = workload.folder / "costs.json"
    with workload.copy() as store:
        store.run_python(_HERE / "calls.py", workload.new_run, out)
    for work, cost in json.loads(out.read_text()).items():
        yield work, "Python", Cost(*cost)

    golds = inputs.golds(inputs.benchmark())
    cases = [(row["response"], golds[row["question"]]) for row in map(json.loads, workload.new_run.open())]
    (cases_file := workload.folder / "cases.json").write_text(json.dumps(cases))
    workload.store.run_python("-c", _GRADE_ALL, cases_file, out)
    yield ONLY_GRADING, "yardstick", Cost(float(out.read_text()))


def grading(workload: Workload) -> Iterator[Timing]:
    chance = random.Random(workload.draw)
    endings = chance.sample(inputs.prose_responses(), _LONG_CASES)
    thoughts = [(inputs.reasoning(_REASONING * workload.samples, chance), row) for row in endings]
    cases = {
        "Grading 47 KB inside `<think>`": [
            (f"<think>\n{thought}\n</think>\n{row['response']}", row["gold"]) for thought, row in thoughts
        ],
        "Grading 47 KB outside it": [(f"{thought}\n\n{row['response']}", row["gold"]) for thought, row in thoughts],
    }
    if workload.samples == 1:
        short = chance.sample(inputs.real_responses(), _SHORT_CASES)
        cases["Grading a short response"] = [(row["response"], row["gold"]) for row in short]
    cases_file, out = workload.folder / "cases.json", workload.folder / "costs.json"
    cases_file.write_text(json.dumps(cases))
    workload.store.run_python(_HERE / "grading_calls.py", cases_file, out)
    for work, (ours, theirs) in json.loads(out.read_text()).items():
        yield work, "Python", Cost(ours)
        yield f"{work}, by Math-Verify", "yardstick", Cost(theirs)
