"""The items behind the figures. Scores come from the views, and text from the evidence only when it is asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gsmboard import disk
from gsmboard.benchmarks.items import Benchmark
from gsmboard.benchmarks.perturbations import in_order
from gsmboard.board.queries import EVERYTHING, Queries
from gsmboard.formats.perturbation_names import SEED
from gsmboard.scope import Scope
from gsmboard.store import evidence
from gsmboard.store.annotations import FROM_FILE, KEY, response_keys
from gsmboard.store.run import Run
from gsmboard.terms import FACETS, FAILURES, UNKNOWN

_BATCH = 2 * disk.ROW_GROUP
_NOT_EXPORTED = ("model", "prompt", "extracted", "likely_correct", "borrowed")
_FROM_THE_FILE = [
    "question",
    "response",
    "correct",
    "reward",
    "step_rewards",
    "finish_reason",
    "tokens",
    "settings",
    "failed",
]

_ITEMS = """
    with first_samples as (
        select
            item, pair_tag, arg_min_null(columns(['answer', 'outcome', 'evidence_row']), sample),
            -- The shares of the counted samples that are wrong in each way.
            avg((score is not distinct from 0 and gold is distinct from 'None'
                and coalesce(outcome, '') not in ('abstained', 'no_answer'))::int) as wrong_answer,
            avg((score is not distinct from 0 and gold is not distinct from 'None'
                and coalesce(outcome, '') not in ('abstained', 'no_answer'))::int) as guess,
            avg(((score = 0 and outcome = 'abstained') is true)::int) as needless_abstention,
            avg(((score = 0 and outcome = 'no_answer') is true)::int) as missing_answer
        from decoded_samples
        group by item, pair_tag
    )
    select
        * exclude (
            whole_family, characters, pair_tag, right_and_labelled, usual_samples, share_of_item, in_words,
            has_unknown, lost_to_cut_offs, seed_wrong, wrong,
            gold_differs, any_wrong_answer, seed_twice, seed_twice_max, seed_tokens, seed_cut_off,
            with_tokens, with_cut_off, seed_with_tokens, seed_with_cut_off, seed_samples, seed_wrong_and_cut_off,
            uncut_original_answer, uncut_other_guess
        ),
        -- With several samples a pair is spread over the categories; it is listed under the largest.
        case greatest(both_correct, seed_only, variant_only, both_wrong)
            when 0 then 'unknown'
            when both_correct then 'both_correct'
            when seed_only then 'seed_only'
            when variant_only then 'variant_only'
            when both_wrong then 'both_wrong'
        end as category
    from paired_items
    join first_samples using (item, pair_tag)
    qualify row_number() over (partition by item order by pair_tag) = 1
    order by evidence_row, item
"""

_SAMPLES = """
    select
        samples.* exclude (whole_family, characters, unanswerable, tokens, gold_differs),
        decoded_samples.item is not null as counted
    from samples
    left join decoded_samples using (item, pair_tag, sample)
    order by samples.evidence_row, item
"""

_LENGTHS = f"""
    select
        coalesce(perturbation, '{SEED}') <> '{SEED}' as is_variant,
        median(characters) as characters,
        case when count(tokens) >= nearly_all() * count(*) then median(tokens) end as tokens
    from samples
    where outcome <> 'unknown'
    group by is_variant
    order by is_variant
"""

_OUTCOMES = """
    select outcome, case when outcome in ('no_answer', 'unknown') then rule end as cause, count(*) as responses,
        count(*) / sum(count(*)) over () as share
    from samples
    where outcome is not null
    group by outcome, cause
    order by responses desc, outcome, cause
"""

_GRADERS = """
    select coalesce(samples.perturbation, 'all') as perturbation, count(*) as responses,
        count(*) filter (samples.score > paper.score) as only_default_right,
        count(*) filter (samples.score < paper.score) as only_paper_right
    from samples
    join (from scores where grader = 'paper') as paper using (item, pair_tag, sample)
    where samples.outcome is not null
    group by all
    order by all
