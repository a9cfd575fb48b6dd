"""The studies' tables, printed as Markdown."""

from collections.abc import Iterable, Sequence


def show_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(*(f"| {' | '.join(row)} |" for row in (headers, ["---"] * len(headers), *rows)), "", sep="\n")
