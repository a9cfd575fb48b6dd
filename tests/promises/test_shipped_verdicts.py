"""No verdict on an example run changes unless GRADER_VERSION does, since stored scores are keyed by it.

After raising the version, write the snapshot again: python -m tests.promises.test_shipped_verdicts
"""

import hashlib
import json
import shutil
import sys
import tempfile
from itertools import zip_longest
from pathlib import Path

import pytest

from gsmboard import Board, Scope, disk
from gsmboard.grading import GRADER_VERSION
from gsmboard.pipeline import shipped
from gsmboard.pipeline.grade_examples import add_examples
from gsmboard.store.catalog import Catalog

ROOT = Path(__file__).resolve().parents[2]
SNAPSHOT = ROOT / "tests" / "fixtures" / "shipped-verdicts.json"
REWRITE = "Write the snapshot again with `python -m tests.promises.test_shipped_verdicts`."
# One character a sample, by whether the default grader and the paper's find it right.
MARKS = {(False, False): ".", (True, False): "d", (False, True): "p", (True, True): "#"}
WIDTH = 100
# The training study's later policies write just as tiny-sft does, and would double the time that this takes.
MORE_MODELS = ("SmolLM2", "Gen", "tiny-sft", "tiny-seeds-only")


def graded_now(folder):
    """The shipped runs and the other examples, all graded afresh into a store in this folder."""
    shipped.grade_into(folder / "graded")
    catalog = Catalog(shutil.copytree(folder / "graded", folder / "home"))
    add_examples(catalog, MORE_MODELS)
    board = Board(catalog)
    runs = sorted(catalog.runs(), key=lambda run: run.id)
    return {run.id: verdicts(board, run) for run in runs}


def verdicts(board, run):
    default, paper = (
        board.responses(run.id, Scope(grader=grader)).sort_values(["item", "pair_tag", "sample"])
        for grader in ("default", "paper")
    )
    marks = "".join(MARKS[pair] for pair in zip(default["score"] == 1, paper["score"] == 1, strict=True))
    readings = [
        [value if isinstance(value, str) else None for value in rows[column]]
        for rows in (default, paper)
        for column in ("answer", "outcome")
    ]
    return {
        "name": f"{run.name}, {run.record.prompt}, {run.record.benchmark}",
        "answers": hashlib.sha256(json.dumps(readings).encode()).hexdigest()[:16],
        "verdicts": [marks[at : at + WIDTH] for at in range(0, len(marks), WIDTH)],
    }


def changes(before, now):
    found = []
    for run_id in sorted(before.keys() & now.keys()):
        old, new = before[run_id], now[run_id]
        pairs = list(zip_longest("".join(old["verdicts"]), "".join(new["verdicts"])))
        if count := sum(was != mark for was, mark in pairs):
            found.append(f"{run_id} ({old['name']}): {count} of {len(pairs)} verdicts changed")
        elif old["answers"] != new["answers"]:
            found.append(f"{run_id} ({old['name']}): the verdicts hold, but answers or outcomes changed")
    return found


def unannounced(snapshot, now):
    """What is wrong with these verdicts under this version, if anything."""
    if snapshot["grader_version"] == GRADER_VERSION and (found := changes(snapshot["runs"], now)):
        return "\n".join([f"GRADER_VERSION is still {GRADER_VERSION}. Raise it, or undo the change to:", *found])
    return None


def rewrite(path, now):
    if path.exists() and (problem := unannounced(json.loads(path.read_text()), now)):
        sys.exit(problem)
    path.write_text(json.dumps({"grader_version": GRADER_VERSION, "runs": now}, indent=1) + "\n")


def test_shipped_verdicts_change_only_with_the_grader_version(tmp_path):
    snapshot = json.loads(SNAPSHOT.read_text())
    if snapshot["grader_version"] != GRADER_VERSION:
        pytest.fail(f"The snapshot is of grader {snapshot['grader_version']}, not {GRADER_VERSION}. {REWRITE}")
    now = graded_now(tmp_path)
    if problem := unannounced(snapshot, now):
        pytest.fail(problem)
    assert sorted(now) == sorted(snapshot["runs"]), f"A run's id must last. If runs were added or dropped: {REWRITE}"
    # This finds a change to the scores or records for which no version was raised.
    assert contents(tmp_path / "graded") == contents(shipped.GRADED), "Run `python -m measurements.graded_examples`."


def contents(store):
    """Another release of PyArrow writes other bytes, so the files are compared as they read."""
    records = {path.name: path.read_text() for path in store.glob("records/*.json")}
    return records | {path.name: disk.read_table(path) for path in store.glob("*/*.parquet")}


@pytest.mark.parametrize(
    ("change", "named"), [({"verdicts": ["#.d."]}, "abc .* 2 of 4 verdicts"), ({"answers": "1"}, "abc .* answers")]
)
def test_the_snapshot_takes_a_change_only_under_another_version(tmp_path, change, named):
    run = {"name": "m", "answers": "0", "verdicts": ["##.."]}
    now, path = {"abc": run | change}, tmp_path / "snapshot.json"
    rewrite(path, {"abc": run})
    with pytest.raises(SystemExit, match=named):
        rewrite(path, now)
    assert json.loads(path.read_text())["runs"] == {"abc": run}
    path.write_text(json.dumps({"grader_version": "older", "runs": {"abc": run}}))
    rewrite(path, now)
    assert json.loads(path.read_text()) == {"grader_version": GRADER_VERSION, "runs": now}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        rewrite(SNAPSHOT, graded_now(Path(folder)))
    print(f"Wrote {SNAPSHOT.name} for grader {GRADER_VERSION}.")
