"""Studies of any benchmark, with GSM-Symbolic's as the shipped case."""

import re
import shutil

import pytest
from click.testing import CliRunner

import gsmboard
from gsmboard import Board, Scope
from gsmboard.benchmarks.layouts import read_benchmark
from gsmboard.errors import GsmboardError
from gsmboard.publishing.public import public_run
from gsmboard.reports import answers, run_report, tables
from gsmboard.store.catalog import Catalog
from gsmboard.store.study_description import SHIPPED
from ingest import published as job
from tests.made_up import add_benchmark, add_runs, write_run
from tests.other_benchmarks import write_symbolic
from tests.ui.drawn import Page

SYMBOLIC = Scope(benchmark="gsm-symbolic")
DESCRIPTION = """
source = "Made up for a test"
date = 2031-05-06
benchmark = "riddles"
grader = "exact"
seeds = 400
prompt_seeds = 300
seed_column = "plain"
perturbations = [{ name = "rhymed" }, { name = "shouted", column = "loud" }]
"""
MODELS = "model,plain,rhymed,loud\nsturdy,90,89,60\nfrail,80,50,\n"


def by_model(scope, by=None):
    rows = tables.records(Board().table(scope, by))
    return {(row["model"], row[by]) if by else row["model"]: row for row in rows}


def add_study(folder, description=DESCRIPTION, models=MODELS):
    (folder / "riddles.toml").write_text(description)
    (folder / "riddles-models.csv").write_text(models)
    return CliRunner().invoke(job.main, [str(folder)], catch_exceptions=False)


def test_one_grader_shows_at_a_time_and_a_large_gap_is_flagged():
    marked, last = by_model(SYMBOLIC), by_model(Scope(benchmark="gsm-symbolic", grader="paper"))
    assert len(marked) == len(last) == 27
    shown = [(rows["muse-spark"]["grader"], rows["muse-spark"]["seed_accuracy"]) for rows in (marked, last)]
    assert shown == [("marked answer first", 0.94), ("last number", 0.88)]
    assert marked["GPT-4o"] == last["GPT-4o"]
    flagged = {model for model, row in marked.items() if "graders differ" in (row["flaws"] or "")}
    assert flagged == {
        "beam-1.0",
        "devstral-2-123b",
        "gpt-oss-120b",
        "gpt-oss-20b",
        "mistral-large-3-alcf",
        "muse-spark",
    }
    assert (marked["muse-spark"]["grader_gap"], marked["mistral-large-2407"]["grader_gap"]) == (0.302, 0.022)


def test_overall_figures_cover_the_three_sets_or_are_partial():
    rows = by_model(SYMBOLIC)
    assert rows["GPT-4o"]["variant_accuracy"] == pytest.approx((2 * 94.9 + 2 * 93.9 + 88.0) / 500)
    assert [rows["GPT-4o"][name] for name in ("pairs", "pdr", "pdr_low", "asp", "date")] == [
        12500,
        *[None] * 3,
        "2024-10",
    ]
    partial = {model: row["coverage"] for model, row in rows.items() if row["block"] == "partial"}
    assert (len(partial), partial["kimi-k3.1"], partial["devstral-2-123b"]) == (7, 0.02, 0.8)
    parts = by_model(SYMBOLIC, "perturbation")
    assert parts["GPT-4o", "one_more_clause"]["pdr"] == pytest.approx(1 - 93.9 / 95)
    on_half = parts["GPT-4o", "two_more_clauses"]
    assert [on_half[name] for name in ("variant_accuracy", "seeds", "seed_accuracy", "pdr")] == [0.88, 50, None, None]
    assert ("gemma-4-e4b-it", "one_more_clause") not in parts
    assert by_model(SYMBOLIC, "perspective")["GPT-4o", "arithmetic_variation"]["pdr"] is None


def test_the_studies_name_the_benchmarks_sets_and_are_partial_beside_a_copy_with_fewer(tmp_path):
    folder = write_symbolic(tmp_path / "symbolic", 2, 3)
    shutil.copytree(folder / "p1", tmp_path / "all" / "p2")
    catalog = Catalog()
    two_sets = read_benchmark(folder, "gsm-symbolic")[0]
    stated = {*two_sets.perturbations, *read_benchmark(tmp_path / "all", "third")[0].perturbations}
    for study in catalog.studies():
        if study.benchmark == "gsm-symbolic":
            assert set(study.perturbations[:3]) == stated
    catalog.benchmarks.add(two_sets)
    assert {row["block"] for row in by_model(SYMBOLIC).values()} == {"partial"}


def test_a_study_of_another_benchmark_is_two_files(tmp_path):
    (tmp_path / "riddles-prompts.csv").write_text("model,prompt,plain,rhymed,loud\nm,cot,80,50,50\nm,pot,80,80,70\n")
    assert add_study(tmp_path).exit_code == 0
    scope, board = Scope(benchmark="riddles"), Board()
    shown = [(row["variant_accuracy"], row["block"], row["date"]) for row in by_model(scope).values()]
    assert shown == [(0.745, "full", "2031-05-06"), (0.5, "partial", "2031-05-06")]
    hurts = answers.hurting(board.breakdowns.parts_of("published-riddles-sturdy", scope))
    assert hurts.startswith("1 change of 2 hurts it beyond chance: shouted")
    sentence = answers.best_prompt(board.prompts.against_cot(board.prompts.accuracies(scope), scope))
    assert "25.0 points above chain of thought on m's variants, more than chance explains" in sentence
    Page("leaderboard").sees("Newest study: “riddles” (6 May 2031), with 2 models")


