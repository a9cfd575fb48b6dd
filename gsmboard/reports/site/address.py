"""The static site's addresses: each view is a file in one folder, so that links hold under any path."""

import hashlib
import re
from dataclasses import dataclass
from typing import ClassVar
from urllib.parse import urlencode

from gsmboard.reports.address import HOME, Address

_SAFE = re.compile(r"[a-z0-9_-]{1,64}")


@dataclass(frozen=True)
class FileAddress(Address):
    with_items: frozenset[str] = frozenset()  # The runs whose items are on the site. Other runs lead to a report.
    is_static: ClassVar[bool] = True

    @property
    def file(self) -> str:
        lacks_items = self.page == "questions" and self.get("run") and self.get("run") not in self.with_items
        lacks_comparison = self.page == "compare" and self.get("metric")  # The site compares by the main metric only.
        if self.page == "report" or lacks_items or lacks_comparison:
            return f"report.run-{_in_a_name(self.get('run') or self.get('first'))}.html"
        if self.page in ("questions", "about", "submit"):
            return f"{self.page}.html"
        view = [f"{name}-{_in_a_name(self.get(name))}" for name in sorted(self.parameters) if not _is_order(name)]
        return ".".join(["index" if self.page == HOME else self.page, *view, "html"])

    def __str__(self) -> str:
        """The query holds what the site's script reads."""
        if self.file == "questions.html":
            kept = {name: values for name, values in self.parameters.items() if name != "benchmark"}
        else:
            kept = {name: values for name, values in self.parameters.items() if _is_order(name)}
        if not kept:
            return f"./{self.file}"
        return f"./{self.file}?{urlencode(kept, doseq=True)}"


def _is_order(parameter: str) -> bool:
    return parameter.startswith("sort")


def _in_a_name(value: str) -> str:
    """A part of a file name that is distinct for distinct values, also on a disk that ignores case."""
    if _SAFE.fullmatch(value):
        return value
    return f"{re.sub('[^a-z0-9]+', '-', value.lower())[:40]}~{hashlib.sha256(value.encode()).hexdigest()[:8]}"
