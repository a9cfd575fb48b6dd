"""Creating or updating a Docker Space, which runs the live board, and its results dataset."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gsmboard.hub.calls import HubError
from gsmboard.hub.repo import check_token
from gsmboard.publishing.plan import Plan, Say, described
from gsmboard.publishing.results import Results
from gsmboard.publishing.space import Space, card
from gsmboard.resources import APP_ROOT, PACKAGE
from gsmboard.store.catalog import Catalog

_ROOT_FILES = ("app.py", "Dockerfile", "requirements.txt", ".streamlit/config.toml")
# Files are chosen by their endings, so that nothing else in a checkout is uploaded.
_FOLDERS = {
    "gsmboard": (PACKAGE, (".py", ".pyi", ".sql", ".svg", ".md", ".html", ".css", ".js")),
    "pages": (APP_ROOT / "pages", (".py",)),
    "ingest": (APP_ROOT / "ingest", (".py",)),
    "results": (APP_ROOT / "results", (".csv", ".toml", ".gz", ".json", ".parquet", ".txt")),
}
# Without these settings, uploads get 403 inside the Space's frame. They need HTTPS, so only the Space has them.
_FRAME_VARIABLES = {
    "STREAMLIT_SERVER_XSRF_COOKIE_SAME_SITE": "none",
    "STREAMLIT_SERVER_XSRF_COOKIE_PARTITIONED": "true",
}


@dataclass
class DockerPlan(Plan):
    owners: Sequence[str] = ()
    secrets: dict[str, str] = field(default_factory=dict, repr=False)

    def variables(self, dataset: str) -> dict[str, str]:
        owners = {"GSMBOARD_OWNERS": ",".join(self.owners)} if self.owners else {}
        return {"GSMBOARD_DATASET": dataset, **owners, **_FRAME_VARIABLES}


def space_files(space: str, dataset: str) -> dict[str, bytes]:
    """The app in a checkout's layout, even when gsmboard runs from an installed wheel."""
    paths = {name: APP_ROOT / name for name in _ROOT_FILES}
    for name, (folder, endings) in _FOLDERS.items():
        for path in sorted(folder.rglob("*")):
            inner = path.relative_to(folder)
            is_left_out = any(part == "_app" or part.startswith(".") for part in inner.parts)
            if path.suffix in endings and not is_left_out:
                paths[f"{name}/{inner.as_posix()}"] = path
    return {name: path.read_bytes() for name, path in paths.items()} | {"README.md": card("space", space, dataset)}


def deploy(plan: DockerPlan, catalog: Catalog, say: Say) -> None:
    """Each step leaves alone what is already as wanted, so running it again is safe, also after a failure."""
    if not plan.dry_run:
        check_token()
    try:
        _deploy(plan, catalog, say)
    except HubError as error:
        if error.status != 402:
            raise
        raise HubError(
            f"{error} A Docker Space needs a paid plan for its owner. A static one is free: "
            f"gsmboard deploy {plan.space} --static",
            error.status,
        ) from error


def _deploy(plan: DockerPlan, catalog: Catalog, say: Say) -> None:
    space = Space(plan.repo(plan.space, "space"), "docker")
    present = space.repo.variables() if space.exists else {}
    dataset = plan.dataset or present.get("GSMBOARD_DATASET") or plan.default_dataset
    with tempfile.TemporaryDirectory() as folder:
        results = Results(dataset, plan, catalog, Path(folder), say)
        results.gather(with_runs=False)
        space.create(plan.private)  # The Space comes first, since it may need a paid plan.
        results.upload(space.private)

    # Each change of a variable restarts the Space.
    variables = {name: value for name, value in plan.variables(dataset).items() if present.get(name) != value}
    for name, value in variables.items():
        space.repo.set_variable(name, value)
    for name, value in plan.secrets.items():
        space.repo.set_secret(name, value)
    files = space_files(plan.space, dataset)
    has_changed = space.upload(files, "Dockerfile", lambda path: path.partition("/")[0] in _FOLDERS)
    if plan.dry_run:
        lines = described("Space", space.repo, space.private)
        lines += [f"  Variable {name}={value}" for name, value in variables.items()]
        lines += [f"  Secret {name}" for name in plan.secrets]
        say("\n".join([*lines, *results.dry_run_lines()]))
    else:
        say("\n".join(space.lines(has_changed)))
