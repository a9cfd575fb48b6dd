"""Which pages the static site has, and what stands around each."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from plotly.offline import get_plotlyjs

from gsmboard.board import Board
from gsmboard.board.opening import own_benchmarks
from gsmboard.board.selection import shown_under
from gsmboard.errors import GsmboardError
from gsmboard.reports import html, pages, run_report, studies
from gsmboard.reports.address import Value
from gsmboard.reports.site import views
from gsmboard.reports.site.address import FileAddress
from gsmboard.reports.site.canvas import FileCanvas
from gsmboard.reports.site.folder import Folder, replacing
from gsmboard.reports.site.items import ItemFiles
from gsmboard.scope import ANY_GSM_PLUS, Scope
from gsmboard.store.run import Run

_BY_BENCHMARK = ("leaderboard", "perturbations", "pairs", "prompts", "compare")


def write(
    board: Board,
    run_ids: Sequence[str],
    out: Path,
    *,
    responses: bool = True,
    submit_to: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> None:
    """These runs, and the published rows on their benchmarks. The same board gives the same bytes.

    Where all the runs are examples, every published study goes in.

    All that `board` shows goes in, so it must be a public view.
    """
    known = {run.id: run for run in board.runs()}
    if missing := [run_id for run_id in run_ids if run_id not in known]:
        raise GsmboardError(f"Run {missing[0]} was removed or superseded. `gsmboard table` lists those on the board.")
    runs = [known[run_id] for run_id in sorted(set(run_ids))]
    with replacing(out) as folder:
        _Site(board, runs, folder, responses).write(submit_to, progress or (lambda done, total: None))


class _Site:
    def __init__(self, board: Board, runs: Sequence[Run], folder: Folder, responses: bool) -> None:
        under = {run: shown_under(run.record.benchmark) for run in runs}
        self._names = own_benchmarks(runs)
        if not self._names:
            rows = (row for study in board.studies() for row in study.rows if row["track"] == "models")
            self._names = [ANY_GSM_PLUS, *sorted({shown_under(row["benchmark"]) for row in rows})]
        self._names = list(dict.fromkeys([*self._names, *sorted(under.values())]))
        whole = board.showing_only(runs)
        self._boards = {name: whole.showing_only([run for run in runs if under[run] == name]) for name in self._names}
        self._folder, self._kept = folder, board.queries.kept
        self._with_items = frozenset(run.id for run in runs if responses and run.has_text)
        self._assets = {
            "style": html.stylesheet("controls.css", "document.css", "site.css"),  # In each page, to spare a request.
            "plotly": folder.write_by_content("assets", ".js", get_plotlyjs()),
            **{
                name: folder.write_by_content("assets", ".js", (html.TEMPLATES / f"{name}.js").read_text("utf-8"))
                for name in ("site", "questions")
            },
        }

    def write(self, submit_to: str | None, progress: Callable[[int, int], None]) -> None:
        rows = {name: board.leaderboard.named(Scope(benchmark=name)) for name, board in self._boards.items()}
        files, listed = ItemFiles(self._folder, self._kept), []
        done, total = 0, sum(map(len, rows.values()))
        for name, board in self._boards.items():
            scope, graded = Scope(benchmark=name), {run.id for run in board.runs()}
            if lost := graded - set(rows[name]["run_id"]):
                raise GsmboardError(f"Run {min(lost)} cannot be graded. Run `gsmboard regrade`, or leave it out.")
            for show in views.of_benchmark(partial(self._new_page, name), scope):
                self._save(show)
            if studies.grader_choice(board, scope):
                under_paper = Scope(benchmark=name, grader="paper")
                for show in views.of_benchmark(partial(self._new_page, name, grader="paper"), under_paper):
                    self._save(show)
            for run_id, run_name in zip(rows[name]["run_id"], rows[name]["name"], strict=True):
                self._report(name, run_id)
                if run_id in self._with_items:
                    report = str(self._address(name, "report", run=run_id))
                    file = files.of_run(board, board.find(run_id), scope)
                    listed.append({"id": run_id, "name": run_name, "benchmark": name, "report": report, "file": file})
                done += 1
                progress(done, total)

        about, submit, questions = (self._new_page(self._names[0], page) for page in ("about", "submit", "questions"))
        pages.about(about)
        submit.markup(html.render("site_submit.html", dataset=submit_to))
        questions.markup(html.render("site_questions.html", runs=listed, script=self._assets["questions"]))
        self._save(about)
        self._save(submit)
        if self._with_items:
            self._save(questions)

    def _report(self, benchmark: str, run_id: str) -> None:
        show, has_items = self._new_page(benchmark, "report", run=run_id), run_id in self._with_items
        start = run_report.opening(show.board, run_id, Scope(benchmark=benchmark))
        report = run_report.completed(show.board, start, with_examples=has_items)
        show.markup(run_report.opening_html(report))
        show.markup(run_report.body_html(report, show.address if has_items else None))
        if has_items:
            show.links({"Its questions and responses": show.address.behind(run_id)})
        show.folded_downloads(report.shown_tables.values())
        self._save(show, report.title)

    def _address(self, benchmark: str, page: str, **parameters: Value) -> FileAddress:
        named = None if benchmark == self._names[0] else benchmark
        return FileAddress(page, with_items=self._with_items).changed(benchmark=named, **parameters)

    def _new_page(self, benchmark: str, page: str, **parameters: Value) -> FileCanvas:
        show = FileCanvas(self._boards[benchmark], self._address(benchmark, page, **parameters), self._folder)
        if page in _BY_BENCHMARK:
            options = {name: self._address(name, page) for name in self._names} | {benchmark: show.address}
            show.choice("Benchmark", {pages.BENCHMARK_WORDS.get(name, name): to for name, to in options.items()})
            self._offer_studies(show, Scope(benchmark=benchmark))
        return show

    def _offer_studies(self, show: FileCanvas, scope: Scope) -> None:
        """The choice between a study's graders, and on the leaderboard, a link to the newest study."""
        if graders := studies.grader_choice(show.board, scope):
            here = show.address
            options = {graders["default"]: here.changed(grader=None), graders["paper"]: here.changed(grader="paper")}
            show.choice("Grader", options)
        newest = studies.newest(show.board, scope) if show.address.page == "leaderboard" else None
        if newest and newest[1] in self._names:
            line, benchmark = newest
            show.links({line: self._address(benchmark, "leaderboard")})

    def _save(self, show: FileCanvas, title: str | None = None) -> None:
        title = title or pages.QUESTIONS[show.address.page]
        tabs = [*_BY_BENCHMARK, "questions", "about", "submit"]
        if not self._with_items:
            tabs.remove("questions")
        page = html.render("site.html", show=show, title=title, tabs=tabs, assets=self._assets)
        self._folder.write(str(show.address).removeprefix("./"), page)
