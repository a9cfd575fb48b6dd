"""Files read and graded without the board, whose queries take many times as long as a small file does."""

from collections import defaultdict
from statistics import fmean

import pyarrow as pa
import pyarrow.parquet as pq

from gsmboard.pipeline.read import Options
from gsmboard.pipeline.stages import prepare


def graded(paths, catalog, **options):
    """The runs' reports. Their only figure is the accuracy, worked out from their scores."""
    return reports_of(prepare(paths, catalog, Options(**options)))


def reports_of(runs):
    for prepared in runs:
        rows = pq.ParquetFile(pa.BufferReader(prepared.run.scores)).read(["grader", "item", "score"])
        by_item = defaultdict(list)
        for row in rows.to_pylist():
            if row["grader"] == "default" and row["score"] is not None:
                by_item[row["item"]].append(row["score"])
        prepared.report.metrics = {"accuracy": fmean(map(fmean, by_item.values()))}
    return [prepared.report for prepared in runs]


def offered(question):
    """The reports of each of a question's choices."""
    return [reports_of(choice.prepared) for choice in question.choices]
