"""The cells of a page's tables, read from its HTML alone, and their comparison with downloaded files."""

import csv
import io
import re
from collections import defaultdict
from dataclasses import dataclass, field
from html.parser import HTMLParser

from pytest import approx

NUMBER = re.compile(r"[-+]?\d[\d,]*(?:\.\d+)?")
SIZES = {"k": 1e3, "M": 1e6, "B": 1e9, "T": 1e12}
# In a report, these join the figures that share a cell.
JOINTS = re.compile(r"→|, ASP|\(seeds:")


@dataclass
class Cell:
    text: str = ""
    interval: str = ""
    marks: list = field(default_factory=list)

    @property
    def printed(self):
        return f"{self.text} [{self.interval.replace(' to ', ', ')}]" if self.interval else self.text


@dataclass
class Table:
    key: str | None
    is_in_a_report: bool
    headers: list = field(default_factory=list)
    rows: list = field(default_factory=list)
    first: int = 0  # The place of its first row, and the number of rows, if it has several pages.
    total: int | None = None

    def page_of(self, rows):
        assert len(rows) == (self.total or len(self.rows))
        return rows[self.first : self.first + len(self.rows)]


class Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tables, self.row, self.cell, self.within = [], None, None, None

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        classes = given.get("class", "").split()
        if tag in ("table", "ol"):
            self.tables.append(Table(given.get("data-table"), "bars" in classes))
        elif tag in ("tr", "li") and "block" not in classes and "hidden" not in given:
            self.row = []
        elif self.row is None:
            return
        elif tag in ("th", "td") or (tag == "span" and self.cell is None):
            self.cell, self.cell_tag = Cell(), tag
            self.row.append(self.cell)
        elif "mark" in classes:
            self.within = "mark"
        elif tag == "small" and self.cell.text.strip():
            self.within = "small"

    def handle_data(self, text):
        if self.within == "mark":
            self.row[0].marks.append(text)
        elif self.within == "small" and not JOINTS.search(text):
            self.cell.interval += text
        elif self.cell:
            first, *others = JOINTS.split(text) if self.tables[-1].is_in_a_report and len(self.row) > 1 else [text]
            self.cell.text += first
            for other in others:
                self.cell = Cell(other.rstrip(")"))
                self.row.append(self.cell)
        elif found := re.fullmatch(r"([\d,]+) to [\d,]+ of ([\d,]+)", text):
            first, total = (int(number.replace(",", "")) for number in found.groups())
            self.tables[-1].first, self.tables[-1].total = first - 1, total

    def handle_endtag(self, tag):
        if self.within:
            self.within = None
        elif self.cell and tag == self.cell_tag:
            self.cell = None
        elif tag in ("tr", "li") and self.row is not None:
            self.end_row(self.tables[-1], is_item=tag == "li")

    def end_row(self, table, is_item):
        row, self.row = self.row, None
        for cell in row:
            cell.text = " ".join(cell.text.split())
        if is_item:
            table.headers = ["Perturbation", "Summary", "Question"]
            row = [*map(Cell, row[0].text.split(" · ", 1)), row[1]]
        if table.headers:
            table.rows.append(row)
        else:
            table.headers = [cell.text for cell in row]


def tables(markup):
    (reader := Reader()).feed(markup)
    return reader.tables


def is_same_text(cell, text):
    """The screen has only the opening of a long question."""
    return text.startswith(cell.text[:-1]) if cell.text.endswith("…") else text == cell.text


def as_rounded(text):
    """The numbers in a text, each equal to whatever rounds to it."""
    scale = SIZES.get(text[-1:], 1)
    return [
        approx(scale * float(number.replace(",", "")), abs=scale * 0.50001 / 10 ** len(number.partition(".")[2]))
        for number in NUMBER.findall(text)
    ]


def compare_headers(table, headers):
    if table.is_in_a_report:  # Its last header may stand for several figures.
        assert headers[:2] == table.headers[:2]
    else:
        assert headers == table.headers


