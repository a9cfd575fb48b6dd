"""The runs in results/."""

import json
import shutil

import pytest

import gsmboard
from gsmboard import Board, disk
from gsmboard.errors import GsmboardError
from gsmboard.pipeline import shipped
from gsmboard.pipeline.grade_examples import add_examples
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.publishing.deploy_docker import space_files
from gsmboard.resources import APP_ROOT, RESULTS
from gsmboard.store import examples
from tests.made_up import add_benchmark, add_runs

EVERY_EXAMPLE = [*examples.listed_in(examples.ON_THE_BOARD), *examples.listed_in(examples.TO_FETCH)]


def stamps(folder):
    return {path: disk.stamp(path) for path in folder.rglob("*")}


def test_the_graded_runs_are_current():
    assert shipped.is_current(shipped.GRADED), "results/graded is stale. Run `python -m measurements.graded_examples`."


def test_a_first_start_grades_nothing_and_writes_nothing_into_the_package(with_shipped, cli, monkeypatch):
    shipped._shipped_store.cache_clear()
    monkeypatch.setattr(shipped, "grade_into", lambda root: pytest.fail("graded again"))
    before = stamps(RESULTS)
    result = cli("table", "--format", "json")
    rows = [row for row in json.loads(result.stdout) if row["source"] != "published"]
    assert (len(rows), result.stderr) == (14, "")
    assert {(row["example"], row["coverage"], row["kind"], row["doubts"]) for row in rows} == {(True, 1, "open", None)}
    settings = [run.record.settings for run in open_catalog().runs()]
    assert all("revision" in each and each.keys() & {"quantisation", "dtype"} for each in settings)
    assert "ships with the board" in cli("remove", rows[0]["run_id"], status=1).stderr
    assert stamps(RESULTS) == before


def test_the_graded_files_hold_no_local_path_and_all_go_to_a_space():
    sent = space_files("ada/board", "ada/results")
    for path in filter(lambda path: path.is_file(), [*shipped.GRADED.rglob("*"), *examples.ANNOTATIONS.iterdir()]):
        assert str(APP_ROOT).encode() not in sent[path.relative_to(APP_ROOT).as_posix()]


def test_every_file_is_listed_and_every_annotation_has_its_run():
    assert sorted(each.path for each in EVERY_EXAMPLE) == sorted(
        [*examples.ON_THE_BOARD.glob("*.gz"), *examples.TO_FETCH.glob("*.gz")]
    )
    annotated = {path.name.partition("_")[0] for path in examples.ANNOTATIONS.iterdir()}
    assert annotated == {each.run_id for each in EVERY_EXAMPLE if each.model.startswith("tiny")}


@pytest.fixture
def small_package(tmp_path, monkeypatch, with_shipped):
    """An installation that ships one small run."""
    folder = tmp_path / "package"
    (example,) = (each for each in EVERY_EXAMPLE if each.benchmark == "numeric-200")
    for inner, path in (("predictions", example.path), ("benchmarks", RESULTS / "benchmarks" / "numeric-200.jsonl.gz")):
        (folder / inner).mkdir(parents=True)
        shutil.copy(path, folder / inner)
    lines = example.path.with_name("runs.toml").read_text().splitlines()
    (folder / "predictions" / "runs.toml").write_text(next(line for line in lines if example.run_id in line))
    monkeypatch.setattr(examples, "ON_THE_BOARD", folder / "predictions")
    monkeypatch.setattr(examples, "BENCHMARKS", folder / "benchmarks")
    monkeypatch.setattr(shipped, "GRADED", folder / "graded")
    monkeypatch.setattr(shipped, "user_cache_path", lambda *names, **options: tmp_path / "cache")
    shipped.grade_into(folder / "graded")
    shipped._shipped_store.cache_clear()
    yield folder
    shipped._shipped_store.cache_clear()


@pytest.mark.parametrize("change", ["version", "source", "scores", "scores, and no cache folder"])
def test_a_stale_installation_grades_a_copy_elsewhere(small_package, change, monkeypatch, tmp_path):
    assert shipped.is_current(shipped.GRADED)
    if change == "version":
        monkeypatch.setattr(shipped, "SCORES_VERSION", "later")
    elif change == "source":
        (small_package / "predictions" / "labels.toml").write_text('"SmolLM2-135M-Instruct" = { kind = "open" }')
    else:
        next(shipped.GRADED.glob("scores/*")).write_bytes(b"torn")
    if "no cache" in change:
        (tmp_path / "cache").write_text("a file")
    before, catalog = stamps(small_package), open_catalog()
    (run,) = catalog.runs()
    scores = disk.read_table(catalog.scores(run)).to_pandas().query("grader == 'default'")
    assert (scores["score"].mean(), catalog.warnings) == (0.03, [])
    assert stamps(small_package) == before and small_package not in run.store.root.parents


def test_scores_that_vanish_while_it_runs_are_not_written_into_the_package(small_package):
    catalog = open_catalog()
    next(shipped.GRADED.glob("scores/*")).unlink()
    assert catalog.scores(catalog.runs()[0]) is None and "Start it again" in catalog.warnings[0]
    assert not list(shipped.GRADED.glob("scores/*"))


def test_their_samples_are_in_the_order_of_drawing(with_shipped):
    board = Board()
    assert board.samples.sorted_by(board.find("tiny-sft-x16").id) is None


def test_a_run_of_the_study_that_a_user_ingested_is_theirs_and_has_its_step_labels(with_shipped):
    (report,) = gsmboard.ingest(RESULTS / "examples" / "tiny-by-prm-2.jsonl.gz")
    (row,) = Board().leaderboard.rows_of([report.run_id], gsmboard.Scope()).itertuples()
    assert (row.benchmark, row.step, round(row.asp, 3), round(row.trace_error, 3)) == ("stories-200", 2, 0.624, 0.045)
    assert not row.example


