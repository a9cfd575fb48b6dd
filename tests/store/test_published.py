import json

import pytest

from gsmboard import Board, Scope
from gsmboard.resources import RESULTS
from gsmboard.terms import METRICS
from tests.made_up import add_benchmark, add_runs, write_run


def published(cli, *arguments):
    return json.loads(cli("table", "--format", "json", *arguments).stdout)


def test_an_empty_store_shows_the_26_published_models(cli, home):
    result = cli("table", "--format", "json", "--benchmark", "gsm-plus")
    rows = {row["model"]: row for row in json.loads(result.stdout)}
    assert (len(rows), next(iter(rows)), result.stderr) == (26, "GPT-4", "")
    assert rows["GPT-4"]["pdr"] == 0.0823
    assert [rows["GPT-4"][name] for name in ("both_correct", "seed_only", "pairs")] == [8604, 1236, 10552]
    assert [round(100 * rows[name]["asp"], 2) for name in ("GPT-3.5-Turbo", "Abel-70B")] == [51.36, 55.31]
    assert {(row["source"], row["date"], row["rank_best"]) for row in rows.values()} == {("published", "2024-02", None)}
    assert all(row[f"{name}_low"] < row[name] < row[f"{name}_high"] for row in rows.values() for name in METRICS)
    assert not home.exists()


def test_flaws_are_shown_and_not_repaired(cli):
    row = next(row for row in published(cli) if row["model"] == "CodeLlama-34B")
    assert row["pdr"] == 0.5372
    assert "52.52" in row["flaws"]
    assert "52.52" in cli("table", "--benchmark", "gsm-plus-v0").stdout


def test_human_is_a_reference_below_every_run(cli, home, tmp_path):
    add_benchmark(home, name="gsm-plus-mini")
    add_runs(write_run(tmp_path / "perfect-in-part.jsonl", 2))
    rows = Board().table(Scope(benchmark="gsm-plus-any"), reference=True)
    assert list(rows["model"].iloc[[0, -2, -1]]) == ["GPT-4", "perfect-in-part", "Human"]
    assert list(rows["block"].iloc[[0, -2, -1]]) == ["full", "partial", "reference"]


def test_a_scope_that_the_figures_cannot_follow_gives_null_and_a_reason(cli):
    gpt4 = next(row for row in published(cli, "--without-critical-thinking") if row["model"] == "GPT-4")
    assert gpt4["variant_accuracy"] == pytest.approx((89.84 + 90.45 + 89.01 + 93.86 + 79.53 + 90.75 + 83.7) / 700)
    assert (gpt4["asp"], gpt4["both_correct"], gpt4["pairs"]) == (None, None, 7 * 1319)
    assert gpt4["reason"]
    for scope in (Scope(decoding="majority"), Scope(excluded_items=("abc",))):
        rows = Board().table(scope)
        assert len(rows) == 26 + 20 + 7
        assert rows[["asp", "pdr", "seed_accuracy"]].isna().all().all()
        assert rows["reason"].notna().all()


def test_by_perturbation_pdr_is_against_the_seeds(cli):
    rows = [row for row in published(cli, "--by", "perturbation") if row["model"] == "GPT-4"]
    assert len(rows) == 8
    assert (rows[-1]["perturbation"], rows[-1]["pdr"]) == ("critical_thinking", pytest.approx(1 - 67.48 / 93.25))


def test_published_rows_stand_beside_the_full_benchmark_only(cli):
    assert [len(published(cli, "--benchmark", name)) for name in ("gsm-plus", "gsm-plus-mini", "gsm8k")] == [26, 0, 0]


@pytest.mark.parametrize("name", ["gsm-plus-models", "gsm-plus-prompts", "gsm-symbolic-2024", "gsm-symbolic-2026"])
def test_the_shipped_figures_are_the_papers(shared_data, name):
    (shipped,) = (RESULTS / "published").glob(f"{name}*.csv")
    assert shipped.read_text().splitlines() == (shared_data / "published" / f"{name}.csv").read_text().splitlines()
