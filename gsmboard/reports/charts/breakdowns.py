"""Figures with one bar or cell for each perturbation."""

from collections.abc import Sequence
from itertools import cycle
from math import ceil

import pandas as pd
import plotly.graph_objects as go

from gsmboard import formatting, terms
from gsmboard.reports import tables
from gsmboard.reports.charts import colours, style
from gsmboard.reports.charts.overview import hover

# Light in the middle in both themes, so that one colour of text reads on every cell.
_DIVERGING = [[0, "#4393C3"], [0.5, "#F3F3F0"], [1, "#E0674F"]]
_SEQUENTIAL = [[0, "#F3F3F0"], [1, "#4393C3"]]
_LEGEND_CHARACTERS = 44


def value_range(rows: pd.DataFrame, metric: str) -> tuple[float, float]:
    """One scale that fits all small multiples. A very wide interval is cut, rather than flatten every bar."""
    lowest = min(0.0, float(rows[metric].min()), max(float(rows[f"{metric}_low"].fillna(0).min()), -0.5))
    highest = max(float(rows.filter(items=[metric, f"{metric}_high"]).max(axis=None)), 0.01)
    margin = (highest - lowest) / 50
    return lowest - margin, highest + margin


def perturbation_bars(
    runs: pd.DataFrame, rows: pd.DataFrame, part: str, metric: str, scale: tuple[float, float]
) -> go.Figure:
    """One perturbation's metric, with a place for each of `runs`."""
    rows = rows.dropna(subset=metric)
    lengths = style.assured(rows, metric)
    bar = go.Bar(
        y=rows["run_id"],
        x=lengths,
        orientation="h",
        width=style.bar_width(runs["name"]),
        marker={
            "color": colours.of_parts(rows).get(part, colours.GREY),
            "pattern": {"shape": ["/" if block == "partial" else "" for block in rows["block"]]},
        },
        error_x=style.error_bars(rows, metric, lengths),
        customdata=[[run_id, part] for run_id in rows["run_id"]],
        hovertext=hover(rows, metric, "pairs"),
        hoverinfo="text",
    )
    labels = dict(zip(rows["run_id"], _labels(rows, metric), strict=True))
    texts = [f"{labels[run_id]}%".replace(" to ", " to<br>") if run_id in labels else "–" for run_id in runs["run_id"]]
    figure = style.figure(
        [bar],
        style.rows_height(runs["name"]) + 40,
        margin={"l": 0, "r": 52, "t": 0, "b": 0},
        xaxis={"tickformat": style.PERCENT_TICKS, "range": scale, "tickangle": 0, "nticks": 4, "zeroline": True},
        yaxis=style.row_axis(runs["run_id"], runs["name"]),
        annotations=[
            {"x": 1, "xref": "paper", "xanchor": "left", "y": at, "showarrow": False, "text": text}
            for at, text in enumerate(texts)
        ],
    )
    style.mark_partial_block(figure, runs["block"])
    return figure


def _labels(rows: pd.DataFrame, metric: str) -> list[str]:
    figures = tables.records(rows.filter(items=[metric, f"{metric}_min", f"{metric}_max"]))
    return ["" if row[metric] is None else formatting.in_percent(row, metric, 1) for row in figures]


