"""A store of full runs, with the files that it was made from."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from measurements.speed import inputs
from measurements.speed.processes import Cost, Store

# What was done, through which interface, and what it cost.
Timing = tuple[str, str, Cost]


class Workload(NamedTuple):
    store: Store
    runs: int
    samples: int  # Responses to each question. Ten make ten times the usual size.
    draw: int

    @property
    def folder(self) -> Path:
        return self.store.home.parent

    @property
    def new_run(self) -> Path:
        """The file of a run that the store lacks."""
        return self.folder / "new.jsonl"

    def site_command(self, out: object) -> list[object]:
        """A release that does not ask for a benchmark's name publishes its text anyway."""
        usage = subprocess.check_output(self.store.on_one_core("-m", "gsmboard", "site", "--help"), text=True)
        return ["site", "--out", out, *(["--benchmark", "full"] if "--benchmark" in usage else [])]

    def fill(self) -> None:
        if self.new_run.exists():
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        benchmark = inputs.write_jsonl(self.folder / "benchmark.jsonl", inputs.benchmark())
        self.store.gsmboard("benchmark", "add", benchmark, "--name", "full")
        for number in range(self.runs):
            rows = inputs.run(f"model-{number}", self.samples, self.draw)
            self.store.gsmboard("ingest", inputs.write_jsonl(self.folder / "run.jsonl", rows))
        self.store.gsmboard("table")
        inputs.write_jsonl(self.new_run, inputs.run("new", self.samples, self.draw))

    @contextmanager
    def copy(self) -> Iterator[Store]:
        """A copy of the store, so that no timing gains from what an earlier one left behind."""
        shutil.rmtree(self.folder / "copy", ignore_errors=True)  # A measurement that was stopped leaves one.
        home = shutil.copytree(self.store.home, self.folder / "copy")
        try:
            store = self.store._replace(home=home)
            # Copied files look new, so the summaries that ingesting left are worked out again.
            store.run_python("-c", "import gsmboard; gsmboard.Board().table(by='perturbation')")
            yield store
        finally:
            shutil.rmtree(home)
