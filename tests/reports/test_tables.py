import csv
import io
import json
import re
from html.parser import HTMLParser

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

import gsmboard
from gsmboard import wording
from gsmboard.reports import marking, tables
from tests.made_up import add_benchmark, add_runs, mostly, questions, write_jsonl, write_run

FIGURES = ("items", "pairs", "accuracy", "asp", "pdr", "asp_low", "pdr_high", "all_solved", "no_answer")


def names(*models):
    return pd.DataFrame({"model": models, "asp": 0.5})


@pytest.mark.parametrize(
    ("form", "model", "expected"),
    [
        ("csv", "=1+1", "'=1+1,0.5"),
        ("csv", "@SUM(A1)", "'@SUM(A1),0.5"),
        ("json", "=1+1", '"model": "=1+1"'),
        ("latex", "a_b & c", r"a\_b \& c & 50.00\%"),
        ("latex", r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("markdown", "<b>x</b> | y", r"| \<b\>x\</b\> \| y | 50.00% |"),
        ("text", "a\x1b[2Jb\nc", "a [2Jb c"),
    ],
)
def test_names_stay_text(form, model, expected):
    assert expected in tables.render(names(model), form)


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), min_size=1))
def test_any_name_fills_one_cell(model):
    (_, (cell, _)) = csv.reader(io.StringIO(tables.render(names(model), "csv"), newline=""))
    assert cell in (model, f"'{model}")
    assert not cell.startswith(("=", "+", "@"))
    assert len(re.findall(r"(?<!\\)&", tables.render(names(model), "latex"))) == 2
    assert re.sub(r"\\.", "", tables.render(names(model), "markdown")).count("|") == 9


@given(st.text(st.sampled_from("ab <>&\"'\n*$/![]()"), max_size=60), st.data())
def test_marked_text_reads_as_typed(text, data):
    class Reader(HTMLParser):
        seen = ""

        def handle_data(self, data):
            self.seen += data

        def handle_starttag(self, tag, attributes):
            assert tag in ("div", "mark")

    span = sorted(data.draw(st.tuples(*[st.integers(0, len(text))] * 2)))
    for markup in (marking.marked(text, [span]), marking.changes("", text)):
        (reader := Reader()).feed(str(markup))
        assert reader.seen == text


@pytest.mark.parametrize("form", ["text", "markdown", "latex"])
def test_partial_runs_keep_their_own_labelled_block(cli, home, tmp_path, form):
    add_benchmark(home, name="gsm-plus-mini")
    add_runs(write_run(tmp_path / "lucky.jsonl", 1))
    text = cli("table", "--format", form).stdout
    assert text.index("GPT-4") < text.index("LLaMA-2-7B") < text.index("Partial runs") < text.index("lucky")


@pytest.mark.parametrize("benchmark_is_there", [True, False])
def test_an_exported_jsonl_ingests_to_the_same_figures(cli, table, home, tmp_path, monkeypatch, benchmark_is_there):
    add_benchmark(home)
    rows = [
        {
            "question": f"Solve this.\n{question.text}\nAnswer:",
            "responses": [question.response(mostly(0.4)(question))] * 2 + [question.response(True), "It is 12"],
            "rewards": [0.1, 0.2, 0.9 * mostly(0.6)(question), 0.3],
            "step_rewards": [[0.5], [0.5, 0.25], [1.0], [0.0]],
            "finish_reason": ["stop", "stop", "stop", "length"],
        }
        for question in questions(7)[3:]
    ]
    add_runs(write_jsonl(tmp_path / "m.jsonl", rows), model="=1+1", prompt="cot")
    rules = [("--decoding", rule) for rule in ("mean", "first", "best-of-n")]
    before = [table(*rule)[0] for rule in rules]
    cli("export", "=1+1", "--out", tmp_path / "out.jsonl")

    monkeypatch.setenv("GSMBOARD_HOME", str(tmp_path / "other"))
    if benchmark_is_there:
        add_benchmark(tmp_path / "other")
    add_runs(tmp_path / "out.jsonl")
    for rule, expected in zip(rules, before, strict=True):
        (row,) = table(*rule)
        assert (row["model"], row["prompt"]) == ("=1+1", "cot")
        assert [row[name] for name in FIGURES] == pytest.approx([expected[name] for name in FIGURES])


