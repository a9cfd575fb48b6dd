"""What a bare `gsmboard table` prints: the user's runs and GSM-Plus, and a line for each thing left out."""

from collections import Counter
from collections.abc import Sequence

from gsmboard.board import Board
from gsmboard.board.opening import own_benchmarks
from gsmboard.board.selection import shown_under
from gsmboard.reports import layout, tables, typesetting
from gsmboard.scope import ANY_GSM_PLUS, Scope
from gsmboard.store.runs import PUBLISHED
from gsmboard.terms import Row
from gsmboard.wording import counted

WIDTH = 80


def render(board: Board, scope: Scope, width: int) -> str:
    """A wider terminal shows more columns only once the user has runs."""
    runs = board.runs(scope)
    own = [run for run in runs if not run.record.example]
    if not own:
        width = min(width, WIDTH)
    benchmarks = {ANY_GSM_PLUS, *own_benchmarks(own)}
    # The examples need no figures, which keeps a first start quick.
    everything = board.showing_only(own).table(scope, reference=True)
    is_shown = everything["benchmark"].fillna(ANY_GSM_PLUS).map(shown_under).isin(benchmarks)
    frame = everything[is_shown]

    columns = tables.leaderboard_columns(frame)
    if (frame["source"] != PUBLISHED).any():
        columns.append("run_id")
    rows = tables.records(frame)
    table = layout.fitted(rows, columns, width)
    flaws = layout.flaw_notes(rows)
    notes = [note for note in table.notes if note not in flaws]
    notes += _where_flaws_are(rows)
    notes += _other_benchmarks(tables.records(everything[~is_shown]))
    if len(own) < len(runs):
        notes.append(f"{counted(len(runs) - len(own), 'example run')} of small models: gsmboard table --examples")
    return typesetting.typeset(table._replace(notes=notes), "text", width)


def _where_flaws_are(rows: Sequence[Row]) -> list[str]:
    benchmarks = dict.fromkeys(row["benchmark"] for row in rows if row["flaws"])
    return [f"† Has a known flaw. To read it: gsmboard table --benchmark {name}" for name in benchmarks]


def _other_benchmarks(published: Sequence[Row]) -> list[str]:
    counts = Counter(row["benchmark"] for row in published)
    return [
        f"{counted(count, 'more published row')}: gsmboard table --benchmark {name}" for name, count in counts.items()
    ]
