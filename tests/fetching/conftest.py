import threading

import msgspec
import pytest

from gsmboard.fetching import collection
from tests.fetching.github_stand_in import GitHub

SHIPPED = collection.FOLDER


@pytest.fixture(autouse=True)
def github(monkeypatch):
    """Every test here has the stand-in as its mirror, so none can ask the real host."""
    with GitHub() as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        monkeypatch.setenv("GSMBOARD_GITHUB_MIRROR", server.url)
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setenv("COLUMNS", "120")
        yield server
        server.shutdown()


@pytest.fixture
def shipped():
    """A shipped collection's data, for a test to change."""
    return lambda name: msgspec.toml.decode((SHIPPED / f"{name}.toml").read_bytes())


@pytest.fixture
def offer(github, tmp_path, monkeypatch):
    """Makes this data the only collection, with its commit on the stand-in. Each call writes a new data file."""

    def write(name, data):
        folder = tmp_path / f"collections-{len(list(tmp_path.glob('collections-*')))}"
        folder.mkdir()
        (folder / f"{name}.toml").write_text("".join(f"{key} = {toml(value)}\n" for key, value in data.items()))
        monkeypatch.setattr(collection, "FOLDER", folder)
        github.repository, github.commit = data["repository"], data["commit"]

    return write


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}" = {toml(each)}' for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return msgspec.json.encode(value).decode()
