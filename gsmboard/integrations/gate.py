"""Whether a run holds against thresholds and against another run, and why."""

from dataclasses import dataclass, field

from gsmboard import formatting, terms, wording
from gsmboard.board import Board
from gsmboard.board.comparison import smallest_drop
from gsmboard.errors import GsmboardError
from gsmboard.formatting import percent
from gsmboard.reports import comparison, recipes
from gsmboard.reports.tables import records
from gsmboard.scope import Scope
from gsmboard.scoring import unknown
from gsmboard.stats.intervals import ALPHA
from gsmboard.terms import Row
from gsmboard.wording import counted

_NOISE = 1e-9  # A figure that equals its threshold holds, whatever its last bits.
HOLDS, FAILS, WARNING = "Holds", "Fails", "Warning"


@dataclass
class Outcome:
    heading: str
    lines: list[tuple[str, str]] = field(default_factory=list)  # Each line is a label and a text.

    @property
    def holds(self) -> bool:
        return all(label != FAILS for label, _ in self.lines)

    def text(self) -> str:
        lines = (f"  {label:<9}{wording.one_line(text)}" for label, text in self.lines)
        return "\n".join([self.heading, *lines, f"The check {'holds' if self.holds else 'fails'}."])


def check(
    board: Board, scope: Scope, run: str, against: str | None, min_asp: float | None, max_pdr: float | None
) -> Outcome:
    """Raises GsmboardError where a run has no figures to judge, so that no gate passes for want of them."""
    row = _row(board, scope, run)
    rests_on = f"{row['source']}, {counted(row['pairs'], 'pair')} of {row['benchmark'] or 'no known benchmark'}"
    outcome = Outcome(f"{_name(row)}: {rests_on}, {scope.grader} grader")
    for metric, limit in (("asp", min_asp), ("pdr", max_pdr)):
        if limit is not None:
            outcome.lines += _threshold(row, metric, limit)
    if outcome.lines:
        parts = records(board.breakdowns.parts_of(row["run_id"], scope).dropna(subset="asp"))
        outcome.lines.append(("Fell", f"From seeds to variants, accuracy {_falls(parts)}."))
    rows = [row]
    if against is not None:
        rows.append(_row(board, scope, against))
        outcome.lines += _against(board, scope, *rows)
    outcome.lines += dict.fromkeys(line for each in rows for line in _reservations(each))
    return outcome


def _row(board: Board, scope: Scope, run: str) -> Row:
    found = board.find(run, scope)
    found = board.successor(found.id, scope) or found
    table = board.table(scope)
    rows = records(table[table["run_id"] == found.id])
    if not rows:
        where = f" under {scope.benchmark}" if scope.benchmark else ""
        raise GsmboardError(f"Run {found.id} is not on the board{where}. `gsmboard table` lists the runs that are.")
    row = rows[0]
    if row["asp"] is None:
        remedy = (
            "Add what it lacks with `gsmboard ingest FILE --into RUN`." if row["items"] else "Score it in another way."
        )
        raise GsmboardError(f"{_name(row)} cannot be checked. {row['reason']} {remedy}")
    return row


def _name(row: Row) -> str:
    return f"{wording.one_line(row['model'])} ({row['run_id']})"


def _threshold(row: Row, metric: str, limit: float) -> list[tuple[str, str]]:
    if row[metric] is None:
        return [(FAILS, f"{row['reason']} It has to be at most {percent(limit)}.")]
    # The figure is judged with its unknown verdicts at their worst.
    least, most = formatting.ends(row, metric)
    if metric == "asp":
        worst, within, beyond = least, "at least", "below"
        holds = worst >= limit - _NOISE
    else:
        worst, within, beyond = most, "at most", "above"
        holds = worst <= limit + _NOISE
    digits = 2
    if holds:
        relation = f"is {within}"
    else:
        relation = f"may be {beyond}" if least <= limit <= most else f"is {beyond}"
        # A near miss must not read as "50.00% is below 50.00%".
        while digits < 7 and percent(worst, digits) == percent(limit, digits):
            digits += 1
    ends = formatting.interval(row, metric, ", ")
    figure = f"{formatting.rate(row, metric, digits)} [{ends}]"
    text = f"{metric.upper()} is {figure}, which {relation} {percent(limit, digits)}."
    lines = [(HOLDS if holds else FAILS, text)]
    if ends == terms.TOO_FEW_SOLVED:
        lines.append((WARNING, f"{row['reason']} Ask more questions."))
    elif row[f"{metric}_low"] < limit < row[f"{metric}_high"]:
        lines.append(("", "The threshold is inside the 95% interval, so other questions could turn this result."))
    return lines


