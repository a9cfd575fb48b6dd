"""A first start beside a second, in CPU time: python -m measurements.start (needs Chromium)"""

import os
import resource
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from measurements import workload
from measurements.scale import CHROMIUM, served, settle


def ended_children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def serve_the_first_page(home: Path, page: Page) -> None:
    with served(home) as (url, _):
        page.goto(url)
        settle(page)


def main() -> None:
    os.environ["GSMBOARD_SHIPPED_RUNS"] = "yes"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        starts = {
            "gsmboard table": lambda home: workload.gsmboard(home, "table"),
            "gsmboard table --format json": lambda home: workload.gsmboard(home, "table", "--format", "json"),
            "gsmboard serve, to the first page": lambda home: serve_the_first_page(home, page),
        }
        for name, start in starts.items():
            seconds = []
            with tempfile.TemporaryDirectory() as temporary:
                os.environ["XDG_CACHE_HOME"] = temporary
                for _ in range(2):
                    before = ended_children_seconds()
                    start(Path(temporary, "home"))
                    seconds.append(ended_children_seconds() - before)
            first, second = seconds
            print(f"{name}: {first:.2f} s, then {second:.2f} s: {first / second:.2f} times (goal: under 2)")


if __name__ == "__main__":
    main()
