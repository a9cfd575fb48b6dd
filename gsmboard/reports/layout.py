"""A table in words, before it is set as text, Markdown or LaTeX: its sections, its notes, and the columns that fit."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from gsmboard import formatting, terms, wording
from gsmboard.benchmarks.registry import GSM_PLUS_VERSIONS
from gsmboard.formatting import cell
from gsmboard.scoring import unknown
from gsmboard.terms import Row

LABELS = ("source", "prompt", "step", "replicate", "benchmark", "grader")  # Often the same in most rows.
RANGES = "A range runs from all unknown verdicts at their worst to all at their best."
NARROWEST_NAME = 20  # A longer name takes several lines, where room is short.
_LEAST_NEEDED_FIRST = ("items", "pairs", "variant_accuracy", "seed_accuracy", "f1", "accuracy", "rank")
_SHORT_ID = 8
GAP = "  "  # Between two columns.
_BEFORE_AN_INTERVAL = re.compile(r" (?=\[)")
_BEFORE_A_SPREAD_OR_RANGE = re.compile(r" (?=± |to )")


class Best(str):
    """A cell that holds the best figure of its column. Markdown and LaTeX set it in bold."""


def text_width(text: str) -> int:
    """The columns that a text takes in a terminal, where a Chinese character takes two and an accent none."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len  # Most tables never need it.

    return cell_len(text)


