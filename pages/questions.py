"""The items behind a run's figures."""

from dataclasses import replace

import streamlit as st

from gsmboard.reports import cards, empty_views, item_filters, pages, tables
from gsmboard.terms import title
from gsmboard.ui import controls, filters, items, session, url
from gsmboard.ui.canvas import NothingMore, show
from gsmboard.wording import counted

show.title(pages.QUESTIONS["questions"])
board = session.board()

bar = controls.bar()
with bar:
    scope = controls.scope(everywhere=True)
    view = url.choice(
        "List", "list", ["questions", "suspect_items", "flagged_items"], title, buttons=True, clears=["item"]
    )
    runs = controls.graded_runs(scope)
    if view == "questions":
        choice = controls.RunChoice(runs, controls.newest(runs, scope))

if view == "flagged_items":
    st.caption(
        "Possible benchmark errors, found with no model: a variant breaks a rule of its perturbation, or a solution's "
        "arithmetic does not hold. Some are false alarms, and no figure leaves them out."
    )
    rows = board.benchmark_errors.flagged(scope)
    if rows.empty:
        show.end("No item is flagged in the benchmarks of these runs.")
    item = items.opened(rows, rows)
    show.items(rows, item["item"], cards.flagged(item, url.here()), cards.checks, "flagged")
    raise NothingMore

if view == "suspect_items":
    st.caption(
        "Possible benchmark errors: at least two, and two thirds, of the strong, independent models agree on an answer "
        "that is not the gold. They may share a mistake, so read before you judge."
    )
    flagged = {"Items that are flagged with no model": url.here().changed(list="flagged_items", item=None)}
    rows = board.benchmark_errors.suspects_with_flags(scope)
    if rows.empty:
        show.end("No item is suspect here. It takes two strong models that answered the same questions.", flagged)
    suspect = items.opened(rows, rows)
    # The scope may leave the item out, so it is shown as it stands, in one of the runs that dispute it.
    run_id, plain = suspect["run_id"], controls.visitor_scope()
    everything = board.items(run_id, plain)
    (item,) = tables.records(everything[everything["item"] == suspect["item"]])
    st.text(f"Responses of {board.find(run_id, plain).name}, one of the models that dispute the gold.")
    opened = cards.flags_of(suspect) + items.family(run_id, item, everything, plain, {"verdict": "wrong"})
    show.items(rows, item["item"], opened, cards.votes, "suspects")
    if left_out := int(rows["confirmed"].sum()):
        st.header("The runs without these items")
        st.caption(f"Without the {counted(left_out, 'item')} that would still be suspect without any one model's vote.")
        effect = board.benchmark_errors.effect_of_suspects(replace(scope, excluded_items=()))
        shown = ["name", "asp", "asp_without", "accuracy", "accuracy_without"]
        show.table(effect, shown, "without-suspects", "Each run with and without them", show.address.report)
    elif url.here().get("suspects") != "no":  # Then the controls say so.
        show.caption(empty_views.why_no_suspect_is_left_out(board, scope))
    raise NothingMore

run_id = choice.id(scope)
if not board.find(run_id, scope).has_text:
    show.end(items.PRIVATE, {"This run's report": url.here().to("report", run=run_id)})
scope = filters.with_sampling_point(scope)
everything = board.items(run_id, scope)
with bar:
    wanted, text = filters.of_items(everything)
rows = board.run_items.filtered(run_id, scope, text, **wanted)
passing = "".join(f" {item_filters.words(name, value)}." for name, value in wanted.items())
whose = board.find(run_id, scope).marked_name
st.text(f"Responses of {whose}: {len(rows):,} of {counted(len(everything), 'item')}.{passing}")
item = items.opened(rows, everything)
opened = items.family(run_id, item, everything, scope, wanted)
show.items(rows, item["item"], opened, cards.verdict, "items")
st.caption("Marked: the changed words, and the extracted answer.")
part = None if wanted.get("perturbation") in ("all", "seed") else wanted.get("perturbation")
links = {"This run's report": url.here().to("report", run=run_id)}
if len(runs) > 1:
    links["Is another run better here?"] = url.here().to("compare", second=run_id, perturbation=part)
show.links(links)