"""


class RunItems:
    """What the pages and reports say about one run's items and responses."""

    def __init__(self, queries: Queries) -> None:
        self._queries = queries

    def response_batches(self, run: str, scope: Scope) -> Iterator[pd.DataFrame]:
        return response_batches(self._queries, self._queries.find(run, scope), scope)

    def filtered(self, run: str, scope: Scope, text: str = "", **wanted: str) -> pd.DataFrame:
        """The items whose question holds `text`, and that pass each of the `wanted` filters."""
        rows = of_run(self._queries, self._queries.find(run, scope), scope)
        kept = pd.Series(True, rows.index)
        if text:
            kept &= rows["question"].str.contains(text, case=False, regex=False)
        for name, value in wanted.items():
            kept &= passes(rows, name, value)
        return rows[kept]

    def failures(self, run: str, scope: Scope) -> pd.DataFrame:
        """The wrong responses, counted by how they are wrong. `share` is of all wrong responses."""
        rows = of_run(self._queries, self._queries.find(run, scope), scope)
        counts = rows[list(FAILURES)].mul(rows["samples"], axis=0).sum().round().astype(int)
        counts = counts[counts > 0].sort_values(ascending=False, kind="stable")
        responses = counts.to_numpy()
        return pd.DataFrame({"failure": counts.index, "responses": responses, "share": responses / responses.sum()})

    def lengths(self, run: str, scope: Scope) -> pd.DataFrame:
        """The median length of the responses to seeds and to variants, in characters and, if stated, in tokens."""
        found = self._queries.find(run, scope)
        return self._queries.kept_query(_LENGTHS, found, scope).to_pandas()

    def unasked(self, run: str, seed: str | None, scope: Scope) -> list[dict[str, Any]]:
        """The members of a seed's family that the run has no response to."""
        found = self._queries.find(run, scope)
        benchmark = self._queries.benchmark_of(found)
        if not benchmark or not seed:
            return []
        with self._queries.cursor([found], EVERYTHING) as cursor:
            rows = cursor.sql("select item from scores where seed = ?", params=[seed]).fetchall()
        answered = {item for (item,) in rows}
        family = [benchmark.by_id[seed], *benchmark.variants.get(seed, [])]
        groups = {each.name: each.perspective for each in benchmark.perturbations}
        return [
            item._asdict() | {"seed_question": family[0].question, "perspective": groups.get(item.perturbation or "")}
            for item in family
            if item.id not in answered
        ]

    def left_out(self, run: str, scope: Scope) -> pd.DataFrame:
        """The stored responses that have no verdict: they match no item, or were replaced."""
        found = self._queries.find(run, scope)
        scored = self._queries.kept_query("select distinct evidence_row from scores", found, EVERYTHING)
        stored = disk.read_table(found.store.evidence_path(found.id), ["run_id"]).num_rows
        rows = pd.Series(np.setdiff1d(np.arange(stored), scored["evidence_row"].to_numpy()))
        kept = [name for name in evidence.SCHEMA.names if name not in _NOT_EXPORTED]
        return evidence_of(found, rows, kept).rename(columns={"correct": "file_verdict"})

    def grading_summary(self, run: str, scope: Scope) -> tuple[pd.DataFrame, pd.DataFrame]:
        """How the grader read the responses, and where the paper's grader differs, by perturbation."""
        found = self._queries.find(run, scope)
        benchmark = self._queries.benchmark_of(found)
        with self._queries.cursor([found], replace(scope, grader="default")) as cursor:
            outcomes = cursor.sql(_OUTCOMES).df()
            graders = cursor.sql(_GRADERS).df()
        graders = graders.sort_values("perturbation", key=lambda names: _places(names, benchmark), kind="stable")
        return outcomes, graders.reset_index(drop=True)


def of_run(queries: Queries, run: Run, scope: Scope) -> pd.DataFrame:
    """One row an item, with its question, its first counted answer, and its pair's category."""
    benchmark = queries.benchmark_of(run)
    return queries.cached(("items", run, scope), lambda: _items(queries.kept_query(_ITEMS, run, scope), run, benchmark))


def _items(scored: pa.Table, run: Run, benchmark: Benchmark | None) -> pd.DataFrame:
    rows = _with_questions(run, benchmark, scored.to_pandas())
    if benchmark:
        known = [benchmark.by_id[item] for item in rows["item"].tolist()]
        facts = {facet: [getattr(item, facet) for item in known] for facet in FACETS}
        rows = rows.assign(**{facet: values for facet, values in facts.items() if any(values)})
    family = pd.factorize(rows["seed"].fillna(rows["item"]))[0]
    order = np.lexsort((_places(rows["perturbation"], benchmark).to_numpy(dtype=float), family))
    return rows.iloc[order].drop(columns="evidence_row").reset_index(drop=True)


def _places(perturbations: pd.Series, benchmark: Benchmark | None) -> pd.Series:
    """Seeds first, and then the variants in the benchmark's order."""
    names = in_order(perturbations.dropna().unique(), benchmark.perturbations if benchmark else ())
    return perturbations.map({name: place for place, name in enumerate(names)} | {SEED: -1}).fillna(len(names))


