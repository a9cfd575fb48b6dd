"""A run's labels, from the texts that people type."""

import re
from typing import Any

from gsmboard.errors import GsmboardError
from gsmboard.pipeline.file_names import checked_name
from gsmboard.store.dates import is_date
from gsmboard.store.runs import KINDS, LABELS

_SIZE = re.compile(r"(\d{1,15}(?:\.\d+)?(?:e\+?\d\d?)?) ?([kmbt]?)", re.IGNORECASE)
_SCALES = {"": 1, "k": 1e3, "m": 1e6, "b": 1e9, "t": 1e12}


def parse_labels(texts: dict[str, str]) -> dict[str, Any]:
    """Parses labels as people type them: 7B is a size, and an empty text clears a label."""
    return {name: _parsed(name, texts[name].strip()) for name in LABELS if name in texts}


def _parsed(name: str, text: str) -> Any:
    if not text:
        return None
    if name in ("parameters", "step"):
        found = _SIZE.fullmatch(re.sub(r"[,_](?=\d{3}\b)", "", text))
        number = round(float(found[1]) * _SCALES[found[2].lower()]) if found else -1
        # A bare 7 could mean 7 billion, and a wrong size would bend every trend.
        least = 1000 if name == "parameters" else 0
        if not least <= number < 2**53:
            raise GsmboardError(f"{text!r} cannot be the {name}. Write it as in 7B, 135M or 143000.")
        return number
    if name == "date" and not is_date(text):
        raise GsmboardError(f"{text!r} cannot be the date. Write it as in 2026-11 or 2026-11-07.")
    if name == "kind" and text not in KINDS:
        raise GsmboardError(f"{text!r} is not a kind of model. Choose one of {', '.join(KINDS)}.")
    return checked_name(text, name.replace("_", "-"))
