"""Grades the runs in results/predictions into results/graded: python -m measurements.graded_examples"""

import datetime
import re

from gsmboard.generate.output import save
from gsmboard.pipeline.shipped import GRADED, grade_into
from gsmboard.scoring.schema import SCORES_VERSION
from gsmboard.store import examples


def replace_example(name: str, responses: bytes, run_id: str) -> None:
    """Put a study's new run in place of the listed file of this name, and drop the old run's annotations."""
    every = [*examples.listed_in(examples.ON_THE_BOARD), *examples.listed_in(examples.TO_FETCH)]
    (old,) = (example for example in every if example.path.name == f"{name}.jsonl.gz")
    save([responses], old.path, force=True)
    for path in examples.ANNOTATIONS.glob(f"{old.run_id}_*.parquet"):
        path.unlink()
    if run_id != old.run_id:
        listing = old.path.with_name("runs.toml")
        text = re.sub(rf"{old.run_id}(.*){old.date}", rf"{run_id}\g<1>{datetime.date.today()}", listing.read_text())
        listing.write_text(text)


if __name__ == "__main__":
    grade_into(GRADED)
    print(f"Wrote results/graded with scores of version {SCORES_VERSION}.")
