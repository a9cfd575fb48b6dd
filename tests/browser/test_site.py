"""The static site, from a plain file server and under a sub-path."""

import csv
import io
import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

import gsmboard
from gsmboard import formatting
from gsmboard.cli import main
from gsmboard.reports import tables
from tests.browser.space_page import TOKEN, SpacePage
from tests.made_up import KINDS, add_benchmark, mostly, questions, write_jsonl, write_run
from tests.ui import on_screen

TRAP = "<img src=leak.png onerror=\"document.title='run'\"></script>"
NAME, RESPONSE = f"<b>x</b>{TRAP}", f"2*3*4 &amp; {TRAP}\n  \u2028'\"\\\n#### 12"


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("static")
    add_benchmark(home := folder / "home", 12, "gsm-plus-mini")
    rows = [question.row(mostly(0.8)(question), model=NAME) for question in questions(12)]
    voting = ({"question": q.text, "responses": [q.response(True), q.response(mostly(0.5)(q))]} for q in questions(12))
    files = [
        write_jsonl(folder / "wild.jsonl", [rows[0] | {"response": RESPONSE}, *rows[1:]]),
        write_jsonl(folder / "twice.jsonl", voting),
        write_run(folder / "half.jsonl", 6, kinds=KINDS[:4]),
    ]
    ids = {report.model: report.run_id for report in gsmboard.ingest(files, home=home)}
    out, runner = folder / "www" / "some" / "path", CliRunner(env={"GSMBOARD_HOME": str(home)})
    assert runner.invoke(main, ["site", "--out", str(out)], catch_exceptions=False).exit_code == 0
    table = json.loads(runner.invoke(main, ["table", "--benchmark", "gsm-plus-any", "--format", "json"]).stdout)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder / "www")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/some/path"
        yield SimpleNamespace(url=url, out=out, ids=ids, table=table, board=gsmboard.Board(home))
        server.shutdown()


@pytest.fixture
def page(regular, site):
    """It must ask nothing outside the site, miss no file, and meet no error."""
    with regular.new_page() as page:
        page.requests, faults = [], []
        page.on("request", lambda request: page.requests.append(request.url))
        page.on("response", lambda response: response.status >= 400 and faults.append(response.url))
        page.on("pageerror", faults.append)
        yield page
    inside = (f"{site.url}/", site.out.as_uri(), "data:", "blob:")
    assert faults + [url for url in page.requests if not url.startswith(inside)] == []


def models(page):
    return page.locator(".leaderboard tbody tr:visible .name a").all_text_contents()


def drawn(page):
    expect(page.locator(".beside")).to_have_attribute("aria-busy", "false")
    return page.locator("#status").inner_text()


def test_without_scripts_the_leaderboard_has_the_figures_of_the_table_command(browser, site):
    with browser.new_context(java_script_enabled=False) as profile:
        page = profile.new_page()
        page.goto(f"{site.url}/")
        shown = page.locator(".leaderboard tbody :is(.name a, .main, .second)").all_text_contents()
        assert [" ".join(text.split()) for text in shown] == [
            text
            for row in site.table
            for text in (
                row["model"],
                *(
                    f"{formatting.percent(row[name])} {formatting.interval(row, name) or ''}".strip()
                    for name in ("asp", "pdr")
                ),
            )
        ]
        assert len(site.table) == 29
        assert json.loads(page.request.get(page.get_by_text("JSON").evaluate("a => a.href")).text()) == site.table
        page.get_by_role("link", name=NAME).click()
        expect(page.locator("h1")).to_have_text(f"How robust is {NAME}?")


def test_sorting_and_search_are_in_the_address_and_load_nothing(page, site):
    page.goto(f"{site.url}/")
    full = [row for row in site.table if row["block"] == "full"]
    header = page.get_by_role("columnheader", name="PDR").get_by_role("link")
    for sign in (1, -1):
        header.press("Enter")
        assert models(page) == [*(row["model"] for row in sorted(full, key=lambda row: sign * row["pdr"])), "half"]
    gsm_plus = gsmboard.Scope(benchmark="gsm-plus-any")
    for text in ("gpt4", "llama 2", "7b meta", "HALF", "nobody"):
        page.get_by_role("searchbox").fill(text)
        assert set(models(page)) == set(site.board.leaderboard.named(gsm_plus, search=text)["model"])
    expect(page.get_by_text("No model matches")).to_be_visible()
    page.get_by_role("searchbox").fill("abel")
    assert len(page.requests) == 2  # The page and its script.
    page.get_by_role("link", name="Abel-7B").click()
    expect(page.get_by_role("heading", name="How robust is Abel-7B?")).to_be_visible()
    page.go_back()
    expect(page).to_have_url(f"{site.url}/?sort=-pdr&search=abel")
    expect(page.locator(".leaderboard tbody tr:visible .name a")).to_have_text(["Abel-7B", "Abel-13B", "Abel-70B"])


