"""Opens an Inspect `.eval` archive as its header, followed by its samples."""

import re
from collections import defaultdict
from typing import Any

from gsmboard.errors import InputError
from gsmboard.formats import limits
from gsmboard.formats.containers.json_text import parse_json
from gsmboard.formats.containers.sources import Archive, Source
from gsmboard.formats.containers.table import Rows
from gsmboard.formats.errors import SAVE_AGAIN

# A sample is one member, or a folder with its parts.
_SAMPLE = re.compile(r"(?P<folder>samples/.*_epoch_\d+)(?:/sample)?\.json", re.DOTALL)
_ATTACHMENTS = re.compile(r"(?P<folder>samples/.*_epoch_\d+)/attachments/(?P<first>\d{1,9})\.json", re.DOTALL)


def inspect_rows(source: Source, archive: Archive) -> Rows:
    """An archive has no lines, so its samples are numbered from 1."""

    def load(name: str, kind: type = dict) -> Any:
        try:
            value = parse_json(f"{source.name}/{name}", b"".join(archive.chunks(name)).decode())
        except UnicodeDecodeError:  # Inspect writes only UTF-8.
            value = None
        if not isinstance(value, kind):
            raise InputError(f"{source.name}/{name}", "this part of the Inspect log is damaged", SAVE_AGAIN, 1)
        return value

    samples = []  # Each sample's folder and member.
    attachments = defaultdict(list)  # For each folder, its lists of attachments: the first one's index, and the member.
    for name in archive.members:
        if match := _SAMPLE.fullmatch(name):
            samples.append((match["folder"], name))
        if match := _ATTACHMENTS.fullmatch(name):
            attachments[match["folder"]].append((int(match["first"]), name))

    # A log has no header until its evaluation ends.
    header = load("header.json" if "header.json" in archive.members else "_journal/start.json")
    yield 1, {"status": "started"} | header
    for number, (folder, name) in enumerate(samples, 1):
        limits.check_rows(source.name, number, number)
        sample = load(name)
        if f"{folder}/metadata.json" in archive.members:
            sample["metadata"] = load(f"{folder}/metadata.json")
        if folder in attachments:
            sample["attachments"] = {}
            for first, member in attachments[folder]:
                for index, text in enumerate(load(member, list), first):
                    sample["attachments"][str(index)] = text
        yield number, sample
