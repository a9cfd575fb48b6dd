"""The four pair categories for each model."""

from gsmboard.reports import pages
from gsmboard.reports.figures import MOST_RUNS
from gsmboard.terms import title
from gsmboard.ui import controls, session, url
from gsmboard.ui.canvas import show

show.title(pages.QUESTIONS["pairs"])
board = session.board()

with controls.bar():
    scope = controls.scope(needs=["pairs"])
    runs = board.leaderboard.named(scope)
    chosen = controls.chosen_runs(runs, board.opening.first_choice(runs, scope, MOST_RUNS["pairs"]))
    parts = board.leaderboard.named(scope, by="perturbation")
    part = url.choice("Perturbation", "perturbation", ["all", *dict.fromkeys(parts["perturbation"])], title)
    unit = url.choice("Show", "unit", ["shares", "counts"], title, buttons=True)

pages.pairs(show, scope, chosen, part, unit)
controls.elsewhere(scope, runs)
