"""The live board's canvas. Users' text goes through an escaping template or st.text, never through Markdown."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from functools import cache, partial
from typing import Any, NoReturn

import plotly.graph_objects as go
import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from gsmboard import terms
from gsmboard.board import Board
from gsmboard.errors import on_page
from gsmboard.reports import downloads, html
from gsmboard.reports.address import Address
from gsmboard.reports.canvas import Canvas
from gsmboard.reports.charts import export
from gsmboard.reports.shown_table import ShownTable
from gsmboard.ui import session, url

_DOWNLOADS = {
    "csv": ("CSV", "csv"),
    "json": ("JSON", "json"),
    "markdown": ("Markdown", "md"),
    "latex": ("LaTeX", "tex"),
}
_browser = cache(export.browser)
_under_title: ContextVar[DeltaGenerator] = ContextVar("under_title")


class NothingMore(Exception):
    """Ends a page early. st.stop would also skip what stands after every page."""


class StreamlitCanvas(Canvas):
    @property
    def board(self) -> Board:
        return session.board()

    @property
    def address(self) -> Address:
        return url.here()

    def title(self, question: str) -> None:
        """The page's heading, with room under it for the answer."""
        st.title(question)
        _under_title.set(st.container())

    def answer(self, sentence: str | None) -> None:
        if sentence:
            with _under_title.get():
                self.markup(Markup('<p class="answer">{}</p>').format(sentence))

    def markup(self, content: Markup) -> None:
        st.html(f'<div class="gsm">{content}</div>')

    def header(self, text: str) -> None:
        st.header(text)

    def multiples(self) -> AbstractContextManager[object]:
        return st.container(horizontal=True, key="multiples")

    def panel(self) -> AbstractContextManager[object]:
        return st.container(gap=None)

    def fold(self, summary: str, is_open: bool) -> AbstractContextManager[object]:
        return st.expander(summary, expanded=is_open)

    def end(self, text: str, targets: dict[str, Address] | None = None) -> NoReturn:
        """Say why the page has no more to show."""
        self.notice(text, targets)
        raise NothingMore

    def problem(self, headline: str, *details: str, grave: bool = True) -> None:
        if not session.is_local():
            details = tuple(map(session.service().for_visitors, details))
        paragraphs = Markup().join(Markup("<p>{}</p>").format(on_page(detail)) for detail in details)
        classes, role = ("warning grave", "alert") if grave else ("warning", "status")
        box = Markup('<div class="{}" role="{}"><p><b>{}</b></p>{}</div>')
        self.markup(box.format(classes, role, headline, paragraphs))

    def facts(self, pairs: Sequence[tuple[str, str]]) -> None:
        self.markup(html.macros().facts(pairs))

    def commands(self, text: str) -> None:
        """st.code would load a highlighter of 1.5 MB, which takes longer than the rest of a page."""
        lines = Markup("&#10;").join(text.splitlines())  # st.html takes the common indentation off real lines.
        block = Markup('<pre>{}</pre><a href="{}" class="button" data-copy="text">Copy</a>')
        self.markup(block.format(lines, self.address))

    def figures(self, row: terms.Row, names: Sequence[str]) -> None:
        """Some figures of a row, large, with their intervals."""
        self.markup(html.macros().figures(row, names))

    def _plot(self, figure: go.Figure, key: str, alt: str) -> None:
        st.plotly_chart(figure, key=key, alt=alt, config={"displayModeBar": False})

    def chart_downloads(self, make: Callable[[], go.Figure], key: str) -> None:
        def file(form: str) -> bytes:
            return export.as_bytes(make(), form)

        if _browser():
            forms, hint = ["svg", "pdf", "png"], None
        else:
            forms, hint = ["html"], export.NO_BROWSER
        _download_buttons({form.upper(): (form, partial(file, form)) for form in forms}, key, hint)

    def _downloads(self, table: ShownTable) -> None:
        files = {label: (end, partial(downloads.render, table, form)) for form, (label, end) in _DOWNLOADS.items()}
        _download_buttons(files, table.key)


def _download_buttons(files: Mapping[str, tuple[str, Callable[[], Any]]], key: str, help: str | None = None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        for label, (ending, make) in files.items():
            name = f"gsmboard-{key.partition(' ')[0]}.{ending}"
            st.download_button(
                f"↓ {label}", make, name, key=f"{key} as {ending}", help=help, on_click="ignore", type="tertiary"
            )


show = StreamlitCanvas()
