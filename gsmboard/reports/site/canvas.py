"""A page of the static site, as it is drawn."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager

import msgspec
import plotly.graph_objects as go
from markupsafe import Markup

from gsmboard.board import Board
from gsmboard.reports import downloads, html
from gsmboard.reports.address import Address
from gsmboard.reports.canvas import Canvas
from gsmboard.reports.leads import Leads
from gsmboard.reports.shown_table import ShownTable
from gsmboard.reports.site.address import FileAddress
from gsmboard.reports.site.folder import Folder
from gsmboard.scope import Scope


class FileCanvas(Canvas):
    def __init__(self, board: Board, address: FileAddress, folder: Folder) -> None:
        self._board, self._address, self._folder = board, address, folder
        self._macros = html.macros("site_macros.html")
        self.sentence: str | None = None
        self.controls: list[Markup] = []
        self.blocks: list[Markup] = []

    @property
    def board(self) -> Board:
        return self._board

    @property
    def address(self) -> Address:
        return self._address

    def answer(self, sentence: str | None) -> None:
        self.sentence = sentence

    def markup(self, content: Markup) -> None:
        self.blocks.append(content)

    def header(self, text: str) -> None:
        self.markup(Markup("<h2>{}</h2>").format(text))

    def choice(self, label: str, options: Mapping[str, Address]) -> None:
        """A control whose options are other files."""
        if len(options) > 1:
            self.controls.append(self._macros.choice(label, options, self.address))

    def search_box(self) -> None:
        self.controls.append(self._macros.search_box("search", "Search", "Model name"))

    def multiples(self) -> AbstractContextManager[object]:
        return self._between(Markup('<div class="multiples">'), Markup("</div>"))

    def panel(self) -> AbstractContextManager[object]:
        return self._between(Markup("<div>"), Markup("</div>"))

    def fold(self, summary: str, is_open: bool) -> AbstractContextManager[object]:
        start = Markup("<details{}><summary>{}</summary>").format(" open" if is_open else "", summary)
        return self._between(start, Markup("</details>"))

    @contextmanager
    def _between(self, start: Markup, end: Markup) -> Iterator[None]:
        self.markup(start)
        yield
        self.markup(end)

    def _plot(self, figure: go.Figure, key: str, alt: str) -> None:
        figure.layout.template = None  # The script sets the colours of light or dark.
        file = self._folder.write_data("charts", msgspec.Raw(figure.to_json()))
        self.markup(self._macros.chart(file, figure.layout.height, key.partition(" ")[0], alt))

    def chart_downloads(self, make: Callable[[], go.Figure], key: str) -> None:
        """Each chart here has a button of its own, with which the browser saves it."""

    def _downloads(self, table: ShownTable) -> None:
        lines = downloads.csv_lines(table)
        texts = {"csv": "".join(lines), "json": downloads.render(table, "json")}
        files = {form: self._folder.write_by_content("tables", f".{form}", text) for form, text in texts.items()}
        self.markup(self._macros.downloads(files, table.key, lines))

    def leads(self, scope: Scope) -> Leads:
        return Leads(self.address, self.board, scope, only=self._address.with_items)
