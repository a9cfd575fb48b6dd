"""What deploying a Space of either kind needs."""

import re
from collections.abc import Callable, Mapping

from gsmboard.errors import GsmboardError
from gsmboard.hub.repo import Changes, Content, Listing, Repo
from gsmboard.resources import PACKAGE

# The file that marks each kind of board. It is uploaded first, so that a second try recognises a half-made Space.
MARKERS = {"docker": "gsmboard/__init__.py", "static": "gsmboard.json"}
_OF_ANY_NEW_SPACE = {"README.md", ".gitattributes"}
_OF_A_NEW_STATIC_SPACE = {"index.html", "style.css"}
_INSTEAD = {"docker": "Leave out --static to update it", "static": "Add --static to update it"}


def card(kind: str, space: str, dataset: str) -> bytes:
    template = (PACKAGE / "publishing" / "cards" / f"{kind}.md").read_text(encoding="utf-8")
    return template.format(space=space, name=space.partition("/")[2], dataset=dataset).encode()


class Space:
    """A Space that is missing, empty, or a board of this kind. Any other Space is refused before any change."""

    def __init__(self, repo: Repo, sdk: str) -> None:
        self.repo, self._sdk = repo, sdk
        name = repo.name
        info = repo.info_if_there()
        self.exists, self.private = info is not None, bool(info and info.private)
        self.files = repo.listing(info.sha or "main") if info else {}
        known = next((kind for kind, marker in MARKERS.items() if marker in self.files), None)
        if known not in (None, sdk):
            raise GsmboardError(
                f"The space {name} is a {known} board. {_INSTEAD[known]}, or choose another name; with --dataset, "
                "both can show the same results."
            )
        if not known and not self._is_empty():
            raise GsmboardError(f"The space {name} holds another app, which this would replace. Choose another name.")
        kind = getattr(info, "sdk", None)
        if kind in MARKERS and kind != sdk:
            raise GsmboardError(f"The space {name} is a {kind} Space. {_INSTEAD[kind]}, or choose another name.")

    def _is_empty(self) -> bool:
        own = self.files.keys() - _OF_ANY_NEW_SPACE
        if "index.html" in own and own <= _OF_A_NEW_STATIC_SPACE:
            return b"Welcome to your static Space" in self.repo.content("index.html", self.files["index.html"])
        return not own

    def address(self) -> str:
        """The Space's address without the Hub's frame. Prefer the Hub's answer, since it shortens long names."""
        if host := getattr(self.repo.info(), "host", None):
            return str(host)
        subdomain = re.sub("[^a-z0-9]+", "-", self.repo.name.lower())
        return f"https://{subdomain}{'.static' if self._sdk == 'static' else ''}.hf.space"

    def create(self, private: bool) -> None:
        self.private = self.repo.create(private, self._sdk)

    def upload(self, files: Mapping[str, Content], last: str, is_ours: Callable[[str], bool]) -> bool:
        """Replace the files that `is_ours`, and say whether any differed.

        This may take several commits, and the order keeps the Space working meanwhile. New files come first, since
        nothing refers to them yet. Changed files follow, ending with `last`. Only then are stale files deleted.
        """

        def changes(_head: str, there: Listing) -> Changes:
            order = sorted(files, key=lambda path: (path != MARKERS[self._sdk], path == last, path in there))
            stale = (path for path in there if path not in files and is_ours(path))
            return {**{path: files[path] for path in order}, **dict.fromkeys(stale)}

        return self.repo.commit("Deploy gsmboard", changes)

    def lines(self, has_changed: bool) -> list[str]:
        """What to say after a deploy."""
        lines = [f"Space{'' if has_changed else ' (already up to date)'}: {self.repo.url}"]
        # A private Space does not answer a browser at its direct address.
        return lines if self.private else [*lines, f"Its direct address: {self.address()}"]
