"""A first start: the published figures and the shipped runs."""

from playwright.sync_api import expect

PAGES = {
    "Prompts": ["Least-to-most", "SmolLM2-360M-Instruct (example)", "The paper's figures"],
    "Compare": ["SmolLM2", "400 shared pairs", "the second run"],
    "Questions": ["Responses of SmolLM2", "450 of 450 items", "Critical thinking"],
    "Sampling": ["Ceiling: pass@k", "Majority", "second-hand"],
    "Perturbations": ["Reversing operation"],
    "Pairs": ["Seed only"],
    "Report": ["of the original questions"],
    "Skills": ["Accuracy by number of terms"],
    "Trends": ["A line is one family"],
    "Runs": ["Origin"],
    "About": ["A worked example"],
    "Submit": ["Example file"],
}


def test_the_first_screen_is_gsm_plus_and_every_page_opens_without_asking_another_host(first_start, browse):
    visitor = browse(first_start)  # As the first test of the file, this one loads the page.
    assert not [url for url in visitor.requests if "Plotly" in url or "DataFrame" in url]
    visitor.sees("GPT-4 leads these 26", "on stories-50")
    assert (len(visitor.models()), visitor.models()[0]) == (26, "GPT-4")
    assert visitor.click("Example runs").models()[0] == "SmolLM2-1.7B-Instruct"
    visitor.follow("")
    for title, shown in PAGES.items():
        visitor.go(title).sees(*shown)
    assert [url for url in visitor.requests if not url.startswith((first_start.url, "data:", "blob:"))] == []
    in_view = visitor.page.get_by_role("navigation", name="Pages").get_by_role("link").all_inner_texts()
    assert in_view == ["gsmboard", "Leaderboard", "Perturbations", "Pairs", "Prompts", "Compare", "Submit"]


def test_a_point_on_sampling_leads_to_its_questions(first_start, browse):
    visitor = browse(first_start, "sampling")
    expect(visitor.page.locator("#choose-run option:checked")).to_have_text("tiny-sft ×16 (example)")
    visitor.sees("Does a reward model beat a plain vote?", "Best by sft-log-probability")
    # The grey ceiling is drawn last.
    visitor.click_mark(0, ".scatterlayer .trace:last-child .point", 0).sees("over the first 1 sample")


def test_a_bar_on_skills_leads_to_its_questions(first_start, browse):
    visitor = browse(first_start, "skills").sees("Accuracy by number of terms", "runs with skill figures are shown")
    visitor.sees("GenBERT+ND+TD (example) on numeric-easy-600 (80.3%), passages-easy-200 (88.6%) and stories-200")
    ablations = visitor.sees("The GenBERT family, side by side").page.get_by_test_id("stPlotlyChart").first
    for marks in (".bars .point", ".errorbar"):  # One model on three test sets, and another on two.
        expect(ablations.locator(marks)).to_have_count(5)
    expect(ablations.locator(".legend .traces")).to_have_count(2)
    assert "facet=" in visitor.click_mark(1, ".bars .point", 0).sees("What exactly", "Skill, type or size:").address


def test_the_leaderboard_searches_filters_and_sorts_by_keyboard(first_start, browse):
    visitor = browse(first_start).sees("For reference, Human")
    assert len(visitor.grid()) == 26
    assert visitor.grid()[0] == [
        "GPT-4",
        "81.54% 79.3 to 83.6",
        "8.23%\n5.9 to 10.5",
        "4",
        "3",
        "5",
        "15",
        "10",
        "-1",
        "3",
        "28",
    ]
    assert visitor.type("Search", "abel").models() == ["Abel-70B", "Abel-13B", "Abel-7B"]
    assert len(visitor.open(visitor.page.url).grid()) == 3
    expect(visitor.page.get_by_role("searchbox")).to_have_value("abel")
    assert visitor.type("Search", "gpt4").models() == ["GPT-4"]
    visitor.type("Search", "(no such").sees("No model matches")
    assert visitor.follow("?kind=closed").models() == ["GPT-4", "GPT-3.5-Turbo"]

    header = visitor.page.get_by_role("columnheader", name="Critical thinking")
    header.get_by_role("link").focus()
    for order, first in (("descending", "GPT-3.5-Turbo"), ("ascending", "GPT-4")):
        with visitor.redrawing():
            visitor.page.keyboard.press("Enter")
        assert (header.get_attribute("aria-sort"), visitor.models()[0]) == (order, first)


def test_a_chart_downloads_for_a_paper(first_start, browse):
    visitor = browse(first_start, "?chart=yes&search=gpt")
    assert "GPT-4" in visitor.download("SVG")
    assert visitor.download("PDF", text=False).startswith(b"%PDF")
