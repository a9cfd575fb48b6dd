"""The report's causes, for scripted models whose reasons to fail are known."""

import html
import json
import random
import re
from collections import Counter
from itertools import permutations, product

import pytest

import gsmboard
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.publishing.consent import Consent
from gsmboard.publishing.view import PublicCatalog
from gsmboard.reports import cards, item_export, run_report, tables
from gsmboard.reports.site import items as site_items
from gsmboard.reports.site.folder import Folder
from gsmboard.scope import Scope
from gsmboard.terms import CAUSES, HELPS, HURTS
from tests.made_up import add_runs, write_jsonl
from tests.ui.drawn import Page, words

SEEDS = 30
REWORDED, RENUMBERED, UNANSWERABLE = VARIANTS = "problem_understanding", "numerical_substitution", "critical_thinking"
ONE_RUN = Scope(benchmark="self-reported")
dice = random.Random(0)


def script(way_of, samples=1):
    """Each question's samples, as the ways in which they end."""
    return {
        (seed, kind): [way_of(seed, kind) for _ in range(samples)]
        for seed, kind in product(range(SEEDS), ("seed", *VARIANTS))
    }


def memorising(seed, kind):
    if (kind == RENUMBERED and seed < 21) or (kind == UNANSWERABLE and seed < 6):
        return "original"
    return "wrong" if kind == UNANSWERABLE and seed < 15 else "right"


def helped(seed, kind):
    return "right" if kind == REWORDED or seed >= 15 else "wrong"


def mixed(seed, kind):
    return dice.choice(["right", "right", "wrong", "cut", "original" if kind in VARIANTS[1:] else "right"])


SCRIPTS = {
    "memoriser": script(memorising),
    "overthinker": script(lambda seed, kind: "cut" if kind == UNANSWERABLE and seed < 12 else "right"),
    "helped": script(helped),
    "noisy": script(lambda seed, kind: dice.choices(["right", "wrong", "cut"], [7, 2, 1])[0], samples=4),
    "mixed": script(mixed, samples=3),
}
SCRIPTS["failing"] = {
    key: ["failed" if dice.random() < 0.04 else way for way in ways] for key, ways in SCRIPTS["mixed"].items()
}


def rows_of(model):
    for (seed, kind), ways in SCRIPTS[model].items():
        gold = {RENUMBERED: seed + 100, UNANSWERABLE: "None"}.get(kind, seed + 10)
        responses = {
            "right": "It cannot be determined." if kind == UNANSWERABLE else f"#### {gold}",
            "wrong": "#### 7",
            "original": f"#### {seed + 10}",
            "cut": "<think>Let me count again, and",
        }
        for sample, way in enumerate(ways):
            row = {"model": model, "question": f"How many in crate {seed}, as {kind}?", "perturbation": kind}
            row |= {"seed_question": f"How many in crate {seed}, as seed?", "gold": str(gold), "sample": sample}
            if way == "failed":
                yield row | {"response": None, "error": "timeout"}
                continue
            row["response"] = f"Try {'abcd'[sample]}.\n{responses[way]}"
            if model == "overthinker":
                row["tokens"] = (3302 if kind == UNANSWERABLE else 1226) + (200 if seed % 2 else -200)
            elif model != "helped":
                row["tokens"] = random.Random(f"{seed} {kind} {sample}").randrange(100, 3000)
            yield row if model == "helped" else row | {"finish_reason": "length" if way == "cut" else "stop"}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    home = tmp_path_factory.mktemp("why")
    add_runs(write_jsonl(home / "runs.jsonl", (row for model in SCRIPTS for row in rows_of(model))), home=home)
    return home


@pytest.fixture(scope="module")
def board(store):
    return gsmboard.Board(store)


@pytest.fixture
def served(store, monkeypatch):
    monkeypatch.setenv("GSMBOARD_HOME", str(store))


def row_of(board, model):
    (row,) = tables.records(board.table(ONE_RUN).query("model == @model"))
    return row


