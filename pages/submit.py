"""Upload, read the report, add."""

import streamlit as st

from gsmboard.reports.pages import QUESTIONS
from gsmboard.ui import completing, controls, submitting, uploading

st.title(QUESTIONS["submit"])
st.caption(
    "Upload the prediction files that you have. You see a report and a private preview before anything is added."
)

last_outcome = st.container()
with st.container():
    completing.linked_run()
preview = uploading.form()
with last_outcome:
    submitting.outcome()
if preview:
    for report in preview.reports:
        submitting.report(report, controls.visitor_scope())
    submitting.decision(preview)
submitting.starters()
