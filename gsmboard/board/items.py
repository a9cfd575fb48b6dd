"""The items behind the figures. Scores come from the views, and text from the evidence only when it is asked for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from gsmboard import disk
from gsmboard.board.comparison import keep_shared_items
from gsmboard.board.engine import materialise
from gsmboard.board.skills import FACETS
from gsmboard.catalog import Run
from gsmboard.perturbations import PERTURBATIONS, SEED
from gsmboard.scope import Scope

if TYPE_CHECKING:
    from gsmboard.board.board import Board

_ORDER = {name: place for place, name in enumerate((SEED, *PERTURBATIONS))}

_ITEMS = """
    with first_samples as (
        select item, pair_tag, arg_min_null(columns(['answer', 'outcome', 'evidence_row']), sample)
        from decoded_samples
        group by item, pair_tag
    ),
    -- With several samples a pair is spread over the categories; it is listed under the largest.
    categories as (
        select
            item,
            seed_score,
            ['both_correct', 'seed_only', 'variant_only', 'both_wrong'][
                list_position(
                    [both_correct, seed_only, variant_only, both_wrong],
                    greatest(both_correct, seed_only, variant_only, both_wrong)
                )
            ] as category
        from pairs
    )
    select * exclude (whole_family, characters, pair_tag, right_and_labelled, right_by_wrong_steps)
    from item_scores
    join first_samples using (item, pair_tag)
    left join categories using (item)
    qualify row_number() over (partition by item order by pair_tag) = 1
    order by evidence_row, item
"""

_SAMPLES = """
    select
        samples.* exclude (whole_family, characters),
        decoded_samples.item is not null as counted
    from samples
    left join decoded_samples using (item, pair_tag, sample)
    where $items is null or item in (select unnest($items::varchar[]))
    order by samples.evidence_row, item
"""


def of_run(board: "Board", run: Run, scope: Scope) -> pd.DataFrame:
    """One row an item, with its question, its first counted answer, and its pair's category."""
    with board.cursor([run], scope) as cursor:
        materialise(cursor, "decoded_samples", "item_scores")
        rows = cursor.sql(_ITEMS).to_arrow_table().to_pandas()
    rows = _with_questions(board, run, rows)
    if run.record.benchmark:
        known = board.catalog.shelf.load(run.record.benchmark).by_id
        facts = {facet: [getattr(known[item], facet) for item in rows["item"]] for facet in FACETS}
        rows = rows.assign(**{facet: values for facet, values in facts.items() if any(values)})
    family = pd.factorize(rows["seed"].fillna(rows["item"]))[0]
    order = np.lexsort((rows["perturbation"].map(_ORDER).fillna(len(_ORDER)).to_numpy(dtype=float), family))
    return rows.iloc[order].drop(columns="evidence_row").reset_index(drop=True)


def responses(board: "Board", run: Run, scope: Scope, items: Sequence[str] | None = None) -> pd.DataFrame:
    """One row for each sample of these items, or of all, with its raw response and what the file said of it."""
    with board.cursor([run], scope) as cursor:
        wanted = None if items is None else list(items)
        rows = cursor.sql(_SAMPLES, params={"items": wanted}).to_arrow_table().to_pandas()
    kept = ["response", "correct", "reward", "step_rewards", "finish_reason", "tokens", "settings"]
    given = _evidence(run, rows["evidence_row"], kept).rename(columns={"correct": "file_verdict"})
    rows = _with_questions(board, run, rows.drop(columns="reward")).join(given)
    return rows.drop(columns="evidence_row").astype(dict.fromkeys(("span_start", "span_end", "tokens"), "Int64"))


def unasked(board: "Board", run: Run, seed: str | None) -> list[dict[str, Any]]:
    if seed is None or run.record.benchmark is None or run.record.coverage == 1:
        return []
    benchmark = board.catalog.shelf.load(run.record.benchmark)
    with board.cursor([run], Scope()) as cursor:
        answered = {item for (item,) in cursor.sql("select item from scores where seed = ?", params=[seed]).fetchall()}
    family = [benchmark.by_id[seed], *benchmark.variants.get(seed, [])]
    return [item._asdict() | {"seed_question": family[0].question} for item in family if item.id not in answered]


def disagreements(board: "Board", first: Run, second: Run, scope: Scope) -> pd.DataFrame:
    """The shared items on which two runs score differently."""
    with board.cursor(list(dict.fromkeys([first, second])), scope) as cursor:
        keep_shared_items(cursor, first, second)
        shared = cursor.sql("select distinct item from item_scores").df()["item"]
    ours, theirs = (board.items(run.id, scope) for run in (first, second))
    ours = ours.loc[
        ours["item"].isin(shared), ["item", "seed", "perturbation", "question", "seed_question", "gold"]
    ].join(ours[["answer", "score"]].add_prefix("first_"))
    both = ours.join(theirs.set_index("item")[["answer", "score"]].add_prefix("second_"), on="item")
    return both[both["first_score"] != both["second_score"]].reset_index(drop=True)


def grading_summary(board: "Board", run: Run, scope: Scope) -> tuple[pd.DataFrame, pd.DataFrame]:
    """How the default grader read the run's responses, and where the paper's grader differs, by perturbation."""
    with board.cursor([run], replace(scope, grader="default")) as cursor:
        outcomes = cursor.sql(
            """
            select outcome, case when outcome = 'no_answer' then rule end as cause, count(*) as responses,
                count(*) / sum(count(*)) over () as share
            from samples
            where outcome is not null
            group by outcome, cause
            order by responses desc, outcome, cause
            """
        ).df()
        graders = cursor.sql(
            """
            select
                coalesce(samples.perturbation, 'all') as perturbation,
                count(*) as responses,
                count(*) filter (samples.score > paper.score) as only_default_right,
                count(*) filter (samples.score < paper.score) as only_paper_right
            from samples
            join (from scores where grader = 'paper') as paper using (item, pair_tag, sample)
            where samples.outcome is not null
            group by all
            order by all
            """
        ).df()
    ordered = graders.sort_values("perturbation", key=lambda names: names.map(_ORDER), kind="stable")
    return outcomes, ordered.reset_index(drop=True)


def _with_questions(board: "Board", run: Run, rows: pd.DataFrame) -> pd.DataFrame:
    """The benchmark's wording where there is one, since the file's may be wrapped in a prompt."""
    if run.record.benchmark is None:
        return rows.join(_evidence(run, rows["evidence_row"], ["question", "seed_question"]))
    known = board.catalog.shelf.load(run.record.benchmark).by_id
    items = [known[item] for item in rows["item"]]
    seeds = [known[item.seed].question if item.is_variant and item.seed else None for item in items]
    texts = {"question": [item.question for item in items], "seed_question": seeds}
    return rows.assign(**{name: pd.Series(values, index=rows.index, dtype="str") for name, values in texts.items()})


def _evidence(run: Run, rows: pd.Series, columns: list[str]) -> pd.DataFrame:
    """These rows of the evidence, read from only the row groups that hold them."""
    group, offset = np.divmod(rows.to_numpy(dtype=int), disk.ROW_GROUP)
    groups, place = np.unique(group, return_inverse=True)
    table = disk.read_table(run.store.evidence_path(run.id), columns, groups.tolist() or [0])
    return table.take(place * disk.ROW_GROUP + offset).to_pandas().set_axis(rows.index)
