import json
import re
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gsmboard.scoring.arithmetic_slips import first_slip
from gsmboard.scoring.steps import OPERATIONS
from measurements.slips import flagged_step


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("So there are 12 * 4 = 46 jars.", 48),
        (r"\[ 12 \times 4 = 46 \]", 48),
        (r"Cost: \( \$1,200 + \$300 = \$1,600 \)", 1500),
        ("12 crates x 4 = 46", None),
        ("12 crates * 4 jars/crate = 46 jars", 48),
        (r"\frac{3}{4} \times 8 = 5", 6),
        ("He has <<7+5=13>>13 left", 12),
        ("- total = (2 + 3) * 4 = 21", 20),
        ("20% * 50 = 12", 10),
        ("3 - 5 = 2", -2),
        ("12 * 4 = 48", None),
        ("10 / 3 = 3.33", None),
        ("10 / 3 = 4 buses, rounded up", None),
        ("3 + 4 = 7 * 2 = 14", None),
        ("x - 2 * 3 = 10", None),
        ("2x + 3 = 11", None),
        ("6 / 1/2 = 12", None),
        ("6 ÷ 1/2 = 12", None),
        ("1 1/2 + 2 = 3.5", None),
        ("1 hour + 30 minutes = 90 minutes", None),
        ("4 * 25 cents = $1", None),
        ("3 / 4 = 75%", None),
        ("50 + 10% = 55", None),
        ("half of 8 + 2 = 6", None),
        ("2^3 + 1 = 9", None),
        ("5 / 0 = 1", None),
        ("17 / 5 = 3 remainder 2", None),
    ],
)
def test_lines(line, value):
    slip = first_slip(line)
    assert (slip and slip.value) == value


@given(st.integers(1, 10**6), st.sampled_from("+-*"), st.integers(1, 999), st.integers(1, 50))
def test_the_first_false_line_is_marked_and_a_true_one_never(left, sign, right, off):
    value = {"+": left + right, "-": left - right, "*": left * right}[sign]
    true, false = (f"We get {left:,} {sign} {right} = {result}." for result in (value, value + off))
    assert first_slip(true) is None
    slip = first_slip(text := f"{true}\n{false}\n{false}")
    assert (text[slice(*slip.span)], slip.span[0], slip.value) == (false, len(true) + 1, Fraction(value))


@given(st.lists(st.tuples(st.sampled_from("+-*/"), st.integers(1, 99)), min_size=1, max_size=4), st.integers(1, 999))
def test_a_sum_worked_from_left_to_right_passes_only_if_precedence_agrees(steps, first):
    from_the_left = Fraction(first)
    for sign, number in steps:
        from_the_left = OPERATIONS[sign](from_the_left, number)
    terms = " ".join([str(first), *(f"{sign} {number}" for sign, number in steps)])
    value = eval(re.sub(r"\d+", r"Fraction(\g<0>)", terms))
    slip = first_slip(f"{terms} = {round(from_the_left)}")
    assert (slip is not None) == (abs(value - round(from_the_left)) >= 1)


@given(st.text(st.sampled_from([*"0123456789 +-*/()=.,%$x\\{}²٣\n"]), max_size=80))
def test_any_text_can_be_checked(text):
    slip = first_slip(text)
    assert slip is None or "=" in text[slice(*slip.span)]


def test_precision_on_process_bench(shared_data):
    solutions = json.loads((shared_data / "steps" / "processbench-gsm8k.json").read_text())
    flags = [0 <= row["label"] <= step for row in solutions if (step := flagged_step(row)) is not None]
    assert len(flags) >= 10
    assert sum(flags) >= 0.9 * len(flags)
