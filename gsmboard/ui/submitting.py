"""What the Submit page says of a preview, and adding it to the board."""

from dataclasses import replace
from functools import partial

import streamlit as st

from gsmboard import terms
from gsmboard.benchmarks.registry import BUILT_IN
from gsmboard.board.selection import shown_under
from gsmboard.errors import GsmboardError, on_page
from gsmboard.pipeline.report import Report
from gsmboard.reports import answers
from gsmboard.reports.examples import example_file
from gsmboard.scope import Scope
from gsmboard.server.previews import Preview
from gsmboard.ui import account, completing, controls, session, url, widget_keys
from gsmboard.ui.canvas import show


def report(found: Report, visitor: Scope) -> None:
    board = session.board()
    figures = ["asp", "pdr", "seed_accuracy", "variant_accuracy", "pairs"] if found.pairs else ["accuracy", "items"]
    with st.container(border=True):
        step = "" if found.step is None else f" · step {found.step}"
        about = f"prompt {terms.prompt_name(found.prompt)}{step} · {found.source} · run {found.run_id}"
        show.heading(found.label or found.model, about)
        show.figures(found.metrics, figures)
        rows = board.table(replace(visitor, benchmark=shown_under(found.benchmark)))
        st.text(answers.place(found.metrics, rows))
        if found.warnings:
            show.problem("Check this before you add the run.", *found.warnings, grave=False)
        completing.offer_for_report(found, visitor)
        lines = [(label, on_page(text)) for label, text in found.lines()]
        show.facts([*lines, *found.pair_counts()])
        if found.by_perturbation:
            rows = board.leaderboard.rows_of([found.run_id], visitor, "perturbation")
            show.table(rows, ["perturbation", *figures], f"preview {found.run_id}", "By perturbation")


def decision(preview: Preview) -> None:
    """Adding the preview to the board is a step of its own. Anyone but the machine's own user must sign in for it."""
    service = session.service()
    public = service.mirror is not None or not session.is_local()
    if public and preview.reports:
        where = "on this board"
        if service.mirror:
            where += ", and in its dataset on the Hub, whose history keeps them even after a removal"
        show.notice(f"Publishing makes these files' graded questions and responses public, with your name: {where}.")
    if service.policy.on_space and service.mirror is None:
        show.notice("This Space has no results dataset, so what is added is lost when it restarts.")
    who = account.sign_in("publish") if preview.reports else None
    state, add_key = st.session_state, _add_key(preview)
    if preview.reports and state.get("pressed_add", add_key) != add_key:
        show.notice("Nothing was added, because the reading changed as you pressed. Check it, and press again.")
    with controls.bar():
        label = "Publish" if public else "Add to the board"
        note_press = partial(state.update, pressed_add=add_key)
        add = preview.reports and st.button(label, add_key, on_click=note_press, type="primary", disabled=who is None)
        discard = st.button("Discard", key=f"discard {state['upload_round']}")
    if add or discard or not preview.reports:
        state.pop("pressed_add", None)
    if add and who is not None:
        # The outcome is kept before the spinner ends, as a rerun may stop the script there.
        with st.spinner("Saving"):
            try:
                service.publish(preview.prepared(), who)
                _close(preview, preview.reports)
            except GsmboardError as error:
                state["refusal"] = preview.id, str(error)
    elif discard:
        _close(preview, [])
    if session.preview() is None:
        st.rerun()
    refused_preview, reason = state.get("refusal", (None, ""))
    if refused_preview == preview.id:
        show.problem(
            "That did not go through, and nothing was added. Your preview is kept, so you can try again.", reason
        )


def _add_key(preview: Preview) -> str:
    """A press counts only for the reading that its button was drawn beside. Only the names may have changed since."""
    request = preview.request
    roles = preview.fields.roles if preview.fields else None
    return widget_keys.key_for("add", (request.options.field_map, roles, request.options.benchmark, request.into))


def _close(preview: Preview, added: list[Report]) -> None:
    session.service().previews.drop(preview.id)
    st.session_state.update(upload_round=st.session_state["upload_round"] + 1, upload_outcome=added)


def outcome() -> None:
    """Shows what became of the last upload, until the next upload."""
    reports: list[Report] | str = st.session_state.get("upload_outcome", [])
    if isinstance(reports, str):
        show.notice(reports)
    elif reports:
        unchanged = all(found.status == "unchanged" for found in reports)
        done = "Published." if session.service().mirror else "Added to the board."
        here = url.here().changed(benchmark=shown_under(reports[0].benchmark))
        targets = {
            f"{found.model}: run {found.run_id}": url.here().to("report", run=found.run_id, benchmark=None)
            for found in reports
        }
        show.notice(
            "This was already on the board." if unchanged else done,
            targets | {"See the leaderboard": here.to("leaderboard")},
        )


def starters() -> None:
    st.header("No file yet?")
    st.markdown(
        "A results JSONL has one object a line, with `question` and `response`. Start from the example, or fill in "
        "`response` in a benchmark's questions."
    )
    service, is_local = session.service(), session.is_local()
    with_text = {name: info for name, info in session.board().benchmarks().items() if info.has_text}
    available = sorted(with_text, key=lambda name: not with_text[name].pairs)  # Only pairs show robustness.
    with controls.bar():
        download = partial(st.download_button, icon=":material/download:", on_click="ignore")
        download("Example file", example_file(), "example.jsonl")
        name = st.selectbox("Questions of", list(dict.fromkeys([*available, *BUILT_IN])), width=200)
        if name in available:
            download("Questions to fill in", partial(service.questions, name, is_local), f"{name}-questions.jsonl")
            return
        fetch = st.button("Fetch them from the Hub")
    if fetch:
        try:
            with st.spinner("Downloading"):
                service.questions(name, is_local)
        except GsmboardError as error:
            show.problem("The benchmark could not be fetched.", str(error))
        else:
            st.rerun()
