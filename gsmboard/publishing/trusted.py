"""A results dataset without what pull requests did to it, beyond adding submissions.

Anybody can open a pull request with any files, and an owner merges it with one click. So the history decides what
counts. Each of the mirror's commits puts the changed files back and is sealed, so only later merges need a look.
"""

import logging
from functools import cache

from gsmboard.hub.pull_requests import merges_since
from gsmboard.hub.repo import Listing, Repo
from gsmboard.wording import counted, one_line

SEAL = "Pull requests up to here have added only submissions."
SUBMISSIONS = "submissions"
# A .gitignore is guarded too, since it could make the Hub drop the files of our commits.
_GUARDED = ("annotations", "benchmarks", "runs", "scores", "records", SUBMISSIONS, ".gitignore")


def trusted(repo: Repo, head: str, there: Listing) -> Listing:
    """The files of `head`, each as it was before any pull request changed it. A file changed since then stays."""

    @cache
    def listing(commit: str) -> Listing:
        return there if commit == head else repo.listing(commit)

    files = dict(there)
    for merge in merges_since(repo, head, SEAL):
        before, after = listing(merge.parent), listing(merge.commit)
        undone = []
        for path in sorted(before.keys() | after.keys()):
            folder = path.partition("/")[0]
            is_new_submission = folder == SUBMISSIONS and path not in before
            is_changed_by_merge = _id(before, path) != _id(after, path) == _id(files, path)
            if folder not in _GUARDED or is_new_submission or not is_changed_by_merge:
                continue
            undone.append(path)
            if path in before:
                files[path] = before[path]
            else:
                del files[path]
        if undone:
            _warn(repo.name, merge.number, len(undone), one_line(", ".join(undone[:3])))
    return files


def _id(files: Listing, path: str) -> str | None:
    return files[path].id if path in files else None


@cache
def _warn(dataset: str, number: int, files: int, examples: str) -> None:
    """The cache makes each warning appear once."""
    logging.getLogger("gsmboard").warning(
        "Warning: pull request #%d of %s changed %s that only the board writes, such as %s. That does not count, and "
        "is undone with the board's next commit.",
        number,
        dataset,
        counted(files, "file"),
        examples,
    )
