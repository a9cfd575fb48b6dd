import json
import random

import pytest

import gsmboard
from gsmboard.formats import FieldMap
from gsmboard.reports.examples import example_file
from tests.made_up import KINDS, Question, add_benchmark, add_runs, mostly, questions, write_jsonl, write_run

SEEDS, VARIANTS = KINDS[:1], KINDS[1:]


@pytest.fixture
def crates(home):
    return add_benchmark(home)


def test_the_report_accounts_for_every_response(crates, tmp_path):
    rows = [question.row() for question in questions(2)][1:]  # The first seed is missing.
    rows += [rows[0], Question(99, "seed").row(), Question(1, "seed").row(False)]
    (report,) = gsmboard.ingest(write_jsonl(tmp_path / "m.jsonl", rows))
    assert (report.read, report.matched, report.duplicates, report.left_out) == (20, 18, 1, {"not in crates": 1})
    assert (report.items, report.pairs, report.unpaired_variants, report.samples) == (17, 8, 8, 1)
    assert "The further ones of 1 item count too" in report.text()
    assert report.metrics["seed_accuracy"] == 0.5


def test_the_same_records_are_one_run_and_another_name_is_another(crates, tmp_path, table):
    rows = [question.row(mostly(0.7)(question)) for question in questions(6)]
    (first,) = add_runs(write_jsonl(tmp_path / "a.jsonl", rows), model="m")
    random.Random(0).shuffle(rows)
    (again,) = add_runs(write_jsonl(tmp_path / "b.jsonl", rows + rows[:5]), model="m")
    (renamed,) = add_runs(tmp_path / "a.jsonl", model="n")
    assert (first.status, again.status, again.run_id) == ("added", "unchanged", first.run_id)
    assert {row["run_id"] for row in table()} == {first.run_id, renamed.run_id}


def test_the_benchmarks_gold_wins_and_differences_are_reported(crates, tmp_path):
    rows = [Question(0, "seed").row(gold="5", correct=False), Question(1, "seed").row(gold=13.0, correct=True)]
    (report,) = gsmboard.ingest(write_jsonl(tmp_path / "m.jsonl", rows))
    assert (report.metrics["accuracy"], report.gold_differences, report.overturned) == (1, 1, 1)


def test_the_choice_of_benchmark_is_most_pairs_then_most_rows_then_smallest(home, tmp_path):
    for name, seeds in (("large", 6), ("medium", 4), ("small", 2)):
        add_benchmark(home, seeds, name)
    chosen = [add_runs(write_run(tmp_path / "m.jsonl", seeds), dry_run=True)[0].benchmark for seeds in (1, 3, 5)]
    assert chosen == ["small", "medium", "large"]


def test_offline_a_file_with_its_own_gold_is_self_reported_until_its_benchmark_comes(home, tmp_path, table):
    file = write_run(tmp_path / "m.jsonl", right=mostly(0.7), own_gold=True)
    add_runs(file)
    (before,) = table()
    add_benchmark(home)
    assert add_runs(file)[0].status == "updated"
    (after,) = table()
    assert (before["source"], before["benchmark"], after["source"]) == ("self-reported", None, "regraded")
    assert all(before[name] == after[name] for name in ("run_id", "pairs", "asp", "pdr", "all_solved"))


def test_a_named_benchmark_that_cannot_be_had_is_an_error(cli, tmp_path, table):
    error = cli("ingest", write_run(tmp_path / "m.jsonl", own_gold=True), "--benchmark", "gsm-plus", status=1).stderr
    assert "Could not download gsm-plus" in error
    assert table() == []


def test_offline_wrapped_seeds_still_pair_with_their_variants(tmp_path):
    rows = [question.row(own_gold=True) for question in questions(3)]
    wrapped = (row | {"question": f"Solve this.\n{row['question']}\nAnswer:"} for row in rows)
    assert add_runs(write_jsonl(tmp_path / "m.jsonl", wrapped))[0].pairs == 24