def split_of(board, model):
    split = board.causes.split(row_of(board, model), ONE_RUN)
    return split, {part["cause"]: part for part in split.parts}


def report_of(board, model):
    start = run_report.opening(board, board.find(model).id, ONE_RUN)
    return run_report.completed(board, start, with_examples=False)


def said(board, model):
    return " ".join(run_report.as_text(report_of(board, model), 120).split())


def enumerated(ways):
    """Each cause's share of the pairs, by going through every two samples."""
    shares = Counter()
    for seed, kind in product(range(SEEDS), VARIANTS):
        causes = {"cut": "cut_off", "original": "original_answer", "wrong": "guess" if kind == UNANSWERABLE else "rest"}
        changed = list(product(ways[seed, "seed"], ways[seed, kind]))
        for first, second in changed:
            if first == "right" != second:
                shares[causes[second]] += 1 / len(changed)
        repeated = list(permutations(ways[seed, "seed"], 2))
        for first, second in repeated:
            if first == "right" != second:
                shares["noise"] += 1 / len(repeated)
                shares[causes[second]] -= 1 / len(repeated)
    return {cause: share / (SEEDS * len(VARIANTS)) for cause, share in shares.items()}


def test_the_parts_equal_their_truth_and_add_up_to_the_tables_figures(board):
    (split, parts), row = split_of(board, "mixed"), row_of(board, "mixed")
    shares = {cause: part["share"] for cause, part in parts.items()}
    assert shares == pytest.approx(enumerated(SCRIPTS["mixed"]))
    assert list(shares.values()) == sorted(shares.values(), reverse=True)
    assert sum(shares.values()) == pytest.approx(row["seed_only"] / row["pairs"])
    assert split.beyond_noise["share"] == pytest.approx(row["repeat_asp"] - row["asp"])
    assert all(part["share_low"] < part["share"] < part["share_high"] for part in parts.values())


@pytest.mark.parametrize("ending", [None, "right", "wrong", "cut"])
def test_the_ranges_hold_whatever_the_unknown_verdicts_are(board, ending):
    filled = {
        key: [
            (ending or true) if way == "failed" else way for way, true in zip(ways, SCRIPTS["mixed"][key], strict=True)
        ]
        for key, ways in SCRIPTS["failing"].items()
    }
    _, parts = split_of(board, "failing")
    for cause, truth in enumerated(filled).items():
        part = parts[cause]
        assert part["share_low"] < part["share_min"] - 1e-9 < truth < part["share_max"] + 1e-9 < part["share_high"]


def test_a_purely_noisy_model_has_nothing_beyond_its_noise_floor(board):
    split, parts = split_of(board, "noisy")
    assert split.parts[0]["cause"] == "noise"
    for excess in (split.beyond_noise, parts["cut_off"], parts["guess"], parts["rest"]):
        assert excess["share_low"] < 0 < excess["share_high"]
    assert re.search(r"seed asked again.{40,160}, which may be chance\. Noise floor", text := said(board, "noisy"))
    assert "tokens on unanswerable" not in text


def test_a_memorisers_report_opens_with_the_seeds_gold(board):
    report = report_of(board, "memoriser")
    for text in (said(board, "memoriser"), words(run_report.as_document(report))):
        assert "In 40.0% of 90 pairs, it solves the seed and fails the variant." in text
        assert re.search(r"seed's gold 30\.00%.*Guesses 10\.00%.*Noise floor unknown.*two or more.*Which changes", text)


def test_overthinking_has_its_own_sentence(board):
    text = said(board, "overthinker")
    assert "3,302 tokens on unanswerable questions against 1,226 on their seeds" in text
    assert "unanswerable questions, 40.0% are cut off" in text
    assert re.search(r"All of that drop is responses cut off.*fails the variant\. Cut off 13\.33%", text)
    assert re.search(r"Critical thinking 3,302 \[.*?\] 1,226 40\.00%", text)


