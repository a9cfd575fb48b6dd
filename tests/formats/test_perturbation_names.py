import json

import pytest

from gsmboard.formats.perturbation_names import PERTURBATIONS, canonical
from tests.made_up import Question, add_runs, questions, write_benchmark, write_jsonl, write_run

ABBREVIATIONS = (
    "Num. Sub.",
    "Digit Exp.",
    "IDF Conv.",
    "Add. Op.",
    "Rev. Op.",
    "Prob. Underst.",
    "Dist. Ins.",
    "Crit. Thinking",
)


@pytest.mark.parametrize("separator", ["_", " ", "-", ""])
def test_case_and_separators_do_not_matter(separator):
    assert tuple(canonical(name.replace("_", separator).title()) for name in PERTURBATIONS) == PERTURBATIONS


def test_abbreviations():
    assert tuple(map(canonical, ABBREVIATIONS)) == PERTURBATIONS


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("distraction insertion", "distractor_insertion"),
        ("numerical variation: digit expansion", "digit_expansion"),
        ("GSM8K", "seed"),
        ("Original", "seed"),
        ("numerical variation", "numerical_variation"),
        ("Swapped Names", "swapped_names"),
    ],
)
def test_other_spellings_and_names_of_a_files_own(spelling, name):
    assert canonical(spelling) == name


@pytest.mark.parametrize(
    ("label", "name"), [("base", "base"), ("Clean", "clean"), ("seed", "seed_variant"), ("all", "all")]
)
def test_a_benchmarks_perturbation_may_have_any_name(cli, table, tmp_path, label, name):
    file = write_benchmark(tmp_path / "benchmark.jsonl", 2)
    file.write_text(file.read_text().replace("digit expansion", label))
    assert "18 items, 16 pairs" in cli("benchmark", "add", file, "--name", "own").stdout
    cli("ingest", write_run(tmp_path / "m.jsonl", 2, lambda question: question.kind != "digit_expansion"))
    assert [(row["perturbation"], row["pairs"]) for row in table("--by", "perturbation") if row["pdr"]] == [(name, 2)]
    compared = json.loads(cli("compare", "m", "m", "--format", "json").stdout)
    assert (compared["pairs"], len(compared["by_perturbation"])) == (16, 8)


@pytest.mark.parametrize("kind", ["seed", "digit_expansion"])
def test_in_a_results_file_base_is_a_seed_or_a_variant_by_its_text(table, tmp_path, kind):
    rows = [q.row(own_gold=True, seed_question=Question(q.seed, "seed").text) for q in questions(2)]
    renamed = (row | {"perturbation": "base"} if row["perturbation"] == kind else row for row in rows)
    assert add_runs(write_jsonl(tmp_path / "m.jsonl", renamed))[0].pairs == 16
    assert ("base" in {row["perturbation"] for row in table("--by", "perturbation")}) == (kind != "seed")
