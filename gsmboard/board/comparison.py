"""Two runs on the items that they share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import pandas as pd

from gsmboard import stats
from gsmboard.board.engine import Cursor
from gsmboard.board.table import METRICS, floats
from gsmboard.catalog import Run
from gsmboard.errors import GsmboardError
from gsmboard.perturbations import PERTURBATIONS
from gsmboard.scope import Scope

if TYPE_CHECKING:
    from gsmboard.board.board import Board

# Each metric's numerator and denominator for one seed, as in views/pair_metrics.sql.
_TERMS: dict[str, Callable[[pd.DataFrame], tuple[pd.Series, pd.Series]]] = {
    "asp": lambda seed: (seed["both_correct"], seed["count"]),
    "pdr": lambda seed: (seed["seed_only"] - seed["variant_only"], seed["both_correct"] + seed["seed_only"]),
    "seed_accuracy": lambda seed: (seed["both_correct"] + seed["seed_only"], seed["count"]),
    "variant_accuracy": lambda seed: (seed["both_correct"] + seed["variant_only"], seed["count"]),
    "accuracy": lambda seed: (seed["score"], seed["count"]),
}
_PAIRED = "select * rename (pairs as count) from seed_counts where level <> 'perspective' order by seed"
_UNPAIRED = """
    select run_id, part, coalesce(seed, item) as cluster, sum(score) as score, count(*) as count
    from (select run_id, item, seed, perturbation, avg(score) as score from item_scores group by all) as items
    join parts on parts.perturbation = coalesce(items.perturbation, '')
    where level <> 'perspective'
    group by all
    order by cluster
"""


class NothingSharedError(GsmboardError):
    """Two runs have no item in common."""


def keep_shared_items(cursor: Cursor, first: Run, second: Run) -> None:
    """Narrow `item_scores`, and so every view, to the items that both runs answered against the same gold."""
    cursor.execute(
        """
        create temp table item_scores as
        from memory.main.item_scores
        qualify count(distinct run_id) over (partition by item, gold) = ?
        """,
        [len({first.id, second.id})],
    )


def differences(board: "Board", first: Run, second: Run, scope: Scope) -> pd.DataFrame:
    """A row for each part and metric. Runs that share items but no pair are compared by plain accuracy."""
    with board.cursor(list(dict.fromkeys([first, second])), scope) as cursor:
        keep_shared_items(cursor, first, second)
        metrics: tuple[str, ...] = METRICS
        if (seeds := cursor.sql(_PAIRED).df()).empty:
            metrics, seeds = ("accuracy",), cursor.sql(_UNPAIRED).df()
    if seeds.empty:
        raise NothingSharedError(
            f"{first.name} ({first.record.benchmark or 'no benchmark'}) and {second.name} "
            f"({second.record.benchmark or 'no benchmark'}) have no shared items in this view, so they cannot be "
            "compared. `gsmboard benchmark questions NAME --missing RUN` lists what a run has not answered."
        )
    rows: list[dict[str, Any]] = []
    present = set(seeds["part"])
    for part in [name for name in dict.fromkeys(["all", *PERTURBATIONS, *sorted(present)]) if name in present]:
        ours, theirs = (seeds[(seeds["part"] == part) & (seeds["run_id"] == run.id)] for run in (first, second))
        for metric in metrics:
            terms = (floats(term) for side in (ours, theirs) for term in _TERMS[metric](side))
            sizes = {"items" if metric == "accuracy" else "pairs": int(ours["count"].sum()), "seeds": len(ours)}
            rows.append({"perturbation": part, "metric": metric, **stats.paired_difference(*terms)._asdict(), **sizes})
    frame = pd.DataFrame(rows).assign(p_uncorrected=lambda frame: frame["p_value"])
    # What is shown together is corrected together: the overall metrics, and one metric's perturbations.
    family = frame["metric"].where(frame["perturbation"] != "all", "overall")
    return frame.assign(p_value=frame.groupby(family)["p_uncorrected"].transform(stats.holm))
