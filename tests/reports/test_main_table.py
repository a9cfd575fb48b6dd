"""A row for each model, and a column for each perturbation or benchmark."""

import csv
import io
import json
import re
import shlex
from statistics import mean, stdev

import pytest
from pytest import approx

import gsmboard
from gsmboard.formatting import fixed
from gsmboard.pipeline.edit import edit
from gsmboard.pipeline.shipped import open_catalog
from tests.made_up import KINDS, add_benchmark, add_runs, mostly, questions, write_jsonl
from tests.other_benchmarks import write_thirty
from tests.recipes import ROOT
from tests.reports.typeset import assert_compiles_and_fits

SEEDS = 12
LONG = "an-organisation/Made_Up-Model-70B-Instruct-DPO-merged-v0.2"
SHARES = {"top": 0.9, "twin": 0.9, "low": 0.5, "doubted": 1, LONG: 0.6}
REPLICATES = {"0": 0.6, "1": 0.7, "2": 0.85}
SUMS = [{"question": f"What is {number} plus one?", "answer": number + 1} for number in range(10)]


def accuracy(share, kinds):
    return mean(map(mostly(share), questions(SEEDS, kinds)))


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("main")
    add_benchmark(home := folder / "home", SEEDS)
    gsmboard.add_benchmark(SUMS, "sums", home=home)

    def run(model, share, seeds=SEEDS, **fields):
        return [q.row(mostly(share)(q), model=model, tokens=round(1000 * share), **fields) for q in questions(seeds)]

    rows = [row for model, share in SHARES.items() for row in run(model, share)]
    rows += run("early", 1, range(6)) + run("late", 0.5, range(6, 12))
    for replicate, share in REPLICATES.items():
        rows += run("tuned", share, step=200, replicate=replicate)
    rows += run("tuned", 0.3, step=100, replicate="0")
    failing = run("flaky", 0.85)
    rows += [row | {"response": None, "error": "timeout"} if at % 5 == 1 else row for at, row in enumerate(failing)]
    add_runs(write_jsonl(folder / "crates.jsonl", rows), home=home)
    answers = [
        {"model": model, "question": row["question"], "response": f"#### {row['answer'] if at < right else 0}"}
        for model, right, asked in (("top", 6, 10), ("low", 8, 10), ("early", 5, 5))
        for at, row in enumerate(SUMS[:asked])
    ]
    gsmboard.add_benchmark(thirty := write_thirty(folder / "thirty.jsonl"), "thirty", home=home)
    asked = [json.loads(line) for line in thirty.read_text().splitlines()]
    answers += [{"model": "wide", "question": row["question"], "response": "#### 12"} for row in asked]
    add_runs(write_jsonl(folder / "sums.jsonl", answers), home=home)
    edit(open_catalog(home).find("doubted"), doubts={"seeds": "Its seeds may be another model's."})
    return home


@pytest.fixture(autouse=True)
def on_that_board(home, store, monkeypatch):
    monkeypatch.setenv("GSMBOARD_HOME", str(store))


def naming(*runs):
    return [part for run in runs for part in ("--run", run)]


def cells(markdown):
    """Each row's cells by their headers, under the first word of its name."""
    header, _, *rows = (line[2:-2].split(" | ") for line in markdown.splitlines() if line.startswith("|"))
    return {row[0].split()[0]: dict(zip(header, row, strict=True)) for row in rows if len(row) > 1}


def bold(markdown, column):
    return {model for model, row in cells(markdown).items() if row[column].startswith("**")}


