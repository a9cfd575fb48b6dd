"""The benchmarks that a store holds, and downloading the built-in ones."""

import logging
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from gsmboard import disk
from gsmboard.benchmarks.items import Benchmark
from gsmboard.benchmarks.perturbations import Perturbation
from gsmboard.errors import GsmboardError, Message, Remedy
from gsmboard.terms import LANGUAGES


class HubFile(NamedTuple):
    repo: str
    revision: str
    filenames: tuple[str, ...]
    items: int
    otherwise: tuple[str, ...] = ()  # Files with the same content, in case the dataset no longer has `filenames`.
    # The benchmark whose questions this one mostly shares. A run goes to a revision only by name, or by having all
    # of its questions.
    revises: str | None = None

    @property
    def filename(self) -> str:
        return self.filenames[0]


_GSM_PLUS_REVISION = "3b708db57b96a16e8e3368ed2956990c0809440e"
_TEST = "test-00000-of-00001"
_MGSM = ("en", *LANGUAGES)
BUILT_IN = {
    "gsm-plus": HubFile("qintongli/GSM-Plus", _GSM_PLUS_REVISION, (f"data/{_TEST}.jsonl",), 11_871),
    "gsm-plus-mini": HubFile("qintongli/GSM-Plus", _GSM_PLUS_REVISION, ("data/testmini-00000-of-00001.jsonl",), 2_700),
    "gsm-plus-v0": HubFile("qintongli/GSM-Plus-v0", "main", ("gsmplus_test.jsonl",), 11_871),
    "gsm8k": HubFile("openai/gsm8k", "main", (f"main/{_TEST}.parquet",), 1_319),
    "gsm8k-platinum": HubFile(
        "madrylab/gsm8k-platinum",
        "e762492455a1cf7967de89f05b6bef72fc713b66",
        (f"main/{_TEST}.parquet",),
        1_209,
        revises="gsm8k",
    ),
    "gsm-hard": HubFile("reasoning-machines/gsm-hard", "main", ("gsmhardv2.jsonl",), 2_309),
    "gsm-symbolic": HubFile(
        "apple/GSM-Symbolic",
        "93b5b3758d9d9841ffe81d6cd2ae2b030685b078",
        ("main/test.jsonl", "p1/test.jsonl", "p2/test.jsonl"),
        12_600,
    ),
    "mgsm": HubFile(
        "juletxara/mgsm",
        "main",
        tuple(f"mgsm_{code}.tsv" for code in _MGSM),
        2_750,
        otherwise=tuple(f"{code}/{_TEST}.parquet" for code in _MGSM),
    ),
}
GSM_PLUS_VERSIONS = ("gsm-plus", "gsm-plus-mini", "gsm-plus-v0")

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
_RESERVED = ("gsm-plus-any", "self-reported")  # These name a choice of runs on the board.
_RETRY_SECONDS = 300


class BenchmarkInfo(NamedTuple):
    name: str
    hash: str
    origin: str
    items: int
    pairs: int
    path: Path
    perturbations: tuple[Perturbation, ...] = ()  # Empty in an older file.
    unchanged: int = 0
    options: tuple[str, ...] = ()  # The command-line options that the benchmark was added with.
    has_text: bool = True  # False in a public view that keeps its questions private.


class DownloadError(GsmboardError):
    """A built-in benchmark could not be had from the Hub."""


def is_a_revision(benchmark: Benchmark) -> bool:
    return benchmark.name in BUILT_IN and BUILT_IN[benchmark.name].revises is not None


def is_for_training(name: str) -> bool:
    """A benchmark is a test, unless its name has the word "train", as in gsm8k-train."""
    return bool({"train", "training"} & set(re.split(r"[^a-z]+", name.lower())))


def add_command(name: str) -> str:
    """What to do for a built-in benchmark where the Hub cannot be reached."""
    file = BUILT_IN[name]
    if len(file.filenames) > 1:
        return (
            f"download https://huggingface.co/datasets/{file.repo}/tree/{file.revision} and run: "
            f"gsmboard benchmark add FOLDER --name {name}"
        )
    return (
        f"download https://huggingface.co/datasets/{file.repo}/resolve/{file.revision}/{file.filename} and run: "
        f"gsmboard benchmark add {Path(file.filename).name} --name {name}"
    )


def benchmark_file(benchmark: Benchmark, options: Sequence[str] = ()) -> bytes:
    facts = {
        "hash": benchmark.hash,
        "origin": benchmark.origin,
        "options": options,
        "perturbations": [each._asdict() for each in benchmark.perturbations],
        "items": len(benchmark.items),
        "pairs": benchmark.pairs,
        "unchanged": benchmark.unchanged,
    }
    return disk.parquet_bytes(benchmark.to_table(), facts)


