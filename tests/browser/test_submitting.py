"""Submit and Runs do what the screen shows. The tests share a store, so each has models of its own."""

import pytest
from playwright.sync_api import expect

import gsmboard
from gsmboard import Board
from gsmboard.pipeline.shipped import open_catalog
from tests.made_up import KINDS, add_benchmark, mostly, write_run
from tests.ui.drawn import Page
from tests.ui.uploads import two_columns

ADD = "Add to the board"


@pytest.fixture(scope="module")
def server(new_server, tmp_path_factory):
    add_benchmark(home := tmp_path_factory.mktemp("submitting") / "home", name="gsm-plus-mini")
    with new_server(home).running() as running:
        yield running


def names(server):
    return {run.name: run for run in open_catalog(server.home).runs()}


def test_an_upload_is_a_private_preview_until_it_is_added_and_then_outlives_the_server(
    server, visit, tmp_path, monkeypatch
):
    seeds = write_run(tmp_path / "newcomer-seeds.jsonl", 3, kinds=KINDS[:1])
    variants = write_run(tmp_path / "newcomer-variants.jsonl", 3, mostly(0.6), KINDS[1:])
    author = visit(server, "submit").upload(seeds, variants).sees("24 pairs", "1 of 1 among partial runs")
    author.go("Pairs").sees("newcomer (partial) (preview)")
    stranger = visit(server, "pairs", stranger=True).sees("GPT-4").lacks("newcomer")
    author.go("Submit").click(ADD).sees("Added to the board")
    stranger.sees("newcomer (partial)").lacks("(preview)")
    gsmboard.ingest(write_run(tmp_path / "from-the-cli.jsonl"), home=server.home)
    stranger.sees("from-the-cli")

    # Like a restarted server, this process has only the disk to go by.
    monkeypatch.setenv("GSMBOARD_HOME", str(server.home))
    Page("prompts").sees("newcomer", "from-the-cli")


def test_choices_count_after_a_visit_to_another_page(server, visit, tmp_path):
    (half,) = gsmboard.ingest(write_run(tmp_path / "half.jsonl", kinds=KINDS[1:]), home=server.home)
    visitor = visit(server, "submit").upload(write_run(tmp_path / "rest.jsonl", kinds=KINDS[:1])).type("Prompt", "ltm")
    visitor.go("About").go("Submit").sees("Your upload: rest.jsonl", "Least-to-most").type("Model", "whole")
    visitor.pick("Complete the run", "half").sees("48 pairs").settled().click(ADD).sees("Added")
    record = names(server)["whole"].record
    assert (record.prompt, record.supersedes) == ("ltm", [half.run_id])


def test_each_tab_adds_its_own_file(server, visit, tmp_path):
    first = visit(server, "submit").upload(write_run(tmp_path / "first-tab.jsonl", right=mostly(0.3)))
    second = visit(server, "submit").upload(write_run(tmp_path / "second-tab.jsonl", right=mostly(0.6)))
    second.sees("second-tab.jsonl: 54 rows")
    first.lacks("second-tab").click(ADD).sees("Added to the board")
    assert {"first-tab", "second-tab"} & names(server).keys() == {"first-tab"}
    second.click("Discard")


def test_a_double_click_removes_one_run(server, visit, tmp_path):
    for name in ("kept", "doomed"):
        gsmboard.ingest(write_run(tmp_path / f"{name}.jsonl"), home=server.home)
    visitor, before = visit(server, "runs"), set(names(server))
    visitor.page.get_by_role("button", name="Remove this run").first.dblclick(delay=150)
    visitor.sees("Removed: doomed", "was removed from the board").lacks("Remove this run")
    assert set(names(server)) == before - {"doomed"}


@pytest.fixture
def asked(server, visit, tmp_path):
    """A visitor who has uploaded two columns of responses, for a model of the test's own."""

    def upload(model, **screen):
        (file := tmp_path / f"{model}.jsonl").write_bytes(two_columns())
        return visit(server, "submit", **screen).upload(file).sees("This upload needs a choice")

    return upload


def stored(server, model):
    rows = Board(server.home).table()
    return list(rows[rows["model"] == model]["asp"])


def pick(visitor, words):
    heading = visitor.main.locator("article", has_text=words).locator("h2").inner_text()
    return visitor.click(f"Pick {heading.partition(':')[0].lower()}")


def test_a_card_is_picked_and_then_another_on_a_phone(server, asked):
    visitor = asked("picky", width=390).sees("may hold responses", "ASP", "50.0%", "66.7%").lacks(ADD)
    assert visitor.main.evaluate("main => main.scrollWidth <= main.clientWidth")
    pick(visitor, "are in second_try.").sees("32 both correct", "--column response=second_try")
    visitor.go("About").go("Submit").main.get_by_text("Pick another reading").click()
    pick(visitor, "are in output.").sees("24 both correct").click(ADD).sees("Added to the board")
    assert stored(server, "picky") == [0.5]


@pytest.mark.parametrize("how", ["chosen", "typed"])
def test_a_role_that_is_changed_just_before_adding_never_stores_the_earlier_reading(server, asked, how):
    visitor = pick(asked(how, height=2400), "are in output.").sees("24 both correct")
    visitor.main.get_by_text("Say what each field holds").click()
    add = visitor.page.get_by_role("button", name=ADD)
    if how == "chosen":
        earlier_button = add.element_handle()
        visitor.pick("Role of second_try", "response")
        earlier_button.evaluate("button => button.click()")
    else:
        visitor.page.get_by_role("textbox", name="Path of response").fill("second_try")
        add.click()  # Only leaving the box sends its text.
    visitor.sees("32 both correct").settled()
    expect(visitor.page.get_by_role("textbox", name="Path of response")).to_have_value("second_try")
    assert stored(server, how) == []
    visitor.click(ADD).sees("Added to the board")
    assert stored(server, how) == [pytest.approx(4 / 6)]
