"""What every figure shares: labels and layout."""

import html
import textwrap
from collections.abc import Iterable
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from gsmboard import terms
from gsmboard.reports.charts.colours import GREY

_LOWEST_PDR = -1.0  # With few solved seeds, PDR's interval reaches far lower, and would flatten the rest of a chart.
_LABEL_CHARACTERS, _LINE_PIXELS = 24, 15
PERCENT_TICKS = ".2~%"  # A decimal shows only where a narrow axis needs it.
_NO_ZOOM = {"fixedrange": True}


def plain(text: str) -> str:
    """The text escaped, since Plotly reads tags and entities in labels."""
    return html.escape(text, quote=False)


def wrapped(text: str, characters: int = _LABEL_CHARACTERS) -> str:
    """A whole label, on lines short enough to leave room for its bar."""
    return "<br>".join(map(plain, textwrap.wrap(text, characters)))


def rows_height(labels: Iterable[str]) -> int:
    lines = [wrapped(label).count("<br>") + 1 for label in labels]
    return len(lines) * (_LINE_PIXELS * max(lines, default=1) + 9)


def bar_width(labels: Iterable[str]) -> float:
    """The share of its row that a bar takes, so that long labels do not make it fat."""
    labels = list(labels)
    return min(0.8, 20 * len(labels) / max(rows_height(labels), 1))


def assured(rows: pd.DataFrame, name: str) -> pd.Series:
    """How far a bar reaches: as much of its figure as holds, whatever the unknown verdicts are."""
    least, most = (rows.get(f"{name}_{end}", rows[name]).fillna(rows[name]) for end in ("min", "max"))
    return least.clip(lower=0).clip(upper=most)


def error_bars(rows: pd.DataFrame, name: str, drawn_at: pd.Series | None = None) -> dict[str, Any]:
    """A figure's intervals. Plotly measures them from where each mark is drawn, which by default is the figure."""
    value = rows[name] if drawn_at is None else drawn_at
    prefix = "" if name == "delta" else f"{name}_"
    above, below = rows[f"{prefix}high"] - value, value - rows[f"{prefix}low"]
    return {"array": above, "arrayminus": below, "color": "#777777", "thickness": 1.3, "width": 0}


def rate_axis(title: str) -> dict[str, Any]:
    return {"title": title, "tickformat": PERCENT_TICKS, "rangemode": "tozero"}


def metric_axis(metric: str) -> dict[str, Any]:
    return rate_axis(terms.column(metric).header) | {"autorangeoptions": {"clipmin": _LOWEST_PDR}}


def row_axis(keys: Iterable[str], labels: Iterable[str]) -> dict[str, Any]:
    """A category axis that reads from the top and shows every label."""
    keys = list(keys)
    ticks = {"tickmode": "array", "tickvals": keys, "ticktext": [wrapped(label) for label in labels]}
    order = {"categoryorder": "array", "categoryarray": keys, "range": [len(keys) - 0.5, -0.5]}
    return {"type": "category", "automargin": True, **ticks, **order}


def mark_partial_block(figure: go.Figure, blocks: pd.Series) -> None:
    """A rule between full runs and the partial ones below them."""
    full = int((blocks == "full").sum())
    if 0 < full < len(blocks):
        rule = {"type": "line", "x0": 0, "x1": 1, "y0": full - 0.5, "y1": full - 0.5}
        # Plotly's add_hline does the same, and takes several times as long.
        panels = dict.fromkeys((trace.xaxis or "x", trace.yaxis or "y") for trace in figure.data)
        line = {"color": GREY, "width": 1, "dash": "dot"}
        figure.layout.shapes += tuple(rule | {"xref": f"{x} domain", "yref": y, "line": line} for x, y in panels)


def figure(traces: list[Any], height: int, xaxis: dict[str, Any], yaxis: dict[str, Any], **layout: Any) -> go.Figure:
    legend = {"orientation": "h", "x": 0, "y": 1, "yref": "container", "yanchor": "top", "traceorder": "normal"}
    base = {"height": height, "margin": {"l": 4, "r": 8, "t": 8, "b": 0}, "legend": legend, "dragmode": False}
    return go.Figure(
        traces, base | {"clickmode": "event", "xaxis": xaxis | _NO_ZOOM, "yaxis": yaxis | _NO_ZOOM} | layout
    )
