"""Accuracy by what a benchmark says of its items: the answer's type, the skill, and the numbers of terms and digits."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa

from gsmboard import stats
from gsmboard.benchmarks import Benchmark
from gsmboard.board.table import floats
from gsmboard.catalog import Run
from gsmboard.scope import Scope

if TYPE_CHECKING:
    from gsmboard.board.board import Board

FACETS = ("answer_type", "skill", "terms", "digits")
COLUMNS = ["run_id", "facet", "value", "items", "accuracy", "accuracy_low", "accuracy_high", "f1"]

_QUERY = """
    with clusters as (
        select run_id, facet, value, count(*) as asked, sum(score) as score,
            sum(coalesce(f1, score)) as overlap, count(f1) as with_f1
        from item_scores
        join facts using (item)
        group by run_id, facet, value, coalesce(seed, item)
    )
    select run_id, facet, value, sum(asked)::bigint as items, count(*) as clusters, ratio(score, asked) as accuracy,
        ratio_error(score, asked) as error, case when sum(with_f1) > 0 then ratio(overlap, asked) end as f1
    from clusters
    group by run_id, facet, value
    order by facet, try_cast(value as bigint), value, run_id
"""


def by_facet(board: "Board", runs: Sequence[Run], scope: Scope) -> pd.DataFrame:
    """One row for each run, facet and value. For answers in words, `accuracy` is exact match."""
    found = []
    for name in sorted({run.record.benchmark for run in runs if run.record.benchmark}):
        if not (facts := _facts(board.catalog.shelf.load(name))).num_rows:
            continue
        with board.cursor([run for run in runs if run.record.benchmark == name], scope) as cursor:
            cursor.register("facts", facts)
            found.append(cursor.sql(_QUERY).df())
    if not found:
        return pd.DataFrame(columns=COLUMNS)
    rows = pd.concat(found, ignore_index=True)
    low, high = stats.share_interval(*(floats(rows[name]) for name in ("accuracy", "error", "clusters")))
    return rows.assign(accuracy_low=low, accuracy_high=high)[COLUMNS]


@lru_cache(maxsize=16)
def _facts(benchmark: Benchmark) -> pa.Table:
    facts = [(item.id, facet, value) for item in benchmark.items for facet in FACETS if (value := getattr(item, facet))]
    return pa.table(
        {
            name: pa.array([fact[at] for fact in facts], pa.string())
            for at, name in enumerate(("item", "facet", "value"))
        }
    )