class Layout(NamedTuple):
    headers: list[str]
    numeric: list[bool]
    sections: list[tuple[str | None, list[list[str]]]]
    notes: list[str]
    name_column: int | None = None  # The column that holds the models' names.

    def cells(self, column: int) -> list[str]:
        return [row[column] for _, section in self.sections for row in section]

    @property
    def widths(self) -> list[int]:
        return [max(map(text_width, [header, *self.cells(at)])) for at, header in enumerate(self.headers)]

    def unbroken(self, column: int) -> list[str]:
        """The pieces of a column that should stay on one line each: its words, or its figures and their intervals."""
        split = figure_lines if self.numeric[column] else str.split
        return [*self.headers[column].split(), *(piece for text in self.cells(column) for piece in split(text))]

    @property
    def unbroken_widths(self) -> list[int]:
        return [max(map(text_width, self.unbroken(at)), default=1) for at in range(len(self.headers))]

    def narrowed(self, room: int) -> list[int]:
        """The columns' widths within `room`, gaps included. A word is broken only when nothing else is left to do."""
        widths, unbroken = self.widths, self.unbroken_widths
        word_columns = [at for at, numeric in enumerate(self.numeric) if not numeric]

        def wrap_words(narrowest: list[int]) -> None:
            while line_width(widths) > room:
                spare = [at for at in word_columns if widths[at] > narrowest[at]]
                if not spare:
                    return
                widths[max(spare, key=lambda at: widths[at])] -= 1

        wrap_words([max(width, NARROWEST_NAME) for width in unbroken])
        if line_width(widths) > room:
            for at, numeric in enumerate(self.numeric):
                if numeric:
                    widths[at] = unbroken[at]
        wrap_words(unbroken)
        wrap_words([NARROWEST_NAME // 2] * len(widths))
        return widths

    def only(self, columns: list[int]) -> "Layout":
        return Layout(
            [self.headers[at] for at in columns],
            [self.numeric[at] for at in columns],
            [(title, [[row[at] for at in columns] for row in section]) for title, section in self.sections],
            self.notes,
            columns.index(self.name_column) if self.name_column in columns else None,
        )

    def split(self, fits: Callable[["Layout"], bool]) -> list["Layout"]:
        """As few tables as are needed for each to fit. Each repeats the columns that say whose row it is."""
        columns = list(range(len(self.headers)))
        before_figures = [at for at in columns if not self.numeric[at] and any(self.numeric[at:])]
        repeated = [at for at in columns if at == self.name_column or at in before_figures] or columns[:1]
        others = [at for at in columns if at not in repeated]
        tables = [self]
        count = 1
        while count < len(others) and not all(map(fits, tables)):
            count += 1
            shares = [others[len(others) * at // count : len(others) * (at + 1) // count] for at in range(count)]
            tables = [self.only(sorted([*repeated, *share])) for share in shares]
        return tables if all(map(fits, tables)) else [self]


def line_width(widths: Sequence[int]) -> int:
    return sum(widths) + len(GAP) * (len(widths) - 1)


def figure_lines(text: str) -> list[str]:
    """A figure, and below it its interval. Without an interval, its spread or the end of its range goes below."""
    return (_BEFORE_AN_INTERVAL if "[" in text else _BEFORE_A_SPREAD_OR_RANGE).split(text)


def rank_text(row: Row, several_groups: bool = False) -> str | None:
    """A rank range; with its group's letter where ranges from different groups share a table."""
    if row.get("rank_best") is None:
        return None
    best, worst, group = row["rank_best"], row["rank_worst"], row["rank_group"]
    ranks = f"{best}" if best == worst else f"{best}–{worst}"
    if not several_groups:
        return ranks
    letter = chr(ord("A") + group - 1) if group <= 26 else f"group {group}"
    return f"{ranks} in {letter}"


def flaw_notes(rows: Sequence[Row]) -> list[str]:
    """The published rows' flaws, once each."""
    flaws = dict.fromkeys(flaw for row in rows for flaw in (row.get("flaws") or "").split("\n") if flaw)
    return [f"† {flaw}" for flaw in flaws]


def doubt_notes(rows: Sequence[Row]) -> list[str]:
    """Each run's doubts, once."""
    doubted = {row["run_id"]: row for row in rows if row.get("doubts")}
    return [
        f"‡ {wording.one_line(row['model'])} ({run_id}): {doubt}"
        for run_id, row in doubted.items()
        for doubt in row["doubts"].split("\n")
    ]


def unknown_notes(rows: Sequence[Row]) -> list[str]:
    """Why a run's figures are ranges, once for each run."""
    runs = {row["run_id"]: row for row in rows if row.get("unknown")}
    is_whole = not any({"perturbation", "perspective"} & row.keys() for row in runs.values())
    return [
        f"{wording.one_line(row['model'])} ({run_id}): {unknown.explained(row, with_share=is_whole)}"
        for run_id, row in runs.items()
    ]


def described(row: Row, labels: Sequence[str]) -> str:
    """These labels of a row in words, as in "regraded, Chain of thought, step 500"."""
    unknown = {"prompt": "prompt not stated", "benchmark": "no benchmark", "date": "date not stated"}
    prefixes = {"step": "step ", "replicate": "replicate ", "grader": "grader: ", "instance_sets": "instance sets: "}
    texts = []
    for name in labels:
        if row[name] is not None:
            texts.append(prefixes.get(name, "") + formatting.value_text(row, name))
        elif name in unknown:
            texts.append(unknown[name])
    return ", ".join(filter(None, texts))


def usual(rows: Sequence[Row], labels: Sequence[str] = LABELS) -> Row:
    """The most common value of each label."""
    if not rows:
        return {}
    return {name: Counter(row[name] for row in rows).most_common(1)[0][0] for name in labels}


def of(rows: list[Row], shown: list[str]) -> Layout:
    several_groups = len({row.get("rank_group") for row in rows} - {None}) > 1
    rows = [row | {"rank": rank_text(row, several_groups)} for row in rows]
    sections = [
        (title, [[cell(row, name) for name in shown] for row in group]) for title, group in groupby(rows, _section)
    ]
    if len(sections) == 1 and rows[0].get("block") == "full":
        sections = [(None, sections[0][1])]
    columns = [terms.column(name) for name in shown]
    headers = [column.header for column in columns]
    name_column = next((at for at, name in enumerate(shown) if name in ("model", "name")), None)
    return Layout(headers, [column.is_numeric for column in columns], sections, notes_on(rows, shown), name_column)


def notes_on(rows: list[Row], shown: list[str]) -> list[str]:
    notes = []
    if any(row.get(name) is not None and len(set(formatting.ends(row, name))) > 1 for row in rows for name in shown):
        notes.append(RANGES)
    if any(formatting.interval(row, name) for row in rows for name in shown):
        notes.append("Brackets hold 95% intervals, clustered by original question.")
    if "model" in shown or "name" in shown:
        notes += flaw_notes(rows)
        notes += doubt_notes(rows)
        notes += unknown_notes(rows)
    if "reason" not in shown:
        notes += dict.fromkeys(row["reason"] for row in rows if row.get("reason"))
    for name in shown:
        notes += dict.fromkeys(row[f"{name}_reason"] for row in rows if row.get(f"{name}_reason"))
    return list(dict.fromkeys(notes))


def fitted(rows: list[Row], shown: list[str], room: int | None) -> Layout:
    """The layout with its labels moved out of the columns, and with columns dropped until it fits into `room`."""
    labels = [name for name in LABELS if name in shown]
    titles, named = _with_labels_in_names(rows, labels)
    renamed = {"model": "name", "run_id": "short_id"}
    shown = [renamed.get(name, name) for name in shown if name not in labels]
    found = of(named, shown)
    for spare in _LEAST_NEEDED_FIRST:
        is_only_figure = spare == "accuracy" and "asp" not in shown
        if spare == "variant_accuracy":
            is_only_figure = any(row["asp"] is None and row[spare] is not None for row in rows)
        if room is None or spare not in shown or is_only_figure:
            continue
        # Names wrap more tightly before a rank or an unpaired run's only figure goes.
        slack = NARROWEST_NAME // 2 if spare in ("accuracy", "rank") else 0
        if _width_with_wrapped_names(found, shown.index("name"), room) <= room + slack:
            break
        shown.remove(spare)
        found = of(named, shown)
    cells = [cells for _, cells in found.sections]
    notes = found.notes if "date" in shown else [*_when_published(rows), *found.notes]
    return found._replace(sections=list(zip(titles, cells, strict=True)), notes=notes)


def _when_published(rows: list[Row]) -> list[str]:
    dates = {row.get("date") for row in rows if row["source"] == "published"}
    if not dates or None in dates:
        return []
    months = [wording.date_text(date) for date in sorted(map(str, dates))]
    return [f"The published figures are from {wording.listed(months)}."]


def _with_labels_in_names(rows: list[Row], labels: list[str]) -> tuple[list[str], list[Row]]:
    """Each section's title with its usual labels, and the rows with any other labels in their `name`."""
    titles = []
    named = []
    for title, group in groupby(rows, _section):
        section = list(group)
        most = usual(section)
        differs = any(row[name] != most[name] for row in section for name in labels)
        caveat = "unless stated, " if differs else ""
        titles.append(f"{title}; {caveat}{described(most, labels)}")
        for row in section:
            name = cell(row, "model")
            if own := described(row, [label for label in labels if row[label] != most[label]]):
                name += f" ({own})"
            short_id = None if row["source"] == "published" else row["run_id"][:_SHORT_ID]
            named.append(row | {"name": name, "short_id": short_id})
    return titles, named


def _width_with_wrapped_names(layout: Layout, name_column: int, room: int) -> int:
    """Spare columns give way to a name's longest word, unless that word would take over half of the room."""
    widths = layout.widths
    needed = 3 * NARROWEST_NAME // 2
    longest_word = layout.unbroken_widths[name_column]
    if longest_word <= room // 2:
        needed = max(needed, longest_word)
    widths[name_column] = min(widths[name_column], needed)
    return line_width(widths)


def _section(row: Row) -> str | None:
    if "block" not in row:
        return None
    benchmark = "GSM-Plus" if row.get("benchmark") in (*GSM_PLUS_VERSIONS, None) else row["benchmark"]
    if row["block"] == "partial":
        if benchmark == "GSM-Plus":
            benchmark += " or unknown"
        return f"Partial runs, not comparable with full ones ({benchmark})"
    return f"{terms.BLOCKS[row['block']]} ({benchmark})"
