"""What a page opens on, before the visitor has chosen: runs that can fill it, and the user's before the examples."""

from collections import Counter
from collections.abc import Iterable, Sequence

import pandas as pd

from gsmboard.board.queries import EVERYTHING, Queries
from gsmboard.board.selection import shown_under
from gsmboard.scope import ANY_GSM_PLUS, Scope
from gsmboard.store import annotations
from gsmboard.store.run import Run
from gsmboard.store.runs import KINDS, LABELS, PUBLISHED


class Opening:
    def __init__(self, queries: Queries) -> None:
        self._queries = queries

    def benchmark(self, scope: Scope, needs: Sequence[str] = ()) -> str:
        """The user's benchmark, or else GSM-Plus. A run counts if it has all that a page `needs`: pairs, or labels."""
        runs = self._queries.runs(scope)
        if "pairs" in needs:
            unpaired = {name for name, info in self._queries.catalog.benchmarks.available().items() if not info.pairs}
            runs = [run for run in runs if run.record.benchmark not in unpaired]
        for label in set(needs) & set(LABELS):
            runs = [run for run in runs if getattr(run.record, label) is not None]
        previews = [run for run in runs if run.preview]
        return next(iter(own_benchmarks(previews or runs)), ANY_GSM_PLUS)

    def added_benchmarks(self) -> set[str]:
        """These are on offer even without a run. Some shipped ones have none until the examples are fetched."""
        catalog = self._queries.catalog
        return {name for name in catalog.benchmarks.available() if not catalog.ships(name)}

    def newest_first(self, rows: pd.DataFrame, scope: Scope) -> list[str]:
        """The ids of the rows that were graded here. Among equally new runs, the run with most pairs comes first."""
        known = {run.id: run for run in self._queries.runs(scope)}
        ids = rows.sort_values("pairs", ascending=False, kind="stable")["run_id"]
        return [run.id for run in _in_order(known[run_id] for run_id in ids if run_id in known)]

    def first_choice(self, rows: pd.DataFrame, scope: Scope, most: int) -> list[str]:
        """The runs for a chart: the newest, the best published row of each kind, then the best of the rest."""
        newest = self.newest_first(rows, scope)[: most - len(KINDS)]
        leaders = rows[rows["source"] == PUBLISHED].drop_duplicates("kind")["run_id"]
        return list(dict.fromkeys([*newest, *leaders, *rows["run_id"]]))[:most]

    def most_telling(self, rows: pd.DataFrame, scope: Scope) -> pd.DataFrame:
        """These rows without the examples that no reward model has scored, unless that is true of them all."""
        examples = [run for run in self._queries.runs(scope) if run.record.example]
        scored = {run.id for run in examples if annotations.reward_models(run.annotations)} & set(rows["run_id"])
        if not scored:
            return rows
        unscored = {run.id for run in examples} - scored
        return rows[~rows["run_id"].isin(unscored)]

    @staticmethod
    def first_subject(accuracies: pd.DataFrame) -> str:
        """The user's model with most prompts if it has several, or else a paper's best model."""
        is_published = accuracies["source"] == PUBLISHED
        has_several = accuracies["prompts"] > 1
        own = accuracies[has_several & ~is_published & ~accuracies["example"]]
        published = accuracies[has_several & is_published]
        if own.empty and not published.empty:
            return str(published.groupby("subject")["accuracy"].mean().idxmax())
        return str((accuracies if own.empty else own)["subject"].iloc[0])

    def first_shipped(self) -> Run | None:
        """The example to send a visitor to, unless the user has runs."""
        runs = _in_order(self._queries.runs(EVERYTHING))
        return runs[0] if runs and runs[0].record.example else None


def own_or_examples(runs: Sequence[Run]) -> list[Run]:
    return [run for run in runs if not run.record.example] or list(runs)


def own_benchmarks(runs: Iterable[Run]) -> list[str]:
    """The benchmarks of the user's runs, the one with most runs first. Among equals, the newest run decides."""
    counts = Counter(shown_under(run.record.benchmark) for run in _in_order(runs) if not run.record.example)
    return [name for name, _ in counts.most_common()]


def _in_order(runs: Iterable[Run]) -> list[Run]:
    """The visitor's preview, the latest additions, then the examples from the largest model down."""

    def place(run: Run) -> tuple[bool, str, float]:
        if run.record.example:
            return False, "", run.record.parameters or 0
        return run.preview, run.record.added, 0

    return sorted(runs, key=place, reverse=True)
