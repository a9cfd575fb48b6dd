"""A page as the server draws it for an address, without a browser."""

import html
import json
import re
import sys
from html.parser import HTMLParser
from unittest.mock import patch
from urllib.parse import parse_qs, urlsplit

from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.local_script_runner import require_widgets_deltas


def entry():
    # AppTest draws nothing for an st.App launcher, so this stands in for app.py's main.
    import streamlit as st

    from gsmboard.resources import APP_ROOT
    from gsmboard.ui import layout

    path = APP_ROOT / "pages" / f"{st.session_state['page']}.py"
    layout.render_page(st.navigation([st.Page(path, title=path.stem.title())]))


def wait_for_script(runner, timeout):
    """AppTest would look a thousand times a second, and interrupt the script each time."""
    runner._script_thread.join(timeout)
    require_widgets_deltas(runner, timeout=1)


class Controls(HTMLParser):
    """What each control shows, by its parameter."""

    def __init__(self):
        super().__init__()
        self.shown = {}

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.name, self.is_switch = given["data-parameter"], "data-switch" in given
            self.shown[self.name] = ["no"] if self.is_switch else []
        elif "checked" in given and self.is_switch:
            self.shown[self.name] = ["yes"]
        elif {"checked", "selected"} & given.keys() and "value" in given:
            self.shown[self.name].append(given["value"])


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


class Page:
    def __init__(self, page, **parameters):
        self.parameters = parameters
        self.app = app = AppTest.from_function(entry, default_timeout=60)
        app.session_state["page"] = page
        app.query_params.update(parameters)
        self.draw()

    def draw(self):
        """Again, with whatever was done to the widgets of `app` meanwhile."""
        app, parameters = self.app, self.parameters
        main = sys.modules["__main__"]
        self._stored_files = MemoryMediaFileStorage("/media")
        self._downloads = MediaFileManager(self._stored_files)
        try:
            with (
                patch("streamlit.testing.v1.app_test.MediaFileManager", return_value=self._downloads),
                # The board has no custom components, and the search for them reads every installed package.
                patch.object(BidiComponentManager, "discover_and_register_components"),
                patch("streamlit.testing.v1.local_script_runner.require_widgets_deltas", wait_for_script),
            ):
                app.run()
        finally:  # AppTest leaves its script as __main__, which any process that a later test spawns would run.
            sys.modules["__main__"] = main
        assert not app.exception, (parameters, app.exception[0].message, app.exception[0].stack_trace[-2:])
        bodies = (element.proto.body for element in app.get("html"))
        self.html = " ".join(body for body in bodies if not body.startswith(("<style", "<script")))
        assert "cannot be shown" not in self.html, (parameters, self.html[-600:])
        self.text = " ".join([words(self.html), *(element.value for element in (*app.text, *app.caption))])
        (controls := Controls()).feed(self.html)
        self.chosen = controls.shown
        wanted = {name: [value] if isinstance(value, str) else value for name, value in parameters.items()}
        self.not_shown = [
            name for name, values in wanted.items() if sorted(values) != sorted(self.chosen.get(name, []))
        ]
        lists = re.findall(r"<tbody.*?</tbody>|<ol.*?</ol>", self.html, re.DOTALL)
        rows = r'<tr(?! role="row" class="block").*?</tr>|<li.*?</li>'
        self.tables = [list(map(words, re.findall(rows, table, re.DOTALL))) for table in lists]
        self.cells = " ".join(row for table in self.tables for row in table)
        self.cards = list(map(words, re.findall(r"<article.*?</article>", self.html, re.DOTALL)))
        self.figures = [chart.proto.spec for chart in app.get("plotly_chart")]
        self.pinned = html.unescape(re.search(r'data-pinned="([^"]*)"', self.html)[1])
        return self

    def sees(self, *texts):
        for text in texts:
            assert text in self._screen()
        return self

    def lacks(self, text):
        assert text not in self._screen()
        return self

    def _screen(self):
        app = self.app
        written = [element.value for element in (*app.title, *app.header, *app.markdown)]
        labels = [widget.label for widget in (*app.button, *app.download_button)]
        return " ".join([self.text, *written, *labels, *self.figures])

    def control(self, label):
        widgets = (*self.app.button, *self.app.selectbox, *self.app.text_input)
        return next((widget for widget in widgets if widget.label == label), None)

    def set(self, label, value):
        self.control(label).set_value(value)
        return self.draw()

    def press(self, label):
        self.control(label).click()
        return self.draw()

    def upload(self, data, name="mine.jsonl", label=""):
        uploader = next(each for each in self.app.file_uploader if label in each.label)
        uploader.set_value([(name, data, "text/plain")])
        return self.draw()

    def download(self, label, nth=0):
        """The bytes of the file that a button gives."""
        return self.file_of([each for each in self.app.download_button if label in each.label][nth])

    def file_of(self, download_button):
        button = download_button.proto
        url = button.url or self._downloads.execute_deferred(button.deferred_file_id)
        return self._stored_files.get_file(url.removeprefix("/media/")).content

    def marks(self, chart=0):
        """The marks of a chart that lead to items, each as its trace's name and its address."""
        traces = json.loads(self.figures[chart])["data"]
        return [
            (trace.get("name"), mark) for trace in traces for mark in trace.get("customdata", []) if "questions" in mark
        ]

    @property
    def sent(self):
        """Every message that a browser would have been sent for the last drawing."""
        return b"".join(message.SerializeToString() for message in self.app._last_run_msgs)

    @classmethod
    def at(cls, address):
        parts = urlsplit(html.unescape(address))
        return cls(parts.path.removeprefix("./") or "leaderboard", **parse_qs(parts.query))
