"""A link opens what it names, or says why not. A figure opens exactly the items that it counts."""

import json
import re

import pytest

import gsmboard
from gsmboard import Board
from gsmboard.reports.address import Address
from tests.made_up import KINDS, Question, add_benchmark, mostly, questions, write_jsonl, write_run
from tests.ui.drawn import Page


@pytest.fixture
def add(home, tmp_path):
    add_benchmark(home, name="gsm-plus-mini")

    def ingest(name, rows=None, into=None, **run):
        file = tmp_path / f"{name}.jsonl"
        return gsmboard.ingest(write_jsonl(file, rows) if rows else write_run(file, **run), into=into)[0].run_id

    return ingest


def listed(address):
    return int(re.search(r": (\d+) of \d+ items", Page.at(address).text)[1])


@pytest.mark.parametrize("page", ["leaderboard", "questions", "perturbations"])
def test_no_link_keeps_a_parameter_that_is_not_the_boards(add, page):
    add("m")
    drawn = Page(page, __sign="planted", resume="planted", utm_source="planted", grader="paper")
    assert "grader=paper" in drawn.pinned
    assert "planted" not in " ".join([drawn.html, *drawn.figures])


def test_a_link_with_an_unlisted_parameter_cannot_be_made():
    with pytest.raises(ValueError, match="colour"):
        Address("pairs").changed(colour="red")


def test_a_link_follows_a_completed_run_to_the_same_item(add):
    old = add("half", kinds=KINDS[1:])
    item = Board().items(old).set_index("question")["item"][Question(4, "digit_expansion").text]
    new, _ = add("rest", into=old, kinds=KINDS[:1]), add("later", right=mostly(0.5))
    page = Page("questions", run=old, item=item)
    assert (page.chosen["run"], "Crate 4" in page.cards[0], f"{old} was superseded" in page.text) == ([new], True, True)


@pytest.mark.parametrize("name", ["run", "item", "benchmark"])
def test_an_unknown_name_gets_a_message_and_nothing_in_its_place(add, name):
    add("m")
    page = Page("questions", **{name: "<b>nowhere"})
    assert re.search(f"There is no {name} (named )?<b>nowhere", page.text)
    assert (page.cards, "nowhere" in page.pinned) == ([], True)


def test_a_filter_keeps_only_the_values_that_it_offers(add):
    add("m")
    stale = Page("leaderboard", benchmark="gsm-plus-mini", prompt="pot").lacks("Filters (")
    assert (stale.pinned, len(stale.tables[0])) == ("./?benchmark=gsm-plus-mini", 1)
    partly = Page("leaderboard", source=["regraded", "nowhere"]).sees("Filters (1)")
    assert (partly.pinned, partly.chosen["source"]) == ("./?source=regraded", ["regraded"])
    Page("questions", verdict="nowhere", outcome="any", category="both_correct").sees("Filters (1)")


def test_a_bar_opens_the_items_that_it_counts(add):
    # Seed 5 is not answered, so its variants are in no pair. Seed 0 fails, so its right variants are "variant only".
    wrong = {Question(0, "seed"), Question(1, "numerical_substitution"), Question(2, "numerical_substitution")}
    add("m", (q.row(q not in wrong) for q in questions(6) if q != Question(5, "seed")))
    first_bar = {measure: Page("perturbations", measure=measure).marks()[0][1] for measure in ("accuracy", "pdr")}
    assert (listed(first_bar["accuracy"]), listed(first_bar["pdr"])) == (5, 3)
    counts = {name: listed(address) for name, address in Page("pairs").marks()}
    assert counts == {"Both correct": 30, "Seed only": 2, "Variant only": 8, "Both wrong": 0}
    seeds, variants, *_ = Page("prompts", model="m · gsm-plus-mini (partial)").marks()
    assert (listed(seeds[1]), listed(variants[1])) == (5, 40)


def test_a_point_on_sampling_opens_its_own_samples_and_sets_no_rule_for_the_site(add):
    # The majority of all four is wrong. The first crate's first sample is right.
    verdicts = [(True, False, False, False), (False, False, False, True)]
    add("m", ({"question": q.text, "responses": list(map(q.response, verdicts[q.seed % 2]))} for q in questions(6)))
    points = [address for name, address in Page("sampling").marks() if name == "Majority"]
    one, four = Page.at(points[0]), Page.at(points[-1])
    assert ("✓ Right" in one.cards[0], "✕ Wrong" in four.cards[0]) == (True, True)
    assert "decoding=" not in " ".join([*points, one.html, four.html, four.pinned])


