"""DuckDB over the store: the query API, returning DataFrames."""

from gsmboard.board.board import Board

__all__ = ["Board"]
