"""A leaderboard of how robustly language models solve math word problems.

The names below are the public interface; see docs/python.md. Submodules may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gsmboard.errors import GsmboardError, InputError
from gsmboard.grading import Verdict, grade
from gsmboard.grading.compare.drop import drop_score
from gsmboard.integrations.rewards import reward
from gsmboard.scope import Scope

if TYPE_CHECKING:
    from gsmboard.editing import add_benchmark, label
    from gsmboard.grading import Grader
    from gsmboard.ingestion import ingest
    from gsmboard.notebook import Board
    from gsmboard.pipeline.asking import NeedsChoiceError

__all__ = [
    "Board",
    "Grader",
    "GsmboardError",
    "InputError",
    "NeedsChoiceError",
    "Scope",
    "Verdict",
    "add_benchmark",
    "drop_score",
    "grade",
    "ingest",
    "label",
    "reward",
]

# These names are imported on first use, since grading alone needs no DuckDB or pandas.
_LAZY = {
    "Board": "gsmboard.notebook",
    "Grader": "gsmboard.grading",
    "NeedsChoiceError": "gsmboard.pipeline.asking",
    "add_benchmark": "gsmboard.editing",
    "ingest": "gsmboard.ingestion",
    "label": "gsmboard.editing",
}


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(import_module(_LAZY[name]), name)
    raise AttributeError(f"module 'gsmboard' has no attribute {name!r}")
