"""The controls that several pages have: the scope, and a choice of runs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NoReturn

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gsmboard.benchmarks.registry import BUILT_IN, GSM_PLUS_VERSIONS
from gsmboard.board.recipes import Recipe, rival
from gsmboard.reports import empty_views, studies
from gsmboard.reports.address import STICKY
from gsmboard.reports.pages import BENCHMARK_WORDS
from gsmboard.reports.provenance import changed_scoring
from gsmboard.scope import ANY_GSM_PLUS, DECODINGS, GRADERS, NO_BENCHMARK, REWARDS, Scope
from gsmboard.store import examples
from gsmboard.ui import session, url
from gsmboard.ui.canvas import NothingMore, show
from gsmboard.ui.offering import offer_responses
from gsmboard.wording import counted

_ALL = "all benchmarks"
# These parameters name things of one benchmark, so a change of benchmark clears them.
_OF_A_BENCHMARK = ("models", "model", "run", "first", "second", "item", "facet", "perturbation", "rule", "samples")
_OWN_REWARDS = "each run's own"
_GRADER_WORDS = {"default": "gsmboard's", "paper": "The paper's"}
_REWARD_WORDS = {
    "auto": "its outcome score, or else its last step's",
    "outcome": "its outcome score",
    "last": "its last step's score",
    "min": "its lowest step score",
    "product": "the product of its step scores",
}
_BENCHMARK_WORDS = {_ALL: "All benchmarks", **BENCHMARK_WORDS}


def bar() -> DeltaGenerator:
    """A row of controls, which wraps on a narrow screen."""
    return st.container(horizontal=True, vertical_alignment="bottom")


def visitor_scope() -> Scope:
    preview = session.graded_preview()
    return Scope(previews=(preview.folder,) if preview else ())


def scope(everywhere: bool = False, needs: Sequence[str] = ()) -> Scope:
    """Choose the benchmark and the scoring, inside `bar`.

    A page that ranks nothing may start from `everywhere`. Any other starts where the user's runs have what it `needs`.
    """
    base, board = visitor_scope(), session.board()
    benchmark = _choose_benchmark(base, _ALL if everywhere else board.opening.benchmark(base, needs))
    of_a_study = studies.grader_choice(board, Scope(benchmark=None if benchmark == _ALL else benchmark))
    if of_a_study:
        about = "The study's two graders. Runs follow, with gsmboard's grader and with the GSM-Plus paper's."
        grader = url.choice("Grader", "grader", of_a_study, buttons=True, help=about)
    with url.menu("scoring", "Scoring"):
        if not of_a_study:
            about = "Published GSM-Plus rows always carry the paper's grader. Choose it to compare like with like."
            grader = url.choice("Grader", "grader", GRADERS, _GRADER_WORDS.__getitem__, buttons=True, help=about)
        critical_thinking = url.switch("Count unanswerable variants", "critical_thinking", default=True)
        decoding = url.choice("Several samples count by", "decoding", DECODINGS)
        reward = url.choice("A sample's reward is", "reward", REWARDS, _REWARD_WORDS.__getitem__)
        models = board.rewards.model_names(base)
        reward_model = url.choice("Reward model", "reward_model", [_OWN_REWARDS, *models]) if models else None
        about = "Items on which three or more strong models agree against the gold; see the Questions page."
        suspects = url.switch("Count suspect items", "suspects", default=True, help=about)
    chosen = replace(
        base,
        benchmark=None if benchmark == _ALL else benchmark,
        grader=grader,
        critical_thinking=critical_thinking,
        decoding=decoding,
        reward=reward,
        reward_model=None if reward_model == _OWN_REWARDS else reward_model,
    )
    if not suspects:
        chosen = board.benchmark_errors.without_suspects(chosen)
    for change in changed_scoring(chosen):
        st.html(f'<div class="gsm"><span class="mark doubt">{change}</span></div>', width="content")
    if not suspects and not chosen.excluded_items:
        show.caption(empty_views.why_no_suspect_is_left_out(board, chosen))
    for sentence in empty_views.idle_choices(board, chosen):
        show.caption(sentence)
    if (chosen.reward != "auto" or chosen.reward_model) and decoding not in ("best-of-n", "weighted"):
        show.caption("A reward changes a score only under best-of-n or weighted voting.")
    return chosen


def _choose_benchmark(base: Scope, default: str) -> str:
    board = session.board()
    wanted = url.here().get("benchmark", _ALL)
    known = board.opening.added_benchmarks() | ({wanted} & board.benchmarks().keys())
    known |= {run.record.benchmark or NO_BENCHMARK for run in board.runs(base)}
    known |= {row["benchmark"] for study in board.studies() for row in study.rows}
    if wanted in BUILT_IN or wanted == NO_BENCHMARK:  # A link to such a benchmark works before it has any run.
        known.add(wanted)
    names = list(dict.fromkeys([default, ANY_GSM_PLUS, "gsm-plus", *sorted(known)]))
    unknown = None if wanted in (*names, _ALL) else wanted
    options = {name: _BENCHMARK_WORDS.get(name, name) for name in names}
    benchmark = url.choice("Benchmark", "benchmark", options, value=unknown, clears=_OF_A_BENCHMARK)
    if unknown:
        show.end(f"There is no benchmark named {unknown} on this board. Choose another.")
    return benchmark


def elsewhere(scope: Scope, shown: pd.DataFrame) -> None:
    """Link to the benchmarks that hold the runs which this view does not show."""
    ids, here = set(shown["run_id"]), url.here().changed(**dict.fromkeys(_OF_A_BENCHMARK))
    runs = session.board().runs(replace(scope, benchmark=None))
    others = Counter((run.record.example, run.record.benchmark or NO_BENCHMARK) for run in runs if run.id not in ids)
    links = {}
    for (is_example, name), count in sorted(others.items()):
        if name != scope.benchmark:
            links[f"{counted(count, 'example' if is_example else 'more run')} on {name}"] = here.changed(benchmark=name)
    if scope.benchmark not in (ANY_GSM_PLUS, *GSM_PLUS_VERSIONS):
        links["The published figures on GSM-Plus"] = here.changed(benchmark=ANY_GSM_PLUS)
    if links and scope.benchmark:
        show.links(links)


def chosen_runs(rows: pd.DataFrame, default: list[str]) -> pd.DataFrame:
    """Let the visitor choose among these named rows, and return the chosen rows."""
    names = dict(zip(rows["run_id"], rows["name"], strict=True))
    wanted = url.here().parameters.get("models", [""])
    if wanted != [""] and names.keys().isdisjoint(wanted):  # The address names another benchmark's runs.
        url.pin("models", None)
    count = len(names.keys() & set(url.here().parameters.get("models", default)))
    with url.menu("models", f"Models ({count} of {len(names)})"):
        chosen = url.choices("Models to show", "models", names, default=default)
    return rows[rows["run_id"].isin(chosen)]


def graded_runs(scope: Scope) -> pd.DataFrame:
    """The named rows that have items behind them."""
    return session.board().leaderboard.named(scope).dropna(subset="items")


class RunChoice:
    """A choice of one run, made inside `bar`. A link to a run that is not on offer never shows another in its place."""

    def __init__(self, runs: pd.DataFrame, default: str | None, label: str = "Run", name: str = "run") -> None:
        self._names = dict(zip(runs["run_id"], runs["name"], strict=True))
        self._wanted = url.here().get(name) or default
        self.run = session.board().successor(self._wanted, visitor_scope()) if self._wanted else None
        self._id = self.run.id if self.run else self._wanted
        if default and not url.here().get(name):
            url.pin(name, default)
        if self._names:
            clears = ("item", "facet", "rule", "samples")
            url.choice(label, name, self._names, value=self._id or "", clears=clears)

    def id(self, scope: Scope) -> str:
        """The run's id. The page says if the run was superseded, and ends with the reason if there is no such run."""
        if self._id is None:
            no_runs(scope)
        if self.run and self._id != self._wanted:
            show.notice(f"Run {self._wanted} was superseded by run {self._id}, which is shown.")
        if self._id not in self._names:
            self._explain(scope)
        return self._id

    def _explain(self, scope: Scope) -> NoReturn:
        if self.run is None and (session.board().table()["run_id"] == self._id).any():
            figures = {"Its report": url.here().to("report", run=self._id, benchmark=None)}
            show.end("That is a published row, which has no items, or is of another benchmark.", figures)
        if self.run is None:
            unknown = f"There is no run {self._id} on this board. It may have been someone's preview."
            show.end(examples.how_to_add(str(self._id)) or unknown)
        if self.run.record.removed:
            show.end(f"Run {self._id} was removed from the board.")
        plain = url.here().changed(**dict.fromkeys(STICKY))
        rows = session.board().leaderboard.named(scope)
        reasons = rows.loc[rows["run_id"] == self._id, "reason"].dropna()
        lack = f"{self.run.name} has no figures under this benchmark and scoring."
        show.end(" ".join([lack, *reasons]), {"Show it as it stands": plain})


