"""Kinds of response that graders misread, each beside near misses. The cases are made up and model-labelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gsmboard.grading import grade
from gsmboard.grading.answer_types.by_type import verdicts
from gsmboard.grading.answer_types.expected import Expected

RETRACTED_BOXES = [
    (r"At first I get \boxed{26}. But that counts the driver twice, so the right count is \boxed{", None),
    (r"That would be \boxed{54}. No, that is wrong, as I left out the deposit. The final answer is \boxed{}", None),
    (r"\boxed{54}. No, 54 is wrong. The final answer is $\boxed{ }$.", None),
    (r"\boxed{54}. Wait, I forgot the 2 deposits. Final answer: \boxed{\text{}}", None),
    ("So \\boxed{12}.\n\nHowever, this ignores the tax.\n\n\\[\n\\boxed{\\quad}\n\\]", None),
    (r"\boxed{12}. Hmm, let me redo this: \boxed", None),
    (r"\boxed{12}. Actually it should be \boxed{\frac{2", None),
    (r"We get \boxed{26}, and with the driver \boxed{31", None),
    (r"The answer is 26. But that is too high, so it is \boxed{...}", None),
    (r"\boxed{26}. Let me check. No, it does not match. So \boxed{}", None),
    (r"\boxed{26}. No, that is wrong. 26 - 1 = 25. The final answer is \boxed{}", "25"),
    (r"\boxed{26}. But that counts the driver twice, so it is \boxed{25}", "25"),
    (r"\boxed{26}. But wait: \boxed{}. Sorry, it is \boxed{25}.", "25"),
    ("So there are \\boxed{42}.\n\n**Final Answer**\n\\boxed{", "42"),
    (r"So there are \boxed{42}. The final answer is \boxed{4", "42"),
    (r"So there are \boxed{42}. The final answer is \boxed{}", "42"),
    (r"\boxed{42}. But let me check: 6 * 7 = 42. The final answer is \boxed{", "42"),
    (r"\boxed{42}. Wait, is that so? Yes, it is right. Final answer: \boxed{", "42"),
    (r"\boxed{42}. But remember to put the answer in \boxed{}.", "42"),
    (r"I must use \boxed{}. But first, 6 * 7 = 42. \boxed{42}", "42"),
]
FRACTIONS = [
    (r"\boxed{\frac{3\,000}{4}\,\mathrm{kg}}", "750"),
    (r"\boxed{\frac{\mathbf{9}}{\mathbf{2}}}", "4.5"),
    (r"\boxed{\dfrac{\text{9}}{\textbf{2}}}", "4.5"),
    (r"\boxed{\frac{{\bf 9}}{\color{red}{2}}}", "4.5"),
    (r"\boxed{\frac{9 \text{ pizzas}}{2 \text{ tables}}}", "4.5"),
    (r"\boxed{\frac{9\,\mathrm{m}}{2\,\mathrm{s}}}", "4.5"),
    (r"\boxed{\frac{\$18}{4}}", "4.5"),
    (r"\boxed{\frac{1{,}800 \text{ cm}^2}{4}}", "450"),
    (r"\boxed{\frac{1,\!800}{4}}", "450"),
    (r"\boxed{-\frac{\mathbf{9}}{2}}", "-4.5"),
    (r"\boxed{2\frac{\mathbf{1}}{\mathbf{2}}}", "2.5"),
    (r"\boxed{\nicefrac{9}{2}}", "4.5"),
    (r"\boxed{\frac 9 2}", "4.5"),
    (r"\boxed{\frac92}", "4.5"),
    (r"\boxed{\frac9{2}}", "4.5"),
    (r"The answer is $\frac{120 miles}{2 hours}$.", "60"),
    (r"So each gets $\frac{\$90}{4 \text{ people}}$.", "22.5"),
    (r"\boxed{\frac{60 \text{ km}}{\text{h}}}", "60"),
    (r"\boxed{60\,\frac{\text{km}}{\text{h}}}", "60"),
    (r"\boxed{\frac{\$15}{\text{hour}}}", "15"),
    (r"So it is $\frac{90 \text{ km}}{2 \text{ h}} = 45$ km/h.", "45"),
    (r"\boxed{\frac{3 + 5}{4}}", None),
    (r"\boxed{\frac{3 \text{ kg} + 5 \text{ kg}}{4}}", None),
    (r"\boxed{\frac{3 \text{ million}}{4}}", None),
    (r"\boxed{\frac{\sqrt{3}}{4}}", None),
    (r"\boxed{\frac{\mathbf{9}}{0}}", None),
]
EITHER_SIGN = [
    (r"\boxed{\pm 7}", None),
    (r"\boxed{x = \pm7}", None),
    (r"\boxed{\mp \frac{1}{2}}", None),
    (r"$\pm\boxed{7}$", None),
    (r"\boxed{10 \pm 2}", None),
    ("#### ±7", None),
    ("The answer is +/-7.", None),
    ("The answer is +/- $7.", None),
    ("The answer is plus or minus 7.", None),
    ("So x = ± 7.", None),
    (r"So $x = \pm 7$. A length is positive, so it is 7.", "7"),
    (r"Since $x = \pm 7$, the side is 7.", "7"),
    (r"$x = \pm 7$, so \boxed{7}", "7"),
    ("The bus leaves at 7 pm.", "7"),
    ("So 5 +-3 = 2.", "2"),
    ("#### +7", "7"),
]
NEIGHBOURS = [
    ("Week Saved Total\n1 150 150\n2 150 300\n3 150 450", "450"),
    ("Week Amount saved Running total\n1 100 100\n2 200 300\n3 150 450\n", "450"),
    ("1 50 50\n2 75 125\n3 150 275", "275"),
    ("Week Total\n1 150\n2 300", "300"),
    ("The totals by week:\n1 150\n2 300\n3 450", "450"),
    ("Week Saved Total\n3 150 450", "450"),
    ("Mon 120 120\nTue 150 270\nWed 180 450", "450"),
    ("Week Saved Total\n1 20 20\n2 20 40", "40"),
    ("| Week | Saved | Total |\n|---|---|---|\n| 1 | 150 | 150 |\n| 2 | 150 | 300 |", "300"),
    ("1&150&150\\\\\n2&150&300", "300"),
    ("Week\tTotal\n1\t150\n2\t300", "300"),
    ("So in week 3 150 people came.", "150"),
    ("So she buys 2 250 pound bags.", "2"),
    ("The answer is 150 300 450.", None),
    ("She saves it all.\n3 150 450", "3150450"),
    ("Total cost\n1 200", "1200"),
    ("Rent 1 200\nFood 1 500\nTotal 2 700", "2700"),
    ("Cost 130 000\nValue 200 000", "200000"),
    ("1 200 + 1 500 = 2 700", "2700"),
    ("So the town has 1 234 567 people.", "1234567"),
    ("Week Total\n1 150\n2 300\n#### 1 300", "1300"),
]
ROUNDING = [
    ("130 / 40 = 3.25\n\n3.25 becomes 4", "4"),
    ("130 / 40 = 3.25\nSo 3.25 buses become 4 buses.", "4"),
    ("130 / 40 = 3.25, which becomes 4.", "4"),
    ("130 / 40 = 3.25\nRounding up, 3.25 turns into 4.", "4"),
    ("130 / 40 = 3.25\n3.25 rounds up to 4.", "4"),
    ("130 / 40 = 3.25\n3.25 is rounded down to 3.", "3"),
    ("130 / 40 = 3.25\n3.25 rounded up is 4.", "4"),
    ("130 / 40 = 3.25\n3.25 rounded up to the next whole number is 4.", "4"),
    ("130 / 40 = 3.25\n3.25 -> 4", "4"),
    ("130 / 40 = 3.25\n$3.25 \\to 4$", "4"),
    ("130 / 40 = 3.25\n3.25 becomes **4** after rounding up.", "4"),
    ("130 / 40 = 3.25\n3.25 then becomes 4.", "4"),
    ("#### 3.25 becomes 4", "4"),
    ("40 + 10 = 50\nSo her 40 becomes 50.", "50"),
    ("10 / 3 = 3.333\n3.333 becomes 3.33", "3.33"),
    ("The answer is 3.25, which rounds to 3.", "3.25"),
    ("The answer is 20, which becomes 25 with a tip.", "20"),
    ("So she has 12 when her brother becomes 18.", "12"),
]
UNCLOSED_REASONING = [
    ("<think>\n6 * 7 = 42\nAnswer: 42", "42"),
    ("<think>\n6 * 7 = 42\n\nThe answer is 42.", "42"),
    ("<think>\n6 * 7 = 42\n\nSo the final answer is **42** jars.\n", "42"),
    ("<think>\n6 * 7 = 42\n\nFinal Answer:\n42", "42"),
    ("<think>\n6 * 7 = 42\n\n\\boxed{42}", "42"),
    ("<think>\n6 * 7 = 42\n\\[\n\\boxed{42}\n\\]", "42"),
    ("<think>\n6 * 7 = 42\n\n$$\\boxed{42 \\text{ jars}}$$", "42"),
    ("<think>\n6 * 7 = 42\nThe shelf holds \\(\\boxed{42}\\) jars.", "42"),
    ("<think>6 * 7 = 42. The final answer is \\boxed{42}.", "42"),
    ("<think>\n6 * 7 = 42\nFinal Answer: The final answer is $42$. I hope it is correct.", "42"),
    ("<think>\n6 * 7 = 42\n#### 42 jars", "42"),
    ("<think>\n6 * 7 = 42\n答案是42。", "42"),
    ("<think>\n6 * 7 = 42\nThe answer is 42? ", None),
    ("<think>\n6 * 7 = 42\nThe answer is probably 42.", None),
    ("<think>\n6 * 7 = 42\nThe answer is 42, but", None),
    ("<think>\n6 * 7 = 42\nAnswer: 42\nWait, let me check the rows.", None),
    ("<think>\n6 * 7 = 42\nIf so, it is \\boxed{42}.", None),
    ("<think>\n6 * 7 = 42\n#### Step 2", None),
    ("<think>\n6 * 7 = 42\nSo there are 42.", None),
]
MOVING_ON = [
    ("Ines ends with 14 marbles. Let's move on to the next problem", "14"),
    ("Ines ends with 14 marbles.\n\nNow, let's move on to the next question:", "14"),
    ("Ines ends with 14 marbles. Moving on to the next one...", "14"),
    ("Ines ends with 14 marbles. Let's move on to problem 2.", "14"),
    ("Ines ends with 14 marbles. Let's move on!", "14"),
    ("Ines ends with 14 marbles. Let's proceed to the next task.", "14"),
    ("Ines ends with 14 marbles. Let's try another example.", "14"),
    ("Ines ends with 14 marbles. Let's move on to the next problem.\nBo has 3 cats and gets 2. So he has 5.", "14"),
    ("Ines has 14 marbles. Let's move on to the next step.", None),
    ("Ines has 14 marbles. Let's move on to the next question: how many has Bo? 14 + 2 = 16.", "16"),
    ("Subproblem 1 gives 14. Let's move on to the next problem. 14 + 2 = 16.", "16"),
    ("Ines has 14 marbles. Let's move on. 14 + 2 = 16.", "16"),
    ("She solves 14 a day. The next problem takes her to 15.", "15"),
]
NOT_FORMULAS = [
    (r"\boxed{12 \text{ dollars/hour}}", "12"),
    (r"\boxed{\$12/\text{hour}}", "12"),
    (r"\boxed{\$12 / \text{book}}", "12"),
    (r"\boxed{18 \text{ t-shirts}}", "18"),
    (r"\boxed{5\text{-day trip}}", "5"),
    (r"\boxed{\text{Profit: } -5}", "-5"),
    (r"\boxed{\text{packs} \times 6 = 24}", "24"),
    (r"\boxed{3 \text{ kW} \cdot \text{h}}", "3"),
    ("Total - 18", "18"),
]


@pytest.mark.parametrize(
    ("response", "answer"),
    [
        *RETRACTED_BOXES,
        *FRACTIONS,
        *EITHER_SIGN,
        *NEIGHBOURS,
        *ROUNDING,
        *UNCLOSED_REASONING,
        *MOVING_ON,
        *NOT_FORMULAS,
    ],
)
def test_the_answer_is_the_one_that_the_response_commits_to(response, answer):
    verdict = grade(response, "None")
    assert (verdict.answer, verdict.outcome) == (answer, "answered" if answer else "no_answer")


@pytest.mark.parametrize(
    "formula",
    [
        r"6 \cdot \text{packs} - 2",
        r"\text{packs} - 2",
        r"20 - \text{eaten}",
        r"\text{price} \times 3 + 5",
        r"6(\text{packs}) - 2",
        r"6\,\text{packs} - 2",
        r"6 \times (\text{number of packs} - 2)",
        r"\text{Total} = 6 \cdot \mathit{packs} - 2",
        r"\frac{\text{total}}{4}",
        r"\frac{120}{\text{speed}}",
        r"\frac{\text{total} - 2}{4}",
        r"\text{total}/4",
        r"6 \cdot n_{\text{packs}} - 2",
        r"6 * num\_packs - 2",
    ],
)
def test_a_box_with_a_word_for_its_unknown_abstains(formula):
    assert grade(rf"So he has \(\boxed{{{formula}}}\).", "None").correct


def test_a_formula_in_words_outside_a_box_is_not_its_last_number():
    assert grade("The answer is 6 * packs - 2.", "2").answer is None


def test_unclosed_reasoning_at_the_token_limit_has_no_answer():
    assert grade("<think>\n6 * 7 = 42\n\\boxed{42}", "42", finish_reason="length").outcome == "no_answer"


@pytest.mark.parametrize(("answer_type", "gold"), [("choice", "B"), ("latex", r"2\pi")])
@pytest.mark.parametrize(("between", "correct"), [("No, that is wrong.", False), ("Yes.", True)])
def test_a_retracted_box_counts_for_no_answer_type(answer_type, gold, between, correct):
    response = rf"\boxed{{{gold}}}. {between} The final answer is \boxed{{}}"
    assert verdicts(None, response, Expected(gold, answer_type))[0].correct == correct


@pytest.mark.parametrize(
    ("program", "answer"),
    [
        ("def total():\n    return 7 * 6\nassert total() > 0", "42"),
        ("def total():\n    return 7 * 6\nassert total() == 42, 'wrong'\nassert total() > 0", "42"),
        ("def total(n):\n    return n * 6\nassert total(7) == 42", "42"),
        ("def total(n):\n    return n * 6\nn = 7\nassert abs(total(n) - 42) < 1e-9", "42"),
        ("def solution():\n    return 42\nassert solution() == 42\nprint('All tests passed')", "42"),
        ("def total():\n    return 42\nif __name__ == '__main__':\n    assert total() == 42", "42"),
        ("def total():\n    return 42\ntotal()\nassert total() > 0", "42"),
        ("def total(n):\n    return n * 6\njars = total(7)\nassert total(1) == 6", "42"),
        ("def total(n):\n    return n * 6\nprint(total(7))\nassert total(1) == 6", "42"),
        ("def is_even(n):\n    return n % 2 == 0\njars = 42\nassert is_even(jars)", "42"),
        ("jars = 0\nfor row in range(6):\n    step = 7\n    jars += step\nassert jars > 0", "42"),
        ("rows = 6\njars = rows * 7\nassert jars == 42", "42"),
        ("def total():\n    return 7 * 6\nassert total() == 41", None),
        ("def total(n):\n    return n * 6\nassert total(1) == 6\nassert total(7) == 42", None),
    ],
)
@pytest.mark.parametrize("frame", ["```python\n{}\n```", "{}"])
def test_a_closing_assert_is_run_and_is_not_the_result(grader, frame, program, answer):
    assert grader.grade(frame.format(program), "42").answer == answer


DRESSES = st.sampled_from(
    ["{}", r"\mathbf{{{}}}", r"\text{{{}}}", r"\${}", r"{}\,\mathrm{{kg}}", r"{} \text{{ big jars}}"]
)


@given(st.integers(0, 10**7), st.integers(1, 10**4), DRESSES, DRESSES, st.sampled_from(["", ",", r"\,", "{,}"]))
def test_formatting_and_units_never_change_a_fraction(top, bottom, top_dress, bottom_dress, separator):
    above, below = (f"{number:,}".replace(",", separator) for number in (top, bottom))
    fraction = rf"\frac{{{top_dress.format(above)}}}{{{bottom_dress.format(below)}}}"
    assert grade(rf"So it is \boxed{{{fraction}}}.", f"{top}/{bottom}").correct
