"""Mirroring a store to a Hugging Face dataset, which has the store's own layout and a public copy of each run."""

import os
import re
import tempfile
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from gsmboard import disk
from gsmboard.benchmarks.items import Benchmark
from gsmboard.benchmarks.registry import benchmark_file
from gsmboard.errors import GsmboardError
from gsmboard.hub.repo import Changes, File, Listing, Repo
from gsmboard.publishing.consent import Consent, not_named
from gsmboard.publishing.public import public_benchmark, public_record, public_run
from gsmboard.publishing.trusted import SEAL, trusted
from gsmboard.store import evidence
from gsmboard.store.catalog import Catalog, Run
from gsmboard.store.runs import NewRun, RunRecord, record_in

_STORED = re.compile(r"(annotations|benchmarks|runs|scores)/\w[\w.-]*\.parquet|records/\w+\.json")
# Scores are fetched only with their evidence, and a run exists once its record does.
_UPLOAD_ORDER = ("benchmarks", "scores", "runs", "records")


class Mirror:
    """Call its methods inside the store's `writing`, and write to the Hub before the disk.

    Text goes up only for a benchmark that is public, that the dataset has, or that is `named`.
    """

    def __init__(self, repo: Repo, catalog: Catalog, named: Collection[str] = ()) -> None:
        self.repo = repo
        self._catalog = catalog
        self._store = catalog.store
        self._consent = Consent(catalog, named)
        self._pulled: str | None = None  # The last commit that was pulled.
        self._benchmark_hashes: dict[str, str] = {}  # By the id of the dataset's file.
        # The dataset as of the last pull.
        self.is_private = True
        self.run_ids: set[str] = set()
        self.benchmarks: set[str] = set()  # The store's benchmarks that the dataset has too.

    @classmethod
    def from_environment(cls, catalog: Catalog, named: Collection[str] = ()) -> "Mirror | None":
        dataset = os.environ.get("GSMBOARD_DATASET", "").strip()
        return cls(Repo(dataset, "dataset"), catalog, named) if dataset else None

    def files(self, head: str) -> Listing:
        """The dataset's files, without what pull requests changed."""
        return trusted(self.repo, head, self.repo.listing(head))

    # From the dataset.

    def pull(self) -> None:
        """Bring the dataset's runs, benchmarks and records into the store."""
        info = self.repo.info()
        self.is_private = bool(info.private)
        head = info.sha or "main"
        if head == self._pulled:
            return
        there = self.files(head)
        wanted = {path: file for path, file in there.items() if _STORED.fullmatch(path) and self._is_needed(path, file)}
        # Evidence comes before its scores. If it were newer, the store would read it whole, to look for damage.
        self._fetch(wanted, ("benchmarks", "runs", "scores", "annotations"))
        self._fetch(wanted, ["records"], lambda path, content: self._store_record(path, content, there))
        self.run_ids = {Path(path).stem for path in there if _folder(path) == "records"}
        self.benchmarks = {name for name in self._catalog.benchmarks.available() if self._has_benchmark(name, there)}
        self._pulled = head

    def copy(self, there: Listing, folders: Sequence[str]) -> None:
        """Make these folders of the store hold what the dataset's do, and delete all else in them."""
        wanted = {path: file for path, file in there.items() if _STORED.fullmatch(path)}
        for local in [path for folder in folders for path in (self._store.root / folder).glob("[!.]*")]:
            path = self._path(local)
            if path in wanted and wanted[path].holds(local):
                del wanted[path]
                continue
            if local.parent == self._store.runs:
                self._store.drop_scores(local.stem)
            local.unlink()
        self._fetch(wanted, folders)

    def _fetch(
        self, wanted: Listing, folders: Sequence[str], write: Callable[[Path, bytes], None] = disk.write_bytes
    ) -> None:
        """Download the wanted files of these folders, and write them in the folders' order."""
        paths = [path for folder in folders for path in wanted if _folder(path) == folder]
        with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor(8) as pool:
            downloads = pool.map(lambda path: self.repo.download(path, wanted[path], temporary), paths)
            for path, downloaded in zip(paths, downloads, strict=True):
                write(self._store.root / path, downloaded.read_bytes())
                downloaded.unlink()

    def _is_needed(self, path: str, file: File) -> bool:
        local = self._store.root / path
        if _folder(path) == "scores":  # Scores point at rows of the evidence, so the two come from one place.
            return not self._store.evidence_path(local.name.partition("_")[0]).exists()
        if not local.exists():
            return True
        if _folder(path) == "annotations":
            return not file.holds(local)
        if _folder(path) != "records" or file.holds(local):
            return False
        try:
            own = self._store.whole_record(local.stem)
        except disk.NewerFormatError:
            return False
        # A damaged record is left alone, and the board warns of it.
        return own is not None and not file.holds(public_record(own).to_bytes())

    def _store_record(self, path: Path, content: bytes, there: Listing) -> None:
        """Apply the dataset's edits to the store's record, which keeps the private facts that the public copy lacks."""
        try:
            own = self._store.record(path.stem)
            theirs = record_in(content, path)
        except disk.UnreadableFileError:
            disk.write_bytes(path, content)
            return
        as_published = vars(public_record(own))
        edits = {name: value for name, value in vars(public_record(theirs)).items() if value != as_published[name]}
        rows = evidence_path(own.run_id)
        if "benchmark_hash" in edits and rows in there and evidence.is_public_copy(self._store.root / rows):
            self._store.drop_scores(own.run_id)  # A public copy has only the rows of its benchmark.
            self._fetch({rows: there[rows]}, ["runs"])
        if edits:
            self._store.save_record(replace(own, **edits))

    # To the dataset.

    def publish(self, runs: Sequence[NewRun], keep_record: bool = False, then_delete: Iterable[str] = ()) -> bool:
        """Upload the runs, and any of their benchmarks that the dataset lacks. Up to 99 runs appear at once.

        With `keep_record`, a run that the dataset has already stays as it is there.
        """

        def changes(there: Listing) -> Changes:
            files: dict[str, bytes] = {}
            for run in runs:
                record = run.record
                if evidence_path(record.run_id) not in there or (not keep_record and self._store.is_moved(record)):
                    files |= self._run_files(run, there)
                if record_path(record.run_id) not in there or not keep_record:
                    files |= self._benchmark_files(record, there)
                    files[record_path(record.run_id)] = public_record(record).to_bytes()
            return _in_order(files) | dict.fromkeys(then_delete)

        named = ", ".join(run.record.run_id for run in runs[:5])
        more = f" and {len(runs) - 5} more" if len(runs) > 5 else ""
        return self._commit(f"Add run {named}{more}" if runs else "Tidy up after pull requests", changes)

    def update(self, record: RunRecord, message: str, with_it: Sequence[RunRecord] = ()) -> bool:
        """Change these runs' records in one commit. A run that the dataset lacks stays private."""

        def changes(there: Listing) -> Changes:
            files: dict[str, bytes] = {}
            for each in (record, *with_it):
                path = record_path(each.run_id)
                if path not in there:
                    continue
                if self._store.is_moved(each):
                    files |= self._run_files(self._store.with_files(each), there)
                files[path] = public_record(each).to_bytes()
            return _in_order(files)

        return self._commit(f"{message} run {record.run_id}", changes)

    def annotate(self, run: Run, files: Mapping[str, bytes]) -> bool:
        """Upload annotations, by their files' names, unless the dataset lacks their run."""
        if run.shipped:
            return self.add_annotations(run.id, files)
        self.pull()
        if run.id not in self.run_ids or not self._catalog.scores(run):
            return False
        public = public_run(run.store.new_run(run.id), self._benchmark_of(run.record))
        return self.add_annotations(run.id, {name: public.annotation(content) for name, content in files.items()})

    def add_annotations(self, run_id: str, public_files: Mapping[str, bytes]) -> bool:
        changes = {f"annotations/{name}": content for name, content in public_files.items()}
        return self._commit(f"Annotate run {run_id}", lambda _there: changes)

    def add_benchmarks(self, names: Sequence[str]) -> bool:
        def changes(there: Listing) -> Changes:
            files: dict[str, bytes] = {}
            for name in names:
                if benchmark_path(name) not in there:
                    files |= self._benchmark_file(name)
            return files

        return self._commit(f"Add {', '.join(names)}", changes)

    def _commit(self, message: str, changes: Callable[[Listing], Changes]) -> bool:
        """Every commit first undoes what pull requests did to the board's files."""

        def after_undoing(head: str, there: Listing) -> Changes:
            files = trusted(self.repo, head, there)
            own = changes(files)
            undoing: dict[str, bytes | None] = dict.fromkeys(sorted(there.keys() - files.keys() - own.keys()))
            for path, file in files.items():
                if file != there.get(path) and path not in own:
                    undoing[path] = self.repo.content(path, file)
            return {**undoing, **own}

        return self.repo.commit(message, after_undoing, SEAL)

    def _run_files(self, run: NewRun, there: Listing) -> dict[str, bytes]:
        record = run.record
        files = self._benchmark_files(record, there)
        if record.benchmark is None and not self._consent.covers(None):
            raise not_named(f"Run {record.run_id}", None, self.repo.name)
        if not evidence.is_public_copy(bytes(run.evidence)):
            run = public_run(run, self._benchmark_of(record)).to_store()
        files[evidence_path(record.run_id)] = bytes(run.evidence)
        files[self._path(self._store.scores_path(record))] = run.scores
        return files

    def _benchmark_of(self, record: RunRecord) -> Benchmark | None:
        return self._catalog.benchmarks.load(record.benchmark) if record.benchmark else None

    def _benchmark_files(self, record: RunRecord, there: Listing) -> dict[str, bytes]:
        """The run's benchmark, if the dataset lacks it."""
        name = record.benchmark
        if name is None or self._has_benchmark(name, there):
            return {}
        if benchmark_path(name) in there:
            raise other_benchmark_there(name)
        if not self._consent.covers(name):
            deploy = f"gsmboard deploy OWNER/SPACE --dataset {self.repo.name}"
            raise not_named(f"Run {record.run_id}", name, self.repo.name, deploy)
        return self._benchmark_file(name)

    def _benchmark_file(self, name: str) -> dict[str, bytes]:
        if self._catalog.ships(name):
            return {}
        return {benchmark_path(name): benchmark_file(public_benchmark(self._catalog.benchmarks.load(name)))}

    def _has_benchmark(self, name: str, there: Listing) -> bool:
        """Whether the dataset has the very benchmark that has this name here."""
        path = benchmark_path(name)
        own, file = self._catalog.benchmarks.available().get(name), there.get(path)
        if own is None or file is None:
            return False
        if file.id not in self._benchmark_hashes:
            content = own.path if file.holds(own.path) else self.repo.content(path, file)
            try:
                self._benchmark_hashes[file.id] = disk.read_metadata(content).get("hash", "")
            except disk.UnreadableFileError:
                return False
        return self._benchmark_hashes[file.id] == own.hash

    def _path(self, local: Path) -> str:
        return local.relative_to(self._store.root).as_posix()


def other_benchmark_there(name: str) -> GsmboardError:
    return GsmboardError(
        f"The dataset's {name} is not the one on this machine, so nothing was published. Add yours under another "
        "--name, and move its runs there with `gsmboard regrade --benchmark`."
    )


def record_path(run_id: str) -> str:
    return f"records/{run_id}.json"


def evidence_path(run_id: str) -> str:
    return f"runs/{run_id}.parquet"


def benchmark_path(name: str) -> str:
    return f"benchmarks/{name}.parquet"


def _in_order(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {path: files[path] for path in sorted(files, key=lambda path: _UPLOAD_ORDER.index(_folder(path)))}


def _folder(path: str) -> str:
    return path.partition("/")[0]
