"""Text may be published only for a benchmark that is built in, shipped, or named by the user."""

from collections.abc import Collection, Iterable

from gsmboard.benchmarks.registry import BUILT_IN
from gsmboard.errors import GsmboardError
from gsmboard.scope import NO_BENCHMARK
from gsmboard.store.catalog import Catalog, Run
from gsmboard.wording import listed


class NotNamedError(GsmboardError):
    """Text would have gone out that the user has not named."""


class Consent:
    """Among the `named` benchmarks, self-reported stands for the runs that have their own questions and golds."""

    def __init__(self, catalog: Catalog, named: Collection[str] = ()) -> None:
        self._catalog, self.named = catalog, frozenset(named)

    def covers(self, benchmark: str | None) -> bool:
        if benchmark is None:
            return NO_BENCHMARK in self.named
        return benchmark in self.named or benchmark in BUILT_IN or self._catalog.ships(benchmark)

    def covers_run(self, run: Run) -> bool:
        return self.covers(run.record.benchmark)


def check_names(catalog: Catalog, named: Collection[str]) -> None:
    """A misspelt name is an error, and a built-in benchmark is downloaded."""
    for name in named:
        if name != NO_BENCHMARK:
            catalog.benchmarks.load(name)


def left_out(runs: Iterable[Run]) -> str:
    """What to tell the owner of these runs, whose figures are shown without their text."""
    names = sorted({run.record.benchmark or NO_BENCHMARK for run in runs})
    options = " ".join(f"--benchmark {name}" for name in names)
    return f"The questions and responses of {listed(names)} are left out. To publish them, add: {options}"


def not_named(subject: str, benchmark: str | None, target: str, command: str = "") -> NotNamedError:
    """Give `command` where the user's own command has no --benchmark, and another must be run first."""
    if benchmark is None:
        cause = f"{subject} is on no benchmark, so its file's own questions would go to {target}, as they were asked."
    else:
        cause = f"{subject} is on {benchmark}, whose questions and golds {target} does not have."
    option = f"--benchmark {benchmark or NO_BENCHMARK}"
    remedy = f"first run: {command} {option}" if command else f"add {option}"
    return NotNamedError(f"{cause} Nothing was sent. If that text may go there, {remedy}")
