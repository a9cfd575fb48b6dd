"""GSM-Plus's eight perturbations, their perspectives, and the ways that files spell them."""

import re
import unicodedata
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

# Spellings have no separators, so that "digit-expansion" and "DigitExpansion" are one, and "Digit Exp." another.
_OTHER_SPELLINGS = {
    SEED: "seed seeds seedquestion original originalquestion orig gsm8k unperturbed noperturbation none base "
    "baseline clean",
    "numerical_substitution": "numsub numsubst numericalsub numericsubstitution numbersubstitution",
    "digit_expansion": "digitexp digexp digitsexpansion digitalexpansion",
    "integer_decimal_fraction_conversion": "idf idfconv idfconversion intdecfra intdecfrac intdecfracconv "
    "intdecfracconversion integerdecimalfraction integerdecimalconversion",
    "adding_operation": "addop addoper addingop addoperation addingoperations",
    "reversing_operation": "revop revoper reversingop reverseoperation reversedoperation reversingoperations",
    "problem_understanding": "probunderst probunder probund probunderstanding",
    "distractor_insertion": "distractioninsertion distins distinsert distinsertion distractorins distractor "
    "distraction distractorsinsertion",
    CRITICAL_THINKING: "missinginformation missinginfo critthinking critthink crithink crithinking criticalthink",
}
_SPELLINGS = {name.replace("_", ""): name for name in PERTURBATIONS} | {
    spelling: name for name, spellings in _OTHER_SPELLINGS.items() for spelling in spellings.split()
}


@lru_cache(maxsize=1024)
def canonical(name: str) -> str:
    """The one name for any spelling of a perturbation. A name of the file's own comes back in snake case."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold())
    # The kind may follow its perspective, as in "numerical variation: digit expansion".
    kind = re.sub(r"^(?:numerical|arithmetic)variation(?=.)", "", "".join(words))
    return _SPELLINGS.get(kind, "_".join(words))
