"""A Space's life: deployed from the wheel, started from the uploaded files, published to, wiped and restarted.

With GSMBOARD_FRESH_ENVIRONMENT=1, as root, the Dockerfile's own commands also install it afresh for user 1000.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
import pytest

from tests.browser.server import Server
from tests.made_up import mostly, write_benchmark, write_run

OWNER = {"Authorization": "Bearer the-owners-token"}
FRESH = os.environ.get("GSMBOARD_FRESH_ENVIRONMENT") == "1"


@pytest.fixture
def user_home():
    """Stands for /home/user. pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def built(files, user_home, environment):
    """A server as the Dockerfile describes it. Its instructions are followed one by one, as no Docker is assumed."""
    server = Server("", user_home / "store", **environment)
    if FRESH:
        (tools := user_home / "bin").mkdir()
        (tools / "python").symlink_to(shutil.which("python3", path=os.defpath))
        os.chown(user_home, 1000, 1000)
        server.environment["PATH"] = f"{tools}:{os.defpath}"
    else:
        server.environment["PATH"] = str(Path(sys.executable).parent)
    for line in files["Dockerfile"].decode().replace("/home/user", str(user_home)).splitlines():
        instruction, _, rest = line.partition(" ")
        if instruction == "USER" and FRESH:
            server.options |= {"user": 1000, "group": 1000}
        elif instruction == "ENV":
            name, _, value = rest.partition("=")
            server.environment[name] = value.replace("$PATH", server.environment["PATH"])
        elif instruction == "WORKDIR":
            server.options["cwd"] = Path(rest)
        elif instruction == "COPY":
            for name in files if rest.split()[-2] == "." else rest.split()[-2:-1]:
                (path := server.options["cwd"] / name).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(files[name])
        elif instruction == "RUN" and "user" in server.options:
            subprocess.run(["/bin/sh", "-c", rest], env=os.environ | server.environment, check=True, **server.options)
        elif instruction == "CMD":
            server.command = [word.replace("7860", str(server.port)) for word in json.loads(rest)]
    return server


def test_what_is_published_outlives_the_disk(installed, hub, cli, user_home, tmp_path):
    cli("benchmark", "add", write_benchmark(tmp_path / "crates.jsonl", 6), "--name", "crates")
    secrets = {"HF_TOKEN": "hf_login", "GSMBOARD_SPACE_TOKEN": "hf_space", "GSMBOARD_OWNER_TOKEN": "the-owners-token"}
    environment = os.environ | hub.environment | secrets | {"PYTHONPATH": str(installed)}
    command = [sys.executable, "-m", "gsmboard", "deploy", "ada/board", "--benchmark", "crates"]
    subprocess.run(command, env=environment, cwd=tmp_path, check=True)
    space, dataset = hub.repos["space", "ada/board"], hub.repos["dataset", "ada/board-results"]
    settings = hub.environment | space.variables | space.secrets | {"SPACE_ID": "ada/board"}
    server = built(space.files, user_home, settings | {"HF_HOME": str(user_home / "hf")})
    client = httpx.Client(base_url=f"{server.url}/api/v1", timeout=120)

    def publish(model, *faults, **run):
        hub.faults += [("/commit/", fault) for fault in faults]
        body = write_run(tmp_path / "run.jsonl", right=mostly(0.7), **run).read_bytes()
        return client.post("/runs", params={"model": model}, content=body, headers=OWNER)

    with server.running():
        assert client.post("/runs", content=b"{}").status_code == 401
        assert publish("program", response="print(6 * 2)").json()[0]["outcomes"] == {"answered": 54}
        for fault in (429, 500, "drop", "drop after"):
            commits = len(dataset.commits)
            assert (publish(f"despite {fault}", fault).status_code, hub.faults) == (201, [])
            assert len(dataset.commits) == commits + 1
        refused = publish("never", 429, 500, "drop", 429)
        assert (refused.status_code, "HTTP 429" in refused.json()["error"]) == (503, True)
        before = client.get("/runs").json()
        assert len(before) == 5

    for folder in ("store", "hf"):
        shutil.rmtree(user_home / folder, ignore_errors=True)
    hub.faults += [("/resolve/", 500)]
    with server.running():
        assert client.get("/runs").json() == before
        assert httpx.get(f"{server.url}/questions").status_code == 200
