"""Accuracy over a benchmark's instance sets."""

import pandas as pd
import plotly.graph_objects as go

from gsmboard import wording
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
        hovertext=[f"Set {instance}: {wording.percent(accuracy, 1)}" for instance, accuracy in texts],
        hoverinfo="text",
    )
    marks = [
        go.Scatter(
            x=runs[name],
            y=runs["run_id"],
            name=label,
            mode="markers",
            marker={"color": shade, "size": 12, "symbol": symbol},
            hovertext=[f"{label}: {wording.percent(value, 1)}" for value in runs[name]],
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
