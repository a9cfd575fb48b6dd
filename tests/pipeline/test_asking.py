"""A guess is stored only if it accounts for the whole file. Otherwise the user is asked, and nothing is stored."""

import hashlib
import json
import pickle
import shlex

import pytest
from click.testing import CliRunner
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import gsmboard
from gsmboard.benchmarks.layouts import read_benchmark
from gsmboard.pipeline.shipped import open_catalog
from tests.made_up import add_benchmark, add_runs, mostly, questions, write_jsonl, write_run
from tests.pipeline.graded import graded, offered
from tests.pipeline.test_field_maps import COUNT, GOLDS, NOOPS, SEEDS, conditions, reply, side


def question_on(tmp_path, content, ingest=add_runs):
    (file := tmp_path / "my run.json").write_text(json.dumps(content))
    with pytest.raises(gsmboard.NeedsChoiceError) as caught:
        ingest(file)
    return caught.value


def figures(reports):
    return sorted((run.pairs, round(run.metrics["accuracy"], 3)) for run in reports)


def test_the_command_exits_4_stores_nothing_and_prints_commands_that_give_their_figures(tmp_path, cli, table):
    file = write_jsonl(tmp_path / "my run.jsonl", conditions(6))
    said = cli("ingest", file, "--model", "m", status=4).stderr
    assert "judging have no numeric gold" in said
    assert table() == []
    question = json.loads(cli("ingest", file, "--model", "m", "--json", status=4).stdout)
    assert 1 <= len(question["choices"]) <= 3
    for choice in question["choices"]:
        assert f"\n  {choice['command']}\n" in said
        reports = json.loads(cli(*shlex.split(choice["command"])[1:], "--dry-run", "--json").stdout)
        assert [(run["run_id"], run["asp"]) for run in reports] == [
            (run["run_id"], run["asp"]) for run in choice["runs"]
        ]
    cli("ingest", file, "--model", "m", *question["choices"][0]["args"])
    assert [(row["model"], row["pairs"], row["pdr"], row["doubts"]) for row in table()] == [("m", 12, 0.5, None)]


def test_python_raises_an_error_that_holds_the_choices(tmp_path):
    question = pickle.loads(pickle.dumps(question_on(tmp_path, conditions(6), gsmboard.ingest)))
    (report,) = gsmboard.ingest(tmp_path / "my run.json", **question.choices[0].keywords)
    assert (report.run_id, report.pairs) == (question.choices[0].runs[0].run_id, 12)
    assert "condition" in question.paths


def with_column(rows, name, cells):
    return [row | {name: cell} for row, cell in zip(rows, cells, strict=True)]


