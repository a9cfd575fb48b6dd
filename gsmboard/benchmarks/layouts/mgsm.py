"""MGSM (Shi et al. 2022): a file for each language, whose rows pair by position with the English ones."""

from collections.abc import Sequence

from gsmboard.benchmarks.items import Item
from gsmboard.benchmarks.layouts.collecting import Collector
from gsmboard.benchmarks.layouts.tables import Table
from gsmboard.benchmarks.perturbations import Perturbation
from gsmboard.errors import InputError
from gsmboard.formats.errors import RowError
from gsmboard.formats.perturbation_names import SEED
from gsmboard.terms import LANGUAGES

_UNDERREPRESENTED = ("bn", "sw", "te", "th")  # As the paper groups them.
PERTURBATIONS = {
    code: Perturbation(
        name.lower(),
        "underrepresented_language" if code in _UNDERREPRESENTED else "high_resource_language",
        f"The same problem, translated into {name}.",
    )
    for code, name in sorted(LANGUAGES.items(), key=lambda entry: (entry[0] in _UNDERREPRESENTED, entry[1]))
}


def recognises(table: Table) -> bool:
    looks_like_mgsm = "mgsm" in table.words or "answer_number" in table.fields or "column_1" in table.fields
    return looks_like_mgsm and "question" in table.fields and _language(table) is not None


def read(tables: Sequence[Table], collector: Collector) -> None:
    by_language: dict[str | None, Table] = {}
    for table in tables:  # The Hub has each language in two formats.
        first_table = by_language.setdefault(_language(table), table)
        if first_table is not table:
            collector.notes.append(f"Skipped {table.name}: {first_table.name} has its language.")
    if english := by_language.pop("en", None):
        perturbation = SEED if by_language else None  # English alone has no pairs.
        seeds = [collector.add(collector.item(row, perturbation)) for row in collector.rows(english)]
    else:
        # MGSM translates the first questions of GSM8K.
        count = max(len(table.rows) for table in tables)
        originals = collector.gsm8k("it lacks the English file").items[:count]
        seeds = [collector.add(item._replace(perturbation=SEED, seed=item.id)) for item in originals]
    collector.perturbations += PERTURBATIONS.values()
    for code in PERTURBATIONS:
        if code in by_language:
            _add_language(by_language[code], code, seeds, collector)


def _language(table: Table) -> str | None:
    return next((word for word in table.words if word == "en" or word in LANGUAGES), None)


def _add_language(table: Table, code: str, seeds: list[Item], collector: Collector) -> None:
    remedy = "Its rows pair by position, so give every language's questions whole and in the same order."
    if len(table.rows) != len(seeds):
        raise InputError(table.name, f"it has {len(table.rows):,} questions, and English has {len(seeds):,}", remedy)
    for seed, row in zip(seeds, collector.rows(table), strict=True):
        variant = collector.add_variant(row | {"language": code}, PERTURBATIONS[code].name, seed)
        if variant and variant.gold != seed.gold:
            raise RowError(f"the gold is {variant.gold}, and the English row's is {seed.gold}", remedy)
