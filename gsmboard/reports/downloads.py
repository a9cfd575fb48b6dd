"""A page's table as a file. CSV, Markdown and LaTeX hold what the screen shows, and JSON the full table."""

import json
from itertools import groupby
from typing import Any

from gsmboard import formatting, terms, wording
from gsmboard.reports import layout, tables, typesetting
from gsmboard.reports.shown_table import MISSING, ShownColumn, ShownTable
from gsmboard.terms import Row

_PARTIAL = "Partial runs, not comparable with full ones"
_UNITS = {"rate": " (%)", "points": " (points)"}


def render(table: ShownTable, form: str) -> str:
    if form == "json":
        # A row is one line. Indenting its fields would take several times as long.
        full = table.records if table.full is table.rows else tables.records(table.full)
        rows = (json.dumps({name: row[name] for name in row if name != "name"}, allow_nan=False) for row in full)
        return "[\n" + ",\n".join(rows) + "\n]\n"
    if form == "csv":
        return "".join(csv_lines(table))
    return typesetting.typeset(_layout(table), form)


def csv_lines(table: ShownTable) -> list[str]:
    """The headers, and then one entry for each row."""
    columns = [each for column in table.columns for each in _csv_columns(column, table.records)]
    notes = [_marks_in_words(table, row) for row in table.records]
    if any(notes):
        columns.append(("Notes", notes))
    return tables.csv_lines(zip(*([header, *values] for header, values in columns), strict=True))


def _marks_in_words(table: ShownTable, row: Row) -> str:
    marks = [f"{mark.text} ({wording.one_line(mark.help)})" if mark.help else mark.text for mark in table.marks(row)]
    return "; ".join(["partial run", *marks] if table.is_partial(row) else marks)


def _csv_columns(column: ShownColumn, rows: list[Row]) -> list[tuple[str, list[Any]]]:
    """A spreadsheet needs one number in a cell, so a figure's range, interval and remark get columns of their own."""
    if not column.is_numeric:
        return [(column.header, [None if text == MISSING else text for text in map(column.text, rows)])]
    about = terms.column(column.field)
    unit = _UNITS.get(about.kind, "")
    header = column.header.removesuffix(unit)
    if column.part is not None:
        header += f": {about.header}"
    cells = [_numbers(column, row) for row in rows]
    found: list[tuple[str, list[Any]]] = [(f"{header}{unit}", [cell.get("figure") for cell in cells])]
    if any("at least" in cell and "figure" not in cell for cell in cells):
        found += [(f"{header}, {end}{unit}", [cell.get(end) for cell in cells]) for end in ("at least", "at most")]
    if any("95% low" in cell for cell in cells):
        found += [(f"{header}, {end}{unit}", [cell.get(end) for cell in cells]) for end in ("95% low", "95% high")]
    remarks = [terms.TOO_FEW_SOLVED if column.is_unsure(row) else column.remark(row) for row in rows]
    if any(remarks):
        found.append((f"{header}, note", remarks))
    return found


def _numbers(column: ShownColumn, row: Row) -> dict[str, float]:
    """A cell's numbers in the screen's unit. Where unknown verdicts make a figure a range, it has only its ends."""
    if column.value(row) is None or column.remark(row):
        return {}
    source, field = column.source(row), column.field
    found = {"figure": source[field]}
    if bounds := formatting.bounds(source, field):
        found["95% low"], found["95% high"] = bounds
    scale = 1
    if terms.column(field).kind in _UNITS:
        scale = 100
        least, most = found["at least"], found["at most"] = formatting.ends(source, field)
        if least != most and formatting.percent(least) != formatting.percent(most):
            del found["figure"]
    return {name: _without_noise(scale * number) for name, number in found.items()}


def _without_noise(number: float) -> float:
    """A float's last digits differ from one sum to the next."""
    return number if isinstance(number, int) else float(f"{number:.8g}")


def _layout(table: ShownTable) -> layout.Layout:
    def cell(column: ShownColumn, row: Row) -> str:
        interval = column.interval(row, ", ")
        return f"{column.text(row)} [{interval}]" if interval else column.text(row)

    def cells(row: Row) -> list[str]:
        name, *others = (cell(column, row) for column in table.columns)
        if marks := table.marks(row):
            name += f" ({'; '.join(mark.text for mark in marks)})"
        return [name, *others]

    sections = [
        (_PARTIAL if is_partial else None, list(map(cells, rows)))
        for is_partial, rows in groupby(table.records, table.is_partial)
    ]
    about = table.full
    if "run_id" in about and "run_id" in table.rows:
        about = about[about["run_id"].isin(table.rows["run_id"])]
    fields = [column.field for column in table.columns if column.digits is None]
    notes = [*table.notes, *layout.notes_on(tables.records(about), fields)]
    headers, numeric = [column.header for column in table.columns], [column.is_numeric for column in table.columns]
    return layout.Layout(headers, numeric, sections, notes, name_column=0 if fields[0] == "name" else None)
