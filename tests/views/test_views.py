"""The SQL views against a calculation in plain Python."""

from collections import defaultdict
from itertools import product

import pytest
from hypothesis import strategies as st

import gsmboard
from gsmboard import Board, Scope
from gsmboard.benchmarks.perturbations import GSM_PLUS
from gsmboard.reports import tables
from tests.examples import examples_of
from tests.made_up import KINDS, Question, add_benchmark, add_runs, write_jsonl, write_run

RUNS = st.dictionaries(
    st.builds(Question, st.integers(0, 3), st.sampled_from(("seed", "seed", "seed", *KINDS))),
    st.lists(st.booleans(), min_size=1, max_size=3),
    min_size=1,
    max_size=25,
)
SEED, VARIANT = Question(0, "seed"), Question(0, "digit_expansion")


def by_hand(verdicts, part_of):
    share = {question: sum(samples) / len(samples) for question, samples in verdicts.items()}
    items, pairs = defaultdict(list), defaultdict(list)
    for question, v in share.items():
        if (part := part_of(question.kind)) is not None:
            items[part].append(v)
            if question.kind != "seed" and (s := share.get(Question(question.seed, "seed"))) is not None:
                pairs[part].append((s * v, s * (1 - v), (1 - s) * v, (1 - s) * (1 - v)))
    expected = {}
    for part, scores in items.items():
        row = {"items": len(scores), "accuracy": sum(scores) / len(scores), "pairs": len(pairs[part])}
        row |= dict.fromkeys(("asp", "pdr", "seed_accuracy", "variant_accuracy", "both_correct", "both_wrong"))
        if count := len(pairs[part]):
            both, seed_only, variant_only, neither = map(sum, zip(*pairs[part], strict=True))
            seeds, variants = (both + seed_only) / count, (both + variant_only) / count
            row |= {"both_correct": both, "seed_only": seed_only, "variant_only": variant_only, "both_wrong": neither}
            row |= {"seed_accuracy": seeds, "variant_accuracy": variants, "asp": both / count}
            row["pdr"] = 1 - variants / seeds if seeds else None
        expected[part] = row
    return expected


def test_every_level_agrees_with_plain_python(home):
    cases = [
        {SEED: [False], VARIANT: [True]},  # No seed is solved.
        {SEED: [True, False], VARIANT: [True]},  # PDR is negative.
        {VARIANT: [True], Question(1, "seed"): [True], Question(1, "critical_thinking"): [False]},
        *examples_of(RUNS, 10),
    ]
    runs = {f"case {number}": verdicts for number, verdicts in enumerate(cases)}
    add_benchmark(home, 4)
    for model, verdicts in runs.items():
        rows = [
            {"question": question.text, "responses": [question.response(right) for right in samples]}
            for question, samples in verdicts.items()
        ]
        add_runs(rows, model=model)
    parts = {
        None: lambda kind: "all",
        "perturbation": lambda kind: None if kind == "seed" else kind,
        "perspective": {each.name: each.perspective for each in GSM_PLUS}.get,
    }
    board = Board()
    for critical_thinking, by in product((True, False), parts):
        table = tables.records(board.table(Scope(benchmark="crates", critical_thinking=critical_thinking), by=by))
        for model, verdicts in runs.items():
            counted = {key: value for key, value in verdicts.items() if critical_thinking or key.gold != "None"}
            found = {row.get(by, "all"): row for row in table if row["model"] == model and row["items"]}
            expected = by_hand(counted, parts[by])
            assert found.keys() == expected.keys(), verdicts
            for part, row in expected.items():
                assert {name: found[part][name] for name in row} == pytest.approx(row), verdicts


def test_sql_reads_the_same_views_and_cannot_write(home, tmp_path):
    add_benchmark(home)
    add_runs(write_run(tmp_path / "m.jsonl", right=lambda question: question.kind != "digit_expansion"))
    board = Board()
    assert board.sql("select sum(seed_only) as n from pairs where perturbation = ?", ["digit_expansion"])["n"][0] == 6
    assert board.sql("select asp from leaderboard where model = 'm' and level = 'overall'")["asp"][0] == 7 / 8
    assert board.sql("select count(*) as n from pairs", scope=Scope(critical_thinking=False))["n"][0] == 42
    hidden = "with gone as (delete from no_runs returning *) from gone"
    for query in (
        hidden,
        "drop view pairs",
        "select 1; drop view pairs",
        f"copy pairs to '{tmp_path}/out.csv'",
        "select nope",
    ):
        with pytest.raises(gsmboard.GsmboardError):
            board.sql(query)
    assert len(board.sql("from pairs")) == 48


@pytest.mark.parametrize(
    ("decoding", "accuracy"), [("mean", 2 / 5), ("first", 0), ("majority", 1), ("best-of-n", 0), ("weighted", 1)]
)
def test_decoding_rules_choose_among_samples(home, tmp_path, table, decoding, accuracy):
    add_benchmark(home)
    row = {"question": SEED.text, "responses": ["", "", "#### 12", "#### 7", "#### 12.0"]}
    add_runs(write_jsonl(tmp_path / "m.jsonl", [row | {"rewards": [0.1, 0.1, 0.5, 0.9, 0.5]}]))
    assert table("--decoding", decoding)[0]["accuracy"] == pytest.approx(accuracy)


def test_a_rule_that_a_run_cannot_support_gives_null_and_a_reason(home, tmp_path, table):
    add_benchmark(home)
    add_runs(write_run(tmp_path / "m.jsonl"))
    (row,) = table("--decoding", "best-of-n")
    assert row["asp"] is None
    assert "reward" in row["reason"]


def test_a_run_that_covers_a_smaller_benchmark_shows_there_on_its_items(home, tmp_path, table):
    add_benchmark(home, 6, "large")
    add_benchmark(home, 2, "small")
    add_runs(write_run(tmp_path / "all.jsonl", 6, lambda question: question.seed < 2))
    add_runs(write_run(tmp_path / "some.jsonl", [1, 2, 3]))
    add_runs(write_run(tmp_path / "enough.jsonl", 3))
    assert {row["model"]: row["pairs"] for row in table("--benchmark", "large")} == {
        "all": 48,
        "some": 24,
        "enough": 24,
    }
    small = {row["model"]: (row["pairs"], row["asp"], row["block"]) for row in table("--benchmark", "small")}
    assert small == {"all": (16, 1, "full"), "enough": (16, 1, "full")}
