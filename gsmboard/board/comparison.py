"""Two runs, or two recipes, on the items that they share."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd

from gsmboard.benchmarks.perturbations import Perturbation, in_order, named
from gsmboard.board import terms
from gsmboard.board.engine import Cursor, set_levels
from gsmboard.board.queries import Queries
from gsmboard.errors import GsmboardError, Message, Remedy
from gsmboard.scope import Scope
from gsmboard.scoring.scores import NEARLY_ALL
from gsmboard.stats import power
from gsmboard.stats.intervals import ALPHA, Floats
from gsmboard.stats.paired import Difference, Terms, holm, paired_difference
from gsmboard.stats.replicates import FEWEST_REPLICATES, recipe_difference
from gsmboard.store.run import Run
from gsmboard.wording import (
    BEYOND_CHANCE,
    FEWEST_SOLVED_SEEDS,
    IN_DOUBT,
    LEFT_OPEN,
    LENGTHS,
    METRICS,
    TOO_FEW_SOLVED,
    listed,
)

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


def keep_shared_items(cursor: Cursor, *runs: Run) -> list[str]:
    """Narrow every view to the items that all the runs answered against the same gold, and return those items."""
    shared = f"select item from item_scores group by item, gold having count(distinct run_id) = {len(set(runs))}"
    cursor.execute(f"set variable only_items = array({shared})")
    return list(cursor.sql("select getvariable('only_items')").fetchall()[0][0])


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
    query = partial(_differences, first=first, second=second, test=test, stated=stated)
    return queries.cached_query(name, [*first, *second], scope, query)


def _differences(
    cursor: Cursor, first: list[Run], second: list[Run], test: _Test, stated: Sequence[Perturbation]
) -> pd.DataFrame:
    runs = [*first, *second]
    if not keep_shared_items(cursor, *runs):
        ours, theirs = (f"{side[0].name} ({side[0].record.benchmark or 'no benchmark'})" for side in (first, second))
        cause = f"{ours} and {theirs} have no shared items in this view, so they cannot be compared."
        raise NothingSharedError(Message(cause, Remedy.LIST_THE_MISSING.given(benchmark="NAME", run="RUN")))
    set_levels(cursor, "overall", "perturbation")
    found = terms.side_by_side(cursor, [run.id for run in runs], [*METRICS, "accuracy", *LENGTHS])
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
            numbers, sizes = found[part, metric]
            sides = terms.from_array(numbers[:, :first_runs]), terms.from_array(numbers[:, first_runs:])
            tested = test(metric, *sides, sizes)
            rows.append({"perturbation": part, "metric": metric, **tested, **about, "perspective": perspective})
    return pd.DataFrame(rows)


def _is_stated(length: terms.OfRuns | None, accuracy: terms.OfRuns) -> bool:
    """Whether every run states a length for nearly all of its shared responses, as the table asks of a run."""
    if length is None:
        return False
    (right, items), _, (right_at_best, _) = terms.from_array(accuracy.numbers.sum(axis=-1))
    stating = terms.from_array(length.numbers.sum(axis=-1)).counted[1]
    return bool((stating >= NEARLY_ALL * (items - (right_at_best - right))).all())


def smallest_drop(queries: Queries, first: str, second: str, scope: Scope) -> float | None:
    """The drop in ASP that `compare` would see four times in five, between runs that disagree as these two do."""
    runs = queries.find(first, scope), queries.find(second, scope)
    with queries.cursor(runs, scope) as cursor:
        keep_shared_items(cursor, *runs)
        set_levels(cursor, "overall")
        found = terms.side_by_side(cursor, [run.id for run in runs], ["asp"])
    if not found:
        return None
    numbers, sizes = found["all", "asp"]
    ours, theirs = terms.from_array(numbers).counted[0]
    return power.smallest_drop(ours, theirs, sizes)


def disagreements(first: pd.DataFrame, second: pd.DataFrame, shared: Sequence[str]) -> pd.DataFrame:
    """The shared items on which two runs score differently, whatever their unknown verdicts are."""
    of_the_item = ["item", "seed", "perturbation", "perspective", "question", "seed_question", "gold"]
    of_a_run = ["answer", "score", "unknown"]
    both = first.loc[first["item"].isin(shared), of_the_item]
    both = both.join(first[of_a_run].add_prefix("first_"))
    both = both.join(second.set_index("item")[of_a_run].add_prefix("second_"), on="item")
    is_first_ahead = both["first_score"] > both["second_score"] + both["second_unknown"]
    is_second_ahead = both["second_score"] > both["first_score"] + both["first_unknown"]
    differing = both[is_first_ahead | is_second_ahead]
    return differing.drop(columns=["first_unknown", "second_unknown"]).reset_index(drop=True)


def drops(cursor: Cursor, by: str) -> pd.DataFrame:
    """For each run and part, variant accuracy minus seed accuracy on its pairs, and whether that is chance."""
    set_levels(cursor, by)
    found = terms.by_seed(cursor, ["variant_accuracy", "seed_accuracy"])
    numbers = found[terms.COLUMNS].to_numpy().T
    groups = found.groupby(["run_id", "part", "metric"]).indices
    rows = []
    for run_id, part in dict.fromkeys((run_id, part) for run_id, part, _ in groups):
        variants = terms.from_array(numbers[:, groups[run_id, part, "variant_accuracy"]])
        seeds = terms.from_array(numbers[:, groups[run_id, part, "seed_accuracy"]])
        rows.append((run_id, part, *paired_difference("accuracy", variants, seeds, seeds.counted[1])))
    frame = pd.DataFrame(rows, columns=["run_id", by, *Difference._fields])
    return corrected(frame.astype(dict.fromkeys(Difference._fields, float)), frame["run_id"])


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
