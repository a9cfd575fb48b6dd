import socket

import pytest
from filelock import FileLock

from gsmboard.pipeline.shipped import open_catalog
from tests.fetching.authors_files import lines
from tests.fetching.github_stand_in import blob
from tests.made_up import add_benchmark, mostly, questions

FIRST, SECOND = "runs/first.jsonl", "runs/second.jsonl"


@pytest.fixture
def data(github, offer, home):
    """A collection of two models with their hashes, but without their sizes."""
    add_benchmark(home, 3)
    models = {}
    for name, path, share in (("Pear-7B", FIRST, 0.5), ("Pear-70B", SECOND, 0.9)):
        github.files[path] = lines(question.row(mostly(share)(question)) for question in questions(3))
        models[name] = {"files": [{"path": path, "blob": blob(github.files[path])}], "pairs": 24}
    about = {"study": "pears", "description": "Made up.", "credit": "nobody", "terms": "Free to use."}
    data = about | {"repository": "ada/pears", "commit": "ab" * 20, "benchmark": "crates", "models": models}
    offer("pears", data)
    return data


@pytest.fixture
def fetch(cli, data, monkeypatch):
    # Figures take most of a small run's time, and test_collections checks them.
    monkeypatch.setattr("gsmboard.ingestion.with_figures", lambda runs, board: [run.report for run in runs])
    monkeypatch.setattr("gsmboard.pipeline.report.Report.summary", lambda report: report.model)
    return lambda *arguments, status=0: cli("fetch", "pears", *arguments, status=status)


def on_the_board():
    return sorted(run.record.model for run in open_catalog().runs())


def downloads(home):
    return {path.name: path.stat().st_size for path in (home / "cache" / "fetched").rglob("*.jsonl*")}


def test_a_second_run_downloads_nothing(fetch, github, home):
    fetch("--model", "pear7b")
    assert (on_the_board(), downloads(home)) == (["Pear-7B"], {})
    assert "Already on the board: Pear-7B." in fetch().stdout
    assert [each.path for each in github.asked] == ["list", FIRST, "list", SECOND]
    github.asked.clear()
    assert fetch().stdout == "Already on the board: Pear-7B, Pear-70B.\n"
    assert github.asked == []


@pytest.mark.parametrize(("takes_ranges", "states_lengths"), [(True, True), (True, False), (False, True)])
def test_a_cut_download_goes_on(fetch, github, takes_ranges, states_lengths):
    github.takes_ranges, github.states_lengths = takes_ranges, states_lengths
    github.cuts[FIRST] = [1000]
    fetch("--model", "Pear-7B")
    assert (github.ranges(FIRST), on_the_board()) == ([None, "bytes=1000-"], ["Pear-7B"])


def test_the_next_command_goes_on_where_the_last_gave_up(fetch, github, home):
    github.cuts[FIRST] = [100] * 5
    assert "was cut off. Run the same command" in fetch("--model", "Pear-7B", status=1).stderr
    assert (downloads(home), on_the_board()) == ({"first.jsonl.part": 500}, [])
    fetch("--model", "Pear-7B")
    assert (github.ranges(FIRST)[-1], on_the_board()) == ("bytes=500-", ["Pear-7B"])


def test_an_interruption_while_grading_keeps_the_download(fetch, github, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("gsmboard.fetching.runs.commit", interrupt)
        assert "Run the same command to go on" in fetch("--model", "Pear-7B", status=130).stderr
    assert on_the_board() == []
    fetch("--model", "Pear-7B")
    assert (github.ranges(FIRST), on_the_board()) == ([None], ["Pear-7B"])


def test_a_whole_partial_file_with_other_bytes_is_downloaded_anew(fetch, github, home):
    partial = home / "cache" / "fetched" / "pears" / f"{FIRST}.part"
    partial.parent.mkdir(parents=True)
    partial.write_bytes(bytes(len(github.files[FIRST])))
    fetch("--model", "Pear-7B")
    assert (github.ranges(FIRST)[-1], on_the_board()) == (None, ["Pear-7B"])


def test_a_wrong_hash_is_not_kept_and_loses_no_other_model(fetch, github, home):
    github.files[FIRST] = github.files[FIRST].replace(b"#### 1", b"#### 2")  # The server lists this file's hash too.
    errors = fetch(status=1).stderr
    assert f"Pear-7B was not added. {FIRST} has the hash {blob(github.files[FIRST])}" in errors
    assert "Added 1 of 2 models: not Pear-7B." in errors
    assert (on_the_board(), downloads(home)) == (["Pear-70B"], {})


def test_a_file_without_a_hash_of_its_own_is_checked_against_the_commits_list(fetch, github, data, offer, home):
    data["models"]["Pear-7B"]["files"] = [{"path": FIRST}]
    offer("pears", data)
    github.sent_instead[FIRST] = github.files[SECOND] * 2
    assert f"and not {blob(github.files[FIRST])}" in fetch("--model", "Pear-7B", status=1).stderr
    github.statuses["list"] = 403
    assert "hashes could not be had, so nothing was downloaded" in fetch(status=1).stderr
    assert (on_the_board(), downloads(home), len(github.ranges(FIRST))) == ([], {}, 1)


def test_the_amount_is_said_before_the_download(fetch, github):
    github.files[FIRST] = bytes(2_500_000)
    github.statuses = {FIRST: 404, SECOND: 503}
    result = fetch(status=1)
    assert "Downloading 2.5 MB for 2 models." in result.stdout
    assert "status 404. It may no longer have ada/pears" in result.stderr
    assert "status 503. Try again later." in result.stderr
    github.statuses["list"] = 403
    assert "2 files of unknown size" in fetch(status=1).stdout


def test_no_network_gives_one_clear_error(fetch, monkeypatch, home):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # The port is ours, and nothing listens on it.
        monkeypatch.setenv("GSMBOARD_GITHUB_MIRROR", f"http://127.0.0.1:{closed.getsockname()[1]}")
        (error,) = fetch(status=1).stderr.splitlines()
    assert error.startswith("Error: There is no connection to the mirror in $GSMBOARD_GITHUB_MIRROR")
    assert (on_the_board(), downloads(home)) == ([], {})


def test_a_wrong_address_of_a_mirror_or_a_proxy_is_explained(fetch, monkeypatch):
    monkeypatch.setenv("GSMBOARD_GITHUB_MIRROR", "a mirror")
    assert "Set GSMBOARD_GITHUB_MIRROR to an address that starts with http" in fetch(status=1).stderr
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("all_proxy", "gopher://127.0.0.1")
    assert "The proxy cannot be used" in fetch(status=1).stderr


def test_no_secret_is_sent(fetch, github, monkeypatch, tmp_path):
    (tmp_path / ".netrc").write_text("machine 127.0.0.1 login ada password secret-of-ada\n")
    monkeypatch.setenv("NETRC", str(tmp_path / ".netrc"))
    for name in ("HF_TOKEN", "GITHUB_TOKEN", "GH_TOKEN"):
        monkeypatch.setenv(name, "secret-of-ada")
    github.statuses[FIRST] = 404
    fetch("--model", "Pear-7B", status=1)
    sent = {name for each in github.asked for name in each.headers}
    assert sent == {"Host", "Accept", "Accept-Encoding", "Connection", "User-Agent"}


def test_two_commands_do_not_write_one_file(fetch, github, home):
    with FileLock(home / "cache" / "fetched" / "pears" / ".lock"):
        assert "Another command is fetching pears" in fetch(status=1).stderr
    assert github.asked == []
