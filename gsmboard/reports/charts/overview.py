"""Figures with one mark or bar for each run."""

import pandas as pd
import plotly.graph_objects as go

from gsmboard import formatting, terms
from gsmboard.reports import tables
from gsmboard.reports.charts import colours, style
from gsmboard.terms import CATEGORIES, UNKNOWN

_MOST_CROSSES = 60  # More intervals than this would hide the marks; the hover text still has them.


def hover(rows: pd.DataFrame, *metrics: str) -> list[str]:
    """Each row's name, and its metrics with their intervals."""
    needed = rows.filter(regex=f"^(name|low|high|solved_seeds|{'|'.join(metrics)})")
    headers = {name: terms.column(name).header for name in metrics}

    def lines(row: terms.Row) -> list[str]:
        return [style.plain(row["name"]), *(f"{text}: {formatting.cell(row, name)}" for name, text in headers.items())]

    return ["<br>".join(lines(row)) for row in tables.records(needed)]


def has_room_for_intervals(rows: pd.DataFrame) -> bool:
    return int(rows["seed_accuracy_low"].count()) <= _MOST_CROSSES


def accuracy_scatter(rows: pd.DataFrame, human: float | None) -> go.Figure:
    """Seed accuracy against variant accuracy. The further below the diagonal, the larger the drop."""
    rows = rows.dropna(subset=["seed_accuracy", "variant_accuracy"])
    # A wide frame is slow to split into groups.
    rows = rows.filter(
        regex="^(run_id|name|block|kind|pairs|solved_seeds|(seed_accuracy|variant_accuracy|pdr)(_low|_high|_min|_max)?)$"
    )
    rows = rows.assign(kind=rows["kind"].fillna("kind not stated"))
    with_crosses = has_room_for_intervals(rows)
    traces = []
    for (block, kind), group in rows.groupby(["block", "kind"]):
        x, y = group["seed_accuracy"], group["variant_accuracy"]
        crosses = {
            f"error_{axis}": style.error_bars(group, name)
            for axis, name in (("x", "seed_accuracy"), ("y", "variant_accuracy"))
            if with_crosses
        }
        symbol = {"closed": "diamond", "open": "circle", "math-tuned": "square"}.get(str(kind), "triangle-up")
        is_partial = block == "partial"
        traces.append(
            go.Scatter(
                x=x,
                y=y,
                name=f"{kind} (partial)" if is_partial else str(kind),
                mode="markers",
                marker={
                    "color": colours.KINDS.get(str(kind), colours.GREY),
                    "size": 10,
                    "symbol": f"{symbol}-open" if is_partial else symbol,
                    "line": {"width": 2 if is_partial else 0},
                },
                customdata=group[["run_id"]],
                hovertext=hover(group, "seed_accuracy", "variant_accuracy", "pdr", "pairs"),
                hoverinfo="text",
                **crosses,
            )
        )
    low, high = _shared_range(rows)
    traces.append(_sparse_labels(rows, high - low))
    axis = {"tickformat": style.PERCENT_TICKS, "range": [low, high]}
    figure = style.figure(
        traces,
        520,
        xaxis=axis | {"title": "Seed accuracy"},
        yaxis=axis | {"title": "Variant accuracy"},
        showlegend=True,
        margin={"l": 4, "r": 130, "t": 8, "b": 0},
    )
    dotted = {"color": colours.GREY, "width": 1, "dash": "dot"}
    figure.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line=dotted)
    on_diagonal = low + 0.3 * (high - low)
    figure.add_annotation(
        x=on_diagonal, y=on_diagonal, yshift=18, text="no drop", showarrow=False, font={"color": colours.GREY}
    )
    if human is not None and low < human < high:
        figure.add_vline(human, line=dotted, annotation_text="Human on seeds", annotation_position="bottom left")
    return figure


def _shared_range(rows: pd.DataFrame) -> tuple[float, float]:
    """One range for both accuracies, so that the diagonal runs from corner to corner. It holds every interval."""
    ends = rows.filter(regex="^(seed|variant)_accuracy").astype(float)
    if ends.empty:
        return 0, 1.02
    return max(float(ends.min(axis=None)) - 0.05, -0.01), min(float(ends.max(axis=None)) + 0.05, 1.02)


def _sparse_labels(rows: pd.DataFrame, span: float) -> go.Scatter:
    """Names for the marks, from the top, that are far enough apart to be read."""
    placed: dict[str, tuple[float, float]] = {}
    for name, x, y in zip(*(rows[key].tolist() for key in ("name", "seed_accuracy", "variant_accuracy")), strict=True):
        gaps = [(abs(x - other_x) / span, abs(y - other_y) / span) for other_x, other_y in placed.values()]
        if all(down > 0.04 or across > 0.5 for across, down in gaps):
            placed[name] = x, y
    return go.Scatter(
        x=[x for x, _ in placed.values()],
        y=[y for _, y in placed.values()],
        text=[style.wrapped(name) for name in placed],
        mode="markers+text",
        marker={"size": 10, "opacity": 0},  # An invisible marker keeps each name clear of its mark.
        textposition="bottom right",
        cliponaxis=False,
        hoverinfo="skip",
        showlegend=False,
    )


def pair_stacks(rows: pd.DataFrame, as_shares: bool) -> go.Figure:
    """The four categories, stacked for each run."""
    rows = rows[["run_id", "name", "block", "pairs", "unknown", *CATEGORIES]]  # A wide frame is slow to copy.
    traces = []
    undecided = (rows["pairs"].astype(float) - rows[list(CATEGORIES)].sum(axis=1)).where(rows["unknown"] > 0, 0)
    rows = rows.assign(**{UNKNOWN: undecided})
    categories = (*CATEGORIES, UNKNOWN) if undecided.any() else CATEGORIES
    for category in categories:
        shares = rows[category] / rows["pairs"].astype(float)
        if as_shares:
            labels = [formatting.percent(share, 1) for share in shares]
        else:
            labels = [formatting.fixed(count, 0) for count in rows[category]]
        details = zip(rows["name"], rows[category], shares, rows["pairs"], strict=True)
        traces.append(
            go.Bar(
                y=rows["run_id"],
                x=shares if as_shares else rows[category],
                name=terms.title(category),
                orientation="h",
                width=style.bar_width(rows["name"]),
                marker={"color": colours.CATEGORIES[category]},
                text=labels,
                textposition="inside",
                textangle=0,
                insidetextanchor="middle",
                textfont={"color": "#111111", "size": 12},
                customdata=[[run_id, category] for run_id in rows["run_id"]],
                hovertext=[
                    f"{style.plain(name)}<br>{terms.title(category)}: {count:,.6g} of {pairs:,} pairs, "
                    + formatting.percent(share, 1)
                    for name, count, share, pairs in details
                ],
                hoverinfo="text",
            )
        )
    figure = style.figure(
        traces,
        style.rows_height(rows["name"]) + 110,
        barmode="stack",
        uniformtext={"minsize": 10, "mode": "hide"},
        xaxis={"tickformat": ".0%" if as_shares else ","},
        yaxis=style.row_axis(rows["run_id"], rows["name"]),
    )
    style.mark_partial_block(figure, rows["block"])
    return figure
