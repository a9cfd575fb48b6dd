"""A laid-out table as text, Markdown or LaTeX. Users' text stays text in each."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from gsmboard.reports import latex
from gsmboard.reports.layout import GAP, Best, Layout, figure_lines, line_width, text_width

_ANY_WIDTH = 10_000
_MARKDOWN = re.compile(r"([\\`*_\[\]<>|$~&#!@:])")
_AFTER_A_JOINT = re.compile(r"(?<=[-–_/])")


def typeset(layout: Layout, form: str, width: int | None = None) -> str:
    return typeset_several([layout], form, width)


def typeset_several(layouts: Sequence[Layout], form: str, width: int | None = None) -> str:
    if form == "text":
        tables = [_text(layout, width or _ANY_WIDTH) for layout in layouts]
    elif form == "markdown":
        tables = list(map(_markdown, layouts))
    else:
        tables = [latex.lines(layouts)]
    return "\n\n".join("\n".join(lines) for lines in tables) + "\n"


def has_room(layout: Layout, form: str, width: int | None = None) -> bool:
    """Whether this can be one table, in which every name stands whole beside its figures."""
    if form == "text":
        return line_width(layout.unbroken_widths) <= (width or _ANY_WIDTH)
    return form == "markdown" or latex.has_room(layout)


def _wrap(text: str, width: int) -> list[str]:
    """Lines that end between words. Only a word that is longer than a line is broken."""
    if text_width(text) <= width:
        return [text]
    lines: list[str] = []
    for word in text.split():
        joint = " "
        for piece in _pieces(word, width):
            if lines and text_width(lines[-1] + joint + piece) <= width:
                lines[-1] += joint + piece
            else:
                lines.append(piece)
            joint = ""
    return lines


def _pieces(word: str, width: int) -> list[str]:
    """A word in pieces that fit. It breaks after a hyphen or a slash, where it has any."""
    if text_width(word) <= width:
        return [word]
    from rich.cells import chop_cells  # Most tables never need it.

    return [piece for part in _AFTER_A_JOINT.split(word) if part for piece in chop_cells(part, width)]


def _text(layout: Layout, room: int) -> list[str]:
    lines: list[str] = []
    for table in layout.split(lambda part: line_width(part.narrowed(room)) <= room):
        lines += [*_text_table(table, room), ""]
    for note in layout.notes:
        first, *rest = _wrap(note, room - 2)
        lines += [first, *(f"  {line}" for line in rest)]
    return lines if layout.notes else lines[:-1]


def _text_table(layout: Layout, room: int) -> list[str]:
    widths = layout.narrowed(room)

    def cell_lines(text: str, column: int) -> list[str]:
        is_stacked = layout.numeric[column] and text_width(text) > widths[column]
        parts = figure_lines(text) if is_stacked else [text]
        return [line for part in parts for line in _wrap(part, widths[column])]

    def set_line(cells: tuple[str, ...]) -> str:
        # Figures line up on their first digits, whether or not an interval follows.
        padded = [text + " " * (width - text_width(text)) for text, width in zip(cells, widths, strict=True)]
        return GAP.join(padded).rstrip()

    def set_row(row: list[str]) -> list[str]:
        cells = [cell_lines(text, column) for column, text in enumerate(row)]
        return [set_line(line) for line in zip_longest(*cells, fillvalue="")]

    lines = [*set_row(layout.headers), *set_row(["-" * width for width in widths])]
    for at, (title, section) in enumerate(layout.sections):
        if at > 0:
            lines.append("")
        if title:
            lines += _wrap(f"{title}:", room)
        for row in section:
            lines += set_row(row)
    return lines


def markdown_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\1", text)


def _markdown(layout: Layout) -> list[str]:
    def cell(text: str) -> str:
        return f"**{markdown_text(text)}**" if isinstance(text, Best) else markdown_text(text)

    def line(row: list[str]) -> str:
        return "| " + " | ".join(map(cell, row)) + " |"

    rule = "|" + "|".join("---:" if numeric else ":---" for numeric in layout.numeric) + "|"
    lines: list[str] = []
    for title, section in layout.sections or [(None, [])]:
        if title:
            lines += [f"**{markdown_text(title)}**", ""]
        lines += [line(layout.headers), rule, *map(line, section), ""]
    for note in layout.notes:
        lines += [markdown_text(note), ""]
    return lines[:-1]
