import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from gsmboard.cli import main
from tests.hub_stand_in import Hub

settings.register_profile(
    "quick", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
os.environ["GSMBOARD_SHIPPED_RUNS"] = "no"  # Also for fixtures that outlive one test.


@pytest.fixture(scope="session")
def shared_data():
    """Other people's files with known answers, which lie beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data in ../shared/data is not here")
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty store and no network, for every test."""
    monkeypatch.setenv("GSMBOARD_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    for name in ("HF_TOKEN", "HF_ENDPOINT", "SPACE_ID", "SPACE_HOST", "GSMBOARD_DATASET", "GSMBOARD_OWNER_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"


@pytest.fixture
def cli():
    """Runs a command in this process. It must end with `status`, and never with a traceback."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def table(cli):
    """The rows of `gsmboard table` that were graded here."""

    def rows(*arguments):
        everything = json.loads(cli("table", "--format", "json", *arguments).stdout)
        return [row for row in everything if row["source"] != "published"]

    return rows


@pytest.fixture
def hub():
    with Hub() as server:
        yield server
        server.shutdown()


@pytest.fixture
def online(hub):
    """Runs a module in a new process whose Hub is the stand-in. The client reads its address when it is imported."""

    def run(module, *arguments, status=0, **environment):
        result = subprocess.run(
            [sys.executable, "-m", module, *map(str, arguments)],
            env=os.environ | hub.environment | environment,
            cwd=Path(__file__).resolve().parents[1],
            capture_output=True,
            text=True,
            timeout=240,
        )
        assert result.returncode == status, result.stdout + result.stderr
        assert "Traceback" not in result.stderr
        return result

    return run
