"""A download is what the screen shows, and a caption describes only what is drawn."""

import base64
import json

import numpy as np
import pytest

from gsmboard import Board, formatting, terms
from gsmboard.benchmarks.layouts import read_benchmark
from gsmboard.formats.perturbation_names import PERTURBATIONS
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.resources import APP_ROOT
from tests.made_up import KINDS, add_benchmark, add_runs, mostly, questions, write_jsonl
from tests.other_benchmarks import answers, write_symbolic
from tests.ui import on_screen
from tests.ui.drawn import Page

FORMULA = "=1+1 a_b & c"
# Each view's parameters, and the tables that it must have. A run's name stands for its id.
VIEWS = [
    ("leaderboard", {}, ["leaderboard"]),
    ("leaderboard", {"sort": "-under:critical_thinking", "search": "l", "grader": "paper"}, ["leaderboard"]),
    ("leaderboard", {"replicates": "yes", "source": "regraded", "sort_recipes_full": "pdr"}, ["recipes_full"]),
    ("perturbations", {"measure": "accuracy", "sort": "under:digit_expansion"}, ["worst", "all-perturbations"]),
    ("perturbations", {"by": "perspective", "sort_worst": "-pdr"}, ["worst", "all-perturbations", "missing-fact"]),
    ("perturbations", {"measure": "tokens", "sort": "-name"}, ["all-perturbations"]),
    ("perturbations", {"benchmark": "symbolic", "sort_spread": "accuracy", "from_spread": "51"}, ["spread"]),
    ("pairs", {"sort_pairs": "-seed_only_share"}, ["pairs"]),
    ("pairs", {"unit": "counts", "perturbation": "digit_expansion", "sort_pairs": "name"}, ["pairs"]),
    ("prompts", {"show": "delta", "sort_prompts": "delta", "sort": "-under:seed"}, ["prompts", "all-prompts"]),
    ("compare", {"first": FORMULA, "second": "failed", "sort_comparison": "delta"}, ["overall", "disagreements"]),
    ("report", {"run": FORMULA}, ["causes", "changes", "profile", "failures", "lengths"]),
    ("questions", {"run": FORMULA}, ["items"]),
    ("questions", {"run": "sampled", "verdict": "wrong", "perturbation": "digit_expansion"}, ["items"]),
    ("questions", {"list": "flagged_items"}, ["flagged"]),
    ("questions", {"list": "suspect_items"}, ["suspects"]),
    ("runs", {"run": FORMULA, "sort_run": "-pdr"}, ["outcomes", "graders", "run"]),
    ("sampling", {"run": "sampled", "sort_sampling": "-accuracy"}, ["sampling", "trace-errors", "agreement"]),
    ("skills", {}, ["skill"]),
    ("trends", {"sort_trends": "-parameters"}, ["trends"]),
]


def sampled(question):
    verdicts = [mostly(0.5)(question), question.seed % 2 == 0]
    return {
        "model": "sampled",
        "question": question.text,
        "responses": [question.response(right) for right in verdicts],
        "rewards": [0.1 * question.seed, 0.55],
        "first_error_step": [-1 if right else 0 for right in verdicts],
    }


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("downloads")
    add_benchmark(home := folder / "home", 12, "gsm-plus-mini")
    registry = open_catalog(home).benchmarks
    registry.add(symbolic := read_benchmark(write_symbolic(folder / "symbolic"), "symbolic")[0])
    skills = [{"question": f"What is {n} doubled?", "answer": str(2 * n), "skill": "doubling"} for n in (2, 3)]
    registry.add(read_benchmark(write_jsonl(folder / "skills.jsonl", skills), "skills")[0])
    asked, failed = questions(12), {"response": None, "error": "timeout"}
    runs = [
        [q.row(mostly(0.9)(q), model=FORMULA, tokens=900 + 40 * q.seed, finish_reason="stop") for q in asked],
        [q.row(mostly(0.8)(q), model="failed") | (failed if q.kind == KINDS[2] and q.seed < 3 else {}) for q in asked],
        [q.row(mostly(0.7 + n / 10)(q), model="trained", replicate=str(n)) for n in range(2) for q in asked],
        [sampled(q) for q in questions(6, KINDS[:3])],
        [q.row(model="unpaired") for q in questions(3, KINDS[1:])],
        answers(symbolic.items, lambda item: item.instances != "0", model=FORMULA),
        [{"model": "skilled", "question": row["question"], "response": "4"} for row in skills],
    ]
    for number, rows in enumerate(runs):
        if number < 3:  # Only responses that differ are votes against a gold.
            rows = [row | {"response": row["response"] and f"{'So. ' * number}{row['response']}"} for row in rows]
        add_runs(write_jsonl(folder / f"{number}.jsonl", rows), home=home)
    return home, {run.record.model: run.id for run in Board(home).runs() if run.record.benchmark == "gsm-plus-mini"}


