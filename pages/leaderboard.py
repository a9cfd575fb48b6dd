"""Every model by ASP, with where it breaks."""

from typing import Any

from gsmboard.reports import pages, studies
from gsmboard.store.runs import KINDS, PUBLISHED, REGRADED, SELF_REPORTED
from gsmboard.terms import NOT_STATED, prompt_name
from gsmboard.ui import controls, recipe_board, session, url
from gsmboard.ui.canvas import NothingMore, show
from gsmboard.ui.offering import offer_responses

show.title(pages.QUESTIONS["leaderboard"])
board = session.board()

with controls.bar():
    scope = controls.scope()
    models = board.leaderboard.named(scope)
    options: dict[str, Any] = {
        "source": ("Source", [REGRADED, SELF_REPORTED, PUBLISHED], str),
        "prompt": ("Prompt", sorted(set(models["prompt"].fillna(NOT_STATED))), prompt_name),
        "kind": ("Kind of model", [*KINDS, NOT_STATED], str),
    }
    with url.filter_menu():
        wanted: dict[str, Any] = {
            name: url.choices(label, name, values, words) for name, (label, values, words) in options.items()
        }
    search = url.text("Search", "search", "Model name")
    has_recipes = board.recipes.exist(scope)
    about = "A recipe is the runs that differ only in their training seed."
    as_recipes = has_recipes and url.switch("A row for each recipe", "replicates", default=False, help=about)

rows = (board.recipes if as_recipes else board.leaderboard).named(scope, search=search, **wanted)
if rows.empty:
    cause = "No model matches the search and filters." if len(models) else "This benchmark has no runs yet."
    show.notice(f"{cause} A missing model can be added from its prediction files.", {"Submit": url.here().to("submit")})
    controls.elsewhere(scope, models)
    raise NothingMore

if as_recipes:
    recipe_board.draw(scope, rows)
    controls.elsewhere(scope, models)
    raise NothingMore

show.answer(pages.headline(board, scope, rows))
here, links = url.here(), {}
is_published = rows["source"] == PUBLISHED
if is_published.any() and not is_published.all():
    links["Only the runs that were added here"] = here.changed(source=[REGRADED, SELF_REPORTED])
if newest := studies.newest(board, scope):
    line, benchmark = newest
    links[line] = here.to("leaderboard", benchmark=benchmark)
example = board.opening.first_shipped() if (models["source"] == PUBLISHED).all() else None
if example:
    links["Example runs, with responses to read"] = here.to("leaderboard", benchmark=example.record.benchmark)
if links:
    show.links(links)
if has_recipes:
    recipes = {"A row for each recipe": here.changed(replicates="yes")}
    show.notice("A row is a single run, so its place says nothing of its recipe. Training seeds differ.", recipes)
pages.leaderboard(show, scope, rows)
offer_responses(rows)
controls.elsewhere(scope, models)

# The chart is drawn only on request, since its script is larger than all the rest of the page.
if rows["variant_accuracy"].notna().any() and url.switch(pages.SCATTER, "chart", default=False):
    pages.scatter(show, scope, rows)
