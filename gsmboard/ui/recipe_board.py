"""The leaderboard with a row for each recipe."""

from contextlib import suppress

import pandas as pd

from gsmboard.board.comparison import NothingSharedError
from gsmboard.board.recipes import rival
from gsmboard.reports import layout, recipes
from gsmboard.reports.address import Address
from gsmboard.scope import Scope
from gsmboard.terms import BLOCKS, Row
from gsmboard.ui import session, url
from gsmboard.ui.canvas import show


def draw(scope: Scope, rows: pd.DataFrame) -> None:
    """`rows` are named recipes, best first."""
    _answer(scope, rows)
    show.caption(recipes.MEANS)
    for block, own in rows.groupby("block"):
        if rows["block"].nunique() > 1:
            show.header(BLOCKS[str(block)])
        shown = [name for name in recipes.columns(own) if name not in ("model", "grader")]
        shown = ["name", *sorted(shown, key=lambda name: name in layout.LABELS)]
        show.table(own, shown, f"recipes_{block}", "Recipes", lead, [recipes.MEANS])
    show.reasons(rows)
    notes(rows)
    show.flaws(rows)


def _answer(scope: Scope, rows: pd.DataFrame) -> None:
    """Test the best replicated recipe against its nearest rival, if possible at a step that both have."""
    rows = rows[(rows["replicates"].fillna(0) > 1) & rows["doubts"].isna()].dropna(subset="items")
    if len(rows) < 2:
        show.answer("No two recipes here have several replicates, so no gap between recipes is tested.")
        return
    has_peer = rows.groupby("step", dropna=False)["model"].transform("nunique") > 1
    if has_peer.any():
        rows = rows[has_peer]
    pair = rows[rows["run_id"].isin([rows["run_id"].iloc[0], rival(rows, rows["run_id"].iloc[0])])]
    first, second = pair["run_id"]
    with suppress(NothingSharedError):
        sentence = recipes.sentence(session.board().compare(first, second, scope, replicates=True), *pair["name"])
        if len(rows) > 2:
            sentence += " The first was picked for its high score, and p does not allow for that."
        show.answer(sentence)
        ours, theirs = (members[0] for members in pair["run_ids"])
        show.links(
            {"Compare these or other recipes": url.here().to("compare", first=ours, second=theirs, replicates="yes")}
        )


def lead(row: Row) -> Address:
    """A single run leads to its report, and a recipe to its runs."""
    if len(row["run_ids"]) == 1:
        return url.here().to("report", run=row["run_ids"][0])
    return url.here().to("leaderboard", search=row["model"])


def notes(rows: pd.DataFrame) -> None:
    """Which runs or items a recipe leaves out, and which intervals do not allow for training seeds."""
    if (rows["replicates"] > 1).any():
        for note in rows["replicates_reason"].dropna().unique():
            show.caption(note)
