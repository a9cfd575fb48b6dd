"""One run: where it came from, how it was graded, and how to take it away."""

from dataclasses import replace
from functools import partial

import streamlit as st

from gsmboard.formatting import percent
from gsmboard.reports import item_export, provenance, tables
from gsmboard.scope import Scope
from gsmboard.scoring import unknown
from gsmboard.ui import account, completing, controls, items, session, url
from gsmboard.ui.canvas import NothingMore, show
from gsmboard.wording import counted


def _ways_to_reproduce(run_id: str, scope: Scope) -> None:
    run = board.find(run_id, scope)
    st.caption("These commands reproduce its row.")
    show.commands(provenance.commands(run, scope, board))
    st.caption("Every stored response, with its verdict if it matched an item. The JSONL ingests to the same figures.")
    with controls.bar():
        for form, label in {"parquet": "Parquet", "csv": "Items as CSV", "jsonl": "Results JSONL"}.items():
            data = partial(
                item_export.as_bytes, board, run, replace(controls.visitor_scope(), grader=scope.grader), form
            )
            st.download_button(label, data, f"{run.id}.{form}", on_click="ignore", icon=":material/download:")


show.title("Where does this row come from?")
board = session.board()

with controls.bar():
    scope = controls.scope(everywhere=True)
    runs = controls.graded_runs(scope)
    choice = controls.RunChoice(runs, controls.newest(runs, scope))
try:
    run_id = choice.id(scope)
except NothingMore:
    account.manage(choice.run)
    raise

run = board.find(run_id, scope)
own = runs[runs["run_id"] == run_id]
(row,) = tables.records(own)
show.answer(f"{row['name']} is {row['source']}, from {counted(len(run.record.files), 'file')}.")
figures = ("asp", "pdr", "seed_accuracy", "variant_accuracy", "all_solved") if row["pairs"] else ("accuracy",)
show.figures(row, [*figures, "pairs", "coverage", "tokens", "cut_off"])
show.reasons(own)
completing.offer(run)
if row["doubts"]:
    show.problem("‡ These figures may be wrong.", *row["doubts"].splitlines(), grave=False)
if explanation := unknown.explained(row):
    show.problem("Some verdicts are unknown.", explanation, grave=False)
links = {"Its report": url.here().report(row)}
if run.has_text:
    links["Its questions and responses"] = url.here().behind(run_id)
show.links(links)

origin, grading = st.columns(2, gap="large")
with origin:
    st.header("Origin")
    show.facts(provenance.facts(run, board))
    if run.has_text:
        _ways_to_reproduce(run_id, scope)
    else:
        show.notice(items.PRIVATE)
with grading:
    outcomes, graders = board.run_items.grading_summary(run_id, scope)
    st.header("How its responses ended")
    if outcomes.empty:
        show.notice("This run has verdicts only, and no responses to grade.")
    else:
        lost = outcomes.loc[outcomes["cause"] == "cut off", "share"].sum()
        st.caption(f"{percent(lost, 1)} of the responses were cut off before an answer, and count as wrong.")
        if row["cut_off"] is None:
            st.caption(f"There may be more. {row['cut_off_reason']}")
        show.table(outcomes, ["outcome", "cause", "responses", "share"], "outcomes", "How its responses ended")
        st.header("Where the graders disagree")
        show.table(
            graders,
            ["perturbation", "responses", "only_default_right", "only_paper_right"],
            "graders",
            "Where the graders disagree",
        )

parts = board.table(scope, by="perturbation")
parts = parts[parts["run_id"] == run_id]
if not parts.empty:
    st.header("By perturbation")
    shown = ["perturbation", "pdr", "asp", "variant_accuracy", "pairs", "accuracy", "items", "no_answer"]
    shown += [name for name in ("tokens", "cut_off") if parts[name].notna().any()]
    leads = show.leads(scope)
    show.table(parts, shown, "run", "By perturbation", lambda part: leads.items(run_id, part["perturbation"]))
account.manage(run)
