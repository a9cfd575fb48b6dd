"""Two runs, or two recipes, on the items that they share."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from gsmboard.benchmarks.perturbations import Perturbation, in_order, named
from gsmboard.board import terms
from gsmboard.board.engine import fetch
from gsmboard.board.queries import Queries, stacked
from gsmboard.errors import GsmboardError, Message, Remedy
from gsmboard.scope import Scope
from gsmboard.scoring.schema import NEARLY_ALL
from gsmboard.stats import power
from gsmboard.stats.intervals import ALPHA, Floats
from gsmboard.stats.paired import Difference, Terms, holm, paired_difference
from gsmboard.stats.replicates import FEWEST_REPLICATES, recipe_difference
from gsmboard.store.run import Run
from gsmboard.terms import BEYOND_CHANCE, FEWEST_SOLVED_SEEDS, IN_DOUBT, LEFT_OPEN, LENGTHS, METRICS, TOO_FEW_SOLVED
from gsmboard.wording import listed

ONE_REPLICATE = (
    "One replicate does not show how much training seeds differ, so a test needs two or more of each recipe."
)
_AT_ODDS = (
    "An interval can exclude zero although p is 0.05 or more: each interval stands alone, and p is corrected for "
    "making several comparisons. Go by p."
)


class NothingSharedError(GsmboardError):
    """Two runs have no item in common."""


# Takes a metric, each side's terms with an axis for its runs, and the seeds' sizes. Gives the fields of a row.
_Test = Callable[[str, Terms, Terms, Floats], dict[str, float]]


_ITEM_SET = (
    "select bit_xor(md5_number_lower(item || coalesce(gold, ''))) from (select distinct item, gold from item_scores)"
)


def have_the_same_items(queries: Queries, runs: Sequence[Run], scope: Scope) -> bool:
    """Whether all the runs answered the same items against the same gold."""
    return len({queries.kept_query(_ITEM_SET, run, scope)[0][0].as_py() for run in runs}) == 1


def on_shared_items(queries: Queries, runs: Sequence[Run], scope: Scope) -> Scope:
    """The scope without the items that some of the runs did not answer, or answered against another gold."""
    if have_the_same_items(queries, runs, scope):
        return scope
    unshared = (
        "select distinct item from item_scores group by item, gold having count(distinct run_id) < ? order by item"
    )
    with queries.cursor(runs, scope) as cursor:
        items = fetch(cursor, unshared, len(set(runs)))["item"].to_pylist()
    return replace(scope, excluded_items=(*scope.excluded_items, *items))


def compare(queries: Queries, first: str, second: str, scope: Scope) -> pd.DataFrame:
    """The first run minus the second, with a row for each part and metric."""

    def test(metric: str, ours: Terms, theirs: Terms, size: Floats) -> dict[str, float]:
        return paired_difference(metric, _only_run(ours), _only_run(theirs), size)._asdict()

    return _compared(queries, "compare", [queries.find(first, scope)], [queries.find(second, scope)], test, scope)


def _only_run(side: Terms) -> Terms:
    return Terms(*(end[:, 0] for end in side))


def compare_recipes(
    queries: Queries, first: list[Run], second: list[Run], same_training: bool, scope: Scope
) -> pd.DataFrame:
    """The mean of the first replicates minus that of the second, with the rows of `compare`."""
    test = partial(recipe_difference, same_training=same_training)
    frame = _compared(queries, f"compare {len(first)} replicates", first, second, test, scope)
    frame = frame.astype({"replicates_needed": "Int64"})
    if min(len(first), len(second)) < FEWEST_REPLICATES:
        frame["reason"] = frame["reason"].where(frame["chance"] == IN_DOUBT, ONE_REPLICATE)
    return frame.assign(first_replicates=len(first), second_replicates=len(second))


def _compared(
    queries: Queries, name: str, first: list[Run], second: list[Run], test: _Test, scope: Scope
) -> pd.DataFrame:
    stated = queries.stated_perturbations().get(first[0].record.benchmark or "", ())
    key = (name, *first, *second, scope)
    return queries.cached(key, lambda: _differences(queries, first, second, test, stated, scope))


def _differences(
    queries: Queries, first: list[Run], second: list[Run], test: _Test, stated: Sequence[Perturbation], scope: Scope
) -> pd.DataFrame:
    runs = [*first, *second]
    found = terms.side_by_side(queries, runs, on_shared_items(queries, runs, scope))
    if not found:
        ours, theirs = (f"{side[0].name} ({side[0].record.benchmark or 'no benchmark'})" for side in (first, second))
        cause = f"{ours} and {theirs} have no shared items in this view, so they cannot be compared."
        raise NothingSharedError(Message(cause, Remedy.LIST_THE_MISSING.given(benchmark="NAME", run="RUN")))
    frame = _test_each_part(found, len(first), test, stated)
    # Overall ASP is the question that the board ranks by, so it stands alone. The other overall rates are corrected
    # together, and so are the two lengths, and one metric's perturbations.
    overall = frame["metric"].map({"asp": "main", **dict.fromkeys(LENGTHS, "lengths")}).fillna("overall")
    frame = corrected(frame, frame["metric"].where(frame["perturbation"] != "all", overall))
    if doubted := [run.name for run in dict.fromkeys(runs) if run.record.doubts]:
        reason = (
            f"The figures of {listed(list(dict.fromkeys(doubted)))} are in doubt, so no difference here is a finding."
        )
        return frame.assign(reason=reason, chance=IN_DOUBT)
    return frame


def _test_each_part(
    found: dict[tuple[str, str], terms.OfRuns], first_runs: int, test: _Test, stated: Sequence[Perturbation]
) -> pd.DataFrame:
    """Runs that share items but no pair are compared by plain accuracy."""
    has_pairs = ("all", "asp") in found
    rates = METRICS if has_pairs else ("accuracy",)
    unit = "pairs" if has_pairs else "items"
    rows = []
    for part in dict.fromkeys(["all", *in_order((part for part, _ in found), stated)]):
        if (part, rates[0]) not in found:
            continue
        sizes = found[part, rates[0]].sizes
        about = {unit: round(sizes.sum()), "seeds": len(sizes)}
        perspective = None if part == "all" else named(part, stated).perspective
        lengths = [name for name in LENGTHS if _is_stated(found.get((part, name)), found[part, "accuracy"])]
        for metric in (*rates, *lengths):
            both = found[part, metric]
            tested = test(metric, both.of_runs(slice(first_runs)), both.of_runs(slice(first_runs, None)), both.sizes)
            rows.append({"perturbation": part, "metric": metric, **tested, **about, "perspective": perspective})
    return pd.DataFrame(rows)


def _is_stated(length: terms.OfRuns | None, accuracy: terms.OfRuns) -> bool:
    """Whether every run states a length for nearly all of its shared responses, as the table asks of a run."""
    if length is None:
        return False
    right, items = accuracy.terms.counted.sum(axis=-1)
    right_at_best, _ = accuracy.terms.most.sum(axis=-1)
    _, stating = length.terms.counted.sum(axis=-1)
    return bool((stating >= NEARLY_ALL * (items - (right_at_best - right))).all())


def smallest_drop(queries: Queries, first: str, second: str, scope: Scope) -> float | None:
    """The drop in ASP that `compare` would see four times in five, between runs that disagree as these two do."""
    runs = queries.find(first, scope), queries.find(second, scope)
    asp = terms.side_by_side(queries, runs, on_shared_items(queries, runs, scope)).get(("all", "asp"))
    if asp is None:
        return None
    ours, theirs = asp.terms.counted[0]
    return power.smallest_drop(ours, theirs, asp.sizes)


def disagreements(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """The shared items on which two runs score differently, whatever their unknown verdicts are."""
    of_the_item = ["item", "seed", "perturbation", "perspective", "question", "seed_question", "gold"]
    of_a_run = ["answer", "score", "unknown"]
    ours = first[of_the_item].join(first[of_a_run].add_prefix("first_"))
    theirs = second[["item", "gold"]].join(second[of_a_run].add_prefix("second_"))
    both = ours.merge(theirs, on=["item", "gold"])
    is_first_ahead = both["first_score"] > both["second_score"] + both["second_unknown"]
    is_second_ahead = both["second_score"] > both["first_score"] + both["first_unknown"]
    differing = both[is_first_ahead | is_second_ahead]
    return differing.drop(columns=["first_unknown", "second_unknown"]).reset_index(drop=True)


def drops(queries: Queries, runs: Sequence[Run], scope: Scope, by: str) -> pd.DataFrame:
    """For each run and part, variant accuracy minus seed accuracy on its pairs, and whether that is chance."""
    tested = [
        queries.cached(("uncorrected drops", run, scope, by), partial(_drops_of, queries, run, scope, by))
        for run in runs
    ]
    frame = stacked(tested, ["run_id", by, *Difference._fields])
    return corrected(frame.astype(dict.fromkeys(Difference._fields, float)), frame["run_id"])


def _drops_of(queries: Queries, run: Run, scope: Scope, by: str) -> pd.DataFrame:
    found = terms.side_by_side(queries, [run], scope, ("overall", by))  # The same rows serve `compare`.
    rows = []
    for part in (part for part, rate in found if rate == "seed_accuracy" and part != "all"):
        variants, seeds = found[part, "variant_accuracy"].of_run(0), found[part, "seed_accuracy"].of_run(0)
        rows.append((run.id, part, *paired_difference("accuracy", variants, seeds, seeds.counted[1])))
    return pd.DataFrame(rows, columns=["run_id", by, *Difference._fields])


def corrected(rows: pd.DataFrame, families: pd.Series) -> pd.DataFrame:
    """With Holm's correction within each family, and a `reason` where p is missing or at odds with the interval."""
    rows = rows.assign(p_uncorrected=rows["p_value"], p_value=rows.groupby(families)["p_value"].transform(holm))
    is_open = (rows["delta_min"] <= 0) & (rows["delta_max"] >= 0) & (rows["delta_min"] < rows["delta_max"])
    reasons = [
        (rows["delta"].isna(), "One run has no seed that is known to be solved, so its PDR is undefined."),
        (rows["low"].isna(), f"PDR is not tested with {TOO_FEW_SOLVED}: each run needs {FEWEST_SOLVED_SEEDS}."),
        ((rows["p_uncorrected"] < ALPHA) & (rows["p_value"] >= ALPHA), _AT_ODDS),
    ]
    verdicts = [
        (rows["p_value"] < ALPHA, BEYOND_CHANCE),
        (rows["p_uncorrected"] < ALPHA, "may be chance, among so many comparisons"),
        (is_open, LEFT_OPEN),
        (rows["p_value"].notna(), "may be chance"),
    ]
    unknown = pd.Series(None, rows.index, dtype="str")
    return rows.assign(reason=unknown.case_when(reasons), chance=unknown.case_when(verdicts))
