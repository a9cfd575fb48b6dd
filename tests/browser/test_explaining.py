"""From a score to the responses behind it."""

import pytest
from playwright.sync_api import expect

from tests.browser.space_page import TOKEN, SpacePage
from tests.browser.wild_store import NAMES, WILD


def test_responses_and_names_show_as_typed(wild, browse):
    visitor = browse(wild, f"questions?run={wild.ids[0]}").sees("Critical thinking")
    response = visitor.main.locator(".text").filter(has_text="2*3*4")
    assert response.inner_text() == WILD
    expect(response.locator("mark")).to_have_text("12")
    for title in ("Compare", "Perturbations", "Runs", "Report", "Leaderboard"):
        visitor.go(title).sees(NAMES[1])
    visitor.go("Pairs").sees(*NAMES)
    assert not [url for url in visitor.requests if "leak" in url]
    assert "'=1+1 a_b & c" in visitor.download("CSV")


CHANGES = [
    ("perturbations", [("click", "Perspective"), ("click", "Accuracy")], "All models: Accuracy"),
    ("pairs", [("choose", "Perturbation", "Digit expansion"), ("click", "Counts")], "counts pairs over all"),
    ("prompts", [("choose", "Model", "GPT-4"), ("click", "Difference from chain")], "from small subsets"),
    ("compare", [("choose", "Metric", "PDR"), ("choose", "Perturbation", "Adding")], "under adding operation"),
    ("questions", [("menu", "Filters"), ("choose", "Verdict", "Wrong"), ("type", "Text", "crate 2 ")], "Crate 2 holds"),
    ("questions", [("click", "Suspect items")], "Crate 2 holds"),
    ("trends", [("click", "Training step")], "<i>f</i>"),
    ("trends", [("click", "Base model")], "the tuned model"),
    ("", [("menu", "Scoring"), ("click", "The paper's")], "the paper's grader"),
]


def view(visitor):
    """The address, what the page says, and the state of its controls."""
    state = "all => all.map(control => control.matches('select, [type=search]') ? control.value : control.checked)"
    texts = visitor.main.locator(".answer, table, .beside").all_text_contents()
    return visitor.address, texts, visitor.main.locator(".gsm :is(select, input)").evaluate_all(state)


def test_a_copied_address_restores_the_view_and_so_does_one_press_of_back(wild, browse):
    visitor, views = browse(wild, "about"), {}
    for path, changes, shown in CHANGES:
        visitor.follow(path)
        for action, *arguments in changes:
            getattr(visitor, action)(*arguments)
        left = view(visitor.sees(shown))
        views[visitor.address] = left
        assert view(visitor.go("Submit").back()) == left
        assert visitor.back().address == "about"
    visitor.open("about")  # A new session.
    for address, left in views.items():
        assert view(visitor.follow(address)) == left


def test_back_from_a_filter_leaves_no_trace_of_it(wild, browse):
    visitor = browse(wild, "about").go("Leaderboard").menu("Filters").click("self-reported").click("published")
    assert "source=self-reported&source=published" in visitor.address
    visitor.page.keyboard.press("Escape")
    expect(visitor.page.get_by_role("checkbox", name="published")).to_be_hidden()
    visitor.back().page.wait_for_timeout(2500)  # The store is looked at every two seconds.
    assert visitor.sees("What do these figures mean?").address == "about"
    assert "otter" in visitor.go("Leaderboard").models()


def test_a_choice_outlasts_a_click_that_comes_before_it_is_drawn(wild, browse):
    visitor = browse(wild, "about").go("Leaderboard")
    page, search = visitor.page, visitor.page.get_by_role("searchbox")
    with visitor.slow_server():
        search.fill("o")
        page.get_by_role("columnheader", name="PDR").get_by_role("link").click()
    assert (visitor.address, search.input_value()) == ("?sort=pdr&search=o", "o")

    with visitor.slow_server():
        search.fill("ott")
        visitor.menu("Scoring").page.get_by_role("radio", name="The paper's").click()
        before_leaving = page.evaluate("held.length")
        page.get_by_role("link", name="About", include_hidden=True).dispatch_event("click")
        # The leaderboard's answer arrives when the visitor has already left it.
        page.evaluate("count => held.splice(0, count).forEach(send => send())", before_leaving)
        expect(page.locator("[data-address='./?sort=pdr&search=ott&grader=paper']")).to_be_attached()
    assert visitor.address == "about?grader=paper"
    assert (visitor.back().address, visitor.models()) == ("?sort=pdr&search=ott&grader=paper", ["otter"])

    type_and_go_back = """box => {
        box.value = "her";
        box.dispatchEvent(new Event("input", {bubbles: true}));
        history.back();
    }"""
    with visitor.redrawing():
        search.evaluate(type_and_go_back)
    assert visitor.sees("What do these figures mean?").address == "about"
    with visitor.redrawing():
        page.go_forward()
    assert (visitor.models(), search.input_value()) == (["heron"], "her")


