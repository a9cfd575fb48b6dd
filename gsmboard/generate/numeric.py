"""Short exercises in six numerical skills, each a question that stands by itself."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from fractions import Fraction
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

from gsmboard.generate.arithmetic import decimal_text
from gsmboard.generate.dice import Dice
from gsmboard.generate.novelty import Novelty
from gsmboard.generate.vocabulary import PEOPLE
from gsmboard.generate.wording import extreme_word
from gsmboard.wording import listed

_FIRST_DAY, _LAST_DAY = date(1800, 1, 1).toordinal(), date(2030, 12, 31).toordinal()
# The names that strftime gives would follow the locale.
_MONTHS = (
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
)
_POLLS = (
    ("drink", ("tea", "coffee", "milk", "juice", "water", "cocoa")),
    ("sport", ("tennis", "football", "hockey", "golf", "cricket", "rugby")),
    ("colour", ("red", "blue", "green", "yellow", "purple", "orange")),
)


class Level(NamedTuple):
    terms: int  # The most, as for digits.
    digits: int
    has_decimals: bool  # In the numbers that a question gives.


LEVELS = {"easy": Level(3, 3, has_decimals=False), "hard": Level(6, 6, has_decimals=True)}


class Exercise(NamedTuple):
    question: str
    answer: str
    answer_type: str
    terms: int
    digits: int | None = None
    expression: str | None = None


def numeric_rows(count: int, random_seed: int = 0, difficulty: str = "hard") -> Iterator[dict[str, Any]]:
    """The skills take turns, so that a file of any length is balanced."""
    dice, novelty = Dice(random_seed), Novelty()
    skills = list(SKILLS)
    for position in range(count):
        skill = skills[position % len(skills)]
        exercise = novelty.first_new(partial(SKILLS[skill], dice, LEVELS[difficulty]), attrgetter("question"))
        yield exercise._asdict() | {"skill": skill}


def _signed_sum(dice: Dice, level: Level) -> Exercise:
    values = [value if dice.chance(0.5) else -value for value in _draw_values(dice, level)]
    if dice.chance(0.7):
        values[0] = abs(values[0])
    rest = [f"{'-' if value < 0 else '+'} {decimal_text(abs(value))}" for value in values[1:]]
    expression = " ".join([decimal_text(values[0]), *rest])
    question = dice.pick(("What is {}?", "What is the value of {}?", "What does {} equal?")).format(expression)
    return _number(question, sum(values, Fraction()), values, expression)


def _min_max_average(dice: Dice, level: Level) -> Exercise | None:
    values = _draw_values(dice, level)
    texts = [decimal_text(value) for value in values]
    if dice.chance(1 / 2):
        mean = sum(values, Fraction()) / len(values)
        if 1000 % mean.denominator:  # The mean would need rounding.
            return None
        question = f"What is the {dice.pick(('average', 'mean'))} of {listed(texts)}?"
        return _number(question, mean, values, f"({' + '.join(texts)}) / {len(values)}")
    if len(set(values)) < len(values):
        return None
    choose, word = dice.pick(((max, "largest"), (min, "smallest")))
    return _number(f"What is the {extreme_word(word, len(values))} of {listed(texts)}?", choose(values), values)


def _argmin_argmax(dice: Dice, level: Level) -> Exercise | None:
    values = _draw_values(dice, level)
    if len(set(values)) < len(values):
        return None
    names = [person.name for person in dice.sample(PEOPLE, len(values))]
    scores = listed([f"{name} scored {decimal_text(value)}" for name, value in zip(names, values, strict=True)])
    choose, word = dice.pick(((max, "highest"), (min, "lowest")))
    question = f"{scores}. Who had the {extreme_word(word, len(values))} score? Answer with the name."
    return Exercise(question, names[values.index(choose(values))], "span", len(values), _digits(values))


def _date_min_max(dice: Dice, level: Level) -> Exercise | None:
    days = _draw_dates(dice, dice.between(2, level.terms), dice.pick((60, 700, 40_000)))
    if len(set(days)) < len(days):
        return None
    choose, superlative = dice.pick(((max, "latest"), (min, "earliest")))
    word = extreme_word(superlative, len(days))
    options = listed([_date_text(day) for day in days], "or")
    question = f"Which date is the {word}: {options}? Answer with the date as it is written here."
    return Exercise(question, _date_text(choose(days)), "date", len(days))


def _date_difference(dice: Dice, _level: Level) -> Exercise | None:
    unit, spread = dice.pick((("days", 60), ("days", 1000), ("months", 3000), ("years", 40_000)))
    start, end = sorted(_draw_dates(dice, 2, spread))
    months = 12 * (end.year - start.year) + end.month - start.month
    if end.day < start.day:  # The last month is not full.
        months -= 1
    count = {"days": (end - start).days, "months": months, "years": months // 12}[unit]
    # People disagree about when a month that starts on the 31st is full.
    if count == 0 or (unit != "days" and start.day > 28):
        return None
    if unit == "days":
        question = f"How many days after {_date_text(start)} is {_date_text(end)}?"
    else:
        question = f"How many {unit} pass from {_date_text(start)} to {_date_text(end)}, rounded down?"
    return Exercise(question, str(count), "number", 2)


def _percentage(dice: Dice, level: Level) -> Exercise | None:
    if dice.chance(0.6):
        return _poll(dice, level)
    rate = Fraction(dice.between(1, 99))
    whole = Fraction(dice.between(10, 10 ** dice.between(2, min(5, level.digits)) - 1))
    part = rate * whole / 100
    if part.denominator != 1 and not level.has_decimals:
        return None
    if dice.chance(0.5):
        return _number(f"What is {rate}% of {whole}?", part, [rate, whole], f"{rate} / 100 * {whole}")
    question = f"What percentage of {whole} is {decimal_text(part)}?"
    return _number(question, rate, [part, whole], f"{decimal_text(part)} / {whole} * 100")


def _poll(dice: Dice, level: Level) -> Exercise:
    topic, options = dice.pick(_POLLS)
    options_given = dice.sample(options, dice.between(2, level.terms))
    scale = dice.pick((1, 10)) if level.has_decimals else 1
    cuts: set[int] = set()
    while len(cuts) < len(options_given) - 1:
        cuts.add(dice.between(1, 100 * scale - 1))
    edges = [0, *sorted(cuts), 100 * scale]
    shares = {option: Fraction(edges[at + 1] - edges[at], scale) for at, option in enumerate(options_given)}
    told = listed([f"{decimal_text(share)}% chose {option}" for option, share in shares.items()])
    asked = dice.sample(shares, dice.between(1, min(2, len(shares) - 1)))
    total = sum((shares[option] for option in asked), Fraction())
    texts = [decimal_text(shares[option]) for option in asked]
    if len(asked) == 2 and dice.chance(0.5):
        wanted = f"chose {listed(asked, 'or')}"
        expression = " + ".join(texts)
    else:
        wanted = f"did not choose {asked[0]}" if len(asked) == 1 else f"chose neither {asked[0]} nor {asked[1]}"
        total = 100 - total
        expression = " - ".join(["100", *texts])
    question = f"In a poll, each person chose one {topic}: {told}. What percentage {wanted}?"
    return _number(question, total, list(shares.values()), expression)


def _draw_values(dice: Dice, level: Level) -> list[Fraction]:
    """Positive numbers of about one length, some with decimals."""
    digits = dice.between(1, level.digits)
    places = min(dice.pick((0, 0, 0, 1, 2)), digits - 1) if level.has_decimals else 0
    low, high = 10 ** max(0, digits - 2), 10**digits - 1
    return [Fraction(dice.between(low, high), 10**places) for _ in range(dice.between(2, level.terms))]


def _draw_dates(dice: Dice, count: int, spread: int) -> list[date]:
    first = dice.between(_FIRST_DAY, _LAST_DAY - spread)
    return [date.fromordinal(first + dice.between(0, spread)) for _ in range(count)]


def _date_text(day: date) -> str:
    return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"


def _digits(values: Sequence[Fraction]) -> int:
    return max(sum(map(str.isdigit, decimal_text(value))) for value in values)


def _number(question: str, answer: Fraction, given: Sequence[Fraction], expression: str | None = None) -> Exercise:
    return Exercise(question, decimal_text(answer), "number", len(given), _digits(given), expression)


# Each gives None when its draw has a tie, or no exact answer.
SKILLS: dict[str, Callable[[Dice, Level], Exercise | None]] = {
    "signed_sum": _signed_sum,
    "min_max_average": _min_max_average,
    "argmin_argmax": _argmin_argmax,
    "date_min_max": _date_min_max,
    "date_difference": _date_difference,
    "percentage": _percentage,
}
