"""The one pipeline for the page, the CLI, the API, the jobs and the shipped runs. Start reading at `stages`.

A file is parsed once, workers hand over compressed records, and responses are graded and written in batches,
which bounds memory.
"""
