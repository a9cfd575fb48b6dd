"""A field map says exactly how a table becomes responses, and the printed one repeats a reading."""

import json

import numpy as np
import pandas as pd
import pytest

import gsmboard
from gsmboard.formats import FieldMap, reading
from gsmboard.pipeline import workers
from gsmboard.pipeline.shipped import open_catalog
from tests.made_up import add_benchmark, add_runs, mostly, questions, write_jsonl, write_run
from tests.pipeline.graded import graded

COUNT = 12
THINGS = ["plums", "nails", "books", "coins", "stamps", "shells", "tiles", "beads", "keys", "cups", "pens", "figs"]
SEEDS = [
    f"Ola has {n + 20} {thing} and finds {n + 3} more. How many {thing} has she?" for n, thing in enumerate(THINGS)
]
NOOPS = [f"{seed} Her cat is {n + 2} years old." for n, seed in enumerate(SEEDS)]
GOLDS = [2 * n + 23 for n in range(COUNT)]


def reply(n, right, way="Adding"):
    return f"{way} both lots of {THINGS[n]} gives the total. The answer is {GOLDS[n] + (0 if n < right else 100)}."


@pytest.fixture
def read(tmp_path, home):
    """Each run's name, prompt, pairs and accuracy. The map that its report prints must give the same runs."""

    def runs(content, name="run.json", **options):
        path = content if not isinstance(content, list | dict) else tmp_path / name
        if path is not content:
            path.write_text(json.dumps(content))
        reports = graded([path], open_catalog(home), field_map=FieldMap.of(**options))
        again = graded([path], open_catalog(home), field_map=from_flags(reports[0].map_args))
        assert [report.run_id for report in again] == [report.run_id for report in reports]
        return sorted((each.model, each.prompt, each.pairs, round(each.metrics["accuracy"], 3)) for each in reports)

    return runs


def from_flags(args):
    flags = list(zip(args[::2], args[1::2], strict=True))
    columns = dict(value.split("=", 1) for flag, value in flags if flag == "--column")
    others = {flag[2:].replace("-", "_"): value for flag, value in flags if flag not in ("--column", "--where")}
    return FieldMap.of(columns, where=[value for flag, value in flags if flag == "--where"], **others)


def nested_rows():
    def results(n, seeds_right, variants_right):
        return {
            "original": [reply(n, seeds_right), reply(n, seeds_right, "Summing")],
            "noop": [reply(n, variants_right), None],
        }

    return [
        {"original_question": SEEDS[n], "noop_question": NOOPS[n], "correct_answer": GOLDS[n]}
        | {"results": {"Acme-3.5": {"CoT": results(n, 12, 6), "direct": results(n, 6, 3)}, "b": {"CoT": None}}}
        for n in range(COUNT)
    ]


def test_captures_name_runs_as_the_file_spells_them_and_nulls_were_not_asked(read):
    columns = {"question": "noop_question", "seed_question": "original_question", "gold": "correct_answer"}
    columns |= {"response": "results.{model}.{prompt}.noop[*]", "seed_response": "results.{model}.{prompt}.original[*]"}
    assert read(nested_rows(), columns=columns) == [("Acme-3.5", "cot", 12, 0.75), ("Acme-3.5", "direct", 12, 0.375)]
    assert read(nested_rows(), columns=columns, where="prompt=direct") == [("Acme-3.5", "direct", 12, 0.375)]


def test_a_listed_capture_takes_only_its_keys(read):
    rows = [
        {"question": SEEDS[n], "gold": GOLDS[n], "a": reply(n, 3), "b": reply(n, 6), "c": reply(n, 9)}
        for n in range(COUNT)
    ]
    assert read(rows, columns={"response": "{model:a,c}"}) == [("a", None, 0, 0.25), ("c", None, 0, 0.75)]


