"""Two runs, or two recipes, on the items that they share."""

import streamlit as st

from gsmboard.errors import GsmboardError, on_page
from gsmboard.reports import cards, compare_page, comparison, provenance, recipes
from gsmboard.reports.leads import with_its_family
from gsmboard.terms import LENGTHS, column, title
from gsmboard.ui import controls, items, session, url
from gsmboard.ui.canvas import NothingMore, show
from gsmboard.wording import counted

show.title(f"Is the gap between two {'recipes' if url.here().get('replicates') == 'yes' else 'runs'} real?")
board = session.board()

bar = controls.bar()
with bar:
    scope = controls.scope(everywhere=True)
    runs = controls.graded_runs(scope)
    is_offered = board.recipes.exist(scope) or "replicates" in url.here().parameters
    about = "A recipe is the runs that differ only in their training seed."
    as_recipes = is_offered and url.switch("Compare recipes", "replicates", default=False, help=about)
    if as_recipes:
        ours, theirs, names = controls.recipe_pair(scope)
        ours, theirs, _ = board.recipes.find_two(ours.id, theirs.id, scope)  # Two steps keep their common replicates.
    elif len(runs) > 1:
        default = controls.sensible_pair(runs, scope, url.here().get("first"), url.here().get("second"))
        first_choice = controls.RunChoice(runs, default[0], "First run", "first")
        second_choice = controls.RunChoice(runs, default[1], "Second run", "second")
if as_recipes:
    first, second = ours.id, theirs.id
    run_ids = [run.id for run in (*ours.runs, *theirs.runs)]
elif len(runs) < 2:
    controls.no_runs(scope, "Comparing needs two runs with responses")
else:
    first, second = first_choice.id(scope), second_choice.id(scope)
    run_ids = [first, second]
    names = dict(zip(runs["run_id"], runs["name"], strict=True))

try:
    differences = board.compare(first, second, scope, replicates=as_recipes)
except GsmboardError as error:
    show.problem("These runs cannot be compared.", str(error), grave=False)
    raise NothingMore from None

with bar:
    metrics = list(dict.fromkeys(differences["metric"]))
    metric = url.choice("Metric", "metric", metrics, lambda name: column(name).header, help=column("asp").help)
    parts = list(dict.fromkeys(differences.loc[differences["metric"] == metric, "perturbation"]))
    part = url.choice("Perturbation", "perturbation", parts, title, clears=["item"])
if as_recipes:
    show.answer(recipes.sentence(differences, names[first], names[second], part, metric))
    for note in dict.fromkeys([*ours.notes, *theirs.notes]):
        show.caption(note)
else:
    show.answer(comparison.sentence(differences, names[first], names[second], part, metric))
    if warning := recipes.single_runs_note(board.find(first, scope), board.find(second, scope)):
        show.notice(on_page(warning) if is_offered else str(warning.parts[0]))
if metric in LENGTHS and (picked := provenance.picked_lengths(scope)):
    show.caption(picked)
show.flaws(runs[runs["run_id"].isin(run_ids)])
here = url.here()

disagreements, figures = st.container(), st.container()

with figures:
    st.header("By perturbation")
    left, right = st.columns(2, gap="medium")
    compare_page.figures(
        show,
        differences,
        metric,
        lambda part: here.changed(perturbation=None if part == "all" else part, item=None),
        (left, right),
    )

if as_recipes:
    compare_page.replicates(show, differences, runs[runs["run_id"].isin(run_ids)])
    raise NothingMore

with disagreements:
    if not (board.find(first, scope).has_text and board.find(second, scope).has_text):
        show.end(items.PRIVATE)
    known = board.disagreements(first, second, scope)
    differing = known if part == "all" else known[known["perturbation"] == part]
    if differing.empty and not here.get("item"):
        show.end("The two runs score every shared item here alike.")
    ahead = int((differing["first_score"] > differing["second_score"]).sum())
    st.markdown(
        f"**Where they disagree:** {counted(len(differing), 'shared item')}, paired or not. The first run does better "
        f"on {ahead:,}, and the second on {len(differing) - ahead:,}."
    )
    item = items.opened(differing, known)
    link = here.changed(item=item["item"])
    responses = []
    for side, other, run_id in (("first", "second", first), ("second", "first", second)):
        samples = cards.by_item(board.responses(run_id, scope, [item["item"]]))[item["item"]]
        verdict = "right" if item[f"{side}_score"] > item[f"{other}_score"] else "wrong"
        response = cards.response(samples, side, link, {"verdict": verdict})
        more = with_its_family(here, run_id, response)
        responses.append(response._replace(title=f"{names[run_id]}, the {side} run", more=more))
    show.items(differing, item["item"], cards.card(item, responses, link), cards.both_verdicts, "disagreements")
