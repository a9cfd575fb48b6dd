"""Which rows of Trends lie on one line."""

from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement

import pandas as pd

from gsmboard.board.recipes import Recipe, training_of

LINE = ["line", "training", "block", "prompt", "benchmark", "source"]  # Rows that are alike in these are joined.


def with_lines(rows: pd.DataFrame, against: str, recipes: Mapping[str, Recipe]) -> pd.DataFrame:
    """The rows with the name of their `line`: their family, or for checkpoints without one, their model.

    Recipes that share a family and a step each get a line of their own, which `training` tells apart.
    """
    rows = rows.assign(line=rows["family"], training="", is_joined=True)
    if against == "parameters":
        return rows
    is_checkpoint = rows["step"].notna()
    rows["line"] = rows["line"].fillna(rows["model"].where(is_checkpoint))
    replicated = [key for key, recipe in recipes.items() if recipe.replicates != [None]]
    is_recipe = is_checkpoint & rows["run_id"].isin(recipes) & (rows["run_id"].isin(replicated) | rows["family"].isna())
    lines = rows.groupby(LINE, dropna=False).ngroup()
    is_crowded = lines.isin(lines[is_recipe & rows.duplicated([*LINE, "step"], keep=False)])
    trainings = {key: f"{training_of(recipe.runs[0])} {key in replicated}" for key, recipe in recipes.items()}
    return rows.assign(
        line=rows["model"].where(is_crowded, rows["line"]),
        training=rows["run_id"].map(trainings).where(is_crowded, ""),
    )


def common_replicates(checkpoints: Sequence[Recipe]) -> list[str | None]:
    """The replicates that a line follows: those that join most runs, and if possible several at two steps or more."""
    sets = [frozenset(recipe.replicates) for recipe in checkpoints]
    candidates = [ours & theirs for ours, theirs in combinations_with_replacement(sets, 2)]

    def worth(candidate: frozenset[str | None]) -> tuple[bool, bool, int, int]:
        steps = sum(candidate <= own for own in sets)
        return steps > 1, len(candidate) > 1, steps * len(candidate), steps

    return list(max((candidate for candidate in candidates if candidate), key=worth))
