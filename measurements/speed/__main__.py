"""python -m measurements.speed [PART]... [--against PYTHON] [--folder FOLDER]

It needs Linux, Chromium, the dev extra and ../shared/data. The part `asking` needs `make test-train` to have run.

The benchmark is GSM-Plus's testmini, repeated to full size, and the runs are drawn from real responses of 13 models.
A command's first time finds only what ingesting left in the cache, and its later time is the least of three. A page's
later time is the median of three fresh loads. Other work is timed once. A command's memory includes its workers, and
a server's or a Python program's is its peak so far.
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from measurements.speed import asking, commands, large_file, library, many_runs, web
from measurements.speed.processes import Cost, Store
from measurements.speed.workload import Workload

PARTS = {
    "reading": commands.reading,
    "writing": commands.writing,
    "benchmarks": commands.benchmarks,
    "calls": library.calls,
    "grading": library.grading,
    "pages": web.pages,
    "api": web.api,
    "static-site": web.static_site,
    "many-runs": many_runs.board,
    "large-file": large_file.ingest,
    "asking": asking.ask,
}
# Each size's runs, and the responses to each of their 11,871 questions.
SIZES = {"usual": (6, 1), "tenfold": (2, 10)}


def in_words(cost: Cost | None) -> str:
    if cost is None:
        return ""
    if cost.seconds < 0.001:
        return f"{cost.seconds * 1e6:.0f} µs"
    time = (
        f"{cost.seconds * 1e3:.3g} ms" if cost.seconds < 0.1 else f"{cost.seconds:.{2 if cost.seconds < 10 else 0}f} s"
    )
    return f"{time}, {cost.megabytes:.0f} MB" if cost.megabytes else time


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"By default all: {', '.join(PARTS)}.")
    parser.add_argument("--size", choices=SIZES, help="By default both.")
    parser.add_argument("--against", metavar="PYTHON", help="Also time the gsmboard that this Python has installed.")
    parser.add_argument("--folder", type=Path, help="Keep the stores here, and use them again.")
    parser.add_argument("--draw", type=int, default=0, help="Another number draws other responses, in a new --folder.")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"There is no part {min(unknown)!r}. Choose from {', '.join(PARTS)}.")
    pythons = {"": sys.executable, ", other": given.against} if given.against else {"": sys.executable}
    with tempfile.TemporaryDirectory() as temporary:
        folder = (given.folder or Path(temporary)).resolve()
        workloads = {
            f"{size}{whose}": Workload(Store(folder / f"{size}-{number}" / "home", python), *SIZES[size], given.draw)
            for size in ([given.size] if given.size else SIZES)
            for number, (whose, python) in enumerate(pythons.items())
        }
        print(f"| Work | Interface | {' | '.join(map(str.capitalize, workloads))} |\n{'|---' * (2 + len(workloads))}|")
        for part in given.parts or PARTS:
            costs: dict[tuple[str, str], dict[str, Cost]] = defaultdict(dict)
            for name, workload in workloads.items():
                workload.fill()
                for work, interface, cost in PARTS[part](workload):
                    costs[work, interface][name] = cost
            for row, by_name in costs.items():
                print(f"| {' | '.join([*row, *(in_words(by_name.get(name)) for name in workloads)])} |", flush=True)


if __name__ == "__main__":
    main()
