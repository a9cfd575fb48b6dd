"""The grader as a reward function. Trainers import this in every worker, so it loads nothing heavy."""

import logging
import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from gsmboard.grading import grade
from gsmboard.grading.answer_types import choice, latex
from gsmboard.grading.answer_types.by_type import verdicts
from gsmboard.grading.answer_types.expected import Expected
from gsmboard.grading.inputs import Response, gold_in, text_in
from gsmboard.grading.languages.known import ENGLISH, language_code
from gsmboard.grading.numbers.numerals import canonical as canonical_number

_PERTURBATION_COLUMNS = ("perturbation_type", "perturbation")
RULES = ("answer_type", "tolerance", "language")
_GOLD_IN: dict[str, Callable[[str], str | None]] = {"latex": latex.gold_in, "choice": choice.gold_in}


def reward(completions: Sequence[Response], answer: Sequence[Any], **kwargs: Any) -> list[float | None]:
    """For TRL: 1.0 for each right completion, 0.0 for a wrong one, and None where its gold cannot be graded.

    `answer` has a gold for each completion. Of a data set's other columns, only the perturbation, `answer_type`,
    `tolerance` and `language` are read.
    """
    column = perturbation_column(kwargs)
    rules = {name: kwargs[name] for name in RULES if name in kwargs}
    lists = {"completions": completions, "answer": answer}
    if column:
        lists[column] = kwargs[column]
    lists |= rules
    for name, values in lists.items():
        if isinstance(values, str | Mapping) or not hasattr(values, "__len__"):
            raise TypeError(f"`{name}` must be a list, with one entry for each completion.")
        if len(values) != len(completions):
            raise ValueError(f"`{name}` has {len(values)} entries for {len(completions)} completions. Give one each.")
    golds = map(gold_of_row, answer, kwargs[column]) if column else answer
    rewards = []
    # The columns are iterated and never indexed, since a pandas Series may have any index.
    for completion, gold, *row in zip(completions, golds, *rules.values(), strict=True):
        rules_of_row = dict(zip(rules, row, strict=True))
        rewards.append(reward_of(completion, gold, **rules_of_row))
    return rewards


def reward_of(
    completion: Response, gold: Any, answer_type: Any = None, tolerance: Any = None, language: Any = None
) -> float | None:
    """Data sets use these column names for other things too, so a value that means nothing here is ignored."""
    code = language_code(language) if isinstance(language, str) else None
    foreign = None if code == ENGLISH else code
    allowed = str(tolerance) if isinstance(tolerance, int | float) and 0 < tolerance < math.inf else None
    if isinstance(answer_type, str) and answer_type in _GOLD_IN and gold is not None:
        text = "None" if gold == "None" else _GOLD_IN[answer_type](str(gold))
        if not text:
            return None
        return _by_rules(completion, Expected(text, answer_type, tolerance=allowed, language=foreign))
    try:
        value, is_fraction = gold_in(gold)
    except ValueError:
        return None
    if gold is None:
        warn_once(
            "A gold of None is taken as unanswerable, so only abstaining is rewarded. Write it as the text 'None' to "
            "confirm that, or as an empty text where a row has no gold."
        )
    if allowed or foreign:
        if value is None:
            written = "None"
        elif is_fraction:
            written = str(value)
        else:
            written = canonical_number(value)
        return _by_rules(completion, Expected(written, tolerance=allowed, language=foreign))
    return float(grade(completion, gold).correct)


def _by_rules(completion: Response, expected: Expected) -> float:
    return float(verdicts(None, text_in(completion), expected)[0].correct)


def perturbation_column(columns: Mapping[str, Any]) -> str | None:
    return next((name for name in _PERTURBATION_COLUMNS if name in columns), None)


def gold_of_row(gold: Any, perturbation: Any) -> Any:
    """pandas reads GSM-Plus's "None" as a null. Only the perturbation tells that null from a missing gold."""
    if gold is not None and str(gold).strip().lower() not in ("", "nan", "<na>"):
        return gold
    from gsmboard.formats.perturbation_names import CRITICAL_THINKING, canonical  # Its package loads Arrow.

    return "None" if canonical(str(perturbation)) == CRITICAL_THINKING else ""


@lru_cache(maxsize=64)
def warn_once(message: str) -> None:
    logging.getLogger("gsmboard").warning("Warning: %s", message)
