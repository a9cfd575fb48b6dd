"""GSM-Symbolic (Mirzadeh et al. 2024): instances of templates. The file's name or folder says which set it is."""

from collections.abc import Sequence

from gsmboard.benchmarks.layouts.collecting import Collector, missing
from gsmboard.benchmarks.layouts.tables import Table, whole
from gsmboard.benchmarks.perturbations import Perturbation
from gsmboard.formats.perturbation_names import SEED

_MAIN = Perturbation("symbolic", "numerical_variation", "Names and numbers are drawn anew from a template.")
_OTHERS = {
    "m1": Perturbation("one_clause_fewer", "arithmetic_variation", "Drawn anew, with one clause removed (M1)."),
    "p1": Perturbation("one_more_clause", "arithmetic_variation", "Drawn anew, with one clause added (P1)."),
    "p2": Perturbation("two_more_clauses", "arithmetic_variation", "Drawn anew, with two clauses added (P2)."),
}


def recognises(table: Table) -> bool:
    names_perturbations = "perturbation" in table.fields or "perturbation_type" in table.fields
    return {"instance", "original_question", "original_answer"} <= table.fields and not names_perturbations


def read(tables: Sequence[Table], collector: Collector) -> None:
    collector.perturbations += [_MAIN, *_OTHERS.values()]
    for table in tables:
        perturbation = next((_OTHERS[word] for word in table.words if word in _OTHERS), _MAIN)
        for row in collector.rows(table):
            instance = whole(row, "instance")
            if instance is None:
                raise missing("whole number as its instance")
            original = {"seed_question": row.get("original_question"), "seed_answer": row.get("original_answer")}
            seed = collector.add(collector.item(row | original, SEED, prefix="seed_"))
            if item := collector.add_variant(row, perturbation.name, seed):
                # A template may give the same question twice, which is then in both sets.
                instances = dict.fromkeys([*(item.instances or "").split(), instance])
                collector.items[item.id] = item._replace(instances=" ".join(instances))
