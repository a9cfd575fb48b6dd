"""Each perturbation's cost, for chosen models and for all."""

from gsmboard.reports import pages
from gsmboard.reports.figures import MOST_RUNS
from gsmboard.terms import column, title
from gsmboard.ui import controls, session, url
from gsmboard.ui.canvas import show

show.title(pages.QUESTIONS["perturbations"])
board = session.board()

with controls.bar():
    scope = controls.scope(needs=["pairs"])
    runs = board.leaderboard.named(scope)
    chosen = controls.chosen_runs(runs, board.opening.first_choice(runs, scope, MOST_RUNS["perturbations"]))
    metric = url.choice("Measure", "measure", pages.measures(board, scope), buttons=True, help=column("pdr").help)
    by = url.choice("Split by", "by", ["perturbation", "perspective"], title, buttons=True)

pages.perturbations(show, scope, chosen, metric, by)
controls.elsewhere(scope, runs)
