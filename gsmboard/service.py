"""What one server process holds for all of its visitors."""

import threading
from pathlib import Path

from gsmboard.board import Board
from gsmboard.previews import Previews
from gsmboard.store import default_home


class Service:
    def __init__(self, home: Path) -> None:
        self.board = Board(home)
        self.previews = Previews(self.board)


_services: dict[Path, Service] = {}
_lock = threading.Lock()


def current_service() -> Service:
    home = default_home()
    with _lock:
        if home not in _services:
            _services[home] = Service(home)
        return _services[home]
