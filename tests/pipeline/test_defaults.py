"""The scripted runs of ../shared/data/defaults, each with the figures that it must give under default settings."""

import json

import pytest
from pytest import approx

from tests.made_up import add_runs


@pytest.fixture(autouse=True)
def in_their_folder(shared_data, monkeypatch, cli):
    monkeypatch.chdir(shared_data / "defaults")
    cli("benchmark", "add", "fresh.jsonl.gz", "--name", "fresh")


@pytest.fixture
def ingest(cli):
    def run(*names, into=None):
        files = (f"{name}.jsonl.gz" for name in names)
        return json.loads(cli("ingest", *files, *(["--into", into] if into else []), "--json").stdout)

    return run


def add(*names, into=None):
    add_runs([f"{name}.jsonl.gz" for name in names], into=into)


def words(result):
    return " ".join(result.stdout.split())


def test_failed_requests_pass_no_gate_and_claim_nothing(cli, table):
    add("err", "honest")
    (row,) = (row for row in table() if row["model"] == "errors")
    assert (row["asp"], row["asp_max"]) == approx((0.3969, 0.85), abs=1e-4)
    assert (row["rank_best"], row["rank_worst"]) == (1, 2)
    cli("check", "errors", "--min-asp", "80%", status=3)
    cli("check", "errors", "--against", "honest", status=3)
    said = words(cli("report", "errors")) + words(cli("compare", "errors", "honest"))
    assert not any(claim in said for claim in ("gains", "No change", "ahead", "better", "beyond chance"))


def test_the_remedy_clears_them(ingest):
    add("err")
    (report,) = ingest("rest", into="errors")
    assert (report["asp"], report["unknown"], report["warnings"]) == (approx(0.3969, abs=1e-4), 0, [])


def test_an_export_keeps_them(cli, tmp_path, monkeypatch):
    add("err")
    cli("export", "errors", "--out", tmp_path / "back.jsonl")
    monkeypatch.setenv("GSMBOARD_HOME", str(tmp_path / "other"))
    (report,) = json.loads(cli("ingest", tmp_path / "back.jsonl", "--json").stdout)
    assert (sum(report["unknown_verdicts"].values()), report["asp_max"]) == (163, approx(0.85))


@pytest.mark.parametrize(("name", "least"), [("error-text", 0.90625), ("content-filter", 0.90625), ("numpy", 0.875)])
def test_error_messages_filters_and_the_sandbox_do_not_fail_the_model(ingest, cli, name, least):
    (report,) = ingest(name)
    assert (report["asp"], report["asp_max"]) == (least, 1)
    said = words(cli("report", report["run_id"])) + words(cli("check", report["run_id"], "--min-asp", "95%", status=3))
    assert "beyond chance" not in said


@pytest.mark.parametrize("into", [None, "variants"])
def test_an_older_runs_seeds_give_way_to_the_runs_own(ingest, cli, table, into):
    cli("benchmark", "add", "seedsb.jsonl.gz", "--name", "seeds")
    add("old-seeds-nosettings")
    (variants,) = ingest("new-variants2")
    assert variants["pdr"] is None
    cli("check", "m2", "--max-pdr", "5%", "--benchmark", "fresh", status=1)
    add("new-seeds2", into=into and variants["run_id"])
    (row,) = table("--benchmark", "fresh")
    assert (row["pdr"], row["asp"]) == approx((0.1763, 0.7844), abs=1e-4)


@pytest.mark.parametrize("order", [("hot-seeds", "cool-variants"), ("cool-variants", "hot-seeds")])
def test_seeds_of_other_settings_are_not_borrowed(cli, table, order):
    cli("benchmark", "add", "seedsb.jsonl.gz", "--name", "seeds")
    for name in order:
        add(name)
    assert [(row["pairs"], row["rank_best"]) for row in table("--benchmark", "fresh")] == [(0, None)]
    cli("check", "m2", "--max-pdr", "5%", "--benchmark", "fresh", status=1)


def test_german_thousands_and_decimal_commas(cli):
    cli("benchmark", "add", "de.csv", "--name", "de")
    assert json.loads(cli("ingest", "de-pred.jsonl", "--json").stdout)[0]["accuracy"] == 1
    assert "30 items, 20 pairs" in cli("benchmark", "add", "decimal-comma.csv", "--name", "dc").stdout


def test_cut_offs_are_named_and_can_be_asked_again(ingest, cli):
    assert ingest("cut9")[0]["asp"] == 0.89375
    assert "adding operation (PDR 85.0%; all of that drop is responses cut off" in words(cli("report", "cut9"))
    assert ingest("cut9-again", into="cut9")[0]["asp"] == 1


def test_cut_offs_at_a_files_end_were_asked(ingest, cli):
    assert ingest("empty-tail")[0]["asp"] == 0.875
    cli("check", "empty-tail", "--min-asp", "95%", status=3)


def test_blanks_that_were_asked_again_get_no_half_mark(ingest):
    assert ingest("retry")[0]["asp"] == 1


def test_a_name_in_two_unicode_forms_is_one_model(cli):
    reports = json.loads(cli("ingest", "nfd-model.jsonl", "--json").stdout)
    assert [(report["matched"], report["pairs"]) for report in reports] == [(27, 24)]
