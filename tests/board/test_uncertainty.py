import functools
import hashlib
import json
import operator
import statistics

import pytest
from scipy.stats import t

from gsmboard import Board, Scope
from tests.made_up import KINDS, Question, add_benchmark, add_runs, mostly, questions, write_jsonl, write_run


@pytest.fixture
def add(home, tmp_path):
    add_benchmark(home, 30)
    return lambda model, *arguments, **fields: add_runs(
        write_run(tmp_path / "run.jsonl", *arguments, **fields), model=model
    )[0]


def test_errors_follow_the_clustered_formula_with_uneven_families(add, tmp_path, table):
    right = mostly(0.7)
    asked = [question for question in questions(30) if KINDS.index(question.kind) <= 1 + question.seed % 8]
    add_runs(write_jsonl(tmp_path / "m.jsonl", (question.row(right(question)) for question in asked)))
    families = [
        [(right(Question(seed, "seed")), right(q)) for q in asked if q.seed == seed and q.kind != "seed"]
        for seed in range(30)
    ]
    terms = {
        "asp": lambda s, v: (s and v, 1),
        "pdr": lambda s, v: (s - v, s),
        "seed_accuracy": lambda s, v: (s, 1),
        "variant_accuracy": lambda s, v: (v, 1),
    }
    (row,) = table()
    errors = Board().sql("from metrics where level = 'overall'").iloc[0]
    for name, term in terms.items():
        a, b = ([sum(term(*pair)[side] for pair in family) for family in families] for side in (0, 1))
        estimate = sum(a) / sum(b)
        psi = [(a_i - estimate * b_i) / statistics.mean(b) for a_i, b_i in zip(a, b, strict=True)]
        error = statistics.stdev(psi) / 30**0.5
        assert (row[name], errors[f"{name}_error"]) == pytest.approx((estimate, error))
        assert 1 < (row[f"{name}_high"] - row[f"{name}_low"]) / (2 * t.ppf(0.975, 29) * error) < 1.5


@pytest.mark.parametrize(
    ("seeds", "right"), [(30, lambda q: True), (30, lambda q: q.kind == "seed"), (1, lambda q: q.gold != "None")]
)
def test_no_interval_has_zero_width(add, table, seeds, right):
    add("m", seeds, right)
    for row in [*table(), *table("--by", "perturbation")]:
        for name in ("asp", "pdr", "seed_accuracy", "variant_accuracy", "accuracy"):
            assert row[f"{name}_low"] <= row[name] <= row[f"{name}_high"]
            assert row[f"{name}_high"] - row[f"{name}_low"] > 0.03


def test_only_runs_on_the_same_pairs_are_ranked(add, table):
    for model, share in (("best", 0.95), ("twin-a", 0.5), ("twin-b", 0.51)):
        add(model, 30, mostly(share))
    add("part", 10)
    ranks = {row["model"]: (row["rank_best"], row["rank_worst"]) for row in table()}
    assert ranks == {"best": (1, 1), "twin-b": (2, 3), "twin-a": (2, 3), "part": (None, None)}


def test_the_worst_case_counts_whole_families_only(add, tmp_path, table):
    rows = [question.row(question != Question(0, "critical_thinking")) for question in questions(5)][:-1]
    add_runs(write_jsonl(tmp_path / "m.jsonl", rows))
    assert [(row["all_solved"], row["whole_seeds"]) for row in table()] == [(3 / 4, 4)]
    assert table("--without-critical-thinking")[0]["all_solved"] == 1


def test_compare_uses_shared_items_and_corrects_its_p_values(add, cli):
    add("wide", 30, lambda question: question.seed < 20)
    add("narrow", 20, lambda question: question.kind != "digit_expansion" or question.seed < 8)
    found = json.loads(cli("compare", "wide", "narrow", "--format", "json").stdout)
    assert (found["pairs"], found["asp"]["first"], found["asp"]["delta"]) == (160, 1, pytest.approx(12 / 160))
    assert found["pdr"]["high"] < 0 < found["asp"]["low"]
    assert (found["seed_accuracy"]["delta"], found["seed_accuracy"]["p_value"]) == (0, 1)
    digits = found["by_perturbation"]["digit_expansion"]["asp"]
    assert digits["p_value"] == pytest.approx(8 * digits["p_uncorrected"])
    assert cli("compare", "narrow", "wide").stdout.startswith(
        "wide is better than narrow: its ASP is 7.5 points higher"
    )
    assert len(Board().disagreements("wide", "narrow")) == 12


def test_compare_explains_what_it_cannot_do(add, cli):
    add("early", 10)
    add("late", range(10, 20))
    add("late", range(10, 21))
    late = add("later", range(20, 30), lambda question: False)
    assert "no shared items" in cli("compare", "early", "later", status=1).stderr
    assert "names 2 runs" in cli("compare", "early", "late", status=1).stderr
    assert "published row" in cli("compare", "early", "GPT-4", status=1).stderr
    assert json.loads(cli("compare", late.run_id[:8], "later", "--format", "json").stdout)["pdr"]["delta"] is None


