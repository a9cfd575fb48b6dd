"""The main table in words: its names, its cells with the best in bold, and its notes."""

import re
from collections import Counter
from collections.abc import Hashable

from gsmboard import formatting, terms, wording
from gsmboard.formats.grouping import grouped
from gsmboard.formatting import MARKS
from gsmboard.reports import layout, tables, typesetting
from gsmboard.reports.across import NEVER_AVERAGED
from gsmboard.reports.layout import Best, Layout
from gsmboard.reports.main_table import Cell, Column, Line, MainTable, columns_of
from gsmboard.reports.provenance import changed_scoring, picked_lengths
from gsmboard.store.runs import PUBLISHED, SELF_REPORTED

_MEASURES = {
    "accuracy": "Accuracy in percent",
    "asp": "ASP in percent: the share of pairs whose seed and variant are both right",
    "pdr": "PDR in percent: the share of seed accuracy that is lost on the variants",
    "tokens": "Mean output tokens, reasoning included",
    "cut_off": "Responses that hit the token limit, in percent",
    "original_answer": "Wrong answers that give the seed's gold, in percent of those whose gold differs from it",
}
_ACCURACY_IS_ON = {
    "perturbation": ", on the seeds, on all variants, and under each perturbation",
    "benchmark": ", on the variants where a benchmark has pairs",
}
_HIGHER_IS_BETTER = ("accuracy", "asp")
_OTHER_ITEMS, _PARTIAL = "*", "§"
_MARK_NOTES = {
    _OTHER_ITEMS: "Not on the same items as the column's unmarked figures, or not graded alike, so not comparable.",
    _PARTIAL: "A partial run, which answered only some of the benchmark.",
}
_MOST_LEFT_OUT = 5
_LONGEST_SHORT_HEADER = 8


def render(table: MainTable, form: str, width: int | None = None) -> str:
    if form in ("json", "csv"):
        return tables.render(table.frame(), form)
    shown = [line for line in table.lines if line.figures]
    sections = grouped((_section_of(line, table), line) for line in shown)
    # Benchmarks with other perturbations get a table of their own.
    by_benchmark = grouped((line.runs[0]["benchmark"], line) for line in shown)
    by_columns: dict[tuple[Column, ...], list[list[Line]]] = {}
    for lines in sections.values():
        alike = by_benchmark[lines[0].runs[0]["benchmark"]]
        columns = tuple(columns_of(alike) if table.across == "perturbation" else table.columns)
        by_columns.setdefault(columns, []).append(lines)
    layouts = []
    for columns, own_sections in by_columns.items():
        found = _layout(table, list(columns), own_sections, with_bold=form != "text")
        if table.across == "perturbation" and not typesetting.has_room(found, form, width):
            found = _with_short_headers(found)
        layouts.append(found)
    layouts[-1].notes.extend(_left_out_notes([line for line in table.lines if not line.figures]))
    return typesetting.typeset_several(layouts, form, width)


def _section_of(line: Line, table: MainTable) -> Hashable:
    run = line.runs[0]
    if table.across == "benchmark":
        return run["block"] == "reference", run["source"] == PUBLISHED
    return run["benchmark"], run["block"], run["source"]


def _layout(table: MainTable, columns: list[Column], sections: list[list[Line]], with_bold: bool) -> Layout:
    every_line = [line for lines in sections for line in lines]
    counts = {_replicates_text(line) for line in every_line} if table.replicates else set()
    laid_out: list[tuple[str | None, list[list[str]]]] = []
    for lines in sections:
        by_column = [_names(lines, table.across)]
        if len(counts) > 1:
            by_column.append([_replicates_text(line) for line in lines])
        by_column += [_column_texts([line.figures.get(column) for line in lines], table) for column in columns]
        laid_out.append((_title(lines, table.across), [list(row) for row in zip(*by_column, strict=True)]))
    headers = ["Model", "n"] if len(counts) > 1 else ["Model"]
    headers += [column.header for column in columns]
    figures = [text for _, rows in laid_out for row in rows for text in row[1:]]
    notes = [_caption(table, counts)]
    if with_bold and any(isinstance(text, Best) for text in figures):
        best = "highest" if table.metric in _HIGHER_IS_BETTER else "lowest"
        notes.append(
            f"Bold marks a column's {best} figure among the runs that answered the same items and are not in doubt. "
            "It is not a test of significance."
        )
    notes += [f"{mark} {note}" for mark, note in _MARK_NOTES.items() if any(mark in text for text in figures)]
    if any(" to " in text for text in figures):
        notes.append(layout.RANGES)
    notes += [note for lines in sections for note in _notes_on_labels(lines)]
    notes += _notes_on_runs(every_line)
    return Layout(headers, [at > 0 for at in range(len(headers))], laid_out, notes, name_column=0)


