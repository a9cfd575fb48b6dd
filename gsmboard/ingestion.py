"""Files in, reports out: the submission pipeline, followed by each run's figures from the board."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from gsmboard.board import Board
from gsmboard.errors import explaining_lack_of_memory
from gsmboard.formats.in_memory import Given, sources_of
from gsmboard.formats.maps import Conditions, FieldMap
from gsmboard.notebook import IngestReports
from gsmboard.pipeline.asking import NeedsChoiceError
from gsmboard.pipeline.commit import commit
from gsmboard.pipeline.read import Options, Sources, files_in
from gsmboard.pipeline.report import Prepared, Report
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.pipeline.stages import Pipeline
from gsmboard.pipeline.workers import workers_for
from gsmboard.progress import Progress
from gsmboard.reports.tables import records
from gsmboard.scope import Scope
from gsmboard.scoring import unknown
from gsmboard.store.runs import Store


@explaining_lack_of_memory()
def ingest(
    paths: Given,
    *,
    model: str | None = None,
    prompt: str | None = None,
    benchmark: str | None = None,
    into: str | None = None,
    columns: Mapping[str, str] | None = None,
    rows: str | None = None,
    folders: str | None = None,
    where: Conditions | None = None,
    seed_where: Conditions | None = None,
    dry_run: bool = False,
    home: Path | str | None = None,
    processes: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> list[Report]:
    """Grade files, folders, a DataFrame or dicts, and add their runs to the store: all of them, or none.

    An uncertain reading raises `NeedsChoiceError`. Many files, or a large one, are graded by up to `processes`
    processes, or by the Dask cluster at `scheduler`.
    """
    catalog = open_catalog(home)
    board = Board(catalog)
    sources = sources_of(paths)
    options = Options(model, prompt, benchmark, FieldMap.of(columns, rows, folders, where, seed_where))
    on_disk = [source for source in sources if isinstance(source, Path)]
    with workers_for(files_in(on_disk), processes, scheduler if on_disk else None) as pool:
        run_to_complete = catalog.find(into) if into else None
        pipeline = Pipeline(catalog, options, run_to_complete, pool, share_seeds=True, progress=progress)
        prepared = prepare(pipeline, sources, board)
    if dry_run:
        return IngestReports.of(preview(prepared, board))
    commit(prepared, catalog.store)
    return IngestReports.of(with_figures(prepared, board))


def prepare(pipeline: Pipeline, sources: Sources, board: Board) -> list[Prepared]:
    """The pipeline's runs. If the pipeline asks the user to choose, each choice's runs get their figures."""
    try:
        return pipeline.prepare(sources)
    except NeedsChoiceError as question:
        add_figures(question, board)
        raise


def add_figures(question: NeedsChoiceError, board: Board) -> None:
    for choice in question.choices:
        preview(choice.prepared, board)
        choice.prepared = []


def preview(prepared: Sequence[Prepared], board: Board, folder: Path | None = None) -> list[Report]:
    """The reports of runs that stay off the board. They are kept in `folder`, if given, for a scope's `previews`."""
    with tempfile.TemporaryDirectory() as temporary:
        store = Store(folder or Path(temporary))
        commit(prepared, store)
        for item in prepared:
            item.report.status = "checked"
        return with_figures(prepared, board, Scope(previews=(store.root,)))


def with_figures(prepared: Sequence[Prepared], board: Board, scope: Scope | None = None) -> list[Report]:
    """The runs' reports, with their figures from the board."""
    scope = scope or Scope()
    reports = [item.report for item in prepared]
    run_ids = [report.run_id for report in reports]
    rows = {row["run_id"]: row for row in records(board.leaderboard.rows_of(run_ids, scope, None))}
    parts = records(board.leaderboard.rows_of(run_ids, scope, "perturbation"))
    shown = {run.id for run in board.runs(scope)}
    for report in reports:
        row = rows[report.run_id]
        # A report has no rank, since a rank changes with the other runs.
        report.metrics = row | dict.fromkeys(("rank_best", "rank_worst", "rank_group"))
        report.by_perturbation = [part for part in parts if part["run_id"] == report.run_id]
        if on_unknown := unknown.warning(row):
            report.warnings = [on_unknown, *(warning for warning in report.warnings if warning != on_unknown)]
        if report.run_id not in shown:
            report.notes.append("A completed run supersedes this one, and is shown in its place.")
    return reports
