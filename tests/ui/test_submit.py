"""The Submit page asks where a reading is uncertain, and stores only the reading that its controls show."""

import json

import pytest

from gsmboard.formats import FieldMap
from gsmboard.formats.records import Fields
from gsmboard.ui import map_words
from gsmboard.ui.map_edits import ShownMap
from tests.made_up import add_benchmark, questions, write_run
from tests.ui.drawn import Page
from tests.ui.uploads import among_other_tasks, as_bytes, reworked, two_columns, worked

ADD, ASKS = "Add to the board", "This upload needs a choice"


class Submit(Page):
    def __init__(self, data, name="mine.jsonl"):
        super().__init__("submit")
        self.upload(data, name)

    def pick(self, words):
        (number,) = (number for number, card in enumerate(self.cards, start=1) if words in card)
        return self.press(f"Pick reading {number}")


@pytest.fixture(autouse=True)
def at_home(home, monkeypatch):
    add_benchmark(home)
    monkeypatch.setattr("gsmboard.ui.session.is_local", lambda: True)


def test_the_starting_files_download():
    page = Page("submit")
    assert len(page.download("Questions to fill in").splitlines()) == 54
    assert json.loads(page.download("Example file").splitlines()[0])["response"]


def test_a_bad_upload_is_explained_and_stores_nothing(monkeypatch, tmp_path):
    monkeypatch.setenv("GSMBOARD_HOME", str(unused := tmp_path / "unused"))
    bad = {
        b"": "line 1: the file is empty",
        b'{"question": "a", "response": "b"}\n{"que': "line 2",
        bytes(range(256)): "binary",
    }
    page = Page("submit")
    for data, message in bad.items():
        page.upload(data, "*bad*.jsonl").sees("Nothing was stored", message).lacks(ADD)
        assert "*bad*.jsonl" in page.html  # Markdown would drop the stars.
        page.press("Discard").lacks("Nothing was stored")
    assert not unused.exists()


def test_a_question_has_cards_and_no_way_to_add_until_one_is_picked(table):
    page = Submit(two_columns())
    assert ASKS in page.text and "second_try" in page.text and page.control(ADD) is None
    (card,) = (card for card in page.cards if "The responses are in output." in card)
    assert all(words in card for words in ("54 responses", "48 pairs", "ASP 50.0%", "--column response=output"))
    page.pick("are in output.")
    assert ASKS not in page.text and "24 both correct" in page.text
    assert "Map --column question=question --column response=output" in page.text
    page.pick("are in second_try.").press(ADD)
    assert [row["asp"] for row in table()] == [pytest.approx(4 / 6)]


def test_cards_lose_their_figures_when_those_may_no_longer_hold():
    page = Submit(two_columns()).pick("are in second_try.").set("Benchmark", "crates")
    assert page.cards and not any("%" in card for card in page.cards)
    assert "24 both correct" in page.pick("are in output.").text


@pytest.mark.parametrize(("label", "value"), [("Role of second_try", "response"), ("Path of response", "second_try")])
def test_a_press_that_arrives_with_a_change_of_reading_stores_nothing(table, label, value):
    page = Submit(two_columns()).pick("are in output.")
    page.control(label).set_value(value)
    page.press(ADD)
    assert table() == [] and "Nothing was added" in page.text and "32 both correct" in page.text
    assert page.control("Role of output").value == "not used"
    assert "Nothing was added" not in page.press(ADD).text
    assert [row["asp"] for row in table()] == [pytest.approx(4 / 6)]


def test_a_press_that_arrives_with_another_card_or_file_stores_nothing(table, tmp_path):
    page = Submit(two_columns()).pick("are in output.")
    page.control(ADD).click()
    page.pick("are in second_try.")
    plain = write_run(tmp_path / "plain.jsonl").read_bytes()
    for name in ("first.jsonl", "second.jsonl"):
        page.control(ADD).click()
        page.upload(plain, name)
    assert table() == []


def test_a_press_that_arrives_with_a_name_stores_the_run_under_it(table):
    page = Submit(two_columns()).pick("are in output.")
    page.control("Model").set_value("named")
    page.press(ADD)
    assert [(row["model"], row["asp"]) for row in table()] == [("named", 0.5)]


def test_a_new_upload_starts_from_an_empty_map():
    page = Submit(two_columns()).pick("are in second_try.").set("Where", "half a condition")
    page.upload(two_columns(), "again.jsonl")
    assert ASKS in page.text
    assert (page.control("Path of response").value, page.control("Where").value) == ("output", "")


