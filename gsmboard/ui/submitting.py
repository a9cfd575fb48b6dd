"""The parts of the Submit page."""

import json
from dataclasses import replace

import streamlit as st

from gsmboard import wording
from gsmboard.benchmarks import BUILT_IN
from gsmboard.errors import GsmboardError
from gsmboard.examples import example_file
from gsmboard.formats import Upload
from gsmboard.previews import Preview
from gsmboard.scope import Scope
from gsmboard.submission import Options, Report, commit, prepare
from gsmboard.ui import controls, session, show, url

_AUTOMATIC = "Choose for me"


def upload_form() -> None:
    """Grade the uploaded files into this visitor's preview, whenever they or the options change."""
    service, state = session.service(), st.session_state
    catalog, round_ = service.board.catalog, state.setdefault("upload_round", 0)
    files = st.file_uploader(
        "Results JSONL, or a harness's output. Seeds and variants may be in separate files.",
        accept_multiple_files=True,
        key=f"upload {round_}",
    )
    with st.expander("Name the model, choose the benchmark, or complete a run"), controls.bar():
        model = st.text_input("Model", placeholder="From the file", key=f"model {round_}", width=240)
        prompt = st.text_input("Prompt", placeholder="cot, pot, ltm, complex", key=f"prompt {round_}", width=200)
        names = [_AUTOMATIC, *dict.fromkeys([*BUILT_IN, *catalog.shelf.held()])]
        benchmark = st.selectbox("Benchmark", names, key=f"benchmark {round_}", width=200)
        partial = {run.id: run for run in catalog.runs() if run.record.coverage != 1 or run.record.benchmark == "gsm8k"}
        into = st.selectbox(
            "Complete the run",
            list(partial),
            index=None,
            format_func=lambda run_id: f"{partial[run_id].name} ({run_id})",
            placeholder="None: this is a new run",
            key=f"into {round_}",
            width=320,
        )
        columns = {
            role: name
            for role in ("question", "response", "gold")
            if (
                name := st.text_input(
                    f"Column of the {role}", placeholder="From the content", key=f"{role} {round_}", width=200
                ).strip()
            )
        }
    if not files:
        return
    options = Options(
        model.strip() or None, prompt.strip() or None, None if benchmark == _AUTOMATIC else benchmark, columns
    )
    request = ([file.file_id for file in files], options, into)
    if state.get("upload_request") != request:
        bar = st.progress(0.0, "Reading")
        state["upload_problem"] = None
        try:
            uploads = [Upload(file.name, file.getvalue()) for file in files]
            completed = partial[into] if into else None
            prepared = prepare(uploads, catalog, options, completed, lambda done, total: _advance(bar, done, total))
            service.previews.put(session.token(), prepared)
        except GsmboardError as error:
            service.previews.drop(session.token())
            state["upload_problem"] = str(error)
        state["upload_request"] = request
        bar.empty()
    if state["upload_problem"]:
        show.problem("This upload cannot be used. Nothing was stored.", state["upload_problem"])


def _advance(bar: "st.delta_generator.DeltaGenerator", done: int, total: int) -> None:
    bar.progress(done / total, f"Grading: {done:,} of {total:,} responses")


def report(found: Report, visitor: Scope) -> None:
    figures = ["asp", "pdr", "seed_accuracy", "variant_accuracy", "pairs"] if found.pairs else ["accuracy", "items"]
    with st.container(border=True):
        show.heading(found.model, f"prompt {wording.prompt_name(found.prompt)} · {found.source} · run {found.run_id}")
        with st.container(horizontal=True):
            for name in figures:
                show.metric(found.metrics, name)
        st.text(_place(found, visitor))
        if found.warnings:
            show.problem("Check this before you add the run.", *found.warnings, grave=False)
        show.facts(found.lines())
        if found.by_perturbation:
            rows = show.frame_of(found.by_perturbation)
            shown = ["perturbation", *figures]
            show.table(rows, shown, f"preview {found.run_id}")
        if found.next_step:
            st.code(found.next_step, language=None, wrap_lines=True)
            st.caption("Or add this run now, and upload the rest here later under “Complete the run”.")


def _place(found: Report, visitor: Scope) -> str:
    rows = session.board().table(replace(visitor, benchmark=controls.benchmark_choice(found.benchmark)))
    metric = "asp" if found.pairs else "accuracy"
    peers = rows[(rows["block"] == found.metrics["block"]) & (rows["run_id"] != found.run_id)].dropna(subset=metric)
    place = f"{1 + int((peers[metric] > found.metrics[metric]).sum())} of {len(peers) + 1}"
    by = wording.column(metric).header
    if found.metrics["block"] == "full":
        return f"Its place by {by} is {place} among full runs."
    return f"It is a partial run, so it stands below the full ones; its place by {by} is {place} among partial runs."


def decision(preview: Preview) -> None:
    service = session.service()
    with controls.bar():
        add, discard = st.button("Add to the board", type="primary"), st.button("Discard")
    if add:
        try:
            commit(preview.prepared(), service.board.catalog.store)
        except GsmboardError as error:
            show.problem("The run was not added. Your preview is kept.", str(error))
            return
        st.session_state["upload_outcome"] = preview.reports
    if add or discard:
        service.previews.drop(session.token())
        st.session_state["upload_round"] += 1
        st.rerun()


def outcome() -> None:
    """What the last click on Add did, until the next upload."""
    reports: list[Report] = st.session_state.get("upload_outcome", [])
    if session.preview() or st.session_state.get(f"upload {st.session_state.get('upload_round')}"):
        st.session_state.pop("upload_outcome", None)
    elif reports:
        unchanged = all(found.status == "unchanged" for found in reports)
        st.success("This was already on the board." if unchanged else "Added to the board.")
        st.text("\n".join(f"{found.model}: run {found.run_id}" for found in reports))
        url.link("leaderboard", "See the leaderboard", benchmark=controls.benchmark_choice(reports[0].benchmark))


def starters() -> None:
    st.header("No file yet?")
    st.markdown(
        "A results JSONL has one object a line, with `question` and `response`. Start from the example, or fill in "
        "`response` in a benchmark's questions."
    )
    shelf = session.board().catalog.shelf
    held = shelf.held()
    with controls.bar():
        st.download_button(
            "Example file", example_file(), "example.jsonl", icon=":material/download:", on_click="ignore"
        )
        name = st.selectbox("Questions of", list(dict.fromkeys([*held, *BUILT_IN])), width=200)
        if name in held:
            st.download_button(
                "Questions to fill in",
                lambda: "".join(json.dumps(row) + "\n" for row in shelf.load(name).questions()),
                f"{name}-questions.jsonl",
                icon=":material/download:",
                on_click="ignore",
            )
            return
        fetch = st.button("Fetch them from the Hub")
    if fetch:
        try:
            with st.spinner("Downloading"):
                shelf.load(name)
        except GsmboardError as error:
            show.problem("The benchmark could not be fetched.", str(error))
        else:
            st.rerun()
