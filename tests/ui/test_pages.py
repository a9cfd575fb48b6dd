"""Every page on every odd kind of run, without a browser."""

import re

import pytest

import gsmboard
from gsmboard.benchmarks.layouts import read_benchmark
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.resources import APP_ROOT
from tests.made_up import KINDS, add_benchmark, questions, write_jsonl, write_run
from tests.ui.drawn import Page

PAGES = sorted(path.stem for path in (APP_ROOT / "pages").glob("*.py"))
SCOPES = [
    {},
    {"benchmark": "plain"},
    {"benchmark": "crates", "decoding": "weighted", "measure": "accuracy", "show": "delta", "against": "characters"},
    {"benchmark": "crates", "critical_thinking": "no", "suspects": "no", "grader": "paper", "by": "perspective"},
]
ON_AN_EMPTY_BOARD = {
    "about": "A worked example",
    "leaderboard": "GPT-4 leads these 26",
    "report": "GPT-4 solves 93.3% of the original questions",
    "perturbations": "Reversing operation",
    "pairs": "Seed only",
    "prompts": "Least-to-most",
    "compare": "Comparing needs two runs",
    "questions": "needs a run with responses",
    "sampling": "second-hand",
    "skills": "No chosen run has this",
    "trends": "A line is one family",
    "runs": "needs a run with responses",
    "submit": "Example file",
}


@pytest.fixture(scope="module")
def odd_runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    add_benchmark(home := folder / "home", 3)
    plain = [
        {"question": f"Who is first of {n} runners?", "answer": "Ada", "answer_type": "span", "skill": "argmin_argmax"}
        for n in (2, 3)
    ]
    open_catalog(home).benchmarks.add(read_benchmark(write_jsonl(folder / "plain.jsonl", plain), "plain")[0])
    files = [
        write_jsonl(folder / "words.jsonl", ({"question": row["question"], "responses": ["Ada", ""]} for row in plain)),
        write_jsonl(folder / "verdicts.jsonl", ({"question": q.text, "correct": q.seed > 0} for q in questions(3))),
        write_run(folder / "variants only.jsonl", 3, kinds=KINDS[1:]),
        write_run(folder / "unanswerable only.jsonl", 1, kinds=KINDS[-1:]),
        write_run(folder / "nothing solved.jsonl", 3, response=""),
        write_run(folder / "own gold.jsonl", [9], own_gold=True),
    ]
    return home, [gsmboard.ingest(file, home=home)[0].run_id for file in files]


@pytest.mark.parametrize("page", PAGES)
def test_no_page_fails(odd_runs, monkeypatch, page):
    home, runs = odd_runs
    monkeypatch.setenv("GSMBOARD_HOME", str(home))
    views = SCOPES[: 1 if page in ("about", "submit") else None]
    if page in ("compare", "questions", "report", "runs", "sampling"):
        views += [{"run": run, "first": run, "second": runs[1]} for run in runs]
    for view in views:
        drawn = Page(page, **view)
        assert drawn.app.title, view
        assert not re.search(r"\b(nan|None|NA)\b", " ".join(re.findall(r'class="answer">([^<]*)', drawn.html))), view


def test_an_empty_board_shows_the_published_figures_or_says_what_a_page_needs(home):
    for page, shown in ON_AN_EMPTY_BOARD.items():
        Page(page).sees(shown)
    assert not home.exists()


def test_doubts_and_unknown_verdicts_are_shown_with_their_remedies(home, tmp_path):
    add_benchmark(home, name="gsm-plus-mini")
    doubted = (q.row(temperature=int(q.kind == "seed")) for q in questions(6))
    failed = (q.row() | ({"response": None, "error": "timeout"} if q.kind == KINDS[2] else {}) for q in questions(6))
    for name, rows in {"doubted": doubted, "failed": failed}.items():
        gsmboard.ingest(write_jsonl(tmp_path / f"{name}.jsonl", rows))
    Page("leaderboard").sees("‡ doubt", "Figures marked ‡ may be wrong", "11.1% unknown", "87.50 to 100.00%")
    Page("runs").sees("(the request failed)", "complete the run with the answers").lacks("--into")
    Page("report").sees("leave it open whether it is hurt by digit expansion").lacks("--into")
    Page("questions", verdict="unknown").sees("6 of 54 items", "? Unknown")


def test_rewards_labels_and_slips_show(home, tmp_path):
    add_benchmark(home, 4)
    rows = (
        {
            "question": question.text,
            "responses": ["First, 12 * 4 = 46.\n#### 46", question.response(True)],
            "rewards": [0.1 * question.seed, 0.25],
            "step_rewards": [[0.2], [0.9]],
            "first_error_step": [0, -1 if question.seed else 0],
        }
        for question in questions(4, KINDS[:3])  # With more, their order would count as sorted.
    )
    gsmboard.ingest(write_jsonl(tmp_path / "judged.jsonl", rows))
    sampling = Page("sampling").sees("Best-of-n", "Runs on this board", "each step", "Error on the rest")
    # The ceiling's first point counts one sample, which is wrong.
    ceiling = [address for name, address in sampling.marks() if name.startswith("Ceiling")]
    items = Page.at(ceiling[0]).sees("over the first 1 sample")
    assert all("wrong: 46" in row for row in items.tables[0])
    items.sees("Arithmetic slip in the underlined line: 12 * 4 = 46, where it comes to 48")
    assert re.search(r"<u\b[^>]*>(.*?)</u>", items.html)[1] == "First, 12 * 4 = 46."
    assert re.search(r'href="([^"]*)"[^>]*>Leaderboard<', items.html)[1] == "./"
    best_of_n = Page("leaderboard", benchmark="crates", decoding="best-of-n", reward="last")
    assert best_of_n.tables[0][0].startswith("judged 8 pairs 100.00%")


def test_skills_are_in_words_and_an_empty_page_has_no_empty_section(odd_runs, monkeypatch):
    assert [header.value for header in Page("runs").app.header] == []
    monkeypatch.setenv("GSMBOARD_HOME", str(odd_runs[0]))
    page = Page("skills")
    assert (
        "5 more are on benchmarks that name no skills" in page.text,
        "Who has most or least" in page.figures[0],
    ) == (True, True)


def test_the_server_never_writes_the_address():
    writes = re.compile(r"query_params(\[[^\]]*\] =|\.(pop|clear|update|from_dict))|st\.(switch_page|page_link|stop)\(")
    for path in (*(APP_ROOT / "pages").glob("*.py"), *(APP_ROOT / "gsmboard" / "ui").glob("*.py")):
        assert writes.findall(path.read_text()) == [], path.name


def test_pages_do_no_data_work_and_nothing_reaches_through_the_board():
    data_work = re.compile(r"\.(groupby|merge|assign|sort_values|set_index|map|apply|pivot|sql)\(")
    for path in (APP_ROOT / "pages").glob("*.py"):
        assert data_work.findall(path.read_text()) == [], path.name
    for folder in ("pages", "ingest", "gsmboard/ui", "gsmboard/cli", "gsmboard/reports"):
        for path in (APP_ROOT / folder).rglob("*.py"):
            assert re.findall(r"(?:\bboard|[Bb]oard\(\)|service|service\(\))\._?catalog", path.read_text()) == [], path
