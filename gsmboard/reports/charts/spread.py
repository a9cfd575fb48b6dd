"""Accuracy over a benchmark's instance sets."""

import pandas as pd
import plotly.graph_objects as go

from gsmboard import formatting, terms
from gsmboard.reports.charts import colours, style

_MARKS = {
    "seed_accuracy": ("GSM8K, the same problems", "diamond", colours.RED),
    "gsm8k_accuracy": ("All of GSM8K", "x", colours.GREEN),
}


def boxes(rows: pd.DataFrame) -> go.Figure:
    """One perturbation: a box and a dot for each set, for each run, with the run's GSM8K scores marked."""
    runs = rows.drop_duplicates("run_id")
    (colour,) = colours.of_parts(rows).values()
    texts = zip(rows["instance"], rows["accuracy"], strict=True)
    box = go.Box(
        x=rows["accuracy"],
        y=rows["run_id"],
        orientation="h",
        boxpoints="all",
        pointpos=0,
        jitter=0.6,
        marker={"color": colour, "size": 4},
        name="Instance sets",
        hoveron="points",
        hovertext=[f"Set {instance}: {formatting.percent(accuracy, 1)}" for instance, accuracy in texts],
        hoverinfo="text",
    )
    marks = [
        go.Scatter(
            x=runs[name],
            y=runs["run_id"],
            name=label,
            mode="markers",
            marker={"color": shade, "size": 12, "symbol": symbol},
            hovertext=[f"{label}: {formatting.percent(value, 1)}" for value in runs[name]],
            hoverinfo="text",
        )
        for name, (label, symbol, shade) in _MARKS.items()
        if runs[name].notna().any()
    ]
    return style.figure(
        [box, *marks],
        max(style.rows_height(runs["name"]), 44 * len(runs)) + 130,
        showlegend=True,
        xaxis={"title": "Accuracy", "tickformat": ".0%", "range": [-0.02, 1.02], "showgrid": True},
        yaxis=style.row_axis(runs["run_id"], runs["name"]),
    )


def all_boxes(rows: pd.DataFrame) -> go.Figure:
    """The boxes of every perturbation as one figure, for a paper. They share an axis that fits their data."""
    panels = {str(part): boxes(own) for part, own in rows.groupby("perturbation", sort=False)}
    titles = [style.plain(terms.title(part)) for part in panels]
    from plotly.subplots import make_subplots  # Few charts need it, and it is slow to load.

    figure = make_subplots(len(panels), 1, shared_xaxes=True, subplot_titles=titles)
    for row, panel in enumerate(panels.values(), start=1):
        figure.add_traces(panel.update_traces(showlegend=row == 1).data, rows=row, cols=1)
        figure.update_yaxes(panel.layout.yaxis, row=row)
    figure.update_xaxes(tickformat=style.PERCENT_TICKS).update_xaxes(title="Accuracy", row=len(panels))
    height = sum(panel.layout.height - 60 for panel in panels.values()) + 60
    return figure.update_annotations(font_size=13).update_layout(height=height, margin={"t": 30})