def test_an_unrelated_change_leaves_the_question_open_and_confirming_is_explicit():
    rows = (
        {"question": q.text, "output": worked(q, q.seed < 3), "second_try": reworked(q, q.seed < 4), "size": 9}
        for q in questions(6)
    )
    page = Submit(as_bytes(rows)).set("Role of size", "tokens")
    assert ASKS in page.text and page.control(ADD) is None
    page.press("The question and the response are right")
    assert "24 both correct" in page.text and "--column tokens=size" in page.text
    assert ASKS in page.press("Start again from the guess").text


def test_a_change_keeps_the_captures_and_the_other_options():
    rows = (
        {"question": q.text, "by": {"ann": worked(q, True), "bob": worked(q, q.seed < 3)}, "split": split, "size": 9}
        for q in questions(6)
        for split in ("dev", "test")
    )
    page = Submit(as_bytes(rows)).set("Path of response", "by.{model}").set("Where", "split=test")
    assert (page.control("Role of by.ann").value, page.control("Role of by.ann").disabled) == ("response", True)
    page.set("Another role", "tokens").set("Path of tokens", "size")
    assert page.control("Role of size").value == "tokens"
    page.set("Role of size", "reward")
    assert page.text.count("--where split=test --column question=question --column 'response=by.{model}'") == 2
    assert "reward=size" in page.text and "tokens=size" not in page.text


def test_the_picker_starts_from_the_picked_map_and_explains_mistakes(table):
    page = Submit(among_other_tasks()).pick("Rows whose form is seed are seeds")
    assert [page.control(label).value for label in ("Where", "Seed where")] == ["task=solving", "form=seed"]
    mistakes = {
        ("Also where", "form"): "Fill in the Where box as FIELD=VALUE",
        ("Rows", "nowhere"): "Empty the Rows box",
        ("Path of response", "nowhere"): "there is no column nowhere",
    }
    for (label, value), message in mistakes.items():
        before = page.control(label).value
        page.control(ADD).click()
        page.set(label, value)
        assert message in page.text and page.control(ADD) is None and "both correct" not in page.text
        page.set(label, before)
    assert table() == []
    page.press(ADD)
    assert [(row["pairs"], row["asp"]) for row in table()] == [(12, 0.5)]


def test_a_files_text_stays_text_in_a_question():
    marked = "2*3*4 <b>$5 and $6</b> ![](x) --model"
    rows = (
        {"question": q.text, "output": worked(q, False), "second_try": f"{marked} {worked(q, q.seed < 4)}"}
        for q in questions(6)
    )
    page = Submit(as_bytes(rows))
    assert "2*3*4 &lt;b&gt;$5 and $6&lt;/b&gt; ![](x) --model" in page.html
    assert not any("2*3*4" in element.value for element in (*page.app.markdown, *page.app.caption))


def test_a_named_benchmark_that_cannot_be_had_is_an_error(table, tmp_path):
    page = Submit(write_run(tmp_path / "m.jsonl", own_gold=True).read_bytes())
    page.control(ADD).click()
    page.set("Benchmark", "gsm-plus")
    assert "Nothing was stored" in page.text and "download gsm-plus" in page.text
    assert (page.control(ADD), table()) == (None, [])


def test_a_field_that_leaves_a_role_leaves_the_other_alternatives():
    shown = ShownMap(FieldMap({"response": "reply|Model Output"}), Fields([], {"question": "asked", "gold": "key[0]"}))
    assert [shown.role_of(path) for path in ("model_output", "asked", "key", "rest")] == [
        "response",
        "question",
        "gold",
        None,
    ]
    assert shown.with_role("model_output", "extracted").given.columns == {
        "response": "reply",
        "extracted": "model_output",
    }


def test_a_capture_does_not_claim_the_seeds_field_or_an_unlisted_one():
    roles = {"question": "{kind}_question", "response": "{kind:noisy}_reply", "seed_question": "plain_question"}
    shown = ShownMap(FieldMap(), Fields([], roles))
    found = [shown.role_of(f"{kind}_question") for kind in ("noisy", "plain", "other")]
    assert (found, shown.is_in_a_pattern("plain_question")) == (["question", "seed_question", None], False)


def test_a_map_is_put_into_words():
    columns = {"question": "asked|problem", "response": "{method:cot,pot}.texts[*]", "gold": ""}
    assert map_words.sentences(FieldMap.of(columns, "{side}.rows", None, ["task=a", "task=b"], "side=plain")) == [
        "The rows are those under {side}.rows.",
        "Only rows whose task is a or b count.",
        "Rows whose side is plain are seeds, and the rest are their variants.",
        "The responses are in {method}.texts[*], where each entry of the list is a sample.",
        "The questions are in asked or problem.",
        "{side} tells seeds from variants.",
        "{method} splits the responses into runs: cot, pot.",
    ]
