"""`--into`: new files complete a stored run."""

from gsmboard.errors import GsmboardError, Message, Remedy
from gsmboard.pipeline.align import Candidates
from gsmboard.pipeline.completion import completed, draft_of_run, in_place_of, without_borrowed_seeds
from gsmboard.pipeline.draft import Draft
from gsmboard.pipeline.grade import grade_runs
from gsmboard.pipeline.read import Options
from gsmboard.pipeline.report import Prepared
from gsmboard.scoring.scores import Scorer
from gsmboard.store.catalog import Run
from gsmboard.wording import composed


def graded_into(
    into: Run, drafts: list[Draft], options: Options, candidates: Candidates, scorer: Scorer
) -> list[Prepared]:
    """The completed run, and then a run for any responses to another benchmark's variants."""
    stored = _named(into, drafts, options)
    benchmark = next((each for each in candidates.all_on_disk() if each.name == into.record.benchmark), None)
    if benchmark:
        stored = without_borrowed_seeds(stored, [record for draft in drafts for record in draft.records], benchmark)
    runs = grade_runs(completed(stored, drafts), candidates, scorer)
    if any(run.report.run_id == into.id for run in runs):
        return runs
    runs.sort(key=lambda run: run.report.benchmark != into.record.benchmark)
    return [in_place_of(into.record, runs[0], is_stored=not into.preview), *runs[1:]]


def _named(into: Run, drafts: list[Draft], options: Options) -> Draft:
    """The stored run, under the name that the completed run will have. Prefer a stated model name to a filename."""
    old, run = into.record, draft_of_run(into.record, into.records())
    stated = {draft.model for draft in drafts if not draft.named_after_file}
    if options.model or (old.has_files_name and len(stated) == 1):
        run.model, run.named_after_file = min(stated), False
    else:
        _require_same("model", stated - {composed(into.name)}, into, old.model, drafts)
    if options.prompt or old.prompt is None:
        run.prompt = drafts[0].prompt
    else:
        _require_same("prompt", {draft.prompt for draft in drafts if draft.prompt}, into, old.prompt, drafts)
    if drafts[0].step is not None:
        run.step = old.step
    if drafts[0].replicate is not None:
        run.replicate = old.replicate
    for draft in drafts:
        # The notes on how the new files were named no longer hold.
        draft.notes = [note for table in draft.tables for note in table.notes]
    return run


def _require_same(what: str, stated: set[str], into: Run, stored: str, drafts: list[Draft]) -> None:
    if others := stated - {composed(stored)}:
        cause = f"{drafts[0].names}: the {what} is {min(others)!r}, and run {into.id}'s is {stored!r}."
        raise GsmboardError(Message(cause, Remedy.CONFIRM_THE_NAME.given(option=what)))
