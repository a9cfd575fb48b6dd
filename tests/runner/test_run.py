"""From an endpoint that behaves to a row on the board."""

import sys

import pytest

from gsmboard.benchmarks.items import Benchmark, Item
from gsmboard.benchmarks.matching import question_key
from gsmboard.grading import Grader
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.runner.prompts import BUILT_IN, MAY_ABSTAIN, load_prompt
from gsmboard.runner.worked_examples import NUMERIC
from tests.made_up import questions
from tests.runner.endpoint_stand_in import completion


def test_whole_families_are_asked_recorded_and_graded(run, server, rows, table):
    server.behave = lambda request: completion("#### 1") if request.question.kind == "digit_expansion" else None
    result = run("--seeds", 2, "--max-tokens", 99, "--setting", "quantization=int8", "--setting", "top_p=0.9")
    assert sorted(request.question.text for request in server.seen) == sorted(each.text for each in questions(2))
    sent = {name: value for name, value in server.seen[0].body.items() if name != "messages"}
    assert sent == {"model": "tiny", "max_tokens": 99, "temperature": 0, "top_p": 0.9}
    written = {row["question"]: row for row in rows()}
    for question in questions(2):
        expected = question.row(own_gold=True, tokens=7, finish_reason="stop", model="tiny", prompt="cot")
        if question.kind != "digit_expansion":
            assert expected.items() <= written[question.text].items()
    assert {"quantisation": "int8", "top_p": 0.9, "max_tokens": 99}.items() <= rows()[0]["settings"].items()
    assert "Tokens: 900 in prompts, 126 in responses" in result.stdout
    (row,) = table()
    assert (row["model"], row["prompt"], row["source"], row["pairs"]) == ("tiny", "cot", "regraded", 16)
    assert row["asp"] == 7 / 8


def test_equal_samples_all_count(run, server, rows):
    assert "27 of 27 responses" in run("--samples", 3).stdout
    assert [(request.body["n"], request.body["temperature"]) for request in server.seen] == [(3, 0.7)] * 9
    assert {row["tokens"] for row in rows()} == {None}  # The endpoint counts only the three together.


def test_seeds_takes_items_of_an_unpaired_benchmark(run, home, rows):
    asked = questions(6, ["seed"])
    items = (Item(f"i{each.seed}", question_key(each.text), each.text, each.gold) for each in asked)
    open_catalog(home).benchmarks.add(Benchmark.of("single", "made up", items))
    run("--benchmark", "single", "--seeds", 4)
    assert sorted(row["question"] for row in rows()) == [each.text for each in asked[:4]]
    assert "perturbation" not in rows()[0]


def test_a_template_keeps_its_other_braces_and_cannot_pass_for_a_built_in_prompt(ask, server, rows, tmp_path):
    (tmp_path / "cot.txt").write_text("{question}\nUse \\boxed{} and {0}.\n")
    ask("--prompt", tmp_path / "cot.txt")
    request = server.seen[0]
    assert request.body["messages"] == [{"role": "user", "content": request.question.text + "\nUse \\boxed{} and {0}."}]
    assert rows()[0]["prompt"] == "cot-custom"


def test_a_dry_run_shows_the_prompt_and_sends_and_writes_nothing(run, server, out):
    shown = run("--dry-run", "--prompt", "comp", "--seeds", 2, "--samples", 4).stdout
    assert "Subgoal:" in shown and "Crate 0" in shown
    assert "18 requests" in shown and "72 responses" in shown
    assert not server.seen and not out.exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--prompt", "tot"], "Choose one of cot, pot, ltm, complex, comp"),
        (["--prompt", "bare.txt"], "has no {question}"),
        (["--benchmark", "nothing"], "no benchmark named"),
        (["--base-url", "localhost:8000"], "not a web address"),
        (["--setting", "colour=red"], "'colour' is unknown"),
        (["--setting", "top_p=high"], "does not suit"),
        (["--setting", "temperature=1"], "options of their own"),
        (["--api-key-env", "NO_SUCH_VARIABLE"], "is not set"),
        (["--out", "run.jsonl.gz"], "End --out with .jsonl"),
    ],
)
def test_bad_options_are_refused_before_any_request(run, server, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bare.txt").write_text("Solve it.")
    assert message in run(*options, status=1).stderr
    assert not server.seen and not list(tmp_path.glob("*run.jsonl*"))


def test_without_the_client_the_remedy_is_named(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "aiohttp", None)
    assert "pip install aiohttp" in run(status=1).stderr


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_prompt_allows_abstaining_and_asks_for_the_right_kind_of_answer(name):
    numeric, in_words = (load_prompt(name, answers_in_words=flag).messages("Q")[0]["content"] for flag in (False, True))
    assert MAY_ABSTAIN in numeric and "final number" in numeric
    assert MAY_ABSTAIN in in_words and "final number" not in in_words and "a name" in in_words


def test_the_grader_reads_what_the_prompts_teach():
    golds = {"Noor": 4 * 6 - 15, "ferry": 34 - 12 + 5, "baker": (60 - 18 + 6) // 4, "Tess": 7 + (50 + 24 - 22) // 2}
    with Grader() as grader:
        for question, reply in (example for examples in NUMERIC.values() for example in examples):
            assert grader.grade(reply, next(gold for word, gold in golds.items() if word in question)).correct, reply
        for reply in ("#### cannot be determined", '```python\nprint("cannot be determined")\n```'):
            assert grader.grade(reply, "None").correct
