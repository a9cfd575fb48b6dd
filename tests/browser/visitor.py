"""What a person does on a page."""

import re
from pathlib import Path

from playwright.sync_api import Error, expect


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
        try:
            self.page.goto(f"{self.url}/_stcore/health")
        except Error:  # The server has stopped.
            self.page.close()

    def open(self, path):
        """Loads the page afresh, which starts a new session."""
        self.page.goto(path if path.startswith("http") else f"{self.url}/{path}")
        expect(self.page.get_by_role("heading", level=1)).to_be_visible()
        return self.settled()

    def settled(self):
        self.page.wait_for_timeout(300)
        self.page.wait_for_selector("[data-test-script-state=notRunning]")
        expect(self.page.get_by_test_id("stSkeleton")).to_have_count(0)
        expect(self.page.get_by_test_id("stException")).to_have_count(0)
        return self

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
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).filter(visible=True).first.click()
        expect(self.page).to_have_title(re.compile(title))
        return self.settled()

    def click(self, name):
        self.page.get_by_role("button", name=name).or_(self.page.get_by_role("radio", name=name)).first.click()
        return self.settled()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label).first
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option).first.click()
        return self.settled()

    def type(self, label, text):
        self.page.get_by_role("textbox", name=label, exact=True).fill(text)
        self.page.keyboard.press("Enter")
        return self.settled()

    def upload(self, *paths):
        self.page.locator("input[type=file]").set_input_files(paths)
        return self.settled()

    def download(self, name, nth=0):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name).nth(nth).click()
        return Path(download.value.path()).read_text()

    def grid(self, nth=0):
        """The rows that a table shows, from its accessible copy, since it is drawn on a canvas."""
        grid = self.page.get_by_test_id("stDataFrame").nth(nth)
        expect(grid.locator("tbody tr").first).to_be_attached()
        read = "grid => [...grid.querySelectorAll('tbody tr')].map(row => [...row.cells].map(cell => cell.textContent))"
        before = None
        for _ in range(100):  # The copy lags behind the canvas.
            rows = grid.evaluate(read)
            if rows and rows == before and all(rows):
                return rows
            before = rows
            self.page.wait_for_timeout(400)
        raise AssertionError(f"The table did not come to rest: {rows}")

    def select_row(self, row, nth=0):
        self.page.get_by_test_id("stDataFrame").nth(nth).click(position={"x": 16, "y": 50 + 30 * row})
        return self.settled()
