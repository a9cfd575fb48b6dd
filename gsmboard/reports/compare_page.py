"""What the Compare page shows on both the live board and the static site."""

from contextlib import AbstractContextManager, nullcontext

import pandas as pd

from gsmboard.reports import captions, comparison
from gsmboard.reports.canvas import Canvas, MarkLead
from gsmboard.reports.charts import breakdowns, overview
from gsmboard.terms import LENGTHS, title

Place = AbstractContextManager[object]


def _size_column(differences: pd.DataFrame) -> str:
    return "pairs" if "pairs" in differences else "items"


def figures(
    show: Canvas,
    differences: pd.DataFrame,
    metric: str,
    lead: MarkLead | None = None,
    sides: tuple[Place, Place] | None = None,
) -> None:
    """One metric by perturbation, then all overall metrics. `sides` hold the chart and its table, if side by side."""
    rows = differences[differences["metric"] == metric]
    size = _size_column(rows)
    chart = breakdowns.differences(rows, metric)
    shown = ["perturbation", *comparison.COMPARISON_COLUMNS, size]
    if metric in LENGTHS:
        chart.update_xaxes(title="Above 0: the first has more")
    if metric == "tokens":
        rows, shown = comparison.in_tokens(rows), ["perturbation", *comparison.TOKEN_COLUMNS]
        hover = overview.hover(rows.assign(name=rows["perturbation"].map(title)), "delta_tokens", "p_value")
        chart.update_xaxes(tickformat="+,.0f").update_traces(hovertext=hover)
    left, right = sides or (nullcontext(), nullcontext())
    with left:
        show.chart(chart, "differences", "The first minus the second, by perturbation", lead)
    with right:
        show.table(rows, shown, "comparison", "By perturbation")
    show.caption(captions.of_differences(differences[differences["metric"] == metric]))
    show.notes_on_tests(rows)
    with show.fold("All overall metrics", is_open=False):
        overall = differences[differences["perturbation"] == "all"]
        rates, tokens = overall[overall["metric"] != "tokens"], comparison.in_tokens(overall)
        show.table(rates, ["metric", *comparison.COMPARISON_COLUMNS, size], "overall", "All overall metrics")
        if not tokens.empty:
            show.table(tokens, ["metric", *comparison.TOKEN_COLUMNS], "tokens", "Tokens")
        show.notes_on_tests(overall)


def replicates(show: Canvas, differences: pd.DataFrame, members: pd.DataFrame) -> None:
    """`members` are the named rows of two compared recipes' runs."""
    size = _size_column(differences)
    shown = ["name", "asp", "pdr", size] if size == "pairs" else ["name", "accuracy", size]
    show.header("Each replicate")
    show.table(members.sort_values("name"), shown, "replicates", "Each replicate", show.address.report)
