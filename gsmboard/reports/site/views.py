"""One benchmark's pages. Each choice of their controls is a file."""

from collections.abc import Callable, Iterator, Mapping
from itertools import product

from gsmboard import terms
from gsmboard.reports import pages
from gsmboard.reports.figures import MOST_RUNS
from gsmboard.reports.site import comparisons
from gsmboard.reports.site.canvas import FileCanvas
from gsmboard.scope import Scope

# A control's label and parameter, with the words for its values. The first value is the default.
Control = tuple[str, str, Mapping[str, str]]
NewPage = Callable[..., FileCanvas]


def of_benchmark(new_page: NewPage, scope: Scope) -> Iterator[FileCanvas]:
    """`new_page` takes a page's name and parameters."""
    show = new_page("leaderboard")
    board = show.board
    runs = board.leaderboard.named(scope)
    show.search_box()
    show.answer(pages.headline(board, scope, runs))
    pages.leaderboard(show, scope, runs)
    if runs["variant_accuracy"].notna().any():
        with show.fold(pages.SCATTER, is_open=False):
            pages.scatter(show, scope, runs)
    yield show

    yield from comparisons.of_benchmark(new_page, scope, runs)

    chosen = runs[runs["run_id"].isin(board.opening.first_choice(runs, scope, MOST_RUNS["perturbations"]))]
    measures = pages.measures(board, scope)
    controls = ("Measure", "measure", measures), ("Split by", "by", _titled("perturbation", "perspective"))
    for show, (metric, by) in _every_choice(new_page, "perturbations", *controls):
        pages.perturbations(show, scope, chosen, metric, by)
        yield show

    parts = _titled("all", *board.leaderboard.named(scope, by="perturbation")["perturbation"])
    controls = ("Perturbation", "perturbation", parts), ("Show", "unit", _titled("shares", "counts"))
    for show, (part, unit) in _every_choice(new_page, "pairs", *controls):
        pages.pairs(show, scope, runs, part, unit)
        yield show

    everything = board.prompts.accuracies(scope)
    if everything.empty:
        show = new_page("prompts")
        show.notice(pages.NO_PROMPTS)
        yield show
        return
    # A model with one prompt has nothing to compare, and is in the table of all.
    subjects = [board.opening.first_subject(everything), *everything.loc[everything["prompts"] > 1, "subject"]]
    controls = ("Model", "model", {subject: subject for subject in subjects}), ("Show", "show", pages.PROMPT_VIEWS)
    for show, (subject, view) in _every_choice(new_page, "prompts", *controls):
        pages.prompts(show, scope, everything, subject, view)
        yield show


def _titled(*values: str) -> dict[str, str]:
    return {value: terms.title(value) for value in values}


def _every_choice(new_page: NewPage, page: str, *controls: Control) -> Iterator[tuple[FileCanvas, tuple[str, ...]]]:
    def unless_default(value: str, options: Mapping[str, str]) -> str | None:
        return None if value == next(iter(options)) else value

    for values in product(*(options for _, _, options in controls)):
        given = zip(controls, values, strict=True)
        show = new_page(page, **{name: unless_default(value, options) for (_, name, options), value in given})
        for label, name, options in controls:
            here = show.address
            show.choice(
                label, {text: here.changed(**{name: unless_default(value, options)}) for value, text in options.items()}
            )
        yield show, values
