"""What the user asked a deploy to publish, and what a dry run says of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gsmboard.hub.calls import COMMAND
from gsmboard.hub.rehearsal import Rehearsal
from gsmboard.hub.repo import Repo, check_name
from gsmboard.store.catalog import Run
from gsmboard.wording import counted, one_line

Say = Callable[[str], object]


@dataclass
class Plan:
    space: str
    dataset: str | None = None  # By default the Space's present dataset, or else SPACE-results.
    private: bool = False
    runs: Sequence[Run] = ()
    benchmarks: Sequence[str] = ()  # The benchmarks whose text may be published.
    dry_run: bool = False

    def __post_init__(self) -> None:
        for name in filter(None, (self.space, self.dataset)):
            check_name(name)

    @property
    def default_dataset(self) -> str:
        return f"{self.space}-results"

    def repo(self, name: str, kind: str) -> Repo:
        return Rehearsal(name, kind) if self.dry_run else Repo(name, kind, COMMAND)


def described(title: str, repo: Repo, is_private: bool) -> list[str]:
    """A repository of a dry run: who could see it, and each file that would change."""
    assert isinstance(repo, Rehearsal)
    if is_private:
        visibility = "private"
    elif repo.not_asked:
        visibility = "public if it is new"
    else:
        visibility = "public"
    lines = [f"{title} {repo.name} ({visibility}): {counted(len(repo.sizes), 'file')} would change"]
    if repo.not_asked:
        lines.append(f"  It is taken to be new, since the Hub could not be asked. {repo.not_asked}")
    for path, size in repo.sizes.items():
        lines.append(f"  {one_line(path)} ({'deleted' if size is None else counted(size, 'byte')})")
    return lines
