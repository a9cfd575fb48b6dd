"""Robustness against size, training step or response length, and a tuned model against its base."""

from itertools import cycle

import pandas as pd
import plotly.graph_objects as go

from gsmboard import wording
from gsmboard.board.trends import LINE
from gsmboard.reports.charts import colours, style
from gsmboard.reports.charts.overview import hover

_NO_FAMILY = "no family"


def family_lines(rows: pd.DataFrame, x: str, metric: str) -> go.Figure:
    """A line for each family. Runs that are not alike in prompt, benchmark, source and coverage are not joined."""
    rows = rows.dropna(subset=[x, metric]).sort_values(x).fillna({"family": _NO_FAMILY})
    looks = zip(cycle(colours.SERIES), cycle(("circle", "square", "diamond")))
    look = dict(zip(sorted(set(rows["family"])), looks, strict=False))
    traces = []
    listed: set[str] = set()
    for _, line in rows.groupby(LINE, dropna=False):
        family = line["family"].iloc[0]
        partial = line["block"].iloc[0] == "partial"
        name = f"{family} (partial)" if partial else str(family)
        colour, symbol = look[family]
        traces.append(
            go.Scatter(
                x=line[x].astype(float),
                y=line[metric],
                name=style.wrapped(name, 44),
                legendgroup=name,
                showlegend=name not in listed and len(listed) < 16,
                mode="markers" if family == _NO_FAMILY else "lines+markers",
                line={"color": colour, "dash": "dot" if partial else "solid"},
                marker={"color": colour, "size": 9, "symbol": f"{symbol}-open" if partial else symbol},
                error_y=style.error_bars(line, metric),
                customdata=line[["run_id"]],
                hovertext=hover(line, metric, x, "pairs"),
                hoverinfo="text",
            )
        )
        listed.add(name)
    x_axis: dict[str, object] = {"title": wording.column(x).header}
    if x == "parameters":
        sizes = [step * 10.0**power for power in range(3, 14) for step in (1, 2, 5)]
        x_axis |= {"type": "log", "tickvals": sizes, "ticktext": [wording.size(size) for size in sizes]}
    return style.figure(traces, 480, xaxis=x_axis, yaxis=style.metric_axis(metric), showlegend=True)


def against(rows: pd.DataFrame, x: str, metric: str) -> go.Figure:
    return from_base(rows, metric) if x == "base" else family_lines(rows, x, metric)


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
