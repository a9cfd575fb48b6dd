"""Deploying a static Space, through the real huggingface_hub client and a loopback stand-in."""

import json
import re
import shutil

import pytest
from huggingface_hub import SpaceCard

from gsmboard.pipeline.grade_examples import add_examples
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.publishing import deploy_static
from gsmboard.resources import RESULTS
from gsmboard.store.catalog import Catalog
from tests.hub_stand_in import STARTER, Repo
from tests.made_up import Question, mostly, write_run

SPACE, DATASET = ("space", "ada/board"), ("dataset", "ada/board-results")


@pytest.fixture
def deploy(deploy):
    return lambda *arguments, **more: deploy("--static", *arguments, **more)


@pytest.fixture
def index(hub, small_site):
    return lambda: json.loads(hub.repos[SPACE].files["index.html"])


def test_the_real_site_goes_up_with_a_merged_submission_and_no_other_local_run(
    hub, deploy, command, runs, tmp_path, monkeypatch
):
    monkeypatch.setattr(Catalog, "studies", lambda self: [])  # Their reports would take most of the time.
    hub.has_paid_plan = False
    dataset = hub.dataset("ada/board-results")
    visiting = write_run(tmp_path / "visiting.jsonl", right=mostly(0.5))
    command("submit", visiting, "--to", "ada/board-results", "--benchmark", "crates")
    dataset.merge()
    planned = deploy("--dry-run", "--include", "a").stdout
    deploy("--include", "a", GSMBOARD_SPACE_TOKEN="hf_space", GSMBOARD_OWNER_TOKEN="plum-orchard")
    space = hub.repos[SPACE]
    assert [path for path, content in space.files.items() if f"  {path} ({len(content):,} byte" not in planned] == []
    header = SpaceCard(space.files["README.md"].decode()).data.to_dict()
    assert (space.sdk, header["sdk"], header["app_file"]) == ("static", "static", "index.html")
    assert (space.secrets, space.variables, "style.css" in space.files, bool(hub.lfs)) == ({}, {}, False, True)
    assert b"visiting" in space.files["index.html"] and runs[0].encode() in space.files["index.html"]
    everything = b"".join(space.files.values())
    assert b"--to ada/board-results" in everything and Question(0, "seed").text.encode() in everything
    assert [text for text in (*runs[1:], str(tmp_path), "hf_login", "hf_space") if text.encode() in everything] == []

    hub.requests.clear()
    assert "already up to date" in deploy(GSMBOARD_HOME=tmp_path / "another machine").stdout
    assert hub.writes() == []


def test_a_later_deploy_keeps_the_dataset_and_its_runs_and_drops_stale_files(hub, deploy, index, small_site, runs):
    small_site["data/old.js"] = "1"
    deploy("--dataset", "ada/kept", "--include", "a")
    small_site["data/new.js"] = small_site.pop("data/old.js")
    hub.repos[SPACE].files[".gitattributes"] = b"*.gz filter=lfs"
    hub.requests.clear()
    deploy("--include", "b")
    assert index() == {"runs": ["a", "b"], "responses": True, "to": "ada/kept"}
    assert sorted(hub.repos[SPACE].files) == [
        ".gitattributes",
        "README.md",
        "data/new.js",
        "gsmboard.json",
        "index.html",
    ]
    assert not any("/resolve/" in path and "/runs/" in path for _, path in hub.requests)


def test_a_run_leaves_the_site_however_it_was_removed(hub, deploy, command, index, runs, tmp_path):
    deploy("--include", *runs)
    command("remove", "a", GSMBOARD_DATASET="ada/board-results", GSMBOARD_HOME=tmp_path / "elsewhere")
    command("remove", "b")
    hub.repos[DATASET].commit("Erase c", {f"records/{runs[2]}.json": None, f"runs/{runs[2]}.parquet": None})
    assert f"gsmboard remove {runs[1]}" in deploy("--include", "a").stdout
    assert index()["runs"] == []


def test_no_score_is_taken_from_the_dataset(hub, deploy, index, runs, tmp_path):
    deploy("--include", "a")
    hub.requests.clear()
    deploy(GSMBOARD_HOME=tmp_path / "elsewhere")
    assert index()["runs"] == ["a"] and not any("/scores/" in path for _, path in hub.requests)


def test_the_site_has_the_shipped_examples_until_it_has_a_run_of_the_users(deploy, index, runs, with_shipped):
    add_examples(open_catalog(), ["GenBERT+ND-LM-RS"])
    deploy()
    assert {re.match(r"\w+", name)[0] for name in index()["runs"]} == {"SmolLM2", "tiny", "GenBERT"}
    assert len(index()["runs"]) == 14
    deploy("--include", "a")
    assert index()["runs"] == ["a"]


