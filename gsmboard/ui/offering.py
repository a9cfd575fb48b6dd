"""Offering the responses behind published rows. Only the owner of a local board can run the command."""

import pandas as pd
from markupsafe import Markup

from gsmboard.fetching.collection import fetch_command
from gsmboard.ui import session
from gsmboard.ui.canvas import show


def offer_responses(rows: pd.DataFrame) -> None:
    """Name the commands that fetch the responses of these rows of the table, unless they are here already."""
    if not session.is_local():
        return
    here = {(run.record.model, run.record.benchmark) for run in session.board().runs()}
    commands: list[str | None] = []
    for study, own in rows.groupby("study"):
        lacking = [row.model for row in own.itertuples() if (row.model, row.benchmark) not in here]
        on_offer = [command for model in lacking if (command := fetch_command(str(study), str(model)))]
        commands += [fetch_command(str(study))] if len(on_offer) > 1 else on_offer
    if commands:
        code = Markup(" and ").join(Markup("<code>{}</code>").format(command) for command in commands)
        show.markup(Markup('<p class="note">To download the authors’ responses and regrade them: {}</p>').format(code))
