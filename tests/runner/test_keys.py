"""Where a key goes. Only loopback servers are contacted."""

import pytest

from gsmboard.runner.address import Address, gets_default_key
from tests.runner.endpoint_stand_in import StandIn, error

KEY = "plum-orchard-7731"
OWN = "https://gateway.example/team/openai/"


@pytest.mark.parametrize(
    ("url", "gets_it"),
    [
        ("https://api.openai.com/v1", True),
        ("https://EU.api.openai.com:443/v1/", True),
        ("http://localhost:11434/v1", True),
        ("http://127.0.0.2:8000/v1", True),
        ("http://[::1]:8000/v1", True),
        ("https://gateway.example:443/team/openai/chat/completions", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com:8443/v1", False),
        ("https://api.openai.com.other.example/v1", False),
        ("https://api.openai.com@other.example/v1", False),
        ("https://other.example/api.openai.com", False),
        ("http://localhost.other.example/v1", False),
        ("http://127.0.0.1.other.example/v1", False),
        ("http://192.0.2.7:8000/v1", False),
        ("https://openrouter.ai/api/v1", False),
        ("http://gateway.example/team/openai", False),
        ("https://gateway.example/team/other", False),
    ],
)
def test_the_default_key_goes_only_where_it_is_meant_to(monkeypatch, url, gets_it):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", OWN)
    assert Address(url).key == (KEY if gets_it else "")
    assert Address(url, "OPENAI_API_KEY").key == KEY


@pytest.mark.parametrize("openai_base_url", ["", "other.example", "https://[other.example"])
def test_an_unset_or_broken_base_url_allows_nothing(openai_base_url):
    assert not gets_default_key("https://other.example", openai_base_url)


def test_a_server_on_this_machine_gets_the_default_key(ask, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    ask()
    assert {request.authorization for request in server.seen} == {f"Bearer {KEY}"}


def test_another_endpoint_gets_no_key_and_its_401_says_what_to_do(ask, server, monkeypatch):
    monkeypatch.setattr("gsmboard.runner.address._is_loopback", lambda host: False)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.behave = lambda request: None if KEY in request.authorization else error(401)
    said = ask(status=1).stderr
    assert "with --api-key-env" in said and "$OPENAI_API_KEY was not sent" in said
    assert not any(KEY in request.authorization for request in server.seen)
    ask("--api-key-env", "OPENAI_API_KEY")


@pytest.mark.parametrize("place", ["variable", "login", "query"])
def test_no_key_follows_a_redirect_to_another_host(ask, server, monkeypatch, place):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    url = {"variable": server.url, "login": server.url.replace("//", f"//ann:{KEY}@"), "query": f"{server.url}?k={KEY}"}
    with StandIn() as other:
        elsewhere = other.url.replace("127.0.0.1", "localhost")
        server.behave = lambda request: error(307, Location=f"{elsewhere}/chat/completions")
        ask("--base-url", url[place])
        other.shutdown()
    assert all(request.authorization for request in server.seen)
    assert {(request.authorization, request.path) for request in other.seen} == {(None, "/v1/chat/completions")}


def test_the_paying_project_is_named_only_beside_the_default_key(ask, server, out, monkeypatch):
    monkeypatch.setenv("OPENAI_PROJECT_ID", "lab")
    monkeypatch.setenv("OTHER_KEY", KEY)
    ask()
    out.unlink()
    ask("--api-key-env", "OTHER_KEY")
    assert [request.project for request in server.seen] == ["lab"] * 9 + [None] * 9


def test_a_proxy_is_used_unless_excepted_and_netrc_never_is(ask, server, out, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login ann password other")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with StandIn() as proxy:
        monkeypatch.setenv("http_proxy", f"127.0.0.1:{proxy.server_port}")
        for excepted in ("localhost", "127.0.0.1"):
            monkeypatch.setenv("no_proxy", excepted)
            ask()
            out.unlink()
        proxy.shutdown()
    assert [request.path for request in proxy.seen] == [f"{server.url}/chat/completions"] * 9
    assert [request.authorization for request in server.seen] == [f"Bearer {KEY}"] * 9