def _falls(parts: list[Row]) -> str:
    """The perturbations that fell beyond chance, or else the perturbation that fell most."""
    fallen = [part for part in parts if formatting.assured(part, "delta") < -_NOISE]
    fallen.sort(key=lambda part: formatting.assured(part, "delta"))
    if not fallen and any(formatting.ends(part, "delta")[0] < -_NOISE for part in parts):
        return "may have fallen: unknown verdicts leave that open"
    if not fallen:
        return "fell under no perturbation"
    sure = [part for part in fallen if part["p_value"] < ALPHA]
    named = wording.listed([_fall(part) for part in sure or fallen[:1]])
    if sure:
        return f"fell beyond chance under {named}"
    as_known = ", by the known verdicts" if any(part["delta_min"] is not None for part in parts) else ""
    return f"fell most under {named}{as_known}, which may be chance"


def _fall(part: Row) -> str:
    size = formatting.points(formatting.assured(part, "delta"))
    if part["delta_min"] is not None:
        size = f"at least {size}"
    details = f"{size}, corrected {formatting.p_text(part['p_value'])}"
    if cut_off := formatting.cut_off_part(part):
        details += f"; {cut_off}"
    return f"{terms.in_a_sentence(part['perturbation'])} ({details})"


def _against(board: Board, scope: Scope, row: Row, other: Row) -> list[tuple[str, str]]:
    ids = row["run_id"], other["run_id"]
    differences = board.compare(*ids, scope)
    parts = records(differences[differences["metric"] == "asp"])
    if not parts:
        raise GsmboardError(
            f"{_name(row)} and {_name(other)} share no pair, so their ASPs cannot be compared. "
            "`gsmboard benchmark questions NAME --missing RUN` lists what a run has not answered."
        )
    overall = parts.pop(0)
    is_worse = overall["delta"] < 0 and overall["p_value"] < ALPHA
    may_be_worse = overall["p_at_worst"] is not None and overall["p_at_worst"] < ALPHA
    verdict = comparison.sentence(differences, _name(row), _name(other))
    if may_be_worse and not is_worse:
        verdict += " With the unknown verdicts at their worst, this run would fail the test."
    lines = [
        (FAILS if is_worse or may_be_worse or row["doubts"] or other["doubts"] else HOLDS, verdict),
        ("Fell", f"Against {_name(other)}, ASP {_falls(parts)}."),
    ]
    seeds = counted(overall["seeds"], "shared seed question")
    drop = smallest_drop(board.queries, *ids, scope)
    if drop is not None:
        seen = f"a drop in ASP of {formatting.points(drop)} would be seen four times in five"
        lines.append(("Power", f"On {seeds}, {seen}. A smaller one may be missed."))
    else:
        lines.append((WARNING, f"On {seeds}, no drop in ASP is likely to be seen, however large. Ask more questions."))
    if note := recipes.single_runs_note(*(board.find(run_id, scope) for run_id in ids)):
        lines.append((WARNING, note))
    if ids[0] == ids[1]:
        lines.append((WARNING, "Both are the same run, so the comparison says nothing."))
    if overall["pairs"] < max(row["pairs"], other["pairs"]):
        sizes = f"{overall['pairs']:,} of this run's {row['pairs']:,} and of the other's {other['pairs']:,}"
        lines.append((WARNING, f"Only shared pairs were compared: {sizes}."))
    return lines


def _reservations(row: Row) -> list[tuple[str, str]]:
    lines = [(FAILS, f"{_name(row)} has a doubt. {doubt}") for doubt in (row["doubts"] or "").splitlines()]
    if explanation := unknown.explained(row):
        lines.append(("Unknown", f"{_name(row)}: {explanation}"))
    if row["coverage"] is None:
        lines.append((WARNING, f"{_name(row)} matches no benchmark, so nothing shows whether it is complete."))
    elif row["block"] == "partial":
        covered = f"{percent(row['coverage'], 1)} of the pairs of {row['benchmark']}"
        lines.append((WARNING, f"{_name(row)} is partial: it answered {covered}."))
    return lines
