"""One run's report: how robust it is, where and how it breaks, and what that rests on."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd
from markupsafe import Markup

from gsmboard import formatting, terms, wording
from gsmboard.board import Board
from gsmboard.board.items import is_ever_wrong
from gsmboard.board.selection import shown_under
from gsmboard.errors import GsmboardError
from gsmboard.formatting import percent
from gsmboard.reports import across, answers, cards, html, provenance, report_tables, tables
from gsmboard.reports.address import Address
from gsmboard.reports.causes import Explanation, explained
from gsmboard.reports.html_tables import counted_by, full_bar
from gsmboard.reports.leads import with_its_family
from gsmboard.reports.shown_table import ShownTable
from gsmboard.scope import Scope
from gsmboard.scoring import unknown
from gsmboard.store.runs import PUBLISHED
from gsmboard.terms import Row
from gsmboard.wording import counted, one_line

_EXAMPLES = 3
_LENGTHS = ["tokens", "cut_off"]
_LONGEST_QUOTE = 400
_NO_ITEMS = "Published figures have no responses, so that is unknown."

QuotedFailure = list[tuple[Row, list[Row]]]  # A solved seed and its broken variant, or one wrong item, with samples.


@dataclass
class Opening:
    """What the board's table alone says of a run. A page shows it while the rest is worked out."""

    row: Row
    scope: Scope
    summary: str
    place: str
    doubts: list[str]
    unknown: str | None  # Why its figures are ranges, and the remedy.

    @property
    def figures(self) -> list[str]:
        if self.row["variant_accuracy"] is None:
            return ["accuracy", "f1", "items", *_LENGTHS]
        return ["asp", "pdr", "seed_accuracy", "variant_accuracy", "all_solved", "pairs", *_LENGTHS]


@dataclass
class RunReport(Opening):
    hurts: str
    parts: pd.DataFrame
    facts: list[tuple[str, str]]
    causes: Explanation | None
    has_items: bool = False  # Its questions and responses can be shown.
    failing: str = _NO_ITEMS
    failures: pd.DataFrame = field(default_factory=pd.DataFrame)
    examples: list[QuotedFailure] = field(default_factory=list)
    length: str | None = None
    profile: pd.DataFrame = field(default_factory=pd.DataFrame)  # It is empty for a single benchmark.
    spreads: list[across.Spread] = field(default_factory=list)

    @property
    def title(self) -> str:
        return f"How robust is {one_line(self.row['model'])}?"

    @property
    def changes_title(self) -> str:
        has_gain = (self.parts["pdr_max"].fillna(self.parts["pdr"]) < 0).any()
        return "Which changes hurt or help it" if has_gain else "Which changes hurt it"

    @property
    def lengths(self) -> pd.DataFrame:
        """The parts that have tokens or cut-offs, the longest first."""
        return self.parts.dropna(subset=_LENGTHS, how="all").sort_values(_LENGTHS, ascending=False, kind="stable")

    @cached_property
    def shown_tables(self) -> dict[str, ShownTable]:
        """Those that have rows, by their keys."""
        found = [
            report_tables.causes(self.causes.parts if self.causes else []),
            report_tables.changes(self.parts, self.part_metric),
            report_tables.profile(self.profile, self.row["run_id"]),
            report_tables.failures(self.failures),
        ]
        if self.length:
            found.append(report_tables.lengths(self.lengths))
        return {table.key: table for table in found if not table.rows.empty}

    @property
    def original_answers(self) -> str:
        if self.row["original_answer"] is None:
            return ""
        share = formatting.cell(self.row, "original_answer")
        return f"Of its wrong answers to variants whose gold differs from their seed's, {share} give the seed's gold."

    @property
    def part_metric(self) -> str:
        return "pdr" if self.parts["pdr"].notna().any() else "accuracy"

    @property
    def examples_title(self) -> str:
        return "Solved, then broken" if len(self.examples[0]) > 1 else "Some wrong responses"

    @property
    def examples_note(self) -> str:
        if len(self.examples[0]) > 1:
            return "Short questions from the changes that cost most, not a fair sample."
        return "Short questions, not a fair sample."


def find_row(board: Board, run: str, scope: Scope) -> str:
    """The id of a run or of a published row. A run with responses goes before a published row of its name."""
    rows = board.table(scope)
    named = (rows["model"].str.casefold() == run.casefold()) | (rows["run_id"] == run)
    if named.any() and (rows.loc[named, "source"] == PUBLISHED).all():
        return str(rows.loc[named, "run_id"].iloc[0])
    found = board.find(run, scope)
    return (board.successor(found.id, scope) or found).id


def opening(board: Board, run_id: str, scope: Scope) -> Opening:
    if scope.benchmark is None:  # Its place is among the runs of its own benchmark.
        run = board.successor(run_id, scope)
        studies = (row for study in board.studies() for row in study.rows if row["run_id"] == run_id)
        benchmark = run.record.benchmark if run else next((row["benchmark"] for row in studies), None)
        scope = replace(scope, benchmark=shown_under(benchmark))
    rows = board.leaderboard.named(scope)
    own = rows[rows["run_id"] == run_id]
    if own.empty:
        raise GsmboardError(f"Run {run_id} is not on the board under {scope.benchmark}. It may have been removed.")
    (row,) = tables.records(own)
    doubts = (row["doubts"] or "").splitlines()
    return Opening(row, scope, answers.robustness(row), answers.place(row, rows), doubts, unknown.explained(row))


