"""The pages' charts by name, for `gsmboard figure` and `Board.figure`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import pandas as pd
import plotly.graph_objects as go

from gsmboard.board import Board
from gsmboard.board.board import LEVELS
from gsmboard.board.selection import shown_under
from gsmboard.errors import GsmboardError
from gsmboard.reports import tables
from gsmboard.reports.charts import breakdowns, overview, sampling, spread, trends
from gsmboard.reports.choosing import ids_of
from gsmboard.scope import Scope
from gsmboard.terms import FACETS, title
from gsmboard.wording import counted, listed

MOST_RUNS = {"perturbations": 7, "pairs": 40, "skills": 7, "spread": 7}  # The user can name more runs than these.
_AGAINST = ("parameters", "step", "characters", "tokens", "base")
# The first metric of each is its default.
_METRICS = {
    "perturbations": ("pdr", "accuracy"),
    "heatmap": ("pdr", "accuracy"),
    "trends": trends.METRICS,
    "compare": ("asp", "pdr", "accuracy"),
    "sampling": ("accuracy", "asp", "pdr"),
}


@dataclass(frozen=True)
class _Request:
    board: Board
    scope: Scope
    kind: str
    named: list[str]  # The ids of the rows that the user named.
    runs: pd.DataFrame  # Those rows, or without any, the rows that a page would open on.
    metric: str
    by: str
    against: str

    def some(self, rows: pd.DataFrame, needed: str, what: str) -> pd.DataFrame:
        """The chosen runs' rows that have the `needed` column."""
        return self.checked(rows[rows["run_id"].isin(self.runs["run_id"])] if len(rows) else rows, needed, what)

    def checked(self, rows: pd.DataFrame, needed: str, what: str) -> pd.DataFrame:
        if rows.empty or rows[needed].isna().all():
            raise GsmboardError(f"No such run under {self.scope.benchmark} has {what}. Try another --benchmark.")
        return rows.dropna(subset=needed)

    def exactly(self, count: int) -> list[str]:
        if len(self.named) != count:
            raise GsmboardError(
                f"The {self.kind} figure is of {counted(count, 'run')}, and --run names {len(self.named)}. "
                "`gsmboard table` lists the runs and their ids."
            )
        return self.named


def named_figure(
    board: Board, scope: Scope, kind: str, names: Sequence[str], metric: str | None, by: str, against: str
) -> go.Figure:
    """Without a benchmark in the scope, the figure is of the first named run's benchmark, or else of GSM-Plus."""
    for value, allowed in ((kind, tuple(_KINDS)), (by, LEVELS), (against, _AGAINST)):
        if value not in allowed:
            raise GsmboardError(f"A figure cannot take {value!r}. Choose {listed(allowed, 'or')}.")
    metrics = _METRICS.get(kind, ())
    metric = tables.field_name(metric or "")
    if metric and metric not in metrics:
        takes = f"--metric {listed(metrics, 'or')}" if metrics else "no --metric"
        raise GsmboardError(f"The {kind} figure takes {takes}.")
    if not metric:
        metric = metrics[0] if metrics else ""
    if scope.benchmark is None:
        first = board.successor(ids_of(board, names[:1], scope)[0], scope) if names else None
        scope = replace(scope, benchmark=shown_under(first.record.benchmark if first else None))
    named = ids_of(board, names, scope)
    runs = board.leaderboard.named(scope)
    chosen = named or board.opening.first_choice(runs, scope, MOST_RUNS.get(kind, len(runs) + 3))
    return _KINDS[kind](_Request(board, scope, kind, named, runs[runs["run_id"].isin(chosen)], metric, by, against))


def _parts(asked: _Request) -> pd.DataFrame:
    return asked.some(asked.board.breakdowns.parts(asked.scope, asked.by), asked.metric, "perturbed questions")


def _perturbations(asked: _Request) -> go.Figure:
    parts = _parts(asked)
    runs = asked.runs[asked.runs["run_id"].isin(parts["run_id"])]
    return breakdowns.all_perturbation_bars(runs, parts, asked.by, asked.metric)


def _heatmap(asked: _Request) -> go.Figure:
    return breakdowns.heat_map(_parts(asked), asked.by, asked.metric)


def _pairs(asked: _Request) -> go.Figure:
    return overview.pair_stacks(asked.some(asked.runs, "both_correct", "pair counts"), as_shares=True)