def test_offline_a_file_without_gold_gets_the_command_that_it_needs(cli, tmp_path, home):
    error = cli("ingest", write_run(tmp_path / "m.jsonl"), status=1).stderr
    assert "gsmboard benchmark add test-00000-of-00001.jsonl --name gsm-plus" in error
    assert not home.exists()


def test_verdicts_without_responses_are_self_reported(crates, tmp_path):
    rows = [{"question": question.text, "correct": question.kind == "seed"} for question in questions(6)]
    (report,) = gsmboard.ingest(write_jsonl(tmp_path / "m.jsonl", rows))
    assert (report.source, report.benchmark, report.metrics["pdr"]) == ("self-reported", "crates", 1)


def test_the_example_file_needs_no_benchmark(tmp_path):
    (tmp_path / "example.jsonl").write_text(example_file())
    (report,) = gsmboard.ingest(tmp_path / "example.jsonl")
    assert (report.pairs, report.metrics["both_correct"], report.metrics["seed_only"]) == (8, 6, 2)


@pytest.mark.parametrize(
    ("data", "line", "cause"),
    [
        (b"", 1, "empty"),
        (b'{"question": "a?", "response": "1"}\n{"question": "b?", "resp', 2, "cut off"),
        (bytes(range(256)) * 8, 3, "binary"),
        (b'{"question": "How many?", "level": 3}\n', 1, "no response"),
    ],
)
def test_one_bad_file_is_named_and_nothing_is_stored(crates, cli, table, tmp_path, data, line, cause):
    (tmp_path / "bad.jsonl").write_bytes(data)
    error = cli("ingest", write_run(tmp_path / "good.jsonl"), tmp_path / "bad.jsonl", status=1).stderr
    assert f"bad.jsonl, line {line}: " in error
    assert cause in error
    assert table() == []


def test_the_benchmarks_own_solutions_are_not_a_model(crates, tmp_path):
    rows = [{"question": item.question, "response": item.solution} for item in crates.items if item.solution]
    with pytest.raises(gsmboard.InputError, match="own solutions"):
        gsmboard.ingest(write_jsonl(tmp_path / "m.jsonl", rows))


def test_a_dry_run_reports_figures_and_stores_nothing(crates, cli, home, tmp_path):
    before = sorted(home.rglob("*"))
    (report,) = json.loads(cli("ingest", write_run(tmp_path / "m.jsonl"), "--dry-run", "--json").stdout)
    assert (report["status"], report["asp"], report["pairs"]) == ("checked", 1, 48)
    assert sorted(home.rglob("*")) == before


