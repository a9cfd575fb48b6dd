import re
import shutil

import pytest

import gsmboard
from tests.made_up import KINDS, add_benchmark, add_runs, questions, write_jsonl, write_run

SEEDS = 20
RUNS = {
    "perfect": {},
    "distracted": {"right": lambda question: question.kind != "distractor_insertion"},  # ASP 87.5%, PDR 12.5%.
    "unlucky": {"right": lambda question: (question.seed, question.kind) != (0, "digit_expansion")},
    "hopeless": {"right": lambda question: False},
    "short": {"seeds": 3},
    "expanded": {"kinds": ["seed", "digit_expansion"]},
    "reversed": {"kinds": ["seed", "reversing_operation"]},
    "unpaired": {"kinds": KINDS[1:]},
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("check")
    add_benchmark(folder / "home", SEEDS)
    for name, how in RUNS.items():
        write_run(folder / "runs" / f"{name}.jsonl", **{"seeds": SEEDS} | how, model=name)
    silent = [each.row(model="silent") | ({"response": ""} if each.seed < 4 else {}) for each in questions(SEEDS)]
    write_jsonl(folder / "runs" / "silent.jsonl", silent)
    add_runs(folder / "runs", benchmark="crates", home=folder / "home")
    gsmboard.Board(folder / "home").warm()  # Each copy of the store then has the summaries.
    return folder / "home"


@pytest.fixture
def check(cli, store, home):
    shutil.copytree(store, home)
    return lambda arguments, status=0: cli("check", *arguments.split(), status=status).output


def test_a_threshold_holds_up_to_and_including_its_value(check):
    assert "Holds    PDR is 12.50%" in check("distracted --min-asp 87.5% --max-pdr 0.125")
    shown = check("distracted --min-asp 0.87501 --max-pdr 50%", status=3)
    assert re.search(r"Fails +ASP is 87.500% \[.*\], which is below 87.501%.\n +The threshold is inside", shown)
    assert re.search(r"Holds +PDR is 12.50% \[.*\], which is at most 50.00%.\n +Fell", shown)
    assert "accuracy fell beyond chance under distractor insertion (100.0 points" in shown
    assert "above 0.50%" in check("distracted --max-pdr 0.5%", status=3)


def test_a_run_that_is_worse_beyond_chance_fails_and_the_perturbation_is_named(check):
    shown = check("distracted --against perfect --min-asp 0.1", status=3)
    assert re.search(r"Fails +perfect \(\w+\) is better than distracted .* 12.5 points higher on 160 shared", shown)
    assert "ASP fell beyond chance under distractor insertion (100.0 points, corrected p < 0.001)." in shown
    assert shown.endswith("The check fails.\n")
    assert "ASP fell under no perturbation" in check("perfect --against distracted")


def test_a_drop_that_may_be_chance_holds_and_says_what_could_have_been_seen(check):
    shown = check("unlucky --against perfect")
    assert re.search(r"ASP fell most under digit expansion \(5.0 points, .*\), which may be chance", shown)
    assert 30 < float(re.search(r"On 20 shared seed questions, a drop in ASP of ([\d.]+) points", shown)[1]) < 45
    assert "Warning" not in shown


def test_what_weakens_a_pass_is_shown(check, tmp_path):
    shown = check("short --against silent --max-pdr 0.1")
    assert "means little where there are too few solved seeds" in shown
    assert "On 3 shared seed questions, no drop in ASP is likely to be seen" in shown
    assert "24 of this run's 24 and of the other's 160" in shown
    assert "partial: it answered 15.0% of the pairs of crates" in shown
    assert "the same run" in check("perfect --against perfect")
    add_runs(write_run(tmp_path / "own.jsonl", [99], own_gold=True))
    assert "matches no benchmark" in check("own --min-asp 1")


def test_a_missing_figure_never_passes(check, cli):
    assert "No seed was solved" in check("hopeless --max-pdr 100%", status=3)
    for arguments, cause in {
        "unpaired --min-asp 0": "No pairs",
        "perfect --against unpaired": "No pairs",
        "expanded --against reversed": "share no pair",
        "perfect --min-asp 0 --decoding best-of-n": "needs the chosen kind of reward",
        "GPT-4 --min-asp 0": "published row",
        "perfect --against nobody": "no run named",
    }.items():
        assert cause in check(arguments, status=1)
    run_id = gsmboard.Board().find("perfect").id
    cli("remove", run_id)
    assert "not on the board" in check(f"{run_id} --min-asp 0", status=1)


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("run", "Give --against, --min-asp or --max-pdr"),
        ("run --min-asp 50", "Did you mean 50%? Write that, or 0.5"),
        ("run --max-pdr 1", "Did you mean 1%? Write that, or 0.01"),
        ("run --min-asp 101%", "from 0% to 100%"),
        ("run --min-asp -0.1", "from 0% to 100%"),
        ("run --max-pdr nan", "such as 0.5"),
        ("run --max-pdr 0,5", "such as 0.5"),
        ("run --min-pdr 0.5", "check --help"),
        ("--min-asp 0.5", "Missing argument"),
    ],
)
def test_bad_arguments_end_with_status_1(cli, arguments, remedy):
    assert remedy in cli("check", *arguments.split(), status=1).stderr
