"""Telling which runs answered the same items, so that only those are set against each other."""

import pandas as pd

from gsmboard.board.engine import Cursor
from gsmboard.board.queries import Queries
from gsmboard.scope import Scope

# An item counts with its gold, and with whether its seed was answered too. A null perturbation stands for all items.
_QUERY = """
select
    run_id,
    case when grouping(perturbation) = 0 then coalesce(perturbation, '') end as part,
    sum(md5_number_lower(concat_ws(' ', item, gold, is_paired)))::varchar as item_set
from (select distinct run_id, item, perturbation, gold from item_scores)
left join (select distinct run_id, item, true as is_paired from pairs) using (run_id, item)
group by grouping sets ((run_id, perturbation), (run_id))
"""


def item_sets(queries: Queries, scope: Scope) -> dict[tuple[str, str | None], str]:
    """A fingerprint of the items that a run answered: under each perturbation, and under None for all of them."""

    def query(cursor: Cursor) -> pd.DataFrame:
        return cursor.sql(_QUERY).df()

    runs = queries.runs(scope)
    if not runs:
        return {}
    rows = queries.cached_query("item sets by perturbation", runs, scope, query)
    return {(row.run_id, None if pd.isna(row.part) else row.part): row.item_set for row in rows.itertuples()}
