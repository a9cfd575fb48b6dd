"""What more samples buy a run."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from gsmboard.board import terms
from gsmboard.board.comparison import corrected
from gsmboard.board.engine import Cursor, set_scope
from gsmboard.board.queries import EVERYTHING, Queries
from gsmboard.board.summaries import with_intervals
from gsmboard.scope import DECODINGS, PASS_AT_K, Scope
from gsmboard.stats.paired import Difference, Terms, paired_difference
from gsmboard.store.run import Run

_FIGURES = [
    *("accuracy", "accuracy_low", "accuracy_high", "accuracy_max"),
    *("asp", "asp_low", "asp_high", "asp_max"),
    *("pdr", "pdr_low", "pdr_high", "pdr_max", "pdr_min", "solved_seeds"),
]
_ORDERS = {"characters": "length", "reward": "reward", "score": "verdict"}
# In the order of drawing, half of the steps from one sample to the next rise. Samples count as sorted if this share
# goes one way, by this many standard errors. The share is below 1, since a file may be sorted by tokens.
_ONE_WAY = 2 / 3
_STANDARD_ERRORS = 4


class Samples:
    def __init__(self, queries: Queries) -> None:
        self._queries = queries

    def gains(self, run: str, scope: Scope) -> pd.DataFrame:
        """Each rule that chooses among all samples, minus an average sample: in ASP, or without pairs in accuracy."""
        found = self._queries.find(run, scope)
        return self._queries.cached(("sampling gains", found, scope), partial(_gains, self._queries, found, scope))

    def sorted_by(self, run: str, scope: Scope = EVERYTHING) -> str | None:
        """What each item's samples seem to be sorted by. The first few samples are then no fair draw."""
        with self._queries.cursor([self._queries.find(run, scope)], replace(scope, first_samples=None)) as cursor:
            return next((name for column, name in _ORDERS.items() if _is_sorted_by(cursor, column)), None)


def curves(queries: Queries, run: Run, scope: Scope) -> pd.DataFrame:
    """The overall metrics under each rule that the run supports, on the first 1, 2, 4, ... samples of each item.

    The last point is the number of samples that nearly all items have.
    """
    scope = replace(scope, decoding="mean", first_samples=None)
    return queries.cached_query("sampling", [run], scope, partial(_curves, scope=scope))


def _curves(cursor: Cursor, scope: Scope) -> pd.DataFrame:
    most = cursor.sql("select coalesce(max(usual_samples), 1) from paired_items").fetchall()[0][0]
    powers_of_two_below = [2**power for power in range((most - 1).bit_length())]
    found = []
    for rule in (*DECODINGS, PASS_AT_K):
        # Go from all samples down, so that a rule which the whole run cannot support is not shown for a part of it.
        points: list[dict[str, Any]] = []
        for count in [most, *reversed(powers_of_two_below)]:
            set_scope(cursor, replace(scope, decoding=rule, first_samples=count))
            rows = with_intervals(cursor, "overall").to_pylist()
            if not rows:
                break
            points.insert(0, rows[0] | {"decoding": rule, "samples": count})
        found += points
    frame = pd.DataFrame(found, columns=["run_id", "decoding", "samples", *_FIGURES])
    return frame.astype(dict.fromkeys(_FIGURES, float))


def _gains(queries: Queries, run: Run, scope: Scope) -> pd.DataFrame:
    points = curves(queries, run, scope)
    metric = "asp" if points["asp"].notna().any() else "accuracy"

    def terms_under(rule: str) -> Terms:
        found = terms.overall(
            queries, run, replace(scope, decoding=rule, first_samples=int(points["samples"].max())), metric
        )
        assert found, "The curves have a point for this rule."
        return found

    average = terms_under("mean")
    rules = [rule for rule in ("majority", "best-of-n", "weighted") if rule in set(points["decoding"])]
    found = [paired_difference(metric, terms_under(rule), average, average.counted[1]) for rule in rules]
    rows = pd.DataFrame(found, columns=list(Difference._fields), dtype=float)
    rows = rows.assign(decoding=rules, metric=metric, samples=points["samples"].max())
    return corrected(rows, rows["metric"])


def _is_sorted_by(cursor: Cursor, column: str) -> bool:
    step = f"{column}::double - lag({column}) over (partition by item, pair_tag order by sample)"
    query = f"select count(*) filter (step > 0), count(*) from (select {step} as step from samples) where step <> 0"
    rising, steps = cursor.sql(query).fetchall()[0]
    one_way = max(rising, steps - rising)
    return bool(one_way > _ONE_WAY * steps and 2 * one_way - steps >= _STANDARD_ERRORS * steps**0.5)
