"""The one way in, for the page, the CLI, the API and the jobs: read, match to a benchmark, grade, report."""

from gsmboard.submission.drafting import Options, prepare
from gsmboard.submission.intake import commit, ingest, measure, stage
from gsmboard.submission.report import Prepared, Report

__all__ = ["Options", "Prepared", "Report", "commit", "ingest", "measure", "prepare", "stage"]
