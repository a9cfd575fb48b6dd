"""Every way out of a store that has a marker in every private place."""

import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from gsmboard.pipeline.shipped import open_catalog
from gsmboard.server import api
from tests.private import HOLDOUT, OPEN_RUN_OPTIONS, files_under, markers_in, plant, sent_to
from tests.ui.drawn import Page
from tests.ui.uploads import as_bytes

FORMATS = ("text", "json", "csv", "markdown", "latex")


@pytest.fixture
def home(home, monkeypatch):
    monkeypatch.setenv("GSMBOARD_HOME", str(home := home.with_name("zqxstore")))
    return home


@pytest.mark.parametrize("named", [(), ("--benchmark", "holdout")], ids=["unnamed", "named"])
def test_only_a_named_benchmarks_text_leaves(named, cli, hub, connected, home, tmp_path, monkeypatch):
    tuned, held, own = plant(cli, tmp_path)
    stored = markers_in(*files_under(home))
    assert stored > HOLDOUT | {"zqxpath", "zqxfile", "zqxcolumn", "zqxwrapper", "zqxleftout", "zqxsetting", "zqxkey"}
    allowed, status = (HOLDOUT, 0) if named else (set(), 1)
    shown = allowed - {"zqxsolution"}  # Only the live board shows a solution.

    cli("site", "--out", tmp_path / "www", *named)
    assert markers_in(*files_under(tmp_path / "www")) == shown

    tables = [cli("table", "--format", form, *by).stdout for form in FORMATS for by in ([], ["--by", "perturbation"])]
    tables += [cli("report", run, "--no-responses").stdout for run in ("tuned-7b", "held", "own")]
    assert "asked differently" in tables[2]
    assert markers_in(*tables) == set()

    for space in (["ada/static", "--static"], ["ada/docker"]):
        cli("deploy", *space, "--include", "tuned-7b")
        cli("deploy", *space, "--include", "own", *named, status=1)
        assert markers_in(*sent_to(hub)) <= allowed
        cli("deploy", *space, "--include", "held", *named, status=status)
    assert markers_in(*sent_to(hub)) == allowed

    hub.repos.clear()
    hub.lfs.clear()
    hub.dataset("bo/results")
    cli("submit", tuned, "--to", "bo/results", *OPEN_RUN_OPTIONS)
    cli("submit", own, "--to", "bo/results", status=1)
    cli("submit", held, "--to", "bo/results", *named, status=status)
    assert markers_in(*sent_to(hub)) == shown

    (home / "records" / "0123456789abcdef.json").write_text("damaged")  # Its warning would name the store's folder.
    monkeypatch.setenv("GSMBOARD_URL", "http://board.example")
    monkeypatch.setenv("GSMBOARD_BENCHMARKS", "")
    # The command sets the server's variables, and this process then stands in for the one that it would become.
    monkeypatch.setattr("os.execv", lambda program, arguments: None)
    cli("serve", *named)
    assert markers_in(*all_that_a_visitor_gets(bool(named))) == allowed


def all_that_a_visitor_gets(is_named):
    received = []
    client = TestClient(Starlette(routes=api.routes(lambda: "127.0.0.1")))

    def visit(address):
        page = Page.at(f"./{address}")
        received.append(page.sent)
        return page

    ids = {run.name: run.id for run in open_catalog().runs()}
    visit("").sees("tuned-7b", "the store/records")
    for name, run_id in ids.items():
        has_text = name == "tuned-7b" or (name == "held" and is_named)
        visit(f"questions?run={run_id}").sees("Responses of" if has_text else "keeps the questions")
        received.append(visit(f"report?run={run_id}").sees(f"{name} ").download("This report as HTML"))
        runs = visit(f"runs?run={run_id}").sees("Origin")
        if has_text:
            received += [runs.download(label) for label in ("Parquet", "Items as CSV", "Results JSONL")]
        received.append(client.get(f"/api/v1/runs/{run_id}").raise_for_status().text)
    lists = (f"questions?benchmark=holdout&list={name}" for name in ("flagged_items", "suspect_items"))
    others = ("perturbations", "pairs", "prompts", "sampling", "skills", "trends", "?benchmark=holdout")
    for address in (*lists, *others, f"compare?first={ids['held']}&second={ids['held']}"):
        visit(address)
    for path in ("runs", "leaderboard?by=perturbation"):
        received.append(client.get(f"/api/v1/{path}").raise_for_status().text)

    # Rows that have only their number would take their questions from the benchmark.
    submit = visit("submit")
    received.append(submit.upload(as_bytes({"index": at, "response": "#### 1"} for at in range(36))).sent)
    received.append(submit.set("Benchmark", "holdout").sent)
    if not is_named:
        submit.sees("Only an owner can upload to it")
    received.append(submit.download("Questions to fill in"))
    return received
