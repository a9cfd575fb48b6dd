"""Recipes in the table, Compare and Trends, against figures worked out from the rows themselves."""

import json
from statistics import mean, stdev

import pytest
from pytest import approx

from gsmboard import Board, Scope
from gsmboard.errors import GsmboardError
from gsmboard.reports import recipes, tables
from gsmboard.reports.charts import trends
from tests.made_up import add_benchmark, add_runs, questions, write_jsonl
from tests.ui.drawn import Page

SEEDS = 40
KINDS = ("seed", "digit_expansion", "critical_thinking")
CRATES = Scope(benchmark="crates")
# The seed questions that each run solves, with all of their variants. Every replicate rises with training.
SOLVED = {
    ("plain", 500): {"0": 8, "1": 16, "2": 24},
    ("plain", 1000): {"0": 18, "1": 26, "2": 34},
    ("plain", 1500): {"0": 20},  # The other two are still training.
    ("augmented", 500): {"0": 20, "1": 10, "2": 12},
    ("augmented", 1000): {"0": 32, "1": 14, "2": 26},
    ("odd@7", None): {None: 30},
}


def rows_of(model, step, replicate, solved, asked=None):
    about = {"model": model, "step": step, "replicate": replicate}
    if model != "odd@7":
        about |= {"tokens": 900 if model == "plain" else 300, "finish_reason": "stop"}
    return [question.row(question.seed < solved, **about) for question in asked or questions(SEEDS, KINDS)]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    home = tmp_path_factory.mktemp("recipes") / "home"
    add_benchmark(home, SEEDS)
    rows = [row for key, runs in SOLVED.items() for run in runs.items() for row in rows_of(*key, *run)]
    add_runs(write_jsonl(home.parent / "runs.jsonl", rows), home=home)
    return home


@pytest.fixture
def board(store, monkeypatch):
    monkeypatch.setenv("GSMBOARD_HOME", str(store))
    return Board()


def asps(model, step):
    return [solved / SEEDS for solved in SOLVED[model, step].values()]


def flat(text):
    return " ".join(text.split())


def test_the_table_has_each_recipes_mean_spread_and_count(board, table):
    rows = {(row["model"], row["step"]): row for row in table("--replicates")}
    assert rows.keys() == SOLVED.keys()
    for key, row in rows.items():
        assert (row["asp"], row["replicates"], len(row["run_ids"])) == approx(
            (mean(asps(*key)), *[len(asps(*key))] * 2)
        )
        assert row["asp_sd"] == (approx(stdev(asps(*key))) if row["replicates"] > 1 else None)
    plain = rows["plain", 1000]
    assert plain["asp_low"] < plain["asp"] - 4.3 * plain["asp_sd"] / 3**0.5
    assert (plain["tokens"], plain["cut_off"], plain["replicate"], plain["rank_best"]) == (900, 0, None, None)
    parts = board.table(CRATES, "perturbation", replicates=True)
    assert set(parts) >= set(board.table(CRATES, "perturbation"))
    assert list(parts.loc[parts["run_id"] == plain["run_id"], "asp"]) == approx([plain["asp"]] * 2)


def test_the_table_is_written_in_every_format(board):
    rows = board.table(CRATES, replicates=True)
    for form in ("text", "markdown", "latex"):
        assert "20.00" in recipes.render_table(rows, form)
    assert " ".join(rows["run_ids"][1]) in recipes.render_table(rows, "csv")


def test_single_runs_disagree_and_their_recipes_are_not_told_apart(board, cli):
    for replicate, winner in (("0", "augmented"), ("1", "plain")):
        text = flat(cli("compare", f"plain@1000:{replicate}", f"augmented@1000:{replicate}").stdout)
        assert text.startswith(f"{winner}@1000:{replicate} is better") and "says nothing of their recipes" in text
    assert "says nothing of their recipes" in cli("check", "plain@1000:1", "--against", "augmented@1000:1").stdout
    found = json.loads(cli("compare", "plain", "augmented", "--replicates", "--format", "json").stdout)
    assert found["asp"]["delta"] == approx(mean(asps("plain", 1000)) - mean(asps("augmented", 1000)))
    assert found["asp"]["p_value"] > 0.5 and found["asp"]["low"] < 0 < found["asp"]["high"]
    assert "plain stands for plain@1000, the last step that both have" in found["summary"]
    assert found["tokens"]["delta"] == approx(600) and found["tokens"]["low"] > 500


def test_naming_a_recipe_as_one_run_points_to_the_recipes_test(board, cli):
    refused = cli("compare", "plain@500", "augmented@500", status=1)
    assert "`gsmboard compare --replicates` tests the recipes" in flat(refused.output)


def test_one_replicate_gives_no_p(board, cli):
    assert board.compare("plain@1500", "augmented", replicates=True)[["p_value", "low"]].isna().all(axis=None)
    assert "not tested" in cli("compare", "plain@1500", "augmented", "--replicates").stdout


def test_two_steps_are_compared_on_the_replicates_that_both_have(board, cli):
    found = json.loads(cli("compare", "plain@1500", "plain@1000", "--replicates", "--format", "json").stdout)
    assert found["asp"]["delta"] == approx((20 - 18) / SEEDS)
    assert found["summary"].count("plain@1500 lacks that replicate") == 2


