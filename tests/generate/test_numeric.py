import re
from collections import Counter
from datetime import datetime
from fractions import Fraction
from statistics import mean

import pytest

from gsmboard.benchmarks.matching import question_key
from gsmboard.errors import GsmboardError
from gsmboard.generate.novelty import Novelty
from gsmboard.generate.numeric import numeric_rows
from tests.generate.replay import value_of

NUMBER = r"\d+(?:\.\d+)?"
DATE = r"\d+ [A-Z][a-z]+ \d{4}"


def day(text):
    return datetime.strptime(text, "%d %B %Y")


def numbers(question):
    return [Fraction(text) for text in re.findall(NUMBER, question)]


def extreme(question, options, key):
    assert len({key(option) for option in options}) == len(options)
    return (max if re.search("the (large|high|late)", question) else min)(options, key=key)


def signed_sum(question):
    return sum(Fraction(text.replace(" ", "")) for text in re.findall(rf"(?:- ?)?{NUMBER}", question))


def min_max_average(question):
    given = numbers(question)
    return mean(given) if re.search("average|mean", question) else extreme(question, given, Fraction)


def argmin_argmax(question):
    return extreme(question, re.findall(rf"(\w+) scored ({NUMBER})", question), lambda pair: Fraction(pair[1]))[0]


def date_min_max(question):
    return extreme(question, re.findall(DATE, question), day)


def date_difference(question):
    start, end = map(day, re.findall(DATE, question))
    if "days" in question:
        return (end - start).days
    months = [start.month] if "years" in question else range(1, 13)
    returns = (datetime(year, month, start.day) for year in range(start.year, end.year + 1) for month in months)
    return sum(start < each <= end for each in returns)


def percentage(question):
    if "poll" not in question:
        first, second = numbers(question)
        return first * second / 100 if "%" in question else 100 * second / first
    shares = {option: Fraction(share) for share, option in re.findall(rf"({NUMBER})% chose (\w+)", question)}
    assert sum(shares.values()) == 100
    asked = re.findall(r"\w+", question.split("What")[1])
    negated = "not" in asked or "neither" in asked
    return sum(share for option, share in shares.items() if (option in asked) != negated)


SOLVERS = (signed_sum, min_max_average, argmin_argmax, date_min_max, date_difference, percentage)


@pytest.fixture(scope="module", params=["easy", "hard"])
def difficulty(request):
    return request.param


@pytest.fixture(scope="module")
def rows(difficulty):
    return list(numeric_rows(3000, 3, difficulty))


def test_a_level_bounds_terms_digits_and_decimals(rows, difficulty):
    most = max(row["terms"] for row in rows), max(row["digits"] or 0 for row in rows)
    has_decimals = any(re.search(r"\d\.\d", row["question"]) for row in rows)
    assert (*most, has_decimals) == {"easy": (3, 3, False), "hard": (6, 7, True)}[
        difficulty
    ]  # A percentage adds places.


@pytest.mark.parametrize("solver", SOLVERS)
def test_the_answer_follows_from_the_question(rows, solver):
    of_skill = [row for row in rows if row["skill"] == solver.__name__]
    assert len(of_skill) == len(rows) / len(SOLVERS)
    for row in of_skill:
        if row["answer_type"] == "number":
            assert re.fullmatch(f"-?{NUMBER}", row["answer"])
        assert solver(row["question"]) == (Fraction if row["answer_type"] == "number" else str)(row["answer"]), row
        if row["expression"]:
            assert value_of(row["expression"]) == Fraction(row["answer"])


def test_terms_and_digits_describe_the_question(rows):
    for row in rows:
        dates = re.findall(DATE, row["question"])
        given = dates or re.findall(NUMBER, row["question"])
        assert row["terms"] == len(given)
        assert row["digits"] == (None if dates else max(len(text.replace(".", "")) for text in given))
    assert Counter(row["answer_type"] for row in rows) == {"number": 2000, "span": 500, "date": 500}


def test_no_question_repeats(rows):
    assert len({question_key(row["question"]) for row in rows}) == len(rows)


def test_a_repeat_is_drawn_again_until_nothing_new_is_left():
    novelty, draws = Novelty(), iter(["What is 1 + 2?", "what is 1+2", None, "What is 1 - 2?"])
    assert [novelty.first_new(draws.__next__, str) for _ in range(2)] == ["What is 1 + 2?", "What is 1 - 2?"]
    with pytest.raises(GsmboardError, match="Ask for fewer"):
        novelty.first_new(lambda: "What is 1 + 2?", str)