def recipe_pair(scope: Scope) -> tuple[Recipe, Recipe, dict[str, str]]:
    """A choice of two recipes inside `bar`, with every recipe's name.

    The address names a run of each, so the choice holds when the page goes back to single runs.
    """
    board = session.board()
    recipes = board.recipes.by_id(scope)
    rows = board.recipes.named(scope).dropna(subset="items")
    names = dict(zip(rows["run_id"], rows["name"], strict=True))
    if len(names) < 2:
        no_runs(scope, "Comparing needs two recipes with responses")
    of_run = {run.id: recipe.id for recipe in recipes.values() for run in (*recipe.runs, *recipe.left_out)}
    options = {recipes[key].runs[0].id: name for key, name in names.items()}
    chosen: list[str] = []
    for label, name in (("First recipe", "first"), ("Second recipe", "second")):
        wanted = url.here().get(name)
        if not wanted:
            other = chosen[0] if chosen else of_run.get(url.here().get("second"))
            wanted = recipes[rival(rows, other)].runs[0].id
            url.pin(name, wanted)
        chosen.append(of_run.get(wanted, ""))
        url.choice(label, name, options, value=recipes[chosen[-1]].runs[0].id if chosen[-1] in names else wanted)
    if not names.keys() >= set(chosen):
        show.end("The link names a run that has no figures in this view. Choose two recipes.")
    return recipes[chosen[0]], recipes[chosen[1]], names


