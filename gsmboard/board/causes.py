"""Why a run fails variants of seeds that it solves: `seed_only`, split into parts that add up to it.

A sampled model fails some variants just as it would fail the seed if asked again. That is the noise floor, and it is
taken out of the other parts like for like: a repeat's cut-offs out of the cut-offs, and its other failures out of the
guesses where the variant is unanswerable, and out of the rest where it is not.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from gsmboard.board.queries import Queries
from gsmboard.scope import Scope
from gsmboard.scoring.schema import NEARLY_ALL
from gsmboard.stats.intervals import ALPHA, Floats, rate_over_seeds
from gsmboard.stats.paired import Terms, paired_difference
from gsmboard.terms import Row

_NO_RESPONSES = "The file has verdicts, and no answers to read."
_PAIRS = """
    select
        seed, seed_samples, seed_score, seed_unknown, seed_wrong, seed_wrong_and_cut_off,
        unknown, wrong, wrong_and_cut_off, uncut_original_answer, uncut_other_guess,
        gold is not distinct from 'None' as unanswerable,
        gold_differs is true as gold_differs,
        answered is null and unknown < 1 as has_verdicts_only,
        tokens, with_tokens, seed_tokens, seed_with_tokens, cut_off, with_cut_off
    from paired_items
    where seed_score is not null
    order by item, pair_tag
"""


class Split(NamedTuple):
    """Each row has a `share` of the pairs, with its ends and its interval."""

    pairs: int
    seed_only: Row
    beyond_noise: Row | None  # `repeat_asp` minus ASP, with its `p_value`.
    parts: list[Row]  # Each names its `cause`. The largest is first, and the last have a `reason` and no share.


class Overthinking(NamedTuple):
    tokens: float
    seed_tokens: float
    cut_off: float | None


class _Failure(NamedTuple):
    """One way to fail, in each pair."""

    variant: pd.Series  # The share of the variant's samples that fail in this way.
    seed: pd.Series | None  # The same for the seed. None if a seed cannot fail in this way.
    is_possible: pd.Series  # An unknown verdict might be such a failure.


class Causes:
    def __init__(self, queries: Queries) -> None:
        self._queries = queries

    def split(self, row: Row, scope: Scope) -> Split:
        """`row` is the table's row of a run that has pairs."""
        pairs = self._pairs(row["run_id"], scope)
        reasons = _why_unmeasured(row, pairs)
        has_floor = "noise" not in reasons
        if has_floor:
            pairs = pairs[pairs["seed_samples"] > 1]
        any_failure = _Failure(pairs["wrong"], pairs["seed_wrong"], pd.Series(True, pairs.index))
        seed_only = _on_the_variant(pairs, any_failure)

        parts, beyond_noise = {}, None
        if has_floor:
            floor = _on_a_repeat(pairs, any_failure)
            parts["noise"], beyond_noise = _share(floor), _excess(seed_only, floor)
        for cause, failure in _failures(pairs, any_failure, reasons).items():
            lost = _on_the_variant(pairs, failure)
            is_in_floor = has_floor and failure.seed is not None
            parts[cause] = _excess(lost, _on_a_repeat(pairs, failure)) if is_in_floor else _share(lost)

        largest_first = sorted(parts, key=lambda cause: -parts[cause]["share_min"])
        rows = [{"cause": cause, "reason": None, **parts[cause]} for cause in largest_first]
        rows += [{"cause": cause, "reason": reason, "share": None} for cause, reason in reasons.items()]
        return Split(len(pairs), _share(seed_only), beyond_noise, rows)

    def overthinking(self, run_id: str, scope: Scope) -> Overthinking | None:
        """None unless unanswerable variants take more tokens than their seeds, beyond chance."""
        pairs = self._pairs(run_id, scope)
        pairs = pairs[pairs["unanswerable"] & (pairs["unknown"] < 1) & (pairs["seed_unknown"] < 1)]
        is_counted = _nearly_all_state(pairs["with_tokens"], pairs["unknown"])
        if pairs.empty or not (is_counted and _nearly_all_state(pairs["seed_with_tokens"], pairs["seed_unknown"])):
            return None
        pairs = pairs.dropna(subset=["tokens", "seed_tokens"])
        # The paired test is made for shares, so each length is taken as a share of the longest.
        longest = max(pairs["tokens"].max(), pairs["seed_tokens"].max(), 1)
        variants, seeds = (Terms.known(_by_seed(pairs, pairs[name] / longest)) for name in ("tokens", "seed_tokens"))
        excess = _excess(variants, seeds)
        if not (excess["share"] > 0 and excess["p_value"] < ALPHA):
            return None
        cut_off = pairs["cut_off"].mean() if _nearly_all_state(pairs["with_cut_off"], pairs["unknown"]) else None
        return Overthinking(pairs["tokens"].mean(), pairs["seed_tokens"].mean(), cut_off)

    def _pairs(self, run_id: str, scope: Scope) -> pd.DataFrame:
        run = self._queries.find(run_id, scope)
        return self._queries.cached(
            ("causes", run, scope), lambda: self._queries.kept_query(_PAIRS, run, scope).to_pandas()
        )


