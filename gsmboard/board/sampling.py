"""What a run's samples, rewards and step labels say."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from gsmboard import disk, stats
from gsmboard.board.engine import set_scope
from gsmboard.board.table import floats
from gsmboard.catalog import Run
from gsmboard.errors import GsmboardError
from gsmboard.published import CATEGORIES
from gsmboard.scope import DECODINGS, PASS_AT_K, Scope
from gsmboard.steps import rewards

if TYPE_CHECKING:
    from gsmboard.board.board import Board

_ORDERS = {"characters": "length", "reward": "reward", "score": "verdict"}
# In the order of drawing, half of the steps from one sample to the next go each way. Sorted by tokens, not all of
# them rise in characters.
_ONE_WAY, _STANDARD_ERRORS = 2 / 3, 4


def reward_models(scope: Scope) -> dict[str, str]:
    """The scope's `reward` for each kind of reward model."""
    return {"ORM": "outcome", "PRM": "last" if scope.reward in ("auto", "outcome") else scope.reward}


def curves(board: "Board", run: Run, scope: Scope) -> pd.DataFrame:
    """The overall metrics under each rule that the run supports, on the first 1, 2, 4, ... samples of each item."""
    found = []
    with board.cursor([run], scope) as cursor:
        cursor.execute("create temp table own as from scores; create or replace temp view scores as from own")
        cursor.execute("create temp table parts as from memory.main.parts where level = 'overall'")
        most = cursor.sql("select coalesce(max(sample), 0) + 1 from scores").fetchall()[0][0]
        counts = [*(2**power for power in range((most - 1).bit_length())), most]
        for rule in (*DECODINGS, PASS_AT_K):
            # From all samples down, so that a rule which the whole run cannot support is not shown for a part of it.
            for count in reversed(counts):
                set_scope(cursor, replace(scope, decoding=rule, first_samples=count))
                cursor.execute("create or replace temp table item_scores as from memory.main.item_scores")
                if (row := cursor.sql("from metrics").to_arrow_table().to_pandas()).empty:
                    break
                found.append(row.assign(decoding=rule, samples=count))
    rows = pd.concat(found, ignore_index=True)
    ends = {
        name: stats.share_interval(floats(rows[name]), floats(rows[f"{name}_error"]), floats(rows[unit]))
        for name, unit in (("accuracy", "clusters"), ("asp", "seeds"))
    }
    ends["pdr"] = stats.pdr_interval(*(floats(rows[name]) for name in ("pdr", "pdr_error", "seeds", list(CATEGORIES))))
    figures = {
        f"{name}{end}": values
        for name, (low, high) in ends.items()
        for end, values in (("", floats(rows[name])), ("_low", low), ("_high", high))
    }
    rules = {rule: place for place, rule in enumerate((*DECODINGS, PASS_AT_K))}
    table = rows[["run_id", "decoding", "samples"]].assign(**figures, place=rows["decoding"].map(rules))
    return table.sort_values(["place", "samples"]).drop(columns="place").reset_index(drop=True)


def sorted_by(board: "Board", run: Run, scope: Scope) -> str | None:
    """What each item's samples seem to be sorted by. The first few are then no fair draw."""
    with board.cursor([run], replace(scope, first_samples=None)) as cursor:
        for column, name in _ORDERS.items():
            rising, steps = cursor.sql(
                f"""
                select count(*) filter (step > 0), count(*)
                from (
                    select {column}::double - lag({column}) over (partition by item, pair_tag order by sample) as step
                    from samples
                )
                where step <> 0
                """
            ).fetchall()[0]
            one_way = max(rising, steps - rising)
            if one_way > _ONE_WAY * steps and 2 * one_way - steps >= _STANDARD_ERRORS * steps**0.5:
                return name
    return None


def agreement(board: "Board", run: Run, scope: Scope) -> pd.DataFrame:
    """Each reward model's scores against each kind of label that the run has."""
    found: list[dict[str, Any]] = []
    for model, reward in reward_models(scope).items():
        with board.cursor([run], replace(scope, reward=reward)) as cursor:
            query = "select reward, score, first_error_step, evidence_row from samples where reward is not null"
            rows = cursor.sql(query).to_arrow_table().to_pandas()
        first_wrong = rows["first_error_step"].astype(float)
        against = {
            "the final answer": rewards.agreement(rows["reward"], rows["score"]),
            "all steps being right": rewards.agreement(
                rows["reward"], (first_wrong < 0).astype(float).where(first_wrong.notna())
            ),
        }
        if model == "PRM" and len(labelled := rows[first_wrong.notna()]):
            steps = disk.read_table(run.store.evidence_path(run.id), ["step_rewards"])["step_rewards"]
            scores = steps.take(labelled["evidence_row"].to_numpy()).to_pylist()
            against["each step"] = rewards.step_agreement(
                zip(scores, labelled["first_error_step"].astype(int), strict=True)
            )
        found += [
            {"reward_model": model, "against": labels, **result._asdict()}
            for labels, result in against.items()
            if result.labelled
        ]
    columns = ["reward_model", "against", *rewards.Agreement._fields]
    return pd.DataFrame(found, columns=columns).astype({"agreement": float, "auc": float})


def selective_errors(board: "Board", run: Run, scope: Scope) -> pd.DataFrame:
    """Best-of-n's error as the questions whose best sample scores lowest are skipped, for each reward model."""
    found = []
    for model, reward in reward_models(scope).items():
        with board.cursor([run], replace(scope, reward=reward, decoding="best-of-n")) as cursor:
            picks = cursor.sql("select reward, score from decoded_samples").df()
        found.append(rewards.selective_errors(picks["reward"], picks["score"]).assign(reward_model=model))
    return pd.concat(found, ignore_index=True)


def selected(board: "Board", run: Run, scope: Scope, by: str) -> pd.DataFrame:
    """The selection step of expert iteration: every distinct right sample, or each item's best by a reward model."""
    if by == "final-answer":
        rows = board.responses(run.id, replace(scope, decoding="mean")).query("score == 1")
    else:
        rows = board.responses(run.id, replace(scope, decoding="best-of-n", reward=reward_models(scope)[by.upper()]))
        if (rows := rows[rows["counted"]]).empty:
            field = "rewards" if by == "orm" else "step_rewards"
            raise GsmboardError(f"{run.name} lacks `{field}` for some samples. Add them, or select --by final-answer.")
    return rows[rows["response"].fillna("").str.strip() != ""].drop_duplicates(["question", "response"])
