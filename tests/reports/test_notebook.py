"""What a notebook's user calls, and what the notebook then displays."""

import re

import pandas as pd
import pytest

import gsmboard
from gsmboard.formatting import percent
from gsmboard.reports import html
from tests.made_up import mostly, questions, write_benchmark
from tests.other_benchmarks import write_symbolic

NAME = "<img src=x> $a$ & co"


@pytest.fixture(scope="module")
def added(tmp_path_factory):
    """A store, and what `ingest` returned."""
    folder = tmp_path_factory.mktemp("notebook")
    rows = pd.read_json(write_benchmark(folder / "crates.jsonl", 12), lines=True, dtype=False)
    gsmboard.add_benchmark(rows, "crates", home=folder / "home")
    rows = [q.row(q.kind == "seed" or mostly(0.8)(q), model=NAME) for q in questions(12)]
    for q in questions(12):
        right = [mostly(0.6)(q), mostly(0.9)(q)]
        if q.seed % 2:
            right.reverse()
        for sample, is_right in enumerate(right):
            reward = 0.9 if is_right else 0.2
            rows.append(q.row(is_right, model="sampled", sample=sample, reward=reward, first_error_step=-1))
    return folder / "home", gsmboard.ingest(rows, home=folder / "home")


def test_a_frame_is_the_same_benchmark_as_its_file(cli, added, tmp_path):
    printed = cli("benchmark", "add", write_benchmark(tmp_path / "crates.jsonl", 12), "--name", "crates").stdout
    again = gsmboard.add_benchmark(tmp_path / "crates.jsonl", "crates", home=added[0])
    assert (again.is_new, again.items, again.pairs) == (False, 108, 96)
    assert again.hash in printed


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ([], {}),
        (pd.DataFrame(), {}),
        (pd.DataFrame({"colour": ["red"]}), {}),
        ([{"question": "One and one?", "answer": 2}], {"answer_type": "essay"}),
        ([{"question": "One and one?", "answer": 2}], {"tolerance": -1}),
    ],
)
def test_a_bad_benchmark_is_refused_and_not_stored(source, options):
    with pytest.raises(gsmboard.GsmboardError):
        gsmboard.add_benchmark(source, "bad", **options)
    assert gsmboard.Board().benchmarks() == {}


def test_labels_take_numbers_and_are_checked_as_on_the_command_line(added):
    home, _ = added
    labels = gsmboard.label("sampled", parameters=1.5e9, step=0, replicate=0, home=home)
    assert [labels[name] for name in ("parameters", "step", "replicate")] == [1_500_000_000, 0, "0"]
    for mistake in ({"parameters": 7}, {"kind": "huge"}, {"verified": "no"}):
        with pytest.raises(gsmboard.GsmboardError):
            gsmboard.label("sampled", home=home, **mistake)
    assert gsmboard.label("sampled", step="", home=home) == labels | {"step": None}


def test_what_is_displayed_holds_users_text_as_text(added):
    home, reports = added
    board = gsmboard.Board(home)
    (own,) = [report for report in reports if report.model == NAME]
    for shown in (reports, own, board, board.report(NAME)):
        page = shown._repr_html_()
        assert "&lt;img src=x&gt; $a$ &amp; co" in page
        assert "<img" not in page and "<script" not in page
        assert re.match(r'<div class="gsm [^"]*tex2jax_ignore', page)


def test_no_style_reaches_the_notebook_around_it():
    rules = re.findall(r"([^{}]+)\{", re.sub(r"/\*.*?\*/", "", html.stylesheet(), flags=re.DOTALL))
    selectors = [each.strip() for rule in rules for each in re.sub(r"\(.*?\)", "", rule).split(",")]
    assert len(selectors) > 50
    assert [each for each in selectors if not re.match(r"(\.gsm|@media|@container)( |$)", each)] == []


def test_bars_keep_their_value_labels_on_an_axis_that_fits_them(added):
    board = gsmboard.Board(added[0])
    parts = board.table(by="perturbation").query("model == @NAME")
    figure = board.figure("perturbations", runs=NAME)
    labels = [note.text for note in figure.layout.annotations if note.text.endswith("%")]
    assert labels == [percent(pdr, 1) for pdr in parts["pdr"]]
    assert parts["pdr_high"].max() < figure.layout.xaxis.range[1] < parts["pdr_high"].max() + 0.05
    assert board.figure("scatter", runs=["GPT-4", "GPT-3.5-Turbo"]).layout.xaxis.range[0] > 0.5
    assert any("%" in text for bar in board.figure("prompts").data for text in bar.text or ())


def test_the_charts_of_single_runs_are_drawn_or_say_what_they_need(added):
    board = gsmboard.Board(added[0])
    gap = board.figure("compare", runs=["sampled", NAME]).data[0].x[0]
    asp = board.table().set_index("model")["asp"]
    assert gap == pytest.approx(asp["sampled"] - asp[NAME])
    assert list(board.figure("sampling", runs="sampled").data[0].x) == [1, 2]
    assert board.figure("selective", runs="sampled").data[0].x[0] == 0
    assert list(board.figure("trace-errors", runs="sampled").data[0].y) == [0]
    needs = {"compare": "2 runs", "skills": "by skill", "trace-errors": "step labels", "pie": "heatmap"}
    for kind, what in needs.items():
        with pytest.raises(gsmboard.GsmboardError, match=what):
            board.figure(kind, runs=NAME)


def test_skills_and_instance_sets_are_drawn_with_their_figures(tmp_path):
    sums = [{"question": f"Add {n} and 1.", "answer": n + 1, "skill": ("odd", "even")[n % 2]} for n in range(4)]
    gsmboard.add_benchmark(sums, "sums")
    gsmboard.ingest([{"question": row["question"], "response": "#### 1"} for row in sums], model="adder")
    labels = gsmboard.Board().figure("skills", runs="adder").data[1].text
    assert sorted(label.strip() for label in labels) == ["0.0%", "50.0%"]

    gsmboard.add_benchmark(write_symbolic(tmp_path / "symbolic", seeds=2, instances=3), "symbolic")
    asked = pd.read_json(tmp_path / "symbolic" / "main" / "test.jsonl", lines=True)[["question"]]
    gsmboard.ingest(asked.assign(response="#### 3"), model="boxer")
    assert list(gsmboard.Board().figure("spread", runs="boxer").data[0].x) == [1, 0, 0]
