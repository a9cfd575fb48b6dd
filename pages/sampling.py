"""More samples, and the steps behind a right answer."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from gsmboard.reports import answers, captions, empty_views
from gsmboard.reports.charts import sampling as charts
from gsmboard.scope import DECODINGS
from gsmboard.terms import FEWEST_SOLVED_SEEDS, TOO_FEW_SOLVED, column, title
from gsmboard.ui import controls, session, url
from gsmboard.ui.canvas import show

show.title("Does sampling more buy robustness?")
board = session.board()

with controls.bar():
    scope = controls.scope(everywhere=True)
    # The runs are listed under `mean`, so that a run stays on offer when it cannot support the chosen rule.
    runs = controls.graded_runs(replace(scope, decoding="mean"))
    sampled = runs[runs["samples"] > 1]
    preferred = runs if sampled.empty else board.opening.most_telling(sampled, scope)
    choice = controls.RunChoice(runs, controls.newest(preferred, scope))
run_id = choice.id(scope) if len(runs) or url.here().get("run") else None
leads = show.leads(scope)

if run_id is None or run_id not in set(sampled["run_id"]):
    show.answer("That cannot be told yet: it takes a run with several samples a question.")
else:
    curves = board.sampling(run_id, scope)
    show.answer(answers.sampling_gain(board.samples.gains(run_id, scope)))
    caption = captions.joined(
        "Each point uses the first samples of every question. pass@k counts a question as solved if any of them is "
        "right: no rule can be more accurate.",
        captions.intervals(curves, "accuracy", "pdr", "asp"),
    )
    lacking = [title(rule) for rule in DECODINGS if rule not in set(curves["decoding"])]
    if lacking:
        caption += f" Not shown, for lack of responses or of suitable rewards: {', '.join(lacking)}."
    st.caption(caption)
    if order := board.samples.sorted_by(run_id, scope):
        show.notice(
            f"This run's samples seem to be sorted by {order}, so the first ones are no fair draw. Only the "
            "points that use all samples are shown."
        )
        curves = curves[(curves["samples"] == curves["samples"].max()) & (curves["decoding"] != "first")]
    metrics = [name for name in ("accuracy", "pdr", "asp") if curves[name].notna().any()]
    for cell, metric in zip(st.columns(len(metrics), gap="medium"), metrics, strict=True):
        with cell:
            alt = f"{column(metric).header} against the number of samples"
            show.chart(charts.curves(curves, metric), metric, alt, partial(leads.sampling_point, run_id))
    if (curves["solved_seeds"] < FEWEST_SOLVED_SEEDS).any():
        st.caption(f"Some points have {TOO_FEW_SOLVED} for their PDR to mean much.")
    with st.expander("These figures as a table"):
        show.table(curves, ["decoding", "samples", *metrics], "sampling", "Each rule by number of samples")
    ways = board.rewards.against_majority(run_id, scope)
    if len(ways) > 2:  # The first two ways need no reward model.
        st.header("Does a reward model beat a plain vote?")
        st.caption(
            "Majority voting needs no reward model, and nor does the policy's own log-probability: `gsmboard score` "
            "adds that when it is given the policy. Each p is Holm-corrected."
        )
        shown = ["way", "accuracy", "over_majority", "p_value", "chance"]
        show.table(ways, shown, "ways", "Each way of choosing, against majority voting")

st.header("Is a right answer reached by right steps?")
st.caption(
    "Trace error is the share of right answers that have a wrong step, by a file's `first_error_step` labels or by "
    "exact ones. The reference is Table 1 of Uesato et al. 2022 (arXiv:2211.14275), on GSM8K. It is second-hand: taken "
    "from a reader's notes, not from the paper, with the ranges as they were given there."
)
labelled = controls.graded_runs(scope).dropna(subset="trace_error")
reference = board.rewards.trace_error_reference()
groups = charts.error_groups(labelled, reference)
show.chart(charts.errors(groups), "errors", "Final-answer error against trace error")
if labelled.empty and runs["trace_error"].notna().any():
    lack = "The runs with step labels have no trace error under this scoring."
    show.notice(" ".join([lack, *empty_views.why_runs_lack_figures(board, scope)]))
elif labelled.empty:
    show.notice("No run here has step labels. Without them, the Questions page still marks arithmetic slips.")
else:
    shown = ["name", "final_answer_error", "trace_error", "right_and_labelled", "label_kind", "benchmark"]
    labelled = board.rewards.with_label_kinds(labelled, scope)
    show.table(
        labelled, shown, "trace-errors", "Trace error", lambda row: leads.items(row["run_id"], verdict="wrong_step")
    )
with st.expander("The second-hand reference as a table"):
    # Its ranges are not ours, so they are not shown as 95% intervals.
    ranges = reference.rename(columns={"trace_error_low": "range_from", "trace_error_high": "range_to"})
    shown = ["approach", "final_answer_error", "trace_error", "range_from", "range_to"]
    show.table(ranges, shown, "reference", "Table 1 of Uesato et al., second-hand")

st.header("Do the reward models agree with the labels?")
agreement = board.agreement(run_id, scope) if run_id else pd.DataFrame()
if run_id is None or agreement.empty:
    show.notice(
        "This needs a run with rewards from an outcome model (ORM), or step rewards from a process model (PRM). "
        "`gsmboard score` adds them."
    )
else:
    st.caption("Choosing among samples rests on the AUC within a question. Pooled, it mostly tells easy from hard.")
    shown = ["reward_model", "against", "auc_within", "questions", "auc", "agreement", "labelled"]
    show.table(agreement, shown, "agreement", "Agreement with the labels")
    errors = board.rewards.selective_errors(run_id, scope)
    if not errors.empty:
        st.caption(
            "Each question's best sample by the reward model, as the questions where that scores lowest are skipped."
        )
        show.chart(charts.selective(errors), "selective", "Error against the share of questions skipped")