def saved(page, link):
    with page.expect_download() as download:
        link.click()
    return download.value.path().read_bytes().decode()


def compare_with_its_csv(page, key):
    (table,) = on_screen.tables(page.locator(f'[data-table="{key}"]').evaluate("table => table.outerHTML"))
    on_screen.compare_csv(table, saved(page, page.locator(f'a[download="gsmboard-{key}.csv"]')))
    return [row[0].text for row in table.rows]


@pytest.mark.parametrize("opened_from", ["server", "disk"])
def test_a_csv_and_the_headline_follow_sorting_and_search(page, site, opened_from):
    base = site.url if opened_from == "server" else site.out.as_uri()
    page.goto(f"{base}/index.html?sort=name")
    headline = page.locator(".answer").inner_text()
    names = compare_with_its_csv(page, "leaderboard")
    assert (names[0], names[-1], len(names)) == (NAME, "half", len(site.table))
    page.get_by_role("columnheader", name="Critical thinking").get_by_role("link").click()
    page.get_by_role("searchbox").fill("abel")
    assert sorted(compare_with_its_csv(page, "leaderboard")) == ["Abel-13B", "Abel-70B", "Abel-7B"]
    expect(page.locator(".answer")).to_contain_text(f"matches 3 of {len(names)} models. Abel-70B solves both")
    page.get_by_role("searchbox").fill("")
    expect(page.locator(".answer")).to_have_text(headline)

    page.goto(f"{base}/perturbations.measure-accuracy.html")
    for key in ("worst", "all-perturbations"):
        before = compare_with_its_csv(page, key)
        page.locator(f'[data-table="{key}"]').get_by_role("link", name="Model", exact=True).click()
        assert compare_with_its_csv(page, key) != before

    page.goto(f"{base}/questions.html?run={site.ids['twice']}&perturbation=critical_thinking")
    drawn(page)
    (items,) = on_screen.tables(page.locator(".items").evaluate("list => list.outerHTML"))
    on_screen.compare_csv(items, saved(page, page.get_by_role("link", name="CSV")))
    assert len(items.rows) == 12


def test_the_script_keeps_text_as_text_in_a_csv_as_the_board_does(page, site):
    texts = ["=1+1", " @a", "-3", "-3 + x", "\tb", 'say "a, b"\nthen', "é"]
    page.goto(f"{site.url}/about.html")
    lines = page.evaluate("texts => csvLine(texts)", texts), *tables.csv_lines([texts])
    ours, theirs = (list(csv.reader(io.StringIO(line, newline=""))) for line in lines)
    assert ours == theirs != [texts]


def test_every_page_draws_and_a_bar_opens_the_items_that_it_counts(page, site):
    page.goto(f"{site.url}/index.html")
    for title, shown in (("About", "A worked example"), ("Submit", "takes no uploads"), ("Prompts", "Least-to-most")):
        page.get_by_role("navigation").get_by_text(title).click()
        expect(page.locator("main")).to_contain_text(shown)
    page.get_by_role("link", name="Perturbations", exact=True).click()
    page.get_by_role("link", name="Perspective", exact=True).first.click()
    expect(page.locator(".chart").first).to_contain_text("<b>x</b>")
    page.get_by_role("link", name="Pairs", exact=True).first.click()
    row = [row["model"] for row in site.table].index(NAME)
    bar = page.locator(".chart .bars").nth(1).locator(".point").nth(row)
    bar.hover(force=True)
    expect(page.locator(".hovertext")).to_be_attached()
    assert not [url for url in page.requests if "/responses/" in url or "/questions/" in url]
    page.mouse.down()
    page.mouse.up()
    assert drawn(page).endswith(f"{site.table[row]['seed_only']} of 108 items. Pair category: Seed only.")
    assert [url for url in page.requests if "/responses/" in url and site.ids[NAME] not in url] == []


@pytest.mark.parametrize("opened_from", ["server", "disk"])
def test_a_link_opens_its_item_and_html_stays_text(page, site, opened_from):
    base = site.url if opened_from == "server" else site.out.as_uri()
    item = site.board.items(site.ids[NAME])["item"][0]
    page.goto(f"{base}/questions.html?run={site.ids[NAME]}&item={item}")
    assert drawn(page) == f"Responses of {NAME}: 108 of 108 items."
    assert page.locator(".text").first.text_content() == RESPONSE
    assert (page.locator(".card").count(), page.locator("img").count()) == (9, 0)
    page.get_by_role("link", name="Next").click()
    drawn(page)
    assert page.locator(".pager span").inner_text() == "31 to 60 of 108"
    assert page.locator("[data-copy]").evaluate("a => a.href") == page.url
    for query, message in (("run=nobody", "There is no run nobody"), ("item=x", "no item x")):
        page.goto(f"{base}/questions.html?{query}")
        assert message in drawn(page)


