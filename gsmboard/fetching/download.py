"""Files of one commit on GitHub. A download goes on where it stopped, and is kept only if it has the right hash."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from urllib.parse import quote

import httpx2
import msgspec
from tenacity import retry, retry_if_exception_type, stop_after_attempt

from gsmboard.errors import GsmboardError
from gsmboard.fetching.collection import Collection, File
from gsmboard.hiding import quotable
from gsmboard.progress import Progress

MIRROR_VARIABLE = "GSMBOARD_GITHUB_MIRROR"
_FILES_HOST, _API_HOST = "https://raw.githubusercontent.com", "https://api.github.com"
_TIMEOUT = httpx2.Timeout(60, connect=10)
_ATTEMPTS = 5


class UnreachableError(GsmboardError):
    """No connection can be made, so no other file will come either."""


class CutError(GsmboardError):
    """The connection ended before the file did."""


class _TreeEntry(msgspec.Struct):
    path: str
    sha: str
    size: int | None = None  # A folder has none.


class _Tree(msgspec.Struct):
    tree: list[_TreeEntry]


def blob_id(path: Path) -> str:
    """The hash that git gives a file."""
    start = hashlib.sha1(f"blob {path.stat().st_size}\0".encode(), usedforsecurity=False)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: start).hexdigest()


class Downloader:
    """Puts a collection's files in `folder`, under their paths in the repository. It sends no token."""

    def __init__(self, collection: Collection, folder: Path) -> None:
        self._collection, self._folder = collection, folder
        mirror = os.environ.get(MIRROR_VARIABLE, "").strip().rstrip("/")
        self._files_host, self._api_host = mirror or _FILES_HOST, mirror or _API_HOST
        self._server = f"the mirror in ${MIRROR_VARIABLE}" if mirror else "GitHub"
        self._listed: dict[str, _TreeEntry] = {}
        # A range of a compressed file would count other bytes.
        headers = {"Accept-Encoding": "identity"}
        try:
            self._client = httpx2.Client(headers=headers, timeout=_TIMEOUT, follow_redirects=True)
        except (ImportError, ValueError, httpx2.InvalidURL) as error:
            cause = quotable(str(error), [])
            raise GsmboardError(f"The proxy cannot be used ({cause}). Check HTTPS_PROXY and ALL_PROXY.") from error

    def close(self) -> None:
        self._client.close()

    def look_up(self, files: Sequence[File]) -> None:
        """Learns the hashes and sizes that the collection does not give, with one request."""
        if all(file.blob and file.size for file in files):
            return
        url = f"{self._api_host}/repos/{self._collection.repository}/git/trees/{self._collection.commit}?recursive=1"
        try:
            with self._get(url, "the list of files") as response:
                entries = msgspec.json.decode(response.read(), type=_Tree).tree
        except (GsmboardError, msgspec.MsgspecError) as error:
            # GitHub's API is another host, and limits how often it may be asked. Sizes are not worth stopping for.
            if all(file.blob for file in files):
                return
            raise GsmboardError(f"The files' hashes could not be had, so nothing was downloaded. {error}") from error
        self._listed = {entry.path: entry for entry in entries}

    def size(self, file: File) -> int | None:
        entry = self._listed.get(file.path)
        return file.size or (entry.size if entry else None)

    def bytes_here(self, file: File) -> int:
        sizes = (path.stat().st_size for path in (self._path(file), self._partial(file)) if path.exists())
        return next(sizes, 0)

    def download(self, file: File, progress: Progress) -> Path:
        path, partial, blob = self._path(file), self._partial(file), self._blob(file)
        if path.exists() and blob_id(path) == blob:
            return path
        path.unlink(missing_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        if not partial.exists() or blob_id(partial) != blob:
            self._complete(file, progress)
        if (found := blob_id(partial)) != blob:
            partial.unlink()
            raise GsmboardError(
                f"{file.path} has the hash {found}, and not {blob}, so it was deleted. Run the command again. "
                f"If this recurs, {self._server} or a proxy is sending another file."
            )
        return partial.replace(path)

    def delete(self, file: File) -> None:
        self._path(file).unlink(missing_ok=True)

    def _path(self, file: File) -> Path:
        return self._folder / file.path

    def _partial(self, file: File) -> Path:
        return self._folder / f"{file.path}.part"

    def _blob(self, file: File) -> str:
        """The collection's own hash wins over the server's."""
        if file.blob:
            return file.blob
        if file.path not in self._listed:
            raise GsmboardError(f"{self._collection.origin} has no file {file.path}.")
        return self._listed[file.path].sha

    @retry(retry=retry_if_exception_type(CutError), stop=stop_after_attempt(_ATTEMPTS), reraise=True)
    def _complete(self, file: File, progress: Progress) -> None:
        """Asks for the bytes that the partial file lacks."""
        partial, size = self._partial(file), self.size(file)
        url = f"{self._files_host}/{self._collection.repository}/{self._collection.commit}/{quote(file.path)}"
        with self._get(url, file.path, start=self.bytes_here(file)) as response:
            if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                partial.unlink(missing_ok=True)  # It was as long as the file, but had other bytes.
                raise self._cut(file.path)
            # A server that ignores the range sends the whole file.
            is_the_rest = response.status_code == HTTPStatus.PARTIAL_CONTENT
            with partial.open("ab" if is_the_rest else "wb") as out:
                total = size or out.tell() + int(response.headers.get("Content-Length", 0))
                for chunk in response.iter_bytes():
                    out.write(chunk)
                    progress(out.tell(), max(total, out.tell()))
                    if size and out.tell() > size:
                        return  # This is another file, and its hash will say so.
                # Without a stated length, a connection that is cut looks like the file's end.
                if out.tell() < total and "Content-Length" not in response.headers:
                    raise self._cut(file.path)

    @contextmanager
    def _get(self, url: str, what: str, start: int = 0) -> Iterator[httpx2.Response]:
        headers = {"Range": f"bytes={start}-"} if start else {}
        try:
            with self._client.stream("GET", url, headers=headers) as response:
                if response.is_error and response.status_code != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                    raise self._refused(what, response.status_code)
                yield response
        except (httpx2.InvalidURL, httpx2.UnsupportedProtocol) as error:
            raise UnreachableError(f"Set {MIRROR_VARIABLE} to an address that starts with http or https.") from error
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            cause = quotable(str(error), []) or "timed out"
            raise UnreachableError(
                f"There is no connection to {self._server} ({cause}). Check the network, and run the same command "
                "to go on."
            ) from error
        except httpx2.RequestError as error:
            raise self._cut(what) from error

    def _cut(self, what: str) -> CutError:
        return CutError(f"The download of {what} was cut off. Run the same command to go on.")

    def _refused(self, what: str, status: int) -> GsmboardError:
        is_gone = status == HTTPStatus.NOT_FOUND
        remedy = f"It may no longer have {self._collection.origin}." if is_gone else "Try again later."
        return GsmboardError(f"When asked for {what}, {self._server} gave status {status}. {remedy}")
