"""One model on several benchmarks: shared seeds, its profile, its spread, and a benchmark's own perturbations."""

import re

import pytest

from gsmboard import Board, Scope
from gsmboard.benchmarks.layouts import read_benchmark
from gsmboard.pipeline.read import Options
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.pipeline.stages import Pipeline, prepare
from gsmboard.reports import run_report
from tests.made_up import KINDS, add_benchmark, add_runs, questions, write_jsonl, write_run
from tests.other_benchmarks import answers, write_gsm8k, write_hard, write_mgsm, write_symbolic, write_thirty
from tests.ui.drawn import Page


def right(item):
    """On the first instance set one template of three is solved, and on the others all."""
    return item.instances != "0" or item.question.startswith("Box 0") if item.is_variant else item.gold != "17"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """GSM-Hard's variants come before the run on GSM8K, and the others' after it."""
    folder = tmp_path_factory.mktemp("across")
    registry, files = open_catalog(home := folder / "home").benchmarks, {}
    sources = {"hard": write_hard, "gsm8k": write_gsm8k, "symbolic": write_symbolic, "mgsm": write_mgsm}
    for name in ("gsm8k", "hard", "symbolic", "mgsm", "thirty"):
        benchmark, _ = read_benchmark(sources.get(name, write_thirty)(folder / name), name, gsm8k=registry.gsm8k)
        registry.add(benchmark)
        items = [item for item in benchmark.items if item.is_variant or name == "gsm8k"]
        files[name] = write_jsonl(
            folder / f"{name}.jsonl", answers(items, right, model="m", prompt="cot", temperature=0)
        )
    add_benchmark(home, 2)
    for paths in (files["hard"], files["gsm8k"], [files["symbolic"], files["thirty"]]):
        add_runs(paths, home=home)
    add_runs(write_run(folder / "other.jsonl", 2, model="other"), home=home)
    board = Board(home)
    return home, files, board, {run.record.benchmark: run.id for run in board.runs()}


def test_one_gsm8k_run_supplies_the_seeds_whichever_comes_first(store):
    home, files, board, ids = store
    rows = board.table().query("model == 'm'")
    assert dict(zip(rows["benchmark"], rows["pairs"], strict=True)) == {
        "gsm8k": 0,
        "hard": 5,
        "symbolic": 300,
        "thirty": 60,
    }
    assert rows.set_index("benchmark").loc["hard", ["both_correct", "variant_only"]].tolist() == [4, 1]
    assert [run.id for run in board.runs(Scope(benchmark="gsm8k"))] == [ids["gsm8k"]]  # The others lack a seed.
    again = Pipeline(open_catalog(home), Options(), share_seeds=True).prepare([files["symbolic"]])
    assert [run.report.run_id for run in again] == [ids["symbolic"]]


def test_seeds_are_not_lent_to_another_model_or_prompt_or_to_a_visitor(store):
    home, files, *_ = store
    cases = [(Options(), True), (Options(model="n"), True), (Options(prompt="pot"), True), (Options(), False)]
    pipelines = (Pipeline(open_catalog(home), options, share_seeds=share) for options, share in cases)
    runs = [pipeline.prepare([files["mgsm"]])[0] for pipeline in pipelines]
    assert [run.report.pairs for run in runs] == [8, 0, 0, 0]


@pytest.mark.parametrize("way", ["by themselves", "with --into"])
def test_a_runs_own_seeds_replace_borrowed_ones(home, tmp_path, table, way):
    add_benchmark(home)
    seeds = ({"question": q.text, "answer": q.gold} for q in questions(6, ["seed"]))
    open_catalog(home).benchmarks.add(read_benchmark(write_jsonl(tmp_path / "plain.jsonl", seeds), "plain")[0])

    def ask(name, kinds, right, **options):
        file = write_run(tmp_path / f"{name}.jsonl", 6, right, kinds, model="m", temperature=0)
        return add_runs(file, **options)[0]

    def figures():
        return [(row["seed_accuracy"], row["samples"]) for row in table("--benchmark", "crates")]

    ask("old", ["seed"], lambda question: question.seed < 3)
    variants = ask("variants", KINDS[1:], lambda question: True)
    assert figures() == [(0.5, 1)]
    ask("own", ["seed"], lambda question: True, into=variants.run_id if way == "with --into" else None)
    assert figures() == [(1, 1)]
    ask("later", ["seed"], lambda question: False)
    assert figures() == [(1, 1)]
    (run,) = Board(home).runs(Scope(benchmark="crates"))
    assert [file["name"] for file in run.record.files] == ["variants.jsonl", "own.jsonl"]


def test_files_given_together_are_a_run_for_each_benchmark(store):
    home, files, *_ = store
    runs = prepare([files[name] for name in ("gsm8k", "hard", "mgsm")], open_catalog(home), Options(model="new"))
    assert {run.report.benchmark: run.report.pairs for run in runs} == {"hard": 5, "mgsm": 8}


def test_a_benchmark_groups_its_own_perturbations_and_says_which_are_unanswerable(store):
    *_, board, ids = store
    parts = board.table(by="perspective").groupby("run_id")
    assert parts.get_group(ids["thirty"])["pairs"].tolist() == [10, 10, 8, 8, 8, 8, 8]
    assert parts.get_group(ids["crates"])["pairs"].tolist() == [6, 4, 2, 2, 2]
    assert board.table(Scope(benchmark="thirty", critical_thinking=False))["pairs"].tolist() == [58]
    assert board.breakdowns.missing_fact(Scope(benchmark="thirty"))["perturbation"].tolist() == ["change_29"]


def test_the_report_has_the_spread_and_the_profile(store):
    *_, board, ids = store
    report = run_report.completed(board, run_report.opening(board, ids["symbolic"], Scope()))
    assert sorted(report.profile["benchmark"]) == ["gsm8k", "hard", "symbolic", "thirty"]
    for text in (" ".join(run_report.as_text(report, 100).split()), run_report.as_document(report)):
        assert "from 33.3% to 100.0% over 50 sets of 3 questions" in text
        assert "originals it scores 100.0%, above 1 of the sets. On all of GSM8K it scores 83.3%" in text
        assert "none are averaged" in text


def test_pages_hold_thirty_perturbations_and_fifty_variants_a_seed(store, monkeypatch):
    home, *_, ids = store
    monkeypatch.setenv("GSMBOARD_HOME", str(home))
    assert "the 10 hardest of 30 changes" in Page("leaderboard", benchmark="thirty").text
    groups = Page("perturbations", benchmark="thirty", by="perspective")
    assert (len(groups.figures), "It adds mark 29." in groups.text) == (7, True)
    listed = Page.at(re.search(r'href="([^"]*perspective=group_1[^"]*)"', groups.html)[1].partition("&amp;category")[0])
    assert "10 of 62 items" in listed.text
    assert sum("All of GSM8K" in figure for figure in Page("perturbations", benchmark="symbolic").figures) == 2
    family = Page("questions", run=ids["symbolic"])
    assert (len(family.cards), "And 88 more" in family.text) == (13, True)
