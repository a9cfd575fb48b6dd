"""The rows that a user names for a table or a figure."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from gsmboard.board import Board
from gsmboard.errors import GsmboardError
from gsmboard.scope import Scope
from gsmboard.store import finding
from gsmboard.store.runs import PUBLISHED
from gsmboard.wording import composed


def ids_of(board: Board, names: Sequence[str], scope: Scope, replicates: bool = False) -> list[str]:
    """The ids of all runs and published rows with these names, in the names' order.

    With `replicates`, a name brings all runs of its recipes.
    """
    rows = board.table(scope, reference=True)
    published = rows[rows["source"] == PUBLISHED]
    found: list[str] = []
    for name in names:
        is_named = (published["model"].str.casefold() == composed(name).casefold()) | (published["run_id"] == name)
        found += list(published.loc[is_named, "run_id"])
        runs = finding.all_named(name, board.runs(scope))
        if is_named.any() and not runs:
            continue
        if not runs:
            _check_is_not_elsewhere(board, name, scope)
        if replicates:
            found += [run.id for recipe in board.recipes.find(name, scope) for run in (*recipe.runs, *recipe.left_out)]
        else:
            ids = {run.id for run in runs} or {_id_in_view(board, name, scope)}
            found += [run_id for run_id in rows["run_id"] if run_id in ids]
    return list(dict.fromkeys(found))


def _check_is_not_elsewhere(board: Board, name: str, scope: Scope) -> None:
    everywhere = Scope(previews=scope.previews)
    models = set(board.table(everywhere, reference=True)["model"].str.casefold())
    if name.casefold() in models or finding.all_named(name, board.runs(everywhere)):
        raise GsmboardError(f"{name} is not under {scope.benchmark}. Give one benchmark's runs at a time.")


def _id_in_view(board: Board, name: str, scope: Scope) -> str:
    """The run that an earlier id now means. For any other name, the error says why it is not shown."""
    run = board.find(name, scope)
    run = board.successor(run.id, scope) or run
    if run.id not in {each.id for each in board.runs(scope)}:
        raise GsmboardError(f"Run {run.id} is not on the board in this view. It may have been removed.")
    return run.id


class Chosen(NamedTuple):
    """The named rows, on a board that ranks their runs among each other. Without names, it is the whole board."""

    board: Board
    scope: Scope
    ids: list[str]
    replicates: bool

    @classmethod
    def of(cls, board: Board, names: Sequence[str], scope: Scope, replicates: bool = False) -> "Chosen":
        if not names:
            return cls(board, scope, [], replicates)
        ids = ids_of(board, names, scope, replicates)
        return cls(board.showing_only([run for run in board.runs(scope) if run.id in ids]), scope, ids, replicates)

    @classmethod
    def of_examples(cls, board: Board, scope: Scope, replicates: bool = False) -> "Chosen":
        examples = [run for run in board.runs(scope) if run.record.example]
        if not examples:
            raise GsmboardError("No example is in this view. Leave out --benchmark, or run `gsmboard fetch examples`.")
        rows = board.table(scope)
        return cls(board.showing_only(examples), scope, list(rows.loc[rows["example"], "run_id"]), replicates)

    def table(self, by: str | None = None, reference: bool = False) -> pd.DataFrame:
        rows = self.board.table(self.scope, by, reference or bool(self.ids), self.replicates)
        if not self.ids:
            return rows
        return rows[(rows["source"] != PUBLISHED) | rows["run_id"].isin(self.ids)].reset_index(drop=True)