def test_the_main_path_and_back(wild, browse):
    visitor = browse(wild, "?suspects=no", height=800).sees("without 1 suspect item").type("Search", "OTT")
    visitor.click("otter").sees("otter solves", "Solved, then broken", "without 1 suspect item")
    visitor.main.get_by_role("link", name="With its seed and variants").last.scroll_into_view_if_needed()
    scrolled = visitor.main.evaluate("main => main.scrollTop")
    with visitor.redrawing():
        visitor.main.get_by_role("link", name="With its seed and variants").last.click()
    card = visitor.sees("Responses of otter").main.locator(".card").first
    expect(card).to_contain_text("Reversing operation")
    for in_first_screen in (card.locator(".text mark"), visitor.main.locator(".items [aria-current]")):
        expect(in_first_screen).to_be_in_viewport()
    card.get_by_role("link", name="Copy link").click()
    expect(card).to_contain_text("Copied")
    assert visitor.page.evaluate("navigator.clipboard.readText()") == visitor.page.url

    visitor.click("Critical thinking").back().sees("otter solves")
    assert visitor.main.evaluate("main => main.scrollTop") == pytest.approx(scrolled, abs=2) != 0
    assert (visitor.back().models(), visitor.address) == (["otter"], "?suspects=no&search=OTT")
    assert visitor.type("Search", "heron").models() == ["heron"]
    assert "suspects=no" in visitor.go("Pairs").address
    visitor.open("pairs").lacks("without 1")


def test_a_runs_commands_are_copied_as_shown(wild, browse):
    visitor = browse(wild, "runs")
    commands = visitor.main.locator("pre")
    visitor.main.get_by_role("link", name="Copy", exact=True).click()
    expect(visitor.main.get_by_role("link", name="Copied")).to_be_visible()
    assert visitor.page.evaluate("navigator.clipboard.readText()") == commands.text_content()
    assert "gsmboard table" in commands.text_content()


def test_a_click_on_a_bar_opens_its_items_and_a_link_leads_on_to_another_run(wild, browse):
    visitor = browse(wild, f"perturbations?benchmark=gsm-plus-mini&models={wild.ids[1]}")
    visitor.click_mark(7, ".bars .point").sees("What exactly", f"Responses of {NAMES[1]}")
    assert {text.startswith("Critical thinking") for text in visitor.listed()} == {True}
    visitor.click("Is another run better here?").sees("under critical thinking")


def test_another_benchmark_starts_from_its_own_models(wild, browse):
    visitor = browse(wild, f"perturbations?benchmark=gsm-plus-mini&models={wild.ids[0]}").sees("Models (1 of 5)")
    visitor.choose("Benchmark", "gsm-plus-v0").sees("Models (7 of 26)")
    expect(visitor.page.get_by_test_id("stPlotlyChart").first).to_contain_text("GPT-4")


def test_no_page_is_wider_than_a_phone_and_no_label_is_cut(wild, browse):
    visitor = browse(wild, "about", width=390)
    for path in ("", "report", "compare", "questions", "runs", "perturbations"):
        assert visitor.follow(path).main.evaluate("main => main.scrollWidth") <= 390
    cells = visitor.main.locator(".heat .shaded")
    assert cells.evaluate_all("cells => cells.length > 8 && cells.every(cell => cell.scrollWidth <= cell.clientWidth)")
    assert cells.first.evaluate("cell => parseFloat(getComputedStyle(cell).fontSize)") >= 11

    chart = browse(wild, "about", width=1280).follow("perturbations").page.get_by_test_id("stPlotlyChart").first
    expect(chart).to_contain_text("thought")
    outside = """chart => [...chart.querySelectorAll('.ytick text, .annotation-text')].filter(label => {
        const own = label.getBoundingClientRect(), box = chart.getBoundingClientRect();
        return own.left < box.left - 1 || own.right > box.right + 1 || label.textContent.includes('…');
    }).length"""
    assert chart.evaluate(outside) == 0


@pytest.mark.parametrize("path", ["questions", "compare"])
def test_a_tapped_item_opens_in_sight_on_a_phone(wild, browse, path):
    visitor = browse(wild, path, width=390, height=500)
    with visitor.redrawing():
        visitor.main.locator(".items a").last.click()
    expect(visitor.main.locator(".opened header").first).to_be_in_viewport(ratio=1)
    if path == "questions":
        expect(visitor.click("Next").main.locator(".items [aria-current]")).to_be_in_viewport()


def test_the_address_of_a_spaces_page_follows_the_view_and_opens_it_again(browser, wild):
    run = wild.ids[1]  # Questions opens on the newest run.
    with SpacePage.framing(browser, f"{wild.url}/") as space:
        space.open("?grader=paper&utm_source=mail")
        space.shows_query("grader=paper")
        assert TOKEN not in space.everything_that_could_leak()
        pages = space.frame.get_by_role("navigation", name="Pages")
        pages.get_by_text("Pairs", exact=True).click()
        space.shows_query("page=pairs&grader=paper")
        space.page.evaluate("history.back()")
        space.shows_query("grader=paper")

        pages.get_by_text("More").click()
        pages.get_by_text("Questions", exact=True).click()
        space.shows_query(f"page=questions&grader=paper&run={run}")
        item = (second := space.frame.locator(".items a").nth(1)).get_attribute("href").partition("item=")[2]
        second.click()
        view = f"grader=paper&run={run}&item={item}"
        space.shows_query(f"page=questions&{view}")

        space.page.reload()
        expect(space.frame.get_by_role("link", name="Copy link")).to_have_attribute("href", f"./questions?{view}")
        space.page.wait_for_function("told.some(message => message.queryString)")
        space.shows_query(f"page=questions&{view}")
        assert space.address_in_frame == f"{wild.url}/questions?{view}"
        assert TOKEN not in space.everything_that_could_leak()
