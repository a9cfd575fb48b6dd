"""No verdict on a shipped run changes unless GRADER_VERSION does, since stored scores are keyed by it.

After raising the version, write the snapshot again: python -m tests.promises.test_shipped_verdicts
"""

import hashlib
import json
import os
import sys
import tempfile
from itertools import zip_longest
from pathlib import Path

import pytest

from gsmboard import Board, Scope
from gsmboard.grading import GRADER_VERSION

ROOT = Path(__file__).resolve().parents[2]
SNAPSHOT = ROOT / "tests" / "fixtures" / "shipped-verdicts.json"
REWRITE = "Write the snapshot again with `python -m tests.promises.test_shipped_verdicts`."
# One character a sample, by whether the default grader and the paper's find it right.
MARKS = {(False, False): ".", (True, False): "d", (False, True): "p", (True, True): "#"}
WIDTH = 100


def graded_now():
    """The cache of shipped runs must be new, since a kept one would hold an earlier grader's verdicts."""
    board = Board()
    rows = board.table().query("source != 'published'").sort_values("run_id")
    return {row.run_id: verdicts(board, row) for row in rows.itertuples()}


def verdicts(board, row):
    default, paper = (
        board.responses(row.run_id, Scope(grader=grader)).sort_values(["item", "pair_tag", "sample"])
        for grader in ("default", "paper")
    )
    marks = "".join(MARKS[pair] for pair in zip(default["score"] == 1, paper["score"] == 1, strict=True))
    readings = [
        [value if isinstance(value, str) else None for value in rows[column]]
        for rows in (default, paper)
        for column in ("answer", "outcome")
    ]
    return {
        "name": f"{row.model}, {row.prompt}, {row.benchmark}",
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


def test_shipped_verdicts_change_only_with_the_grader_version(with_shipped):
    snapshot = json.loads(SNAPSHOT.read_text())
    if snapshot["grader_version"] != GRADER_VERSION:
        pytest.fail(f"The snapshot is of grader {snapshot['grader_version']}, not {GRADER_VERSION}. {REWRITE}")
    now = graded_now()
    if problem := unannounced(snapshot, now):
        pytest.fail(problem)
    assert sorted(now) == sorted(snapshot["runs"]), f"A run's id must last. If runs were added or dropped: {REWRITE}"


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
        os.environ.update(HOME=folder, XDG_CACHE_HOME=folder, GSMBOARD_HOME=f"{folder}/home")
        os.environ.update(GSMBOARD_SHIPPED_RUNS="")
        rewrite(SNAPSHOT, graded_now())
    print(f"Wrote {SNAPSHOT.name} for grader {GRADER_VERSION}.")
