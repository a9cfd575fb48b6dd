"""`gsmboard serve` in a process of its own."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.request import urlopen


class Server:
    def __init__(self, site, home, host="127.0.0.1", **environment):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url, self.home, self.log = f"http://127.0.0.1:{self.port}", home, home.parent / f"{self.port}.log"
        self.command = [sys.executable, "-m", "gsmboard", "serve", "--host", host, "--port", str(self.port)]
        self.environment = {"PYTHONPATH": str(site), "GSMBOARD_HOME": str(home), "HF_HUB_OFFLINE": "1", **environment}
        self.options = {"cwd": home.parent}

    def start(self):
        with self.log.open("a") as log:
            environment = os.environ | self.environment
            self.process = subprocess.Popen(self.command, env=environment, stdout=log, stderr=log, **self.options)
        deadline = time.monotonic() + 600  # The machine may be busy.
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                return urlopen(f"{self.url}/_stcore/health", timeout=5).close()
            except OSError:
                time.sleep(0.2)
        self.stop()
        raise AssertionError(self.log.read_text())

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    @contextmanager
    def running(self):
        self.start()
        try:
            yield self
        finally:
            self.stop()
        assert "Traceback" not in self.log.read_text(), self.log.read_text()
