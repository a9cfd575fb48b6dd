"""Where a figure leads."""

import pandas as pd

from gsmboard.board import Board
from gsmboard.formats.perturbation_names import SEED
from gsmboard.reports.address import Address, Value
from gsmboard.reports.cards import Response
from gsmboard.reports.html_tables import counted_by
from gsmboard.scope import Scope


def with_its_family(here: Address, run_id: str, response: Response) -> Address:
    """The same sample on the Questions page, where its seed and variants stand below it."""
    item = response.sample["item"]
    sample = str(response.number) if len(response.samples) > 1 else None
    return here.behind(run_id, item=item, **{f"sample_{item}": sample})


class Leads:
    """The addresses behind this page's figures. A published figure has no items, and leads to its report."""

    def __init__(self, here: Address, board: Board, scope: Scope, only: frozenset[str] | None = None) -> None:
        """A static site may hold the items of `only` some runs."""
        self._here = here
        runs = board.runs(Scope(previews=scope.previews))
        self._graded = {run.id for run in runs}
        self._with_items = {run.id for run in runs if run.has_text and (only is None or run.id in only)}

    def has_items(self, run_id: str) -> bool:
        return run_id in self._with_items

    def report(self, run_id: str) -> Address:
        return self._here.to("report", run=run_id)

    def items(self, run_id: str, part: str | None = None, by: str = "perturbation", /, **filters: Value) -> Address:
        return self._here.behind(run_id, part, by, **filters) if run_id in self._with_items else self.report(run_id)

    def counted(self, rows: pd.DataFrame, metric: str, run_id: str, part: str) -> Address | None:
        """Exactly the items that a run's bar counts."""
        if run_id not in self._with_items:
            return None
        pairs = rows.loc[rows["run_id"] == run_id, "pairs"].max()
        by = "perturbation" if "perturbation" in rows else "perspective"
        return self.items(run_id, part, by, **counted_by(metric, {"pairs": pairs}))

    def sampling_point(self, run_id: str, rule: str, samples: int) -> Address:
        return self.items(run_id, rule=rule, samples=str(samples))

    def skill(self, facet: str, run_id: str, value: str) -> Address:
        return self.items(run_id, facet=f"{facet}:{value}")

    def against_cot(self, prompts: pd.DataFrame, run_id: str, part: str) -> Address | None:
        """The comparison behind a difference from chain of thought."""
        if run_id not in self._graded:
            return None
        runs = {"first": run_id, "second": prompts.loc[prompts["prompt"] == "cot", "run_id"].iloc[0]}
        metric = "seed_accuracy" if part == SEED else "variant_accuracy"
        return self._here.to("compare", **runs, metric=metric, perturbation=None if part in (SEED, "all") else part)