def test_the_cells_hold_the_scripted_accuracies_in_the_order_of_the_names(cli):
    options = ("table", "--across", "perturbation", "--benchmark", "crates", *naming("low", "top"), "--format")
    low, top = json.loads(cli(*options, "json").stdout)
    for row, share in ((low, 0.5), (top, 0.9)):
        assert [row[kind] for kind in KINDS] == approx([accuracy(share, [kind]) for kind in KINDS])
        assert row["all"] == approx(accuracy(share, KINDS[1:]))
    sheet = list(csv.DictReader(io.StringIO(cli(*options, "csv").stdout)))
    assert [float(row["all"]) for row in sheet] == [low["all"], top["all"]]
    frame = gsmboard.Board().main_table("perturbation", gsmboard.Scope(benchmark="crates"), runs=["low", "top"])
    assert (list(frame.columns), list(frame["all"])) == (list(low), [low["all"], top["all"]])
    assert f"{100 * top['all']:.1f}" in cli(*options, "text").stdout


def test_bold_goes_to_every_tie_and_never_to_a_run_in_doubt_or_on_other_items(cli):
    runs = naming("top", "twin", "low", "doubted", "early", "late")
    options = ("table", "--across", "perturbation", "--benchmark", "crates", *runs, "--format", "markdown")
    table = cli(*options).stdout
    assert bold(table, "All") == {"top", "twin"}
    assert "not a test" in table and "Partial runs" in table
    assert [cells(table)[model]["All"].endswith(r"\*") for model in ("early", "late")].count(True) == 1
    assert bold(cli(*options, "--metric", "tokens").stdout, "All") == {"low"}
    drops = {model: 1 - accuracy(SHARES[model], KINDS[1:]) / accuracy(SHARES[model], ["seed"]) for model in SHARES}
    lowest = min(drops["top"], drops["low"])
    expected = {model for model in ("top", "twin", "low") if drops[model] == lowest}
    assert bold(cli(*options, "--metric", "pdr").stdout, "All") == expected


def test_bold_holds_at_both_ends_of_the_unknown_verdicts(cli):
    options = ("table", "--across", "perturbation", "--benchmark", "crates", "--format")
    overlapping = cli(*options, "markdown", *naming("flaky", "tuned@200:2")).stdout
    assert " to " in cells(overlapping)["flaky"]["All"]
    assert bold(overlapping, "All") == set()
    assert bold(cli(*options, "markdown", *naming("flaky", "low")).stdout, "All") == {"flaky"}
    (row,) = json.loads(cli(*options, "json", "--run", "flaky").stdout)
    assert row["all"] < row["all_max"]


def test_benchmarks_stand_side_by_side_and_are_not_averaged(cli):
    options = ("table", "--across", "benchmark", *naming("top", "low", "early", "GPT-4"), "--format")
    table = cli(*options, "markdown").stdout
    assert set(cells(table)["top"]) == {"Model", "crates", "sums", "gsm-plus-v0"}
    assert (bold(table, "crates"), bold(table, "sums"), bold(table, "gsm-plus-v0")) == ({"top"}, {"low"}, set())
    assert cells(table)["early"]["sums"] == r"100.0\*§"
    top, low, *_ = json.loads(cli(*options, "json", "--columns", "sums").stdout)
    assert (top["sums"], low["sums"], "crates" in top) == (0.6, 0.8, False)


def test_a_recipes_cell_is_its_mean_and_spread(cli):
    options = ("table", "--replicates", "--run", "tuned@200", "--format")
    values = [accuracy(share, ["digit_expansion"]) for share in REPLICATES.values()]
    shown = cells(cli(*options, "markdown", "--across", "perturbation", "--run", "top").stdout)["tuned"]
    assert (shown["n"], shown["Digit expansion"]) == ("3", f"{100 * mean(values):.1f} ± {100 * stdev(values):.1f}")
    (row,) = json.loads(cli(*options, "json", "--across", "benchmark").stdout)
    overall = [accuracy(share, KINDS[1:]) for share in REPLICATES.values()]
    assert [row["crates"], row["crates_sd"], row["crates_replicates"]] == approx([mean(overall), stdev(overall), 3])
    parts = cells(
        cli(*options, "markdown", "--by", "perturbation", "--columns", "perturbation,accuracy_sd,run_ids").stdout
    )
    _, spread, run_ids = parts["Digit"].values()
    assert (spread, run_ids.split()) == (f"{stdev(values):.2%}", row["run_ids"])


