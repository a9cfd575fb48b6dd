"""The API through a real server and a real socket."""

import gzip
import json
import socket
import threading
import time

import httpx
import pytest
import uvicorn
from starlette.applications import Starlette

from gsmboard.resources import RESULTS
from gsmboard.server import api
from tests.made_up import KINDS, add_benchmark, add_runs, mostly, write_run
from tests.ui.uploads import among_other_tasks, two_columns

OWNER = {"Authorization": "Bearer the-owners-token"}


@pytest.fixture
def serve(home, monkeypatch):
    add_benchmark(home)
    servers = []

    def start(listening_on="0.0.0.0", **environment):
        for name, value in environment.items():
            monkeypatch.setenv(f"GSMBOARD_{name.upper()}", value)
        listener = socket.create_server(("127.0.0.1", 0))
        server = uvicorn.Server(uvicorn.Config(Starlette(routes=api.routes(lambda: listening_on)), log_level="error"))
        servers.append(server)
        threading.Thread(target=server.run, args=([listener],), daemon=True).start()
        while not server.started:
            time.sleep(0.01)
        return httpx.Client(base_url=f"http://127.0.0.1:{listener.getsockname()[1]}/api/v1", timeout=60)

    yield start
    for server in servers:
        server.should_exit = True


@pytest.fixture
def run(tmp_path):
    return write_run(tmp_path / "m.jsonl", right=mostly(0.7)).read_bytes()


def test_get_returns_the_command_lines_json(serve, cli, table, tmp_path, run):
    client = serve()
    add_runs(tmp_path / "m.jsonl")
    assert client.get("/leaderboard").json() == json.loads(cli("table", "--format", "json").stdout)
    assert client.get("/runs").json() == table()
    assert client.get(f"/runs/{table()[0]['run_id']}").json() == table()[0]
    query = "benchmark=crates&by=perturbation&grader=paper&without_critical_thinking=true"
    options = ("--benchmark", "crates", "--by", "perturbation", "--grader", "paper", "--without-critical-thinking")
    assert client.get(f"/leaderboard?{query}").json() == table(*options)


def test_errors_are_json_with_the_right_status(serve):
    client = serve(owner_token="the-owners-token")
    answers = {
        ("GET", "/runs/nope"): 404,
        ("GET", "/nope"): 404,
        ("DELETE", "/runs"): 405,
        ("GET", "/leaderboard?grader=nope"): 400,
        ("GET", "/leaderboard?gradr=paper"): 400,
        ("GET", "/leaderboard?benchmark=nope"): 400,
        ("POST", "/runs"): 401,
    }
    for request, status in answers.items():
        response = client.request(*request)
        assert (response.status_code, bool(response.json()["error"])) == (status, True)
    bad = client.post("/runs?filename=m.jsonl", content=b'{"question": "a", "response": "b"}\n{"q', headers=OWNER)
    assert (bad.status_code, bad.json()["file"], bad.json()["line"]) == (400, "m.jsonl", 2)


def test_post_takes_a_body_or_files_with_the_token(serve, table, tmp_path, run):
    client = serve(owner_token="the-owners-token", submissions_per_hour="2")
    assert client.post("/runs", content=run, headers={"Authorization": "Bearer guess"}).status_code == 401
    assert client.post("/runs?dry_run", content=run, headers=OWNER).json()[0]["status"] == "checked"
    assert table() == []
    answers = [client.post("/runs?model=m", content=body, headers=OWNER) for body in (run, gzip.compress(run))]
    assert [answer.status_code for answer in answers] == [201, 200]
    parts = {"seeds.jsonl": KINDS[:1], "variants.jsonl": KINDS[1:]}
    files = [("file", (name, write_run(tmp_path / name, kinds=kinds).read_bytes())) for name, kinds in parts.items()]
    (report,) = client.post("/runs", files=files, data={"model": "n"}, headers=OWNER).json()
    assert (report["model"], report["pairs"], report["submitter"]) == ("n", 48, "the board's owner")
    assert client.post("/runs?model=third", content=run, headers=OWNER).status_code == 429
    assert len(table()) == 2


def test_publishing_is_off_until_it_is_configured(serve, run):
    assert serve().post("/runs", content=run, headers={"Authorization": "Bearer any"}).status_code == 403


def test_locally_it_needs_nothing_but_no_other_site_may_post(serve, run):
    client = serve("127.0.0.1")
    assert client.post("/runs", content=run, headers={"Origin": "https://other.example"}).status_code == 403
    assert client.post("/runs", content=run).status_code == 201


