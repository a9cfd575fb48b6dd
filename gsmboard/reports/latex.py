"""A laid-out table as LaTeX that needs only booktabs, and fits the article class's page. It never breaks a word."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from gsmboard.reports.layout import Best, Layout, figure_lines, text_width

CHARACTERS = 88  # About what a line holds at footnote size.
_PAGE_LINES = 48  # A tabular cannot break across pages, so a longer table is set as several.
_FLOAT_LINES = 52  # What a page holds, beside a caption.
_PAGE, _GAP = 342.0, 6.0  # In points: the article class's line with a little to spare, and the room between columns.
_NARROWEST_WORDS, _NARROWEST_TITLE = 60.0, 200.0
_ROOM_FOR_NAMES = 110.0  # Intervals go below their figures before the names get less than this.

# The widths in points of Computer Modern's letters at footnote size, rounded up. Any other letter counts as a capital.
_WIDTHS = {
    letter: width
    for width, letters in {
        2.4: "il.,:;'![]|`",
        2.9: " -fj",
        3.4: "rstI()_",
        3.8: "cez†‡§",
        4.26: "0123456789ago/*–$\\{}~^",
        4.8: "bdhknpquvxyJS",
        6.2: "wBCEFLPTZ",
        7.1: "m%#",
        7.8: "M",
        10.0: "W…",
    }.items()
    for letter in letters
}
_CAPITAL, _WIDE_LETTER = 6.7, 8.0
_BOLD, _ITALIC = 1.16, 1.1
# How wide a text is in each size, against footnote size.
_SMALLER = {"": 1.0, r"\scriptsize ": 0.95, r"\tiny ": 0.83}

_ESCAPES = str.maketrans(
    {letter: f"\\{letter}" for letter in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "–": "--", "−": "-", "†": r"\dag{}", "[": "{[}", "]": "{]}"}
    | {"*": "{*}", "‡": r"\ddag{}", "×": r"$\times$", "…": r"\ldots{}", "·": r"$\cdot$", "’": "'"}
    | {"±": r"$\pm$", "§": r"\S{}", "“": "``", "”": "''"}
)
# pdfLaTeX stops at most other letters, which XeLaTeX and LuaLaTeX can set.
_BEYOND_PDFLATEX = re.compile(r"[^\x00-\x7fÀ-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]+")
_BEFORE_A_SECOND_HYPHEN = re.compile(r"(?<=-)(?=-)")  # LaTeX would join two hyphens into a dash.
_WARNING = "% Warning: "


class _Plan(NamedTuple):
    """How a table gets into the page. A name that is wider than its column has a line of its own."""

    widths: list[float]
    is_stacked: bool  # Whether intervals and spreads stand below their figures.

    @property
    def excess(self) -> float:
        return sum(self.widths) + _GAP * (len(self.widths) - 1) - _PAGE


def lines(layouts: Sequence[Layout]) -> list[str]:
    """These tables one below the other, each with its notes."""
    body: list[str] = []
    lengths = []
    overflows = False
    for layout in layouts:
        for table in layout.split(lambda part: _plan(part).excess <= 0):
            overflows = overflows or _overflows(table)
            alignment = "".join("r" if numeric else "l" for numeric in table.numeric)
            for page in _pages(table):
                body += [rf"\noindent\begin{{tabular}}{{@{{}}{alignment}@{{}}}}", r"\toprule", *page]
                body += [r"\bottomrule", r"\end{tabular}\par\smallskip"]
                lengths.append(len(page))
        body += [rf"{_escaped(note)}\par" for note in layout.notes]
        body.append(r"\medskip")
        lengths += [len(_wrap(note, _PAGE)) for note in layout.notes]
    comments = [r"% Needs \usepackage{booktabs}."]
    if sum(lengths) > _FLOAT_LINES:
        comments.append(
            f"{_WARNING}This table is longer than a page. It continues on the next page, but not inside a table "
            "float, so keep it out of one or show fewer rows."
        )
    if overflows:
        comments.append(f"{_WARNING}A name or a word in this table is wider than the page. Shorten it.")
    settings = [
        r"\begingroup\footnotesize\setlength{\tabcolsep}{3pt}",
        r"\raggedright\hyphenpenalty=10000\exhyphenpenalty=10000\relax",
    ]
    return [*comments, *settings, *body[:-1], r"\endgroup"]


def warnings_in(table: str) -> list[str]:
    """The warnings that a table's comments hold. Users' text cannot pass for one, since its % is escaped."""
    return [line.removeprefix(_WARNING) for line in table.splitlines() if line.startswith(_WARNING)]


def has_room(layout: Layout) -> bool:
    """Whether one tabular holds all columns, with every name beside its figures."""
    plan, names = _plan(layout), layout.name_column
    return plan.excess <= 0 and (names is None or _widest(layout.cells(names)) <= plan.widths[names])


def _width(text: str) -> float:
    plain = sum(_WIDTHS.get(letter, _WIDE_LETTER if text_width(letter) > 1 else _CAPITAL) for letter in text)
    return plain * _BOLD if isinstance(text, Best) else plain


def _widest(texts: list[str]) -> float:
    return max(map(_width, texts), default=0.0)


def _stacked(text: str) -> list[str]:
    """A spread below its figure is set tight, and never in bold."""
    found = []
    for line in figure_lines(text):
        if line.startswith("± "):
            found.append(line.replace("± ", "±"))
        else:
            found.append(Best(line) if isinstance(text, Best) else line)
    return found


def _wrap(text: str, width: float) -> list[str]:
    """Lines that end between words, and that are at most this wide unless a word is wider."""
    found: list[str] = []
    for word in text.split():
        if found and _width(f"{found[-1]} {word}") <= width:
            found[-1] += f" {word}"
        else:
            found.append(word)
    return found


def _plan(layout: Layout) -> _Plan:
    """The first of these that fits: as it is, with wrapped headers, with stacked figures, and with wrapped words."""
    columns, names = range(len(layout.headers)), layout.name_column
    plan = _Plan([_widest([layout.headers[at], *layout.cells(at)]) for at in columns], is_stacked=False)
    if plan.excess <= 0:
        return plan
    header_words = [_widest(header.split()) for header in layout.headers]
    plan = _Plan([max(header_words[at], _widest(layout.cells(at))) for at in columns], is_stacked=False)
    if plan.excess <= 0:
        return plan
    widths = list(plan.widths)
    for at in columns:
        if layout.numeric[at]:
            widths[at] = max(header_words[at], _widest([line for text in layout.cells(at) for line in _stacked(text)]))
    stacked = _Plan(widths, is_stacked=True)
    # Stacking doubles every row, so it is left undone where long names would need lines of their own anyway.
    if names is None or stacked.excess <= 0 or plan.widths[names] - plan.excess < _ROOM_FOR_NAMES:
        plan = stacked
    if names is not None and plan.excess > 0:
        room = plan.widths[names] - plan.excess
        plan.widths[names] = max(header_words[names], _widest([n for n in layout.cells(names) if _width(n) <= room]))
    narrowest = [max(_NARROWEST_WORDS, _widest(layout.unbroken(at))) for at in columns]
    while plan.excess > 0:
        spare = [at for at in columns if not layout.numeric[at] and plan.widths[at] > narrowest[at]]
        if not spare:
            break
        widest = max(spare, key=lambda at: plan.widths[at])
        plan.widths[widest] = max(narrowest[widest], plan.widths[widest] - _GAP)
    return plan


def _overflows(layout: Layout) -> bool:
    names = [] if layout.name_column is None else layout.cells(layout.name_column)
    widest_word = _widest([word for name in names for word in name.split()])
    return _plan(layout).excess > 0 or widest_word * min(_SMALLER.values()) > _PAGE


def _pages(layout: Layout) -> list[list[str]]:
    """The lines of each tabular. Each has the headers, and starts with its section's title."""
    plan = _plan(layout)
    wrapped = [_wrap(header, width) for header, width in zip(layout.headers, plan.widths, strict=True)]
    # Headers stand on their rule, so the shorter headers start lower.
    headers = _set_cells([header[::-1] for header in wrapped])[::-1]
    pages = [list(headers)]
    for title, section in layout.sections:
        opening = [r"\midrule", *_title_lines(title or "", plan)]
        for previous, row in zip([None, *section], section, strict=False):
            block = list(_row_lines(layout, plan, row, previous))
            if previous is None:
                block = opening + block
            if len(pages[-1]) + len(block) > _PAGE_LINES and pages[-1] != headers:
                pages.append([*headers, *opening, *_row_lines(layout, plan, row, None)])
            else:
                pages[-1] += block
    return pages


