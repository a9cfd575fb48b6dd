"""EvalScope keeps stop reasons in its predictions, and verdicts in its reviews."""

import shutil

import pytest

import gsmboard
from tests.made_up import add_benchmark, add_runs, questions, write_jsonl

ASKED = questions(6, ["seed"])


def prediction(index, question):
    """Every third response is cut off, on a number that happens to be right."""
    is_cut_off = index % 3 == 0
    text = f"First we get {question.gold} and then we" if is_cut_off else f"The answer is {question.gold}."
    choice = {"message": {"role": "assistant", "content": text}, "stop_reason": "max_tokens" if is_cut_off else "stop"}
    output = {"choices": [choice], "usage": {"output_tokens": 9}}
    return {"index": index, "model_output": output, "messages": [{"role": "user", "content": question.text}]}


def review(index, question):
    row = prediction(index, question)
    score = {"value": {"acc": 1.0}, "prediction": row["model_output"]["choices"][0]["message"]["content"]}
    return {"index": index, "target": question.gold, "messages": row["messages"], "sample_score": {"score": score}}


def write(folder, predictions, reviews):
    write_jsonl(folder / "predictions" / "tiny" / "crates.jsonl", predictions)
    write_jsonl(folder / "reviews" / "tiny" / "crates.jsonl", reviews)
    return folder


@pytest.fixture
def rows(home):
    add_benchmark(home, 6)
    return [prediction(*each) for each in enumerate(ASKED)], [review(*each) for each in enumerate(ASKED)][::-1]


def test_the_folder_its_archive_and_its_reviews_are_one_run_with_the_cut_offs(rows, tmp_path):
    folder = write(tmp_path / "out", *rows)
    archive = shutil.make_archive(tmp_path / "out", "zip", folder)
    reports = [report for path in (folder, archive, folder / "reviews") for report in add_runs(path)]
    assert [report.status for report in reports] == ["added", "unchanged", "unchanged"]
    for report in reports:
        assert (report.read, report.right, report.outcomes["no_answer"], report.overturned) == (6, 4, 2, 2)


def test_a_row_that_only_one_file_has_counts_and_a_failed_request_is_no_answer_of_the_models(rows, tmp_path):
    predictions, reviews = rows
    predictions[1]["model_output"] = {"choices": [], "error": "timeout"}
    (report,) = gsmboard.ingest(write(tmp_path / "out", predictions[:-1], reviews[:-1]))
    assert (report.matched, report.right, report.unknown_verdicts) == (6, 3, {"the request failed": 1})


def test_reviews_without_their_predictions_say_what_they_lack(rows, tmp_path):
    shutil.rmtree(write(tmp_path / "out", *rows) / "predictions")
    (report,) = gsmboard.ingest(tmp_path / "out")
    assert "which responses were cut off" in report.text()


def test_the_folder_of_the_shared_data_has_8_of_24_cut_off(cli, shared_data, table):
    cli("benchmark", "add", shared_data / "defaults" / "fresh.jsonl.gz", "--name", "fresh")
    (report,) = add_runs(shared_data / "defaults" / "evalscope")
    assert (report.matched, report.outcomes["no_answer"]) == (24, 8)
    assert [row["accuracy"] for row in table()] == [pytest.approx(2 / 3)]
