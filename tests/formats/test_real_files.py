"""Other people's files, against counts that are known from their sources."""

import pytest

from gsmboard.formats import read_results, read_rows
from tests.formats.files import fields, read, refusal


@pytest.mark.parametrize(
    ("folder", "responses"),
    [
        ("drop", [720]),
        ("svamp", [400]),
        ("gsm-plus-authors", [1319] * 5),
        ("inspect", [45, 90, 40]),
        ("llama-3.1-70b", [400, 399]),
        ("llama-3.1-8b", [400, 402]),
        ("lm-eval", [5, 40, 5, 40, 5, 40, 320]),
        ("openai-batch", [400]),
    ],
)
def test_every_response_is_read(shared_data, folder, responses):
    files = read_results([shared_data / "predictions" / folder])
    assert [sum(record.response is not None for record in file.records) for file in files] == responses


def test_a_csv_and_its_results_jsonl_agree(shared_data):
    files = read_results([shared_data / "predictions/llama-3.1-70b"])
    converted = read(shared_data / "predictions/llama-3.1-70b.jsonl")
    assert {text for file in files for text in fields(file, "response")} == set(fields(converted, "response"))


def test_pair_rows_give_their_known_accuracies(shared_data):
    records = read(shared_data / "predictions/pair-rows/qwen2.5-math-1.5b-base.csv").records
    seeds = {(record.question, record.pair_tag): record.correct for record in records if record.perturbation == "seed"}
    variants = [record for record in records if record.seed_question]
    assert (len(variants), len({record.seed_question for record in variants})) == (350, 50)
    assert sum(seeds[record.seed_question, record.pair_tag] for record in variants) / 350 == pytest.approx(0.62)
    assert sum(record.correct for record in variants) / 350 == pytest.approx(0.529, abs=0.0005)


@pytest.mark.parametrize(
    ("name", "rows"), [("gsm-plus-testmini.jsonl", 2400), ("gsm8k-test.jsonl", 1319), ("svamp.json", 1000)]
)
def test_benchmarks_are_rows_but_not_results(shared_data, name, rows):
    assert len(read_rows(shared_data / "benchmarks" / name)) == rows
    assert "no response field" in refusal(shared_data / "benchmarks" / name).cause
