"""A program written against the documented Python names and views keeps working."""

import json

import pandas as pd
import pytest
from pytest import approx

import gsmboard
from gsmboard import Board, Scope
from gsmboard.grading import GRADER_VERSION, Grader, grade_paper
from gsmboard.integrations.verl import compute_score
from tests.made_up import KINDS, add_benchmark, questions, write_jsonl, write_run
from tests.promises.names import FRAMES, REPORT, TABLE, VIEWS, missing, row_of

CRATES = Scope(benchmark="crates")
PROGRAM = "def solution():\n    return 9 * 2"


def test_a_star_import_gives_every_public_name():
    public = ["Board", "GsmboardError", "InputError", "Scope", "Verdict", "drop_score", "grade", "ingest"]
    public += ["add_benchmark", "label"]
    assert missing(public, gsmboard.__all__) == missing(public, filter(lambda n: getattr(gsmboard, n), public)) == []


def test_grade_gives_a_verdict_that_unpacks_and_has_named_fields():
    verdict = gsmboard.grade("After 3 weeks she has **$1,200**.", "1200")
    correct, answer, outcome, span, rule = verdict
    assert isinstance(verdict, gsmboard.Verdict)
    assert (correct, answer, outcome, span) == (True, "1200", "answered", (25, 30))
    assert verdict == gsmboard.Verdict(correct=correct, answer=answer, outcome=outcome, span=span, rule=rule)
    assert (verdict.correct, verdict.answer, verdict.outcome, verdict.span, verdict.rule) == tuple(verdict)
    assert gsmboard.grade("#### 3.5", 3.5).correct
    assert gsmboard.grade(response="#### 18", gold="18", finish_reason="length").outcome == "no_answer"
    assert gsmboard.grade("It cannot be determined.", "None")[:3] == (True, None, "abstained")
    assert gsmboard.grade("The price is not given. Assuming $2, it is $24.", "24").outcome == "noticed_but_guessed"
    assert gsmboard.grade(None, "1").outcome == gsmboard.grade(PROGRAM, "18").outcome == "no_answer"
    with pytest.raises(ValueError):
        gsmboard.grade("#### 1", "a pear")


def test_grade_and_the_rewards_take_a_data_sets_golds_and_chat_messages():
    chat = [{"role": "assistant", "content": "So she has 18."}]
    assert "reward" in gsmboard.__all__
    assert gsmboard.grade(chat, "9 * 2 = 18\n#### 18").correct
    assert gsmboard.grade("It cannot be determined.", None).correct
    assert gsmboard.reward(completions=[chat] * 3, answer=["#### 18", 17, "a pear"], prompts=[""] * 3) == [1, 0, None]
    assert compute_score(data_source="mine", solution_str="#### 18", ground_truth="18", extra_info={}) == 1


def test_the_grading_module_keeps_its_names():
    with Grader() as grader:
        assert grader.grade(PROGRAM, "18").correct
        assert not grader.grade(response="#### 18", gold="18", finish_reason="length").correct
    assert grade_paper("#### 1,200", "1200").correct
    assert grade_paper(response="", gold="None").correct
    assert isinstance(GRADER_VERSION, str)


def test_drop_score_takes_a_string_or_spans_on_each_side():
    assert gsmboard.drop_score("the Ada", ["ada"]) == (1, 1)
    assert gsmboard.drop_score(predicted=["Ada", "Bo"], gold="Ada") == (0, 0.5)


def test_ingest_takes_every_documented_argument(tmp_path):
    add_benchmark(elsewhere := tmp_path / "elsewhere", 2)
    rows = [{"asked": question.text, "said": question.response(True)} for question in questions(2, KINDS[1:])]
    calls = []
    options = {
        "paths": [write_jsonl(tmp_path / "variants.jsonl", rows)],
        "model": "mine",
        "prompt": "cot",
        "benchmark": "crates",
        "columns": {"question": "asked", "response": "said"},
        "home": elsewhere,
        "processes": 2,
        "scheduler": None,
        "progress": lambda done, total: calls.append((done, total)),
    }
    (checked,) = gsmboard.ingest(**options, dry_run=True)
    assert checked.to_dict()["status"] == "checked"
    assert Board(elsewhere).table(CRATES).empty
    (added,) = gsmboard.ingest(**options, dry_run=False, into=None)
    assert (added.run_id, added.to_dict()["status"], added.to_dict()["pairs"]) == (checked.run_id, "added", 0)
    assert calls and all(done <= total for done, total in calls)

    seeds = write_run(tmp_path / "seeds.jsonl", 2, kinds=["seed"])
    (whole,) = gsmboard.ingest(str(seeds), into=added.run_id, home=str(elsewhere))
    report = json.loads(json.dumps(whole.to_dict()))
    assert missing(REPORT, report) == []
    assert missing(["name", "sha256", "format", "rows"], report["files"][0]) == []
    assert missing(TABLE | {"perturbation"}, report["by_perturbation"][0]) == []
    assert [report[key] for key in ("model", "prompt", "benchmark", "pairs", "asp")] == ["mine", "cot", "crates", 16, 1]
    assert whole.run_id in whole.text()
    assert list(Board(home=str(elsewhere)).table(CRATES)["run_id"]) == [whole.run_id]
    assert set(Board().table()["source"]) == {"published"}


