"""Failed requests are unknown verdicts: stored, exported, and cleared by their remedy."""

import json

import pytest

import gsmboard
from gsmboard.formats.failures import ERROR_MESSAGE, FAILED, FILTERED, is_error_message
from tests.made_up import add_benchmark, add_runs, mostly, questions, write_jsonl, write_run

SEEDS = 12
LOST = [question for question in questions(SEEDS) if question.kind == "digit_expansion" and question.seed < 8]


@pytest.fixture(autouse=True)
def crates(home):
    add_benchmark(home, SEEDS)


def with_lost(path, **failure):
    rows = (question.row(model="m") | (failure if question in LOST else {}) for question in questions(SEEDS))
    return write_jsonl(path, rows)


def answers_again(path, right=True, **fields):
    return write_jsonl(path, (question.row(right, model="m", **fields) for question in LOST))


FAILURES = {
    "error field": ({"response": None, "error": "timeout"}, FAILED),
    "finish reason": ({"response": "Half a", "finish_reason": "error"}, FAILED),
    "filter": ({"response": None, "finish_reason": "content_filter"}, FILTERED),
    "saved message": ({"response": "Error code: 429 - {'error': {'message': 'Try again in 20s.'}}"}, ERROR_MESSAGE),
    "numpy": ({"response": "```python\nimport numpy as np\nprint(np.sum([1, 2]))\n```"}, "the sandbox lacks numpy"),
}


@pytest.mark.parametrize(("failure", "cause"), FAILURES.values(), ids=FAILURES)
def test_a_failure_is_a_range_until_its_question_is_answered_again(tmp_path, cli, table, failure, cause):
    (report,) = gsmboard.ingest(with_lost(tmp_path / "m.jsonl", **failure))
    (row,) = table()
    assert report.unknown_verdicts == {cause: 8}
    assert (row["asp"], row["asp_max"], row["unknown"]) == pytest.approx((88 / 96, 1, 8 / 108))
    assert (row["pdr_min"], row["block"], row["doubts"], row["seed_only"]) == (0, "full", None, 0)
    text = cli("report", "m").stdout
    assert "91.67 to 100.00%" in text and cause in " ".join(text.split()) and "beyond chance" not in text
    assert "may be below" in cli("check", "m", "--min-asp", "95%", status=3).stdout
    cli("check", "m", "--min-asp", "90%")

    missing = cli("benchmark", "questions", "crates", "--missing", "m").stdout.splitlines()
    assert [json.loads(line)["question"] for line in missing] == [question.text for question in LOST]
    (whole,) = gsmboard.ingest(answers_again(tmp_path / "rest.jsonl", right=False), into="m")
    (row,) = table()
    assert (row["asp"], row["asp_max"], row["unknown"], row["samples"]) == (pytest.approx(88 / 96), None, 0, 1)
    assert (whole.replaced, whole.warnings) == (8, [])


@pytest.mark.parametrize(
    "text",
    [
        "ERROR: Request timed out after 60 seconds",
        "[ERROR]",
        "API_ERROR",
        "Error generating response: HTTPSConnectionPool(host='x', port=443): Max retries exceeded",
        "openai.RateLimitError: You exceeded your current quota",
        '{"error": {"message": "The server is overloaded"}}',
        "503 Service Unavailable",
        "Connection error.",
        "An error occurred: CUDA out of memory. Tried to allocate 20 MiB",
        "Traceback (most recent call last):\n  File 'x.py'\nrequests.exceptions.ReadTimeout: timed out",
        "<html><title>502 Bad Gateway</title></html>",
    ],
)
def test_a_services_error_message_is_recognised(text):
    assert is_error_message(text)


@pytest.mark.parametrize(
    "text",
    [
        "Error: the problem does not give the price, so it cannot be determined.",
        "ZeroDivisionError: division by zero",
        "Errors in the count add up to 3. The answer is 3.",
        "429 pears are left.",
        "The request timed out at 5 pm, and the connection took 3 hours. The answer is 8.",
        "Timeout lasts 30 seconds, and there are 4 in a game. 4 x 30 = 120",
        "Failed tests: 3 of 12, so 9 passed.",
        "",
    ],
)
def test_a_models_own_words_are_no_error_message(text):
    assert not is_error_message(text)


def test_a_failure_without_a_model_or_settings_joins_its_run(tmp_path, table):
    asked = {"model": "m", "settings": {"temperature": 0}}
    rows = [
        {"question": question.text, "error": "timeout"} if question in LOST else question.row(**asked)
        for question in questions(SEEDS)
    ]
    add_runs(write_jsonl(tmp_path / "m.jsonl", rows))
    assert [(row["pairs"], row["unknown"], row["doubts"]) for row in table()] == [(96, pytest.approx(8 / 108), None)]


def test_the_text_of_an_error_field_is_not_stored(tmp_path, home):
    add_runs(with_lost(tmp_path / "m.jsonl", response=None, error="bad key hunter2"))
    (run,) = gsmboard.Board().runs()
    assert "hunter2" not in repr((run.records(), run.record))