def _shared_labels(lines: list[Line]) -> list[str]:
    return [name for name in layout.LABELS if len({run[name] for line in lines for run in line.runs}) == 1]


def _title(lines: list[Line], across: str) -> str | None:
    """What all lines of a section share, unless it is the usual case."""
    run = lines[0].runs[0]
    labels = [name for name in _shared_labels(lines) if run[name] not in (None, "default")]
    if across == "benchmark" and "benchmark" in labels:
        labels.remove("benchmark")
    title = layout.described(run, labels)
    if run["block"] == "reference" or (run["block"] == "partial" and across == "perturbation"):
        title = f"{terms.BLOCKS[run['block']]}; {title}"
    return title[:1].upper() + title[1:] or None


def _names(lines: list[Line], across: str) -> list[str]:
    """Each model's name with its step and replicate, and with what tells it from another line of that model."""
    runs = [line.runs[0] for line in lines]
    shared = _shared_labels(lines)
    details = []
    for run in runs:
        labels = [name for name in ("step", "replicate") if name not in shared]
        if any(other["model"] == run["model"] and other["prompt"] != run["prompt"] for other in runs):
            labels.insert(0, "prompt")
        details.append(layout.described(run, labels))
    counts = Counter(zip((run["model"] for run in runs), details, strict=True))
    names = []
    for run, detail in zip(runs, details, strict=True):
        if counts[run["model"], detail] > 1:
            detail = ", ".join(filter(None, [detail, f"run {run['run_id'][:6]}"]))
        # Across benchmarks, a doubt or a flaw belongs to one cell.
        name = formatting.cell(run, "model") if across == "perturbation" else wording.one_line(run["model"])
        names.append(f"{name} ({detail})" if detail else name)
    return names


def _notes_on_labels(lines: list[Line]) -> list[str]:
    """Which models had which prompt, and which are self-reported, where neither the title nor a name says so."""
    runs = [run for line in lines for run in line.runs]
    shared = _shared_labels(lines)
    models: dict[str, list[str]] = {}
    for run in runs:
        name = wording.one_line(run["model"])
        has_one_prompt = all(other["prompt"] == run["prompt"] for other in runs if other["model"] == run["model"])
        if "prompt" not in shared and run["prompt"] and has_one_prompt:
            models.setdefault(f"With the prompt “{formatting.value_text(run, 'prompt')}”", []).append(name)
        if "source" not in shared and run["source"] == SELF_REPORTED:
            models.setdefault(f"Self-reported on {run['benchmark'] or 'their own gold'}", []).append(name)
    return [f"{label}: {wording.listed(list(dict.fromkeys(names)))}." for label, names in models.items()]


def _replicates_text(line: Line) -> str:
    counts = sorted({cell.row["replicates"] for cell in line.figures.values()} - {None})
    if len(counts) > 1:
        return f"{counts[0]}–{counts[-1]}"
    return str(counts[0]) if counts else "–"


def _column_texts(cells: list[Cell | None], table: MainTable) -> list[str]:
    """One column of one section. Its figures are compared only within the largest group that has the same items."""
    groups = grouped((cell.item_set, cell) for cell in cells if cell)
    main_group = max(groups.values(), key=_standing, default=[])
    contenders = [cell for cell in main_group if not cell.row["doubts"]]
    texts: list[str] = []
    for cell in cells:
        if cell is None:
            texts.append("–")
            continue
        text = _figure_text(cell)
        if cell.item_set != main_group[0].item_set:
            text += _OTHER_ITEMS
        if table.across == "benchmark":
            text += _PARTIAL if cell.row["block"] == "partial" else ""
            text += "".join(MARKS[name].strip() for name in ("flaws", "doubts") if cell.row[name])
        texts.append(Best(text) if _is_best(cell, contenders, table.metric) else text)
    return texts


