"""Deploying a Docker Space, through the real huggingface_hub client and a loopback stand-in."""

import io
import json
import re

import pandas as pd
import pytest
from huggingface_hub import DatasetCard, SpaceCard, constants

from gsmboard.publishing.deploy_docker import space_files
from tests.hub_stand_in import Repo
from tests.made_up import add_benchmark


def test_a_dry_run_without_a_token_asks_nothing_and_shows_no_secret(hub, deploy, runs):
    hub.requests.clear()
    text = deploy("--dry-run", "--include", "a", HF_TOKEN="", GSMBOARD_SPACE_TOKEN="hf_space").stdout
    assert all(part in text for part in ("ada/board-results", "Secret HF_TOKEN", runs[0], "Benchmark crates"))
    assert ("hf_space" in text, hub.requests) == (False, [])


def test_deploying_twice_is_safe_and_uploads_only_what_was_asked(hub, deploy, runs):
    assert "No token was given" in deploy("--dataset", "ada/results", "--private").stdout
    space, dataset = hub.repos["space", "ada/board"], hub.repos["dataset", "ada/results"]
    assert (space.private, dataset.private, space.secrets, list(dataset.files)) == (True, True, {}, ["README.md"])
    assert space.variables["STREAMLIT_SERVER_XSRF_COOKIE_SAME_SITE"] == "none"
    header = SpaceCard(space.files["README.md"].decode()).data.to_dict()
    assert (header["sdk"], header["app_port"], header["hf_oauth"]) == ("docker", 7860, True)
    assert DatasetCard(dataset.files["README.md"].decode()).data["configs"]
    assert not [name for name in space.files if name.startswith(("tests/", ".git")) or name.endswith(".pyc")]

    space.files["pages/outdated.py"] = b""
    for _ in range(2):
        text = deploy("--include", "a", "b", GSMBOARD_SPACE_TOKEN="hf_space").stdout
    assert (text.count("Already published"), "already up to date" in text) == (2, True)
    assert (len(hub.repos), space.private, "pages/outdated.py" in space.files) == (2, True, False)
    assert space.secrets == {"HF_TOKEN": "hf_space"}
    assert dataset.commits[1:] == ["Add crates", *(f"Add run {run_id}" for run_id in runs[:2])]
    frame = pd.read_parquet(io.BytesIO(dataset.files[f"runs/{runs[1]}.parquet"]))
    assert (len(frame), set(frame["model"]), set(frame["run_id"])) == (54, {"b"}, {runs[1]})
    assert not any(
        b"hf_login" in data or b"hf_space" in data for repo in (space, dataset) for data in repo.files.values()
    )


@pytest.mark.parametrize(
    ("token", "faults", "remedy"),
    [("", [], "hf auth login"), ("hf_reader", [], "write access"), ("hf_login", [("/create", 402)], "paid plan")],
)
def test_a_refusal_comes_with_its_remedy(hub, deploy, token, faults, remedy):
    hub.faults += faults
    assert remedy in deploy(HF_TOKEN=token, status=1).stderr
    assert hub.repos == {}


def test_another_app_is_not_replaced(hub, deploy):
    hub.repos["space", "ada/board"] = Repo(files={"app.py": b"mine"})
    assert "another app" in deploy(status=1).stderr
    assert hub.repos["space", "ada/board"].files == {"app.py": b"mine"}


def test_labels_and_removals_reach_the_dataset_and_outrank_a_later_deploy(hub, deploy, command, runs, tmp_path):
    deploy("--include", "a", "--share-my-token")
    assert hub.repos["space", "ada/board"].secrets == {"HF_TOKEN": "hf_login"}
    dataset = hub.repos["dataset", "ada/board-results"]
    mirrored = {"HF_TOKEN": "hf_login", "GSMBOARD_DATASET": "ada/board-results"}
    command("label", "c", "--kind", "open", **mirrored)  # It is only on this disk, and stays so.
    command("remove", "a", GSMBOARD_HOME=str(tmp_path / "elsewhere"), **mirrored)
    deploy("--include", "a")
    assert json.loads(dataset.files[f"records/{runs[0]}.json"])["removed"]
    assert not any(runs[2] in name for name in dataset.files)


