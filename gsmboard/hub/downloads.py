"""One public file of a dataset, from the Hub or from the Hugging Face cache."""

import re
from pathlib import Path

from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

from gsmboard.hub.calls import COMMAND, VISITOR, reading, with_retries

_PROBE_SECONDS = 5
_COMMIT = re.compile(r"[0-9a-f]{40}")


def download(what: str, repo: str, revision: str, filename: str) -> Path:
    """The file's path in the cache. Raises HubError."""
    if _COMMIT.fullmatch(revision) and (path := cached(repo, revision, filename)):
        return path
    url = hf_hub_url(repo, filename, repo_type="dataset", revision=revision)

    def probe(token: bool | None) -> bool | None:
        get_hf_file_metadata(url, token=token, timeout=_PROBE_SECONDS)
        return token

    # A quick request comes first, since hf_hub_download would retry a dead network for half a minute.
    working_token = reading(what, probe, VISITOR._replace(retries_silence=False))

    def fetch() -> str:
        return hf_hub_download(repo, filename, repo_type="dataset", revision=revision, token=working_token)

    return Path(with_retries(what, fetch, VISITOR._replace(deadline=COMMAND.deadline)))


def cached(repo: str, revision: str, filename: str) -> Path | None:
    """The copy that any program on this machine downloaded earlier."""
    found = try_to_load_from_cache(repo, filename, repo_type="dataset", revision=revision)
    if isinstance(found, str):
        return Path(found)
    if _COMMIT.fullmatch(revision):
        return None
    # `datasets` downloads by commit, which leaves no note of the branch.
    copies = Path(constants.HF_HUB_CACHE).glob(f"datasets--{repo.replace('/', '--')}/snapshots/*/{filename}")
    return max(filter(Path.is_file, copies), key=lambda path: path.lstat().st_mtime, default=None)


def commit_of(path: Path, filename: str) -> str:
    """The commit of a cached file. The cache has a folder for each commit."""
    return path.parents[filename.count("/")].name
