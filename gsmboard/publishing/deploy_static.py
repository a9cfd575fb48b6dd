"""Publishing the static site as a Hugging Face Space, which is free."""

import json
import shutil
import tempfile
from collections import Counter
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import msgspec
from filelock import FileLock

from gsmboard.board import Board
from gsmboard.errors import GsmboardError
from gsmboard.hub.repo import Content, check_name, check_token
from gsmboard.progress import Progress
from gsmboard.publishing.consent import Consent
from gsmboard.publishing.plan import Plan, Say, described
from gsmboard.publishing.results import Results
from gsmboard.publishing.space import MARKERS, Space, card
from gsmboard.publishing.view import PublicCatalog
from gsmboard.reports import site
from gsmboard.scope import NO_BENCHMARK
from gsmboard.store.catalog import Catalog
from gsmboard.wording import counted

MOST_BYTES, MOST_FILES_A_FOLDER = 10**9, 10_000
_SETTINGS = MARKERS["static"]


@dataclass
class StaticPlan(Plan):
    responses: bool | None = None  # Whether to show responses. By default as at the last deploy, or else yes.
    public_dataset: bool = False  # The user knows that the dataset shows the text that the site leaves out.


class _Settings(msgspec.Struct):
    """The settings that a later deploy keeps. A static Space has no variables, so they are kept in a file."""

    dataset: str
    responses: bool


def deploy(plan: StaticPlan, own: Catalog, say: Say, showing: AbstractContextManager[Progress]) -> None:
    """All is made and checked here before anything goes up. Running it again is safe, also after a failure."""
    if not plan.dry_run:
        check_token()
    space = Space(plan.repo(plan.space, "space"), "static")
    all_private = plan.private or space.private
    earlier = _stored_settings(space)
    settings = _settings(plan, earlier)
    # The dataset's local copy is kept, so that each run is downloaded and graded once.
    copy = own.store.cache / "datasets" / settings.dataset.replace("/", "--")
    copy.mkdir(parents=True, exist_ok=True)
    with FileLock(copy / ".deploying"), tempfile.TemporaryDirectory() as folder:
        results = Results(settings.dataset, plan, own, copy, say)
        private_dataset = all_private or _dataset_is_private(results, plan, settings)

        results.gather(with_runs=True)
        _copy_studies(own, results.catalog)
        run_ids = _shown(results.catalog, own, settings.dataset, say)
        # A visitor can open a pull request only on a dataset that they can see.
        submit_to = settings.dataset if all_private or not private_dataset else None
        # The copy holds only what the dataset has or the user named. It is still shown through the public view,
        # since an earlier release may have put too much into the dataset.
        everything = Consent(results.catalog, [*results.catalog.benchmarks.available(), NO_BENCHMARK])
        board = Board(PublicCatalog(results.catalog, everything))
        out = Path(folder) / "site"
        with showing as progress:
            site.write(board, run_ids, out, responses=settings.responses, submit_to=submit_to, progress=progress)
        files = _checked_files(out, settings.responses) | {
            "README.md": card("static", plan.space, settings.dataset),
            _SETTINGS: json.dumps(msgspec.to_builtins(settings), indent=1).encode(),
        }
        space.create(plan.private)
        results.upload(private_dataset)
        has_changed = space.upload(files, "index.html", lambda path: path != ".gitattributes")
    shown = f"{counted(len(run_ids), 'run')} beside the published rows"
    if plan.dry_run:
        say("\n".join([*described("Static Space", space.repo, space.private), *results.dry_run_lines()]))
        say(f"The site would show {shown}, {'with' if settings.responses else 'without'} the text of their responses.")
        return
    say("\n".join([*space.lines(has_changed), f"It shows {shown}."]))
    if not submit_to:
        say("It asks for no submissions, since its dataset is private.")
    if not settings.responses:
        state = "private" if private_dataset else "public"
        say(f"It leaves out the text of questions and responses. The dataset holds that text, and is {state}.")
        if earlier and earlier.responses:
            say("The Space's history still holds the text of earlier deploys. To erase it, squash that history.")


def _dataset_is_private(results: Results, plan: StaticPlan, settings: _Settings) -> bool:
    """Text that the site leaves out must not go to a public dataset, unless the user has accepted that."""
    keep_text_back = not (settings.responses or plan.public_dataset)
    if not results.exists:
        return keep_text_back
    if keep_text_back and not results.private and results.adds_own_text:
        raise GsmboardError(
            f"The site leaves out the questions and responses, but they would go to {settings.dataset}, which is "
            "public. Nothing was published. Make that dataset private, name a new one with --dataset, or accept "
            "this with --public-dataset."
        )
    return results.private


def _settings(plan: StaticPlan, earlier: _Settings | None) -> _Settings:
    earlier = earlier or _Settings(plan.default_dataset, responses=True)
    dataset = plan.dataset or earlier.dataset
    check_name(dataset)
    return _Settings(dataset, earlier.responses if plan.responses is None else plan.responses)


def _stored_settings(space: Space) -> _Settings | None:
    if _SETTINGS not in space.files:
        return None
    try:
        return msgspec.json.decode(space.repo.content(_SETTINGS, space.files[_SETTINGS]), type=_Settings)
    except msgspec.DecodeError:
        raise GsmboardError(
            f"{_SETTINGS} in the space {space.repo.name} is damaged. Restore it from the Space's history."
        ) from None


def _copy_studies(own: Catalog, copy: Catalog) -> None:
    shutil.rmtree(copy.store.published, ignore_errors=True)
    if own.store.published.is_dir():
        shutil.copytree(own.store.published, copy.store.published)


def _shown(copy: Catalog, own: Catalog, dataset: str, say: Say) -> list[str]:
    """The ids of the dataset's runs that can be graded, and that the user has not removed on this machine.

    Without any, the site has the shipped examples.
    """
    removed = {run.id for run in own.every_run().values() if run.record.removed}
    shown = []
    for run in copy.runs():
        if run.id in removed:
            say(
                f"{run.name} ({run.id}) is removed on this machine, so the site leaves it out. To remove it in the "
                f"dataset too: GSMBOARD_DATASET={dataset} gsmboard remove {run.id}"
            )
        elif copy.scores(run):
            shown.append(run)
    of_the_dataset = [run for run in shown if not run.shipped]
    return [run.id for run in of_the_dataset or shown]


def _checked_files(out: Path, responses: bool) -> dict[str, Content]:
    """The site's files without hidden ones, if they are within the Hub's limits."""
    paths = {path.relative_to(out).as_posix(): path for path in sorted(out.rglob("*")) if path.is_file()}
    paths = {name: path for name, path in paths.items() if "/." not in f"/{name}"}
    remedy = f"Nothing was published. {'Deploy with --no-responses, or remove' if responses else 'Remove'} some runs."
    size = sum(path.stat().st_size for path in paths.values())
    if size > MOST_BYTES:
        raise GsmboardError(
            f"The site takes {size / 10**6:,.0f} MB, and a static Space holds {MOST_BYTES / 10**6:,.0f} MB. {remedy}"
        )
    # The Hub counts a folder's subfolders with its files.
    entries = {entry for name in map(PurePosixPath, paths) for entry in (name, *name.parents[:-1])}
    for folder, count in Counter(entry.parent for entry in entries).most_common():
        if count > MOST_FILES_A_FOLDER:
            raise GsmboardError(
                f"The site has {count:,} files in {folder}/, and the Hub allows {MOST_FILES_A_FOLDER:,}. {remedy}"
            )
    return dict(paths)