def test_lengths_say_what_they_count(board, cli):
    main = ["table", "--run", "plain@500", "--across", "perturbation", "--metric", "tokens"]
    assert json.loads(cli(*main, "--replicates", "--format", "json").stdout)[0]["seed_sd"] == 0
    assert "Scoring" not in (text := flat(cli(*main).stdout)) and "picked" not in text
    text = flat(cli(*main, "--decoding", "majority").stdout)
    assert "Scoring: decoding: majority. Tokens and cut-offs are those of the one sample picked" in text
    for command in (["report", "plain@1500"], ["compare", "plain@1500", "plain@500:0"]):
        assert "not all that was spent" in flat(cli(*command, "--decoding", "majority").stdout)


def test_tokens_are_compared_as_counts_where_both_runs_state_them(board, cli):
    assert "All perturbations 900 300 600 [" in flat(cli("compare", "plain@1500", "augmented@500:0").stdout)
    found = json.loads(cli("compare", "plain@1500", "odd@7", "--format", "json").stdout)
    assert found["tokens"]["delta"] is None and found["tokens"]["reason"]


def test_a_step_and_a_replicate_name_a_run(board):
    assert (board.find("odd@7").name, board.find("PLAIN@1500").record.step) == ("odd@7", 1500)
    with pytest.raises(
        GsmboardError, match=r"names 3 runs.* or plain@500:1 \(step 500, replicate 1, prompt not stated"
    ):
        board.find("plain@500")


def test_trends_joins_means_of_the_same_replicates(board):
    figure = trends.against(board.trends.rows(CRATES, "step"), "step", "asp")
    lines = {
        trace.name.removesuffix(" (partial)"): list(trace.y) for trace in figure.data if trace.mode == "lines+markers"
    }
    assert lines == {name: approx([mean(asps(name, step)) for step in (500, 1000)]) for name in ("plain", "augmented")}
    band = next(trace for trace in figure.data if trace.fill and trace.legendgroup.startswith("plain"))
    assert list(band.y) == approx([0.6, 0.85, 0.45, 0.2])
    assert [list(trace.x) for trace in figure.data if trace.mode == "markers"] == [[1500]]


def test_the_pages_offer_recipes(board):
    page = Page("trends", benchmark="crates", against="step", measure="tokens")
    page.sees("plain (3 replicates) rises by 25.0 points from step 500 to 1,000, more than chance", "stands apart")
    Page("trends", benchmark="crates", against="tokens").sees("response length")
    Page("leaderboard", benchmark="crates", replicates="yes").sees("may be chance", "SD of ASP")
    runs = {"first": board.find("plain@1000:1").id, "second": board.find("augmented@1000:1").id}
    Page("compare", **runs).sees("is better than", "says nothing of their recipes")
    Page("compare", **runs, replicates="yes", metric="tokens").sees(
        "is 900 for plain", "3 replicates", "Each replicate"
    )


def test_a_replicate_counts_once_and_only_on_items_that_all_answered(home, tmp_path):
    def add(replicate, solved, seeds):
        rows = [each.row(each.seed < solved, own_gold=True, replicate=replicate) for each in questions(seeds)]
        return add_runs(write_jsonl(tmp_path / "run.jsonl", rows), model="m")[0].run_id

    older = add("0", 1, range(5, 15))
    kept = [add("0", 6, 12), add("1", 4, 10)]
    rows = Board().table(Scope(benchmark="self-reported"), replicates=True)
    (row,) = tables.records(rows)
    assert (row["run_ids"], row["pairs"], row["asp"]) == (kept, 80, approx(0.5))
    assert f"leaves out run {older}" in row["replicates_reason"] and "different items" in row["replicates_reason"]


def test_unknown_verdicts_widen_a_recipes_figures(home, tmp_path):
    add_benchmark(home, 12)
    asked = questions(12)
    rows = [row for run in (("0", 6), ("1", 9)) for row in rows_of("plain", None, *run, asked)]
    failed = {"response": None, "error": "timeout", "tokens": None, "finish_reason": None}
    rows = [row | failed if at < 27 else row for at, row in enumerate(rows)]  # Three solved seeds of replicate 0.
    add_runs(write_jsonl(tmp_path / "runs.jsonl", rows))
    (row,) = tables.records(Board().table(CRATES, replicates=True))
    assert (row["asp"], row["asp_max"]) == approx((12 / 24, 15 / 24))
    assert row["asp_sd_min"] - 1e-9 <= stdev([6 / 12, 9 / 12]) <= row["asp_sd_max"]


def test_the_trend_with_length_counts_only_a_models_last_checkpoint(board):
    rows = board.trends.rows(CRATES, "characters")
    assert len(rows) == 6 and board.trends.trend(CRATES, "characters").compared == rows["model"].nunique() == 3


def test_the_page_says_which_replicates_two_steps_leave_out(board):
    first, second = (board.recipes.find(name, CRATES)[0].runs[0].id for name in ("plain@1500", "plain@1000"))
    page = Page("compare", benchmark="crates", replicates="yes", first=first, second=second)
    assert page.text.count("plain@1500 lacks that replicate") == 2
