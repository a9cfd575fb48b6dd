"""What a collection's data file says: where its files lie, whose responses they hold, and what they must amount to."""

import re
import shlex
from functools import cache
from pathlib import Path
from typing import Annotated

import msgspec

from gsmboard.errors import GsmboardError, InputError
from gsmboard.resources import RESULTS
from gsmboard.wording import listed

FOLDER = RESULTS / "collections"
GitHash = Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{40}$")]


class File(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A file of the repository. A hash or a size that is not given is taken from GitHub's list of the commit."""

    path: str
    blob: GitHash | None = None  # As `git ls-tree` prints it.
    size: int | None = None


class Model(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    files: list[File]
    pairs: int  # As the authors count them.
    accuracy: float | None = None  # In percent, of seeds and variants together, by the authors' grader.
    columns: dict[str, str] = {}  # As for `ingest --column`.
    prompt: str | None = None
    labels: dict[str, str] = {}  # As for `gsmboard label`.


class Collection(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str  # The data file's name.
    study: str  # The published study whose rows these responses belong to.
    description: str
    credit: str
    terms: str
    repository: str  # On GitHub, as OWNER/NAME.
    commit: GitHash
    benchmark: str
    models: dict[str, Model]  # By the names of the published rows.
    benchmark_file: File | None = None  # Without it, a built-in benchmark comes from the Hub.
    labels: dict[str, str] = {}  # Of every model.
    left_out: dict[str, str] = {}  # The study's other models, each with the reason.

    @property
    def origin(self) -> str:
        return f"{self.repository} at {self.commit}"

    def model_named(self, wanted: str) -> str:
        """The model that a name, or the start of a name, means. Case and punctuation do not count."""
        names = [*self.models, *self.left_out]
        found = [name for name in names if _letters(name) == _letters(wanted)]
        if not found:
            found = [name for name in names if _letters(name).startswith(_letters(wanted))]
        if len(found) > 1:
            raise GsmboardError(f"{wanted!r} fits several models. Choose from {listed(found)}.")
        if not found:
            raise GsmboardError(f"{self.name} has no model named {wanted!r}. Choose from {listed(list(self.models))}.")
        if found[0] in self.left_out:
            raise GsmboardError(f"{found[0]} cannot be fetched: {self.left_out[found[0]]}.")
        return found[0]


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def collections() -> dict[str, Collection]:
    return {path.stem: _read(path) for path in sorted(FOLDER.glob("*.toml"))}


@cache
def _read(path: Path) -> Collection:
    try:
        return msgspec.convert(msgspec.toml.decode(path.read_bytes()) | {"name": path.stem}, Collection)
    except msgspec.MsgspecError as error:
        remedy = "Write it like results/collections/gsm-plus-paper.toml."
        raise InputError(path.name, f"the collection cannot be read ({error})", remedy) from error


def fetch_command(study: str, model: str | None = None) -> str | None:
    """The command that gets a published row's responses, or without `model` the whole study's. None if none does."""
    for collection in collections().values():
        if collection.study != study:
            continue
        if model is None:
            return f"gsmboard fetch {collection.name}"
        if model in collection.models:
            return f"gsmboard fetch {collection.name} --model {shlex.quote(model)}"
    return None
