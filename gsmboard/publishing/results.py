"""A deploy's work on the results dataset: done on a local copy first, and uploaded afterwards."""

import re
from collections.abc import Sequence
from pathlib import Path

from gsmboard import disk
from gsmboard.benchmarks.items import Benchmark
from gsmboard.errors import GsmboardError
from gsmboard.hub.calls import HubError
from gsmboard.hub.pull_requests import author_of
from gsmboard.pipeline.commit import commit
from gsmboard.pipeline.report import Prepared
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.publishing import merged, sent
from gsmboard.publishing.consent import Consent, NotNamedError, not_named
from gsmboard.publishing.mirror import Mirror, benchmark_path, evidence_path, other_benchmark_there, record_path
from gsmboard.publishing.plan import Plan, Say, described
from gsmboard.publishing.public import public_benchmark, public_record, public_run
from gsmboard.publishing.space import card
from gsmboard.publishing.trusted import SUBMISSIONS
from gsmboard.scope import NO_BENCHMARK
from gsmboard.store.catalog import Catalog, Run
from gsmboard.wording import one_line

_SUBMISSION = re.compile(rf"{SUBMISSIONS}/\w{{1,64}}{re.escape(sent.ENDING)}", re.ASCII)


class Results:
    """The copy, in `folder`, is a store of its own, so that no other run of the owner's can get into it."""

    def __init__(self, name: str, plan: Plan, own: Catalog, folder: Path, say: Say) -> None:
        self.catalog = open_catalog(folder)
        self._plan = plan
        self._own = own
        self._say = say
        self._benchmarks = [name for name in plan.benchmarks if name != NO_BENCHMARK]
        # The user's own runs are checked as they are copied. A merged submission is in the dataset already.
        self._mirror = Mirror(plan.repo(name, "dataset"), self.catalog, [*plan.benchmarks, NO_BENCHMARK])
        info = self._mirror.repo.info_if_there()
        self.exists, self.private = info is not None, bool(info and info.private)
        self._there = self._mirror.files(info.sha or "main") if info else {}
        self._accepted: list[str] = []  # The ids of new runs.
        self._done_with: list[str] = []  # The paths of the submissions to delete.

    @property
    def adds_own_text(self) -> bool:
        """Whether questions or responses from this machine would go up."""
        paths = [evidence_path(run.id) for run in self._plan.runs]
        paths += [benchmark_path(name) for name in self._benchmarks]
        return any(path not in self._there for path in paths)

    def gather(self, with_runs: bool) -> None:
        """Fill the copy with the dataset's benchmarks, the plan's runs and the merged submissions.

        `with_runs` also copies the dataset's own runs.
        """
        submissions = [path for path in self._there if path.startswith(f"{SUBMISSIONS}/") and "/." not in path]
        with self.catalog.store.writing():
            if with_runs:  # Their scores are made here, and never taken from the dataset.
                self._mirror.copy(self._there, ["benchmarks", "runs", "annotations", "records"])
            elif submissions or self._plan.runs or self._benchmarks:
                self._mirror.copy(self._there, ["benchmarks"])
            self._add_own()
        self._accept(submissions)

    def _add_own(self) -> None:
        for name in self._benchmarks:
            self._add_benchmark(self._own.benchmarks.load(name))
        for run in self._plan.runs:
            if self._own.scores(run) is None:
                raise GsmboardError(f"Run {run.id} cannot be graded, so nothing was published. Run `gsmboard regrade`.")
            if self._is_new(run) or run.annotations:
                self._add_run(run)

    def _is_new(self, run: Run) -> bool:
        return record_path(run.id) not in self._there

    def _add_run(self, run: Run) -> None:
        benchmark = run.benchmark_in(self._own.benchmarks)
        public = public_run(run.store.new_run(run.id), benchmark)
        if self._is_new(run):
            is_there = benchmark is not None and benchmark.name in self.catalog.benchmarks.available()
            if not (is_there or Consent(self._own, self._plan.benchmarks).covers_run(run)):
                raise not_named(f"{run.name} ({run.id})", run.record.benchmark, self._mirror.repo.name)
            if benchmark:
                self._add_benchmark(benchmark)
            self.catalog.store.add([public.to_store()])
        for each in run.annotations:
            disk.write_bytes(
                self.catalog.store.annotations / each.path.name, public.annotation(disk.read_bytes(each.path))
            )

    def _add_benchmark(self, benchmark: Benchmark) -> None:
        known = self.catalog.benchmarks.available().get(benchmark.name)
        if known and known.hash != benchmark.hash:
            raise other_benchmark_there(benchmark.name)
        self.catalog.benchmarks.add(public_benchmark(benchmark))

    def _accept(self, submissions: Sequence[str]) -> None:
        known = {Path(path).stem for path in self._there if path.startswith("records/")}
        known |= {run.id for run in self._own.every_run().values() if run.shipped or run.record.removed}
        known |= {run.id for run in self._plan.runs}
        for path in submissions:
            try:
                result = self._graded(path, known)
            except NotNamedError:
                raise
            except GsmboardError as error:
                if isinstance(error, HubError) and error.status not in (403, 404):
                    raise
                cause = str(error).removeprefix(path).lstrip(",: ")
                self._say(one_line(f"Skipped {path}: {cause} To drop it, delete it in the dataset."))
                continue
            self._done_with.append(path)
            if isinstance(result, str):
                self._say(f"{path} is run {result}, which the board has or you removed. That stays as it is.")
                continue
            commit([result], self.catalog.store)
            known.add(result.report.run_id)
            self._accepted.append(result.report.run_id)

    def _graded(self, path: str, known: set[str]) -> Prepared | str:
        if not _SUBMISSION.fullmatch(path):
            raise GsmboardError("`gsmboard submit` did not write this file.")
        repo, file = self._mirror.repo, self._there[path]
        data = repo.content(path, file)
        submitter = author_of(repo, path, file.revision) or "a pull request"
        try:
            return merged.graded(path, data, submitter, known, self.catalog.benchmarks, self._own.benchmarks)
        except (GsmboardError, OSError):
            raise
        except Exception as error:  # Whatever a stranger's file sets off, the other runs must still go up.
            raise GsmboardError(f"it could not be graded ({type(error).__name__}).") from error

    def upload(self, private: bool) -> None:
        repo, store = self._mirror.repo, self.catalog.store
        self.private = repo.create(private)
        readme = {"README.md": card("dataset", self._plan.space, repo.name)}
        repo.commit("Add the dataset's card", lambda _head, files: {} if "README.md" in files else readme)
        self._tell(f"Dataset: {repo.url}")
        # This commit comes first, since it also undoes whatever else the pull requests changed.
        accepted = list(map(store.new_run, self._accepted))
        self._mirror.publish(accepted, keep_record=True, then_delete=self._done_with)
        for run_id in self._accepted:
            self._tell(f"Accepted {self._submitted(run_id)}")
        if self._benchmarks:
            self._mirror.add_benchmarks(self._benchmarks)
        for run in self._plan.runs:
            # The dataset's record wins over this machine's, since the run may have been edited or removed there.
            is_new = self._is_new(run) and self._mirror.publish([store.new_run(run.id)], keep_record=True)
            if names := [each.path.name for each in run.annotations]:
                self._mirror.add_annotations(run.id, {name: (store.annotations / name).read_bytes() for name in names})
            self._tell(f"{'Published' if is_new else 'Already published:'} {run.name} ({run.id})")

    def dry_run_lines(self) -> list[str]:
        lines = described("Dataset", self._mirror.repo, self.private)
        new_runs = [public_record(run.record) for run in self._plan.runs if self._is_new(run)]
        of_runs = [record.benchmark for record in new_runs if record.benchmark]
        for name in dict.fromkeys(self._benchmarks + of_runs):
            if benchmark_path(name) not in self._there and not self._own.ships(name):
                lines.append(f"Benchmark {name} would go up, with its questions and golds.")
        for record in new_runs:
            name = record.label or record.model
            lines.append(f"Run {record.run_id} would go up as {name}, with its graded questions and responses.")
        return lines + [f"Would accept {self._submitted(run_id)}" for run_id in self._accepted]

    def _submitted(self, run_id: str) -> str:
        record = self.catalog.store.record(run_id)
        basis = f"regraded on {record.benchmark}" if record.benchmark else "self-reported, on its own golds"
        return f"{record.model} ({run_id}) from {record.submitter}: {basis}"

    def _tell(self, what_was_done: str) -> None:
        if not self._plan.dry_run:
            self._say(what_was_done)