def test_without_a_paid_plan_the_free_route_is_named(hub, deploy):
    hub.has_paid_plan = False
    said = deploy(status=1).stderr
    assert "This needs a subscription" in said and "gsmboard deploy ada/board --static" in said


def test_a_first_deploy_that_fails_half_way_is_completed_and_then_left_alone(hub, deploy, runs):
    hub.faults += [("/spaces/ada/board/commit/", fault) for fault in ("pass", 400)]
    deploy("--include", "a", status=1)
    space = hub.repos["space", "ada/board"]
    assert space.files and "Dockerfile" not in space.files  # Nothing is built from half of the app.
    deploy("--include", "a")
    assert space.files == space_files("ada/board", "ada/board-results") and hub.lfs
    hub.requests.clear()
    assert "already up to date" in deploy("--include", "a").stdout
    assert hub.writes() == []


def test_a_secret_that_the_hub_echoes_is_not_shown(hub, deploy):
    hub.faults += [("/secrets", (400, {"error": "plum-orchard is not allowed"}))]
    assert "(*** is not allowed)" in deploy(GSMBOARD_OWNER_TOKEN="plum-orchard", status=1).stderr


def test_a_run_on_other_content_under_a_benchmarks_name_is_not_published(hub, deploy, runs, tmp_path):
    add_benchmark(elsewhere := tmp_path / "other" / "home", seeds=2)
    deploy("--benchmark", "crates", GSMBOARD_HOME=elsewhere)
    assert "another --name" in deploy("--include", "a", status=1).stderr
    assert not any(runs[0] in name for name in hub.repos["dataset", "ada/board-results"].files)


@pytest.mark.parametrize("flags", [[], ["--static"], ["--private"]])
def test_a_dry_run_lists_exactly_what_the_deploy_then_changes(hub, deploy, runs, flags, small_site):
    for run in ("a", "b"):  # A new Space, and then one that is there.
        before = {key: dict(repo.files) for key, repo in hub.repos.items()}
        hub.requests.clear()
        said = deploy(*flags, "--dry-run", "--include", run).stdout
        assert {method for method, path in hub.requests if "paths-info" not in path} <= {"GET", "HEAD"}
        assert said.count("(private)" if "--private" in flags else "(public)") == 2
        deploy(*flags, "--include", run)
        written = {
            (path, f"{len(content):,}")
            for key, repo in hub.repos.items()
            for path, content in repo.files.items()
            if before.get(key, {}).get(path) != content
        }
        assert set(re.findall(r"^  (\S+) \(([\d,]+) bytes?\)$", said, re.MULTILINE)) == written


@pytest.mark.parametrize(("flags", "address"), [([], "ada-board.hf.space"), (["--private"], None)])
def test_a_public_spaces_direct_address_is_printed(deploy, flags, address):
    said = deploy(*flags).stdout
    assert f"https://{address}" in said if address else "hf.space" not in said


@pytest.mark.parametrize("token", ["hf_oauth_made_up", "hf_login"])
def test_a_token_that_expires_is_not_given_to_the_space(hub, deploy, token, tmp_path, monkeypatch):
    (stored := tmp_path / "stored_tokens").write_text("[ada]\nhf_token = hf_login\nrefresh_token = r\nexpires_at = 9\n")
    monkeypatch.setattr(constants, "HF_STORED_TOKENS_PATH", str(stored))
    said = deploy("--share-my-token", HF_TOKEN=token, status=1).stderr
    assert ("GSMBOARD_SPACE_TOKEN" in said, token in said, hub.repos) == (True, False, {})
