"""One model under each prompt technique."""

from itertools import cycle

import streamlit as st

from gsmboard.board import prompts
from gsmboard.charts import breakdowns, style
from gsmboard.ui import controls, items, session, show, url
from gsmboard.wording import prompt_name

st.title("Does another prompt make a model more robust?")

with controls.bar():
    scope = controls.scope(everywhere=True)
    everything = prompts.accuracies(session.board(), scope)
    sizes = everything.groupby("subject", sort=False)["run_id"].nunique()
    subjects = list(sizes.sort_values(ascending=False, kind="stable").index)
    subject = url.choice("Model", "model", subjects, pinned=True, width=320) if subjects else None
    views = {"accuracy": "Accuracy", "delta": "Difference from CoT"}
    view = url.choice("Show", "show", list(views), views.__getitem__, buttons=True)

if subject is None:
    st.info("No run here has perturbed questions. Add one model's runs under two prompts on the Submit page.")
    st.stop()

rows = everything[everything["subject"] == subject]
known = [prompt_name(name) for name in ("cot", "pot", "ltm", "complex", "comp")]
colours = dict(zip(dict.fromkeys([*known, *rows["prompt"].map(prompt_name)]), cycle(style.SERIES), strict=False))
published = (rows["source"] == "published").all()
if view == "delta":
    rows = prompts.against_baseline(session.board(), scope, rows)

if rows.empty:
    st.info("A difference needs this model's run with the prompt `cot`, and one with another prompt on the same items.")
else:
    if published:
        st.caption(
            "The paper's figures, from small subsets that may differ between prompts: a few points may be chance."
        )
    elif view == "delta":
        st.caption("Accuracy minus CoT's on the pairs that both runs answered, with 95% intervals.")
    else:
        st.caption("Lines are 95% intervals." + " This model has one prompt so far." * int(sizes[subject] == 1))
    rows = rows.assign(name=rows["prompt"].map(prompt_name))
    order = {name: at for at, name in enumerate(colours)}
    ordered = rows.sort_values("name", key=lambda names: names.map(order), kind="stable")
    chart = breakdowns.grouped_bars(ordered, view, colours)
    if clicked := show.figure(chart, "prompts", f"{views[view]} by prompt and perturbation", selectable=True):
        items.open_questions(clicked[0], perturbation=clicked[1])
    shown = ["model", "perturbation", "prompt", view, *(["p_value"] if view == "delta" and not published else [])]
    items.leading_table(rows, shown, "prompts table", part="perturbation", most_rows=10)

st.header("All models and prompts: accuracy in percent")
names = everything["model"] + " · " + everything["prompt"].map(prompt_name)
grid = everything.assign(name=names.where(everything["block"] != "partial", names + " (partial)"))
grid = grid[grid["perturbation"] != "all"].sort_values(["block", "subject"], kind="stable")
show.figure(
    breakdowns.heat_map(controls.one_page(grid), "perturbation", "accuracy"),
    "heat",
    "Accuracy of every model and prompt",
)
if (everything["source"] == "published").any():
    show.published_notes("prompts")