class BenchmarkRegistry:
    """The benchmarks in several folders. A new benchmark goes to the first folder."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self.folders = folders
        self._failed_at = -float("inf")
        self.unreadable: dict[str, str] = {}  # A benchmark's name, and what is wrong with its file.

    def available(self) -> dict[str, BenchmarkInfo]:
        """The benchmarks that are on disk. A file that cannot be read is named in a warning."""
        found: dict[str, BenchmarkInfo] = {}
        unreadable = {}
        paths = [path for folder in self.folders for path in disk.files_in(folder, ".parquet")]
        for path in paths:
            try:
                found.setdefault(path.stem, _info(path, disk.stamp(path)))
            except disk.UnreadableFileError as error:
                unreadable[path.stem] = str(error)
                if path.stem not in self.unreadable:
                    logging.getLogger("gsmboard").warning("Warning: %s", error)
        self.unreadable = unreadable
        return found

    def load(self, name: str, replace_damaged: bool = False) -> Benchmark:
        """Load a benchmark by its name. A built-in benchmark is downloaded if need be."""
        available = self.available()
        if name in self.unreadable and not (replace_damaged and name in BUILT_IN):
            message = self.unreadable[name]
            if name in BUILT_IN:
                message = Message(message, f"Or download it again: gsmboard benchmark get {name}")
            raise disk.UnreadableFileError(message)
        if name in available:
            return _load(available[name])
        if name in BUILT_IN:
            return self._download(name)
        choices = ", ".join(sorted({*available, *BUILT_IN}))
        cause = f"There is no benchmark named {name!r}. Choose one of {choices}."
        raise GsmboardError(Message(cause, Remedy.ADD_A_BENCHMARK.given()))

    def load_all(self) -> list[Benchmark]:
        """An unreadable benchmark is an error, since its runs would silently go to another benchmark."""
        return [self.load(name) for name in (*self.available(), *self.unreadable)]

    def download_missing(self) -> None:
        """Get the built-in benchmarks that are not here yet, as far as the Hub or its cache has them."""
        here = {*self.available(), *self.unreadable}
        for name in BUILT_IN:
            if name in here:
                continue
            with suppress(GsmboardError):
                # Do not make every upload wait for a Hub that is out of reach.
                self._download(name, ask_hub=not self._hub_failed_lately())

    def add(self, benchmark: Benchmark, options: Sequence[str] = ()) -> bool:
        """Keep a benchmark, and say whether it is new. A name never changes its content."""
        if not _NAME.fullmatch(benchmark.name) or benchmark.name in _RESERVED:
            raise GsmboardError(
                f"{benchmark.name!r} cannot name a benchmark. Use up to 64 letters, digits, dots and dashes, "
                f"and not {' or '.join(_RESERVED)}."
            )
        folder = self.folders[0]
        path = folder / f"{benchmark.name}.parquet"
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            if known := self.available().get(benchmark.name):
                if known.hash != benchmark.hash:
                    raise GsmboardError(
                        f"The name {benchmark.name} belongs to other content (from {known.origin}), and runs may "
                        "rest on it. Add this file under another --name."
                    )
                if disk.is_whole(known.path):
                    return False
            if not disk.is_whole(path):
                disk.set_aside(path)
            disk.write_bytes(path, benchmark_file(benchmark, options))
        return True

    def gsm8k(self) -> Benchmark:
        """GSM8K, for the benchmarks that are built on it and lack its questions or its golds."""
        return self.load("gsm8k")

    def _download(self, name: str, ask_hub: bool = True) -> Benchmark:
        from gsmboard.benchmarks.layouts import read_benchmark
        from gsmboard.hub.downloads import commit_of

        file = BUILT_IN[name]
        causes: list[str] = []
        for filenames in (file.filenames, file.otherwise):
            if paths := self._fetch_all(name, filenames, ask_hub, causes):
                origin = f"{file.repo} at {commit_of(paths[0], filenames[0])}"
                benchmark, _ = read_benchmark(paths, name, origin, gsm8k=self.gsm8k)
                self.add(benchmark)
                return benchmark
        cause = causes[0] if causes else f"{name} is not here."
        raise DownloadError(Message(cause, Remedy.DOWNLOAD_A_BENCHMARK.given(benchmark=name, steps=add_command(name))))

    def _hub_failed_lately(self) -> bool:
        return time.monotonic() < self._failed_at + _RETRY_SECONDS

    def _fetch_all(self, name: str, filenames: Sequence[str], ask_hub: bool, causes: list[str]) -> list[Path]:
        """The paths of all these files, or no paths if any file is missing."""
        paths = []
        for filename in filenames:
            path = self._fetch(name, filename, ask_hub, causes)
            if path is None:
                return []
            paths.append(path)
        return paths

    def _fetch(self, name: str, filename: str, ask_hub: bool, causes: list[str]) -> Path | None:
        """One file, from the Hub or else from its cache. Why the Hub did not give it is added to `causes`."""
        from gsmboard.hub.calls import HubError
        from gsmboard.hub.downloads import cached, download

        place = BUILT_IN[name].repo, BUILT_IN[name].revision, filename
        try:
            if ask_hub and not (causes and self._hub_failed_lately()):
                return download(f"download {name}", *place)
        except HubError as error:
            causes.append(str(error))
            if error.status is None or error.status == 429 or error.status >= 500:
                self._failed_at = time.monotonic()
        return cached(*place)


@lru_cache(maxsize=256)
def _info(path: Path, stamp: disk.Stamp | None) -> BenchmarkInfo:
    """Read a file's metadata. `stamp` is only part of the cache's key, so that a changed file is read again."""
    facts = disk.read_metadata(path)
    try:
        stated = tuple(
            Perturbation(each["name"], each["perspective"], each["description"], each["unanswerable"])
            for each in facts.get("perturbations", ())
        )
        return BenchmarkInfo(
            name=path.stem,
            items=facts["items"],
            pairs=facts["pairs"],
            hash=facts["hash"],
            origin=facts["origin"],
            path=path,
            perturbations=stated,
            unchanged=facts.get("unchanged", 0),
            options=tuple(facts.get("options", ())),
        )
    except (KeyError, TypeError, AttributeError) as error:
        raise disk.damaged(path, error) from error


@lru_cache(maxsize=16)
def _load(info: BenchmarkInfo) -> Benchmark:
    return Benchmark.from_table(
        info.name, info.hash, info.origin, disk.read_table(info.path), info.perturbations, info.unchanged
    )
