"""Progress bars on standard error. A bar appears only if the work takes long, and in a log it is redrawn seldom."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

Progress = Callable[[int, int], None]  # Called with the steps done and their total.

_SECONDS_IN_A_LOG = 10


def counting_bar(what: str, total: int, unit: str, done: int = 0, hidden: bool = False) -> "tqdm[Any]":
    """A bar that counts units of work, of which `done` were finished earlier. It stays on the screen."""
    if sys.stderr.isatty():
        seconds, layout = 0.2, None
    else:
        seconds, layout = _SECONDS_IN_A_LOG, "{desc}: {n_fmt} of {total_fmt}, {elapsed}, {remaining} left\n"
    return tqdm(
        desc=what,
        total=total,
        initial=done,
        unit=unit,
        bar_format=layout,
        delay=seconds,
        mininterval=seconds,
        smoothing=0,
        disable=hidden,
    )


@contextmanager
def progress_bar(what: str) -> Iterator[Progress]:
    """Yields a function that shows the work done and the total as a percentage. The bar is wiped at the end."""
    seconds = 2 if sys.stderr.isatty() else _SECONDS_IN_A_LOG
    layout = "{l_bar}{bar}| {elapsed}, {remaining} left"
    with tqdm(desc=what, bar_format=layout, delay=seconds, mininterval=seconds / 5, leave=False) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show


def write_message(message: str) -> None:
    """Write a line without breaking a bar. In a log, no bar is wiped and drawn again around the line."""
    if sys.stderr.isatty():
        tqdm.write(message, file=sys.stderr)
    else:
        print(message, file=sys.stderr)
