"""What holds for every response."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gsmboard.grading import canonical_gold, grade, grade_paper

PIECES = [
    *"0159 ,.\n{}()$*/-=%^:?\\xİ½²٣\ud800",
    *("####", "\\boxed{", "\\frac{", "\\text{", "<think>", "</think>", "<answer>", "The answer is ", "**", "e9"),
    *(" or ", " and ", "one ", " million", "cannot be determined", " if ", "\nQuestion: ", "```python\n", "print("),
]
responses = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text()
values = st.fractions(min_value=-(10**9), max_value=10**9, max_denominator=1000)


@settings(max_examples=600)
@given(responses, st.sampled_from([None, "length"]))
def test_any_text_gets_a_consistent_verdict_that_does_not_depend_on_the_gold(response, finish_reason):
    verdict = grade(response, "None", finish_reason=finish_reason)
    assert verdict[1:] == grade(response, "5", finish_reason=finish_reason)[1:]
    assert verdict.correct == (verdict.outcome == "abstained")
    assert (verdict.answer is not None) == (verdict.outcome in ("answered", "noticed_but_guessed"))
    assert (verdict.span is None) == (verdict.outcome == "no_answer")
    if verdict.span:
        assert 0 <= verdict.span[0] < verdict.span[1] <= len(response)
    paper = grade_paper(response, "5")
    assert paper.correct == (paper.answer == "5")


@given(values, st.integers(1, 50))
def test_equal_values_have_equal_text_which_reads_back(value, factor):
    answer = grade(f"#### {value.numerator * factor}/{value.denominator * factor}", "0").answer
    assert answer == grade(f"\\boxed{{\\frac{{{value.numerator}}}{{{value.denominator}}}}}", "0").answer
    assert grade(f"The answer is {answer}.", str(value)).correct
    assert canonical_gold(answer) == answer


@given(st.integers(-(10**20), 10**20), st.integers(-(10**20), 10**20))
def test_an_integer_matches_only_itself(answer, gold):
    assert grade(f"So she has {answer:,} left.", str(answer)).correct
    assert grade(f"So she has {answer:,} left.", str(gold)).correct == (answer == gold)


@given(responses.filter(lambda text: "</think>" not in text), st.integers(0, 10**6))
def test_reasoning_and_run_on_do_not_change_the_answer(noise, answer):
    assert grade(f"<think>{noise}</think>\n#### {answer}", answer).correct
    assert grade(f"#### {answer}\n\nQuestion: {noise}", answer).correct


@pytest.mark.parametrize("unit", ["9", "{", " ", "\\", "*", "\n", "####", "1,", "\\boxed{", "<think>", "x+"])
def test_a_million_of_anything_is_no_answer(unit):
    assert grade("#### " + unit * (10**6 // len(unit)), "9").answer is None


@given(responses, st.sampled_from(["<think>", ""]), st.sampled_from([None, "length"]))
def test_the_length_of_closed_reasoning_changes_only_the_span(answer, opening, finish_reason):
    short, long = (
        grade(f"{opening}{'Let me add them. ' * times}It is 7.</think>{answer}", "7", finish_reason=finish_reason)
        for times in (1, 201)
    )
    shift = 200 * len("Let me add them. ")
    assert long == short._replace(span=short.span and (short.span[0] + shift, short.span[1] + shift))
