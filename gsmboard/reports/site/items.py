"""A run's items as the files that the Questions page loads: a list at once, and cards and responses when opened.

Runs that answered the same items share the files of their questions. The store remembers which files a run has, so
that writing the site again makes only those of the runs that changed.
"""

import hashlib
import pickle
import tempfile
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from operator import itemgetter
from typing import Any, BinaryIO

import msgspec
import pandas as pd
import pyarrow as pa

from gsmboard import disk, formatting, terms
from gsmboard.board import Board
from gsmboard.board import items as board_items
from gsmboard.board.kept_tables import KeptTables
from gsmboard.reports import cards, item_filters, tables
from gsmboard.reports.charts import colours
from gsmboard.reports.site.address import FileAddress
from gsmboard.reports.site.folder import Folder
from gsmboard.scope import Scope
from gsmboard.store.run import Run

_BYTES_A_FILE = 400_000
_OF_A_QUESTION = ["family", "item", "perturbation", "perspective", "question", "seed_question", "gold"]
_OF_A_SAMPLE = [
    *("item", "sample", "counted", "score", "f1", "outcome", "answer", "rule", "response"),
    *("span_start", "span_end", "first_error_step", "step_rewards", "cut_off", "gives_seed_gold"),
]
_FILTERED_BY = ("score", "outcome", "first_error_step", "cut_off", "gives_seed_gold")


class ItemFiles:
    def __init__(self, folder: Folder, kept: KeptTables) -> None:
        self._folder = folder
        self._kept = kept

    def of_run(self, board: Board, run: Run, scope: Scope) -> str:
        """Write the run's files, and give the name of its list, which names the others."""
        benchmark = board.benchmarks().get(run.record.benchmark or "")
        key = ("site's responses", run.scores_state, scope, benchmark and disk.stamp(benchmark.path))
        return self._once(key, lambda: self._run_files(board, run.id, scope))[0]

    def _once(self, key: object, write: Callable[[], list[str]]) -> list[str]:
        """The names of the files that `write` makes. It is not called if the site has those files already."""
        known = self._kept.find(key)
        if known is not None and self._folder.reuse(names := known["name"].to_pylist()):
            return list(names)
        names = write()
        self._kept.keep(key, pa.table({"name": names}))
        return names

    def _run_files(self, board: Board, run_id: str, scope: Scope) -> list[str]:
        items = board.items(run_id, scope)
        items = items.assign(family=items["seed"].fillna(items["item"]))
        questions = items.sort_values(["family", "item"])[_OF_A_QUESTION]
        options = item_filters.options(items)
        filters = [(name, value) for name, values in options.items() for value in values]
        passing = [board_items.passes(items, name, value).tolist() for name, value in filters]
        passed = _Numbered()
        summaries = _Numbered()
        places = {item: place for place, item in enumerate(questions["item"].tolist())}
        listed = tables.records(items[["item", "samples", "score", "unknown", "answer", "outcome"]])
        rows = [
            [places[row["item"]], summaries[cards.verdict(row)], passed[tuple(passes)]]
            for row, *passes in zip(listed, *passing, strict=True)
        ]
        folder = f"responses/{run_id}"
        content = hashlib.sha256(
            msgspec.json.encode(pa.Table.from_pandas(questions, preserve_index=False).to_pydict())
        ).hexdigest()
        question_files = self._once(("site's questions", content), lambda: self._question_files(questions))
        with tempfile.TemporaryFile() as waiting:
            responses = self._responses(board, run_id, scope, filters, waiting)
            response_files = self._by_family(folder, questions, responses)
        index = {
            "questions": question_files[0],
            "responses": response_files,
            "items": rows,
            "summaries": list(summaries),
            "passes": [[at for at, passes in enumerate(each) if passes] for each in passed],
            "filters": [
                [name, item_filters.LABELS[name], value, item_filters.value_words(name, value)]
                for name, value in filters
            ],
        }
        return [self._folder.write_data(folder, index), *question_files, *(name for _, name in response_files)]

    def _question_files(self, questions: pd.DataFrame) -> list[str]:
        """The list of the questions, and then the files of their cards."""
        rows = {row["item"]: row for row in tables.records(questions)}
        families, parts = _Numbered(), _Numbered()
        listed = [
            [
                row["item"],
                families[row["family"]],
                parts[row["perturbation"], row["perspective"]],
                cards.without_passage(row["question"]),
            ]
            for row in rows.values()
        ]
        link = FileAddress("questions")
        card_files = self._by_family("questions", questions, lambda item: str(cards.card(rows[item], link=link)))
        index = {
            "items": listed,
            "parts": [[terms.title(part or "question"), colours.of_part(part, group)] for part, group in parts],
            "cards": card_files,
        }
        return [self._folder.write_data("questions", index), *(name for _, name in card_files)]

    def _responses(
        self, board: Board, run_id: str, scope: Scope, filters: Sequence[tuple[str, str]], waiting: BinaryIO
    ) -> Callable[[str], object]:
        """Gives an item's HTML. With several samples: their tally, and what lets the script choose among them."""

        @cache
        def unfit(*values: Hashable) -> list[int]:
            sample = dict(zip(_FILTERED_BY, values, strict=True))
            return [at for at, (name, value) in enumerate(filters) if not cards.fits(sample, {name: value})]

        # An item's samples may lie far apart, and all samples' HTML may not fit in memory, so it waits on disk.
        places: dict[str, list[int]] = defaultdict(list)
        for batch in board.run_items.response_batches(run_id, scope):
            for sample in tables.records(batch[_OF_A_SAMPLE]):
                misses = unfit(*[sample[name] for name in _FILTERED_BY])
                entry = (cards.one_sample(sample), formatting.verdict(sample["score"]), sample["answer"], misses)
                kept = {"sample": sample["sample"], "score": sample["score"], "counted": sample["counted"]}
                places[sample["item"]].append(waiting.tell())
                pickle.dump(kept | {"entry": entry}, waiting)

        def sample_at(place: int) -> Any:
            waiting.seek(place)
            return pickle.load(waiting)

        def of_item(item: str) -> object:
            samples = sorted(map(sample_at, places[item]), key=itemgetter("sample"))
            if len(samples) == 1:
                return samples[0]["entry"][0]
            return [cards.tally(samples), *(sample["entry"] for sample in samples)]

        return of_item

    def _by_family(
        self, folder: str, questions: pd.DataFrame, of_item: Callable[[str], object]
    ) -> list[tuple[int, str]]:
        """Files of whole families, each after the place of its first item."""
        files, waiting, size = [], [], 0
        items, families = questions["item"].tolist(), [*questions["family"].tolist(), None]
        for end, item in enumerate(items, 1):
            encoded = msgspec.json.encode(of_item(item))
            waiting.append(msgspec.Raw(encoded))
            size += len(encoded)
            if end == len(items) or (size > _BYTES_A_FILE and families[end] != families[end - 1]):
                files.append((end - len(waiting), self._folder.write_data(folder, waiting)))
                waiting, size = [], 0
        return files


class _Numbered(dict[Any, int]):
    """Gives each new key the next number, so that a list can name a repeated value by it."""

    def __missing__(self, key: Hashable) -> int:
        self[key] = len(self)
        return self[key]
