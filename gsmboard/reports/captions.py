"""A caption's sentences on what a chart draws. Each is empty unless the chart's rows give it cause."""

import pandas as pd

from gsmboard.reports.leads import Leads
from gsmboard.terms import BEYOND_CHANCE


def joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def intervals(rows: pd.DataFrame, *metrics: str, drawn_as: str = "Lines") -> str:
    lows = rows.filter(items=["low" if metric == "delta" else f"{metric}_low" for metric in metrics])
    return f"{drawn_as} are 95% intervals." if lows.notna().any(axis=None) else ""


def hatching(rows: pd.DataFrame) -> str:
    return "Hatched bars are partial runs." if (rows["block"] == "partial").any() else ""


def selecting(rows: pd.DataFrame, leads: Leads) -> str:
    has_items = [leads.has_items(run_id) for run_id in rows["run_id"]]
    if not any(has_items):
        return ""
    which = "a bar" if all(has_items) else "a bar of a run with responses"
    return f"Select {which} to see what it counts."


def of_differences(rows: pd.DataFrame) -> str:
    """The caption of a comparison's chart."""
    is_solid = rows["chance"] == BEYOND_CHANCE
    solid = "A bar is solid where the difference holds" if is_solid.any() else "No difference here is known to hold"
    return joined(
        "The first minus the second.",
        "Lines are 95% intervals, each taken alone." if intervals(rows, "delta") else "",
        f"{solid} after Holm's correction: for the perturbations together, or the overall metrics besides ASP.",
    )
