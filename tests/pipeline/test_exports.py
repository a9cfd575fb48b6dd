"""An export comes back as the run that it was."""

import io
import json
import shutil

import pandas as pd
import pytest

import gsmboard
from gsmboard.formats import Upload
from gsmboard.pipeline.read import Options
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.pipeline.stages import Pipeline
from gsmboard.reports import item_export
from tests.made_up import add_benchmark, add_runs, mostly, questions, write_jsonl, write_run

LABELS = {"label": "Nice name", "family": "f", "base_model": "b", "step": 500, "replicate": "2", "kind": "open"}


@pytest.fixture(scope="module")
def original(tmp_path_factory, cli, table):
    """A folder with a store of one labelled run with a wrapped prompt and failures, and its export. Also its row."""
    folder = tmp_path_factory.mktemp("exports")
    rows = [q.row(mostly(0.7)(q), model="m") | {"question": f"Solve this.\n{q.text}"} for q in questions(6)]
    for row in rows[3:40:9]:
        row |= {"response": None, "error": "timeout"}
    labels = [f"--{name.replace('_', '-')}={value}" for name, value in LABELS.items()]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GSMBOARD_HOME", str(folder / "home"))
        add_benchmark(folder / "home")
        gsmboard.ingest(write_jsonl(folder / "m.jsonl", rows))
        cli("label", "m", "--parameters=7B", *labels)
        cli("export", "m", "--out", folder / "back.jsonl")
        return folder, table()[0]


@pytest.fixture
def exported(original, tmp_path):
    """A copy of that store, and the run's export and row."""
    folder, row = original
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    return tmp_path / "back.jsonl", row


def test_in_its_own_store_it_is_no_twin(exported, table):
    file, row = exported
    (report,) = add_runs(file)
    assert (report.status, table()) == ("unchanged", [row])


@pytest.mark.parametrize("has_benchmark", [True, False])
def test_in_another_store_it_has_its_id_labels_and_unknown_verdicts(exported, tmp_path, has_benchmark):
    file, row = exported
    if has_benchmark:
        add_benchmark(tmp_path / "other")
    (report,) = gsmboard.ingest(file, home=tmp_path / "other")
    same = ["run_id", "model", "family", "base_model", "parameters", "step", "replicate", "kind"]
    same += ["asp", "asp_max", "asp_low", "asp_high", "pdr_min", "pdr_max", "unknown"]
    assert row["unknown"] > 0
    assert {name: report.metrics[name] for name in same} == {name: row[name] for name in same}


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_the_other_formats_keep_the_failures_too(exported, tmp_path, cli, form):
    cli("export", "m", "--out", file := tmp_path / f"back.{form}")
    add_benchmark(tmp_path / "other")
    columns = {"question": "question", "response": "response"}
    (report,) = gsmboard.ingest(file, home=tmp_path / "other", columns=columns)
    assert report.metrics["unknown"] == exported[1]["unknown"]


@pytest.mark.parametrize("change", ["a response", "a row less", "another name", "a part"])
def test_a_changed_export_is_another_run(exported, cli, change):
    file, row = exported
    rows = list(map(json.loads, file.read_text().splitlines()))
    if change == "a response":
        write_jsonl(file, [rows[0] | {"response": "It is 5."}, *rows[1:]])
    elif change == "a row less":
        write_jsonl(file, rows[:-1])
    elif change == "a part":
        file.write_text(cli("export", "m", "--without-critical-thinking").stdout)
    (report,) = gsmboard.ingest(file, model="other" if change == "another name" else None)
    assert report.run_id != row["run_id"]
    assert (report.metrics["model"], report.metrics["family"]) == (
        "other" if change == "another name" else "Nice name",
        "f",
    )


def test_a_strangers_export_cannot_choose_its_id(exported, home, tmp_path):
    file, row = exported
    add_benchmark(tmp_path / "other")
    uploads = [Upload("back.jsonl", file.read_bytes())]
    here, elsewhere = (Pipeline(open_catalog(at), Options()).prepare(uploads)[0] for at in (home, tmp_path / "other"))
    assert here.report.run_id == row["run_id"] != elsewhere.report.run_id


def test_runs_of_one_name_stay_apart_in_one_file(home, tmp_path, cli, table):
    add_benchmark(home)
    for share in (0.3, 0.8):
        add_runs(write_run(tmp_path / f"{share}.jsonl", right=mostly(share)), model="m")
    cli("export", "--out", file := tmp_path / "both.jsonl")
    add_benchmark(tmp_path / "other")
    reports = gsmboard.ingest(file, home=tmp_path / "other")
    assert {each.run_id: each.metrics["asp"] for each in reports} == {row["run_id"]: row["asp"] for row in table()}


@pytest.mark.parametrize("form", item_export.FORMATS)
def test_an_export_in_several_batches_has_the_rows_of_one(form, home, tmp_path, monkeypatch):
    add_benchmark(home, 2)
    rows = [each.row(sample != 1, sample=sample, reward=sample / 4) for each in questions(2) for sample in range(3)]
    (report,) = add_runs(
        write_jsonl(tmp_path / "run.jsonl", [*rows, {"question": "Of no benchmark?", "response": "1"}])
    )

    def exported():
        board = gsmboard.Board()
        content = item_export.as_bytes(board, board.find(report.run_id), gsmboard.Scope(), form)
        return pd.read_parquet(io.BytesIO(content)).to_csv() if form == "parquet" else content.decode()

    whole = exported()
    monkeypatch.setattr("gsmboard.board.items._BATCH", 7)
    assert exported() == whole
    assert whole.count("Adding them up") == len(rows) - 4 and "Of no benchmark?" in whole