def _title_lines(title: str, plan: _Plan) -> list[str]:
    """A title wraps at the table's edge, since a longer title would stretch the last column."""
    room = min(_PAGE, max(_PAGE + plan.excess, _NARROWEST_TITLE))
    return [_across(rf"\textit{{{_escaped(line)}}}", len(plan.widths)) for line in _wrap(title, room / _ITALIC)]


def _row_lines(layout: Layout, plan: _Plan, row: list[str], previous: list[str] | None) -> Iterator[str]:
    cells = []
    for at, text in enumerate(row):
        if layout.numeric[at]:
            cells.append(_stacked(text) if plan.is_stacked else [text])
        elif at != layout.name_column:
            cells.append(_wrap(text, plan.widths[at]))
        elif _width(text) <= plan.widths[at]:
            cells.append([text])
        else:
            cells.append([])
            if previous is None or previous[at] != text:
                first, *others = _name_lines(text, len(row))
                # The space shows that the name belongs to the figures below it.
                yield from [first if previous is None else rf"\addlinespace[3pt]{first}", *others]
    yield from _set_cells(cells)


def _name_lines(name: str, columns: int) -> Iterator[str]:
    """A name above its figures. Only a name that is wider than the page wraps, at its spaces, or is set smaller."""
    for line in _wrap(name, _PAGE):
        size = next((size for size, share in _SMALLER.items() if _width(line) * share <= _PAGE), r"\tiny ")
        yield _across(size + _escaped(line), columns)


def _across(content: str, columns: int) -> str:
    return rf"\multicolumn{{{columns}}}{{@{{}}l@{{}}}}{{{content}}} \\"


def _set_cells(cells: list[list[str]]) -> list[str]:
    def set_cell(text: str) -> str:
        return rf"\textbf{{{_escaped(text)}}}" if isinstance(text, Best) else _escaped(text)

    return [" & ".join(map(set_cell, line)) + r" \\" for line in zip_longest(*cells, fillvalue="")]


def _escaped(text: str) -> str:
    escaped = "{}".join(part.translate(_ESCAPES) for part in _BEFORE_A_SECOND_HYPHEN.split(text))
    return _BEYOND_PDFLATEX.sub(r"\\ifdefined\\Umathcode \g<0>\\else ?\\fi{}", escaped)
