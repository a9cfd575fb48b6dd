"""What follows from each perturbation's definition. A rule gives the reason why a variant breaks it, or None."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction

from gsmboard.benchmark_checks.changes import Change, gold_value
from gsmboard.benchmark_checks.quantities import Quantity, quantities, tokens
from gsmboard.benchmark_checks.results import SKIPPED, Result
from gsmboard.benchmarks.items import Item
from gsmboard.terms import LANGUAGES

Rule = Callable[[Change], str | None]

_LEAST_KEPT = 0.5  # The share of the words that must stay, where only numbers should change.
_LEAST_OF_TOPIC = 0.25
_FEWEST_WORDS_OF_A_STATEMENT = 3
_MOST_LOST_BY_ADDING = 1  # Joining a sentence on may cost the seed this many words.
_MINUTES = (15, 30, 60)


def keeps_gold(change: Change) -> str | None:
    if _has_same_gold(change):
        return None
    return f"The gold is {change.variant.gold}, but should stay the seed's, {change.seed.gold}."


def changes_numbers(change: Change) -> str | None:
    return None if change.replaced or (change.lost and change.added) else "No number of the seed is replaced."


def keeps_words(change: Change) -> str | None:
    if change.share_kept >= _LEAST_KEPT:
        return None
    return f"Little but numbers should change, and only {change.share_kept:.0%} of the words are kept."


def keeps_topic(change: Change) -> str | None:
    if change.share_of_topic >= _LEAST_OF_TOPIC or (change.old and not change.lost):
        return None
    return "It shares few words and numbers with the seed, and may be another problem."


def keeps_digits(change: Change) -> str | None:
    """One number of several may pass from 8 to 12, so the rule fails only if every changed number grows."""
    if change.replaced and all(new.digits > old.digits for old, new in change.replaced):
        return f"Every changed number gets more digits ({_listed_pairs(change.replaced)}), as in a digit expansion."
    return None


def keeps_integers(change: Change) -> str | None:
    converted = [(old, new) for old, new in change.replaced if old.form == "integer" and not new.is_whole]
    if converted:
        return f"An integer becomes a decimal or a fraction ({_listed_pairs(converted)}), as in a conversion."
    return None


def adds_digits(change: Change) -> str | None:
    pairs = change.replaced or list(zip(change.lost, change.added, strict=False))
    return None if any(new.digits > old.digits for old, new in pairs) else "No number gets more digits."


def converts(change: Change) -> str | None:
    for old, new in change.aligned:
        if (old.is_whole and not new.is_whole) or (old.form != new.form and new.form != "integer"):
            return None
    in_place = [new for _, new in change.aligned]
    if any(not new.is_whole and new not in in_place for new in change.new):
        return None
    return "No number becomes a decimal or a fraction."


def adds_statement(change: Change) -> str | None:
    if change.words_added >= _FEWEST_WORDS_OF_A_STATEMENT and change.words_added > change.words_lost:
        return None
    return "No statement is added."


def changes_gold(change: Change) -> str | None:
    return f"The gold is still {change.seed.gold}, so the change may not matter." if _has_same_gold(change) else None


def asks_forwards(change: Change) -> str | None:
    is_reworded = change.words_added or change.words_lost
    if is_reworded and _is_among(change.seed, change.added) and _is_among(change.variant, change.lost):
        return "It states the seed's answer and asks for one of the seed's numbers, as a reversal does."
    return None


def states_answer(change: Change) -> str | None:
    # Where the answer equals the number that is now asked for, one takes the other's place.
    if _is_among(change.seed, change.new if _has_same_gold(change) else change.added):
        return None
    if _is_among(change.seed, change.new) and _is_among(change.variant, change.lost):
        return None
    return f"It does not state the seed's answer, {change.seed.gold}."


def hides_number(change: Change) -> str | None:
    if change.lost or _is_among(change.variant, change.old) or change.words_lost > change.words_added:
        return None
    return "It still gives every number of the seed, so none is left to ask for."


def keeps_numbers(change: Change) -> str | None:
    """A rewording may name a number twice, or spell out one that a word implies."""
    faults = []
    if new := _missing(change.added, change.seed):
        faults.append(f"adds {_listed(new)}")
    if gone := _missing(change.lost, change.variant):
        faults.append(f"loses {_listed(gone)}")
    return f"The numbers should stay, but it {' and '.join(faults)}." if faults else None


def rewords(change: Change) -> str | None:
    if change.words_lost > _MOST_LOST_BY_ADDING:
        return None
    return "The seed's words are kept, so this is no rewording."


def adds_number(change: Change) -> str | None:
    return None if change.added else "No number is added."


def keeps_facts(change: Change) -> str | None:
    gone = _missing(change.lost, change.variant)
    return f"The seed's {_listed(gone)} is gone." if gone else None


def loses_fact(change: Change) -> str | None:
    return None if change.lost or change.words_lost else "Nothing of the seed is removed."


_NEED_NO_TEXT = (keeps_gold, changes_gold)
_DISTRACTED = (keeps_gold, adds_statement, keeps_facts)
# The rules of each perturbation. A rule's function name is the check's name in reports.
RULES: dict[str, tuple[Rule, ...]] = {
    "numerical_substitution": (changes_numbers, keeps_words, keeps_digits, keeps_integers, asks_forwards),
    "digit_expansion": (adds_digits, keeps_words, keeps_integers, asks_forwards),
    "integer_decimal_fraction_conversion": (converts, keeps_words, asks_forwards),
    "adding_operation": (adds_statement, changes_gold, asks_forwards, keeps_topic),
    "reversing_operation": (states_answer, hides_number, keeps_topic),
    "problem_understanding": (keeps_gold, keeps_numbers, rewords),
    "distractor_insertion": (keeps_gold, adds_number, keeps_facts),
    "critical_thinking": (loses_fact, keeps_topic),
    # These perturbations belong to benchmarks other than GSM-Plus.
    "larger_numbers": (changes_numbers, keeps_words),
    **dict.fromkeys(("irrelevant_context", "in_topic_sentence", "off_topic_sentence"), _DISTRACTED),
    **{language.lower(): (keeps_gold,) for language in LANGUAGES.values()},
}


def check(change: Change, is_unanswerable: bool) -> Iterator[Result]:
    seed, variant = change.seed, change.variant
    is_same = variant.key == seed.key and tokens(variant.question) == tokens(seed.question)
    yield Result.of("differs_from_seed", "It has the seed's text." if is_same else None)
    has_gold = variant.gold != "None"
    if is_unanswerable:
        fault = f"It should be unanswerable, and has the gold {variant.gold}."
        yield Result.of("has_no_gold", fault if has_gold else None)
    elif seed.gold != "None":
        yield Result.of("has_gold", None if has_gold else "It should have an answer, and its gold is None.")
    if is_same:
        return
    for rule in RULES.get(variant.perturbation or "", ()):
        needs_number = rule in (states_answer, asks_forwards)
        if rule not in _NEED_NO_TEXT and not change.is_readable:
            yield Result(rule.__name__, SKIPPED, "Only English problems of usual length are read.")
        elif needs_number and gold_value(seed) is None:
            yield Result(rule.__name__, SKIPPED, "The seed's gold is not a number.")
        else:
            yield Result.of(rule.__name__, rule(change))


def _has_same_gold(change: Change) -> bool:
    old, new = gold_value(change.seed), gold_value(change.variant)
    if old is None or new is None:
        return change.seed.gold == change.variant.gold
    return old == new


def _is_among(item: Item, numbers: Iterable[Quantity]) -> bool:
    """Whether the item's gold is one of the numbers. A gold of 25 may be given as 25% or as 0.25."""
    gold = gold_value(item)
    if gold is None:
        return False
    for number in numbers:
        if any(abs(meaning) == abs(gold) for meaning in number.meanings):
            return True
        if not number.is_whole and number.value * 100 == gold:
            return True
    return False


def _missing(wanted: Iterable[Quantity], item: Item) -> list[Quantity]:
    """The wanted numbers that are written in digits, and that the item's question lacks."""
    # One of a thing, and the minutes of an hour, may be said without a number.
    given: set[int | Fraction] = {1}
    if "hour" in item.question:
        given.update(_MINUTES)
    for number in quantities(item.question):
        given.update(number.meanings)
    return [number for number in wanted if not number.is_in_words and given.isdisjoint(number.meanings)]


def _listed(numbers: list[Quantity]) -> str:
    return ", ".join(each.text for each in numbers[:4])


def _listed_pairs(pairs: list[tuple[Quantity, Quantity]]) -> str:
    return ", ".join(f"{old.text} to {new.text}" for old, new in pairs[:3])
