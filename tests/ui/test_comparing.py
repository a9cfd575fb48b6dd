"""Comparisons and leads say how sure they are, and a view that is empty or unchanged says why."""

import re
from functools import partial

import pytest

from gsmboard import Board
from gsmboard.benchmarks.layouts import read_benchmark
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.reports import answers, lead_chance, run_report
from gsmboard.reports.site import views
from gsmboard.reports.site.address import FileAddress
from gsmboard.reports.site.canvas import FileCanvas
from gsmboard.reports.site.folder import Folder
from gsmboard.scope import Scope
from tests.made_up import KINDS, Question, add_runs, questions, write_benchmark, write_jsonl
from tests.ui.drawn import Page

DISPUTED, MISCALCULATED, BROKEN = (Question(seed, KINDS[1]) for seed in (0, 1, 2))
CRATES = Scope(benchmark="crates")


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """Two strong models that dispute one gold, a weak run with two samples, and three runs without pairs."""
    folder = tmp_path_factory.mktemp("comparing")
    home = folder / "home"
    path = write_benchmark(folder / "crates.jsonl", 12)
    lines = path.read_text().splitlines()
    lines[8] = lines[8].replace("The crate ends", "As 11 + 2 = 14, the crate ends")
    path.write_text("\n".join(lines))
    open_catalog(home).benchmarks.add(read_benchmark(path, "crates")[0])

    def add(model, verdicts, seeds=12):
        rows = (
            {"question": q.text, "responses": [f"As {model} sees it.\n{q.response(right)}" for right in verdicts(q)]}
            for q in questions(seeds)
        )
        return add_runs(write_jsonl(folder / f"{model}.jsonl", rows), home=home)[0].run_id

    ids = {
        "ann": add("ann", lambda q: [q not in (DISPUTED, MISCALCULATED, BROKEN)]),
        "bob": add("bob", lambda q: [q != DISPUTED]),
        "twice": add("twice", lambda q: [False, q.kind == "seed" or q == DISPUTED]),
    }
    plain = [{"question": q.text, "answer": q.gold} for q in questions(range(20, 40), ["seed"])]
    open_catalog(home).benchmarks.add(read_benchmark(write_jsonl(folder / "plain.jsonl", plain), "plain")[0])
    for model, wrong in {"top": 0, "near": 1, "far": 15}.items():
        rows = (q.row(q.seed >= 20 + wrong) for q in questions(range(20, 40), ["seed"]))
        add_runs(write_jsonl(folder / f"{model}.jsonl", rows), home=home)
    return home, ids


@pytest.fixture
def ids(store, monkeypatch):
    monkeypatch.setenv("GSMBOARD_HOME", str(store[0]))
    monkeypatch.setattr("gsmboard.ui.session.is_local", lambda: True)
    return store[1]


def test_a_scoring_that_changes_nothing_says_why(ids, cli):
    why = "No item is left out. This view has 1 suspect item, but leaving one out takes three"
    page = Page("leaderboard", benchmark="crates", suspects="no", reward="last")
    page.sees(why, "only under best-of-n", "bob leads these 3", "Its lead may be chance.")
    assert why in cli("table", "--benchmark", "crates", "--without-suspects").stderr


def test_a_report_quotes_no_item_whose_gold_is_in_doubt(ids):
    board = Board()
    report = run_report.completed(board, run_report.opening(board, ids["ann"], CRATES))
    assert [variant["question"] for _, (variant, _) in report.examples] == [BROKEN.text]


def test_the_link_to_an_items_family_opens_the_compared_sample(ids):
    item = Board().items(ids["bob"]).set_index("question")["item"][DISPUTED.text]
    page = Page("compare", first=ids["twice"], second=ids["bob"], item=item).sees("Sample 2.")
    family = Page.at(re.search(r'href="([^"]*)">With its seed and variants', page.html)[1])
    assert "Sample 2." in family.cards[0]


@pytest.mark.parametrize(
    "address", ["compare?", "compare?replicates=yes&", "questions?", "runs?", "questions?run={ann}&"]
)
def test_best_of_n_without_rewards_is_not_blamed_on_published_rows(ids, address):
    page = Page.at(f"./{address.format(**ids)}decoding=best-of-n")
    page.sees("Best-of-n needs the chosen kind of reward").lacks("Published rows are")


@pytest.mark.parametrize(
    ("benchmark", "models", "ending"),
    [
        ("crates", "ann twice", "Its lead over twice is more than chance explains"),
        ("plain", "top far", "Its lead over far is more than chance explains"),
    ],
)
def test_a_lead_is_tested_where_the_ranks_do_not_tell(ids, benchmark, models, ending):
    board, scope = Board(), Scope(benchmark=benchmark)
    rows = board.leaderboard.named(scope, model=models.split())
    assert ending in answers.leader(rows, partial(lead_chance.sentence, board, scope))


def test_a_lead_without_ranks_may_be_chance_on_both_boards(ids, tmp_path):
    pages = views.of_benchmark(
        lambda page: FileCanvas(Board(), FileAddress(page), Folder(tmp_path, tmp_path)), Scope(benchmark="plain")
    )
    headline = next(pages).sentence
    assert "top leads these 3" in headline and "Its lead over near may be chance" in headline
    Page("leaderboard", benchmark="plain").sees(headline)