def test_runs_without_pairs_are_compared_by_accuracy(add, cli):
    add("a", 30, kinds=KINDS[1:])
    add("b", 30, mostly(0.5), KINDS[1:])
    found = json.loads(cli("compare", "a", "b", "--format", "json").stdout)
    assert (found["asp"]["delta"], found["items"]) == (None, 240)
    assert found["accuracy"]["delta"] == pytest.approx(0.5, abs=0.02)


def test_a_prompt_is_tested_against_cot(add):
    add("m", 30, lambda question: question.kind != "adding_operation" or question.seed < 10, prompt="cot")
    add("m", 30, prompt="my own")
    board, scope = Board(), Scope(benchmark="crates")
    rows = board.prompts.against_cot(board.prompts.accuracies(scope), scope).set_index("perturbation")
    assert list(rows.index[rows["p_value"] < 0.05]) == ["all", "adding_operation"]
    assert rows.loc["adding_operation", "delta"] == pytest.approx(2 / 3)


def test_responses_are_found_across_row_groups(home, tmp_path):
    add_benchmark(home, 300)
    rows = (question.row(response=f"Of crate {question.seed}, {question.kind}: #### 7") for question in questions(300))
    add_runs(write_jsonl(tmp_path / "m.jsonl", rows))
    last = Board().items("m").iloc[-1]
    (sample,) = Board().responses("m", only=[last["item"]]).itertuples()
    assert sample.response.startswith("Of crate 299, critical_thinking")
    assert (sample.response[sample.span_start : sample.span_end], last["category"]) == ("7", "both_wrong")


def test_pdr_is_not_tested_on_too_few_solved_seeds(add, cli, table):
    add("keeps", 30, lambda question: question.seed == 0)
    add("loses", 30, lambda question: question == Question(1, "seed"))
    found = json.loads(cli("compare", "keeps", "loses", "--format", "json").stdout)
    for pdr in (found["pdr"], found["by_perturbation"]["digit_expansion"]["pdr"]):
        assert (pdr["delta"], pdr["low"], pdr["p_value"], pdr["p_uncorrected"]) == (-1, None, None, None)
        assert "too few solved seeds" in pdr["reason"]
    assert all("too few solved seeds" in row["reason"] and row["pdr_high"] - row["pdr_low"] > 1 for row in table())
    assert "0.00% [too few solved seeds]" in cli("table", "--benchmark", "crates").stdout


@pytest.mark.parametrize(("differing", "apart"), [(4, False), (7, True)])
def test_the_ranks_of_two_runs_agree_with_compare(home, tmp_path, cli, table, differing, apart):
    add_benchmark(home, 300)
    add_runs(write_run(tmp_path / "a.jsonl", 300))
    add_runs(write_run(tmp_path / "b.jsonl", 300, lambda question: question.seed >= differing))
    assert (table()[0]["rank_worst"] == 1, "may be chance" not in cli("compare", "a", "b").stdout) == (apart, apart)


def test_a_corrected_p_value_that_is_at_odds_with_its_interval_says_why(add, cli):
    add("m", 30, lambda question: question.kind != "digit_expansion" or question.seed >= 7, prompt="cot")
    add("m", 30, prompt="pot")
    board, scope = Board(), Scope(benchmark="crates")
    first, second = board.table(scope)["run_id"]
    for rows in (board.compare(first, second), board.prompts.against_cot(board.prompts.accuracies(scope), scope)):
        at_odds = ((rows["low"] > 0) | (rows["high"] < 0)) & (rows["p_value"] >= 0.05)
        assert at_odds.any()
        assert list(rows["reason"].fillna("").str.contains("corrected")) == list(at_odds)
    assert "each interval stands alone" in cli("compare", first, second).stdout


def test_runs_on_other_golds_are_not_ranked_together(tmp_path, table):
    for name, gold in (("a", "12"), ("b", "12"), ("c", "13")):
        rows = [question.row(own_gold=True) | {"gold": gold} for question in questions(1)]
        add_runs(write_jsonl(tmp_path / f"{name}.jsonl", rows))
    assert {row["model"]: row["rank_group"] for row in table()} == {"a": 1, "b": 1, "c": None}
    # MD5, which no version of DuckDB changes.
    joined = "from pairs join metrics using (run_id) join runs using (run_id) where model = 'c' and level = 'overall'"
    pairs = Board().sql(f"select item || '13' as key, pair_set {joined}")
    digests = (int.from_bytes(hashlib.md5(key.encode()).digest()[8:], "little") for key in pairs["key"])
    assert int(pairs["pair_set"][0], 16) == functools.reduce(operator.xor, digests)
