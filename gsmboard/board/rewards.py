"""How good each of a run's reward models is: against labels, and at choosing among samples."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
import pyarrow.compute as pc

from gsmboard.board import items, terms
from gsmboard.board.comparison import corrected
from gsmboard.board.engine import Cursor, set_scope
from gsmboard.board.queries import Queries, stacked
from gsmboard.errors import GsmboardError
from gsmboard.scope import Scope
from gsmboard.scoring import reward_agreement
from gsmboard.stats import intervals
from gsmboard.stats.paired import Terms, paired_difference
from gsmboard.store import annotations
from gsmboard.store.annotations import LOG_PROBABILITY, ORM, PRM
from gsmboard.store.published import process_vs_outcome
from gsmboard.store.run import Run

_WITHIN = ["auc_within", "auc_within_low", "auc_within_high", "questions"]
AGREEMENT = ["reward_model", "against", *reward_agreement.Agreement._fields, *_WITHIN]
SELECTIVE_ERRORS = ["skipped", "error", "items", "reward_model"]
_OVER_MAJORITY = {
    "delta": "over_majority",
    "low": "over_majority_low",
    "high": "over_majority_high",
    "delta_min": "over_majority_min",
    "delta_max": "over_majority_max",
}


class RewardModel(NamedTuple):
    name: str
    kind: str
    scope: Scope  # The scope under which this model's scores are the rewards.


class Rewards:
    def __init__(self, queries: Queries) -> None:
        self._queries = queries

    def model_names(self, scope: Scope) -> list[str]:
        """The names that the scope's `reward_model` may have."""
        runs = self._queries.runs(scope)
        return sorted({each.name for run in runs for each in annotations.reward_models(run.annotations)})

    def check_model_name(self, scope: Scope) -> None:
        if scope.reward_model is None:
            return
        names = self.model_names(scope)
        if scope.reward_model not in names:
            choices = f"Choose one of {', '.join(names)}, or add" if names else "Add"
            raise GsmboardError(
                f"No run has scores named {scope.reward_model!r}. {choices} them with `gsmboard score`."
            )

    def selective_errors(self, run: str, scope: Scope) -> pd.DataFrame:
        """Best-of-n's error under each reward model, as the questions whose best sample scores lowest are skipped."""
        found = self._queries.find(run, scope)
        return _for_each_model(self._queries, found, scope, _selective_errors, SELECTIVE_ERRORS)

    def against_majority(self, run: str, scope: Scope) -> pd.DataFrame:
        """The accuracy of each way to choose among a run's samples, minus the accuracy of majority voting."""
        found = self._queries.find(run, scope)
        make = partial(_against_majority, self._queries, found, scope)
        return self._queries.cached(("against majority", found, scope), make)

    def selected(self, run: str, scope: Scope, by: str) -> pd.DataFrame:
        """The selection step of expert iteration: every distinct right sample, or each item's best by a reward."""
        found = self._queries.find(run, scope)
        if by == "final-answer":
            rows = items.responses(self._queries, found, replace(scope, decoding="mean")).query("score == 1")
        else:
            best = replace(scope, decoding="best-of-n", reward=_reward_of(by.upper(), scope))
            rows = items.responses(self._queries, found, best).query("counted")
            if rows.empty:
                field = "rewards" if by == "orm" else "step_rewards"
                names = ", ".join(each.name for each in annotations.reward_models(found.annotations))
                remedy = "Add them with `gsmboard score`"
                if names:
                    remedy = f"Give --reward-model one of that kind among {names}"
                raise GsmboardError(f"{run} lacks `{field}` for some samples. {remedy}, or select --by final-answer.")
        has_response = rows["response"].fillna("").str.strip() != ""
        return rows[has_response].drop_duplicates(["question", "response"])

    def with_label_kinds(self, rows: pd.DataFrame, scope: Scope) -> pd.DataFrame:
        """These rows of the table, each with where its step labels come from."""
        return rows.assign(label_kind=[_label_kind(self._queries.find(run_id, scope)) for run_id in rows["run_id"]])

    @staticmethod
    def trace_error_reference() -> pd.DataFrame:
        return pd.DataFrame(process_vs_outcome()).astype({"trace_error_low": float, "trace_error_high": float})


def agreement(queries: Queries, run: Run, scope: Scope) -> pd.DataFrame:
    return _for_each_model(queries, run, scope, _agreement, AGREEMENT)


def _for_each_model(
    queries: Queries,
    run: Run,
    scope: Scope,
    query: Callable[[Cursor, Run, RewardModel], pd.DataFrame],
    columns: list[str],
) -> pd.DataFrame:
    def make() -> pd.DataFrame:
        found = []
        for model in _models_of(run, scope):
            with queries.cursor([run], model.scope) as cursor:
                rows = query(cursor, run, model)
            if not rows.empty:
                found.append(rows.assign(reward_model=model.name))
        return stacked(found, columns)[columns]

    return queries.cached((query, run, scope), make)


def _reward_of(kind: str, scope: Scope) -> str:
    """The scope's `reward` for a kind of reward model."""
    if kind != PRM:
        return "outcome"
    return "last" if scope.reward in ("auto", "outcome") else scope.reward