def completed(board: Board, start: Opening, with_examples: bool = True) -> RunReport:
    row, scope = start.row, start.scope
    parts = board.breakdowns.parts_of(row["run_id"], scope)
    parts = parts.loc[parts["pdr_min"].fillna(parts["pdr"]).sort_values(ascending=False, kind="stable").index]
    facts = provenance.of_row(row, board, scope)
    causes = explained(board, row, scope)
    report = RunReport(**vars(start), hurts=answers.hurting(parts), parts=parts, facts=facts, causes=causes)
    if row["source"] == PUBLISHED:
        return report
    report.has_items = board.find(row["run_id"], scope).has_text
    if not row["items"]:
        report.failing = row["reason"]
        return report
    _add_failures(report, board, scope)
    if with_examples and report.has_items and row["answered"] is not None:
        report.examples = _examples(report, board, scope)
    profile = board.profiles.of_run(row["run_id"], scope)
    if len(profile) > 1:
        report.profile = profile
    report.spreads = across.spreads(board.profiles.spread(row["run_id"], scope))
    return report


def _add_failures(report: RunReport, board: Board, scope: Scope) -> None:
    run_id = report.row["run_id"]
    if report.row["answered"] is None:
        report.failing = "It has no responses to read, so that is unknown."
        if not report.lengths.empty:
            report.length = "Its file has no responses, and these figures are as it states them."
        return
    report.failures = board.run_items.failures(run_id, scope)
    report.failing = _failing(report.failures, bool(report.row["unknown"]))
    report.length = _length(board.run_items.lengths(run_id, scope))


def _examples(report: RunReport, board: Board, scope: Scope) -> list[QuotedFailure]:
    run_id = report.row["run_id"]
    is_in_doubt = board.benchmark_errors.gold_in_doubt(board.find(run_id, scope), scope)
    chosen = _telling(board.items(run_id, scope), list(report.parts["perturbation"]), is_in_doubt)
    samples = cards.by_item(board.responses(run_id, scope, [item for example in chosen for item in example]))
    return [[(samples[item][0], samples[item]) for item in example] for example in chosen]


def _failing(failures: pd.DataFrame, has_unknown: bool) -> str:
    if failures.empty:
        return "None of its responses is known to be wrong." if has_unknown else "None of its responses is wrong."
    ways = {
        "wrong_answer": "give a wrong answer",
        "guess": "guess where a needed fact is missing",
        "needless_abstention": "call a sound question unanswerable",
        "missing_answer": "give no answer",
    }
    shares = [f"{percent(row['share'], 1)} {ways[row['failure']]}" for row in tables.records(failures)]
    return f"Of its {counted(int(failures['responses'].sum()), 'wrong response')}, {wording.listed(shares)}."


def _length(lengths: pd.DataFrame) -> str:
    unit = "tokens" if lengths["tokens"].notna().all() else "characters"
    medians = []
    for row in tables.records(lengths):
        median = f"{formatting.fixed(row[unit], 0)} {unit}"
        if len(lengths) > 1:
            median += " on variants" if row["is_variant"] else " on seeds"
        medians.append(median)
    sentence = f"Its median response has {wording.listed(medians)}."
    if unit != "tokens":
        sentence += " Its file does not count the tokens of every response."
    return sentence


def _telling(items: pd.DataFrame, costliest: list[str], is_in_doubt: Callable[[str], bool]) -> list[list[str]]:
    """Broken pairs of different seeds, one for each of the costliest perturbations first. Without any, wrong items.

    An item whose gold is in doubt is passed over, since the response to it may be right.
    """
    is_paired = (items["seed_only"] > 0).any()
    rows = items[items["seed_only"] > 0] if is_paired else items[is_ever_wrong(items)]
    rows = rows.assign(
        cost=rows["perturbation"].map({part: place for place, part in enumerate(costliest)}),
        unclear=rows["missing_answer"] - rows["seed_only"].fillna(0),
        length=rows["question"].str.len(),
        family=rows["seed"].fillna(rows["item"]),
    ).sort_values(["cost", "unclear", "length", "item"])
    chosen: list[list[str]] = []
    used: list[str] = []
    while len(chosen) < _EXAMPLES and not rows.empty:
        fresh = rows[~rows["perturbation"].isin(used)]
        row = (rows if fresh.empty else fresh).iloc[0]
        example = [row["seed"], row["item"]] if is_paired else [row["item"]]
        if any(map(is_in_doubt, example)):
            rows = rows[rows["item"] != row["item"]]
            continue
        chosen.append(example)
        used.append(row["perturbation"])
        rows = rows[rows["family"] != row["family"]]
    return chosen


