import json
import statistics

import pytest
from scipy.stats import t

import gsmboard
from gsmboard import Board, Scope
from gsmboard.board import prompts
from tests.made_up import KINDS, Question, add_benchmark, mostly, questions, write_jsonl, write_run


@pytest.fixture
def add(home, tmp_path):
    add_benchmark(home, 30)
    return lambda model, *arguments, **fields: gsmboard.ingest(
        write_run(tmp_path / "run.jsonl", *arguments, **fields), model=model
    )[0]


def test_intervals_follow_the_clustered_formula_with_uneven_families(add, tmp_path, table):
    right = mostly(0.7)
    asked = [question for question in questions(30) if KINDS.index(question.kind) <= 1 + question.seed % 8]
    gsmboard.ingest(write_jsonl(tmp_path / "m.jsonl", (question.row(right(question)) for question in asked)))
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
    for name, term in terms.items():
        a, b = ([sum(term(*pair)[side] for pair in family) for family in families] for side in (0, 1))
        estimate = sum(a) / sum(b)
        psi = [(a_i - estimate * b_i) / statistics.mean(b) for a_i, b_i in zip(a, b, strict=True)]
        half = t.ppf(0.975, 29) * statistics.stdev(psi) / 30**0.5
        assert (row[f"{name}_low"], row[f"{name}_high"]) == pytest.approx((estimate - half, estimate + half))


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
    gsmboard.ingest(write_jsonl(tmp_path / "m.jsonl", rows))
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
    rows = prompts.against_baseline(board, scope, prompts.accuracies(board, scope)).set_index("perturbation")
    assert list(rows.index[rows["p_value"] < 0.05]) == ["all", "adding_operation"]
    assert rows.loc["adding_operation", "delta"] == pytest.approx(2 / 3)


def test_suspects_are_where_strong_models_agree_against_the_gold(add, table):
    disputed = Question(3, "adding_operation")
    add("a", 30, lambda question: question not in (disputed, Question(4, "seed")))
    add("a", 30, lambda question: question not in (disputed, Question(4, "seed")), prompt="again")
    add("weak", 30, lambda question: False)
    assert Board().suspects().empty
    add("b", 30, lambda question: question != disputed)
    (suspect,) = Board().suspects().itertuples()
    assert (suspect.question, suspect.gold, suspect.agreed_answer, suspect.agreeing) == (disputed.text, "15", "1", 2)
    assert next((row["pairs"], row["asp"]) for row in table("--without-suspects") if row["model"] == "b") == (239, 1)


def test_responses_are_found_across_row_groups(home, tmp_path):
    add_benchmark(home, 300)
    rows = (question.row(response=f"Of crate {question.seed}, {question.kind}: #### 7") for question in questions(300))
    gsmboard.ingest(write_jsonl(tmp_path / "m.jsonl", rows))
    last = Board().items("m").iloc[-1]
    (sample,) = Board().responses("m", only=[last["item"]]).itertuples()
    assert sample.response.startswith("Of crate 299, critical_thinking")
    assert (sample.response[sample.span_start : sample.span_end], last["category"]) == ("7", "both_wrong")
