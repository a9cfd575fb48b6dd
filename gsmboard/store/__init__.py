"""What is kept on disk: runs, their responses and scores, and published figures.

docs/internals.md lists the store's files.

- A run's id hashes its model, prompt and records, so a link survives regrading. `run_id.py` is frozen, so that a better
  grader never makes a second run of the same file.
- A field that an older file lacks reads as null or its default, so adding one needs no new format.
- Each file is written under a temporary name, synced and renamed, and a run's record goes last. So a crash leaves only
  whole runs.
- Files carry a format version, now 1, and Parquet pages carry a checksum.
- Metrics are cached by scope, views, statistics and DuckDB's version. Other queries' results are cached by a hash of
  all of gsmboard's code, up to 256 MB.

Raise `GRADER_VERSION` when a verdict can change (a snapshot test checks this), `SCORES_VERSION` when matching or the
scores' columns do, and `READER_VERSION` when a file can give other records. When a file from an earlier reader is given
again, it supersedes its run only if its responses differ. After raising any, run
`python -m measurements.graded_examples`.
"""
