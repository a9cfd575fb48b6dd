"""Items whose gold may be wrong, because strong runs agree on another answer."""

from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from gsmboard.scope import Scope
from gsmboard.store import REGRADED

if TYPE_CHECKING:
    from gsmboard.board.board import Board

LEAST_ACCURACY = 0.7
MOST_RUNS = 10  # For each benchmark.
LEAST_AGREEING, LEAST_SHARE = 2, 2 / 3
COLUMNS = ["item", "benchmark", "perturbation", "question", "gold", "agreed_answer", "agreeing", "asked", "run_id"]

# A guess that follows noticing the missing fact bears the gold out, so it is no vote against it.
_QUERY = """
    with answers as (
        select
            *,
            case outcome when 'abstained' then 'None' else answer end as agreed_answer,
            count(*) over (partition by item) as asked
        from decoded_samples
        where pair_tag = ''
    )
    select item, any_value(perturbation) as perturbation, any_value(gold) as gold, agreed_answer,
        count(*) as agreeing, any_value(asked) as asked, min(run_id) as run_id
    from answers
    where score = 0 and outcome <> 'no_answer' and not (outcome = 'noticed_but_guessed' and gold = 'None')
    group by item, agreed_answer
    having agreeing >= ? and agreeing >= ? * any_value(asked) - 1e-9
    order by agreeing desc, any_value(gold) = 'None', item
"""


def find(board: "Board", scope: Scope) -> pd.DataFrame:
    """Each model's best run votes, by the majority of its samples. No preview does, so that all see one list."""
    neutral = Scope(benchmark=scope.benchmark)
    rows = board.table(neutral)
    strong = rows[(rows["source"] == REGRADED) & (rows["accuracy"] >= LEAST_ACCURACY)]
    strong = strong.sort_values(["block", "accuracy"], ascending=[True, False]).drop_duplicates(["benchmark", "model"])
    known = board.catalog.every_run()
    found = []
    for benchmark, best in strong.groupby("benchmark"):
        if len(best) < LEAST_AGREEING:
            continue
        runs = [known[run_id] for run_id in best["run_id"][:MOST_RUNS]]
        with board.cursor(runs, replace(neutral, decoding="majority")) as cursor:
            items = cursor.sql(_QUERY, params=[LEAST_AGREEING, LEAST_SHARE]).df()
        questions = board.catalog.shelf.load(str(benchmark)).by_id
        found.append(items.assign(benchmark=benchmark, question=[questions[item].question for item in items["item"]]))
    return pd.concat(found, ignore_index=True)[COLUMNS] if found else pd.DataFrame(columns=COLUMNS)