def test_several_wordings_in_a_row_are_perturbations_of_one_seed(read, tmp_path):
    rows = [
        {
            "question": SEEDS[n],
            "noop_question": NOOPS[n],
            "shout_question": f"{SEEDS[n].upper()} NOW!",
            "gold": GOLDS[n],
        }
        | {"response": reply(n, 12), "noop_response": reply(n, 6, "Summing"), "shout_response": reply(n, 9, "Joining")}
        for n in range(COUNT)
    ]
    assert read(rows) == [("run", None, 24, 0.75)]
    (report,) = gsmboard.ingest(tmp_path / "run.json", dry_run=True)
    assert {row["perturbation"]: row["pdr"] for row in report.by_perturbation} == {"noop": 0.5, "shout": 0.25}


@pytest.mark.parametrize(("path", "accuracy"), [("rounds[-1]", 0.75), ("rounds[0]", 0.25), ("rounds[*]", 0.5)])
def test_a_list_gives_one_entry_or_samples(read, path, accuracy):
    rows = [
        {"question": SEEDS[n], "gold": GOLDS[n], "rounds": [reply(n, 3), reply(n, 9, "Again")]} for n in range(COUNT)
    ]
    assert read(rows, columns={"response": path}) == [("run", None, 0, accuracy)]


def side(texts, right, **more):
    return [
        {"question": texts[n], "target": GOLDS[n], "output": reply(n, right)}
        | {name: cells[n] for name, cells in more.items()}
        for n in range(COUNT)
    ]


@pytest.mark.parametrize("link", [{"question_original": SEEDS}, {}], ids=["by text", "by place"])
def test_seeds_under_one_key_pair_with_variants_under_another(read, link):
    document = {
        "original": {"m-1": {"results": side(SEEDS, 12)}, "m-2": {"results": side(SEEDS, 6)}},
        "noop": {"m-1": {"results": side(NOOPS, 6, **link)}, "m-2": {"results": side(NOOPS, 3, **link)}},
    }
    options = {"rows": "{side}.{model}.results", "seed_where": "side=original"}
    columns = {"seed_question": "question_original"} if link else {}
    assert read(document, **options, columns=columns) == [("m-1", None, 12, 0.75), ("m-2", None, 12, 0.375)]


def conditions(right):
    control = [row | {"condition": "control", "task": "solving"} for row in side(SEEDS, 12, item=range(COUNT))]
    noop = [row | {"condition": "noop", "task": "solving"} for row in side(NOOPS, right, item=range(COUNT))]
    judging = [row | {"task": "judging", "target": "Correct", "output": "It is correct."} for row in control]
    return [*reversed(noop), *judging, *control]


def test_folders_name_a_recipe_and_rows_pair_by_their_item(tmp_path, cli, table):
    for seed, step, right in ((0, 500, 3), (1, 500, 3), (0, 1000, 9)):
        write_jsonl(tmp_path / "out" / "plain" / f"run{seed}" / f"at-{step}" / "rows.jsonl", conditions(right))
    flags = ["--folders", "{model}/run{replicate}/at-{step}", "--where", "task=solving", "--column", "seed_id=item"]
    cli("ingest", tmp_path / "out", *flags, "--seed-where", "condition=control")
    found = sorted((row["model"], row["replicate"], row["step"], row["pairs"], row["asp"]) for row in table())
    assert found == [("plain", "0", 500, 12, 0.25), ("plain", "0", 1000, 12, 0.75), ("plain", "1", 500, 12, 0.25)]
    assert "replicate 1" in " ".join(cli("table").stdout.split())