def test_the_size_limit_holds_while_reading_and_when_unpacking(serve, run):
    client = serve(owner_token="the-owners-token", max_upload_mb="1")
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=30) as connection:
        head = f"POST /api/v1/runs HTTP/1.1\r\nHost: x\r\nAuthorization: {OWNER['Authorization']}\r\n"
        # Just over the limit, with no length and no end: the answer cannot wait for the rest.
        connection.sendall(f"{head}Transfer-Encoding: chunked\r\n\r\n100001\r\n".encode() + b"x" * 0x100001 + b"\r\n")
        assert connection.recv(12) == b"HTTP/1.1 413"
    packed = client.post("/runs", content=gzip.compress(run * 600), headers=OWNER)
    assert (packed.status_code, "limit" in packed.json()["error"]) == (413, True)


@pytest.mark.parametrize("declares_length", [True, False])
def test_a_body_over_the_limit_is_refused_in_json(serve, declares_length):
    client, body = serve(owner_token="the-owners-token", max_upload_mb="1"), b"x" * (2**20 + 1)
    refused = client.post("/runs", content=body if declares_length else iter([body]), headers=OWNER)
    assert refused.status_code == 413
    assert "limit of 1 MB" in refused.json()["error"]


def test_a_form_field_is_obeyed_or_refused_and_never_dropped(serve, table, run):
    client, files = serve(owner_token="the-owners-token"), {"file": ("m.jsonl", run)}
    checked = client.post("/runs", files=files, data={"dry-run": "1"}, headers=OWNER)
    misspelt = client.post("/runs", files=files, data={"dryrun": "1"}, headers=OWNER)
    assert (checked.json()[0]["status"], misspelt.status_code, table()) == ("checked", 400, [])
    assert "no parameter 'dryrun'" in misspelt.json()["error"]


def test_a_shipped_run_is_refused_as_the_run_to_complete(serve, home, with_shipped):
    client = serve(owner_token="the-owners-token")
    shipped = client.get("/leaderboard?benchmark=stories-50").json()[0]["run_id"]
    rest = json.dumps({"question": "What is 2+2?", "response": "4"})
    refusal = client.post(f"/runs?into={shipped}", files={"file": ("m.jsonl", rest)}, headers=OWNER)
    assert (refusal.status_code, "ships with the board" in refusal.text) == (400, True)
    assert str(RESULTS) not in refusal.text and str(home) not in refusal.text


@pytest.mark.parametrize("upload", [two_columns(), among_other_tasks()], ids=["columns", "rows"])
def test_a_question_stores_nothing_and_each_choices_parameters_give_its_figures(serve, table, upload):
    client = serve("127.0.0.1")
    asked = client.post("/runs", content=upload)
    question = asked.json()
    assert (asked.status_code, "needs a choice" in question["error"], table()) == (422, True, [])
    assert question["unexplained"] and "question" in question["paths"] and len(question["choices"]) > 1

    def figures(reports):
        return [(report["run_id"], report["accuracy"], report["asp"]) for report in reports]

    for choice in question["choices"]:
        parameters = choice["parameters"] | {"dry_run": "true"}
        in_address = client.post("/runs", params=parameters, content=upload)
        in_form = client.post("/runs", data=parameters, files={"file": ("upload", upload)})
        assert figures(in_address.json()) == figures(in_form.json()) == figures(choice["runs"])
    assert client.post("/runs", params=choice["parameters"], content=upload).status_code == 201
    assert sorted(figures(table())) == sorted(figures(choice["runs"]))


def test_repeated_parameters_add_up_between_the_address_and_the_form(serve):
    in_address = "where=task=solving&column=question=question&dry_run"
    in_form = {"where": "form=seed", "column": "response=response", "rows": "", "seed-where": ""}
    answer = serve("127.0.0.1").post(f"/runs?{in_address}", data=in_form, files={"file": among_other_tasks()})
    assert [(report["matched"], report["accuracy"]) for report in answer.json()] == [(12, 1)]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("column=response", "ROLE=PATH"),
        ("column=reply=response", "ROLE is one of"),
        ("column=response=output&column=response=second_try", "two paths"),
        ("column=response=nowhere", "no column nowhere"),
        ("where=task", "FIELD=VALUE"),
        ("seed_where=a=1&seed_where=a=2", "Only one value"),
        ("rows=nowhere", "no rows at nowhere"),
    ],
)
def test_a_bad_map_is_refused(serve, table, query, message):
    answer = serve("127.0.0.1").post(f"/runs?{query}", content=two_columns())
    assert (answer.status_code, message in answer.json()["error"], table()) == (400, True, [])


def test_a_named_benchmark_that_cannot_be_had_stores_no_self_reported_run(serve, table, tmp_path):
    with_golds = write_run(tmp_path / "m.jsonl", own_gold=True).read_bytes()
    answer = serve("127.0.0.1").post("/runs?benchmark=gsm-plus", content=with_golds)
    assert (answer.status_code, "download gsm-plus" in answer.json()["error"], table()) == (503, True, [])