def test_an_example_is_added_once_with_its_benchmark_and_labels_and_keeps_the_users_edits(cli):
    steps = []
    (added,) = add_examples(open_catalog(), ["TINY-seeds"], lambda *step: steps.append(step))
    (run,) = open_catalog().runs()
    assert (run.id, run.record.example, run.record.parameters, steps) == (added.run_id, True, 0.46e6, [(1, 1)])
    assert (run.record.benchmark, [each.name for each in run.annotations]) == ("stories-200", ["exact"])
    cli("remove", run.id)
    assert "added before" in cli("fetch", "examples", "--model", "tiny-seeds-only").stdout
    assert open_catalog().runs() == []
    with pytest.raises(GsmboardError, match="Choose from GenBERT"):
        add_examples(open_catalog(), ["nobody"])


def test_no_example_goes_onto_another_benchmark_of_the_same_name(home):
    add_benchmark(home, name="stories-200")
    with pytest.raises(GsmboardError, match="Your benchmark stories-200"):
        add_examples(open_catalog(), ["tiny-sft"])
    assert open_catalog().runs() == []


def test_what_a_store_holds_of_an_example_that_is_not_on_the_board_warns_of_nothing(with_shipped, cli, home):
    (example,) = (each for each in EVERY_EXAMPLE if each.model == "tiny-sft")
    (home / "annotations").mkdir(parents=True)
    shutil.copy(examples.ANNOTATIONS / f"{example.run_id}_exact.parquet", home / "annotations")
    assert Board().warnings == []
    assert "run: gsmboard fetch examples" in cli("report", example.run_id, status=1).stderr


@pytest.mark.parametrize("columns", ["", "200"], ids=["pipe", "wide terminal"])
def test_a_bare_table_fits_a_small_terminal_and_sums_up_the_examples(with_shipped, cli, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", columns)
    text = cli("table").stdout
    lines = text.splitlines()
    assert len(lines) <= 60 and max(map(len, lines)) <= 80
    assert "GPT-4" in text and "SmolLM2" not in text
    assert lines[-1] == "14 example runs of small models: gsmboard table --examples"


def test_a_bare_table_has_the_users_runs_and_names_commands_for_the_rest(with_shipped, cli):
    add_runs([RESULTS / "predictions" / "smollm2-135m-cot-numeric.jsonl.gz"], model="mine")
    text = cli("table").stdout
    assert "mine" in text and "GPT-4" in text and "(example)" not in text
    commands = [line.partition(": gsmboard ")[2].split() for line in text.splitlines() if ": gsmboard " in line]
    flaws, *_, only_examples = (cli(*command).stdout for command in commands)
    assert "52.52" in flaws
    assert only_examples.count("(example)") == 14 and "mine" not in only_examples


def test_a_users_run_stands_beside_them_on_their_benchmark(with_shipped, tmp_path):
    file = shutil.copy(RESULTS / "predictions" / "smollm2-360m-cot.jsonl.gz", tmp_path)
    (report,) = gsmboard.ingest(file, model="mine")
    row = Board().table().set_index("model").loc["mine"]
    assert (report.benchmark, report.pairs, row["rank_best"] >= 1) == ("stories-50", 400, True)


def test_a_shipped_run_cannot_be_completed(with_shipped, cli, home):
    run = open_catalog().runs()[0]
    error = cli("ingest", RESULTS / "predictions" / "smollm2-360m-ltm.jsonl.gz", "--into", run.id, status=1).stderr
    assert "ships with the board, and cannot be completed" in error and str(run.store.root) not in error


def test_the_shipped_reward_models_beat_one_sample_and_the_majority(with_shipped):
    ways = Board().rewards.against_majority("tiny-sft-x16", gsmboard.Scope()).set_index("way")
    trained = ways.loc[["Best by orm-from-larger", "Best by prm"]]
    assert (trained["accuracy"] >= ways.loc["One sample", "accuracy"] + 0.05).all()
    assert (trained["over_majority_low"] > 0).all()


def test_a_shipped_genbert_answers_easy_passages_and_its_report_names_what_breaks_it(with_shipped, cli):
    runs = Board().table().query("model == 'GenBERT+ND+TD'").set_index("benchmark")
    assert runs.loc["passages-easy-200", "accuracy_low"] >= 0.7
    report = " ".join(cli("report", runs.loc["stories-200", "run_id"]).stdout.split())
    assert "8 changes of 8 hurt it beyond chance: digit expansion" in report


def test_every_benchmark_that_a_release_shipped_is_still_there_for_the_users_runs_on_it(with_shipped):
    released = {"numeric-200", "numeric-600", "passages-120", "stories-50", "stories-80", "stories-200"}
    assert released <= open_catalog().benchmarks.available().keys()


def test_a_familys_name_adds_all_of_it_though_one_of_its_models_has_that_name(monkeypatch):
    listed = [each for each in EVERY_EXAMPLE if each.benchmark in ("numeric-easy-600", "stories-50")]
    few = [each for each in listed if each.model in ("GenBERT", "GenBERT+ND", "GenBERT+ND-LM", "SmolLM2-135M-Instruct")]
    monkeypatch.setattr(examples, "listed_in", lambda folder: few)
    assert [each.model for each in add_examples(open_catalog(), ["genbert+nd"])] == ["GenBERT+ND"]
    assert {each.model for each in add_examples(open_catalog(), ["genbert"])} == {"GenBERT", "GenBERT+ND-LM"}
