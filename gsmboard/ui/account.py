"""Signing in, and what a run's submitter or an owner can do with it."""

import streamlit as st

from gsmboard import formatting, terms
from gsmboard.errors import GsmboardError
from gsmboard.pipeline.labels import parse_labels
from gsmboard.server.access import LOCAL, TOKEN_HOLDER, Identity
from gsmboard.store.run import Run
from gsmboard.store.runs import KINDS
from gsmboard.ui import controls, session, url
from gsmboard.ui.canvas import show


def sign_in(purpose: str) -> Identity | None:
    """Who the visitor is. A visitor who has not signed in is offered this board's ways to do so."""
    policy, who = session.service().policy, session.identity()
    if who is LOCAL:
        return who
    if who is not None:
        with st.container(horizontal=True, vertical_alignment="center"):
            role = " (an owner)" if who.owner and who is not TOKEN_HOLDER else ""
            st.text(f"Signed in as {who.name}{role}.")
            st.button("Sign out", type="tertiary", on_click=session.sign_out)
        return who
    if not policy.takes_submissions:
        show.notice("Publishing is off on this board: its owner has set up neither sign-in nor a token. Previews work.")
        return None
    with controls.bar():
        if policy.oauth and session.is_framed() and policy.url:
            # Sign-in does not reach into a Space's frame, and neither does the frame's cookie reach out.
            preview = session.preview()
            ticket = preview.ticket if preview else ""
            st.link_button(f"Open the board in its own tab to {purpose}", f"{policy.url}/submit?resume={ticket}")
        elif policy.oauth and st.button(f"Sign in with Hugging Face to {purpose}"):
            st.login()
        if policy.owner_token:
            _token_box()
    return None


def _token_box() -> None:
    # Each sign-in gets a new box, so that the typed token does not sign this tab in again after a sign-out.
    boxes_used = st.session_state.get("token_boxes_used", 0)
    if typed := st.text_input("Owner's token", type="password", key=f"owner token {boxes_used}", width=260):
        if session.sign_in_with_token(typed):
            st.session_state["token_boxes_used"] = boxes_used + 1
            st.rerun()
        show.problem("That is not the owner's token.")


def manage(run: Run | None) -> None:
    """Labels, the verified mark and removal for this run, and undoing the visitor's removals."""
    if run is None and session.is_local() and not session.service().removed_runs(LOCAL):
        return
    st.header("Manage")
    who = sign_in("manage your runs")
    if who is None:
        return
    _show_last_outcome()
    if run is not None and not (run.preview or run.shipped or run.record.removed):
        if who.may_edit(run.record):
            _editor(run, who)
        else:
            st.caption("Only this run's submitter or an owner can label or remove it.")
    for removed in session.service().removed_runs(who):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"Removed: {removed.name} ({removed.id})")
            if st.button("Undo", key=f"undo {removed.id}"):
                _apply(removed, who, f"Brought back {removed.name}.", {}, removed=False)
            earlier = session.service().earlier_state(removed)
            if earlier and st.button("Bring back as before it was completed", key=f"earlier {removed.id}"):
                _apply(
                    earlier, who, f"Brought back {earlier.name}, as it was before it was completed.", {}, removed=False
                )


def _show_last_outcome() -> None:
    if "edit_outcome" not in st.session_state:
        return
    address, done, error = st.session_state["edit_outcome"]
    if address != str(url.here()):
        return
    if error:
        show.problem("Nothing was changed.", error)
    else:
        show.notice(done)


def _editor(run: Run, who: Identity) -> None:
    record = run.record
    with st.form(f"labels {run.id}"):
        with controls.bar():
            size = formatting.size(record.parameters) if record.parameters else None
            fields = {
                "label": record.label,
                "family": record.family,
                "base_model": record.base_model,
                "replicate": record.replicate,
                "date": record.date,
            }
            texts = {
                name: st.text_input(terms.title(name), "" if value is None else str(value), width=170) or ""
                for name, value in (fields | {"parameters": size, "step": record.step}).items()
            }
            kinds = ["", *KINDS]
            texts["kind"] = st.selectbox("Kind", kinds, kinds.index(record.kind or ""), width=150)
        marks = {"verified": st.checkbox("Verified", record.verified)} if who.owner else {}
        if st.form_submit_button("Save"):
            if texts["parameters"] == size:
                del texts["parameters"]  # Only what the visitor typed is read: the size shown is rounded.
            _apply(run, who, "Saved.", texts, **marks)
    about = "It leaves the board, and you can undo that here. Its files are kept."
    if st.button("Remove this run", key=f"remove {run.id}", help=about):
        _apply(run, who, f"Removed {run.name}.", {}, removed=True)


def _apply(run: Run, who: Identity, done: str, labels: dict[str, str], **changes: object) -> None:
    """The outcome is kept for this address, since any change to the store draws the page again."""
    state, here, service = st.session_state, str(url.here()), session.service()
    # The outcome is stored first, as a second click may stop the script right after the edit.
    state["edit_outcome"] = here, done, None
    try:
        service.edit(run, who, **parse_labels(labels), **changes)
    except GsmboardError as error:
        state["edit_outcome"] = here, done, str(error)
    st.rerun()
