"""The Submit page's form. This tab's preview is always its files, graded with the choices on the screen."""

from typing import NoReturn

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from gsmboard.benchmarks.registry import BUILT_IN
from gsmboard.errors import GsmboardError
from gsmboard.formats import Upload
from gsmboard.formats.errors import FieldsError
from gsmboard.pipeline.asking import NeedsChoiceError
from gsmboard.pipeline.read import Options
from gsmboard.pipeline.report import Prepared
from gsmboard.scope import Scope
from gsmboard.server.previews import Preview, Request
from gsmboard.ui import choice_cards, controls, role_picker, session, widget_keys
from gsmboard.ui.canvas import show

_AUTOMATIC = "Choose for me"


def _round() -> int:
    """It is in the widgets' keys, so that a new round empties them."""
    return int(st.session_state.setdefault("upload_round", 0))


def uploader(label: str, name: str) -> list[UploadedFile]:
    limit = None if session.is_local() else max(session.service().policy.upload_bytes // 2**20, 1)
    return st.file_uploader(label, accept_multiple_files=True, key=f"{name} {_round()}", max_upload_size=limit)


def start_over(uploads: list[Upload], request: Request) -> NoReturn:
    """Make these files this tab's upload, and draw the form again from their request."""
    _grade_new_files(uploads, request)
    st.session_state["upload_round"] = _round() + 1
    st.rerun()


def form() -> Preview | None:
    """Draws the controls, and gives the preview of what they show. None if there is no upload, or a bad setting."""
    state = st.session_state
    held = session.preview()
    files = uploader("Results JSONL, or a harness's output. Seeds and variants may be in separate files.", "upload")
    request = _choices(held, _round())
    file_ids = [file.file_id for file in files]
    # Both containers are always there, so that the picker keeps its place, and with it the keyboard's focus.
    grading, above_picker = st.container(), st.container()
    mistake = None
    if files and state.get("upload_files") != file_ids:
        with grading:
            _grade_new_files([Upload(file.name, file.getvalue()) for file in files], request)
        state["upload_files"] = file_ids
    elif held:
        with grading:
            mistake = _follow_controls(held, request)
    elif files:
        state["upload_round"] += 1
        state["upload_outcome"] = "This upload is gone: it expired, or was added or discarded in another tab."
        st.rerun()
    held = session.preview()
    if held is None:
        return None
    with above_picker:
        if not files:
            st.text(f"Your upload: {', '.join(held.file_names)}. Another upload replaces it.")
        if held.problem:
            show.problem("This upload cannot be used. Nothing was stored.", held.problem)
        choice_cards.question(held)
    role_picker.picker(held)
    if mistake:
        show.problem("These settings cannot be used. Correct them to see the preview.", mistake)
        return None
    return held


def _follow_controls(held: Preview, request: Request) -> str | None:
    """Grades the files again if a control has changed. Gives the mistake in a map that is ill formed."""
    try:
        request = request.with_map(role_picker.wanted_map(held))
    except GsmboardError as error:
        return str(error)
    if request != held.request:
        # Streamlit empties the uploader on a change of page, and on signing in. The preview keeps the files.
        _grade(held.uploads(), request, held, held.base)
    st.session_state.pop("waiting_map", None)
    return None


def _unfinished_runs(preview: Preview | None) -> dict[str, str]:
    """The runs that an upload may complete, with their words."""
    who, chosen = session.identity(), preview.request.into if preview else None
    found = {}
    for run in session.board().runs():
        is_incomplete = run.record.coverage != 1 or run.record.benchmark == "gsm8k"
        is_allowed = run.id == chosen or (who and who.may_edit(run.record))
        if is_incomplete and is_allowed and not run.shipped:
            found[run.id] = f"{run.name} ({run.id})"
    if preview and preview.base:
        found = {each.run_id: f"{each.model} (your earlier upload)" for each in preview.base.reports} | found
    return found


def _choices(preview: Preview | None, round_: int) -> Request:
    """Streamlit forgets a widget that leaves the screen, so each widget starts from the preview's request."""
    held = preview.request if preview else Request()
    board, options, unfinished = session.board(), held.options, _unfinished_runs(preview)
    starts = {
        "model": options.model or "",
        "prompt": options.prompt or "",
        "benchmark": options.benchmark or _AUTOMATIC,
        "into": held.into if held.into in unfinished else None,
    }
    for name, start in starts.items():
        st.session_state.setdefault(f"{name} {round_}", start)
    with controls.bar():
        model = st.text_input("Model", placeholder="From the file", key=f"model {round_}", width=240)
        prompt = st.text_input("Prompt", placeholder="cot, pot, ltm, complex", key=f"prompt {round_}", width=200)
        names = [_AUTOMATIC, *dict.fromkeys([*BUILT_IN, *board.benchmarks()])]
        benchmark = st.selectbox("Benchmark", names, key=f"benchmark {round_}", width=200)
        into = st.selectbox(
            "Complete the run",
            list(unfinished),
            index=None,
            format_func=unfinished.__getitem__,
            placeholder="None: this is a new run",
            key=f"into {round_}",
            width=320,
        )
    named = Options(model.strip() or None, prompt.strip() or None, None if benchmark == _AUTOMATIC else benchmark)
    return Request(named, into)


def _grade_new_files(uploads: list[Upload], request: Request) -> None:
    widget_keys.renew_all()
    st.session_state.pop("waiting_map", None)
    held = session.preview()
    _grade(uploads, request, None, held.holder_of(request.into) if held else None)


def _grade(uploads: list[Upload], request: Request, earlier: Preview | None, base: Preview | None) -> None:
    """Makes this tab's preview. It keeps the `earlier` preview's question, and its fields if no others are found.

    Where the files complete a run of the `base`, the base's other runs stay in the preview.
    """
    service, state, token = session.service(), st.session_state, session.token()
    fields = earlier.fields if earlier else None
    question = earlier.question if earlier else None
    bar = st.progress(0.0, "Reading")

    def advance(done: int, total: int) -> None:
        bar.progress(done / total, f"Grading: {done:,} of {total:,}")

    outcome: list[Prepared] | GsmboardError
    try:
        completed = base.holder_of(request.into) if base else None
        scope = Scope(previews=(completed.folder,) if completed else ())
        into = service.board.find(request.into, scope) if request.into else None
        who = session.identity()
        visitor = None if session.is_local() else token
        is_owner, earlier_bytes = bool(who and who.owner), completed.upload_bytes if completed else 0
        outcome = service.prepare(uploads, request.options, into, visitor, advance, is_owner, earlier_bytes)
        doubted = [item for item in outcome if item.report.doubts]
        fields = (doubted or outcome)[0].report.fields
        if completed:
            outcome += [item for item in completed.prepared() if item.report.run_id != request.into]
    except (FieldsError, NeedsChoiceError) as error:
        outcome, fields = error, error.fields or fields
    except GsmboardError as error:
        outcome = error
    # Only this tab's own preview is dropped. A preview that this tab started from belongs to another tab.
    replaced = state.get("own_preview")
    preview = service.previews.put(token, uploads, request, outcome, fields, question, base)
    try:
        state["preview"] = preview.id
    except BaseException:  # A later change has stopped this script. Its preview must not push out the one in use.
        service.previews.drop(preview.id)
        raise
    state["own_preview"] = preview.id
    if replaced:
        service.previews.drop(replaced)
    state["store_state"] = session.state()
    state.pop("upload_outcome", None)
    bar.empty()
