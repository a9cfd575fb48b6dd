"""Tables that fit a terminal or a page, and figures as files."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gsmboard import formatting
from gsmboard.reports.charts import export
from tests.made_up import add_benchmark, add_runs, mostly, questions, write_jsonl
from tests.reports.typeset import assert_compiles_and_fits, needs

LONG = "an-organisation/Made_Up_WWW-Model-{}-Instruct-DPO-merged-checkpoint-v0.2-模型&100%"


@pytest.fixture(scope="module")
def long_names(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    add_benchmark(home := folder / "home", 12, "gsm-plus-mini")
    runs = [{"model": LONG.format(number), "prompt": ("cot", "pot")[number % 2]} for number in range(12)]
    rows = (q.row(mostly(0.98 - 0.07 * at)(q), **run) for at, run in enumerate(runs) for q in questions(12))
    add_runs(write_jsonl(folder / "runs.jsonl", rows), home=home)
    return home


@pytest.fixture(autouse=True)
def on_that_board(home, long_names, monkeypatch):
    monkeypatch.setenv("GSMBOARD_HOME", str(long_names))


@pytest.mark.parametrize("width", [80, 120, 200])
@pytest.mark.parametrize("options", [(), ("--by", "perturbation")])
def test_the_table_fits_the_terminal_and_cuts_no_name(cli, monkeypatch, width, options):
    monkeypatch.setenv("COLUMNS", str(width))
    lines = cli("table", *options).stdout.splitlines()
    assert max(map(len, lines)) <= width
    rule = next(line for line in lines if line.startswith("--"))
    start, end = next(
        span for span in (found.span() for found in re.finditer("-+", rule)) if "Model" in lines[0][slice(*span)]
    )
    assert LONG.format(7) in "".join(line[start:end].strip() for line in lines)
    assert "Program of thought" in " ".join(" ".join(line[start:end] for line in lines).split())


def test_columns_are_chosen_in_every_format(cli):
    assert cli("table", "--columns", "model,pdr").stdout.split()[:2] == ["Model", "PDR"]
    rows = json.loads(cli("table", "--columns", "asp, rank", "--format", "json").stdout)
    assert list(rows[0]) == ["asp", "rank_best", "rank_worst", "rank_group"]
    assert "no column 'pdrr'" in cli("table", "--columns", "pdrr", status=1).stderr


@pytest.mark.parametrize("options", [(), ("--benchmark", "gsm-plus-v0"), ("--by", "perturbation")])
def test_the_latex_table_compiles_and_fits_the_page(cli, tmp_path, options):
    table = cli("table", "--format", "latex", *options).stdout
    assert_compiles_and_fits(table, tmp_path)


def test_latex_breaks_no_word_and_warns_of_a_table_that_is_longer_than_a_page(cli):
    result = cli("table", "--format", "latex", "--by", "perturbation")
    assert r"an-organisation/Made\_Up\_WWW-Model-7-Instruct-DPO-merged-checkpoint-v0.2-" in result.stdout
    assert result.stdout.count("Integer--decimal--fraction") == result.stdout.count("Digit expansion") > 12
    assert "longer than a page" in result.stderr
    assert cli("table", "--format", "latex", "--run", "GPT-4").stderr == ""


def test_many_columns_take_several_tabulars(cli, tmp_path):
    columns = "model,asp,pdr,accuracy,seed_accuracy,variant_accuracy,all_solved,false_abstention,characters,prompt"
    table = cli("table", "--format", "latex", "--columns", columns, "--run", LONG.format(1)).stdout
    assert table.count(r"\toprule") > 1
    assert_compiles_and_fits(table, tmp_path)


def test_the_terminal_keeps_words_whole_where_it_has_room(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    text = cli("table", "--by", "perturbation", "--benchmark", "gsm-plus-v0").stdout
    assert text.count("Integer–decimal–fraction") == text.count("Digit expansion") > 12
    assert "MAmmoTH-Coder-13B" in text


@pytest.mark.parametrize("kind", ["perturbations", "pairs", "prompts", "scatter", "heatmap", "trends"])
def test_each_figure_is_written_with_its_data(cli, tmp_path, kind):
    cli("figure", kind, "--out", tmp_path / "f.html", "--run", "GPT-4" if kind == "prompts" else "Abel-7B")
    drawn = (tmp_path / "f.html").read_text().rpartition("Plotly.newPlot")[2]
    assert ("Least-to-most" if kind == "prompts" else "Abel-7B") in drawn and "Abel-70B" not in drawn


def test_a_figure_is_drawn_as_png_or_refused_whole(cli, tmp_path, monkeypatch):
    needs(export.browser(), "Chromium")
    cli("figure", "perturbations", "--out", tmp_path / "f.png")
    assert (tmp_path / "f.png").read_bytes().startswith(b"\x89PNG")
    assert ".svg" in cli("figure", "pairs", "--out", tmp_path / "f.jpg", status=2).stderr
    monkeypatch.setattr(export, "browser", lambda: None)
    assert "GSMBOARD_CHROMIUM" in cli("figure", "pairs", "--out", tmp_path / "f.pdf", status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["f.png"]


@given(st.integers(0, 8000))
def test_a_tie_is_rounded_up(right):
    hundredths = (2 * 10_000 * right + 8000) // (2 * 8000)
    assert formatting.percent(right / 8000) == f"{hundredths // 100}.{hundredths % 100:02}%"
    assert formatting.percent(0.86125) == "86.13%"
