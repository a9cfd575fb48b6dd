"""Robustness against what else is known of the models."""

import streamlit as st

from gsmboard.reports import answers
from gsmboard.reports.charts import trends
from gsmboard.ui import controls, session, url
from gsmboard.ui.canvas import show
from gsmboard.wording import column

show.title("Does size, training or tuning buy robustness?")
board = session.board()

AGAINST = {"parameters": "Model size", "step": "Training step", "characters": "Response length", "base": "Base model"}
NEEDS = {
    "parameters": "a size and a family, which its submitter can set on the Runs page",
    "step": "a training step and a family, which its submitter can set on the Runs page",
    "characters": "responses, which published rows do not have",
    "base": "its base model beside it, which its submitter can name on the Runs page",
}

with controls.bar():
    scope = controls.scope()
    against = url.choice("Against", "against", AGAINST, buttons=True)

everyone = board.leaderboard.named(scope)
rows = board.trends.rows(scope, against)
leads = show.leads(scope)
if rows.empty:
    show.end(f"No model with pairs here has {NEEDS[against]}.")
show.answer(answers.trend(board.trends.trend(scope, against), against))

sentences = ["Higher ASP and lower PDR are better."]
if against == "base":
    sentences.append("Each line runs from a base model to a model tuned from it.")
else:
    sentences.append("A line is one family.")
if len(rows) < len(everyone):
    sentences.append(f"{len(rows)} of {len(everyone)} models are shown; the others lack {NEEDS[against]}.")
st.caption(" ".join(sentences))
for cell, metric in zip(st.columns(2, gap="medium"), ("asp", "pdr"), strict=True):
    with cell:
        alt = f"{column(metric).header} against {AGAINST[against]}"
        show.chart(trends.against(rows, against, metric), metric, alt, leads.report)
facts = ["asp", "base_asp", "pdr", "base_pdr", "base_model"] if against == "base" else ["family", against, "asp", "pdr"]
show.table(rows, ["name", *facts, "pairs", "prompt", "source"], "trends", "The models shown", show.address.report)
show.reasons(rows)
show.flaws(rows)