def _shown(example: QuotedFailure) -> list[tuple[Row, cards.Response]]:
    verdicts = ["right", "wrong"] if len(example) > 1 else ["wrong"]
    return [
        (item, cards.response(samples, item["item"], None, {"verdict": verdict}))
        for (item, samples), verdict in zip(example, verdicts, strict=True)
    ]


def opening_html(start: Opening) -> Markup:
    return html.render("report_opening.html", report=start)


def body_html(report: RunReport, address: Address | None = None) -> Markup:
    """All that follows the opening. With an address, its figures link to their items."""
    run_id = report.row["run_id"]
    address = address if report.has_items else None

    def card(item: Row, response: cards.Response) -> Markup:
        more = with_its_family(address, run_id, response) if address else None
        return cards.card(item, [response._replace(more=more)])

    return html.render(
        "report.html",
        report=report,
        longest=full_bar(report.parts, "tokens"),
        across=across,
        examples=[[card(*shown) for shown in _shown(example)] for example in report.examples],
        address=address,
        counted_by=counted_by,
    )


def as_document(report: RunReport) -> str:
    """One file that needs no other, and no script."""
    body = opening_html(report) + body_html(report)
    return html.render("document.html", title=report.title, body=body, stylesheet=html.stylesheet("document.css"))


def as_text(report: RunReport, width: int) -> str:
    def wrapped(text: str, label: str = "") -> str:
        indent = " " * len(label)
        return textwrap.fill(
            one_line(text), width, break_on_hyphens=False, initial_indent=label, subsequent_indent=indent
        )

    def labelled(pairs: list[tuple[str, str]]) -> str:
        return "\n".join(wrapped(text, f"  {label:<18}") for label, text in pairs)

    def table(rows: pd.DataFrame, shown: list[str]) -> list[str]:
        return [] if rows.empty else [tables.render(rows, "text", shown).rstrip()]

    row, metric = report.row, report.part_metric
    figures = [
        (terms.column(name).header, formatting.cell(row, name)) for name in report.figures if row[name] is not None
    ]
    shown = ["perturbation", metric]
    if report.parts["chance"].notna().any():
        shown.append("chance")
    ends = [f"{metric}_{end}" for end in ("low", "high", "min", "max")]
    parts = report.parts.filter(items=[*shown, *ends, "solved_seeds"]).dropna(subset=metric)
    doubts = [wrapped(f"These figures may be wrong: {doubt}", "‡ ") for doubt in report.doubts]
    sections = {
        report.title: [
            wrapped(report.summary),
            *doubts,
            wrapped(report.unknown or ""),
            labelled(figures),
            wrapped(report.place),
        ],
    }
    if causes := report.causes:
        sections[causes.title] = [
            wrapped(causes.sentence),
            labelled(list(map(_cause_line, causes.parts))),
            wrapped(causes.note),
            wrapped(causes.overthinking),
        ]
    sections[report.changes_title] = [wrapped(report.hurts), *table(parts, shown)]
    if report.spreads:
        sections["Its spread over instance sets"] = [wrapped(spread.sentence) for spread in report.spreads]
    if not report.profile.empty:
        profile = across.profile_text(report.profile, width)
        about = f"{across.profile_sentence(report.profile)} {across.NEVER_AVERAGED}"
        sections["Across benchmarks"] = [wrapped(about), profile.rstrip()]
    sections["How it fails"] = [wrapped(report.failing), wrapped(report.original_answers)]
    if report.examples:
        paragraphs = [wrapped(report.examples_note)]
        for example in report.examples:
            paragraphs.append(labelled([line for item, response in _shown(example) for line in _lines(item, response)]))
        sections[report.examples_title] = paragraphs
    if report.length:
        lengths = report.lengths.filter(regex="^(perturbation|seed_tokens|(tokens|cut_off)(_low|_high)?)$")
        stated = [name for name in ("tokens", "seed_tokens", "cut_off") if lengths[name].notna().any()]
        sections["How long it answers"] = [wrapped(report.length), *table(lengths, ["perturbation", *stated])]
    sections["Where its figures come from"] = [labelled(report.facts)]
    blocks = []
    for title, paragraphs in sections.items():
        underline = "-" * min(len(title), width)
        blocks.append(f"{wrapped(title)}\n{underline}")
        blocks += [paragraph for paragraph in paragraphs if paragraph]
    return "\n\n".join(blocks) + "\n"


def _cause_line(part: Row) -> tuple[str, str]:
    size = terms.UNKNOWN if part["reason"] else formatting.cell(part, "share")
    return part["label"], f"{size}. {part['meaning']}"


def _lines(item: Row, response: cards.Response) -> list[tuple[str, str]]:
    sample = response.sample
    text = (sample["response"] or "").strip()
    if len(text) > _LONGEST_QUOTE:
        text = f"…{text[-_LONGEST_QUOTE:]}"
    kind = terms.title(item["perturbation"] or "question")
    graded = f"answer {sample['answer'] or 'none'}, gold {item['gold']}: {formatting.value_text(sample, 'score')}"
    return [
        ("Question", f"({kind}) {item['question']}"),
        ("Response", text),
        ("Graded", graded),
    ]
