from types import SimpleNamespace

import pytest

from gsmboard.errors import GsmboardError
from gsmboard.formats import FieldMap, Upload
from gsmboard.pipeline.asking import NeedsChoiceError
from gsmboard.pipeline.read import Options
from gsmboard.server import access
from gsmboard.server.access import LOCAL, TOKEN_HOLDER, Identity, Policy
from gsmboard.server.previews import Previews, Request
from gsmboard.server.service import Service
from tests.made_up import KINDS, add_benchmark, mostly, questions, write_jsonl, write_run
from tests.ui.uploads import two_columns

ADA, BO = Identity("user 1", "ada"), Identity("user 2", "bo")


@pytest.mark.parametrize(
    ("policy", "address", "client", "headers", "local"),
    [
        (Policy(), "127.0.0.1", "127.0.0.1", {"host": "localhost:8501", "origin": "http://localhost:8501"}, True),
        (Policy(owner_token="t"), "::1", "::1", {"host": "[::1]:8501"}, True),
        (Policy(), "0.0.0.0", "127.0.0.1", {}, False),
        (Policy(), None, "127.0.0.1", {}, False),
        (Policy(), "127.0.0.1", "192.0.2.1", {}, False),
        (Policy(on_space=True), "127.0.0.1", "127.0.0.1", {}, False),
        (Policy(), "127.0.0.1", "127.0.0.1", {"x-forwarded-for": "192.0.2.1"}, False),
        (Policy(), "127.0.0.1", "127.0.0.1", {"host": "board.example"}, False),
        (Policy(), "127.0.0.1", "127.0.0.1", {"host": "localhost:8501", "origin": "https://other.example"}, False),
    ],
)
def test_only_the_machines_own_user_is_local(policy, address, client, headers, local):
    assert policy.is_local(address, client, headers) == local


def test_an_owner_is_known_by_account_name_or_token():
    policy = Policy(owners=frozenset({"ada"}), oauth={"set": "up"}, owner_token="s3cret")
    claims = {"is_logged_in": True, "sub": "9", "name": "ada"}
    assert [policy.by_claims(claims | more).owner for more in ({}, {"preferred_username": "Ada"})] == [False, True]
    assert [policy.by_token(token) for token in ("s3cret", "", "é")] == [TOKEN_HOLDER, None, None]
    assert Policy().by_token("") is None
    assert "s3cret" not in repr(policy)


@pytest.fixture
def service(home, monkeypatch):
    monkeypatch.setenv("GSMBOARD_SUBMISSIONS_PER_HOUR", "4")
    monkeypatch.setenv("GSMBOARD_BENCHMARKS", "crates")
    add_benchmark(home)
    return Service(home)


@pytest.fixture
def publish(service, tmp_path):
    def send(who, model="m", into=None, **run):
        upload = Upload("run.jsonl", write_run(tmp_path / "run.jsonl", **run).read_bytes())
        prepared = service.prepare([upload], Options(model), into, who.id)
        service.publish(prepared, who)
        return service.catalog.every_run()[prepared[0].report.run_id]

    return send


def test_a_run_is_its_submitters(service, publish):
    run = publish(ADA, kinds=KINDS[1:])
    assert publish(BO, kinds=KINDS[1:]).record == run.record
    for change in ({"removed": True}, {"label": "mine"}):
        with pytest.raises(access.ForbiddenError):
            service.edit(run, BO, **change)
    with pytest.raises(access.ForbiddenError):
        publish(BO, into=run, kinds=KINDS[:1])
    assert [(found.id, found.record.submitter) for found in service.catalog.runs()] == [(run.id, "ada")]
    assert publish(ADA, into=run, kinds=KINDS[:1]).record.supersedes == [run.id]


