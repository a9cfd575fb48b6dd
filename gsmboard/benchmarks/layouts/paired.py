"""A variant beside its seed in each row, as in GSM-Plus (Li et al. 2024) and the generated stories."""

from collections.abc import Sequence

from gsmboard.benchmarks.layouts.collecting import Collector, missing
from gsmboard.benchmarks.layouts.tables import Row, Table, text
from gsmboard.benchmarks.matching import question_key
from gsmboard.benchmarks.perturbations import named
from gsmboard.formats.perturbation_names import SEED, UNSPECIFIED, canonical

_LABELS = ("perturbation_type", "perturbation")


def recognises(table: Table) -> bool:
    has_seeds = "seed_question" in table.fields and any(text(row, "seed_question") for _, row in table.rows)
    return has_seeds and not table.fields.isdisjoint(("seed_answer", "seed_gold", "seed_solution", *_LABELS))


def read(tables: Sequence[Table], collector: Collector) -> None:
    for table in tables:
        is_labelled = not table.fields.isdisjoint(_LABELS)
        for row in collector.rows(table):
            perturbation = _perturbation(row) if is_labelled else UNSPECIFIED
            if not perturbation:
                raise missing("perturbation_type")
            if perturbation == SEED:
                collector.add(collector.item(row, SEED))
                continue
            seed = collector.add(collector.item(row, SEED, prefix="seed_"))
            if is_labelled:
                # A variant with its seed's text is kept, since stored hashes and the published figures count it.
                collector.add(collector.item(row, perturbation, seed.id))
            else:
                collector.add_variant(row, perturbation, seed)
            _describe(row, perturbation, collector)


def _perturbation(row: Row) -> str:
    label = text(row, *_LABELS) or ""
    seed_question = text(row, "seed_question") or ""
    if canonical(label) == SEED and " " in seed_question:
        # A row that names another question as its seed is a variant, whatever its perturbation is called.
        is_variant = question_key(seed_question) != question_key(text(row, "question") or "")
        return canonical(label, is_variant)
    return canonical(label)


def _describe(row: Row, name: str, collector: Collector) -> None:
    """Keep the group and the description from the first row that states any for this perturbation."""
    group = text(row, "perspective", "perturbation_group")
    description = text(row, "perturbation_description")
    if (group or description) and all(each.name != name for each in collector.perturbations):
        usual = named(name)
        perspective = canonical(group or "", is_variant=True) or usual.perspective
        collector.perturbations.append(
            usual._replace(perspective=perspective, description=description or usual.description)
        )
