"""Figures of samples, reasoning steps and rewards."""

import pandas as pd
import plotly.graph_objects as go

from gsmboard import terms
from gsmboard.reports.charts import colours, style
from gsmboard.reports.charts.overview import hover
from gsmboard.scope import DECODINGS, PASS_AT_K

_RULE_COLOURS = dict(zip(DECODINGS, colours.SERIES, strict=False)) | {PASS_AT_K: colours.GREY}


def curves(rows: pd.DataFrame, metric: str) -> go.Figure:
    """A metric against the number of samples, with a line for each rule."""
    rows = rows.assign(name=rows["decoding"].map(terms.title))
    traces = [
        go.Scatter(
            x=line["samples"],
            y=line[metric],
            name=line["name"].iloc[0],
            mode="lines+markers",
            line={"color": _RULE_COLOURS[str(rule)], "dash": "dash" if rule == PASS_AT_K else "solid"},
            error_y=style.error_bars(line, metric) | {"thickness": 0.8},
            customdata=line[["decoding", "samples"]],
            hovertext=hover(line, "samples", metric),
            hoverinfo="text",
        )
        for rule, line in rows.groupby("decoding", sort=False)
    ]
    x_axis = {"title": "Samples", "type": "log", "tickvals": sorted(set(rows["samples"]))}
    return style.figure(traces, 380, xaxis=x_axis, yaxis=style.metric_axis(metric))


def error_groups(labelled: pd.DataFrame, reference: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {"Runs on this board": labelled, "Uesato et al. (second-hand)": reference}


def errors(groups: dict[str, pd.DataFrame]) -> go.Figure:
    """Final-answer error against trace error, for each named group of rows."""
    traces = [
        go.Scatter(
            x=rows["final_answer_error"],
            y=rows["trace_error"],
            name=name,
            mode="markers",
            marker={"color": colour, "size": 10, "symbol": symbol},
            error_y=style.error_bars(rows, "trace_error"),
            hovertext=hover(rows, "final_answer_error", "trace_error"),
            hoverinfo="text",
        )
        for (name, rows), colour, symbol in zip(
            groups.items(), (colours.BLUE, colours.GREY), ("circle", "diamond-open"), strict=True
        )
        if not rows.empty
    ]
    return style.figure(
        traces, 420, style.rate_axis("Final-answer error"), style.rate_axis("Trace error"), showlegend=True
    )


def selective(rows: pd.DataFrame) -> go.Figure:
    traces = [
        go.Scatter(
            x=line["skipped"],
            y=line["error"],
            name=str(model),
            mode="lines" if len(line) > 20 else "lines+markers",
            line={"color": colour, "shape": "hv"},
            customdata=line["items"],
            hovertemplate="%{x:.0%} skipped: %{y:.1%} wrong of %{customdata} left",
        )
        for (model, line), colour in zip(rows.groupby("reward_model"), colours.SERIES, strict=False)
    ]
    x_axis = style.rate_axis("Questions skipped, lowest score first")
    return style.figure(traces, 360, showlegend=True, xaxis=x_axis, yaxis=style.rate_axis("Error on the rest"))