def _models_of(run: Run, scope: Scope) -> list[RewardModel]:
    """The file's own outcome and step scores, named by their kind, and each annotation."""

    def model(kind: str, annotation: str | None) -> RewardModel:
        own_scope = replace(scope, reward=_reward_of(kind, scope), reward_model=annotation)
        return RewardModel(annotation or kind, kind, own_scope)

    from_file = replace(run, annotations=()).overlay(None)
    found = []
    for kind, column in ((ORM, "reward"), (PRM, "step_rewards")):
        if from_file[column].null_count < len(from_file):
            found.append(model(kind, None))
    found += [model(each.kind, each.name) for each in annotations.reward_models(run.annotations)]
    return sorted(found, key=lambda each: (ORM, PRM, LOG_PROBABILITY).index(each.kind))


def _label_kind(run: Run) -> str | None:
    if not run.annotations:
        return annotations.FROM_FILE
    return pc.max(run.overlay(None)["label_kind"]).as_py()


def _agreement(cursor: Cursor, run: Run, model: RewardModel) -> pd.DataFrame:
    """A reward model's scores against each kind of label that the run has."""
    query = "select item, coalesce(seed, item) as seed, reward, score, first_error_step, evidence_row from samples"
    rows = cursor.sql(f"{query} where reward is not null and score is not null").to_arrow_table().to_pandas()
    first_wrong = rows["first_error_step"].astype(float)
    all_right = (first_wrong < 0).astype(float).where(first_wrong.notna())
    found: list[dict[str, Any]] = [
        {"against": labels, **reward_agreement.agreement(rows["reward"], good)._asdict(), **_within(rows, good)}
        for labels, good in (("the final answer", rows["score"]), ("all steps being right", all_right))
    ]
    labelled = rows[first_wrong.notna()]
    if model.kind == PRM and not labelled.empty:
        scores = run.overlay(model.scope.reward_model)["step_rewards"].take(labelled["evidence_row"].to_numpy())
        solutions = zip(scores.to_pylist(), labelled["first_error_step"].astype(int), strict=True)
        found.append({"against": "each step", **reward_agreement.step_agreement(solutions)._asdict()})
    frame = pd.DataFrame([row for row in found if row["labelled"]], columns=AGREEMENT[1:])
    return frame.astype(dict.fromkeys(("agreement", "auc", *_WITHIN), float))


def _selective_errors(cursor: Cursor, _run: Run, model: RewardModel) -> pd.DataFrame:
    set_scope(cursor, replace(model.scope, decoding="best-of-n"))
    picks = cursor.sql("select reward, score from decoded_samples").df()
    if picks["score"].isna().any():  # A curve has no room for a range.
        picks = picks.iloc[:0]
    return reward_agreement.selective_errors(picks["reward"], picks["score"])


def _against_majority(queries: Queries, run: Run, scope: Scope) -> pd.DataFrame:
    majority = terms.overall(queries, run, replace(scope, decoding="majority"), "accuracy")
    found: list[dict[str, Any]] = []
    if majority:  # Otherwise there are no responses to vote on.
        found.append({"way": "Majority voting", **_accuracy(majority)})
        for name, way in _other_ways_to_choose(run, scope).items():
            if accuracy := terms.overall(queries, run, way, "accuracy"):
                test = paired_difference("accuracy", accuracy, majority, majority.counted[1])
                found.append({"way": name, **_accuracy(accuracy), **test._asdict()})
    rates = ["accuracy", "accuracy_low", "accuracy_high", "accuracy_max", *_OVER_MAJORITY, "p_value"]
    rows = pd.DataFrame(found, columns=["way", *rates]).astype(dict.fromkeys(rates, float))
    if found:
        tested = rows[1:]
        one_family = pd.Series(True, tested.index)
        rows = pd.concat([rows[:1], corrected(tested, one_family)])
    rows = rows.rename(columns=_OVER_MAJORITY)
    return rows.sort_values("accuracy", ascending=False, kind="stable", ignore_index=True)


def _other_ways_to_choose(run: Run, scope: Scope) -> dict[str, Scope]:
    ways = {"One sample": replace(scope, decoding="mean")}
    for model in _models_of(run, scope):
        ways[f"Best by {model.name}"] = replace(model.scope, decoding="best-of-n")
        if model.kind != LOG_PROBABILITY:
            ways[f"Votes weighted by {model.name}"] = replace(model.scope, decoding="weighted")
    return ways


def _accuracy(accuracy: Terms) -> dict[str, float]:
    found = _rate("accuracy", *accuracy.counted)
    if not accuracy.has_unknown:
        return found
    at_best = _rate("accuracy", *accuracy.most)
    return found | {"accuracy_max": at_best["accuracy"], "accuracy_high": at_best["accuracy_high"]}


def _within(rows: pd.DataFrame, good: pd.Series) -> dict[str, float]:
    each = reward_agreement.auc_within(rows["reward"], good, rows["item"])
    if each.empty:
        return {}
    by_seed = each.groupby(rows.groupby("item")["seed"].first()).agg(["sum", "count"])
    return _rate("auc_within", *by_seed.to_numpy(dtype=float).T) | {"questions": len(each)}


def _rate(name: str, a: intervals.Floats, b: intervals.Floats) -> dict[str, float]:
    rate, low, high = intervals.rate_over_seeds(name, a, b)
    return {name: rate, f"{name}_low": low, f"{name}_high": high}