PLAIN = side(SEEDS, 9)
CASES = {
    "a list of errors": ({"wrong": PLAIN[9:], "all": PLAIN}, "differ in shape", [(0, 0.75)]),
    "seeds and variants under two keys": (
        {"original": side(SEEDS, 12), "cluttered": side(NOOPS, 6)},
        "may hold the seeds",
        [(12, 0.75)],
    ),
    "an unused marker": (
        with_column(side(SEEDS, 12), "kind_of_text", ["plain"] * COUNT)
        + with_column(side(NOOPS, 6), "kind_of_text", ["cat"] * COUNT),
        "may tell seeds from variants",
        [(12, 0.75)],
    ),
    "another wording was asked": (
        with_column(PLAIN, "prompt", [seed.replace("How many", "Hwo mnay") for seed in SEEDS]),
        "reads like a question",
        [(0, 0.75)],
    ),
    "a second text": (
        with_column(PLAIN, "feedback_output", [reply(n, 3, "Rechecking") for n in range(COUNT)]),
        "may hold responses",
        [(0, 0.25), (0, 0.75)],
    ),
    "a number that tells repeats apart": (
        with_column(PLAIN, "noise", [0] * COUNT) + with_column(side(SEEDS, 3), "noise", [1] * COUNT),
        "differ in noise",
        [(0, 0.25), (0, 0.75)],
    ),
    "rounds": (
        [
            {"question": SEEDS[n], "gold": GOLDS[n], "lines": [*["Round 0: there are 20."] * (n % 2), reply(n, 9)]}
            for n in range(COUNT)
        ],
        "rounds",
        [(0, 0.75)],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_what_is_unexplained_is_said_and_the_right_reading_comes_first(tmp_path, case):
    content, said, right = CASES[case]
    question = question_on(tmp_path, content)
    assert said in " ".join(question.unexplained)
    assert figures(offered(question)[0]) == right


def test_no_choice_is_offered_that_the_file_contradicts(tmp_path):
    hashes = [{"question": seed, "gold": 1, "digest": hashlib.sha256(seed.encode()).hexdigest()} for seed in SEEDS]
    with pytest.raises(gsmboard.InputError, match="no response field") as refusal:
        gsmboard.ingest(hashes)
    assert "response=digest" not in str(refusal.value)
    left_over = [row | {"target": 5000 + n} for n, row in enumerate(PLAIN)]
    assert question_on(tmp_path, left_over).choices == []


def test_a_whole_map_and_the_documented_format_are_not_questioned_about_their_fields(tmp_path):
    content = CASES["a second text"][0]
    (report,) = gsmboard.ingest(content, columns={"question": "question", "response": "output"}, dry_run=True)
    assert (report.metrics["accuracy"], report.doubts) == (0.75, [])
    never_right = [
        {"question": SEEDS[n], "response": reply(n, 0), "gold": GOLDS[n], "correct": True, "id": n}
        for n in range(COUNT)
    ]
    assert gsmboard.ingest(never_right, dry_run=True)[0].metrics["accuracy"] == 0


def test_files_that_each_answer_every_question_are_not_merged_unasked(tmp_path, home):
    add_benchmark(home)
    for name, share in (("try-a", 0.3), ("try-b", 0.8)):
        write_run(tmp_path / "out" / name / "rows.jsonl", right=mostly(share), model="m")
    with pytest.raises(gsmboard.NeedsChoiceError) as caught:
        gsmboard.ingest(tmp_path / "out", columns={"question": "question", "response": "response"})
    found = {choice.field_map.folders: [run.samples for run in choice.runs] for choice in caught.value.choices}
    assert found == {"{replicate}": [1, 1], "{sample}": [2], "{model}": [1, 1]}


def test_a_file_of_another_files_errors_is_no_model(tmp_path):
    rows = [{"question": row["question"], "response": row["output"], "gold": row["target"]} for row in PLAIN]
    files = write_jsonl(tmp_path / "all.jsonl", rows), write_jsonl(tmp_path / "wrong.jsonl", rows[9:])
    with pytest.raises(gsmboard.NeedsChoiceError, match=r"wrong\.jsonl only repeats wrong responses"):
        gsmboard.ingest(files)


def test_files_that_number_their_samples_are_one_run(tmp_path, home):
    add_benchmark(home)
    files = [
        write_run(tmp_path / f"{n}.jsonl", right=mostly(share), model="m", sample=n)
        for n, share in enumerate((1, 1, 0))
    ]
    (report,) = gsmboard.ingest(files)
    assert (report.samples, report.metrics["seed_accuracy"]) == (3, pytest.approx(2 / 3))


def test_equal_rows_that_may_be_samples_are_asked_about(tmp_path, home):
    add_benchmark(home)
    rows = [question.row(at > 0) for question in questions(6) for at in range(3 + question.seed % 2)]
    choices = question_on(tmp_path, rows).choices
    assert sorted(choice.field_map.columns["sample"] for choice in choices) == ["", "#"]


def test_a_batch_job_stores_the_certain_files_and_asks_about_the_rest(tmp_path, table):
    from ingest.folder import main

    write_jsonl(tmp_path / "all" / "sure.jsonl", PLAIN)
    write_jsonl(tmp_path / "all" / "unsure.jsonl", CASES["a second text"][0])
    result = CliRunner().invoke(main, [str(tmp_path / "all")], catch_exceptions=False)
    assert (result.exit_code, [row["model"] for row in table()]) == (1, ["sure"])
    assert "unsure.jsonl --column" in result.stderr


NAMES = {
    "question": ["question", "problem", "input", "prompt", "text"],
    "gold": ["gold", "answer", "target", "label", "ground_truth"],
    "response": ["response", "output", "completion", "answer_text", "solution", "baseline_response", "gen"],
    "second": [
        "output",
        "revised_response",
        "feedback_response",
        "correct_response",
        "human_output",
        "model_b",
        "reasoning_2",
    ],
    "task": ["task", "dataset", "split", "category", "source"],
}
QUIZ = [
    {"question": f"Sample {n} is warmed. Which stays the same? (A) shape (B) mass", "gold": "B", "task": "science"}
    | {
        "response": f"Heating sample {n} moves no matter.\nFinal: B",
        "second": f"Sample {n} keeps its mass, so it is B.",
    }
    for n in range(COUNT)
]


@st.composite
def changed_files(draw):
    """A known file with things added to it, under other names and nested. Also whether it has a second run."""
    rows = [
        {
            "question": SEEDS[n],
            "gold": GOLDS[n],
            "response": reply(n, 9),
            "second": reply(n, 3, "Rechecking"),
            "task": "sums",
        }
        for n in range(COUNT)
    ]
    copies = draw(st.lists(st.sampled_from(rows), max_size=5, unique_by=id))
    has_second, has_quiz, are_copies_apart = (draw(st.booleans()) for _ in range(3))
    kept = ["question", "gold", "response"]
    kept += ["second"] if has_second else []
    kept += ["task"] if has_quiz and draw(st.booleans()) else []
    paths = {}
    for column in draw(st.permutations(kept)):
        name = draw(st.sampled_from(NAMES[column]) | st.from_regex(r"[xz][a-z]{2,5}", fullmatch=True))
        path = (*draw(st.sampled_from([(), (), ("data",), ("record", "inner")])), name)
        paths[column] = path if path not in paths.values() else (*path[:-1], f"z{len(paths)}")

    def laid_out(row):
        nested = {}
        for column, (*outer, name) in paths.items():
            inner = nested
            for key in outer:
                inner = inner.setdefault(key, {})
            inner[name] = row[column]
        return nested

    rows += QUIZ if has_quiz else []
    if copies and are_copies_apart:
        return {"listed": list(map(laid_out, copies)), "results": list(map(laid_out, rows))}, has_second
    content = list(map(laid_out, rows + copies))
    return draw(st.sampled_from([content, {"run": {"rows": content}}])), has_second


def test_a_changed_file_gives_its_true_figures_or_a_question(tmp_path):
    benchmark = write_jsonl(tmp_path / "b.jsonl", ({"question": SEEDS[n], "answer": GOLDS[n]} for n in range(COUNT)))
    catalogs = {known: open_catalog(tmp_path / f"known-{known}") for known in (True, False)}
    catalogs[True].benchmarks.add(read_benchmark(benchmark, "finds")[0])
    outcomes = []

    @settings(max_examples=150, phases=[Phase.generate])  # Shrinking would take minutes.
    @given(changed_files(), st.booleans())
    def check(changed, known):
        content, has_second = changed
        (file := tmp_path / "run.json").write_text(json.dumps(content))
        true = [0.25, 0.75] if has_second else [0.75]
        try:
            reports = graded([file], catalogs[known])
        except gsmboard.NeedsChoiceError as question:
            choices = [sorted(report.metrics["accuracy"] for report in each) for each in offered(question)]
            outcomes.append("offered" if true in choices else "asked")
        except gsmboard.InputError:
            outcomes.append("refused")
        else:
            outcomes.append("stored")
            assert sorted(report.metrics["accuracy"] for report in reports) == true

    check()
    # Asking about everything, or refusing it, would pass too. Most of these files deserve a question.
    assert outcomes.count("stored") > 0.05 * len(outcomes)
    assert outcomes.count("stored") + outcomes.count("offered") > 0.6 * len(outcomes)


def test_a_row_that_others_name_as_their_seed_is_one_under_any_label(tmp_path):
    rows = [question.row(own_gold=True) for question in questions(3)]
    rows = [row | {"perturbation": "unaltered wording"} if row["perturbation"] == "seed" else row for row in rows]
    (report,) = gsmboard.ingest(write_jsonl(tmp_path / "m.jsonl", rows))
    assert (report.pairs, report.unpaired_variants, report.metrics["asp"]) == (24, 0, 1)