def test_filters_list_what_the_live_board_does_and_open_a_sample_that_fits(page, site):
    run = site.ids["twice"]
    page.goto(f"{site.url}/questions.html?run={run}&verdict=wrong")
    drawn(page)
    page.get_by_text("Filters (1)").click()
    page.get_by_role("combobox", name="Perturbation").select_option("critical_thinking")
    page.get_by_role("searchbox").fill("CRATE 1")
    wanted = site.board.run_items.filtered(
        run, gsmboard.Scope(), "CRATE 1", verdict="wrong", perturbation="critical_thinking"
    )
    assert 0 < len(wanted) < 3
    assert f"{len(wanted)} of 108 items" in drawn(page)
    card = page.locator(".card").first
    expect(card).to_contain_text("Sample 2. 1 of 2 are right.")
    page.keyboard.press("Escape")
    card.get_by_role("link", name="1✓").click()
    expect(card).to_contain_text("cannot be determined.")
    page.reload()
    expect(card).to_contain_text("Sample 1.")

    page.get_by_role("combobox", name="Run").select_option(site.ids["half"])
    assert "No item passes" in drawn(page)
    page.get_by_text("Filters (2)").click()
    expect(page.get_by_role("combobox", name="Perturbation")).to_have_value("critical_thinking")


def test_a_tapped_item_opens_in_sight_on_a_phone_and_keeps_what_was_just_typed(page, site):
    page.set_viewport_size({"width": 390, "height": 500})
    page.goto(f"{site.url}/questions.html?run={site.ids['twice']}")
    page.locator(".items a").last.click()
    expect(page.locator(".opened header").first).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Next").click()
    drawn(page)
    expect(page.locator(".items [aria-current]")).to_be_in_viewport()
    page.get_by_role("searchbox").evaluate("""box => {
        box.value = "Crate 3";
        box.dispatchEvent(new Event("input"));
        document.querySelector(".items a").click();
    }""")
    assert "9 of 108 items" in drawn(page)


def test_the_address_of_a_spaces_page_follows_the_view_and_opens_it_again(browser, site):
    run = site.ids["twice"]
    with SpacePage.framing(browser, f"{site.url}/index.html") as space:
        space.open("?utm_source=mail")
        space.frame.get_by_role("searchbox").fill("twice")
        space.shows_query("search=twice")
        assert TOKEN not in space.everything_that_could_leak()
        space.frame.get_by_role("link", name="twice").click()
        space.shows_query(f"page=report.run-{run}")
        space.page.reload()
        expect(space.frame.locator("h1")).to_have_text("How robust is twice?")

        space.frame.get_by_role("link", name="Its questions and responses").click()
        space.shows_query(f"page=questions&run={run}")
        item = (second := space.frame.locator(".items a").nth(1)).get_attribute("href").partition("item=")[2]
        second.click()
        space.shows_query(f"page=questions&run={run}&item={item}")
        space.page.reload()
        link = f"{site.url}/questions.html?run={run}&item={item}"
        expect(space.frame.get_by_role("link", name="Copy link")).to_have_attribute("href", link)
        assert TOKEN not in space.everything_that_could_leak()

        space.frame.get_by_role("link", name="About", exact=True).click()
        space.shows_query("page=about")
        space.page.evaluate("history.back()")
        space.shows_query(f"page=questions&run={run}&item={item}")


def test_another_site_that_frames_a_page_is_told_nothing(browser, site):
    with SpacePage.framing(browser, f"{site.url}/index.html", "https://elsewhere.invalid") as other:
        other.open()
        other.frame.get_by_role("searchbox").fill("twice")
        other.page.frames[1].evaluate("parent.postMessage('last', 'https://elsewhere.invalid')")
        other.page.wait_for_function("told.includes('last')")
        assert other.told == ["last"]


def test_a_copied_link_holds_only_the_sites_parameters(page, site):
    page.goto(f"{site.url}/questions.html?__sign={TOKEN}&run={site.ids['twice']}&verdict=wrong&a=b#{TOKEN}")
    page.get_by_role("link", name="Copy link").click()
    expect(page.get_by_role("link", name="Copied")).to_be_visible()
    view = f"{site.url}/questions.html?run={site.ids['twice']}&verdict=wrong"
    assert (page.url, page.evaluate("navigator.clipboard.readText()").partition("&item=")[0]) == (view, view)


@pytest.mark.parametrize("name", ["../about", "//elsewhere.invalid/a", "javascript:a", "index"])
def test_a_pages_name_in_the_query_leads_nowhere_else(page, site, name):
    page.goto(f"{site.url}/index.html?page={name}", wait_until="commit")
    expect(page).to_have_url(f"{site.url}/index.html")
