"""Reading and writing a Space or a dataset."""

import hashlib
import re
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, DatasetInfo, HfApi, SpaceInfo, get_token
from huggingface_hub.hf_api import RepoFile
from huggingface_hub.utils import disable_progress_bars

from gsmboard.errors import GsmboardError
from gsmboard.hub.calls import QUIET_SECONDS, VISITOR, HubError, Result, RetryPolicy, reading, with_retries

FILES_A_COMMIT = 99
_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,95}/\w([\w.-]{0,94}\w)?", re.ASCII)

Content = bytes | Path
Changes = Mapping[str, Content | None]  # None deletes.


class File(NamedTuple):
    """A file as of a commit."""

    id: str  # Git's id. For an LFS file, of which Git knows only a pointer, the SHA-256 of the content.
    revision: str

    def holds(self, content: Content) -> bool:
        data = as_bytes(content)
        if len(self.id) == 64 and hashlib.sha256(data).hexdigest() == self.id:
            return True
        algorithm = "sha256" if len(self.id) == 64 else "sha1"
        return hashlib.new(algorithm, b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest() == self.id


Listing = dict[str, File]


def as_bytes(content: Content) -> bytes:
    return content.read_bytes() if isinstance(content, Path) else content


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name) or "--" in name or ".." in name:
        raise GsmboardError(f"{name!r} cannot name a repository on the Hub. Write it as OWNER/NAME.")


def check_token() -> None:
    if not get_token():
        raise GsmboardError(
            "There is no Hugging Face token. Make one with write access at https://huggingface.co/settings/tokens, "
            "then run `hf auth login` or set HF_TOKEN."
        )


class Repo:
    """Each method retries as far as the policy allows, and then raises HubError."""

    def __init__(self, name: str, kind: str, policy: RetryPolicy = VISITOR) -> None:
        self.name = name
        self.kind = kind
        self.api = HfApi()
        self._policy = policy
        self.url = f"https://huggingface.co/{kind}s/{name}"
        self._token: bool | None = None
        disable_progress_bars()

    def read(self, call: Callable[[bool | None], Result]) -> Result:
        """`call` takes the client's `token`."""

        def noting_token(token: bool | None) -> Result:
            result = call(token if self._token is None else self._token)
            if token is not None:  # The saved token was refused, so later reads do not try it first.
                self._token = token
            return result

        return reading(f"read the {self.kind} {self.name}", noting_token, self._policy)

    def change(self, verb: str, call: Callable[[], Result], if_forbidden: str | None = None) -> Result:
        return with_retries(f"{verb} the {self.kind} {self.name}", call, self._policy, if_forbidden)

    def info(self, revision: str = "main") -> DatasetInfo | SpaceInfo:
        about = self.api.space_info if self.kind == "space" else self.api.dataset_info
        return self.read(lambda token: about(self.name, revision=revision, timeout=QUIET_SECONDS, token=token))

    def info_if_there(self) -> DatasetInfo | SpaceInfo | None:
        try:
            return self.info()
        except HubError as error:
            if error.status != 404:
                raise
            return None

    def head(self, revision: str = "main") -> str:
        return self.info(revision).sha or revision

    def listing(self, revision: str) -> Listing:
        def files(token: bool | None) -> Listing:
            tree = self.api.list_repo_tree(
                self.name, repo_type=self.kind, revision=revision, recursive=True, token=token
            )
            found = (entry for entry in tree if isinstance(entry, RepoFile))
            return {file.path: File(file.lfs.sha256 if file.lfs else file.blob_id, revision) for file in found}

        return self.read(files)

    def download(self, path: str, file: File, folder: Path | str) -> Path:
        def fetch(token: bool | None) -> str:
            return self.api.hf_hub_download(
                self.name, path, repo_type=self.kind, revision=file.revision, local_dir=folder, token=token
            )

        return Path(self.read(fetch))

    def content(self, path: str, file: File) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            return self.download(path, file, folder).read_bytes()

    def create(self, private: bool, sdk: str | None = None) -> bool:
        """Make sure that the repository exists, and say whether it is private. It is never made public."""
        create = partial(self.api.create_repo, self.name, repo_type=self.kind, private=private or None, space_sdk=sdk)
        self.change("create", partial(create, exist_ok=True))
        is_private = self.info().private
        if private and is_private is False:
            self.change("hide", lambda: self.api.update_repo_settings(self.name, repo_type=self.kind, private=True))
        return private or bool(is_private)

    def variables(self) -> dict[str, str]:
        found = self.read(lambda token: self.api.get_space_variables(self.name, token=token))
        return {name: variable.value for name, variable in found.items()}

    def set_variable(self, name: str, value: str) -> None:
        self.change(f"set {name} on", partial(self.api.add_space_variable, self.name, name, value))

    def set_secret(self, name: str, value: str) -> None:
        self.change(f"set {name} on", partial(self.api.add_space_secret, self.name, name, value))

    def commit(self, message: str, changes: Callable[[str, Listing], Changes], seal: str | None = None) -> bool:
        """Commit, in their order, the `changes` for the newest commit and its files. Say whether any file differed.

        With a `seal`, nobody else's commit may come in between, and our last commit has the seal as its description.
        """
        # A Space holds the graded examples, and the client would warn of each of their Parquet files.
        warnings.filterwarnings("ignore", "It seems that you are about to commit a data file")
        left: list[Changes] = []
        head, tried = "", False

        def next_commit() -> None:
            nonlocal left, head, tried
            # After a failure the batches are worked out afresh, since a commit can arrive although its answer is lost.
            batches, left = left, []
            if not batches:
                head = self.head()
                there = self.listing(head)
                batches = list(_batches(differing(changes(head, there), there)))
            if batches:
                tried = True
                head = self.api.create_commit(
                    self.name,
                    operations(batches[0]),
                    commit_message=message,
                    commit_description=seal if len(batches) == 1 else None,
                    parent_commit=head if seal else None,
                    repo_type=self.kind,
                ).oid
                left = batches[1:]

        self.change("write to", next_commit)
        while left:
            self.change("finish writing to", next_commit)
        return tried


def operations(changes: Changes) -> list[CommitOperationAdd | CommitOperationDelete]:
    return [
        CommitOperationDelete(path, is_folder=False) if content is None else CommitOperationAdd(path, content)
        for path, content in changes.items()
    ]


def differing(changes: Changes, there: Listing) -> list[tuple[str, Content | None]]:
    """The changes that would alter the repository."""

    def alters(path: str, content: Content | None) -> bool:
        if content is None:
            return path in there
        return path not in there or not there[path].holds(content)

    return [(path, content) for path, content in changes.items() if alters(path, content)]


def _batches(changes: list[tuple[str, Content | None]]) -> Iterator[Changes]:
    """Split the changes into commits. The last files written make the rest visible, so their commit is a full one."""
    parts = [changes]
    if len(changes) > FILES_A_COMMIT:  # The deletions at the end get commits of their own.
        written = max((at for at, (_, content) in enumerate(changes, start=1) if content is not None), default=0)
        parts = [changes[:written], changes[written:]]
    for part in parts:
        for end in reversed(range(len(part), 0, -FILES_A_COMMIT)):
            yield dict(part[max(end - FILES_A_COMMIT, 0) : end])
