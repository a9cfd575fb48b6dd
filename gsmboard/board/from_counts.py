"""The intervals and tests of published rows, which have counts and no items."""

import numpy as np
import pandas as pd
import pyarrow as pa

from gsmboard.stats import counts
from gsmboard.stats.intervals import Floats
from gsmboard.stats.paired import Difference
from gsmboard.store.runs import PUBLISHED


def with_intervals(rows: pa.Table) -> pa.Table:
    """The `leaderboard` view's rows, with the intervals of each published row whose number of seeds is known."""

    def numbers(name: str) -> Floats:
        return np.asarray(rows[name].to_numpy(), float)

    effective_seeds = numbers("effective_seeds")
    is_counted = ~np.isnan(effective_seeds)
    if not is_counted.any():
        return rows
    seeds, pdr = numbers("seeds"), numbers("pdr")
    on_seeds, on_variants = numbers("seed_accuracy"), numbers("variant_accuracy")
    differing = (numbers("seed_only") + numbers("variant_only")) / np.maximum(numbers("pairs"), 1)
    low, high = counts.pdr_interval(on_seeds, on_variants, differing, effective_seeds)
    intervals = {
        "seed_accuracy": counts.share_interval(on_seeds, seeds),
        "variant_accuracy": counts.share_interval(on_variants, effective_seeds),
        "asp": counts.share_interval(numbers("asp"), effective_seeds),
        "pdr": (np.minimum(low, pdr), np.maximum(high, pdr)),  # A printed PDR may not be that of the accuracies.
    }
    columns = dict(zip(rows.column_names, rows.columns, strict=True))
    for metric, bounds in intervals.items():
        for name, bound in zip((f"{metric}_low", f"{metric}_high"), bounds, strict=True):
            columns[name] = pa.array(np.where(is_counted, bound, numbers(name)), from_pandas=True)
    return pa.table(columns)


def drops(parts: pd.DataFrame, by: str) -> pd.DataFrame:
    """For each published row and part, variant accuracy minus seed accuracy, as yet uncorrected."""
    known = parts[parts["source"] == PUBLISHED].dropna(subset=["seed_accuracy", "variant_accuracy", "seeds"])
    tests = differences(known["variant_accuracy"], known["seed_accuracy"], known["seeds"])
    return known[["run_id", by]].join(tests)


def differences(first: pd.Series, second: pd.Series, seeds: pd.Series) -> pd.DataFrame:
    """The fields of `Difference` for each row. Where `seeds` is unknown, there is no interval or test."""
    figures = zip(first, second, seeds.astype(float), strict=True)
    tests = [counts.difference(ours, theirs, number) for ours, theirs, number in figures]
    return pd.DataFrame(tests, first.index, list(Difference._fields), float)