def test_the_site_has_the_studies_that_were_added_here(deploy, home, monkeypatch):
    shutil.copytree(RESULTS / "published", home / "published")
    for path in (home / "published").glob("gsm-plus*"):
        path.rename(path.with_name(path.name.replace("gsm-plus", "mine")))
    studies = []

    def write(board, run_ids, out, **options):
        studies.extend(board.studies())

    monkeypatch.setattr(deploy_static.site, "write", write)
    deploy()
    assert len(studies) == len(Catalog().studies()) == 4


def test_without_responses_a_new_dataset_is_private_and_the_choice_is_kept(hub, deploy, index, runs):
    assert "is private" in deploy("--no-responses", "--include", "a").stdout
    deploy("--include", "b")
    assert (hub.repos[SPACE].private, hub.repos[DATASET].private) == (False, True)
    assert index() == {"runs": ["a", "b"], "responses": False, "to": None}
    deploy("--responses")
    assert index()["responses"] and hub.repos[DATASET].private


def test_without_responses_no_text_goes_to_a_public_dataset_unawares(hub, deploy, index, runs):
    deploy("--include", "a")
    hub.requests.clear()
    assert "--public-dataset" in deploy("--no-responses", "--include", "b", status=1).stderr
    assert hub.writes() == []
    said = deploy("--no-responses").stdout
    assert "and is public" in said and "history still holds" in said
    deploy("--include", "b", status=1)
    deploy("--include", "b", "--public-dataset")
    assert index() == {"runs": ["a", "b"], "responses": False, "to": "ada/board-results"}


def test_private_hides_both(hub, deploy, index):
    deploy()
    deploy("--private")
    assert (hub.repos[SPACE].private, hub.repos[DATASET].private, index()["to"]) == (True, True, "ada/board-results")


def test_the_old_site_works_until_the_new_one_is_whole(hub, deploy, index, small_site, runs):
    small_site |= {f"data/old-{number}.js": "" for number in range(3)}
    deploy()
    before = dict(files := hub.repos[SPACE].files)
    small_site.clear()
    small_site |= {f"data/{number}.js": str(number) for number in range(120)}
    hub.faults += [("/spaces/ada/board/commit/", fault) for fault in ("pass", 400)]
    deploy("--include", "a", status=1)
    assert before.items() < files.items()
    deploy()
    assert files.keys() == {*small_site, "index.html", "README.md", "gsmboard.json"} and index()["runs"] == ["a"]


def test_a_space_that_was_only_created_is_taken_over(hub, deploy, index):
    hub.repos[SPACE] = Repo(files=dict(STARTER), sdk="static")
    deploy()
    assert index()["runs"] == []


@pytest.mark.parametrize(
    ("sdk", "files", "flags", "message"),
    [
        ("static", STARTER | {"index.html": b"My page"}, ["--static"], "another app"),
        ("gradio", {"app.py": b""}, ["--static"], "another app"),
        ("docker", {"gsmboard/__init__.py": b""}, ["--static"], "Leave out --static"),
        ("docker", {}, ["--static"], "Leave out --static"),
        ("static", {"gsmboard.json": b"{}"}, [], "Add --static"),
        ("static", {"gsmboard.json": b"{"}, ["--static"], "is damaged"),
    ],
)
def test_another_kind_of_space_or_app_is_left_alone(hub, command, sdk, files, flags, message):
    hub.repos[SPACE] = Repo(files=dict(files), sdk=sdk)
    assert message in command("deploy", "ada/board", "--private", *flags, status=1).stderr
    assert hub.repos == {SPACE: Repo(files=files, sdk=sdk)}


@pytest.mark.parametrize(
    ("limit", "message"), [("MOST_BYTES", "Space holds"), ("MOST_FILES_A_FOLDER", "3 files in data/")]
)
def test_a_site_over_a_limit_is_refused_before_anything_goes_up(
    hub, deploy, small_site, runs, monkeypatch, limit, message
):
    small_site |= dict.fromkeys(["data/a.js", "data/b.js", "data/c/d.js"], "")
    monkeypatch.setattr(deploy_static, limit, 2)
    said = deploy("--include", "a", status=1).stderr
    assert (message in said, "--no-responses" in said, hub.repos) == (True, True, {})


@pytest.mark.parametrize(
    "flags",
    ["--static --owner ada", "--static --share-my-token", "--no-responses", "--static --private --public-dataset"],
)
def test_a_flag_that_would_have_no_effect_is_refused(hub, command, flags):
    command("deploy", "ada/board", *flags.split(), status=2)
    assert hub.requests == []