@pytest.fixture
def visit(store, monkeypatch):
    home, ids = store
    monkeypatch.setenv("GSMBOARD_HOME", str(home))

    def drawn(page, **parameters):
        if page in ("leaderboard", "perturbations", "pairs", "trends"):
            parameters.setdefault("benchmark", "gsm-plus-any")
        return Page(page, **{name: ids.get(value, value) for name, value in parameters.items()})

    return drawn


def download(page, key, ending):
    return page.file_of(page.app.download_button(f"{key} as {ending}")).decode()


def test_every_page_is_among_the_views():
    """About has only a worked example, and Submit is tested with an upload."""
    assert {"about", "submit", *(page for page, _, _ in VIEWS)} == {path.stem for path in APP_ROOT.glob("pages/*.py")}


@pytest.mark.parametrize(("name", "parameters", "expected"), VIEWS)
def test_every_tables_downloads_hold_its_cells_on_screen(visit, name, parameters, expected):
    page = visit(name, **parameters)
    tables = on_screen.tables(page.html)
    assert set(expected) <= {table.key for table in tables if table.rows}
    compare_downloads(page, tables)
    check_captions(name, page)


def test_an_uploads_preview_downloads_as_it_is_shown(home):
    add_benchmark(home, 2)
    page = Page("submit").upload("".join(f"{json.dumps(q.row())}\n" for q in questions(2)).encode())
    compare_downloads(page, on_screen.tables(page.html))


def compare_downloads(page, tables):
    assert tables and not page.app.dataframe and not page.app.table
    for table in tables:
        on_screen.compare_csv(table, download(page, table.key, "csv"))
        on_screen.compare_markdown(table, download(page, table.key, "md"))
        on_screen.compare_latex(table, download(page, table.key, "tex"))
        assert len(json.loads(download(page, table.key, "json"))) >= len(table.rows)


def numbers(array):
    """Plotly sends an array of floats as its bytes."""
    return (
        np.frombuffer(base64.b64decode(array["bdata"]), array["dtype"]) if "bdata" in array else np.array(array, float)
    )


def check_captions(name, page):
    traces = [trace for figure in page.figures for trace in json.loads(figure)["data"]]
    errors = [trace[axis]["array"] for trace in traces for axis in ("error_x", "error_y") if axis in trace]
    has_lines = any(np.isfinite(numbers(array)).any() for array in errors)
    if name in ("perturbations", "prompts", "compare"):
        assert ("Lines are 95% intervals" in page.text) == has_lines
    assert ("Small figures and lines are 95%" in page.text) == ('<b style="left' in page.html)
    is_hatched = any("/" in trace.get("marker", {}).get("pattern", {}).get("shape", []) for trace in traces)
    assert ("Hatched bars" in page.text) == is_hatched
    if name in ("perturbations", "pairs", "prompts"):
        assert ("Select a bar" in page.text) == any(page.marks(chart) for chart in range(len(page.figures)))


@pytest.mark.parametrize("name", ["perturbations", "pairs", "prompts", "report"])
def test_a_caption_promises_nothing_that_published_rows_lack(name):
    check_captions(name, Page(name).lacks("Select a bar").lacks("Hatched"))


def test_the_leaderboards_files_say_what_they_hold_and_its_json_is_the_full_table(visit, table):
    page = visit("leaderboard", search="1+1")
    headers, row = download(page, "leaderboard", "csv").splitlines()
    assert headers.startswith('Model,ASP (%),"ASP, 95% low (%)","ASP, 95% high (%)",PDR (%),')
    assert ",Critical thinking: PDR (%)," in headers
    assert row.startswith(f"'{FORMULA},")
    latex = download(page, "leaderboard", "tex")
    assert r"=1+1 a\_b \& c" in latex and "PDR in percent" in latex and r"95\% intervals" in latex
    (full,) = json.loads(download(page, "leaderboard", "json"))
    assert full in table("--benchmark", "gsm-plus-any")


def test_a_perturbation_has_one_name():
    (leaderboard,) = on_screen.tables(Page("leaderboard").html)
    heat = next(table for table in on_screen.tables(Page("perturbations").html) if table.key == "all-perturbations")
    assert leaderboard.headers[3:] == heat.headers[1:] == list(map(terms.title, PERTURBATIONS))


def test_shares_on_pairs_gives_all_four_shares():
    (shares,), (counts,) = (on_screen.tables(Page("pairs", unit=unit).html) for unit in ("shares", "counts"))
    assert shares.headers == counts.headers
    assert shares.headers[2:6] == ["Both correct", "Seed only", "Variant only", "Both wrong"]
    for of_shares, of_counts in zip(shares.rows, counts.rows, strict=True):
        pairs, *four = (float(cell.text.replace(",", "")) for cell in of_counts[1:6])
        assert [cell.text for cell in of_shares[2:6]] == [formatting.percent(count / pairs) for count in four]
