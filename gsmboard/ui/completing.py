"""What a run lacks to have its pairs, as a file to fill in, and the way to give that file back."""

import json

import streamlit as st

from gsmboard.board.missing import Missing
from gsmboard.formats import Upload
from gsmboard.pipeline.read import Options
from gsmboard.pipeline.report import Report
from gsmboard.scope import Scope
from gsmboard.server.previews import Request
from gsmboard.store.run import Run
from gsmboard.ui import controls, session, uploading, url
from gsmboard.ui.canvas import show
from gsmboard.wording import counted


def offer(run: Run) -> None:
    """For a page about one run. The filled file is uploaded on the Submit page."""
    missing = session.board().missing_questions(run)
    if missing is None:
        return
    link = {"Complete this run": url.here().to("submit", run=run.id)}
    show.notice(_sentence(run, missing), link if _may_complete(run) else None)
    _download(run, missing)


def offer_for_report(report: Report, visitor: Scope) -> None:
    """For a previewed run. There is nothing to offer if a completed run already supersedes it."""
    run = next((run for run in session.board().runs(visitor) if run.id == report.run_id), None)
    if run is None:
        return
    if missing := session.board().missing_questions(run):
        _offer_with_upload(run, missing)
    elif report.next_step:
        show.notice(
            "Pairs need both seeds and variants. Add this run now, and later upload the rest here under “Complete "
            "the run”."
        )


def _offer_with_upload(run: Run, missing: Missing) -> None:
    show.notice(_sentence(run, missing))
    _download(run, missing)
    if not _may_complete(run):
        return
    files = uploading.uploader("The filled file, which completes this run", f"filled {run.id}")
    if files:
        # A benchmark that the user named still holds, unless the missing questions are of another.
        named = run.record.named_benchmark if run.record.named_benchmark == missing.benchmark else None
        uploads = [Upload(file.name, file.getvalue()) for file in files]
        uploading.start_over(uploads, Request(Options(benchmark=named), run.id))


def linked_run() -> None:
    """The stored run that the Submit page's address names. A previewed run has its offer in its report."""
    wanted = url.here().get("run")
    run = session.board().successor(wanted, controls.visitor_scope()) if wanted else None
    if run is None or run.record.removed:
        return
    preview = session.preview()
    previewed = [report.run_id for report in preview.reports] if preview else []
    if run.id not in previewed and (missing := session.board().missing_questions(run)):
        _offer_with_upload(run, missing)


def _may_complete(run: Run) -> bool:
    who = session.identity()
    return run.preview or bool(who and who.may_edit(run.record))


def _sentence(run: Run, missing: Missing) -> str:
    lack = f"{run.name} lacks {counted(missing.count, missing.kind)}"
    if missing.kind == "seed":
        sentences = [f"{lack}. A variant counts in PDR and ASP only together with its seed."]
    else:
        sentences = [f"{lack} of its seeds in {missing.benchmark}. PDR and ASP need those too."]
    if missing.rows is None:
        sentences.append("This board keeps the questions private, so ask its owner for them.")
    else:
        fields = "response" if missing.benchmark else "response and gold"
        sentences.append(f"Download the questions, ask them in the same way, and fill in each {fields}.")
    if not _may_complete(run):
        sentences.append("Only its submitter or an owner can complete the run, after signing in on the Runs page.")
    return " ".join(sentences)


def _download(run: Run, missing: Missing) -> None:
    rows = missing.rows
    if rows is None:
        return
    st.download_button(
        f"The {counted(missing.count, f'missing {missing.kind}')} to fill in",
        lambda: "".join(json.dumps(row) + "\n" for row in rows()),
        f"missing-{missing.kind}s-{run.id}.jsonl",
        key=f"missing {run.id}",
        on_click="ignore",
        icon=":material/download:",
    )
