"""The board and the reports as Python programs get them. A notebook displays each of them."""

from collections.abc import Iterable, Sequence

import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup

from gsmboard import board
from gsmboard.board.queries import EVERYTHING
from gsmboard.pipeline.report import Report
from gsmboard.reports import figures, html, layout, run_report, tables
from gsmboard.reports.charts import export
from gsmboard.reports.choosing import Chosen
from gsmboard.reports.main_table import main_table
from gsmboard.scope import Scope


class Board(board.Board):
    """The runs in a store, beside the shipped results, as tables, charts and reports."""

    def main_table(
        self,
        across: str = "perturbation",
        scope: Scope = EVERYTHING,
        *,
        runs: str | Sequence[str] = (),
        metric: str | None = None,
        replicates: bool = False,
    ) -> pd.DataFrame:
        """A row for each model, and a column for each perturbation or benchmark, as `gsmboard table --across`."""
        return main_table(Chosen.of(self, _names(runs), scope, replicates), across, metric).frame()

    def figure(
        self,
        kind: str,
        scope: Scope = EVERYTHING,
        *,
        runs: str | Sequence[str] = (),
        metric: str | None = None,
        by: str = "perturbation",
        against: str = "parameters",
    ) -> go.Figure:
        """The chart that `gsmboard figure` writes."""
        return export.for_paper(figures.named_figure(self, scope, kind, _names(runs), metric, by, against))

    def report(self, run: str, scope: Scope = EVERYTHING) -> "RunReport":
        """How robust a run or a published model is, as `gsmboard report` says it."""
        start = run_report.opening(self, run_report.find_row(self, run, scope), scope)
        return RunReport(run_report.completed(self, start))

    def _repr_html_(self) -> str:
        return _displayed(_leaderboard(self.table()))


class RunReport:
    def __init__(self, report: run_report.RunReport) -> None:
        self._report = report

    def text(self, width: int = 120) -> str:
        return run_report.as_text(self._report, width)

    def html(self) -> str:
        """One document that needs no other file."""
        return run_report.as_document(self._report)

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        title = Markup("<h2>{}</h2>").format(self._report.title)
        return _displayed(title + run_report.opening_html(self._report) + run_report.body_html(self._report))


class IngestReport(Report):
    def _repr_html_(self) -> str:
        return _displayed(Markup("<pre>{}</pre>").format(self.text()))


class IngestReports(list[Report]):
    @classmethod
    def of(cls, reports: Iterable[Report]) -> "IngestReports":
        return cls(IngestReport(**vars(report)) for report in reports)

    def _repr_html_(self) -> str:
        return _displayed(html.render("notebook_reports.html", reports=self))


def _names(runs: str | Sequence[str]) -> list[str]:
    return [runs] if isinstance(runs, str) else list(runs)


def _leaderboard(rows: pd.DataFrame) -> Markup:
    shown = [*tables.leaderboard_columns(rows), "run_id"]
    return html.render("notebook_table.html", table=layout.fitted(tables.records(rows), shown, None))


def _displayed(content: Markup) -> str:
    """Every style applies only inside `gsm`. The other classes keep MathJax from reading prices as formulas."""
    frame = Markup('<div class="gsm tex2jax_ignore mathjax_ignore"><style>{}</style>{}</div>')
    return str(frame.format(html.stylesheet(), content))
