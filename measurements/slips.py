"""The arithmetic check against ProcessBench's human step labels: python -m measurements.slips"""

import json
from itertools import accumulate
from typing import Any

from gsmboard.scoring.arithmetic_slips import first_slip
from measurements.speed.inputs import DATA


def flagged_step(solution: dict[str, Any]) -> int | None:
    if (slip := first_slip("\n".join(solution["steps"]))) is None:
        return None
    ends = accumulate(len(step) + 1 for step in solution["steps"])
    return next(step for step, end in enumerate(ends) if slip.span[0] < end)


def main() -> None:
    solutions = json.loads((DATA / "steps" / "processbench-gsm8k.json").read_text())
    found = [(step, solution["label"]) for solution in solutions if (step := flagged_step(solution)) is not None]
    faulty = sum(solution["label"] >= 0 for solution in solutions)
    # A step before the first wrong one is labelled sound, so a flag there is false even in a faulty solution.
    true = sum(0 <= label <= step for step, label in found)
    print(f"precision: {true} of {len(found)} flags, {true / len(found):.1%} (goal: 90%)")
    print(f"recall: {true} of {faulty} solutions with a wrong step, {true / faulty:.1%}")
    print(
        f"flags on the very step that is labelled as the first wrong one: {sum(step == label for step, label in found)}"
    )


if __name__ == "__main__":
    main()
