"""Opening one item of a list."""

from collections.abc import Mapping

import pandas as pd
from markupsafe import Markup

from gsmboard.reports import cards, tables
from gsmboard.scope import Scope
from gsmboard.terms import Row
from gsmboard.ui import session, url
from gsmboard.ui.canvas import show

PRIVATE = "This board keeps the questions and responses of this run private, and shows only its figures."


def opened(rows: pd.DataFrame, known: pd.DataFrame) -> Row:
    """The item that the address names, or else the first of the listed `rows`. It may be any `known` item."""
    wanted = url.here().get("item")
    if not wanted:
        if rows.empty:
            show.end("No item passes these filters. Set one of them back to Any.")
        return tables.records(rows.iloc[:1])[0]
    found = known[known["item"] == wanted]
    if found.empty:
        first = {"Open the first item of the list": url.here().changed(item=None)}
        show.end(f"There is no item {wanted} in this view. The run may not have answered it.", first)
    if not (rows["item"] == wanted).any():
        show.notice("The open item is not among those that pass the filters.")
    return tables.records(found)[0]


def family(run_id: str, item: Row, everything: pd.DataFrame, scope: Scope, filters: Mapping[str, str]) -> Markup:
    """The item's card, then the cards of its seed and the other variants."""
    board, here = session.board(), url.here()
    relatives = everything[(everything["seed"] == item["seed"]) & (everything["item"] != item["item"])]
    members = [item, *tables.records(relatives.iloc[: cards.MOST_RELATIVES])]
    samples = cards.by_item(board.responses(run_id, scope, [member["item"] for member in members]))
    here = here.changed(item=item["item"])
    shown = [cards.card(item, [cards.response(samples[item["item"]], item["item"], here, filters)], here)]
    if len(members) > 1:
        shown.append(Markup("<h2>Its seed and the other variants</h2>"))
    for member in members[1:]:
        shown.append(cards.card(member, [cards.response(samples[member["item"]], member["item"], here, {})]))
    shown += _more(len(relatives), "Choose one from the list to open it.")
    if unasked := board.run_items.unasked(run_id, item["seed"], scope):
        shown += [Markup("<h2>Not answered in this run</h2>"), *map(cards.card, unasked[: cards.MOST_RELATIVES])]
        shown += _more(len(unasked), "")
    return Markup().join(shown)


def _more(members: int, advice: str) -> list[Markup]:
    if members <= cards.MOST_RELATIVES:
        return []
    return [Markup('<p class="note">And {:,} more. {}</p>').format(members - cards.MOST_RELATIVES, advice)]
