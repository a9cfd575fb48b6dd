"""A repository for a dry run: it reads the Hub, and only notes what would be changed there."""

import hashlib
from collections.abc import Callable

from huggingface_hub import get_token

from gsmboard.hub.calls import COMMAND, HubError, Result
from gsmboard.hub.repo import Changes, Content, File, Listing, Repo, as_bytes, differing


class Rehearsal(Repo):
    def __init__(self, name: str, kind: str) -> None:
        super().__init__(name, kind, COMMAND)
        self.sizes: dict[str, int | None] = {}  # The size of each file that would be written, or None for a deletion.
        self.not_asked = None if get_token() else "There is no Hugging Face token."  # Why the Hub's state is unknown.
        self._written: dict[str, Content] = {}
        self._is_there = not self.not_asked
        self._head = "main"
        self._files: Listing = {}
        try:
            info = self.info_if_there()
        except HubError as error:
            info, self.not_asked = None, str(error)
        self._is_there = info is not None
        if info:
            self._head = info.sha or "main"
            self._files = self.listing(self._head)

    def read(self, call: Callable[[bool | None], Result]) -> Result:
        if not self._is_there:
            raise HubError(f"The {self.kind} {self.name} does not exist yet.", 404)
        return super().read(call)

    def change(self, verb: str, call: Callable[[], Result], if_forbidden: str | None = None) -> Result:
        raise AssertionError(f"A dry run must not {verb} {self.name}.")

    def create(self, private: bool, sdk: str | None = None) -> bool:
        return private or (self._is_there and bool(self.info().private))

    def set_variable(self, name: str, value: str) -> None:
        pass

    def set_secret(self, name: str, value: str) -> None:
        pass

    def content(self, path: str, file: File) -> bytes:
        return as_bytes(self._written[file.id]) if file.id in self._written else super().content(path, file)

    def commit(self, message: str, changes: Callable[[str, Listing], Changes], seal: str | None = None) -> bool:
        changed = differing(changes(self._head, dict(self._files)), self._files)
        for path, content in changed:
            if content is None:
                del self._files[path]
                self.sizes[path] = None
                continue
            data = as_bytes(content)
            file = File(hashlib.sha256(data).hexdigest(), self._head)
            self._files[path] = file
            self._written[file.id] = content
            self.sizes[path] = len(data)
        return bool(changed)
