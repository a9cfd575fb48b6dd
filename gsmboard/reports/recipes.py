"""Recipes in words: their table, their comparison, and their change over training."""

import pandas as pd

from gsmboard import formatting, terms
from gsmboard.board.comparison import ONE_REPLICATE
from gsmboard.errors import Message, Remedy
from gsmboard.reports import comparison, latex, layout, tables, typesetting
from gsmboard.stats.intervals import ALPHA
from gsmboard.store.run import Run
from gsmboard.terms import Row
from gsmboard.wording import counted

MEANS = (
    "Figures are means over a recipe's replicates. SD is their standard deviation. Intervals allow for "
    "training seeds and questions, and are wide with two replicates."
)
_SINGLE_RUNS = "These are single runs, so this says nothing of their recipes: other training seeds may turn it."


def columns(frame: pd.DataFrame, by: str | None = None) -> list[str]:
    """The leaderboard's columns, with the count and with a spread beside each main figure."""
    shown = []
    for name in tables.leaderboard_columns(frame, by):
        shown.append(name)
        if name == "model":
            shown.append("replicates")
        if name in ("asp", "pdr") or (name == "accuracy" and "asp" not in shown):
            shown.append(f"{name}_sd")
    return shown


def render_table(frame: pd.DataFrame, form: str, by: str | None = None, width: int | None = None) -> str:
    if form in ("json", "csv"):
        return tables.render(frame, form)
    rows, shown = tables.records(frame), columns(frame, by)
    if form == "markdown":
        found = layout.of(rows, shown)
    else:
        found = layout.fitted(rows, shown, latex.CHARACTERS if form == "latex" else width)
    return typesetting.typeset(found._replace(notes=[MEANS, *found.notes]), form, width)


def single_runs_note(first: Run, second: Run) -> Message | None:
    """The warning that goes with a comparison of two runs, where either is a replicate."""
    if first.id == second.id or (first.record.replicate is None and second.record.replicate is None):
        return None
    return Message(_SINGLE_RUNS, Remedy.COMPARE_THE_RECIPES.given())


def sentence(differences: pd.DataFrame, first: str, second: str, part: str = "all", metric: str = "asp") -> str:
    """Which recipe is better and how surely, and how many replicates a gap of that size takes."""
    metric, row = comparison.row_of(differences, part, metric)
    counts = f"{counted(row['first_replicates'], 'replicate')} of {first} and {row['second_replicates']} of {second}"
    if row["reason"] == ONE_REPLICATE:
        return f"{comparison.both(row, first, second, metric)}. That is not tested, with {counts}. {ONE_REPLICATE}"
    found = comparison.sentence(differences, first, second, part, metric)
    if row["low"] is None or row["chance"] == terms.IN_DOUBT:
        return found
    found += f" This allows for questions and for training seeds, with {counts}."
    if row["replicates_needed"] is not None:
        needed = f"about {row['replicates_needed']} replicates of each"
        return f"{found} A true gap of this size would be seen four times in five with {needed}."
    if row["p_uncorrected"] >= ALPHA and abs(formatting.assured(row, "delta")) > 1e-12:
        return f"{found} More replicates are unlikely to show a gap of this size: the questions are too few."
    return found


def over_training(changes: pd.DataFrame) -> str:
    """`changes` has each line's last checkpoint minus its first."""
    found = " ".join(map(_change, tables.records(changes)))
    corrected = f", and for trying {changes['p_value'].count()} recipes" if changes["p_value"].count() > 1 else ""
    return (
        f"{found} Each p allows for training seeds and questions{corrected}." if changes["p_value"].count() else found
    )


def _change(row: Row) -> str:
    name = row["line"]
    if row["replicates"] > 1:
        name += f" ({counted(row['replicates'], 'replicate')})"
    steps = f"from step {row['first_step']:,} to {row['step']:,}"
    change = formatting.assured(row, "delta")
    if not any(abs(end) > 1e-12 for end in formatting.ends(row, "delta")):
        return f"The ASP of {name} does not change {steps}."
    if not change:
        return f"Unknown verdicts leave it open whether the ASP of {name} rises or falls {steps}."
    size = formatting.points(change) if row["delta_min"] is None else f"at least {formatting.points(change)}"
    found = f"The ASP of {name} {'rises' if change > 0 else 'falls'} by {size} {steps}"
    if row["p_value"] is None:
        return f"{found}, which one replicate cannot tell from chance."
    chance = "more than chance explains" if row["p_value"] < ALPHA else "which may be chance"
    return f"{found}, {chance} ({formatting.p_text(row['p_value'])})."
