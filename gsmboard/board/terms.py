"""Each seed's terms of a rate, as the tests and intervals take them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from gsmboard.board.engine import Cursor, fetch
from gsmboard.stats.intervals import Floats
from gsmboard.stats.paired import Terms

COLUMNS = ["a", "b", "a_min", "b_min", "a_max", "b_max"]

_BY_SEED = """
    with named as (
        select
            run_id, seed, a, b, size,
            case when level = 'perturbation' and part = 'all' then 'all (a perturbation)' else part end as part,
            regexp_replace(metric::varchar, '_(min|max)$', '') as rate,
            regexp_extract(metric::varchar, '_(min|max)$', 1) as at_end
        from seed_terms
        where list_contains(?, rate)
    )
    select
        run_id, part, rate as metric, seed, any_value(size) as size,
        any_value(named.a) filter (at_end = '') as a,
        any_value(named.b) filter (at_end = '') as b,
        coalesce(any_value(named.a) filter (at_end = 'min'), any_value(named.a) filter (at_end = '')) as a_min,
        coalesce(any_value(named.b) filter (at_end = 'min'), any_value(named.b) filter (at_end = '')) as b_min,
        coalesce(any_value(named.a) filter (at_end = 'max'), any_value(named.a) filter (at_end = '')) as a_max,
        coalesce(any_value(named.b) filter (at_end = 'max'), any_value(named.b) filter (at_end = '')) as b_max
    from named
    group by run_id, part, rate, seed
    order by seed
"""


def by_seed(cursor: Cursor, metrics: Sequence[str]) -> pd.DataFrame:
    """A row for each run, part, metric and seed, with its `size` and the terms in COLUMNS."""
    return fetch(cursor, _BY_SEED, list(metrics)).to_pandas()


class OfRuns(NamedTuple):
    numbers: Floats  # Its axes are COLUMNS, the runs and the seeds.
    sizes: Floats


def side_by_side(cursor: Cursor, run_ids: Sequence[str], metrics: Sequence[str]) -> dict[tuple[str, str], OfRuns]:
    """The terms of each part and metric, on the seeds for which all of these runs have them."""
    rows = by_seed(cursor, metrics)
    rows["place"] = rows.groupby(["part", "metric", "seed"], sort=False).ngroup()
    rows = rows[rows.groupby("place")["run_id"].transform("size") == len(set(run_ids))].sort_values("place")
    of_runs = [rows[rows["run_id"] == run_id] for run_id in run_ids]
    numbers = np.stack([own[COLUMNS].to_numpy().T for own in of_runs], axis=1)
    sizes = of_runs[0]["size"].to_numpy()
    groups = of_runs[0].groupby(["part", "metric"]).indices
    return {(part, metric): OfRuns(numbers[..., seeds], sizes[seeds]) for (part, metric), seeds in groups.items()}


def of(rows: pd.DataFrame) -> Terms:
    return from_array(rows[COLUMNS].to_numpy().T)


def from_array(numbers: Floats) -> Terms:
    """The array has a row for each of COLUMNS, and its last axis is the seeds."""
    return Terms(numbers[:2], numbers[2:4], numbers[4:])
