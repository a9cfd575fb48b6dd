"""Accuracy by skill, answer type, and number of terms or digits."""

from functools import partial

import pandas as pd
import streamlit as st

from gsmboard.reports import answers, empty_views
from gsmboard.reports.charts import breakdowns
from gsmboard.ui import controls, session, url
from gsmboard.ui.canvas import show
from gsmboard.wording import counted

show.title("Which numerical skills does a model have?")
board = session.board()

HEADINGS = {
    "skill": "Accuracy by numeric skill",
    "answer_type": "Exact match and F1 by answer type",
    "terms": "Accuracy by number of terms",
    "digits": "Accuracy by number of digits",
}
FILLERS = {
    "skill": "a set from `gsmboard generate numeric`",
    "answer_type": "DROP, or a set from `gsmboard generate passages`",
    "terms": "SVAMP, MAWPS or generated stories",
    "digits": "a set from `gsmboard generate numeric`",
}
NO_FAMILY = "(none)"
NOTES = {
    "GenBERT": "ND is pre-training on numeric exercises, and TD on passages. -LM is without masked language modelling, "
    "-DT without digit tokens, and -RS without random shift. +DROP is fine-tuning on DROP, and plain GenBERT has "
    "untrained heads. GenBERT-small is the preset for two cores. To add any that are missing, run: gsmboard fetch "
    "examples. These are small models, pre-trained on easy questions only. For reference, with BERT-base, "
    "Geva et al. 2020 (arXiv:2004.04487) report a DROP F1 of 49.3 without pre-training, and 72.3 with ND and TD."
}


def _family_side_by_side(family: str, variants: pd.DataFrame) -> None:
    show.answer(answers.family_leaders(variants))
    show.heading(f"The {family} family, side by side", "accuracy, with 95% intervals")
    chart = breakdowns.grouped_bars(variants, "benchmark", "accuracy", skills.series("family", family), "series")
    show.chart(chart, "variants", "The family's accuracy on each benchmark", lambda run_id, _: leads.items(run_id))
    if family in NOTES:
        show.caption(NOTES[family])
    with st.expander("These figures as a table, with ASP and PDR where a benchmark has pairs"):
        shown = ["name", "benchmark", "accuracy", "seed_accuracy", "asp", "pdr", "items"]
        show.table(variants, shown, "variants", "The family side by side", show.address.report)


def _which_runs_are_shown() -> str:
    at_first = "one family and the best three" if family else "the best three"
    caption = (
        f"{len(chosen)} of the {counted(len(with_skills), 'run')} with skill figures are shown: at first, "
        f"{at_first} of each benchmark. Choose others under Models."
    )
    if 0 < len(skills.own_runs) < len(skills.runs):
        caption += " At first, the examples are left out."
    if chosen["doubts"].notna().any():
        caption += " A bar marked ‡ has a doubt, which its run's report names."
    if len(runs) > len(with_skills):
        caption += f" {len(runs) - len(with_skills)} more are on benchmarks that name no skills."
    return caption


def _facet(facet: str, rows: pd.DataFrame) -> None:
    heading = HEADINGS[facet]
    st.header(heading)
    metrics = {"accuracy": "accuracy, with 95% intervals"}
    if facet == "answer_type":
        metrics = {"accuracy": "exact match, with 95% intervals", "f1": "F1"}
    # Benchmarks differ in difficulty, so each has a chart of its own.
    panels = [(benchmark, metric) for benchmark in sorted(set(rows["benchmark"])) for metric in metrics]
    cells = [cell for _ in range(0, len(panels), 2) for cell in st.columns(2, gap="medium")]
    for cell, (benchmark, metric) in zip(cells, panels, strict=False):
        with cell:
            show.heading(benchmark, metrics[metric])
            own = rows[rows["benchmark"] == benchmark]
            chart = breakdowns.grouped_bars(own, "value", metric, skills.series("benchmark", benchmark), "series")
            show.chart(chart, f"{facet} {benchmark} {metric}", heading, partial(leads.skill, facet))
    with st.expander("These figures as a table"):
        show.table(rows, ["name", "prompt", "benchmark", "value", *metrics, "items"], facet, heading)


with controls.bar():
    scope = controls.scope(everywhere=True)
    runs = controls.graded_runs(scope)
    skills = board.skill_tables.of(scope)
    with_skills = skills.with_figures(runs)
    families = skills.comparable_families()
    options = {name: name for name in families}
    if not skills.own_runs.empty and not skills.own_runs["family"].isin(families).any():
        options = {NO_FAMILY: "No family", **options}  # A family of examples must not stand above the user's runs.
    family = url.choice("Side by side", "variants", options, clears=("models",)) if families else None
    if family == NO_FAMILY:
        family = None
    chosen = controls.chosen_runs(with_skills, skills.first_choice(with_skills, family))

if unscored := empty_views.why_runs_lack_figures(board, scope):
    show.notice(" ".join(unscored))
leads = show.leads(scope)
of_chosen = skills.only(chosen)
variants = of_chosen.of_family(family)
if family and not variants.empty:
    _family_side_by_side(family, variants)
if not with_skills.empty:
    st.caption(_which_runs_are_shown())
by_facet = of_chosen.by_facet()
for facet in HEADINGS:
    if facet in by_facet:
        _facet(facet, by_facet[facet])
for facet, heading in HEADINGS.items():
    if facet not in by_facet:
        st.header(heading)
        where = " under this scoring" if unscored else ""
        st.caption(f"No chosen run has this{where}. It comes with a run on {FILLERS[facet]}.")