def test_a_study_without_counts_has_no_interval_or_test(tmp_path):
    add_study(tmp_path, DESCRIPTION.replace("\nseeds = 400", ""))
    scope = Scope(benchmark="riddles")
    assert {row["pdr_low"] for row in by_model(scope, "perturbation").values()} == {None}
    report = run_report.completed(Board(), run_report.opening(Board(), "published-riddles-sturdy", scope))
    assert report.hurts.endswith(answers.NO_TEST)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("2031-05-06", '"May"', "'May' is not a date"),
        ("400", "0", "$.seeds"),
        ('"exact"', '{ default = "exact" }', "two different ones"),
        ('"exact"', '{ default = "a", paper = "b" }', "line 2: its grader is ''"),
        ('column = "loud"', "seeds = 401", "more seeds than the study"),
        ('"loud"', '"quiet"', "line 2: the row has no quiet"),
    ],
)
def test_a_faulty_study_is_refused_whole(home, tmp_path, old, new, cause):
    result = add_study(tmp_path, DESCRIPTION.replace(old, new))
    assert (result.exit_code, home.exists()) == (1, False)
    assert cause in result.stderr


def test_a_stored_copy_of_the_paper_without_a_date_keeps_the_papers(home):
    (home / "published").mkdir(parents=True)
    shutil.copyfile(SHIPPED / "gsm-plus-models.csv", home / "published" / "gsm-plus-models.csv")
    undated = re.sub(r"(?m)^(date|title) = .*", "", (SHIPPED / "gsm-plus.toml").read_text())
    (home / "published" / "gsm-plus.toml").write_text(undated)
    assert by_model(Scope(benchmark="gsm-plus"))["GPT-4"]["date"] == "2024-02"


def test_a_runs_date_is_its_label_or_its_files_timestamp_or_the_day_it_was_added(home, tmp_path):
    benchmark = add_benchmark(home)
    add_runs(write_run(tmp_path / "samples_2025-03-04T10-11-12.jsonl"), model="stamped")
    add_runs(write_run(tmp_path / "gpt-4o-2024-08-06.jsonl"), model="plain")
    stamped, plain = (Board().find(name) for name in ("stamped", "plain"))
    assert (stamped.date, plain.date) == ("2025-03-04", plain.record.added[:10])
    assert public_run(stamped.store.new_run(stamped.id), benchmark).record.stated_date == "2025-03-04"
    gsmboard.label("stamped", date="2025-01")
    assert by_model(Scope(benchmark="crates"))["stamped"]["date"] == "2025-01"
    with pytest.raises(GsmboardError, match="cannot be the date"):
        gsmboard.label("plain", date="2025-02-30")


def test_the_first_screen_has_a_date_an_error_bar_and_the_newest_study():
    page = Page("leaderboard").sees("81.5% of pairs (95% interval 79.3 to 83.6). The figures are from February 2024.")
    page.sees("gsmboard fetch gsm-plus-paper").lacks("may be chance")
    newest = Page.at(re.search(r'href="([^"]*)">Newest study', page.html)[1])
    newest.sees("gemma-4-31b-it leads these 20", "Its lead may be chance", "Marked answer first", "Last number")
    assert "graders differ by 30.2 points" in newest.cells and "instance sets: 1 " in newest.cells
    newest.lacks("Newest study").lacks("CodeLlama")


def test_only_a_local_board_offers_to_fetch_and_only_what_can_be_fetched(monkeypatch):
    Page("report", run="published-gsm-symbolic-2026-inkling").sees("gsmboard fetch gsm-symbolic-2026 --model inkling")
    Page("report", run="published-gsm-symbolic-2024-gpt-4o").lacks("gsmboard fetch")
    monkeypatch.setattr("gsmboard.ui.session.is_local", lambda: False)
    Page("leaderboard").lacks("gsmboard fetch")


def test_without_unanswerable_variants_published_rows_keep_their_pdr_and_an_order():
    page = Page("leaderboard", critical_thinking="no").sees("GPT-4 leads these 26: it is right on 88.2%")
    accuracies = [float(re.search(r"([\d.]+)%", row)[1]) for row in page.tables[0]]
    assert accuracies == sorted(accuracies, reverse=True) and "–" not in page.cells
    assert "5.46% 2.9 to 7.9" in page.tables[0][0]
    trends = Page("trends", critical_thinking="no").sees("In 8 of 8 families, the largest model has a higher variant")
    assert len(trends.figures) == 2


def test_a_perturbations_headline_counts_the_same_models_throughout(home, tmp_path):
    add_benchmark(home)
    for name in ("one", "two"):
        add_runs(write_run(tmp_path / f"{name}.jsonl", right=lambda question: question.kind != "digit_expansion"))
    add_runs(write_run(tmp_path / "hopeless.jsonl", right=lambda question: False))
    page = Page("perturbations", benchmark="crates")
    page.sees("among the 2 of these 3 models that have a PDR for it. That drop may be chance for each of them.")
    Page("perturbations", benchmark="gsm-symbolic").sees("No published PDR covers two more clauses")