def test_a_name_takes_all_its_runs_and_they_are_ranked_among_themselves(cli):
    rows = json.loads(cli("table", *naming("tuned", "gpt-4"), "--format", "json").stdout)
    assert sorted(row["model"] for row in rows) == ["GPT-4", *["tuned"] * 4]
    assert max(row["rank_worst"] or 0 for row in rows) == 4
    assert len(json.loads(cli("table", "--run", "tuned@100", "--format", "json").stdout)) == 1


@pytest.mark.parametrize(
    ("options", "status", "advice"),
    [
        ("--across benchmark --by perturbation", 2, "Choose one"),
        ("--metric pdr", 2, "--across"),
        ("--run nobody", 1, "no run named 'nobody'"),
        ("--run twin --replicates --benchmark sums", 1, "twin is not under sums"),
        ("--across perturbation --benchmark sums", 1, "No pairs"),
        ("--across perturbation --run GPT-4 --metric cut_off", 1, "no responses"),
        ("--across benchmark --columns asp", 1, "crates"),
    ],
)
def test_flags_that_cannot_work_say_why(cli, options, status, advice):
    assert advice in cli("table", *options.split(), status=status).stderr


@pytest.mark.parametrize("options", ["perturbation --replicates", "benchmark"])
def test_the_main_table_compiles_and_fits_with_whole_names(cli, tmp_path, options):
    table = cli("table", "--format", "latex", "--across", *options.split()).stdout
    assert "\nwide & " in table
    assert LONG.replace("_", r"\_") in table and r"\textbf{" in table
    assert_compiles_and_fits(table, tmp_path)


def test_the_terminal_gets_initials_before_a_word_is_broken(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    text = cli("table", "--across", "perturbation", *naming("top", "GPT-3.5-Turbo")).stdout
    assert max(map(len, text.splitlines())) <= 80
    assert "GPT-3.5-Turbo" in text and "DE: Digit expansion." in " ".join(text.split())


def test_the_guides_four_commands_give_the_runs_the_table_the_test_and_the_curve(
    cli, table, shared_data, tmp_path, monkeypatch
):
    monkeypatch.setenv("GSMBOARD_HOME", str(tmp_path / "guide"))
    monkeypatch.chdir(tmp_path)
    gsmboard.add_benchmark(shared_data / "benchmarks" / "gsm8k-test.jsonl", "gsm8k")
    gsmboard.add_benchmark(shared_data / "benchmarks" / "gsm-plus-testmini.jsonl", "gsm-plus-mini")
    (tmp_path / "recipes").symlink_to(shared_data / "layouts" / "recipes")
    commands = re.findall(r"```sh\ngsmboard (.*?)(?: > \S+)?\n```", (ROOT / "docs" / "recipes.md").read_text())
    _, main, test, _ = (cli(*shlex.split(command)).stdout for command in commands)

    manifest = map(json.loads, (shared_data / "layouts" / "manifest.jsonl").read_text().splitlines())
    (entry,) = [entry for entry in manifest if entry["path"] == "recipes"]
    runs = table()
    assert sorted(round(run["accuracy"], 4) for run in runs) == entry["accuracy"]
    for model in ("plain", "augmented"):
        last = [run["variant_accuracy"] for run in runs if (run["model"], run["step"]) == (model, 1000)]
        assert fixed(100 * mean(last), 1) in main.split(f"\n{model} & ")[1].split(" & ")[1]
    assert main.count(r"\toprule") == 1 and "2 replicates" in main
    assert_compiles_and_fits(rf"\begin{{table}}{main}\caption{{Ours}}\end{{table}}", tmp_path)
    assert "replicates" in test and re.search(r"p [=<] 0\.", test)
    drawn = (tmp_path / "curve.html").read_text().rpartition("Plotly.newPlot")[2]
    assert "plain" in drawn and "augmented" in drawn
