"""A leaderboard of how robustly language models solve math word problems.

docs/python.md describes the public names. Submodules may change in any release.
"""

import lazy_loader

# The names are in __init__.pyi. Each is imported on first use, since grading needs no DuckDB, and a table no grader.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
