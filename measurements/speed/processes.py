"""Running gsmboard in a process of its own, on one core, to learn its time and memory. Linux only."""

import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

_CORE = str(max(os.sched_getaffinity(0)))
_SAMPLING_SECONDS = 0.25
# A child's peak memory starts from that of the process that forked it, so a small launcher stands between.
_LAUNCHER = """import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float | None = None


class Store(NamedTuple):
    """A store, and the installation of gsmboard that works on it."""

    home: Path
    python: str = sys.executable

    @property
    def environment(self) -> dict[str, str]:
        return os.environ | {"GSMBOARD_HOME": str(self.home), "HF_HUB_OFFLINE": "1", "GSMBOARD_SHIPPED_RUNS": "yes"}

    def on_one_core(self, *arguments: object) -> list[str]:
        # With -P, a gsmboard in the current folder does not hide the installed one.
        return ["taskset", "--cpu-list", _CORE, self.python, "-P", *map(str, arguments)]

    def gsmboard(self, *arguments: object) -> Cost:
        return self.run_python("-m", "gsmboard", *arguments)

    def run_python(self, *arguments: object) -> Cost:
        """The wall time, start-up included, and the peak memory of the process together with its workers."""
        command = [sys.executable, "-S", "-c", _LAUNCHER, *self.on_one_core(*arguments)]
        seen, done = [0.0], threading.Event()
        start = time.perf_counter()
        with subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:

            def watch() -> None:
                while not done.wait(_SAMPLING_SECONDS):
                    seen.append(_megabytes_below(child.pid))

            threading.Thread(target=watch).start()
            kilobytes, errors = child.communicate()
        done.set()
        if child.returncode:
            sys.exit(f"{' '.join(map(str, arguments))} failed:\n{errors.decode()}")
        return Cost(time.perf_counter() - start, max(*seen, int(kilobytes) / 1024))

    @contextmanager
    def served(self) -> Iterator[tuple[str, int]]:
        """The board's address and process id."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = self.on_one_core("-m", "gsmboard", "serve", "--port", port)
        with subprocess.Popen(command, env=self.environment, stdout=subprocess.DEVNULL) as server:
            try:
                while server.poll() is None and not _is_open(port):
                    time.sleep(0.05)
                yield f"http://127.0.0.1:{port}", server.pid
            finally:
                server.terminate()


def peak_megabytes(process: int) -> float:
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024


def wait_until_idle(process: int) -> None:
    """A new server works out its usual views in the background."""
    before = None
    while (ticks := Path(f"/proc/{process}/stat").read_text().split()[13:15]) != before:
        before = ticks
        time.sleep(0.15)


def _is_open(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _megabytes_below(process: int) -> float:
    """The memory of all of a process's descendants, with shared pages counted once."""
    total = 0.0
    try:
        for children in Path(f"/proc/{process}/task").glob("*/children"):
            for child in children.read_text().split():
                lines = Path(f"/proc/{child}/smaps_rollup").read_text().splitlines()
                total += sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024
                total += _megabytes_below(int(child))
    except OSError:  # It has just ended.
        pass
    return total
