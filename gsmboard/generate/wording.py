"""Small pieces of English that the generators share."""

from collections.abc import Sequence


def capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} {conjunction} {items[-1]}"
