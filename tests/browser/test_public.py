"""A board that strangers can reach."""

import httpx
from playwright.sync_api import expect

from gsmboard.pipeline.shipped import open_catalog
from tests.browser.openid_stand_in import Provider
from tests.made_up import add_benchmark, mostly, write_run


def sign_in(visitor, user):
    left = visitor.address
    visitor.page.get_by_role("button", name="Sign in with Hugging Face").click()
    visitor.page.get_by_role("link", name=user, exact=True).click()
    assert visitor.sees(f"Signed in as {user}").settled().address == left
    return visitor


def test_strangers_preview_privately_sign_in_to_publish_and_keep_to_their_own_runs(
    new_server, visit, hub, home, tmp_path
):
    add_benchmark(home, name="gsm-plus-mini")
    dataset, file = hub.dataset("keeper/results"), write_run(tmp_path / "adas-model.jsonl", right=mostly(0.8))
    space = {"SPACE_ID": "keeper/board", "GSMBOARD_DATASET": "keeper/results", "HF_TOKEN": "hf_space"}
    with Provider() as provider:
        server = new_server(home, **space, **hub.environment, **provider.environment, GSMBOARD_MAX_UPLOAD_MB="1")
        server.environment["SPACE_HOST"] = f"127.0.0.1:{server.port}"
        with server.running():
            ada = visit(server, "submit").upload(file).sees("48 pairs", "graded questions and responses public")
            expect(ada.page.get_by_role("button", name="Publish", exact=True)).to_be_disabled()
            sign_in(ada, "ada").sees("adas-model", "48 pairs").type("Prompt", "pot").sees("Program of thought")

            bo = visit(server, ada.go("Questions").sees("Responses of adas-model").page.url, stranger=True).sees(
                "There is no run"
            )
            sign_in(bo.open("runs"), "bo").lacks("adas-model")
            assert "adas-model" not in httpx.get(f"{server.url}/api/v1/leaderboard").text

            hub.faults += [("/commit/", 500)] * 4
            ada.go("Submit").click("Publish").sees("Your preview is kept", "HTTP 500").lacks("Published.")
            ada.go("About").go("Submit").sees("HTTP 500")
            assert (dataset.commits, open_catalog().runs()) == ([], [])
            ada.click("Publish").sees("Published.")
            assert (len(dataset.commits), open_catalog().runs()[0].record.prompt) == (1, "pot")

            bo.go("Runs").sees("by ada", "Only this run's submitter or an owner").lacks("Remove this run")
            ada.go("Runs").sees("Remove this run").lacks("Verified").click("Remove this run").sees(
                "Removed: adas-model"
            )
            bo.sees("was removed").lacks("Undo")
            ada.click("Undo").sees("Remove this run")

            keeper = sign_in(visit(server, "runs", stranger=True), "keeper")
            keeper.page.get_by_text("Verified", exact=True).click()
            keeper.click("Save").sees("verified by an owner", "Saved.")

            second_tab = visit(server, "submit").upload(write_run(tmp_path / "late.jsonl")).sees("Signed in as ada")
            ada.page.get_by_role("button", name="Sign out").click()
            second_tab.sees("Sign in with Hugging Face")
            expect(second_tab.page.get_by_role("button", name="Publish", exact=True)).to_be_disabled()
            too_large = httpx.put(f"{server.url}/_stcore/upload_file/a/b", content=b"x" * 1_200_000)
            assert too_large.status_code == 413
        provider.shutdown()
    assert len(dataset.commits) == 4
    assert not any(secret in server.log.read_text() for secret in ("hf_space", "shh"))