@pytest.mark.parametrize(
    "first",
    [{"response": ""}, {"response": "First we", "finish_reason": "length"}, {"response": None, "error": "timeout"}],
)
@pytest.mark.parametrize("way", ["at the end", "at the start", "beside", "into"])
def test_an_answer_that_is_given_again_is_no_second_sample(tmp_path, table, first, way):
    earlier, again = with_lost(tmp_path / "m.jsonl", **first), answers_again(tmp_path / "again.jsonl")
    if way == "into":
        add_runs(earlier)
        add_runs(again, into="m")
    elif way == "beside":
        add_runs([earlier, again])
    else:
        files = (earlier, again) if way == "at the end" else (again, earlier)
        earlier.write_text("".join(file.read_text() for file in files))
        add_runs(earlier)
    assert [(row["asp"], row["unknown"], row["samples"]) for row in table()] == [(1, 0, 1)]


@pytest.mark.parametrize("is_numbered", [True, False])
def test_a_cut_off_sample_among_others_still_counts(tmp_path, table, is_numbered):
    rows = []
    for question in questions(SEEDS):
        for sample in range(2):
            row = {"question": question.text, "response": f"Try {sample}. {question.response(True)}"}
            if question in LOST and sample:
                row |= {"response": "First we", "finish_reason": "length"}
            rows.append(row | {"sample": sample} if is_numbered else row)
    add_runs(write_jsonl(tmp_path / "m.jsonl", rows))
    assert table()[0]["asp"] == pytest.approx(92 / 96)


def test_cut_offs_that_are_asked_again_at_a_higher_limit_raise_no_doubt(tmp_path, table):
    asked = {"model": "m", "finish_reason": "stop", "settings": {"max_tokens": 256}}
    cut = {"response": "First we", "finish_reason": "length"}
    rows = (question.row(**asked) | (cut if question in LOST else {}) for question in questions(SEEDS))
    add_runs(write_jsonl(tmp_path / "m.jsonl", rows))
    higher = {"finish_reason": "stop", "settings": {"max_tokens": 1024}}
    with pytest.raises(gsmboard.InputError, match="max_tokens 1024 in place of 256"):
        gsmboard.ingest(write_run(tmp_path / "all.jsonl", SEEDS, mostly(0.5), **higher), into="m")
    add_runs(answers_again(tmp_path / "again.jsonl", **higher), into="m")
    assert [(row["asp"], row["doubts"]) for row in table()] == [(1, None)]


def test_every_sentence_on_a_drop_says_how_much_of_it_is_cut_offs(tmp_path, cli):
    add_runs(with_lost(tmp_path / "m.jsonl", response="First we", finish_reason="length"))
    words = "of that drop is responses cut off at the token limit"
    report = " ".join(cli("report", "m").stdout.split())
    assert f"All {words}." in report and f"digit expansion (PDR 66.7%; all {words})" in report
    assert f"all {words}" in cli("check", "m", "--max-pdr", "50%").stdout


@pytest.mark.parametrize("benchmark_has_pairs", [True, False])
def test_a_blank_row_of_a_questions_file_was_not_asked(tmp_path, cli, table, benchmark_has_pairs):
    name = "crates"
    if not benchmark_has_pairs:
        plain = ({"question": f"What is {n} plus {n}?", "answer": 2 * n} for n in range(12))
        cli("benchmark", "add", write_jsonl(tmp_path / "sums.jsonl", plain), "--name", name := "sums")
    right = {question.text: question.response(True) for question in questions(SEEDS, ["seed"])}
    right |= {f"What is {n} plus {n}?": f"It is {2 * n}." for n in range(0, 12, 2)}
    rows = map(json.loads, cli("benchmark", "questions", name).stdout.splitlines())
    filled = (row | {"response": right.get(row["question"], "")} for row in rows)
    add_runs(write_jsonl(tmp_path / "m.jsonl", filled))
    assert [(row["accuracy"], row["block"], row["doubts"]) for row in table()] == [(1, "partial", None)]


def test_empty_responses_at_a_files_end_count_where_it_says_that_they_were_cut_off(tmp_path, table):
    cut = {"response": "", "finish_reason": "length"}
    rows = (question.row() | (cut if question.seed >= 9 else {}) for question in questions(SEEDS))
    add_runs(write_jsonl(tmp_path / "m.jsonl", rows))
    assert [(row["asp"], row["block"]) for row in table()] == [(0.75, "full")]


def test_removing_a_completed_run_offers_its_earlier_state(tmp_path, cli, table):
    (earlier,) = add_runs(with_lost(tmp_path / "m.jsonl", response=None, error="timeout"))
    add_runs(answers_again(tmp_path / "rest.jsonl"), into="m")
    offer = cli("remove", "m").stdout.splitlines()[-1].partition("gsmboard ")[2]
    assert table() == []
    cli(*offer.split())
    assert [row["run_id"] for row in table()] == [earlier.run_id]


def test_a_run_with_a_doubt_has_no_rank_and_passes_no_gate(tmp_path, cli, table):
    rows = (q.row(model="hot", settings={"temperature": 1 if q.kind == "seed" else 0}) for q in questions(SEEDS))
    add_runs(write_jsonl(tmp_path / "hot.jsonl", rows))
    for name, share in (("fair", 0.5), ("weak", 0.2)):
        add_runs(write_run(tmp_path / f"{name}.jsonl", SEEDS, mostly(share)))
    assert [(row["model"], row["rank_best"] is None) for row in table()] == [
        ("fair", False),
        ("weak", False),
        ("hot", True),
    ]
    assert "asked differently" in cli("check", "hot", "--min-asp", "1%", status=3).stdout
    cli("check", "fair", "--against", "hot", status=3)
    assert "in doubt" in (text := cli("compare", "hot", "weak").stdout) and "better" not in text
    assert "no place or rank" in cli("report", "hot").stdout
