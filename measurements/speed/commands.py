"""The commands, each in a new process."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from measurements.speed import inputs
from measurements.speed.workload import Timing, Workload

BARE_IMPORT = "Importing DuckDB and Arrow"
_REPEATS = 3
_GENERATED = (("stories", "--seeds", 500), ("numeric", "--count", 10_000), ("passages", "--count", 2000))


def reading(workload: Workload) -> Iterator[Timing]:
    commands = {
        "The leaderboard": ["table"],
        "The leaderboard by perturbation": ["table", "--by", "perturbation", "--format", "csv"],
        "Comparing two runs": ["compare", "model-0", "model-1"],
        "A report": ["report", "model-0"],
        "A gate against another run": ["check", "model-0", "--against", "model-0", "--min-asp", "1%"],
        "A chart, as HTML": ["figure", "perturbations", "--benchmark", "full", "--out", workload.folder / "chart.html"],
    }
    yield BARE_IMPORT, "yardstick", min(workload.store.run_python("-c", "import duckdb, pyarrow") for _ in range(5))
    for work, arguments in commands.items():
        with workload.copy() as store:
            first, *later = (store.gsmboard(*arguments) for _ in range(1 + _REPEATS))
        yield work, "command, first time", first
        yield work, "command", min(later)
    with workload.copy() as store:
        yield "Exporting a run", "command", store.gsmboard("export", "model-0", "--format", "jsonl")


def writing(workload: Workload) -> Iterator[Timing]:
    with workload.copy() as store, tempfile.TemporaryDirectory(dir=workload.folder) as site:
        command = workload.site_command(site)
        first = store.gsmboard(*command)
        yield "A site, for each run", "command", first._replace(seconds=first.seconds / workload.runs)
        yield "Ingesting a run", "command", store.gsmboard("ingest", workload.new_run)
        yield "The site again, with that run", "command", store.gsmboard(*command)
        yield "Grading a run again", "command", store.gsmboard("regrade", "new")


def benchmarks(workload: Workload) -> Iterator[Timing]:
    store, times = workload.store, workload.samples
    with tempfile.TemporaryDirectory() as temporary:
        file = inputs.write_jsonl(Path(temporary, "benchmark.jsonl"), inputs.benchmark(times * inputs.SEEDS))
        empty = store._replace(home=Path(temporary, "home"))
        yield "Adding a benchmark", "command", empty.gsmboard("benchmark", "add", file, "--name", "more")
        yield "Checking a benchmark", "command", empty.gsmboard("benchmark", "check", file)
        yield "The first start, with the examples", "command", empty.gsmboard("table")
        for kind, flag, count in _GENERATED:
            arguments = ["generate", kind, flag, count * times, "--out", Path(temporary, f"{kind}.jsonl")]
            yield f"`generate {kind} {flag} {count}`", "command", empty.gsmboard(*arguments)