def responses(queries: Queries, run: Run, scope: Scope, only: Sequence[str] | None = None) -> pd.DataFrame:
    """One row for each sample of all items, or of `only` these, with its raw response and what the file said of it."""
    return pd.concat(response_batches(queries, run, scope, only), ignore_index=True)


def response_batches(
    queries: Queries, run: Run, scope: Scope, only: Sequence[str] | None = None
) -> Iterator[pd.DataFrame]:
    """The rows of `responses` in one or more frames, since a large run's texts do not fit in memory."""
    benchmark = queries.benchmark_of(run)
    samples = queries.kept_query(_SAMPLES, run, scope)
    if only is not None:
        samples = samples.filter(pc.is_in(samples["item"], pa.array(only, pa.string())))
    overlay = run.overlay(scope.reward_model) if run.annotations or scope.reward_model else None
    for start in range(0, max(len(samples), 1), _BATCH):
        rows = samples.slice(start, _BATCH).to_pandas()
        given = _from_the_file(run, rows, overlay)
        rows = _with_questions(run, benchmark, rows.drop(columns="reward")).join(given)
        yield rows.drop(columns="evidence_row").astype(dict.fromkeys(("span_start", "span_end", "tokens"), "Int64"))


def _from_the_file(run: Run, samples: pd.DataFrame, overlay: pa.Table | None) -> pd.DataFrame:
    """The evidence of these samples, with the run's annotations laid over it."""
    given = evidence_of(run, samples["evidence_row"], _FROM_THE_FILE).rename(columns={"correct": "file_verdict"})
    given[KEY] = response_keys(given.pop("question").tolist(), given["response"].to_numpy(object, na_value=None))
    given["label_kind"] = pd.Series(FROM_FILE, samples.index, dtype="str").where(samples["first_error_step"].notna())
    if overlay is None:
        return given
    laid_over = overlay.drop_columns("first_error_step").take(samples["evidence_row"].to_numpy(dtype=int))
    return given.assign(**laid_over.to_pandas())


def passes(rows: pd.DataFrame, name: str, value: str) -> pd.Series:
    """Which items pass one filter. With several samples, an item passes if any of its samples does."""
    if name == "category":
        return _is_in_category(rows, value)
    if name == "verdict":
        return _has_verdict(rows, value)
    if (name, value) == ("failure", "cut_off"):
        return rows["wrong_and_cut_off"] > 0
    if name in ("failure", "outcome"):
        return rows[value] > 0
    if name == "facet":
        facet, _, facet_value = value.partition(":")
        return rows[facet] == facet_value
    if name == "perturbation" and value == "all":
        return rows["perturbation"] != SEED
    return rows[name] == value


def _is_in_category(rows: pd.DataFrame, category: str) -> pd.Series:
    is_pair = rows["category"].notna()
    if category == "paired":
        return is_pair | rows["item"].isin(rows.loc[is_pair, "seed"].unique())
    if category == "changed":
        return (rows["seed_only"] > 0) | (rows["variant_only"] > 0)
    if category == UNKNOWN:
        return is_pair & (rows["unknown"] + rows["seed_unknown"] > 0)
    return rows[category] > 0


def _has_verdict(rows: pd.DataFrame, verdict: str) -> pd.Series:
    if verdict == "wrong":
        return is_ever_wrong(rows)
    share = {"right": "score", "wrong_step": "right_by_wrong_steps", UNKNOWN: "unknown"}[verdict]
    return rows[share] > 0


def is_ever_wrong(rows: pd.DataFrame) -> pd.Series:
    return (rows["score"] + rows["unknown"]).round(9) < 1


def _with_questions(run: Run, benchmark: Benchmark | None, rows: pd.DataFrame) -> pd.DataFrame:
    """Prefer the benchmark's wording of a question, since the file's wording may be wrapped in a prompt."""
    if benchmark is None:
        return rows.join(evidence_of(run, rows["evidence_row"], ["question", "seed_question"]))
    known = benchmark.by_id
    items = [known[item] for item in rows["item"].tolist()]
    seeds = [known[item.seed].question if item.is_variant and item.seed else None for item in items]
    texts = {"question": [item.question for item in items], "seed_question": seeds}
    return rows.assign(**{name: pd.Series(values, index=rows.index, dtype="str") for name, values in texts.items()})


def evidence_of(run: Run, rows: pd.Series, columns: list[str]) -> pd.DataFrame:
    table = disk.read_rows(run.store.evidence_path(run.id), rows.to_numpy(dtype=int), columns)
    table = disk.with_schema(table, pa.schema(map(evidence.SCHEMA.field, columns)))
    return table.to_pandas().set_axis(rows.index)