def test_an_export_has_the_responses_that_match_no_item(cli, table, home, tmp_path, monkeypatch):
    add_benchmark(home, 4)
    (report,) = gsmboard.ingest(write_run(tmp_path / "m.jsonl", 6, mostly(0.7)))
    for name in ("out.jsonl", "out.parquet"):
        cli("export", "--out", tmp_path / name)
    rows = pd.read_parquet(tmp_path / "out.parquet")
    assert (len(rows), rows["score"].count(), rows["counted"].sum()) == (54, 36, 36)
    monkeypatch.setenv("GSMBOARD_HOME", str(tmp_path / "other"))
    add_benchmark(tmp_path / "other", 4)
    (again,) = gsmboard.ingest(tmp_path / "out.jsonl")
    assert (again.read, again.metrics["asp"]) == (54, report.metrics["asp"])


def test_pair_rows_survive_an_export(cli, table, shared_data, tmp_path, monkeypatch):
    add_runs(shared_data / "predictions" / "pair-rows")
    before = [[row[name] for name in FIGURES] for row in table()]
    cli("export", "--out", tmp_path / "out.jsonl")
    monkeypatch.setenv("GSMBOARD_HOME", str(tmp_path / "other"))
    add_runs(tmp_path / "out.jsonl")
    assert [[row[name] for name in FIGURES] for row in table()] == before


def test_items_export_as_parquet_and_csv(cli, home, tmp_path):
    add_benchmark(home)
    add_runs(write_run(tmp_path / "a.jsonl", response="=2+2"))
    add_runs(write_run(tmp_path / "b.jsonl"))
    for name in ("out.parquet", "out.csv"):
        cli("export", "--out", tmp_path / name)
    items, sheet = pd.read_parquet(tmp_path / "out.parquet"), pd.read_csv(tmp_path / "out.csv")
    assert items.groupby("model")["score"].agg(["size", "sum"]).to_numpy().tolist() == [[54, 0], [54, 54]]
    assert [set(rows.query("model == 'a'")["response"]) for rows in (items, sheet)] == [{"=2+2"}, {"'=2+2"}]


def test_labels_are_set_shown_and_cleared(cli, table, home, tmp_path):
    add_benchmark(home)
    add_runs(write_run(tmp_path / "m.jsonl"))
    cli("label", "m", "--parameters", "1.5B", "--step", "143,000", "--family", "Tiny", "--kind", "open", "--label", "M")
    cli("label", "M", "--family", "")
    (row,) = table()
    assert [row[name] for name in ("model", "parameters", "step", "family", "kind")] == [
        "M",
        1.5e9,
        143000,
        None,
        "open",
    ]
    assert "7B" in cli("label", "M", "--parameters", "7", status=1).stderr
    assert json.dumps(table()) == json.dumps([row])


def test_a_translation_is_not_marked_all_over():
    seed = "Ann has 3 figs and gets 4 more from her aunt. How many figs does she have now?"
    assert "<mark>5</mark>" in marking.changes(seed, seed.replace("4", "5"))
    assert "<mark>" not in marking.changes(
        seed, "Anna hat 3 Feigen und bekommt noch 4 von ihrer Tante. Wie viele hat sie nun?"
    )


@pytest.mark.parametrize("width", [None, 30])
def test_wide_and_combining_letters_keep_the_columns_in_line(width):
    models = ("plain", "通义千问", "cafe\u0301", "深度求索数学模型第二版 [bold]七十亿[/bold]参数")
    text = tables.render(names(*models), "text", width=width)
    starts = [cell_len(line.partition("50.00%")[0]) for line in text.splitlines() if "50.00%" in line]
    assert starts == [text.index("ASP")] * len(models)
    assert max(map(cell_len, text.splitlines())) <= (width or 100)
    assert models[-1].replace(" ", "") in "".join(text.replace("50.00%", "").split())


def test_a_table_has_no_colour_codes_even_where_colour_is_forced(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b" not in tables.render(names("[red]通义千问[/red] " * 5), "text", width=30)


@pytest.mark.parametrize(
    ("items", "conjunction", "expected"),
    [
        ([], "and", ""),
        (["a"], "and", "a"),
        (["a", "b"], "or", "a or b"),
        (["a", "b", "c"], "or", "a, b or c"),
        (["a", "{0}", "c", "{"], "and", "a, {0}, c and {"),
    ],
)
def test_a_list_has_no_comma_before_its_conjunction(items, conjunction, expected):
    assert wording.listed(items, conjunction) == expected
