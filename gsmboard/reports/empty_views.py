"""Why a choice of scoring changes nothing, or leaves a page without runs."""

from dataclasses import replace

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


def idle_choices(board: Board, scope: Scope) -> list[str]:
    """A sentence on each choice of scoring that finds nothing to act on in this view."""
    plain = replace(scope, decoding="mean")
    sentences = []
    if not scope.critical_thinking:
        counts = ["items", "pairs", "variant_accuracy"]
        without, whole = (
            board.table(each).set_index("run_id").sort_index()[counts]
            for each in (plain, replace(plain, critical_thinking=True))
        )
        if not whole.empty and whole.equals(without):
            sentences.append("Nothing is left out, as this view has no unanswerable variants.")
    if scope.decoding != "mean" and set(board.table(plain)["samples"].dropna()) == {1}:
        sentences.append("No run here has several samples a question to choose among.")
    return sentences


def why_runs_lack_figures(board: Board, scope: Scope) -> list[str]:
    rows = board.leaderboard.named(scope)
    reasons = rows.loc[(rows["source"] != PUBLISHED) & rows["items"].isna(), "reason"].value_counts()
    return [f"This scoring leaves {counted(count, 'run')} without figures. {why}" for why, count in reasons.items()]


def why_too_few_runs(board: Board, scope: Scope) -> list[str]:
    """Sentences on each kind of row in the view, for a page that needs more runs with items."""
    rows = board.leaderboard.named(scope)
    runs = rows[rows["source"] != PUBLISHED]
    unscored = runs[runs["items"].isna()]
    sentences = []
    if len(runs) - len(unscored) == 1:
        sentences.append(f"It has only {runs.dropna(subset='items')['name'].iloc[0]}.")
    sentences += why_runs_lack_figures(board, scope)
    if unscored.empty and len(runs) < len(rows):
        sentences.append("Published rows are figures only, with no items behind them.")
    return sentences