def test_a_dask_scheduler_grades_for_ingest_and_regrade(cli, home, tmp_path):
    distributed = pytest.importorskip("distributed")
    add_benchmark(home, 1)
    options = {"n_workers": 1, "processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster:
        (report,) = gsmboard.ingest([write_run(tmp_path / "far.jsonl", 1)], scheduler=cluster.scheduler_address)
        assert report.to_dict()["asp"] == 1
        cli("regrade", "--scheduler", cluster.scheduler_address)


def test_errors_say_where_why_and_what_to_do(cli, tmp_path):
    (bad := tmp_path / "bad.jsonl").write_text('{"question": "One?", "response": "1"}\n{"question": oops}\n{}\n')
    with pytest.raises(gsmboard.InputError) as caught:
        gsmboard.ingest([bad])
    error = caught.value
    assert isinstance(error, gsmboard.GsmboardError)
    assert (error.file.endswith("bad.jsonl"), error.line) == (True, 2)
    assert error.cause and error.remedy
    assert "bad.jsonl" in cli("ingest", bad, status=1).stderr
    for mistake in (lambda: Scope(grader="mine"), lambda: Board().items("nobody"), lambda: Board().sql("drop view x")):
        with pytest.raises(gsmboard.GsmboardError):
            mistake()


def test_every_field_of_a_scope_changes_what_is_counted(ids):
    board = Board()

    def figure(run_id, name, **fields):
        scope = Scope(**fields)
        assert {field: getattr(scope, field) for field in fields} == fields
        return row_of(board.table(scope), run_id)[name]

    assert set(board.table(Scope(benchmark="sums"))["run_id"]) == {ids.adder, ids.taker}
    assert list(board.table(Scope(benchmark="self-reported"))["run_id"]) == [ids.own]
    assert {"GPT-4", "own"} <= set(board.table(Scope(benchmark="gsm-plus-any"))["model"])
    assert [figure(ids.middling, "asp", grader=grader) for grader in ("default", "paper")] == [27 / 32, 31 / 32]
    assert figure(ids.middling, "pairs", critical_thinking=False) == 28
    rules = {"mean": 0.5, "first": 0, "majority": 0, "best-of-n": 1, "weighted": 1}
    assert {rule: figure(ids.sampled, "accuracy", decoding=rule) for rule in rules} == rules
    rewards = {"auto": 1, "outcome": 1, "last": 0, "min": 1, "product": 1}
    assert {kind: figure(ids.sampled, "accuracy", decoding="best-of-n", reward=kind) for kind in rewards} == rewards
    assert figure(ids.sampled, "accuracy", first_samples=1) == 0
    wrong = tuple(board.items("strong").query("score == 0")["item"])
    assert figure(ids.strong, "accuracy", excluded_items=wrong) == 1


def test_every_method_of_a_board_takes_its_arguments_by_position_and_by_keyword(ids):
    board, pair = Board(), {"first": "strong", "second": ids.middling[:6], "scope": CRATES}
    one = {"run": ids.sampled, "scope": CRATES}
    calls = {
        "table": {"scope": CRATES},
        "compare": pair,
        "disagreements": pair,
        "items": one,
        "responses": one,
        "suspects": {"scope": CRATES},
        "sampling": one,
        "agreement": one,
        "skills": {"scope": Scope(benchmark="sums")},
    }
    for name, arguments in calls.items():
        method = getattr(board, name)
        frame = method(**arguments)
        pd.testing.assert_frame_equal(method(*arguments.values()), frame)
        without_scope = method(*list(arguments.values())[:-1])
        assert missing(FRAMES[name], frame.columns) == missing(FRAMES[name], without_scope.columns) == [], name
    assert board.warnings == []


def test_a_boards_frames_hold_the_known_figures(ids):
    board = Board()
    row = row_of(board.table(CRATES), ids.middling)
    expected = {"items": 36, "pairs": 32, "seeds": 4, "accuracy": 31 / 36, "seed_accuracy": 1, "pdr": 5 / 32}
    expected |= {"asp": 27 / 32, "both_correct": 27, "seed_only": 5, "variant_only": 0, "both_wrong": 0, "coverage": 1}
    assert {name: row[name] for name in expected} == approx(expected)
    assert (row["source"], row["block"]) == ("regraded", "full")
    for by, parts in {"perturbation": 8, "perspective": 5}.items():
        rows = board.table(CRATES, by=by)
        assert (missing(TABLE | {by}, rows.columns), rows[by].nunique()) == ([], parts)
    assert set(board.table(reference=True)["model"]) - set(board.table(reference=False)["model"]) == {"Human"}

    gap = board.compare("strong", "middling").set_index(["perturbation", "metric"]).loc["all", "asp"]
    assert [gap["first"], gap["second"], gap["delta"]] == approx([31 / 32, 27 / 32, 4 / 32])
    assert list(board.disagreements("strong", "middling")["perturbation"]) == ["critical_thinking"] * 4
    items = board.items("strong")
    (slip,) = items.query("score == 0").to_dict("records")
    assert (len(items), slip["gold"], slip["answer"], slip["category"]) == (36, "12", "1", "seed_only")
    only = [slip["item"]]
    for rows in (board.responses(ids.sampled, CRATES, only), board.responses(ids.sampled, only=only)):
        assert list(rows.sort_values("sample")["response"]) == ["Adding them up.\n#### 1", "Adding them up.\n#### 12"]
    best = board.sampling(ids.sampled).groupby("decoding")["accuracy"].max().to_dict()
    assert best.items() >= {"mean": 0.5, "first": 0, "best-of-n": 1, "weighted": 1, "pass-at-k": 1}.items()
    assert set(board.agreement(ids.sampled).query("reward_model == 'ORM'")["auc"]) == {1}
    skills = board.skills().query("facet == 'skill'").set_index(["run_id", "value"])["accuracy"]
    assert (skills[ids.adder, "adding"], skills[ids.adder, "taking"]) == (1, 0)
    assert missing(["skill", "terms", "digits"], board.items("adder").columns) == []


def test_a_board_follows_its_store_and_names_a_file_that_it_cannot_read(ids, home, tmp_path):
    board = Board()
    assert len(board.table(CRATES)) == 4
    gsmboard.ingest([write_run(tmp_path / "late.jsonl", 4)])
    assert len(board.table(CRATES)) == 5
    (home / "records" / f"{ids.strong}.json").write_text("{")
    board = Board()
    assert len(board.table(CRATES)) == 4
    assert any(ids.strong in warning for warning in board.warnings)


def test_every_view_keeps_its_columns(ids):
    board = Board()
    for view, promised in VIEWS.items():
        rows = board.sql(f"select * from {view}")
        assert (missing(promised, rows.columns), rows.empty) == ([], False), view
    assert set(board.sql("from metrics")["level"]) == {"overall", "perspective", "perturbation"}


def test_sql_takes_parameters_and_follows_its_scope(ids):
    query = "select avg(seed_only) as broken from pairs join runs using (run_id) where model = ?"
    assert Board().sql(query, ["middling"])["broken"][0] == 5 / 32
    assert Board().sql(query, ["middling"], Scope(grader="paper"))["broken"][0] == 1 / 32
    scope = Scope(critical_thinking=False)
    assert Board().sql(query=query, parameters=["middling"], scope=scope)["broken"][0] == approx(1 / 28)


def test_a_benchmark_and_a_label_take_every_documented_argument(tmp_path):
    rows = pd.DataFrame({"asked": ["What is 1 and 2?", "What is 2 and 2?"], "sum": [3, 4]})
    stated = {"answer_type": "number", "tolerance": 0.5, "language": "en", "home": tmp_path / "elsewhere"}
    added = gsmboard.add_benchmark(source=rows, name="two", columns={"question": "asked", "gold": "sum"}, **stated)
    assert (added.items, added.pairs, added.warnings) == (2, 0, [])
    answers = [{"question": question, "response": "#### 3.25"} for question in rows["asked"]]
    (report,) = gsmboard.ingest(answers, model="mine", home=stated["home"])
    assert (report.benchmark, report.to_dict()["accuracy"]) == ("two", 0.5)
    labels = {"label": "Mine", "family": "Ours", "base_model": "base", "parameters": 7 * 10**9, "step": 500}
    labels |= {"replicate": "1", "kind": "open", "verified": True}
    assert gsmboard.label(run="mine", home=stated["home"], **labels).items() >= labels.items()


def test_a_board_gives_the_main_table_a_chart_and_a_report(ids):
    board = Board()
    main = board.main_table(across="perturbation", scope=CRATES, runs=["middling"], metric="asp", replicates=True)
    promised = ["model", "metric", "run_ids", "doubts", "flaws", "reason", "all", "all_sd", "critical_thinking"]
    assert (missing(promised, main.columns), list(main["all"])) == ([], [27 / 32])
    options = {"runs": ["middling"], "metric": "accuracy", "by": "perspective", "against": "parameters"}
    assert len(board.figure(kind="perturbations", scope=CRATES, **options).data) == 5
    report = board.report(run="middling", scope=CRATES)
    for shown in (report.text(), report.html(), report._repr_html_(), board._repr_html_()):
        assert "middling" in shown