def all_perturbation_bars(runs: pd.DataFrame, rows: pd.DataFrame, by: str, metric: str) -> go.Figure:
    """The bars of every part as one figure, for a paper."""
    parts, scale = list(dict.fromkeys(rows[by])), value_range(rows, metric)
    fits_three_across = len(parts) % 3 == 0 or len(parts) == 5
    across = min(len(parts), 3 if fits_three_across else 4)
    down = ceil(len(parts) / across)
    height = down * (style.rows_height(runs["name"]) + 75) + 20
    titles = [style.plain(terms.title(part)) for part in parts]
    # The room between two panels holds the left panel's value labels.
    spacing = {"vertical_spacing": 70 / height, "horizontal_spacing": 0.09}
    from plotly.subplots import make_subplots  # Few charts need it, and it is slow to load.

    figure = make_subplots(down, across, shared_yaxes=True, subplot_titles=titles, **spacing)
    figure.update_annotations(font_size=13)
    labels = []
    for at, part in enumerate(parts):
        panel = perturbation_bars(runs, rows[rows[by] == part], part, metric, scale)
        place = {"row": at // across + 1, "col": at % across + 1}
        figure.add_trace(panel.data[0], **place)
        figure.update_xaxes(panel.layout.xaxis, **place).update_yaxes(panel.layout.yaxis, **place)
        if at + across >= len(parts):
            figure.update_xaxes(title=terms.column(metric).header, **place)
        drawn = figure.data[-1]
        labels += [label.update(xref=f"{drawn.xaxis} domain", yref=drawn.yaxis) for label in panel.layout.annotations]
    style.mark_partial_block(figure, runs["block"])
    return figure.update_layout(
        height=height,
        showlegend=False,
        margin={"l": 4, "r": 60, "t": 30, "b": 0},
        annotations=[*figure.layout.annotations, *labels],
    )


def heat_map(rows: pd.DataFrame, by: str, metric: str) -> go.Figure:
    """Every run against every part, in percent. PDR is red where a model drops and blue where it gains."""
    runs, parts = rows.drop_duplicates("run_id"), list(dict.fromkeys(rows[by]))
    rows = rows.assign(
        hover=hover(rows, metric, "pairs"), label=_labels(rows, metric), depth=style.assured(rows, metric)
    )
    cells = {
        name: rows.pivot(index="run_id", columns=by, values=name).reindex(index=runs["run_id"], columns=parts)
        for name in ("depth", "label", "hover")
    }
    scale = {"colorscale": _DIVERGING, "zmin": -100} if metric == "pdr" else {"colorscale": _SEQUENTIAL, "zmin": 0}
    labels = [style.plain(terms.title(part)).replace(" ", "<br>").replace("–", "–<br>") for part in parts]
    heat = go.Heatmap(
        z=100 * cells["depth"].to_numpy(dtype=float),
        x=parts,
        y=runs["run_id"],
        text=cells["label"].fillna("").to_numpy(),
        texttemplate="%{text}",
        textfont={"color": "#111111"},
        hovertext=cells["hover"].fillna("").to_numpy(),
        hoverinfo="text",
        zmax=100,
        showscale=False,
        xgap=2,
        ygap=2,
        **scale,
    )
    columns = {"type": "category", "side": "top", "tickvals": parts, "ticktext": labels, "autotickangles": [0, -90]}
    figure = style.figure(
        [heat],
        style.rows_height(runs["name"]) + 110,
        xaxis=columns | {"automargin": True},
        yaxis=style.row_axis(runs["run_id"], runs["name"]) | {"showgrid": False},
    )
    style.mark_partial_block(figure, runs["block"])
    return figure


def grouped_bars(rows: pd.DataFrame, by: str, value: str, names: Sequence[str], series: str = "name") -> go.Figure:
    """A bar for each value of `by` and of `series`, which has the order and the colour of its place in `names`."""
    parts = list(dict.fromkeys(rows[by]))
    has_intervals = ("low" if value == "delta" else f"{value}_low") in rows
    in_hover = [value, "items"] if "items" in rows else [value]
    traces = []
    for name, colour in zip(dict.fromkeys(names), cycle(colours.SERIES), strict=False):
        group = rows[rows[series] == name]
        if group.empty:
            continue
        lengths = style.assured(group, value)
        # A run's name differs from its series' name only by the mark of a doubt, so the bar carries that mark.
        marks = ["" if own == name else formatting.MARKS["doubts"] for own in group["name"]]
        bar = go.Bar(
            y=group[by],
            x=lengths,
            name=style.wrapped(name, _LEGEND_CHARACTERS),
            text=marks,
            textposition="outside",
            constraintext="none",
            orientation="h",
            marker={"color": colour},
            error_x=style.error_bars(group, value, lengths) if has_intervals else None,
            customdata=group[["run_id", by]],
            hovertext=hover(group, *in_hover),
            hoverinfo="text",
        )
        traces.append(bar)
    scale = {"tickformat": "+.0%", "zeroline": True} if value == "delta" else {"tickformat": ".0%", "range": [0, 1.02]}
    legend = sum(20 + 14 * trace.name.count("<br>") for trace in traces)
    return style.figure(
        traces,
        max(len(parts) * (11 * len(traces) + 14), style.rows_height(map(terms.title, parts))) + legend + 70,
        showlegend=True,
        xaxis=scale | {"showgrid": True},
        yaxis=style.row_axis(parts, map(terms.title, parts)),
    )


def with_value_labels(figure: go.Figure, rows: pd.DataFrame, value: str, series: str = "name") -> go.Figure:
    """The `grouped_bars` of these rows for a paper, where nothing can be hovered over: each bar gets its figure."""
    low, high = value_range(rows, value)
    drawn = {style.wrapped(name, _LEGEND_CHARACTERS): group for name, group in rows.groupby(series)}
    for bar in list(figure.data):
        group = drawn[bar.name]
        texts = [
            f" {label}%{mark}" if label else "" for label, mark in zip(_labels(group, value), bar.text, strict=True)
        ]
        bar.text = None
        # An unseen bar that ends where the interval does keeps the label clear of the interval's line.
        figure.add_bar(
            y=bar.y,
            x=group[f"{value}_high"].fillna(group[value]),
            offsetgroup=bar.name,
            orientation="h",
            marker={"color": "rgba(0, 0, 0, 0)", "line": {"width": 0}},
            text=texts,
            textposition="outside",
            textfont={"size": 10},
            constraintext="none",
            showlegend=False,
            hoverinfo="skip",
        )
        bar.offsetgroup = bar.name
    room_for_labels = (high - low) * 0.15
    x_axis = {"title": terms.column(value).header, "tickformat": style.PERCENT_TICKS}
    return figure.update_layout(
        xaxis=x_axis | {"range": [0, high + room_for_labels]}, height=figure.layout.height + 4 * len(rows) + 30
    )


def differences(rows: pd.DataFrame, metric: str) -> go.Figure:
    """Two runs' difference under each perturbation. A bar is faint where it may be chance."""
    rows = rows.assign(name=rows["perturbation"].map(terms.title))
    lengths = style.assured(rows, "delta")
    bar = go.Bar(
        y=rows["perturbation"],
        x=lengths,
        orientation="h",
        marker={
            "color": list(rows["perturbation"].map(colours.of_parts(rows))),
            "opacity": [1 if chance == terms.BEYOND_CHANCE else 0.35 for chance in rows["chance"]],
        },
        error_x=style.error_bars(rows, "delta", lengths),
        customdata=rows[["perturbation"]],
        hovertext=hover(rows, "delta", "p_value"),
        hoverinfo="text",
    )
    axis_title = f"{'Below' if metric == 'pdr' else 'Above'} 0: the first is better"
    x_axis = {"title": axis_title, "tickformat": "+.0%", "showgrid": True}
    y_axis = style.row_axis(rows["perturbation"], rows["name"])
    height = max(30 * len(rows), style.rows_height(rows["name"]), 70) + 70
    at_zero = {"type": "line", "x0": 0, "x1": 0, "y0": 0, "y1": 1, "yref": "y domain", "line": {"color": colours.GREY}}
    return style.figure([bar], height, xaxis=x_axis, yaxis=y_axis, shapes=[at_zero])


def with_both_names(figure: go.Figure, metric: str, first: str, second: str) -> go.Figure:
    """The `differences` of two runs for a paper, where no page says which runs and which metric they are."""
    what = style.wrapped(f"{terms.column(metric).header} of {first} minus {second}", 90)
    caveat = "Lines are 95% intervals over questions, for these two runs. A faint bar may be chance."
    return figure.update_layout(xaxis_title=f"{what}<br>{caveat}", height=figure.layout.height + 30)


def prompt_bars(rows: pd.DataFrame, value: str) -> go.Figure:
    """One model's prompts. The paper's five keep their colours from model to model."""
    known = [terms.prompt_name(name) for name in ("cot", "pot", "ltm", "complex", "comp")]
    return grouped_bars(rows, "perturbation", value, [*known, *rows["name"]])


def one_run(parts: pd.DataFrame, metric: str) -> go.Figure:
    """One run's metric under each perturbation."""
    figure = grouped_bars(parts.assign(name=parts["model"]), "perturbation", metric, list(parts["model"]))
    figure.update_traces(marker_color=list(parts["perturbation"].map(colours.of_parts(parts))))
    x_axis = {"title": terms.column(metric).header, "range": value_range(parts, metric)}
    return figure.update_layout(xaxis=x_axis | {"tickformat": style.PERCENT_TICKS}, showlegend=False)
