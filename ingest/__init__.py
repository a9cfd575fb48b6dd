"""Batch jobs, one for each source of results. Run one with `python -m ingest.NAME`."""