def newest(runs: pd.DataFrame, scope: Scope) -> str | None:
    return next(iter(session.board().opening.newest_first(runs, scope)), None)


def sensible_pair(runs: pd.DataFrame, scope: Scope, first: str | None, second: str | None) -> tuple[str, str]:
    """The run that is given, or else the newest run that has a peer, with the best run that is most like it."""
    ids = list(runs["run_id"])
    # The groupings go from the closest to the loosest: the same pairs, the same benchmark, and all runs.
    groupings = runs["rank_group"], runs["benchmark"].fillna(""), pd.Series(0, runs.index)

    def peer(run_id: str) -> str:
        alike = []
        for groups in groupings:
            own_group = groups.iloc[ids.index(run_id)]
            members = runs[groups.notna() & groups.isin([own_group])]
            alike += list(members.sort_values("example", kind="stable")["run_id"])
        return str(next(other for other in alike if other != run_id))

    if first is not None and first in ids:
        return first, peer(first)
    if second is not None and second in ids:
        return peer(second), second
    with_peers = [runs[groups.notna() & groups.duplicated(keep=False)] for groups in groupings]
    own_with_peers = [rows[~rows["example"]] for rows in with_peers[:-1]]
    latest = next(filter(None, (newest(rows, scope) for rows in (*own_with_peers, *with_peers))), ids[0])
    better, worse = sorted((latest, peer(latest)), key=ids.index)
    return better, worse


def no_runs(scope: Scope, need: str = "This page needs a run with responses") -> NoReturn:
    links = {"Add your prediction files": url.here().to("submit")}
    if scope.decoding != "mean":
        links = {"Count every sample instead": url.here().changed(decoding=None)} | links
    show.notice(" ".join([f"{need} in this view.", *empty_views.why_too_few_runs(session.board(), scope)]), links)
    offer_responses(session.board().table(scope))
    elsewhere(scope, session.board().table(scope))
    raise NothingMore
