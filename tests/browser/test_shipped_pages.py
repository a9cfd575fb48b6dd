"""A first start, with the shipped runs; and the pages on samples, steps and skills."""

import pytest
from playwright.sync_api import expect

import gsmboard
from tests.made_up import add_benchmark, questions, write_jsonl


@pytest.fixture(scope="module")
def first_start(new_server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    with new_server(
        folder / "home", GSMBOARD_SHIPPED_RUNS="", XDG_CACHE_HOME=str(folder / "cache")
    ).running() as server:
        yield server


def test_the_first_screen_is_gsm_plus_and_the_other_pages_have_real_responses(first_start, visit):
    visitor = visit(first_start).sees("on stories-50")
    assert (len(rows := visitor.grid()), rows[0][0]) == (26, "GPT-4")
    visitor.go("Prompts").sees("SmolLM2-360M-Instruct", "GPT-4")
    visitor.go("Compare").sees("SmolLM2", "400 shared pairs", "the second run")
    visitor.go("Questions").sees("Responses of SmolLM2", "450 of 450 items", "Critical thinking")
    visitor.go("Sampling").sees("Ceiling: pass@k", "Majority", "second-hand")
    expect(visitor.page.get_by_role("combobox", name="Run")).to_have_value("SmolLM2-135M-Instruct ×8")


def test_a_bar_on_skills_leads_to_its_questions(first_start, visit):
    visitor = visit(first_start, "skills").sees("Accuracy by number of terms", "stories-50")
    bars = visitor.page.get_by_test_id("stPlotlyChart").filter(has_text="360M").first.locator(".bars .point")
    bars.last.click(force=True)
    assert "facet=terms" in visitor.sees("What exactly", "The selected item").page.url


def test_rewards_labels_and_slips_show(new_server, visit, home, tmp_path):
    add_benchmark(home, 4)
    rows = (
        {
            "question": question.text,
            "responses": ["First, 12 * 4 = 46.\n#### 46", question.response(True)],
            "rewards": [0.1 * question.seed, 0.25],
            "step_rewards": [[0.2], [0.9]],
            "first_error_step": [0, -bool(question.seed)],
        }
        for question in questions(4)
    )
    gsmboard.ingest(write_jsonl(tmp_path / "judged.jsonl", rows))
    with new_server(home).running() as server:
        visitor = visit(server, "sampling").sees("Best-of-n", "Runs on this board", "each step", "Error on the rest")
        visitor.go("Questions").sees("Arithmetic slip in the underlined line: 12 * 4 = 46, where it comes to 48")
        expect(visitor.main.locator("u").first).to_have_text("First, 12 * 4 = 46.")
        assert visitor.open("?benchmark=crates&decoding=best-of-n&reward=last").grid()[0][1].startswith("100")
