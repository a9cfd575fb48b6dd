import shutil

import pytest
from click.testing import CliRunner

from gsmboard import Board
from gsmboard.resources import RESULTS
from ingest import folder, published
from ingest import hub as hub_job
from tests.made_up import KINDS, add_benchmark, mostly, write_run


@pytest.fixture
def predictions(home, tmp_path):
    add_benchmark(home)
    root = tmp_path / "predictions"
    write_run(root / "alpha.jsonl")
    write_run(root / "omega.jsonl", right=mostly(0.5))
    write_run(root / "split" / "seeds.jsonl", kinds=KINDS[:1])
    write_run(root / "split" / "variants.jsonl", kinds=KINDS[1:])
    (root / "README.md").write_text("Predictions.")
    (root / "config.json").write_text('{"batch_size": 8}')
    return root


def run(job, *arguments):
    return CliRunner().invoke(job.main, list(map(str, arguments)), catch_exceptions=False)


def test_a_folder_gives_a_run_for_each_model_once(predictions, table):
    assert (result := run(folder, predictions)).exit_code == 0, result.output
    assert "3 added, 0 unchanged, 0 failed" in result.stdout
    assert {row["model"]: row["pairs"] for row in table()} == {"alpha": 48, "omega": 48, "split": 48}
    assert "0 added, 3 unchanged" in run(folder, predictions).stdout


def test_bad_files_do_not_stop_the_others_and_fail_the_job(predictions, table):
    (predictions / "cut.jsonl").write_bytes((predictions / "alpha.jsonl").read_bytes()[:-20])
    (predictions / "empty.jsonl").touch()
    (predictions / "silent.jsonl").write_text('{"question": "How many pears are in crate 9?"}\n')
    write_run(predictions / "unknown" / "unknown.jsonl", [50])
    result = run(folder, predictions)
    assert (result.exit_code, len(table())) == (1, 3)
    assert "3 added, 0 unchanged, 4 failed" in result.stdout.splitlines()[-1]
    assert all(name in result.stderr for name in ("cut.jsonl, line 54", "empty.jsonl", "silent.jsonl", "unknown.jsonl"))


def test_files_that_only_read_together_are_one_run(shared_data, cli, table, tmp_path):
    cli("benchmark", "add", shared_data / "benchmarks" / "gsm-plus-testmini.jsonl", "--name", "gsm-plus-mini")
    for name in ("openai-batch", "lm-eval/chat"):
        shutil.copytree(shared_data / "predictions" / name, tmp_path / "all" / name, copy_function=shutil.copyfile)
    assert (result := run(folder, tmp_path / "all")).exit_code == 0, result.output
    assert sorted(row["items"] for row in table()) == [45, 400]


def test_a_hub_dataset(predictions, hub, connected, table):
    files = {str(path.relative_to(predictions)): path.read_bytes() for path in predictions.rglob("*.*")}
    hub.dataset("lab/predictions", files | {"bad.jsonl": b"\0\1\2"})
    hub.faults += [("/revision/", 503), ("/resolve/", 429)]
    result = run(hub_job, "lab/predictions")
    assert (result.exit_code, hub.faults) == (1, [])
    assert "3 added, 0 unchanged, 1 failed" in result.stdout
    assert sorted(row["model"] for row in table()) == ["alpha", "omega", "split"]
    result = run(hub_job, "lab/nothing")
    assert result.exit_code == 1 and "cannot be listed" in result.stderr


def test_published_figures_are_checked_and_added(tmp_path):
    shipped = RESULTS / "published"
    header, _, gpt4, *_ = (shipped / "gsm-plus-models.csv").read_text().splitlines()
    for name, row in (("good", gpt4.replace("GPT-4", "Rerun")), ("bad", gpt4.replace("93.25", "932.5"))):
        (tmp_path / f"{name}-models.csv").write_text(f"{header}\n{row}\n")
        (tmp_path / f"{name}.toml").write_text('source = "A test"\nbenchmark = "gsm-plus"\ngrader = "paper"\n')
    result = run(published, tmp_path)
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (1, "Summary: 1 added, 1 failed")
    assert "bad-models.csv, line 2: gsm8k is 932.5" in result.stderr
    assert run(published).exit_code == 0
    assert len(Board().table()) == 1 + 26 + 20 + 7