def test_a_change_that_helps_is_said_to_help(board, served):
    report = report_of(board, "helped")
    assert report.hurts == (
        "No change costs it accuracy. 1 change helps it beyond chance: problem understanding (PDR -100.0%)."
    )
    page = run_report.as_document(report)
    assert "Which changes hurt or help it" in page and HELPS in page and HURTS not in page
    drawn = Page("perturbations", benchmark="self-reported", models=[board.find("helped").id])
    drawn.sees("It is helped beyond chance by problem understanding.", "No change lowers the accuracy of helped")
    drawn.lacks("Each model's worst")


def test_a_cause_that_cannot_be_measured_is_unknown_and_not_zero(board):
    _, parts = split_of(board, "helped")
    assert (parts["cut_off"]["share"], parts["noise"]["share"]) == (None, None)
    assert "why it ended" in parts["cut_off"]["reason"]


@pytest.mark.parametrize(
    ("model", "link", "items"),
    [
        ("memoriser", "The seed's gold", 27),
        ("memoriser", "See those items.", 27),
        ("overthinker", "Cut off", 12),
        ("overthinker", "See the responses that were cut off.", 12),
    ],
)
def test_a_cause_links_to_exactly_its_items(board, served, model, link, items):
    page = Page("report", run=board.find(model).id)
    (address,) = [to for to, text in re.findall(r'<a href="(.*?)">(.*?)</a>', page.html) if html.unescape(text) == link]
    Page.at(address).sees(f": {items} of 120 items")


@pytest.mark.parametrize(
    ("name", "value", "way"),
    [("failure", "original_answer", "original"), ("failure", "cut_off", "cut"), ("outcome", "cut_off", "cut")],
)
def test_the_static_site_lists_those_items_and_opens_a_sample_that_fits(board, tmp_path, name, value, way):
    run_id, truth = board.find("mixed").id, SCRIPTS["mixed"].values()
    file = site_items.ItemFiles(Folder(tmp_path, tmp_path), board.queries.kept).of_run(
        board, board.find(run_id), ONE_RUN
    )
    index = json.loads((tmp_path / file).read_text().removeprefix("gsmboardData(").removesuffix(")\n"))
    place = [(each[0], each[2]) for each in index["filters"]].index((name, value))
    assert sum(place in index["passes"][passes] for *_, passes in index["items"]) == sum(way in ways for ways in truth)
    samples = tables.records(board.responses(run_id, ONE_RUN))
    assert sum(cards.fits(sample, {name: value}) for sample in samples) == sum(ways.count(way) for ways in truth)


@pytest.mark.parametrize(("measure", "figure"), [("tokens", "3,302 tokens, against 1,226"), ("cut_off", "40.00%")])
def test_tokens_and_cut_offs_are_measures_of_a_perturbation(board, served, measure, figure):
    page = Page("perturbations", benchmark="self-reported", measure=measure, models=[board.find("overthinker").id])
    page.sees(f"under critical thinking: {figure}", "1 model: The file does not")


def test_the_runs_page_has_tokens_and_cut_offs(board, served):
    page = Page("runs", run=board.find("overthinker").id).sees("Tokens 1,745", "Cut off 10.00%")
    assert re.search(r"Critical thinking.*3,302.*40\.00%", page.cells)


def test_a_view_without_text_and_an_export_give_the_same_figures(board, store, tmp_path):
    catalog = open_catalog(store)
    public = gsmboard.Board(PublicCatalog(catalog, Consent(catalog)))
    assert not public.find("failing").has_text
    (export := tmp_path / "export.jsonl").write_bytes(
        item_export.as_bytes(board, board.find("failing"), Scope(), "jsonl")
    )
    add_runs(export)
    expected = [row_of(board, "failing")[name] for name in CAUSES]
    assert None not in expected
    for other in (public, gsmboard.Board()):
        assert [row_of(other, "failing")[name] for name in CAUSES] == expected
        assert split_of(other, "failing") == split_of(board, "failing")
