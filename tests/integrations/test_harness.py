import math

import pytest
from hypothesis import strategies as st

import gsmboard
from gsmboard.benchmarks.items import Benchmark
from gsmboard.integrations import harness
from gsmboard.integrations.figures import FIGURES, Scored, figures
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.reports import tables
from tests.examples import examples_of
from tests.made_up import KINDS, add_benchmark, add_runs, questions, write_jsonl

ANSWERS = st.dictionaries(st.sampled_from(questions(3, KINDS[:4])), st.lists(st.booleans(), min_size=1, max_size=3))


def test_the_figures_are_the_boards(home):
    add_benchmark(home, 3)
    cases = examples_of(ANSWERS.filter(lambda answers: len(answers) > 4), 8)
    for number, answers in enumerate(cases):
        rows = [
            {"question": question.text, "responses": [question.response(right) for right in samples]}
            for question, samples in answers.items()
        ]
        add_runs(rows, model=f"case {number}", benchmark="crates")
    board = {row["model"]: row for row in tables.records(gsmboard.Board().table())}
    for number, answers in enumerate(cases):
        found = figures(
            Scored(f"{question.seed} {question.kind}", f"{question.seed} seed", right)
            for question, samples in answers.items()
            for right in samples
        )
        row = board[f"case {number}"]
        expected = {name: math.nan if row[name] is None else row[name] for name in FIGURES}
        assert found == pytest.approx(expected, nan_ok=True), answers


def test_what_is_undefined_is_not_a_zero():
    unpaired, unsolved = figures([Scored("b", "a", 1)]), figures([Scored("b", "a", 1), Scored("a", "a", 0)])
    assert (unpaired["pairs"], math.isnan(unpaired["asp"]), math.isnan(unpaired["pdr"])) == (0, True, True)
    assert (unsolved["pairs"], unsolved["asp"], math.isnan(unsolved["pdr"])) == (1, 0, True)


def test_each_seed_comes_before_its_variants_in_any_order_of_the_file(home):
    items = add_benchmark(home.parent / "other" / "home", 2).items
    open_catalog().benchmarks.add(Benchmark.of("mixed", "", sorted(items, key=lambda item: item.perturbation)))
    rows = harness.questions("mixed")
    assert [row["question"] for row in rows[::9]] == [question.text for question in questions(2, ["seed"])]
    assert [row["seed"] for row in rows] == [rows[0]["item"]] * 9 + [rows[9]["item"]] * 9


def test_an_unknown_or_unpaired_benchmark_is_refused(cli, tmp_path):
    cli(
        "benchmark",
        "add",
        write_jsonl(tmp_path / "sums.jsonl", [{"question": "2 + 2?", "answer": 4}]),
        "--name",
        "sums",
    )
    for name, cause in {"sums": "has no variants", "nothing": "no benchmark named"}.items():
        with pytest.raises(gsmboard.GsmboardError, match=cause):
            harness.questions(name)


@pytest.mark.parametrize("tool", ["inspect", "lm-eval"])
def test_a_log_goes_to_the_benchmark_that_it_asked(cli, table, home, tmp_path, tool):
    add_benchmark(home, 1, "small")  # It holds the same questions, and would be chosen as the smallest.
    add_benchmark(home, 2, "large")
    asked = harness.questions("large")[:3]
    samples = [{"input": row["question"], "metadata": row, "output": {"completion": "#### 12"}} for row in asked]
    rows = {
        "inspect": [{"status": "success", "eval": {"task": "any", "model": "mine"}, "samples": samples}],
        "lm-eval": [{"doc": row, "resps": [["#### 12"]]} for row in asked],
    }
    log = write_jsonl(tmp_path / "log.jsonl", rows[tool])
    cli("ingest", log)
    cli("regrade")
    assert [(row["benchmark"], row["pairs"]) for row in table()] == [("large", 2)]
    assert add_runs(log, benchmark="small", dry_run=True)[0].benchmark == "small"
    (home / "benchmarks" / "large.parquet").unlink()
    assert add_runs(log, model="other", dry_run=True)[0].benchmark == "small"
