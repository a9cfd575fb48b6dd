"""A real Chromium, and servers that run from an installed wheel, away from the checkout.

A server's start and a page's load each cost seconds, so check here only what needs a browser: scripts, history, layout,
frames, cookies and real clicks. For what a page says, draw it with `tests.ui.drawn.Page`.

A test that changes no store takes a shared server, and `browse`, which moves a tab that is already loaded:

    def test_pairs_has_a_chart(wild, browse):
        expect(browse(wild, "pairs", width=390).page.get_by_test_id("stPlotlyChart")).to_be_visible()

- `wild` serves a few made-up runs (see wild_store.py), and `first_start` only the published and shipped ones.
- `visit` loads the page afresh. Use it for uploads, sign-ins, or what a first load does.
- `new_server` is for tests that write. Let a file's tests share one.
- Each file starts its own Chromium, so add to a file that fits before making another.
"""

import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from filelock import FileLock
from playwright.sync_api import expect, sync_playwright

from tests.browser import wild_store
from tests.browser.server import Server
from tests.browser.visitor import Visitor

ROOT = Path(__file__).resolve().parents[2]
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    # Without a graphics card, Chromium would imitate one.
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-smooth-scrolling",
    # A page is gone before V8's optimising compilers would pay off.
    "--js-flags=--no-turbofan --no-maglev --min-semi-space-size=64",
]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def chromium_path():
    names = (
        os.environ.get("GSMBOARD_CHROMIUM", ""),
        "chromium-headless-shell",
        "chromium",
        "chromium-browser",
        "google-chrome",
    )
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on PATH, nor in GSMBOARD_CHROMIUM")
    return path


@pytest.fixture(scope="module")  # While Playwright is open, no other test could start an event loop.
def browser(chromium_path):
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=chromium_path, args=CHROMIUM_FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def installed(session_folder):
    """A folder in which the wheel is installed."""
    folder = session_folder / "wheel"
    with FileLock(session_folder / "wheel.lock"):
        if not folder.exists():
            build = ["build", "-t", "wheel", "-d", folder]
            subprocess.run([sys.executable, "-m", "hatchling", *build], cwd=ROOT, check=True)
            install = ["install", "--quiet", "--no-deps", "--no-index", "--no-compile", "--target", folder / "site"]
            subprocess.run([sys.executable, "-m", "pip", *install, *folder.glob("*.whl")], check=True)
    return folder / "site"


@pytest.fixture(scope="session")
def new_server(chromium_path, installed):
    return partial(Server, installed)


@pytest.fixture(scope="session")
def wild(new_server, tmp_path_factory):
    """A server that no test may change. Its `ids` are those of a run for each of `wild_store.NAMES`."""
    server = new_server(tmp_path_factory.mktemp("wild") / "home")
    server.ids = wild_store.fill(server.home)
    with server.running():
        yield server


@pytest.fixture(scope="session")
def first_start(new_server, tmp_path_factory):
    """A server that no test may change, with an empty store and the shipped runs."""
    with new_server(tmp_path_factory.mktemp("first") / "home", GSMBOARD_SHIPPED_RUNS="yes").running() as server:
        yield server


@pytest.fixture(scope="module")
def regular(browser):
    """A browser profile whose first tab stays open between tests: it keeps the app's scripts, which halves a load."""
    return browser.new_context(reduced_motion="reduce", permissions=["clipboard-read", "clipboard-write"])


@pytest.fixture(scope="module")
def browse(regular):
    """Shows an address in the one tab and session that a file's tests share. Only its first use loads the page."""
    visitor = Visitor(regular.new_page(), None)

    def show(server, path="", width=1400, height=900):
        visitor.page.set_viewport_size({"width": width, "height": height})
        visitor.url = server.url
        if visitor.page.url.startswith(f"{server.url}/"):
            return visitor.follow(path)
        visitor.requests.clear()
        return visitor.open(path)

    return show


@pytest.fixture(scope="module")
def first_tab(regular):
    return regular.new_page()


@pytest.fixture
def visit(browser, regular, first_tab):
    """Opens a page in a new session. A `stranger` also has cookies of their own."""
    visitors, to_close = [], []

    def open_page(server, path="", width=1400, height=900, stranger=False):
        if stranger:
            to_close.append(browser.new_context(reduced_motion="reduce"))
            page = to_close[-1].new_page()
        elif any(each.page == first_tab for each in visitors):
            to_close.append(page := regular.new_page())
        else:
            page = first_tab
        page.set_viewport_size({"width": width, "height": height})
        visitors.append(Visitor(page, server.url))
        return visitors[-1].open(path)

    yield open_page
    for visitor in visitors:
        if visitor.page == first_tab:
            visitor.leave()
    for each in to_close:
        each.close()
    regular.clear_cookies()
