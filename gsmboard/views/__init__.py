"""The SQL views, one relation a file.

`scores` feeds `item_scores`, `paired_items`, `seed_terms`, `estimates` and `leaderboard`, through the views between
them. Every estimate, interval, test and rank reads `seed_terms`. A new rate is one `term(name, a, b)` there, and its
name in `_macros.sql` and `summaries.sql`. Give it a `_max` term too, so that unknown verdicts widen it, and put it into
words with `formatting.rate` and `formatting.assured`.

Planning the views costs more than running them on a small run, so ask for rows with `engine.fetch`, which plans once.

Each process has its own in-memory DuckDB, since a database file would lock the command line out while a server runs.
Each query sets its scope as variables on its own cursor, so views need no arguments. Past 1 GB, DuckDB spills to the
temporary folder.
"""
