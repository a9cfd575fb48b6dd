"""One run, in sentences."""

import streamlit as st

from gsmboard.reports import run_report
from gsmboard.reports.charts import breakdowns
from gsmboard.store.runs import PUBLISHED
from gsmboard.ui import completing, controls, session, url
from gsmboard.ui.canvas import show
from gsmboard.ui.offering import offer_responses

st.title("How robust is this model?")
board = session.board()

with controls.bar():
    scope = controls.scope(everywhere=True)
    runs = board.leaderboard.named(scope)
    best = None if runs.empty else runs["run_id"].iloc[0]
    choice = controls.RunChoice(runs, controls.newest(runs, scope) or best)
run_id, here = choice.id(scope), url.here()

start = run_report.opening(board, run_id, scope)
show.markup(run_report.opening_html(start))
if choice.run:
    completing.offer(choice.run)
report = run_report.completed(board, start)
show.markup(run_report.body_html(report, here))
if report.row["source"] != PUBLISHED:
    links = {"Its questions and responses": here.to("questions", run=run_id)} if report.has_items else {}
    links["Is another run better?"] = here.to("compare", second=run_id)
    links["Its exports and labels"] = here.to("runs", run=run_id)
    show.links(links)
else:
    offer_responses(runs[runs["run_id"] == run_id])
show.folded_downloads(report.shown_tables.values())
with controls.bar():
    name = f"gsmboard-report-{run_id}.html"
    st.download_button(
        "↓ This report as HTML", lambda: run_report.as_document(report), name, on_click="ignore", type="tertiary"
    )
    parts = report.parts.dropna(subset=report.part_metric)
    if not parts.empty:
        st.caption("Its chart of changes:", width="content")
        show.chart_downloads(lambda: breakdowns.one_run(parts, report.part_metric), "report")