class TestFilesGivenTogether:
    def names(self, *paths, **options):
        return sorted((report.model, report.pairs) for report in add_runs(paths, dry_run=True, **options))

    def test_files_that_complete_each_other_take_their_folders_name(self, crates, tmp_path):
        for model in ("tiny", "huge"):
            write_run(tmp_path / "all" / model / "seeds.jsonl", kinds=SEEDS)
            write_run(tmp_path / "all" / model / "variants.jsonl", kinds=VARIANTS)
        assert self.names(tmp_path / "all") == [("huge", 48), ("tiny", 48)]
        assert self.names(*(tmp_path / "all" / "tiny").iterdir()) == [("tiny", 48)]

    def test_files_with_the_same_questions_are_runs_of_their_own(self, crates, tmp_path):
        write_run(tmp_path / "all" / "a.jsonl")
        write_run(tmp_path / "all" / "b-1.5b.jsonl", right=mostly(0.5))
        assert self.names(tmp_path / "all") == [("a", 48), ("b-1.5b", 48)]
        with pytest.raises(gsmboard.NeedsChoiceError, match="samples of one run, or runs of their own"):
            self.names(tmp_path / "all", model="m")
        assert self.names(tmp_path / "all", model="m", field_map=FieldMap(folders="{sample}.jsonl")) == [("m", 48)]

    def test_files_of_one_name_are_told_apart_by_their_folders(self, crates, tmp_path):
        for model in ("a", "b"):
            write_run(tmp_path / "all" / model / "out.jsonl")
        assert self.names(tmp_path / "all") == [("a/out", 48), ("b/out", 48)]

    def test_a_file_gives_a_run_for_each_model_and_prompt(self, crates, tmp_path):
        named = [("a", "cot"), ("a", "pot"), ("b", "cot")]
        rows = (question.row(model=model, prompt=prompt) for model, prompt in named for question in questions(1))
        reports = add_runs(write_jsonl(tmp_path / "m.jsonl", rows))
        assert sorted((report.model, report.prompt) for report in reports) == named

    def test_a_file_without_a_name_joins_the_run_that_it_completes(self, crates, tmp_path):
        named = write_run(tmp_path / "v.jsonl", kinds=VARIANTS, model="m", prompt="cot")
        assert self.names(write_run(tmp_path / "s.jsonl", kinds=SEEDS), named) == [("m", 48)]

    @pytest.mark.parametrize("benchmark_is_here", [True, False])
    def test_another_wording_of_the_prompt_does_not_make_other_questions(self, home, tmp_path, benchmark_is_here):
        if benchmark_is_here:
            add_benchmark(home)
        rows = [question.row(own_gold=True) for question in questions(6)]
        write_jsonl(tmp_path / "all" / "a.jsonl", (row | {"model": "a"} for row in rows))
        write_jsonl(tmp_path / "all" / "b.jsonl", (row | {"question": f"Solve: {row['question']} Go."} for row in rows))
        assert self.names(tmp_path / "all") == [("a", 48), ("b", 48)]

    def test_asking_seeds_and_variants_differently_is_a_warning(self, crates, tmp_path):
        seeds = write_run(tmp_path / "s.jsonl", kinds=SEEDS, settings={"shots": 8})
        variants = write_run(tmp_path / "v.jsonl", kinds=VARIANTS, settings={"shots": 0})
        (report,) = gsmboard.ingest([seeds, variants])
        assert "shots 8 for seeds, 0 for variants" in report.warnings[0]


class TestCompletingARun:
    def test_the_completed_run_supersedes_the_old_one(self, crates, cli, table, tmp_path):
        first = cli("ingest", write_run(tmp_path / "m.jsonl", kinds=VARIANTS)).stdout
        (old,) = table()
        assert (old["pairs"], old["asp"], old["accuracy"]) == (0, None, 1)
        assert "Digit expansion: 100.00%" in first
        assert f"--into {old['run_id']}" in first
        missing = cli("benchmark", "questions", "crates", "--missing", "m").stdout.splitlines()
        assert [json.loads(line)["question"] for line in missing] == [seed.text for seed in questions(6, SEEDS)]

        cli("ingest", write_run(tmp_path / "some.jsonl", 2, kinds=SEEDS), "--into", old["run_id"])
        for _ in range(2):
            cli("ingest", write_run(tmp_path / "rest.jsonl", kinds=SEEDS), "--into", "m")
        assert [(row["model"], row["pairs"]) for row in table()] == [("m", 48)]
        assert "supersedes this one" in cli("ingest", tmp_path / "m.jsonl").stdout
        assert len(table()) == 1

    def test_another_models_responses_do_not_complete_it_unasked(self, crates, cli, table, tmp_path):
        cli("ingest", write_run(tmp_path / "m.jsonl", kinds=VARIANTS, model="m"))
        seeds = write_run(tmp_path / "s.jsonl", kinds=SEEDS, model="other")
        assert "--model" in cli("ingest", seeds, "--into", "m", status=1).stderr
        cli("ingest", seeds, "--into", "m", "--model", "m")
        assert [row["pairs"] for row in table()] == [48]