def _standing(group: list[Cell]) -> tuple[bool, int, int]:
    return group[0].row["block"] == "full", len(group), group[0].row["items"] or 0


def _is_best(cell: Cell, contenders: list[Cell], metric: str) -> bool:
    """Whether no other figure is better as printed, even with the unknown verdicts against this one."""
    others = [_printed_ends(other) for other in contenders if other is not cell]
    if not others or len(others) == len(contenders):
        return False
    least, most = _printed_ends(cell)
    if metric in _HIGHER_IS_BETTER:
        return all(least >= other_most for _, other_most in others)
    return all(most <= other_least for other_least, _ in others)


def _printed_ends(cell: Cell) -> list[float]:
    scale, digits = (1, 0) if _is_length(cell) else (100, 1)
    return [
        float(formatting.fixed(scale * end, digits).replace(",", "")) for end in formatting.ends(cell.row, cell.field)
    ]


def _is_length(cell: Cell) -> bool:
    return terms.column(cell.field).kind == "length"


def _figure_text(cell: Cell) -> str:
    """A figure, or a recipe's mean ± its spread."""
    names = [name for name in (cell.field, f"{cell.field}_sd") if cell.row.get(name) is not None]
    if _is_length(cell):
        return " ± ".join(formatting.fixed(cell.row[name], 0) for name in names)
    return " ± ".join(formatting.in_percent(cell.row, name, 1) for name in names)


def _caption(table: MainTable, counts: set[str]) -> str:
    """`counts` are the lines' numbers of replicates. Several take a column, named n."""
    caption = _MEASURES[table.metric]
    if table.metric == "accuracy":
        caption += _ACCURACY_IS_ON[table.across]
    caption += "."
    if table.metric in terms.LENGTHS and table.across == "perturbation":
        caption += " “All” counts the seeds too."
    if changes := changed_scoring(table.scope):
        caption += f" Scoring: {'; '.join(changes)}."
    if table.metric in terms.LENGTHS and (picked := picked_lengths(table.scope)):
        caption += f" {picked}"
    if counts - {"–", "1"}:
        count = "n" if len(counts) > 1 else min(counts)
        caption += f" A cell is the mean ± the standard deviation over a recipe's {count} replicates."
    if table.across == "benchmark":
        caption += f" {NEVER_AVERAGED}"
    return caption


def _notes_on_runs(lines: list[Line]) -> list[str]:
    runs = [run for line in lines for run in line.runs]
    notes = [*layout.flaw_notes(runs), *layout.doubt_notes(runs), *layout.unknown_notes(runs)]
    notes += [reason for line in lines for reason in line.reasons]
    notes += [run["replicates_reason"] for run in runs if run.get("replicates_reason")]
    return list(dict.fromkeys(notes))


def _left_out_notes(lines: list[Line]) -> list[str]:
    notes = []
    for reason, runs in grouped((" ".join(line.reasons), line.runs[0]) for line in lines).items():
        models = (f"{wording.one_line(run['model'])} on {run['benchmark'] or 'its own gold'}" for run in runs)
        names = list(dict.fromkeys(models))
        if len(names) > _MOST_LEFT_OUT:
            names[_MOST_LEFT_OUT - 1 :] = [f"{len(names) - _MOST_LEFT_OUT + 1} more"]
        notes.append(f"Left out, with no such figure: {wording.listed(names)}. {reason}".strip())
    return notes


def _with_short_headers(found: Layout) -> Layout:
    """Initials in place of the long headers, and a note that spells them out. Headers with the same initials stay."""
    counts = Counter(map(_shortened, found.headers))
    headers = [_shortened(header) if counts[_shortened(header)] == 1 else header for header in found.headers]
    meanings = [f"{short}: {header}." for short, header in zip(headers, found.headers, strict=True) if short != header]
    caption, *notes = found.notes
    return found._replace(headers=headers, notes=[" ".join([caption, *meanings]), *notes])


def _shortened(header: str) -> str:
    words = re.findall(r"\w+", header)
    if len(header) <= _LONGEST_SHORT_HEADER or not words:
        return header
    return "".join(word[0] for word in words).upper() if len(words) > 1 else f"{header[:4]}."
