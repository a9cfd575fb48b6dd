"""One benchmark's Compare page: a list of pairs of runs, and a file for each. They grow in step with the runs."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, pairwise

import pandas as pd
from markupsafe import Markup

from gsmboard.board.comparison import NothingSharedError
from gsmboard.errors import on_page
from gsmboard.reports import compare_page, comparison, recipes
from gsmboard.reports.site.canvas import FileCanvas
from gsmboard.scope import Scope
from gsmboard.terms import column

MOST_RUNS_FOR_ALL_PAIRS = 4
_ENTRY = Markup('<li><p><a href="{}">{} and {}</a><br>{}</p></li>')


def chosen_pairs(run_ids: Sequence[str]) -> list[tuple[str, str]]:
    """`run_ids` are in the leaderboard's order. Of many runs, each meets the first run and its own neighbours."""
    if len(run_ids) <= MOST_RUNS_FOR_ALL_PAIRS:
        return list(combinations(run_ids, 2))
    leader, *others = run_ids
    return [*((leader, other) for other in others), *pairwise(others)]


def of_benchmark(new_page: Callable[..., FileCanvas], scope: Scope, rows: pd.DataFrame) -> Iterator[FileCanvas]:
    """`rows` are the leaderboard's named rows."""
    index = new_page("compare")
    runs = rows.dropna(subset="items")
    names = dict(zip(runs["run_id"], runs["name"], strict=True))
    entries = []
    for first, second in chosen_pairs(list(names)):
        try:
            differences = index.board.compare(first, second, scope)
        except NothingSharedError as error:
            entries.append(Markup("<li><p>{}</p></li>").format(on_page(str(error))))
            continue
        show = new_page("compare", first=first, second=second)
        sentence = comparison.sentence(differences, names[first], names[second])
        show.answer(sentence)
        index.answer(index.sentence or sentence)
        entries.append(_ENTRY.format(show.address, names[first], names[second], sentence))

        reports = {f"{names[first]}, the first run": first, f"{names[second]}, the second run": second}
        links = {text: show.address.to("report", run=run_id) for text, run_id in reports.items()}
        show.links(links | {"Other pairs of runs": index.address})
        if warning := recipes.single_runs_note(show.board.find(first, scope), show.board.find(second, scope)):
            show.notice(str(warning.parts[0]))
        show.flaws(runs[runs["run_id"].isin([first, second])])
        metric, _ = comparison.row_of(differences, "all", "asp")
        show.header(f"{column(metric).header} by perturbation")
        compare_page.figures(show, differences, metric)
        yield show

    if entries:
        index.caption(_which_pairs(len(runs)))
        index.markup(Markup("<ul>{}</ul>").format(Markup().join(entries)))
    else:
        has = "only one" if len(runs) else "none"
        index.notice(f"Comparing needs two runs with responses, and this benchmark has {has}.")
    yield index


def _which_pairs(runs: int) -> str:
    if runs == 2:
        return "The two runs are compared on the items that both answered."
    if runs <= MOST_RUNS_FOR_ALL_PAIRS:
        which = "Every two runs are compared, on the items that both answered."
    else:
        which = (
            f"Of these {runs} runs, each is compared with the highest and with its neighbours on the leaderboard, on "
            "the items that both answered. A live board compares any two."
        )
    return f"{which} Each p stands alone, whereas the leaderboard's ranks allow for making many comparisons."
