"""Benchmarks: their items, their files, and the ones that a store holds or can download."""

from gsmboard.benchmarks.items import Benchmark, Item
from gsmboard.benchmarks.layouts import read_benchmark
from gsmboard.benchmarks.shelf import BUILT_IN, GSM_PLUS_VERSIONS, BenchmarkInfo, DownloadError, Shelf, add_command

__all__ = [
    "BUILT_IN",
    "GSM_PLUS_VERSIONS",
    "Benchmark",
    "BenchmarkInfo",
    "DownloadError",
    "Item",
    "Shelf",
    "add_command",
    "read_benchmark",
]
