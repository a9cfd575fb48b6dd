"""What the pages and the site open on, with the examples alone and beside a user's runs."""

import pytest

import gsmboard
from gsmboard.store import examples
from tests.made_up import add_benchmark, add_runs, mostly, write_run
from tests.ui.drawn import Page

pytestmark = pytest.mark.usefixtures("with_shipped")


def add(home, model, share=0.8, **options):
    path = write_run(home.parent / f"{model}{share}.jsonl", right=mostly(share))
    (report,) = add_runs([path], home=home, model=model, **options)
    return report.run_id


def test_prompts_opens_on_the_papers_gpt_4_until_the_user_has_several_prompts(home):
    def subject():
        board = gsmboard.Board()
        return board.opening.first_subject(board.prompts.accuracies(gsmboard.Scope()))

    add_benchmark(home)
    add(home, "mine", prompt="cot")
    assert subject() == "GPT-4 · published subsets"
    add(home, "mine", 0.5, prompt="pot")
    assert subject() == "mine · crates"


def test_each_page_opens_on_the_users_runs_where_they_can_fill_it(home):
    add_benchmark(home)
    ids = [add(home, "mine"), add(home, "other", 0.5)]
    leaderboard = Page("leaderboard").sees("The published figures on GSM-Plus", "7 examples on stories-50")
    assert (leaderboard.chosen["benchmark"], len(leaderboard.tables[0])) == (["crates"], 2)
    leaderboard.lacks("stories-80")  # That shipped benchmark has no run yet.
    compare = Page("compare")
    assert [*compare.chosen["first"], *compare.chosen["second"]] == ids
    assert Page("trends").chosen["benchmark"] == ["gsm-plus-any"]  # The user's models have no sizes.
    gsmboard.label("mine", parameters="7B", family="Mine")
    assert Page("trends").chosen["benchmark"] == ["crates"]


def test_the_leaderboard_opens_with_a_run_that_stands_below_the_published_rows(home):
    add_runs([write_run(home.parent / "mine.jsonl", right=mostly(0.5), own_gold=True)], home=home)
    page = Page("leaderboard").sees("The newest run, mine (partial), solves both", "GPT-4 leads these 26")
    page.sees("Only the runs that were added here")
    Page("leaderboard", source=["regraded", "self-reported"]).sees("The newest run, mine").lacks("GPT-4 leads")


def test_a_link_to_an_example_that_is_not_on_the_board_says_how_to_add_it():
    Page("runs", run=examples.listed_in(examples.TO_FETCH)[0].run_id).sees("gsmboard fetch examples")


def test_a_site_of_the_users_runs_has_only_their_benchmark(home, cli, tmp_path):
    add_benchmark(home)
    run_id = add(home, "mine")
    cli("site", "--out", tmp_path / "www", "--no-responses")
    pages = {path.name: path.read_text() for path in (tmp_path / "www").glob("*.html")}
    assert [run_id in name for name in pages if name.startswith("report")] == [True]
    assert "mine" in pages["index.html"] and "GPT-4" not in pages["index.html"]


def test_the_newest_run_is_given_by_the_leaders_figure_and_not_under_its_date(home):
    add_runs([write_run(home.parent / "mine.jsonl", right=mostly(0.5), own_gold=True)], home=home)
    page = Page("leaderboard", critical_thinking="no").lacks("Nothing is left out")
    page.sees("The newest run, mine (partial), is right on", "The full rows' figures are from February 2024.")


def test_a_scoring_that_changes_nothing_or_leaves_no_figures_says_so():
    page = Page("skills", benchmark="passages-easy-200", decoding="best-of-n", critical_thinking="no")
    page.sees("This scoring leaves 2 runs without figures. Best-of-n needs", "No chosen run has this under this")
    page.sees("this view has no unanswerable variants", "No run here has several samples")


def test_pages_do_not_deny_what_a_study_of_accuracies_has():
    Page("prompts", benchmark="gsm-symbolic").sees("needs a run with responses to perturbed questions")
    Page("perturbations", benchmark="gsm-symbolic").sees("25 models: Two more clauses. Some variants come from")


def test_trends_speak_of_lines_only_where_they_draw_one():
    Page("trends", benchmark="stories-200", against="characters").sees("Whiskers are 95%").lacks("A line is")


def test_a_bare_table_says_when_its_published_figures_are_from(cli):
    assert "The published figures are from February 2024." in cli("table").stdout
