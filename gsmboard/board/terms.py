"""Each seed's terms of a rate, as the tests and intervals take them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from gsmboard.board.queries import Queries
from gsmboard.scope import Scope
from gsmboard.stats.intervals import Floats
from gsmboard.stats.paired import Terms
from gsmboard.store.run import Run

_RATES = ("asp", "pdr", "seed_accuracy", "variant_accuracy", "accuracy", "tokens", "cut_off")
_TERMS = """
    select
        case when level <> 'overall' and part = 'all' then 'all (a ' || level || ')' else part end as part,
        metric::varchar as metric, seed,
        round(a, 12) as a, round(b, 12) as b, size  -- The last digits of a sum depend on the order of its terms.
    from seed_terms
    where list_contains([
        'asp', 'pdr', 'seed_accuracy', 'variant_accuracy', 'accuracy', 'tokens', 'cut_off',
        'asp_max', 'pdr_min', 'pdr_max', 'seed_accuracy_max', 'variant_accuracy_max', 'accuracy_max'
    ]::metric[], metric)
"""


class OfRuns(NamedTuple):
    terms: Terms  # The axes of each end are a and b, the runs, and the seeds.
    sizes: Floats

    def of_run(self, place: int) -> Terms:
        return Terms(*(end[:, place] for end in self.terms))

    def of_runs(self, places: slice) -> Terms:
        return Terms(*(end[:, places] for end in self.terms))


def side_by_side(
    queries: Queries, runs: Sequence[Run], scope: Scope, levels: Sequence[str] = ("overall", "perturbation")
) -> dict[tuple[str, str], OfRuns]:
    """The terms of each part and rate, on the seeds for which all of these runs have them."""
    tables = [queries.kept_query(_TERMS, run, scope, levels) for run in runs]
    rows = pa.concat_tables(tables).to_pandas()
    run_places = np.repeat(np.arange(len(runs)), [len(table) for table in tables])
    seed_places, seeds = pd.factorize(rows["seed"], sort=True)
    numbers = rows[["a", "b", "size"]].to_numpy().T
    groups = rows.groupby(["part", "metric"]).indices

    def grid(part: str, metric: str) -> Floats:
        """a, b and size by run and seed, with NaN where there is no term."""
        found = np.full((3, len(runs), len(seeds)), np.nan)
        own = groups[part, metric]
        found[:, run_places[own], seed_places[own]] = numbers[:, own]
        return found

    def at_end(part: str, metric: str, counted: Floats) -> Floats:
        """Only a run with unknown verdicts has terms of its own for a rate's ends."""
        if (part, metric) not in groups:
            return counted
        own = grid(part, metric)
        return np.where(np.isnan(own), counted, own)

    by_rate = {}
    for part, rate in groups:
        if rate not in _RATES:
            continue
        counted = grid(part, rate)
        is_shared = ~np.isnan(counted[0]).any(axis=0)
        if is_shared.any():
            ends = at_end(part, f"{rate}_min", counted), at_end(part, f"{rate}_max", counted)
            terms = Terms(*(end[:2, :, is_shared] for end in (counted, *ends)))
            by_rate[part, rate] = OfRuns(terms, sizes=counted[2, 0, is_shared])
    return by_rate


def overall(queries: Queries, run: Run, scope: Scope, rate: str) -> Terms | None:
    """One run's terms of an overall rate. None if it has no such rate in this scope."""
    found = side_by_side(queries, [run], scope, ["overall"]).get(("all", rate))
    return found.of_run(0) if found else None
