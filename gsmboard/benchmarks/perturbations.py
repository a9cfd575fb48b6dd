"""What a benchmark says of its perturbations."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gsmboard.formats.grouping import grouped
from gsmboard.formats.perturbation_names import CRITICAL_THINKING


class Perturbation(NamedTuple):
    name: str
    perspective: str  # Its group.
    description: str = ""
    unanswerable: bool = False


# In the paper's order. These names mean the same in any benchmark or file that says nothing else.
GSM_PLUS = (
    Perturbation("numerical_substitution", "numerical_variation", "A number becomes another of the same length."),
    Perturbation("digit_expansion", "numerical_variation", "Numbers get more digits."),
    Perturbation(
        "integer_decimal_fraction_conversion", "numerical_variation", "Integers become decimals or fractions."
    ),
    Perturbation("adding_operation", "arithmetic_variation", "One more statement needs one more operation."),
    Perturbation("reversing_operation", "arithmetic_variation", "The answer is given, and a given is asked for."),
    Perturbation("problem_understanding", "problem_understanding", "The same problem, reworded."),
    Perturbation(
        "distractor_insertion", "distractor_insertion", "A related but useless sentence with a number is added."
    ),
    Perturbation(
        CRITICAL_THINKING, CRITICAL_THINKING, "A needed fact is removed, and the right response says so.", True
    ),
)


def named(name: str, stated: Iterable[Perturbation] = ()) -> Perturbation:
    """The perturbation of this name. If nothing is known of it, it is a group by itself."""
    return next((each for each in (*stated, *GSM_PLUS) if each.name == name), Perturbation(name, name))


def in_order(names: Iterable[str], stated: Iterable[Perturbation] = (), by: str = "perturbation") -> list[str]:
    """Sort the names of perturbations or of perspectives: the stated order first, and the rest by the alphabet."""
    names = set(names)
    known = [each.name if by == "perturbation" else each.perspective for each in (*stated, *GSM_PLUS)]
    first = [name for name in dict.fromkeys(known) if name in names]
    return first + sorted(names.difference(known))


def described(
    variants: Iterable[tuple[str, str | None]], stated: Sequence[Perturbation] = ()
) -> tuple[Perturbation, ...]:
    """The perturbations of these variants, each of which is given as its perturbation's name and its gold.

    A perturbation whose golds are mostly None is unanswerable.
    """
    golds = grouped(variants)
    found = []
    for name in in_order(golds, stated):
        perturbation = named(name, stated)
        if golds[name].count("None") > len(golds[name]) / 2:
            perturbation = perturbation._replace(unanswerable=True)
        found.append(perturbation)
    return tuple(found)
