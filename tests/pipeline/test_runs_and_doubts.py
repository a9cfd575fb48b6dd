import json
import re
import shlex

import pytest

import gsmboard
from gsmboard.benchmarks.layouts import read_benchmark
from gsmboard.formats import spool
from gsmboard.formats.fieldmap import flat_rows
from gsmboard.pipeline import workers
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.resources import APP_ROOT
from tests.made_up import KINDS, add_benchmark, add_runs, mostly, questions, write_jsonl, write_run


@pytest.fixture(autouse=True)
def crates(home):
    return add_benchmark(home)


def test_checkpoints_are_runs_with_their_steps(tmp_path, table, cli):
    for step, share in ((500, 0.5), (1000, 1)):
        write_run(tmp_path / "sft" / f"checkpoint-{step}" / "predictions.jsonl", right=mostly(share))
    add_runs(tmp_path / "sft")
    assert [(row["step"], row["family"], row["asp"] == 1) for row in table()] == [
        (1000, "sft", True),
        (500, "sft", False),
    ]
    assert all(f"step {step}" in " ".join(cli("table").stdout.split()) for step in ("500", "1,000"))


def test_shards_merge_and_benchmarks_part(tmp_path, home):
    for rank, seeds in enumerate(([0, 1, 2], [3, 4, 5])):
        write_run(tmp_path / "out" / f"m_rank{rank}.jsonl", seeds)
    assert [report.pairs for report in gsmboard.ingest(tmp_path / "out")] == [48]
    rows = [{"question": f"Shelf {n} has 4 mugs and 3 cups. How many in all?", "answer": "7"} for n in range(5)]
    other = read_benchmark(write_jsonl(tmp_path / "shelves.jsonl", rows), "shelves")[0]
    open_catalog(home).benchmarks.add(other)
    both = [*(q.row() for q in questions(6)), *({"question": row["question"], "response": "#### 1"} for row in rows)]
    reports = gsmboard.ingest(write_jsonl(tmp_path / "both.jsonl", both))
    assert {report.benchmark: report.metrics["accuracy"] for report in reports} == {"crates": 1, "shelves": 0}


def test_the_shipped_files_at_two_temperatures_are_two_runs():
    files = [
        APP_ROOT / "results" / "predictions" / "smollm2-135m-cot.jsonl.gz",
        APP_ROOT / "results" / "examples" / "smollm2-135m-cot-8-samples.jsonl.gz",
    ]
    assert sorted(report.samples for report in add_runs(files, dry_run=True)) == [1, 8]


def test_a_doubt_is_stored_and_shown_with_the_figures(tmp_path, cli, table):
    rows = [question.row(temperature=int(question.kind == "seed")) for question in questions(6)]
    assert "Doubt " in cli("ingest", write_jsonl(tmp_path / "private" / "m.jsonl", rows)).stdout
    cli("ingest", write_run(tmp_path / "sound.jsonl"))
    doubts = {row["model"]: row["doubts"] for row in table()}
    assert (doubts["sound"], "asked differently" in doubts["m"]) == (None, True)
    assert re.search(r"m ‡.*\n‡ m \(\w+\): Seeds and variants", cli("table").stdout, re.DOTALL)
    assert r"\ddag{}" in cli("table", "--format", "latex").stdout


def test_the_printed_next_steps_complete_a_run(tmp_path, cli, table, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (report,) = add_runs(write_run(tmp_path / "variants.jsonl", kinds=KINDS[1:]))
    _, ask, add = (shlex.split(line, comments=True) for line in report.next_step.splitlines())
    asked = map(json.loads, cli(*ask[1:-2]).stdout.splitlines())
    write_jsonl(tmp_path / ask[-1], (row | {"response": "#### 12", "model": "real"} for row in asked))
    cli(*add[1:])
    assert [(row["model"], row["pairs"]) for row in table()] == [("real", 48)]


def test_into_warns_of_questions_that_are_answered_again(tmp_path):
    add_runs(write_run(tmp_path / "m.jsonl"))
    (report,) = gsmboard.ingest(write_run(tmp_path / "again.jsonl", 2, right=mostly(0)), into="m")
    assert "answers 18 questions that the run has already" in report.warnings[-1]


def test_a_setting_on_one_side_only_is_a_doubt(tmp_path):
    seeds = write_run(tmp_path / "seeds.jsonl", kinds=KINDS[:1], model="m", max_tokens=256)
    (report,) = add_runs([seeds, write_run(tmp_path / "variants.jsonl", kinds=KINDS[1:], model="m")])
    assert (report.pairs, "max_tokens 256 for seeds, none for variants" in report.doubts[0]) == (48, True)


def test_a_terse_models_equal_rows_are_samples(tmp_path):
    rows = [question.row(sample > 0) for question in questions(6) for sample in range(5)]
    (report,) = gsmboard.ingest(write_jsonl(tmp_path / "m.jsonl", rows))
    assert (report.samples, report.metrics["asp"]) == (5, pytest.approx(0.64))


def test_a_program_that_the_sandbox_cannot_run_is_counted_apart(tmp_path):
    program = "```python\nimport heapq\nprint(heapq.nlargest(1, [3, 12])[0])\n```"
    (report,) = add_runs(write_run(tmp_path / "m.jsonl", 1, response=program))
    assert (report.not_run, report.unknown_verdicts) == (9, {"the sandbox lacks heapq": 9})


def test_a_large_file_is_streamed_and_shared_out_to_the_same_run(tmp_path, monkeypatch, home):
    thought = "<think>Let me count the pears again, one by one. " * 5 + "</think>"
    rows = [q.row(response=thought + q.response(mostly(0.7)(q))) for q in questions(6)]
    (held,) = gsmboard.ingest(file := write_jsonl(tmp_path / "m.jsonl", rows), dry_run=True)
    for module, limit in ((spool, "HELD_CHARACTERS"), (flat_rows, "HELD_BYTES"), (workers, "_LARGE_FILE_BYTES")):
        monkeypatch.setattr(module, limit, 1000)
    (streamed,) = gsmboard.ingest(file, processes=2)
    assert (streamed.run_id, streamed.metrics["asp"]) == (held.run_id, held.metrics["asp"])
    stored = gsmboard.Board().find(streamed.run_id).records()
    assert sorted(record.response for record in stored) == sorted(row["response"] for row in rows)


def test_fields_named_after_techniques_are_one_run_each_although_few_are_right(home, tmp_path):
    add_benchmark(home)

    def text(question, way, right):
        return (
            f"By way {way}, crate {question.seed} is filled. So it has {question.gold if right else 900 + way} pears."
        )

    names = ("zero_shot", "few_shot", "cot", "my_method")
    rows = (
        {"question": q.text} | {name: text(q, way, at < way + 2) for way, name in enumerate(names)}
        for at, q in enumerate(questions(6, KINDS[:-1]))
    )
    reports = gsmboard.ingest(write_jsonl(tmp_path / "m.jsonl", rows), dry_run=True)
    found = {report.model: round(48 * report.metrics["accuracy"]) for report in reports}
    assert found == {f"m ({name})": way + 2 for way, name in enumerate(names)}