def test_training_folders_are_read_unasked(tmp_path, home):
    add_benchmark(home)
    for recipe in ("plain", "mixed"):
        for seed in (0, 1):
            write_run(tmp_path / "out" / recipe / f"seed{seed}" / "checkpoint-500" / "generations.jsonl")
    reports = gsmboard.ingest(tmp_path / "out", dry_run=True)
    found = sorted((report.model, report.replicate, report.step, report.metrics["family"]) for report in reports)
    assert found == [(recipe, seed, 500, recipe) for recipe in ("mixed", "plain") for seed in "01"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": {"response": "reply"}}, "no column reply"),
        ({"columns": {"response": "{model"}}, "no capture"),
        ({"columns": {"gold": "{model}_gold"}}, "the response's does not"),
        ({"rows": "results"}, "no rows at results"),
        ({"folders": "{model}/step{step}"}, "no file lies in folders"),
        ({"where": "split=test"}, "no field or capture split"),
        ({"where": "task=singing"}, "no response has task=singing"),
        ({"where": "task"}, "FIELD=VALUE"),
        ({"where": "task=solving", "seed_where": "condition=clean"}, "no response has condition=clean"),
    ],
)
def test_an_option_that_fits_nothing_is_an_error(read, options, cause):
    with pytest.raises(gsmboard.GsmboardError, match=cause):
        read(conditions(6), **options)


def test_a_text_that_runs_from_the_prompt_into_the_reply_is_graded_after_its_question(read):
    rows = [
        {
            "cond": cond,
            "gold": GOLDS[n],
            "text": f"Be {cond}. End as in: The answer is 23.\nProblem: {SEEDS[n]}\n{text}",
        }
        for cond, right in (("brief", 3), ("careful", 9))
        for n in range(COUNT)
        for text in [f"That makes {GOLDS[n]}." if n < right else f"That makes {900 + n}."]
    ]
    assert read(rows) == [("run (brief)", None, 0, 0.25), ("run (careful)", None, 0, 0.75)]


@pytest.mark.parametrize("processes", [1, 2])
def test_requests_and_replies_join_by_id_and_a_retried_failure_is_none(tmp_path, monkeypatch, processes):
    monkeypatch.setattr(workers, "_FEWEST_INPUTS", 2)
    monkeypatch.setattr(workers, "_FEWEST_BYTES", 1)
    write_jsonl(
        tmp_path / "m" / "asked.jsonl", ({"uid": f"r{n}", "text": SEEDS[n], "gold": GOLDS[n]} for n in range(COUNT))
    )
    failures = [{"uid": f"r{n}", "status": "errored"} for n in (0, 11, 11)]
    replies = [{"uid": f"r{n}", "text": reply(n, 6), "stop_reason": "end_turn"} for n in reversed(range(11))]
    write_jsonl(tmp_path / "m" / "raw.jsonl", failures + replies)
    (report,) = gsmboard.ingest(tmp_path / "m", dry_run=True, processes=processes)
    assert (report.matched, report.unknown_verdicts, len(report.files)) == (12, {"the request failed": 1}, 2)
    assert (report.metrics["accuracy"], report.metrics["accuracy_max"]) == pytest.approx((6 / 12, 7 / 12))


def test_a_frame_and_dicts_give_the_run_of_their_file(tmp_path, home):
    add_benchmark(home)
    rows = [{"question": q.text, "responses": [q.response(mostly(0.5)(q)), ""], "model": "m"} for q in questions(6)]
    frame = pd.DataFrame(rows).assign(when=pd.Timestamp("2026-01-01"), latency=np.nan)
    frame["responses"] = frame["responses"].map(np.array)
    given = (write_jsonl(tmp_path / "m.jsonl", rows), frame, frame.set_index("question"), rows, iter(rows))
    assert len({add_runs(each, dry_run=True)[0].run_id for each in given}) == 1
    with pytest.raises(gsmboard.InputError, match="neither all paths nor all dicts"):
        gsmboard.ingest([1, 2])


def test_files_that_workers_share_are_opened_once(tmp_path, home, monkeypatch, cli):
    from ingest.folder import main

    add_benchmark(home)
    for name in "abc":
        write_run(tmp_path / "all" / f"{name}.jsonl", right=mostly(0.5))
    opened, open_table = [], reading.open_table
    monkeypatch.setattr(
        reading, "open_table", lambda source, budget: opened.append(source.name) or open_table(source, budget)
    )
    main([str(tmp_path / "all")], standalone_mode=False)
    assert (len(opened), len(set(opened)), len(open_catalog(home).runs())) == (3, 3, 3)
