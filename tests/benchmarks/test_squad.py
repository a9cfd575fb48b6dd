import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gsmboard import Board, InputError
from gsmboard.benchmarks.layouts import read_benchmark
from tests.made_up import add_runs, write_jsonl

CONTEXT = "The Otters beat the Herons by 7 points. Ada and Bo scored for the river team."
ASKED = {"Who won?": ["The Otters", "the river team"], "Who scored?": ["Ada and Bo"], "Who watched?": []}


def official(asked=ASKED):
    qas = [{"question": text, "answers": [{"text": each} for each in answers]} for text, answers in asked.items()]
    return json.dumps(
        {"version": "v2.0", "data": [{"title": "Otters", "paragraphs": [{"context": CONTEXT, "qas": qas}]}]}
    )


def test_both_layouts_are_one_benchmark_with_every_accepted_answer_and_unanswerable_questions(cli, tmp_path):
    (tmp_path / "squad.json").write_text(official())
    hub = ({"context": CONTEXT, "question": text, "answers": {"text": answers}} for text, answers in ASKED.items())
    same = read_benchmark(write_jsonl(tmp_path / "hub.jsonl", hub), "hub")[0]
    assert (
        f"3 items, 0 pairs, hash {same.hash}" in cli("benchmark", "add", tmp_path / "squad.json", "--name", "s").stdout
    )
    responses = zip(same.items, ["#### river team", "#### Ada", "That cannot be determined."], strict=True)
    add_runs(write_jsonl(tmp_path / "m.jsonl", ({"question": q.question, "response": r} for q, r in responses)))
    rows = Board().skills()[["value", "items", "accuracy", "f1"]].to_numpy().tolist()
    assert rows == [["span", 2, 0.5, 0.75], ["unanswerable", 1, 1, 1]]


@given(st.dictionaries(st.integers(0, 99), st.lists(st.from_regex(r"\w[\w ;|]{0,9}", fullmatch=True)), min_size=1))
def test_no_question_or_answer_is_lost(tmp_path_factory, drawn):
    asked = {f"What is fact {number}?": answers for number, answers in drawn.items()} | {"Who won?": ["Otters"]}
    path = tmp_path_factory.getbasetemp() / "drawn-squad.json"
    path.write_text(official(asked))
    items = read_benchmark(path, "drawn")[0].items
    found = {item.question.rpartition("Question: ")[2]: json.loads(item.accepted or "[]") for item in items}
    assert found == {text: [[each] for each in sorted(set(map(str.strip, answers)))] for text, answers in asked.items()}


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ("Otters", "not in a layout"),
        ("", "not in a layout"),
        ({"text": [""]}, "not in a layout"),
        ([], "no question has"),
    ],
)
def test_lost_answers_are_refused(tmp_path, answers, cause):
    file = write_jsonl(tmp_path / "squad.jsonl", [{"context": CONTEXT, "question": "Who won?", "answers": answers}])
    with pytest.raises(InputError, match=cause):
        read_benchmark(file, "squad")


def test_one_passage_in_drops_layout_is_a_row(tmp_path):
    pairs = [{"question": f"How many figs are in box {box}?", "answer": {"number": str(box + 3)}} for box in (1, 2)]
    path = tmp_path / "one.jsonl"
    path.write_text(json.dumps({"passage": "Box 1 has 4, box 2 has 5.", "qa_pairs": pairs}))
    assert [item.gold for item in read_benchmark(path, "one")[0].items] == ["4", "5"]
