"""How often other projects' files are read rightly: python -m measurements.reading MANIFEST FOLDER

MANIFEST lists each file's repository, commit, path and true accuracies, as public_files.jsonl does. FOLDER holds the
files as OWNER/REPOSITORY/PATH. The benchmarks are those of your store, and nothing is stored.

The manual's figures are one trial, of commit 198b138. A model that had not seen the readers took a small file from each
of 20 GitHub projects, half of them robustness studies, so the truths are model-labelled. A right reading gives the true
runs and pairs, within one point or one item. The 33 files in public_files.jsonl were used in development, and say
nothing about new files.
"""

import json
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gsmboard
from gsmboard.pipeline.report import Report

RIGHT, OFFERED, NOT_OFFERED = "right", "asked, with the right choice", "asked, without it"
REFUSED, WRONG = "refused", "stored wrong"


def is_right(reports: Sequence[Report], truth: dict[str, Any]) -> bool:
    """The true runs, each within one point or one item, and with pairs where the file has them."""
    if len(reports) != len(truth["accuracy"]) or (truth.get("pairs") and not all(each.pairs for each in reports)):
        return False
    in_order = sorted(reports, key=lambda report: report.metrics["accuracy"])
    return all(
        abs(report.metrics["accuracy"] - true) <= max(0.01, 1 / report.items) + 1e-4
        for report, true in zip(in_order, sorted(truth["accuracy"]), strict=True)
    )


def outcome(file: Path, truth: dict[str, Any]) -> str:
    try:
        return RIGHT if is_right(gsmboard.ingest(file, dry_run=True), truth) else WRONG
    except gsmboard.NeedsChoiceError as question:
        return OFFERED if any(is_right(choice.runs, truth) for choice in question.choices) else NOT_OFFERED
    except gsmboard.InputError:
        return REFUSED


def main() -> None:
    manifest, folder = map(Path, sys.argv[1:])
    counts = Counter(dict.fromkeys((RIGHT, OFFERED, NOT_OFFERED, REFUSED, WRONG), 0))
    for truth in map(json.loads, manifest.read_text().splitlines()):
        found = outcome(folder / truth["repo"] / truth["path"], truth)
        counts[found] += 1
        print(f"{found:<30}{truth['repo']}", flush=True)
    print("; ".join(f"{name}: {count}" for name, count in counts.items()))


if __name__ == "__main__":
    main()
