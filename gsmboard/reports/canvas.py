"""What a page is drawn on: Streamlit on the live board, and a file on the static site."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager

import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup

from gsmboard import wording
from gsmboard.board import Board
from gsmboard.reports import cards, html, html_tables, layout, studies, tables
from gsmboard.reports.address import Address
from gsmboard.reports.leads import Leads
from gsmboard.reports.shown_table import ShownTable
from gsmboard.scope import Scope
from gsmboard.terms import Row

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
    def _downloads(self, table: ShownTable) -> None: ...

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

    def drawn(self, drawn: html_tables.Drawn) -> None:
        """A table, with its downloads below it."""
        self.markup(drawn.content)
        if not drawn.table.rows.empty:
            self._downloads(drawn.table)

    def table(
        self,
        rows: pd.DataFrame,
        shown: Sequence[str],
        key: str,
        caption: str,
        lead: html_tables.Lead | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        """`notes` are what the page says of this table elsewhere, and a download must repeat."""
        self.drawn(html_tables.plain(rows, shown, caption, html_tables.Sorting(self.address, key), lead, notes))

    def items(self, rows: pd.DataFrame, current: str, opened: Markup, summary: Callable[[Row], str], key: str) -> None:
        """A list of items, beside the open one."""
        table = cards.item_list(rows, summary, key)
        self.drawn(html_tables.Drawn(table, cards.beside_list(table, current, opened, self.address)))

    def folded_downloads(self, shown: Collection[ShownTable]) -> None:
        """The downloads of the tables that stand within a text."""
        if not shown:
            return
        with self.fold("Download these tables", is_open=False):
            for table in shown:
                self.caption(table.caption)
                self._downloads(table)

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
        doubted = rows[["run_id", "model", "doubts"]].dropna(subset="doubts")
        if notes := layout.doubt_notes(tables.records(doubted)):
            self.markup(html.macros().folded("Figures marked ‡ may be wrong", notes))
        with_unknown = rows[rows["unknown"] > 0]
        if not with_unknown.empty:
            notes = [layout.RANGES, *layout.unknown_notes(tables.records(with_unknown))]
            self.markup(html.macros().folded("Why some figures are ranges", notes))
        if behind := studies.behind(self.board, rows["run_id"].tolist()):
            summary = "Source of the published figures"
            if rows["flaws"].notna().any():
                summary += ", and the flaws marked †"
            self.markup(html.macros().folded(summary, studies.notes(behind, "models")))
