"""What a page is drawn on: Streamlit on the live board, and a file on the static site."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial

import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup

from gsmboard import wording
from gsmboard.board import Board
from gsmboard.reports import html, html_tables, layout, studies, tables
from gsmboard.reports.address import Address
from gsmboard.reports.leads import Leads
from gsmboard.scope import Scope

# Takes a mark's `customdata`, and gives the address that a click on it opens.
MarkLead = Callable[..., Address | None]


class Canvas(ABC):
    """Users' text may be in any argument, so none is read as Markdown or HTML unless it is Markup."""

    @property
    @abstractmethod
    def board(self) -> Board: ...

    @property
    @abstractmethod
    def address(self) -> Address: ...

    @abstractmethod
    def answer(self, sentence: str | None) -> None:
        """The answer stands under the page's heading, however late it is given."""

    @abstractmethod
    def markup(self, content: Markup) -> None: ...

    @abstractmethod
    def header(self, text: str) -> None: ...

    @abstractmethod
    def multiples(self) -> AbstractContextManager[object]:
        """A grid of panels."""

    @abstractmethod
    def panel(self) -> AbstractContextManager[object]: ...

    @abstractmethod
    def fold(self, summary: str, is_open: bool) -> AbstractContextManager[object]: ...

    @abstractmethod
    def _plot(self, figure: go.Figure, key: str, alt: str) -> None: ...

    @abstractmethod
    def chart_downloads(self, make: Callable[[], go.Figure], key: str) -> None: ...

    @abstractmethod
    def downloads(self, rows: pd.DataFrame, render: Callable[[pd.DataFrame, str], str], key: str) -> None: ...

    def leads(self, scope: Scope) -> Leads:
        return Leads(self.address, self.board, scope)

    def caption(self, text: str) -> None:
        self.markup(Markup('<p class="note">{}</p>').format(text))

    def links(self, targets: dict[str, Address]) -> None:
        self.markup(html.macros().links(targets))

    def notice(self, text: str, targets: dict[str, Address] | None = None) -> None:
        """A message that stays."""
        box = Markup('<div class="warning" role="status"><p>{}</p>{}</div>')
        self.markup(box.format(text, html.macros().links(targets) if targets else ""))

    def heading(self, text: str, detail: str = "", colour: str = "transparent") -> None:
        line = Markup('<div class="heading" style="--edge: {}"><b>{}</b><br><small>{}</small></div>')
        self.markup(line.format(colour, text, detail))

    def chart(self, figure: go.Figure, key: str, alt: str, lead: MarkLead | None = None, download: bool = True) -> None:
        for trace in figure.data:
            if lead and trace.customdata is not None:
                trace.customdata = [str(lead(*mark) or "") for mark in trace.customdata]
        self._plot(figure, key, alt)
        if download:
            self.chart_downloads(lambda: figure, key)

    def table(
        self, rows: pd.DataFrame, shown: Sequence[str], key: str, caption: str, lead: html_tables.Lead | None = None
    ) -> None:
        self.markup(html_tables.table(rows, shown, caption, html_tables.Sorting(self.address, key), lead))
        self.downloads(rows, partial(tables.render, shown=shown), key)

    def reasons(self, rows: pd.DataFrame) -> None:
        """Why figures are missing from these rows."""
        for reason, count in rows.drop_duplicates(["run_id", "reason"])["reason"].value_counts().items():
            self.caption(f"{wording.counted(count, 'model')}: {reason}")

    def notes_on_tests(self, differences: pd.DataFrame) -> None:
        """Why a test is missing, or why its p-value and its interval seem to disagree."""
        if "reason" in differences:
            for reason in differences["reason"].dropna().unique():
                self.caption(reason)

    def flaws(self, rows: pd.DataFrame) -> None:
        doubted = rows.dropna(subset="doubts")[["run_id", "model", "doubts"]]
        if notes := layout.doubt_notes(tables.records(doubted)):
            self.markup(html.macros().folded("Figures marked ‡ may be wrong", notes))
        with_unknown = rows[rows["unknown"] > 0]
        if not with_unknown.empty:
            notes = [layout.RANGES, *layout.unknown_notes(tables.records(with_unknown))]
            self.markup(html.macros().folded("Why some figures are ranges", notes))
        if behind := studies.behind(self.board, rows["run_id"].tolist()):
            summary = "Source of the published figures, and the flaws marked †"
            self.markup(html.macros().folded(summary, studies.notes(behind, "models")))
