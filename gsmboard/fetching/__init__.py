"""Public collections of responses, downloaded from their authors and graded here.

A collection is a file in `results/collections/`, and `collection` describes its fields. `download` gets its files, and
`runs` makes a run of each model's. Pages import only `collection`, which downloads nothing.
"""
