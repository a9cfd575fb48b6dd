"""Signing out and editing a run, as far as they need no cookie."""

import pytest

import gsmboard
from gsmboard.server.access import Policy
from tests.made_up import add_benchmark, write_run
from tests.ui.drawn import Page

SIGNED_OUT = "Sign in with Hugging Face"


@pytest.fixture
def with_sign_in(monkeypatch):
    monkeypatch.setenv("OAUTH_CLIENT_ID", "board")
    monkeypatch.setenv("OAUTH_CLIENT_SECRET", "shh")
    monkeypatch.setenv("OPENID_PROVIDER_URL", "http://provider.invalid")


def test_ten_sign_outs_hold_in_the_same_tab_and_in_a_new_one_with_the_old_cookie(with_sign_in):
    def connect(page, claims):
        page.app.user = dict(claims)
        return page.draw()

    tab, new_tab = Page("runs"), Page("runs")
    for number in range(10):
        claims = {"is_logged_in": True, "sub": "id-ada", "preferred_username": "ada", "nonce": f"nonce {number}"}
        connect(tab, claims).sees("Signed in as ada").press("Sign out")
        connect(tab, claims).sees(SIGNED_OUT)
        connect(new_tab, claims).sees(SIGNED_OUT)


def test_a_board_without_a_public_address_takes_sign_ins_back_to_its_own_port(with_sign_in):
    settings = Policy.from_environment().sign_in_secrets(8765, "a secret")
    assert settings["auth"]["redirect_uri"] == "http://127.0.0.1:8765/oauth2callback"


def test_a_bad_size_is_explained_and_a_good_one_is_saved(home, tmp_path, monkeypatch):
    monkeypatch.setattr("gsmboard.ui.session.is_local", lambda: True)
    add_benchmark(home)
    gsmboard.ingest(write_run(tmp_path / "m.jsonl"))
    page = Page("runs")
    page.control("Parameters").set_value("8")
    page.press("Save").sees("Nothing was changed", "as in 7B", "Remove this run")
    page.control("Parameters").set_value("8B")
    page.press("Save").sees("Saved.")
