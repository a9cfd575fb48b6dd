"""Why a choice of scoring changes nothing, or leaves a page without runs."""

from gsmboard.board import Board
from gsmboard.scope import Scope
from gsmboard.store.runs import PUBLISHED
from gsmboard.wording import counted


def why_no_suspect_is_left_out(board: Board, scope: Scope) -> str:
    needs = "three strong, independent models to agree against its gold"
    suspects = len(board.suspects(scope))
    if not suspects:
        return f"No item is left out, as none is suspect here. Leaving one out takes {needs}."
    return (
        f"No item is left out. This view has {counted(suspects, 'suspect item')}, but leaving one out takes {needs}, "
        "so that no model removes its own errors."
    )


def why_too_few_runs(board: Board, scope: Scope) -> list[str]:
    """Sentences on each kind of row in the view, for a page that needs more runs with items."""
    rows = board.leaderboard.named(scope)
    runs = rows[rows["source"] != PUBLISHED]
    unscored = runs[runs["items"].isna()]
    sentences = []
    if len(runs) - len(unscored) == 1:
        sentences.append(f"It has only {runs.dropna(subset='items')['name'].iloc[0]}.")
    for reason, count in unscored["reason"].value_counts().items():
        sentences.append(f"This scoring leaves {counted(count, 'run')} without figures. {reason}")
    if unscored.empty and len(runs) < len(rows):
        sentences.append("Published rows are figures only, with no items behind them.")
    return sentences