def _scatter(asked: _Request) -> go.Figure:
    rows = asked.some(asked.runs, "variant_accuracy", "pairs")
    return overview.accuracy_scatter(rows, asked.board.leaderboard.human_on_seeds(asked.scope))


def _trends(asked: _Request) -> go.Figure:
    rows = asked.board.trends.rows(asked.scope, asked.against)
    return _fitted(trends.of_runs(rows, list(asked.runs["run_id"]), asked.against, asked.metric))


def _prompts(asked: _Request) -> go.Figure:
    """All prompts of the named runs' model, or else of the model that has most."""
    prompts = fitting = asked.board.prompts.accuracies(asked.scope)
    if asked.named:
        fitting = prompts.merge(asked.runs[["model", "source"]].drop_duplicates())
        if fitting["model"].nunique() > 1:
            raise GsmboardError("The prompts figure is of one model. Name only one of its runs.")
    if fitting.empty:
        raise GsmboardError("No such model has figures by prompt. Try another --benchmark or --run.")
    rows = prompts[prompts["subject"] == fitting["subject"].iloc[0]]
    return breakdowns.with_value_labels(breakdowns.prompt_bars(rows, "accuracy"), rows, "accuracy")


def _skills(asked: _Request) -> go.Figure:
    """The first of these that the benchmark names: skills, answer types, terms or digits."""
    rows = asked.some(asked.board.skill_tables.of(asked.scope).figures, "accuracy", "figures by skill")
    facet = next(facet for facet in ("skill", *FACETS) if (rows["facet"] == facet).any())
    rows = rows[rows["facet"] == facet]
    figure = breakdowns.grouped_bars(rows, "value", "accuracy", list(rows["series"]), "series")
    return breakdowns.with_value_labels(figure, rows, "accuracy", "series").update_yaxes(title=title(facet))


def _trace_errors(asked: _Request) -> go.Figure:
    reference = asked.board.rewards.trace_error_reference()
    return sampling.errors(sampling.error_groups(asked.some(asked.runs, "trace_error", "step labels"), reference))


def _compare(asked: _Request) -> go.Figure:
    first, second = asked.exactly(2)
    rows = asked.board.compare(first, second, asked.scope)
    is_unpaired = (rows["metric"] == "accuracy").all()
    metric = "variant_accuracy" if asked.metric == "accuracy" else asked.metric
    metric = "accuracy" if is_unpaired else metric
    rows = asked.checked(rows[rows["metric"] == metric], "delta", f"this figure's {asked.metric}")
    names = asked.runs.set_index("run_id")["name"]
    return breakdowns.with_both_names(breakdowns.differences(rows, metric), metric, names[first], names[second])


def _sampling(asked: _Request) -> go.Figure:
    (run_id,) = asked.exactly(1)
    if order := asked.board.samples.sorted_by(run_id, asked.scope):
        raise GsmboardError(f"This run's samples seem to be sorted by {order}, so its first samples are no fair draw.")
    rows = asked.board.sampling(run_id, asked.scope)
    several = rows if len(rows) and rows["samples"].max() > 1 else rows.iloc[:0]
    return _fitted(sampling.curves(asked.checked(several, asked.metric, "several samples a question"), asked.metric))


def _selective(asked: _Request) -> go.Figure:
    (run_id,) = asked.exactly(1)
    return sampling.selective(
        asked.checked(asked.board.rewards.selective_errors(run_id, asked.scope), "error", "rewards")
    )


def _spread(asked: _Request) -> go.Figure:
    rows = asked.some(asked.board.profiles.spreads(asked.runs, asked.scope), "accuracy", "instance sets")
    return spread.all_boxes(rows)


def _fitted(figure: go.Figure) -> go.Figure:
    """Lines and dots are read by their place and not by their length, so their axis need not start at zero."""
    return figure.update_xaxes(rangemode="normal").update_yaxes(rangemode="normal")


_KINDS: dict[str, Callable[[_Request], go.Figure]] = {
    "perturbations": _perturbations,
    "pairs": _pairs,
    "prompts": _prompts,
    "scatter": _scatter,
    "heatmap": _heatmap,
    "trends": _trends,
    "skills": _skills,
    "trace-errors": _trace_errors,
    "compare": _compare,
    "sampling": _sampling,
    "selective": _selective,
    "spread": _spread,
}
