"""Whether the leader's lead may be chance."""

import pandas as pd

from gsmboard.board import Board
from gsmboard.board.comparison import NothingSharedError
from gsmboard.formatting import assured, p_text
from gsmboard.reports import comparison, tables
from gsmboard.scope import Scope
from gsmboard.stats.intervals import ALPHA
from gsmboard.store.runs import PUBLISHED


def sentence(board: Board, scope: Scope, contenders: pd.DataFrame, metric: str) -> str:
    """`contenders` are two or more named rows, the highest by `metric` first."""
    top, second = tables.records(contenders.iloc[:2])
    if PUBLISHED in (top["source"], second["source"]):
        # A published row has no items to test, so the leader's interval must lie above all others.
        is_clear = (contenders[f"{metric}_high"].iloc[1:] < contenders[f"{metric}_low"].iloc[0]).all()
        return "" if is_clear else "Its lead may be chance."
    # Where the ranks tell, the sentence must agree with them. They also count the runs that a search hides.
    is_ranked_first = metric == "asp" and top["rank_best"] == 1 and top["rank_group"] == second["rank_group"]
    if is_ranked_first and _is_whole(board, scope, contenders):
        if top["rank_worst"] > 1:
            return "Its lead may be chance."
        return f"Its lead over {second['name']} is more than chance explains."
    try:
        differences = board.compare(top["run_id"], second["run_id"], scope)
    except NothingSharedError:
        return f"Its lead over {second['name']} may be chance: they answered different questions."
    tested, row = comparison.row_of(differences, "all", metric)
    if tested != metric or row["p_value"] is None or assured(row, "delta") <= 0:
        return f"Its lead over {second['name']} may be chance: the questions that both answered do not show it."
    verdict = "is more than chance explains" if row["p_value"] < ALPHA else "may be chance"
    return f"Its lead over {second['name']} {verdict} ({p_text(row['p_value'])})."


def _is_whole(board: Board, scope: Scope, contenders: pd.DataFrame) -> bool:
    """Whether all the runs that are ranked with the leader are among the contenders."""
    rows = board.leaderboard.named(scope)
    ranked_together = rows[rows["rank_group"].isin([contenders["rank_group"].iloc[0]])]
    return bool(ranked_together["run_id"].isin(contenders["run_id"]).all())