def compare_csv(table, text):
    headers, *rows = csv.reader(io.StringIO(text, newline=""))
    # Each of the screen's columns starts a group. The group's other columns hold its range, interval or note.
    groups = []
    for at, header in enumerate(headers):
        name, role = re.fullmatch(r"(.*?)(?:, (at least|at most|95% low|95% high|note))?(?: \(%\))?", header).groups()
        if extra := re.search(r", (at least|at most|95% low|95% high) \(points\)$", header):
            role = extra[1]
        if role:
            groups[-1][1][role] = at
        elif header != "Notes":
            groups.append((name.partition(": ")[0], {"figure": at}))
    with_unit = [f"{header} (points)" for header in table.headers]
    compare_headers(table, [name.removesuffix(" (points)") if name in with_unit else name for name, _ in groups])
    for cells, row in zip(table.rows, table.page_of(rows), strict=True):
        assert all(mark in row[-1] for mark in cells[0].marks)
        for cell, (_, places) in zip(cells, groups, strict=True):
            compare_cell(cell, {role: row[at] for role, at in places.items() if row[at]})


def compare_cell(cell, given):
    figure = given.get("figure")
    if figure is None and "at least" not in given:
        assert cell.text == given.get("note", "–")
    elif figure and not re.fullmatch(r"-?[\d.]+(e[-+]\d+)?", figure):
        assert not figure.startswith(("=", "+", "-", "@"))
        assert is_same_text(cell, figure.removeprefix("'"))
    elif cell.text == "< 0.001":
        assert float(figure) < 0.001
    else:
        ends = [figure] if figure else [given["at least"], given["at most"]]
        shown = as_rounded(cell.text)
        assert list(map(float, ends)) in (shown, shown * 2)
    if re.fullmatch(r"-?[\d.]+\?", cell.text) or cell.interval == "too few solved seeds":
        assert given["note"] == "too few solved seeds"
    elif cell.interval:
        assert [float(given["95% low"]), float(given["95% high"])] == as_rounded(cell.interval)


def with_marks(cell):
    return Cell(f"{cell.text} ({'; '.join(cell.marks)})" if cell.marks else cell.printed)


def compare_markdown(table, text):
    lines = [line[2:-2].split(" | ") for line in text.splitlines() if line.startswith("| ")]
    headers, *rows = ([re.sub(r"\\(.)", r"\1", cell) for cell in line] for line in lines)
    compare_headers(table, headers)
    for cells, row in zip(table.rows, table.page_of([row for row in rows if row != headers]), strict=True):
        for cell, written in zip(map(with_marks, cells), row, strict=True):
            assert is_same_text(cell, written), (cell, written)


def letters(text):
    """What is the same in a text and in its LaTeX."""
    return re.sub(r"\\multicolumn\{\d+\}\{@\{\}l@\{\}\}|\\[a-zA-Z]+|--|[^A-Za-z0-9.+-]", "", text)


def compare_latex(table, text):
    """A table may be set as several, with cells on several lines, so each column is read from top to bottom."""
    columns = defaultdict(str)
    for head, body in re.findall(r"\\toprule\n(.*?)\\midrule\n(.*?)\\bottomrule", text, re.DOTALL):
        headers, cells = (
            zip(*(line.split(" & ") for line in part.splitlines() if " & " in line), strict=True)
            for part in (head, body)
        )
        for header, column in zip(headers, cells, strict=True):
            columns["".join(map(letters, header))] += "".join(map(letters, column))
    headers = list(map(letters, table.headers))
    if not table.is_in_a_report:
        assert sorted(columns) == sorted(headers)
    else:
        headers = list(columns)
    for at, header in enumerate(headers):
        texts = [letters(with_marks(row[at]).text) for row in table.rows]
        if at == 0:  # A long name has a line of its own.
            assert re.search(".*?".join(map(re.escape, texts)), "".join(map(letters, text.splitlines())))
        elif header != "Question":
            assert "".join(texts) in columns[header], header
