"""A figure as a file for a paper. Kaleido draws it in a headless Chrome or Chromium."""

import os
import shutil
import threading

import plotly.graph_objects as go

from gsmboard.errors import GsmboardError

FORMATS = ("svg", "pdf", "png", "html")
NO_BROWSER = (
    "SVG, PDF and PNG are drawn by Chrome or Chromium, and neither was found. Install one, or name it in "
    "GSMBOARD_CHROMIUM. HTML needs none."
)
_WIDTH, _PNG_SCALE, _LONGEST_SECONDS = 900, 3, 90
_ON_PATH = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_one_at_a_time = threading.Lock()  # Each drawing starts a browser.


def browser() -> str | None:
    for command in (os.environ.get("GSMBOARD_CHROMIUM", ""), *_ON_PATH):
        if found := shutil.which(command):
            return found
    from choreographer.browsers.chromium import Chromium  # It knows the places on macOS and Windows.

    return Chromium.find_browser(skip_local=False)


def for_paper(chart: go.Figure) -> go.Figure:
    """A copy in black on white, which needs no page around it."""
    chart = go.Figure(chart).update_layout(template="plotly_white", font={"size": 12, "color": "#111111"})
    chart.update_layout(margin={"l": 16, "b": 8})
    return chart.update_xaxes(automargin=True).update_yaxes(automargin=True)


def as_bytes(chart: go.Figure, form: str) -> bytes:
    chart = for_paper(chart)
    if form == "html":
        return str(chart.to_html(include_plotlyjs=True, config={"displaylogo": False})).encode()
    path = browser()
    if path is None:
        raise GsmboardError(NO_BROWSER)
    import kaleido

    size = {"width": _WIDTH, "height": chart.layout.height, "scale": _PNG_SCALE if form == "png" else 1}
    # MathJax would be fetched from another host, and would read a name between dollar signs as a formula.
    settings = {"path": path, "mathjax": False, "timeout": _LONGEST_SECONDS}
    try:
        with _one_at_a_time:
            return bytes(kaleido.calc_fig_sync(chart, opts={"format": form, **size}, kopts=settings))
    except Exception as error:  # Kaleido passes on the errors of its browser's driver and of asyncio.
        raise GsmboardError(
            f"The browser {path} could not draw the figure ({type(error).__name__}). Name another in GSMBOARD_CHROMIUM."
        ) from error
