"""The pages' charts by name, for `gsmboard figure`."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from gsmboard.board import Board
from gsmboard.errors import GsmboardError
from gsmboard.reports.charts import breakdowns, overview, trends
from gsmboard.scope import Scope

MOST_RUNS = {"perturbations": 7, "pairs": 40}  # The user can name more runs than these.
_METRICS = {"perturbations": ("pdr", "accuracy"), "heatmap": ("pdr", "accuracy"), "trends": trends.METRICS}


def named_figure(
    board: Board, scope: Scope, kind: str, run_ids: Sequence[str], metric: str | None, by: str, against: str
) -> go.Figure:
    metrics = _METRICS.get(kind, ())
    if metric and metric not in metrics:
        allowed = f"--metric {' or '.join(metrics)}" if metrics else "no --metric"
        raise GsmboardError(f"The {kind} figure takes {allowed}.")
    if not metric:
        metric = metrics[0] if metrics else ""
    runs = board.leaderboard.named(scope)
    if missing := set(run_ids) - set(runs["run_id"]):
        raise GsmboardError(f"Run {min(missing)} is not under {scope.benchmark}. Give one benchmark's runs at a time.")
    chosen = run_ids or board.opening.first_choice(runs, scope, MOST_RUNS.get(kind, len(runs) + 3))
    runs = runs[runs["run_id"].isin(chosen)]

    def some(rows: pd.DataFrame, needed: str, what: str) -> pd.DataFrame:
        rows = rows[rows["run_id"].isin(chosen)].dropna(subset=needed)
        if rows.empty:
            raise GsmboardError(f"No such run under {scope.benchmark} has {what}. Try another --benchmark.")
        return rows

    if kind == "pairs":
        return overview.pair_stacks(some(runs, "both_correct", "pair counts"), as_shares=True)
    if kind == "scatter":
        rows = some(runs, "variant_accuracy", "pairs")
        return overview.accuracy_scatter(rows, board.leaderboard.human_on_seeds(scope))
    if kind == "trends":
        return trends.of_runs(board.trends.rows(scope, against), chosen, against, metric)
    if kind == "prompts":
        rows = _one_model(board.prompts.accuracies(scope), runs if run_ids else None)
        return breakdowns.prompt_bars(rows, "accuracy")
    parts = some(board.breakdowns.parts(scope, by), metric, "perturbed questions")
    if kind == "heatmap":
        return breakdowns.heat_map(parts, by, metric)
    return breakdowns.all_perturbation_bars(runs[runs["run_id"].isin(parts["run_id"])], parts, by, metric)


def _one_model(prompts: pd.DataFrame, runs: pd.DataFrame | None) -> pd.DataFrame:
    """All prompts of the named runs' model, or else of the model that has most."""
    fitting = prompts
    if runs is not None:
        fitting = prompts.merge(runs[["model", "source"]].drop_duplicates())
        if fitting["model"].nunique() > 1:
            raise GsmboardError("The prompts figure is of one model. Name only one of its runs.")
    if fitting.empty:
        raise GsmboardError("No such model has figures by prompt. Try another --benchmark or --run.")
    return prompts[prompts["subject"] == fitting["subject"].iloc[0]]