def _nearly_all_state(stating: pd.Series, unknown: pd.Series) -> bool:
    return bool(stating.sum() >= NEARLY_ALL * (1 - unknown).sum())


def _why_unmeasured(row: Row, pairs: pd.DataFrame) -> dict[str, str]:
    reasons = {}
    if row["repeat_asp"] is None:
        reasons["noise"] = row["repeat_asp_reason"]
    if row["cut_off"] is None:
        reasons["cut_off"] = row["cut_off_reason"]
    elif row["seed_cut_off"] is None and row["repeat_asp"] is not None:
        reasons["cut_off"] = "The file does not say why its responses to seeds ended."
    if pairs["has_verdicts_only"].mean() > 1 - NEARLY_ALL:
        reasons["original_answer"] = _NO_RESPONSES
        if pairs["unanswerable"].any():
            reasons["guess"] = _NO_RESPONSES
    elif not pairs["gold_differs"].any():
        reasons["original_answer"] = "No variant's gold differs from its seed's."
    return reasons


def _failures(pairs: pd.DataFrame, any_failure: _Failure, unmeasured: dict[str, str]) -> dict[str, _Failure]:
    """Disjoint ways to fail. The rest holds those that cannot be measured."""
    uncut_seed = (pairs["seed_wrong"] - pairs["seed_wrong_and_cut_off"]).where(pairs["unanswerable"], 0)
    every_way = {
        "cut_off": _Failure(pairs["wrong_and_cut_off"], pairs["seed_wrong_and_cut_off"], any_failure.is_possible),
        "original_answer": _Failure(pairs["uncut_original_answer"], None, pairs["gold_differs"]),
        "guess": _Failure(pairs["uncut_other_guess"], uncut_seed, pairs["unanswerable"]),
    }
    ways = {cause: way for cause, way in every_way.items() if cause not in unmeasured and way.is_possible.any()}
    variant = pairs["wrong"] - sum(way.variant for way in ways.values())
    seed = pairs["seed_wrong"] - sum(way.seed for way in ways.values() if way.seed is not None)
    return ways | {"rest": _Failure(variant.round(12), seed.round(12), any_failure.is_possible)}


def _on_the_variant(pairs: pd.DataFrame, failure: _Failure) -> Terms:
    """How often the seed is solved, and the variant fails in this way."""
    least = pairs["seed_score"] * failure.variant
    failing_at_most = failure.variant + pairs["unknown"].where(failure.is_possible, 0)
    return _terms(pairs, least, (pairs["seed_score"] + pairs["seed_unknown"]) * failing_at_most)


def _on_a_repeat(pairs: pd.DataFrame, failure: _Failure) -> Terms:
    """How often one sample solves the seed, and another of its samples fails in this way."""
    right, failing = pairs["seed_score"], failure.seed
    unknown = pairs["seed_unknown"].where(failure.is_possible, 0)
    without_replacement = pairs["seed_samples"] / (pairs["seed_samples"] - 1)
    # The product is largest when the unknown verdicts make its two factors as equal as they can be.
    more_right = ((failing + unknown - right) / 2).clip(0, unknown)
    most = (right + more_right) * (failing + (unknown - more_right))
    return _terms(pairs, right * failing * without_replacement, most * without_replacement)


def _terms(pairs: pd.DataFrame, least: pd.Series, most: pd.Series) -> Terms:
    known = _by_seed(pairs, least)
    return Terms(known, known, _by_seed(pairs, most))


def _by_seed(pairs: pd.DataFrame, values: pd.Series) -> Floats:
    """Each seed's sum of the values, and its number of pairs."""
    seeds, _ = pd.factorize(pairs["seed"])
    return np.array([np.bincount(seeds, values), np.bincount(seeds)], dtype=float)


def _share(terms: Terms) -> Row:
    least, low, _ = rate_over_seeds("share", *terms.least)
    most, _, high = rate_over_seeds("share", *terms.most)
    return {"share": least, "share_min": least, "share_max": most, "share_low": low, "share_high": high}


def _excess(first: Terms, second: Terms) -> Row:
    found = paired_difference("share", first, second, first.counted[1])
    ends = {"share_min": np.fmin(found.delta_min, found.delta), "share_max": np.fmax(found.delta_max, found.delta)}
    return {"share": found.delta, **ends, "share_low": found.low, "share_high": found.high, "p_value": found.p_value}
