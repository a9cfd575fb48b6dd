"""The Questions page's filters. Each figure elsewhere links to the filters that list exactly its items."""

from collections.abc import Sequence

import pandas as pd

from gsmboard.terms import CATEGORIES, FACETS, FAILURES, OUTCOMES, UNKNOWN, title

LABELS = {
    "perturbation": "Perturbation",
    "perspective": "Perspective",
    "category": "Pair category",
    "verdict": "Verdict",
    "failure": "How it is wrong",
    "outcome": "Outcome",
    "facet": "Skill, type or size",
}
_WORDS = {
    "changed": "Seed only or variant only",
    "paired": "Any that is in a pair",
    "wrong_step": "Right, with a wrong step",
    "original_answer": "Gives its seed's gold",
}


def value_words(name: str, value: str) -> str:
    if name == "facet" and value != "any":
        return " ".join(map(title, value.split(":", 1)))
    return _WORDS.get(value) or title(value)


def words(name: str, value: str) -> str:
    return f"{LABELS[name]}: {value_words(name, value)}"


def options(
    items: pd.DataFrame, other_parts: Sequence[str] = (), other_perspectives: Sequence[str] | None = ()
) -> dict[str, list[str]]:
    """The values that each filter can take on a run's items.

    The other parts and perspectives are offered too. If `other_perspectives` is None, that filter is left out.
    """
    parts = list(dict.fromkeys([*items["perturbation"].dropna(), *other_parts]))
    unknown = [UNKNOWN] if items["unknown"].any() else []
    found: dict[str, list[str]] = {name: [] for name in LABELS}
    if parts:
        found["perturbation"] = list(dict.fromkeys(["all", *(part for part in parts if part != "any")]))
        found["category"] = [*CATEGORIES, "changed", "paired", *unknown]
    if other_perspectives is not None:
        found["perspective"] = list(dict.fromkeys([*items["perspective"].dropna(), *other_perspectives]))
    found["verdict"] = ["wrong", "right", "wrong_step", *unknown]
    found["failure"] = [*FAILURES, "original_answer", "cut_off"]
    found["outcome"] = [*OUTCOMES, "cut_off"]
    for facet in FACETS:
        if facet in items:
            found["facet"] += [f"{facet}:{value}" for value in sorted(set(items[facet].dropna()))]
    return {name: values for name, values in found.items() if values}