def test_only_an_owner_verifies_or_undoes_an_owners_removal(service, publish):
    run = publish(ADA)
    with pytest.raises(access.ForbiddenError):
        service.edit(run, ADA, verified=True)
    service.edit(run, TOKEN_HOLDER, verified=True)
    service.edit(run, ADA, label="renamed")
    assert not service.catalog.find(run.id).record.verified
    service.edit(run, ADA, removed=True)
    service.edit(run, ADA, removed=False)
    service.edit(run, TOKEN_HOLDER, removed=True)
    for attempt in (lambda: service.edit(run, ADA, removed=False), lambda: publish(ADA), lambda: publish(BO)):
        with pytest.raises(access.ForbiddenError):
            attempt()
    assert service.catalog.runs() == []


def test_a_file_cannot_pass_as_a_published_or_verified_row(service, publish):
    publish(ADA, "GPT-4", source="published", verified=True, submitter="the authors")
    rows = service.board.table().query("model == 'GPT-4'")
    assert rows[["source", "verified", "pairs"]].to_numpy().tolist() == [
        ["published", False, 10552],
        ["regraded", False, 48],
    ]


def test_submissions_an_hour_are_limited_for_each_stranger(publish, monkeypatch):
    for number in range(4):
        publish(ADA, f"m{number}")
    with pytest.raises(access.TooOftenError):
        publish(ADA, "one more")
    publish(BO, "another")
    for number in range(5):
        publish(LOCAL, f"local{number}")
    later = access.time.monotonic() + 3601
    monkeypatch.setattr(access.time, "monotonic", lambda: later)
    publish(ADA, "one more")


def test_previews_are_few_expire_and_move_only_with_their_ticket(service, tmp_path, monkeypatch):
    upload = Upload("m.jsonl", write_run(tmp_path / "m.jsonl", right=mostly(0.5)).read_bytes())
    prepared = service.prepare([upload], Options(), None, "visitor")
    monkeypatch.setattr("gsmboard.server.previews.MOST_PREVIEWS", 2)
    previews = Previews(service.board)
    first, second, _ = (previews.put(visitor, [upload], Request(), prepared) for visitor in "abc")
    assert [previews.latest(visitor) is not None for visitor in "abc"] == [False, True, True]
    assert (first.folder.exists(), second.uploads(), previews.get("c", second.id)) == (False, [upload], None)
    with pytest.raises(GsmboardError, match="expired"):
        first.prepared()

    for ticket, visitor in (("", "x"), (second.ticket, "y"), (second.ticket, "z")):
        previews.take_over(ticket, visitor)
    assert [previews.latest(visitor) is not None for visitor in "bxyz"] == [False, False, True, False]
    monkeypatch.setattr("gsmboard.server.previews.LIFETIME_SECONDS", -1)
    brief = Previews(service.board)
    brief.put("a", [upload], Request(), prepared)
    assert brief.latest("a") is None
    assert service.catalog.runs() == []


def test_a_completed_run_stays_its_submitters_and_is_removed_whole(service, publish):
    half = publish(ADA, kinds=KINDS[1:])
    whole = publish(TOKEN_HOLDER, into=half, kinds=KINDS[:1])
    assert (whole.record.submitter, whole.record.submitter_id) == (ADA.name, ADA.id)
    service.edit(whole, ADA, removed=True)
    assert (service.catalog.runs(), [run.id for run in service.removed_runs(ADA)]) == ([], [whole.id])
    service.edit(whole, ADA, removed=False)
    assert [run.id for run in service.catalog.runs()] == [whole.id]


