"""Signing in from a frame; and a sign-out holds on the server, whatever the browser does with its cookies."""

import shutil

import httpx
import pytest
from playwright.sync_api import expect

from tests.browser.openid_stand_in import Provider
from tests.browser.test_public import sign_in
from tests.made_up import add_benchmark, write_run

SIGNED_OUT = "Sign in with Hugging Face"


@pytest.fixture(scope="module")
def server(new_server, tmp_path_factory):
    add_benchmark(home := tmp_path_factory.mktemp("board") / "home", name="gsm-plus-mini")
    (home / "records").mkdir()
    (home / "records" / "abc.json").write_text("{")
    with Provider() as provider:
        owners = {"GSMBOARD_OWNERS": "keeper", "GSMBOARD_OWNER_TOKEN": "the-owners-token"}
        server = new_server(home, **provider.environment, **owners)
        server.environment["SPACE_HOST"] = f"127.0.0.1:{server.port}"
        with server.running():
            yield server
        provider.shutdown()


def sign_out(visitor):
    """Returns the cookies from before."""
    cookies, left = visitor.page.context.cookies(), visitor.address
    with visitor.page.expect_event("load"):
        visitor.page.get_by_role("button", name="Sign out").click()
    assert visitor.sees(SIGNED_OUT).settled().address == left
    assert "_streamlit_user" not in [cookie["name"] for cookie in visitor.page.context.cookies()]
    return cookies


def test_a_sign_out_holds_after_a_reload_in_a_new_tab_and_with_the_old_cookie(server, visit):
    elsewhere = sign_in(visit(server, "runs", stranger=True), "keeper")
    keeper = visit(server, "runs")
    for _ in range(2):  # Signing in again must work, and end in the same way.
        cookies = sign_out(sign_in(keeper, "keeper"))  # It ends with a reload.
        keeper.page.context.add_cookies(cookies)
        visit(server, "runs").sees(SIGNED_OUT).page.close()
    keeper.open("runs").sees(SIGNED_OUT)
    elsewhere.open("runs").sees("Signed in as keeper (an owner)")

    signed = [cookie for cookie in cookies if cookie["name"].startswith("_streamlit_user")]
    elsewhere.page.context.clear_cookies()
    elsewhere.page.context.add_cookies(signed)
    elsewhere.open("runs").sees(SIGNED_OUT)
    kept = [server.log, *(file for file in server.home.rglob("*") if file.is_file())]
    assert not [file for file in kept for cookie in signed if cookie["value"].encode() in file.read_bytes()]


def test_a_sign_out_with_the_token_ends_every_sign_in_of_that_browser(server, visit):
    first = visit(server, "runs").type("Owner's token", "the-owners-token").sees("Signed in as the board's owner")
    second = sign_in(visit(server, "runs"), "keeper")
    cookies = {cookie["name"]: cookie["value"] for cookie in second.page.context.cookies()}
    assert httpx.post(f"{server.url}/api/v1/runs", cookies=cookies).status_code == 401  # The API takes no cookie.

    first.click("Sign out").sees(SIGNED_OUT)
    expect(first.page.get_by_role("textbox", name="Owner's token")).to_be_empty()
    second.sees(SIGNED_OUT).open("runs").sees(SIGNED_OUT)
    first.go("About").go("Runs").sees(SIGNED_OUT)

    for tab in (first, second):
        tab.type("Owner's token", "the-owners-token").sees("Signed in as the board's owner")
    second.page.get_by_role("button", name="Sign out").click()
    first.sees(SIGNED_OUT)


def test_a_framed_preview_moves_to_its_own_tab_and_damage_is_named_on_the_page(server, visit, tmp_path):
    outer = visit(server, "about").sees("abc.json is damaged").page
    assert "abc.json is damaged" in server.log.read_text()
    outer.goto(f"{server.url}/_stcore/health")
    outer.set_content(f'<iframe src="{server.url}/submit" width="1300" height="2000"></iframe>')
    frame = outer.frame_locator("iframe")
    frame.locator("input[type=file]").set_input_files(write_run(tmp_path / "framed.jsonl"))
    link = frame.get_by_role("link", name="Open the board in its own tab").get_attribute("href")

    tab = visit(server, link, stranger=True).sees("framed", "48 pairs", "lost when it restarts")
    assert tab.address == "submit"
    tab.type("Owner's token", "a guess").sees("not the owner's token")
    tab.type("Owner's token", "the-owners-token").click("Publish").sees("Added to the board")


def test_a_restart_with_a_wiped_disk_brings_no_sign_in_back(server, visit):
    keeper = sign_in(visit(server, "runs"), "keeper")
    cookies = sign_out(keeper)
    keeper.page.goto(f"{server.url}/_stcore/health")
    server.stop()
    shutil.rmtree(server.home, ignore_errors=True)
    server.start()
    keeper.page.context.add_cookies(cookies)
    sign_in(keeper.open("runs").sees(SIGNED_OUT), "keeper")
