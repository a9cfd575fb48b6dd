"""What a query looks at."""

from dataclasses import dataclass
from pathlib import Path

from gsmboard.errors import GsmboardError

ANY_GSM_PLUS = "gsm-plus-any"  # Every version of GSM-Plus, each row labelled with its own.
NO_BENCHMARK = "self-reported"  # Runs that matched no benchmark.
GRADERS = ("default", "paper")
DECODINGS = ("mean", "first", "majority", "best-of-n", "weighted")


@dataclass(frozen=True, kw_only=True)
class Scope:
    """A choice of runs, and of how they are scored. With no `benchmark`, every run is on its own."""

    benchmark: str | None = None
    grader: str = "default"
    decoding: str = "mean"
    critical_thinking: bool = True
    excluded_items: tuple[str, ...] = ()
    previews: tuple[Path, ...] = ()  # Folders of staged runs, which only this scope sees.

    def __post_init__(self) -> None:
        for name, value, allowed in (("grader", self.grader, GRADERS), ("decoding", self.decoding, DECODINGS)):
            if value not in allowed:
                raise GsmboardError(f"There is no {name} named {value!r}. Choose one of {', '.join(allowed)}.")
        object.__setattr__(self, "excluded_items", tuple(sorted(set(self.excluded_items))))
