"""What a person does on a page."""

import re
from contextlib import contextmanager, suppress
from functools import reduce
from pathlib import Path

from playwright.sync_api import Error, Locator, expect

_DRAWN = """after => ![undefined, after].includes(document.documentElement.dataset.drawn)
    && document.querySelector("[data-test-script-state=notRunning]")
    && !document.querySelector("[data-testid=stSkeleton]")"""
_STILL = """async () => {
    const finite = document.getAnimations().filter(each => each.effect.getComputedTiming().endTime < Infinity);
    await Promise.allSettled(finite.map(each => each.finished));
    await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
}"""

_HOLD = """() => {
    const send = WebSocket.prototype.send;
    window.held = [];
    WebSocket.prototype.send = function (message) { held.push(() => send.call(this, message)); };
    window.release = () => {
        WebSocket.prototype.send = send;
        held.forEach(sendIt => sendIt());
    };
}"""


class Visitor:
    def __init__(self, page, url):
        self.page, self.url, self.requests = page, url, []
        page.set_default_timeout(45_000)
        page.on("request", self._note)

    def _note(self, request):
        self.requests.append(request.url)

    def leave(self):
        """Ends the session, but stays on the site, so that the tab keeps its process."""
        self.page.remove_listener("request", self._note)
        with suppress(Error):  # The server may have stopped.
            self.page.goto(f"{self.url}/_stcore/health")

    def open(self, path):
        """Loads the page afresh, which starts a new session."""
        self.page.goto(path if path.startswith("http") else f"{self.url}/{path}")
        return self.settled()

    def follow(self, path):
        """Goes to an address as a link on the page would, which is much quicker than loading it."""
        link = "path => Object.assign(document.querySelector('.gsm .brand'), {href: './' + path}).click()"
        self.page.evaluate(link, path)
        return self.settled()

    def settled(self, after=None):
        """Waits until the page is drawn for its address; and if `after` is a drawing's number, drawn anew."""
        self.page.wait_for_function(_DRAWN, arg=after, polling=50)  # By default, Chromium would draw every frame.
        expect(self.page.get_by_test_id("stException")).to_have_count(0)
        return self

    @contextmanager
    def redrawing(self):
        before = self.settled().page.evaluate("document.documentElement.dataset.drawn")
        yield
        self.settled(before)

    @contextmanager
    def slow_server(self):
        """The server hears nothing until the end. Meanwhile, the page's `held` has a function to send each message."""
        with self.redrawing():
            self.page.evaluate(_HOLD)
            try:
                yield
            finally:
                self.page.evaluate("release()")

    @property
    def address(self):
        return self.page.url.removeprefix(f"{self.url}/")

    @property
    def main(self):
        return self.page.get_by_test_id("stMain")

    def sees(self, *texts):
        for text in texts:
            expect(self.main).to_contain_text(text)
        return self

    def lacks(self, text):
        expect(self.settled().main).not_to_contain_text(text)
        return self

    def go(self, title):
        link = self.page.get_by_role("navigation", name="Pages").get_by_text(title, exact=True)
        if not link.is_visible():
            self.menu("More")
        link.click()
        expect(self.page).to_have_title(re.compile(title))
        return self.settled()

    def back(self):
        with self.redrawing():
            self.page.go_back()
        return self

    def menu(self, name):
        self.page.locator("details.menu > summary").filter(has_text=name).click()
        return self

    def click(self, name):
        roles = [self.main.get_by_role(role, name=name) for role in ("button", "radio", "checkbox", "link")]
        with self.redrawing():
            reduce(Locator.or_, roles).first.click()
        return self

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label).first
        with self.redrawing():
            box.select_option(box.locator("option").filter(has_text=option).first.get_attribute("value"))
        return self

    def pick(self, label, option):
        """In one of Streamlit's own boxes."""
        box = self.page.get_by_role("combobox", name=label).first
        box.scroll_into_view_if_needed()
        self.page.evaluate(_STILL)  # A scroll closes the list, and a browser reports it only with its next frame.
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option).first.click()
        return self

    def type(self, label, text):
        boxes = (self.page.get_by_role(role, name=label, exact=True) for role in ("textbox", "searchbox"))
        with self.redrawing():
            reduce(Locator.or_, boxes).fill(text)
            self.page.keyboard.press("Enter")
        return self

    def upload(self, *paths):
        with self.redrawing():
            self.page.locator("input[type=file]").first.set_input_files(paths)
        return self

    def click_mark(self, chart, selector, nth=-1):
        """Plotly takes a click on the mark that it last saw under the pointer."""
        mark = self.page.get_by_test_id("stPlotlyChart").nth(chart).locator(selector).nth(nth)
        mark.scroll_into_view_if_needed()
        with self.redrawing():
            mark.hover(force=True)
            expect(self.page.locator(".hoverlayer .hovertext").first).to_be_attached()
            self.page.mouse.down()
            self.page.mouse.up()
        return self

    def download(self, name, nth=0, text=True):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name).nth(nth).click()
        file = Path(download.value.path())
        return file.read_text() if text else file.read_bytes()

    def grid(self, nth=0):
        """The rows of a table, as the texts of their cells."""
        rows = self.main.locator("table").nth(nth).locator("tbody tr:not(.block)")
        return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(cell => cell.innerText.trim()))")

    def models(self):
        return self.main.locator(".leaderboard tbody .name a").all_inner_texts()

    def listed(self):
        return self.main.locator(".items a").all_inner_texts()
