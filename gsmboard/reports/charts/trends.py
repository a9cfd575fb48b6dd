"""Robustness against size, training step or response length, and a tuned model against its base."""

from collections.abc import Sequence
from itertools import cycle

import pandas as pd
import plotly.graph_objects as go

from gsmboard import formatting, terms, wording
from gsmboard.board.lines import LINE
from gsmboard.errors import GsmboardError
from gsmboard.reports.charts import colours, style
from gsmboard.reports.charts.overview import hover

METRICS = ("asp", "pdr", "tokens", "cut_off")
_NO_FAMILY = "no family"


def has_lines(rows: pd.DataFrame) -> bool:
    """Whether `family_lines` joins any two of these rows."""
    return bool(rows[rows["is_joined"]].dropna(subset="line").duplicated(LINE).any())


def family_lines(rows: pd.DataFrame, x: str, metric: str) -> go.Figure:
    """A line for each family or recipe. Rows that differ in prompt, benchmark, source or coverage are not joined."""
    rows = rows.dropna(subset=[x, metric]).sort_values(x).fillna({"line": _NO_FAMILY})
    looks = zip(cycle(colours.SERIES), cycle(("circle", "square", "diamond")))
    look = dict(zip(sorted(set(rows["line"])), looks, strict=False))
    bands, traces = [], []
    listed: set[str] = set()
    for _, line in rows.groupby([*LINE, "is_joined"], dropna=False):
        family, is_joined = line["line"].iloc[0], line["is_joined"].iloc[0]
        partial = line["block"].iloc[0] == "partial"
        name = f"{family} (partial)" if partial else str(family)
        if not is_joined:
            name += ", other replicates"
        colour, symbol = look[family]
        has_band = x == "step" and is_joined and len(line) > 1 and (line["replicates"] > 1).any()
        if has_band:
            bands.append(_band(line, metric, colour, name))
        traces.append(
            go.Scatter(
                x=line[x].astype(float),
                y=line[metric],
                name=style.wrapped(name, 44),
                legendgroup=name,
                showlegend=name not in listed and len(listed) < 16,
                mode="lines+markers" if is_joined and family != _NO_FAMILY else "markers",
                line={"color": colour, "dash": "dot" if partial else "solid"},
                marker={"color": colour, "size": 9, "symbol": f"{symbol}-open" if partial or not is_joined else symbol},
                error_y=None if has_band else style.error_bars(line, metric),
                customdata=line[["run_id"]],
                hovertext=hover(line, metric, x, "pairs", *(["replicates"] if (line["replicates"] > 1).any() else [])),
                hoverinfo="text",
            )
        )
        listed.add(name)
    x_axis: dict[str, object] = {"title": terms.column(x).header}
    if x == "parameters":
        sizes = [step * 10.0**power for power in range(3, 14) for step in (1, 2, 5)]
        x_axis |= {"type": "log", "tickvals": sizes, "ticktext": [formatting.size(size) for size in sizes]}
    y_axis = {"title": terms.column(metric).header} if metric == "tokens" else style.metric_axis(metric)
    if bands:
        y_axis["title"] = f"{y_axis['title']} (band: ± 1 SD between replicates)"
    return style.figure([*bands, *traces], 480, xaxis=x_axis, yaxis=y_axis, showlegend=True)


def _band(line: pd.DataFrame, metric: str, colour: str, name: str) -> go.Scatter:
    """A standard deviation to each side of a recipe's means: one shape, out along the top and back along the bottom.

    The 95% interval of two or three replicates would swing from step to step, and hide the curves.
    """

    def at_end(name: str, end: str) -> pd.Series:
        return line.get(f"{name}_{end}", line[name]).fillna(line[name])

    deviation = at_end(f"{metric}_sd", "max").fillna(0)
    top = (at_end(metric, "max") + deviation).clip(upper=None if metric == "tokens" else 1)
    bottom = (at_end(metric, "min") - deviation).clip(lower=None if metric == "pdr" else 0)
    steps = list(line["step"].astype(float))
    return go.Scatter(
        x=[*steps, *reversed(steps)],
        y=[*top, *reversed(list(bottom))],
        mode="none",
        fill="toself",
        fillcolor=colour,
        opacity=0.18,
        legendgroup=name,
        showlegend=False,
        hoverinfo="skip",
    )


def against(rows: pd.DataFrame, x: str, metric: str) -> go.Figure:
    return from_base(rows, metric) if x == "base" else family_lines(rows, x, metric)


def of_runs(rows: pd.DataFrame, run_ids: Sequence[str], x: str, metric: str) -> go.Figure:
    """The chart of the recipes that these runs belong to."""
    if x == "base" and f"base_{metric}" not in rows:
        raise GsmboardError("A tuned model is drawn against its base by ASP or PDR only.")
    rows = rows.loc[[not set(members).isdisjoint(run_ids) for members in rows["run_ids"]]].dropna(subset=metric)
    if rows.empty:
        needed = ["pairs", "counts of tokens" if x == "tokens" else f"a {x} label"]
        if metric in ("tokens", "cut_off") and metric != x:
            needed.append(f"a figure for {metric}")
        raise GsmboardError(f"No such run in this view has {wording.listed(needed)}. Try another benchmark.")
    return against(rows, x, metric)


def from_base(rows: pd.DataFrame, metric: str) -> go.Figure:
    """A line from each base model's figure to its tuned model's."""
    ends = list(zip(rows["run_id"], rows[f"base_{metric}"], rows[metric], strict=True))
    traces = [
        go.Scatter(
            x=[value for _, base, tuned in ends for value in (base, tuned, None)],
            y=[value for run_id, *_ in ends for value in (run_id, run_id, None)],
            mode="lines",
            line={"color": colours.GREY, "width": 1},
            showlegend=False,
            hoverinfo="skip",
        ),
        go.Scatter(
            x=rows[f"base_{metric}"],
            y=rows["run_id"],
            name="Base model",
            mode="markers",
            marker={"color": colours.GREY, "size": 9},
            hovertext=hover(pd.DataFrame({"name": rows["base_name"], metric: rows[f"base_{metric}"]}), metric),
            hoverinfo="text",
        ),
        go.Scatter(
            x=rows[metric],
            y=rows["run_id"],
            name="Tuned model",
            mode="markers",
            marker={"color": colours.GREEN, "size": 10, "symbol": "square"},
            error_x=style.error_bars(rows, metric),
            customdata=rows[["run_id"]],
            hovertext=hover(rows, metric, "pairs"),
            hoverinfo="text",
        ),
    ]
    y_axis = style.row_axis(rows["run_id"], rows["name"])
    return style.figure(traces, style.rows_height(rows["name"]) + 110, xaxis=style.metric_axis(metric), yaxis=y_axis)
