"""Other people's files, with the known answers of ../shared/data/README.md."""

import shutil

import pytest

import gsmboard
from gsmboard import Board, Scope
from gsmboard.benchmarks.layouts import read_benchmark
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.terms import CATEGORIES

LLAMAS = {"llama-3.1-8b": [87, 34, 9, 8], "llama-3.1-70b": [116, 16, 4, 2]}


@pytest.fixture(scope="module")
def stocked(shared_data, tmp_path_factory):
    catalog = open_catalog(tmp_path_factory.mktemp("stocked"))
    for name, file in (("gsm-plus-mini", "gsm-plus-testmini.jsonl"), ("gsm8k", "gsm8k-test.jsonl")):
        catalog.benchmarks.add(read_benchmark(shared_data / "benchmarks" / file, name)[0])
    return catalog.store.root


@pytest.fixture
def ingest(shared_data, stocked, home):
    shutil.copytree(stocked, home)
    return lambda path, **options: gsmboard.ingest(shared_data / "predictions" / path, **options)


def categories(report):
    return [report.metrics[name] for name in CATEGORIES]


@pytest.mark.parametrize("model", LLAMAS)
@pytest.mark.parametrize("ending", [".jsonl", ""])
def test_llama(ingest, model, ending):
    (report,) = ingest(model + ending)
    assert (report.model, report.benchmark, report.pairs, report.source) == (model, "gsm-plus-mini", 138, "regraded")
    assert categories(report) == pytest.approx(LLAMAS[model], abs=3)
    assert 290 < report.left_out["not in gsm-plus-mini"] < 310
    assert report.metrics["block"] == "partial"


def test_llama_without_a_benchmark(shared_data):
    (report,) = gsmboard.ingest(shared_data / "predictions" / "llama-3.1-8b.jsonl")
    assert (report.source, report.pairs) == ("self-reported", 138)
    assert categories(report) == pytest.approx(LLAMAS["llama-3.1-8b"], abs=3)


@pytest.mark.parametrize(
    "path", ["lm-eval/chat", "lm-eval/completions", "lm-eval/predict-only", "inspect/one-epoch.json"]
)
def test_harnesses(ingest, path):
    (report,) = ingest(path)
    assert (categories(report), report.metrics["pdr"]) == ([21, 11, 5, 3], 0.1875)
    assert "mock-7b" in report.model


def test_lm_eval_without_seeds_says_what_to_run_and_is_completed_later(ingest, shared_data, table):
    folder = shared_data / "predictions" / "lm-eval" / "chat"
    (variants,) = ingest(next(folder.rglob("samples_gsm_plus*")))
    assert (variants.pairs, len(variants.by_perturbation)) == (0, 8)
    assert "--tasks gsm8k --num_fewshot 5 --log_samples" in variants.next_step
    (whole,) = ingest(next(folder.rglob("samples_gsm8k*")), into=variants.run_id)
    assert categories(whole) == [21, 11, 5, 3]
    assert [row["run_id"] for row in table()] == [whole.run_id] == [ingest(folder)[0].run_id]


def test_each_inspect_log_is_a_run(ingest):
    assert sorted((report.pairs, report.samples) for report in ingest("inspect")) == [(0, 1), (40, 1), (40, 2)]


def test_self_consistency(ingest):
    (report,) = ingest("lm-eval/self-consistency")
    assert (report.items, report.samples) == (5, 64)
    for decoding in ("first", "majority"):
        assert Board().table(Scope(benchmark="gsm8k", decoding=decoding))["accuracy"].item() == 3 / 5


def test_openai_batch(ingest):
    (report,) = ingest("openai-batch")
    assert (report.model, report.items, report.left_out) == ("gpt-4o-2024-08-06", 400, {})


def test_pair_rows_keep_each_rows_own_verdicts(ingest):
    base, _ = sorted(ingest("pair-rows"), key=lambda report: report.model)
    assert (base.source, base.pairs, base.metrics["seeds"]) == ("self-reported", 350, 50)
    assert [round(base.metrics[name], 3) for name in ("seed_accuracy", "variant_accuracy")] == [0.62, 0.529]


def test_the_authors_five_layouts(ingest):
    reports = {report.model: report for report in ingest("gsm-plus-authors")}
    assert {report.benchmark for report in reports.values()} == {"gsm8k"}
    solved = {name: round(report.metrics["accuracy"] * report.items) for name, report in reports.items()}
    known = {"gpt4": 1240, "metamath_13b": 934, "tora_7b": 890}
    assert {name: solved[name] for name in known} == pytest.approx(known, abs=3)
    assert (len(reports), reports["gpt4"].gold_differences, reports["sego_7b"].items) == (5, 11, 1316)
    assert reports["sego_7b"].overturned <= 0.02 * 1316
