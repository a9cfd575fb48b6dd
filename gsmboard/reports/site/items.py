"""A run's items as the files that the Questions page loads: a list at once, and cards and responses when opened.

Runs that answered the same items share the files of their questions.
"""

from collections.abc import Hashable, Sequence
from functools import cache
from typing import Any

import pandas as pd

from gsmboard import wording
from gsmboard.board import Board
from gsmboard.reports import cards, item_filters, tables
from gsmboard.reports.charts import colours
from gsmboard.reports.site.address import FileAddress
from gsmboard.reports.site.folder import Folder
from gsmboard.scope import Scope
from gsmboard.wording import Row

_CHARACTERS_A_FILE = 400_000
_OF_A_QUESTION = ["family", "item", "perturbation", "perspective", "question", "seed_question", "gold"]
_OF_A_SAMPLE = [
    *("item", "sample", "counted", "score", "f1", "outcome", "answer", "rule", "response"),
    *("span_start", "span_end", "first_error_step", "step_rewards", "cut_off", "gives_seed_gold"),
]
_FILTERED_BY = ("score", "outcome", "first_error_step", "cut_off", "gives_seed_gold")


class ItemFiles:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._questions: dict[bytes, str] = {}

    def of_run(self, board: Board, run_id: str, scope: Scope) -> str:
        """Write the run's files, and give the name of its list, which names the others."""
        items = board.items(run_id, scope)
        items = items.assign(family=items["seed"].fillna(items["item"]))
        questions = items.sort_values(["family", "item"])[_OF_A_QUESTION]
        options = item_filters.options(items)
        filters = [(name, value) for name, values in options.items() for value in values]
        passing = [
            items.index.isin(board.run_items.filtered(run_id, scope, **{name: value}).index) for name, value in filters
        ]
        passed = _Numbered()
        summaries = _Numbered()
        places = {item: place for place, item in enumerate(questions["item"])}
        listed = tables.records(items[["item", "samples", "score", "unknown", "answer", "outcome"]])
        rows = [
            [places[row["item"]], summaries[cards.verdict(row)], passed[tuple(passes)]]
            for row, *passes in zip(listed, *(each.tolist() for each in passing), strict=True)
        ]
        folder = f"responses/{run_id}"
        responses = self._responses(board, run_id, scope, filters)
        index = {
            "questions": self._question_files(questions),
            "responses": self._by_family(folder, questions, responses),
            "items": rows,
            "summaries": list(summaries),
            "passes": [[at for at, passes in enumerate(each) if passes] for each in passed],
            "filters": [
                [name, item_filters.LABELS[name], value, item_filters.value_words(name, value)]
                for name, value in filters
            ],
        }
        return self._folder.write_data(folder, index)

    def _question_files(self, questions: pd.DataFrame) -> str:
        key = pd.util.hash_pandas_object(questions, index=False).to_numpy().tobytes()
        if key not in self._questions:
            rows = tables.records(questions)
            families, parts = _Numbered(), _Numbered()
            marked = {row["item"]: cards.card(row, link=FileAddress("questions")) for row in rows}
            listed = [
                [
                    row["item"],
                    families[row["family"]],
                    parts[row["perturbation"], row["perspective"]],
                    cards.without_passage(row["question"]),
                ]
                for row in rows
            ]
            index = {
                "items": listed,
                "parts": [[wording.title(part or "question"), colours.of_part(part, group)] for part, group in parts],
                "cards": self._by_family("questions", questions, marked),
            }
            self._questions[key] = self._folder.write_data("questions", index)
        return self._questions[key]

    def _responses(self, board: Board, run_id: str, scope: Scope, filters: Sequence[tuple[str, str]]) -> dict[str, Any]:
        """Each item's HTML. With several samples: their tally, and what lets the script choose among them."""

        @cache
        def unfit(*values: Hashable) -> list[int]:
            sample = dict(zip(_FILTERED_BY, values, strict=True))
            return [at for at, (name, value) in enumerate(filters) if not cards.fits(sample, {name: value})]

        def about(sample: Row) -> list[Any]:
            misses = unfit(*(sample[name] for name in _FILTERED_BY))
            return [cards.one_sample(sample), wording.verdict(sample["score"]), sample["answer"], misses]

        return {
            item: [cards.tally(samples), *map(about, samples)] if len(samples) > 1 else cards.one_sample(samples[0])
            for item, samples in cards.by_item(board.responses(run_id, scope)[_OF_A_SAMPLE]).items()
        }

    def _by_family(self, folder: str, questions: pd.DataFrame, values: dict[str, Any]) -> list[tuple[int, str]]:
        """Files of whole families, each after the place of its first item."""
        files, start, size = [], 0, 0
        items, families = questions["item"].tolist(), [*questions["family"], None]
        for end, item in enumerate(items, 1):
            size += len(str(values[item]))
            if end == len(items) or (size > _CHARACTERS_A_FILE and families[end] != families[end - 1]):
                files.append((start, self._folder.write_data(folder, [values[each] for each in items[start:end]])))
                start, size = end, 0
        return files


class _Numbered(dict[Any, int]):
    """Gives each new key the next number, so that a list can name a repeated value by it."""

    def __missing__(self, key: Hashable) -> int:
        self[key] = len(self)
        return self[key]
