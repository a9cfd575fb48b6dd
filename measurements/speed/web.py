"""The pages and the static site in Chromium, and the API. A server's memory is its peak so far."""

import json
import shutil
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import Request, urlopen

from playwright.sync_api import Page, sync_playwright

from measurements.speed.processes import Cost, peak_megabytes, wait_until_idle
from measurements.speed.workload import Timing, Workload

DRAWN = "html[data-drawn]"
_PAGES = ("perturbations", "pairs", "prompts", "compare", "report", "questions", "runs", "sampling", "skills", "trends")
_REPEATS = 3


@contextmanager
def browser_page() -> Iterator[Page]:
    with sync_playwright() as playwright:
        program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        page = playwright.chromium.launch(executable_path=program).new_page(viewport={"width": 1400, "height": 900})
        page.set_default_timeout(300_000)
        yield page


def load_seconds(page: Page, url: str, selector: str = DRAWN) -> float:
    page.goto("about:blank")
    start = time.perf_counter()
    page.goto(url)
    page.wait_for_function("selector => document.querySelector(selector)", arg=selector)
    return time.perf_counter() - start


def pages(workload: Workload) -> Iterator[Timing]:
    """A page's first visit finds nothing worked out for it, and its later visits do."""
    with workload.copy() as store, store.served() as (url, server), browser_page() as page:
        load_seconds(page, f"{url}/about")
        for name in ("leaderboard", *_PAGES, "submit"):
            wait_until_idle(server)
            address = f"{url}/{name.removeprefix('leaderboard')}?benchmark=full"
            first, *later = (load_seconds(page, address) for _ in range(1 + _REPEATS))
            yield name.title(), "page, first visit", Cost(first, peak_megabytes(server))
            yield name.title(), "page", Cost(statistics.median(later))


def api(workload: Workload) -> Iterator[Timing]:
    with workload.copy() as store, store.served() as (url, server):
        urlopen(f"{url}/api/v1/runs").read()
        wait_until_idle(server)
        requests = {
            "The leaderboard": Request(f"{url}/api/v1/leaderboard?benchmark=full"),
            "The leaderboard by perturbation": Request(f"{url}/api/v1/leaderboard?by=perturbation"),
            "The leaderboard under majority voting": Request(f"{url}/api/v1/leaderboard?decoding=majority"),
        }
        if workload.samples == 1:  # Ten times a run is above the limit of an upload.
            requests["Ingesting a run"] = Request(f"{url}/api/v1/runs", workload.new_run.read_bytes())
        for work, request in requests.items():
            start = time.perf_counter()
            json.load(urlopen(request))
            yield work, "API", Cost(time.perf_counter() - start, peak_megabytes(server))


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments: object) -> None:
        pass


def static_site(workload: Workload) -> Iterator[Timing]:
    with workload.copy() as store, tempfile.TemporaryDirectory(dir=workload.folder) as site, browser_page() as page:
        store.gsmboard(*workload.site_command(site), "--include", "model-0", "model-1")
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=site)) as files:
            threading.Thread(target=files.serve_forever, daemon=True).start()
            for name, file, selector in (
                ("Leaderboard", "index", "table"),
                ("Perturbations", "perturbations", ".js-plotly-plot"),
                ("Questions", "questions", ".card"),
            ):
                address = f"http://127.0.0.1:{files.server_port}/{file}.html"
                seconds = [load_seconds(page, address, selector) for _ in range(_REPEATS)]
                yield name, "static site", Cost(statistics.median(seconds))
            files.shutdown()
