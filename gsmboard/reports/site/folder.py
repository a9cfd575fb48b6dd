"""The site's files. They are made aside and then moved in, and only an earlier site's files are ever removed."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from gsmboard.errors import GsmboardError

_LIST = ".gsmboard-site"  # The files that were written here, one a line.
_ASIDE = ".building-"


class Folder:
    def __init__(self, aside: Path, out: Path) -> None:
        self._aside, self._out = aside, out
        self.written: set[str] = set()
        self.reused: set[str] = set()  # The earlier site's files that stay as they are.

    @property
    def names(self) -> set[str]:
        return self.written | self.reused

    def write(self, name: str, text: str) -> str:
        return self._write_bytes(name, text.encode(errors="replace"))

    def write_by_content(self, folder: str, ending: str, content: str | bytes) -> str:
        """Name the file after its content, so that equal files are written once and no cached copy is stale."""
        if isinstance(content, str):
            content = content.encode(errors="replace")
        return self._write_bytes(f"{folder}/{_digest(content)}{ending}", content)

    def write_data(self, folder: str, value: object) -> str:
        """Write the value as a script, which unlike JSON also loads in a page that was opened from a disk."""
        return self.write_by_content(folder, ".js", b"gsmboardData(%b)\n" % msgspec.json.encode(value))

    def reuse(self, names: Sequence[str]) -> bool:
        """Whether these files of `write_by_content` are all at hand and whole. If so, they are part of the site."""
        lacking = set(names) - self.names
        try:
            are_whole = all(Path(name).stem == _digest((self._out / name).read_bytes()) for name in lacking)
        except OSError:
            return False
        if are_whole:
            self.reused |= lacking
        return are_whole

    def _write_bytes(self, name: str, content: bytes) -> str:
        if name not in self.written:
            path = self._aside / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            self.written.add(name)
        return name


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


@contextmanager
def replacing(out: Path) -> Iterator[Folder]:
    earlier = _earlier_files(out)
    out.mkdir(parents=True, exist_ok=True)
    for abandoned in out.glob(f"{_ASIDE}*"):  # A killed writer's folder may hold text that this site leaves out.
        shutil.rmtree(abandoned)
    with tempfile.TemporaryDirectory(prefix=_ASIDE, dir=out) as aside:
        folder = Folder(Path(aside), out)
        yield folder
        # List the old and the new files first, so that after a kill the next try still knows every file.
        (out / _LIST).write_text("\n".join(sorted(earlier | folder.names)))
        for name in sorted(folder.written, key=lambda name: name.endswith(".html")):
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            Path(aside, name).replace(out / name)
    for name in earlier - folder.names:
        (out / name).unlink(missing_ok=True)
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):  # The folder is not empty.
                (out / parent).rmdir()
    (out / _LIST).write_text("\n".join(sorted(folder.names)))


def _earlier_files(out: Path) -> set[str]:
    if (out / _LIST).exists():
        names = (out / _LIST).read_text().splitlines()
        return {name for name in names if name and (out / name).resolve().is_relative_to(out.resolve())}
    if out.exists() and any(not path.name.startswith(".") for path in out.iterdir()):
        raise GsmboardError(f"{out} holds files that are not a gsmboard site's. Give a new or an empty folder.")
    return set()
