import json

import pytest

import gsmboard
from gsmboard import Board
from gsmboard.pipeline.shipped import open_catalog
from tests.made_up import add_runs, write_jsonl

PASSAGE = "The Otters beat the Herons 21 to 14 on 3 May 2011. Ada and Bo scored for the Otters."
BLANK = {"number": "", "spans": [], "date": {"day": "", "month": "", "year": ""}}
ASKED = {
    "By how many points did they win?": {"number": "7"},
    "Who won?": {"spans": ["Otters"]},
    "Who scored?": {"spans": ["Bo", "Ada"]},
    "When was the game?": {"date": {"day": "3", "month": "May", "year": "2011"}},
}


def skills(facet):
    rows = Board().skills().query("facet == @facet")
    return {row.value: (row.items, row.accuracy) for row in rows.itertuples()}


@pytest.mark.parametrize("layout", ["official", "flattened"])
@pytest.mark.parametrize("prompt", ["{} {}", "Passage: {}\nQuestion: {}\nAnswer:", "Read this.\n{}\nQ: {}\nA:"])
def test_drop_in_either_layout_and_any_prompt(cli, table, tmp_path, layout, prompt):
    if layout == "official":
        pairs = [{"question": question, "answer": BLANK | answer} for question, answer in ASKED.items()]
        pairs[1]["validated_answers"] = [BLANK | {"spans": ["the river team"]}]
        (tmp_path / "drop").write_text(json.dumps({"game_1": {"passage": PASSAGE, "qa_pairs": pairs}}))
    else:
        golds = zip([*ASKED, "Who won?"], ["7", "Otters", "Bo and Ada", "3 May 2011", "x|river team"], strict=True)
        rows = (
            {"context": f"Passage: {PASSAGE}\nQuestion: {asked}\nAnswer:", "ref_text": gold} for asked, gold in golds
        )
        write_jsonl(tmp_path / "drop", rows)
    assert "4 items" in cli("benchmark", "add", tmp_path / "drop", "--name", "drop").stdout
    answers = zip(ASKED, ["21 - 14 = 7", "Answer: the river team", "Ada, Bo", "The answer is May 2011."], strict=True)
    rows = ({"question": prompt.format(PASSAGE, question), "response": response} for question, response in answers)
    add_runs(write_jsonl(tmp_path / "m.jsonl", rows))
    assert [(row["accuracy"], row["f1"], row["pdr"], row["asp"]) for row in table()] == [(0.75, 0.95, None, None)]
    assert skills("answer_type") == {"number": (1, 1), "span": (1, 1), "spans": (1, 1), "date": (1, 0)}


def test_svamp_and_mawps_count_their_terms(cli, tmp_path):
    row = {
        "Body": "Ada has 9 figs and eats 2, then 3",
        "Question": "How many are left?",
        "Equation": "( 9.0 - 2.0 - 3.0 )",
    }
    (tmp_path / "svamp.json").write_text(json.dumps([row | {"Answer": 4.0}]))
    (tmp_path / "mawps.csv").write_text(
        "Question,Numbers,Equation,Answer\n"
        "Bo cuts $ number0 of rope into number1 parts . What is each part 's worth ?,5.0 6.0,/ number0 number1,"
        "0.8333333333333334\n"
    )
    for name in ("svamp.json", "mawps.csv"):
        cli("benchmark", "add", tmp_path / name, "--name", name[:5])
    for name, response in (("svamp", "It is 5."), ("mawps", "It is 0.83.")):
        (asked,) = map(json.loads, cli("benchmark", "questions", name).stdout.splitlines())
        add_runs(write_jsonl(tmp_path / f"{name}.jsonl", [asked | {"response": response}]))
    assert asked["question"] == "Bo cuts $5 of rope into 6 parts. What is each part's worth?"
    assert skills("terms") == {"2": (1, 1), "3": (1, 0)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Question,Answer\nBo has number0 figs . How many ?,5\n", "line 2: the row has no number for one of its"),
        ("Body,Question,Answer\nBo has 5.,Which?,5\nAl has 6.,Which?,6\n,Which?,7\n", "line 4: the row has no body"),
    ],
)
def test_a_question_that_lost_its_facts_is_refused(cli, tmp_path, text, cause):
    (tmp_path / "lost.csv").write_text(text)
    assert cause in cli("benchmark", "add", tmp_path / "lost.csv", "--name", "lost", status=1).stderr


@pytest.mark.parametrize(
    ("kind", "file", "facet"), [("numeric", "set.jsonl", "skill"), ("passages", "set.json", "answer_type")]
)
def test_a_generated_set_is_a_benchmark_on_which_its_own_answers_are_right(cli, tmp_path, kind, file, facet):
    cli("generate", kind, "--count", 120, "--out", tmp_path / file)
    cli("benchmark", "add", tmp_path / file, "--name", "fresh")
    items = open_catalog().benchmarks.load("fresh").items
    for model, answer in (("right", lambda item: item.gold.split(" | ")[0]), ("wrong", lambda item: "98765.4321")):
        rows = ({"question": item.question, "response": f"The answer is {answer(item)}."} for item in items)
        (report,) = gsmboard.ingest(write_jsonl(tmp_path / f"{model}.jsonl", rows))
        assert (report.items, report.metrics["accuracy"]) == (len(items), model == "right")
    assert len(skills(facet)) >= 2
    rows = ({"question": item.question, "response": f"#### {'x' if item.accepted else item.gold}"} for item in items)
    (numbers_only,) = gsmboard.ingest(write_jsonl(tmp_path / "numbers.jsonl", rows))
    assert numbers_only.metrics["f1"] == numbers_only.metrics["accuracy"]


def test_the_real_drop_and_svamp_responses(cli, table, shared_data):
    sizes = {
        "drop-dev.jsonl.gz": "8,659",
        "drop-official-layout.json": "18",
        "svamp.json": "1,000",
        "mawps-fold0.csv": "373",
    }
    for name, size in sizes.items():
        assert f" {size} items" in cli("benchmark", "add", shared_data / "benchmarks" / name, "--name", name[:9]).stdout
    reports = add_runs([shared_data / "predictions" / name for name in ("drop", "svamp")])
    assert [(report.matched, report.left_out) for report in reports] == [(720, {}), (400, {})]
    assert all(0.8 < row["accuracy"] < 0.95 for row in table())
    assert (sum(count for count, _ in skills("terms").values()), skills("answer_type")["number"][0]) == (400, 712)