def test_the_open_sample_is_one_that_the_filter_means_and_its_wrong_step_is_shaded(add):
    def row(question):
        responses = [question.response(True), question.response(False), f"Fine.\nA bad step.\n#### {question.gold}"]
        return {
            "question": question.text,
            "responses": responses,
            "first_error_step": [-1, 0, 1 if question.seed else -1],
        }

    add("m", map(row, questions(3, KINDS[:2])))
    wrong = Page("questions", verdict="wrong")
    assert (
        "2 of 3 samples right" in wrong.tables[0][0] and "✕ Wrong" in wrong.cards[0] and "Sample 2." in wrong.cards[0]
    )
    lucky = Page("questions", verdict="wrong_step")
    assert (len(lucky.tables[0]), "Sample 3." in lucky.cards[0]) == (4, True)
    assert '<span class="wrong-step">A bad step.</span>' in lucky.html


def test_suspect_items_name_their_model_and_change_nothing_elsewhere(add):
    for name in ("otter", "heron", "stoat"):
        add(name, (q.row(response=f"As {name} sees it.\n{q.response(q != Question(2, 'seed'))}") for q in questions(6)))
    page = Page("questions", list="suspect_items", run=add("seeds only", kinds=KINDS[:1], seeds=1))
    name = re.search(r"Responses of (\w+), one of", page.text)[1]
    assert (f"As {name} sees it" in page.cards[0], "run" in page.chosen, "suspects=no" in page.html) == (
        True,
        False,
        False,
    )
    assert re.search(r"otter 83.33% .* 100.00%", page.cells)


def test_runs_of_one_model_have_their_own_names_in_tables(add, cli, tmp_path):
    for prompt, seeds in (("cot", 6), ("pot", 3)):
        (run,) = gsmboard.ingest(write_run(tmp_path / "m.jsonl", seeds, mostly(0.8)), prompt=prompt)
        cli("label", run.run_id, "--parameters", "7B")
    for page in ("perturbations", "trends"):
        first_table = " ".join(Page(page).tables[0])
        assert "m · Chain of thought" in first_table and "m · Program of thought (partial)" in first_table


def test_prompts_says_why_an_interval_that_excludes_zero_may_be_chance(home, tmp_path):
    add_benchmark(home, 30)
    for prompt, failing in (("cot", 8), ("pot", 0)):
        file = write_run(tmp_path / "m.jsonl", 30, lambda q, n=failing: q.kind != "digit_expansion" or q.seed >= n)
        gsmboard.ingest(file, prompt=prompt)
    page = Page("prompts", model="m · crates", show="delta")
    (row,) = (row for row in page.tables[0] if "Digit expansion" in row)
    assert re.search(r"\+26.67 \+\d.* may be chance, among so many comparisons", row)
    assert re.search(
        r"Program of thought is 3.3 points above chain of thought on m's variants, which may be", page.text
    )


def test_skills_sets_a_familys_variants_side_by_side_with_intervals(cli, tmp_path):
    for benchmark, count in (("first", 6), ("second", 12)):
        cli("generate", "numeric", "--count", count, "--random-seed", count, "--out", tmp_path / "set.jsonl", "--force")
        cli("benchmark", "add", tmp_path / "set.jsonl", "--name", benchmark)
        rows = list(map(json.loads, (tmp_path / "set.jsonl").read_text().splitlines()))
        answered = (
            {"model": model, "question": row["question"], "response": f"#### {row['answer'] if at % 2 < right else -1}"}
            for model, right in (("full", 2), ("half", 1), ("other", 0))
            for at, row in enumerate(rows)
        )
        for run in gsmboard.ingest(write_jsonl(tmp_path / "runs.jsonl", answered)):
            cli("label", run.run_id, "--family", "others" if run.model == "other" else "ablated")
    page = Page("skills", variants="ablated")
    assert "this family: full on first (100.0%) and second (100.0%)" in page.text
    bars = json.loads(page.figures[0])["data"]
    assert [(bar["name"], bar["y"], "error_x" in bar) for bar in bars] == [
        (name, ["first", "second"], True) for name in ("full", "half")
    ]
    assert page.not_shown == [] and re.search(r"half second 50.00% 2\d\.\d to 7\d\.\d", page.cells)
    assert listed(page.marks()[-1][1]) == 12


def test_flags_show_on_suspect_items_and_in_a_list_of_their_own(add):
    assert "No item is flagged" in Page("questions", list="flagged_items").text
    mislabelled = Question(2, "digit_expansion")
    for name in ("otter", "heron"):
        add(name, (q.row(response=f"As {name} sees it.\n{q.response(q != mislabelled)}") for q in questions(6)))
    assert "Flagged. No number gets more digits." in Page("questions", list="suspect_items").text
    (item,) = Board().suspects()["item"]
    page = Page("questions", list="flagged_items", item=item)
    assert mislabelled.text in page.cards[0] and "Flagged. No number gets more digits." in page.text