def test_the_runs_of_one_upload_are_published_in_one_commit_or_not_at_all(hub, connected, home, tmp_path, monkeypatch):
    dataset = hub.dataset("ada/results")
    monkeypatch.setenv("GSMBOARD_DATASET", "ada/results")
    monkeypatch.setenv("GSMBOARD_BENCHMARKS", "crates")
    add_benchmark(home)
    service = Service(home)
    rows = (q.row(mostly(share)(q), model=model) for model, share in (("a", 0.3), ("b", 0.6)) for q in questions(6))
    upload = Upload("two.jsonl", write_jsonl(tmp_path / "two.jsonl", rows).read_bytes())
    prepared = service.prepare([upload], Options(), None, ADA.id)
    hub.faults += [("/commit/", 500)] * 4
    with pytest.raises(GsmboardError, match="HTTP 500"):
        service.publish(prepared, ADA)
    assert (dataset.commits, service.catalog.runs()) == ([], [])
    service.publish(prepared, ADA)
    assert (len(dataset.commits), len(service.catalog.runs())) == (1, 2)


def test_the_readings_that_are_tried_share_one_turn_and_one_deadline(service, monkeypatch):
    uploads, clock, gradings = [Upload("two.jsonl", two_columns())], SimpleNamespace(now=0), []
    monkeypatch.setattr("gsmboard.server.service.time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr("gsmboard.server.service._QUEUE_SECONDS", 0)

    def turn_others_away(done, total):
        gradings.append(done)
        with pytest.raises(access.TooOftenError, match="busy"):
            service.prepare(uploads, Options(), None, BO.id)

    with pytest.raises(NeedsChoiceError):
        service.prepare(uploads, Options(), None, ADA.id, turn_others_away)
    assert len(gradings) > 3

    def take_long(done, total):
        clock.now += 601

    # The first reading ends in time. The next is late, and must not pass for one that merely failed.
    with pytest.raises(access.TooLargeError, match="over 10 minutes"):
        service.prepare(uploads, Options(), None, ADA.id, take_long)
    assert clock.now == 601
    assert service.prepare(uploads, Options(field_map=FieldMap({"response": "second_try"})), None, BO.id)


@pytest.mark.parametrize(
    "field_map", [FieldMap({"response": "{a}{b}{c}{d}"}), FieldMap(rows="*_*_*_*"), FieldMap(folders="{a}.{b}.*.*")]
)
def test_a_visitors_path_has_few_captures_in_one_name(service, field_map):
    with pytest.raises(GsmboardError, match="3 captures at most"):
        service.prepare([Upload("two.jsonl", two_columns())], Options(field_map=field_map), None, ADA.id)


def test_only_an_owners_upload_is_graded_on_a_benchmark_that_is_not_shown(home, tmp_path):
    add_benchmark(home)
    service, upload = Service(home), Upload("m.jsonl", write_run(tmp_path / "m.jsonl", own_gold=True).read_bytes())
    graded = [service.prepare([upload], Options(), None, "a visitor", is_owner=each) for each in (False, True)]
    assert [run.report.benchmark for (run,) in graded] == [None, "crates"]
    with pytest.raises(access.ForbiddenError, match="Only an owner"):
        service.prepare([upload], Options(benchmark="crates"), None, "a visitor")
    with pytest.raises(GsmboardError, match="no benchmark named"):
        service.questions("crates", is_local=False)


@pytest.mark.parametrize(
    ("is_private", "space", "is_shown"), [(False, "", True), (True, "ada/board", True), (True, "", False)]
)
def test_a_server_shows_its_datasets_text_if_that_is_public_or_it_is_a_space(
    home, hub, connected, cli, tmp_path, monkeypatch, is_private, space, is_shown
):
    add_benchmark(home)
    cli("ingest", write_run(tmp_path / "m.jsonl"))
    cli("ingest", write_run(tmp_path / "own.jsonl", range(7, 9), own_gold=True))
    cli("deploy", "ada/board", "--benchmark", "crates", "--benchmark", "self-reported", "--include", "m", "own")
    hub.repos["dataset", "ada/board-results"].private = is_private
    monkeypatch.setenv("GSMBOARD_DATASET", "ada/board-results")
    monkeypatch.setenv("SPACE_ID", space)
    (service := Service(home)).sync()
    assert [run.has_text for run in service.public_board.runs()] == [is_shown] * 2
