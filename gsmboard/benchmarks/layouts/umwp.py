"""UMWP (Sun et al. 2024): answerable questions, and unanswerable ones that name their seed in `relevant_ids`."""

from collections.abc import Sequence

from gsmboard.benchmarks.layouts.answers import is_unanswerable
from gsmboard.benchmarks.layouts.collecting import Collector
from gsmboard.benchmarks.layouts.tables import Table
from gsmboard.benchmarks.perturbations import Perturbation
from gsmboard.formats.errors import RowError
from gsmboard.formats.fieldmap import linked_rows
from gsmboard.formats.perturbation_names import SEED

_DESCRIPTIONS = (
    "A needed fact is removed.",
    "A needed number becomes vague, such as “some” or a range.",
    "A condition cannot hold, such as a negative number of things.",
    "It asks about something that the problem never mentions.",
    "The question itself is removed.",
)
PERTURBATIONS = [
    Perturbation(name, "unanswerable", description, unanswerable=True)
    for name, description in zip(linked_rows.CATEGORIES, _DESCRIPTIONS, strict=True)
]


def recognises(table: Table) -> bool:
    return table.fields >= linked_rows.FIELDS


def read(tables: Sequence[Table], collector: Collector) -> None:
    collector.perturbations += PERTURBATIONS
    seeds = {}
    for row in collector.rows(*tables):
        if not is_unanswerable(row):
            seeds[linked_rows.first_id(row.get("id"))] = collector.add(collector.item(row, SEED))
    for row in filter(is_unanswerable, collector.rows(*tables)):
        seed_id = linked_rows.first_id(row.get("relevant_ids"))
        if seed_id is None or seed_id not in seeds:
            cause = "relevant_ids names no answerable question"
            raise RowError(cause, "Give the answerable questions too, each with its id.")
        collector.add_variant(row, linked_rows.category(row), seeds[seed_id])
