"""GSM-Plus's eight perturbations, their perspectives, and the ways that files spell them."""

import re
from functools import lru_cache

SEED = "seed"
CRITICAL_THINKING = "critical_thinking"

PERSPECTIVES = {
    "numerical_substitution": "numerical_variation",
    "digit_expansion": "numerical_variation",
    "integer_decimal_fraction_conversion": "numerical_variation",
    "adding_operation": "arithmetic_variation",
    "reversing_operation": "arithmetic_variation",
    "problem_understanding": "problem_understanding",
    "distractor_insertion": "distractor_insertion",
    CRITICAL_THINKING: CRITICAL_THINKING,
}
PERTURBATIONS = tuple(PERSPECTIVES)

# Keys have no separators, so that "digit-expansion" and "DigitExpansion" are one spelling.
_SPELLINGS = {name.replace("_", ""): name for name in PERTURBATIONS} | {
    "distractioninsertion": "distractor_insertion",
    "missinginformation": CRITICAL_THINKING,
    **dict.fromkeys(("seed", "seedquestion", "original", "gsm8k", "unperturbed"), SEED),
}


@lru_cache(maxsize=1024)
def canonical(name: str) -> str:
    """The one name for any spelling of a perturbation. A name of the file's own comes back in snake case."""
    words = re.findall(r"[^\W_]+", name.casefold())
    return _SPELLINGS.get("".join(words), "_".join(words))
