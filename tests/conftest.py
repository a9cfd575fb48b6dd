import gc
import json
import os
import subprocess
import sys
import time
import warnings
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from huggingface_hub import constants as hub_settings
from hypothesis import HealthCheck, settings

from gsmboard.board.engine import shared_engine
from gsmboard.cli import main
from gsmboard.scope import Scope
from tests.hub_stand_in import Hub

settings.register_profile(
    "quick", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
os.environ["GSMBOARD_SHIPPED_RUNS"] = "no"  # Also for fixtures that outlive one test.
# Each new process that imports NumPy or SciPy would start threads that spin, and the workers fill the cores already.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(100_000)  # As the command line does. With the default, Python keeps searching for cycles.

QUICK_FOLDERS = {"benchmark_checks", "benchmarks", "formats", "generate", "grading", "hub", "scoring", "stats"}


def pytest_collection_modifyitems(items):
    """The quick files go last, so that the workers end together."""
    items.sort(key=lambda item: item.path.parent.name in QUICK_FOLDERS)


@pytest.fixture(scope="session")
def shared_data():
    """Other people's files with known answers, which lie beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data in ../shared/data is not here")
    return folder


@pytest.fixture(scope="session")
def session_folder(tmp_path_factory):
    """A folder that all workers of this test run share, for what takes long to make."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture
def with_shipped(monkeypatch):
    monkeypatch.setenv("GSMBOARD_SHIPPED_RUNS", "yes")


def tell_duckdb(setting):
    with shared_engine().cursor(Scope()) as cursor:
        cursor.execute(setting)


@pytest.fixture(scope="session", autouse=True)
def one_duckdb_thread():
    """On small files, DuckDB's other threads only spin, and take time from the other workers."""
    tell_duckdb("set threads = 1")


@pytest.fixture
def many_duckdb_threads():
    """For tests that the order of parallel sums changes nothing."""
    tell_duckdb("set threads = 4")
    yield
    tell_duckdb("set threads = 1")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty store and no network, for every test."""
    monkeypatch.setenv("GSMBOARD_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    # The Hub's client has read its variables already.
    monkeypatch.setattr(hub_settings, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(hub_settings, "HF_HUB_CACHE", str(tmp_path / "hf" / "hub"))
    monkeypatch.setattr(hub_settings, "HF_TOKEN_PATH", str(tmp_path / "hf" / "token"))
    for name in ("HF_TOKEN", "HF_ENDPOINT", "SPACE_ID", "SPACE_HOST", "GSMBOARD_DATASET", "GSMBOARD_OWNER_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def cli():
    """Runs a command in this process. It must end with `status`, and never with a traceback."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture(scope="session")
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
def connected(hub, monkeypatch):
    """Makes the stand-in this process's Hub, with Ada logged in. Gives the list of the waits that it was spared."""
    from gsmboard.hub import calls

    monkeypatch.setattr(hub_settings, "ENDPOINT", hub.url)
    monkeypatch.setattr(
        hub_settings, "HUGGINGFACE_CO_URL_TEMPLATE", hub.url + "/{repo_id}/resolve/{revision}/{filename}"
    )
    monkeypatch.setattr(hub_settings, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(hub_settings, "HF_HUB_DISABLE_XET", True)
    monkeypatch.setenv("HF_TOKEN", "hf_login")
    warnings.filterwarnings("ignore", "Use 'content=", DeprecationWarning)  # The client's own, for an LFS upload.
    clock = SimpleNamespace(monotonic=time.monotonic, time=time.time, sleep=(waits := []).append)
    monkeypatch.setattr(calls, "time", clock)
    monkeypatch.setattr("huggingface_hub.utils._http.time", clock)
    return waits


@pytest.fixture
def small_site(monkeypatch):
    """In place of the site, which takes seconds: an index that says what was asked for, and `extra` files."""
    extra = {".hidden": "", "assets/.hidden/a.js": ""}

    def write(board, run_ids, out, *, responses, submit_to, progress):
        asked = {"runs": sorted(board.find(run).name for run in run_ids), "responses": responses, "to": submit_to}
        for name, text in (extra | {"index.html": json.dumps(asked)}).items():
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (out / name).write_text(text)

    monkeypatch.setattr("gsmboard.reports.site.write", write)
    return extra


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
