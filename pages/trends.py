"""Robustness against what else is known of the models."""

import streamlit as st

from gsmboard.reports import answers, captions, provenance, recipes, tables
from gsmboard.reports.charts import trends
from gsmboard.terms import LENGTHS, column, in_a_sentence
from gsmboard.ui import controls, recipe_board, session, url
from gsmboard.ui.canvas import show

show.title("Does size, training or tuning buy robustness?")
board = session.board()

AGAINST = {
    "parameters": "Model size",
    "step": "Training step",
    "characters": "Response length",
    "tokens": "Tokens",
    "base": "Base model",
}
MEASURES = {"asp": "ASP and PDR", "tokens": "Tokens and cut-offs"}
NEEDS = {
    "parameters": "a size, which a run's submitter can set on the Runs page",
    "step": "a training step, which a run's submitter can set on the Runs page",
    "characters": "responses, which published rows do not have",
    "tokens": "a file that counts the tokens of its responses",
    "base": "a base model on the board, which a run's submitter can name on the Runs page",
}

with controls.bar():
    wanted = url.here().get("against", "parameters")
    scope = controls.scope(needs=["pairs", "base_model" if wanted == "base" else wanted])
    against = url.choice("Against", "against", AGAINST, buttons=True)
    measure = url.choice("Measure", "measure", MEASURES, buttons=True) if against in ("parameters", "step") else "asp"

everyone = board.recipes.named(scope)
rows = board.trends.rows(scope, against)
if rows.empty:
    show.end(f"No model with pairs here has {NEEDS[against]}.")
if against == "step" and not (changes := board.trends.changes(scope)).empty:
    show.answer(recipes.over_training(changes))
else:
    show.answer(answers.trend(board.trends.trend(scope, against), against))
main = board.trends.compared_by(rows)
metrics = [name for name in ((main, "pdr") if measure == "asp" else LENGTHS) if rows[name].notna().any()]
if main != "asp" and "pdr" in metrics and rows["pdr"].isna().any():
    metrics.remove("pdr")  # The few published rows that have a PDR cover other perturbations than the rest.
if not metrics:
    show.end("No file of these models counts its tokens, or says why its responses ended.")
has_replicates = bool((rows["replicates"] > 1).any())

sentences = []
if measure == "asp":
    lower = " and lower PDR are" if "pdr" in metrics else " is"
    sentences.append(f"Higher {in_a_sentence(main)}{lower} better.")
if against == "base":
    sentences.append("Each line runs from a base model to a model tuned from it.")
elif trends.has_lines(rows):
    sentences.append("A line is one family or recipe." if has_replicates else "A line is one family.")
if not has_replicates:
    sentences.append(captions.intervals(rows, *metrics, drawn_as="Whiskers"))
if has_replicates and against == "step":
    sentences.append("It averages the same replicates at every step, and its band is their standard deviation.")
if has_replicates:
    sentences.append("A recipe's figure is its mean, with a 95% interval that allows for training seeds and questions.")
if against == "step" and not rows["is_joined"].all():
    sentences.append("A step that lacks one of its line's replicates stands apart.")
if "tokens" in (measure, against):
    sentences.append(provenance.picked_lengths(scope))
if len(rows) < len(everyone):
    sentences.append(f"{len(rows)} of {len(everyone)} models are shown; the others lack {NEEDS[against]}.")
st.caption(captions.joined(*sentences))

leads = {row["run_id"]: recipe_board.lead(row) for row in tables.records(rows[["run_id", "run_ids", "model"]])}
for cell, metric in zip(st.columns(2, gap="medium"), metrics, strict=False):
    with cell:
        alt = f"{column(metric).header} against {AGAINST[against]}"
        show.chart(trends.against(rows, against, metric), metric, alt, leads.get)
facts = [main, f"base_{main}", "pdr", "base_pdr", "base_model"] if against == "base" else ["family", against, *metrics]
if has_replicates:
    facts += ["replicates", f"{metrics[0]}_sd"]
show.table(rows, ["name", *facts, "pairs", "prompt", "source"], "trends", "The models shown", recipe_board.lead)
show.reasons(rows)
recipe_board.notes(rows)
show.flaws(rows)
