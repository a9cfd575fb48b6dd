"""LaTeX, choices, tolerance and languages: tables of response, gold and verdict."""

from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

import gsmboard
from gsmboard.grading.answer_types import choice, latex
from gsmboard.grading.answer_types.by_type import likely_type, verdicts
from gsmboard.grading.answer_types.expected import Expected
from gsmboard.grading.compare import symbolic
from gsmboard.grading.languages.known import PHRASES, language_code, language_of
from gsmboard.integrations.verl import compute_score


def judged(response, gold, finish_reason=None, **rules):
    return verdicts(None, response, Expected(gold, **rules), finish_reason)[0]


@pytest.mark.parametrize(
    ("response", "gold", "correct"),
    [
        (r"So \boxed{x}.", "-x", False),
        ("The answer is 23.", "2^3", False),
        ("The answer is 2^3.", "23", False),
        ("The answer is 8 apples.", "2^3", True),
        ("The answer is -x.", "-x", True),
        (r"\boxed{\frac{\sqrt{2}}{2}}", r"\frac{1}{\sqrt2}", True),
        (r"\boxed{2\sqrt{2}}", "2", False),
        (r"\boxed{2i}", "2", False),
        (r"\boxed{2k}", "2000", False),
        (r"\boxed{0.5}", r"\dfrac12", True),
        (r"\boxed{10080}", r"10,\!080", True),
        (r"\boxed{1+2x+x^2}", "(x+1)^2", True),
        (r"\boxed{(2, 1)}", "(1,2)", False),
        (r"\boxed{[1, 2)}", "(1,2)", False),
        (r"\boxed{\{2,1\}}", r"\{1,2\}", True),
        (r"So \boxed{2} and \boxed{-1}.", "-1, 2", True),
        (r"So \boxed{2} or \boxed{-1}.", "-1", False),
        (r"\boxed{x = 5}", "5", True),
        (r"\boxed{90^\circ}", "90", True),
        (r"\boxed{\text{Mira}}", "Mira", True),
        ("The answer is Rami.", r"\text{Mira}", False),
        (r"Final Answer: The final answer is $\frac{\pi}{2}$. I hope it is correct.", r"\pi/2", True),
        (r"Therefore the side is \( s = 3\sqrt{2} \).", r"\sqrt{18}", True),
        (r"With $x$ even, there are 7 ways.", "x", False),
        (r"<think>\boxed{\pi}</think> The answer is $2\pi$.", r"\pi", False),
        (r"<think>So far \boxed{\pi}", r"\pi", False),
        ("So \\boxed{\\pi}.\n\nProblem: Find 1 + 1.\nSolution: \\boxed{2}", r"\pi", True),
        ("It cannot be determined.", "None", True),
        (r"\boxed{x + 1}", "None", False),
        ("", "x", False),
    ],
)
def test_latex(response, gold, correct):
    assert judged(response, gold, answer_type="latex").correct is correct


def test_at_the_token_limit_only_a_closed_box_counts():
    cut = [judged(text, "2x", "length", answer_type="latex") for text in (r"\boxed{2x} and", "The answer is 2x")]
    assert [verdict.outcome for verdict in cut] == ["answered", "no_answer"]


def test_a_comparison_that_never_ends_is_stopped_also_off_the_main_thread(monkeypatch):
    monkeypatch.setattr(symbolic, "SECONDS", 0.3)
    with ThreadPoolExecutor(1) as pool:
        stuck = pool.submit(judged, r"\boxed{9^{9^{9^{9}}}+x}", "x", answer_type="latex").result()
    assert (stuck.correct, stuck.rule) == (False, latex.TIMED_OUT)
    monkeypatch.undo()
    assert judged(r"\boxed{x+x}", "2x", answer_type="latex").correct


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(symbolic, "is_installed", lambda: False)
    with pytest.raises(gsmboard.GsmboardError, match=r"pip install '\.\[latex\]'"):
        judged(r"\boxed{x}", "x", answer_type="latex")


@pytest.mark.parametrize(
    ("response", "answer"),
    [
        ("the", None),
        ("The answer is the largest.", None),
        ("The answer is A train.", None),
        ("The answer is A because 3 + 4 = 7.", "A"),
        ("Answer: I think so.", None),
        ("The answer is (b).", "B"),
        ("**Answer:** C) 12", "C"),
        (r"Option A is too small. \boxed{\text{D}}", "D"),
        ("#### B", "B"),
        ("B", "B"),
        ("b.", "B"),
        ("C. 12 pears", "C"),
        ("A) is too low.\nB) is too high.", None),
        ("Option A is wrong, so option C is correct.", "C"),
        ("The answer is A or B.", None),
        ("The answer is B, C and D are too large.", None),
        ("The answer is A.\nNo, wait. The answer is B.", "B"),
        ("<think>The answer is A", None),
        ("So she has 12 pears.", "C"),
        ("The answer is none of these.", "D"),
        ("The answer is 13.", None),
    ],
)
def test_choices(response, answer):
    options = choice.options_in("How many pears?\nA) 7\nB) 10\nC) 12\nD) None of these")
    verdict = judged(response, "A", answer_type="choice", options=options)
    assert (verdict.answer, verdict.correct) == (answer, answer == "A")


@pytest.mark.parametrize(
    ("golds", "answer_type"),
    [(["1", "2", r"\frac12"], "number"), (["1", r"\sqrt2"], "latex"), (["A", "(C)"], "choice"), (["Ada"], "number")],
)
def test_golds_show_their_type(golds, answer_type):
    assert likely_type(golds) == answer_type


@pytest.mark.parametrize(("answer", "correct"), [("16", True), ("15.999", True), ("15.998", False), ("-16", False)])
def test_a_tolerance_is_absolute_and_holds_for_both_graders(answer, correct):
    both = verdicts(None, f"#### {answer}", Expected("15.99997", tolerance="0.001"))[:2]
    assert [verdict.correct for verdict in both] == [correct, correct]


@pytest.mark.parametrize(
    ("language", "response", "answer", "marked"),
    [
        ("de", "Die Antwort lautet 1.200. Das sind 3 Monate.", "1200", "1.200"),
        ("de", "Die Antwort ist 3,5 Stunden.", "3.5", "3,5"),
        ("de", r"\boxed{3{,}5}", "3.5", "3{,}5"),
        ("de", "#### 1.234,56", "1234.56", "1.234,56"),
        ("de", "#### 1,125", "1.125", "1,125"),
        ("de", "#### 70,000", "70000", "70,000"),
        ("de", "She pays for each of the 5 days, and the total is 2,125.", "2125", "2,125"),
        ("de", "Das sind 2.5 mal 850.\n#### 2,125", "2125", "2,125"),
        ("de", "Antwort: 2,4 Millionen Euro", "2400000", "2,4 Millionen"),
        ("de", "Die Antwort lautet 7.\n\nFrage: Was ist 1 + 1?\nDie Antwort lautet 2.", "7", "7"),
        ("fr", "La réponse est 12,75 €.", "12.75", "12,75"),
        ("fr", "La réponse est 1\u202f200,5.", "1200.5", "1\u202f200,5"),
        ("es", "La respuesta es 18 días, en 3 semanas.", "18", "18"),
        ("es", "La respuesta es 5 millas.", "5", "5"),
        ("ru", "Ответ — 70 тысяч рублей.", "70000", "70 тысяч"),
        ("ru", "Ответ: 18 яиц\nПроверка: 18 + 2 = 20", "18", "18"),
        ("sw", "Jibu ni elfu 70.", "70000", "elfu 70"),
        ("bn", "উত্তর হল ১,১৪,২০০। ৩ দিনে।", "114200", "১,১৪,২০০"),
        ("te", "సమాధానం ౧౮. 3 రోజులు", "18", "౧౮"),
        ("th", "คำตอบคือ๑๘บาท ใน 3 วัน", "18", "๑๘"),
        ("th", "คำตอบคือ 7 หมื่นบาท", "70000", "7 หมื่น"),
        ("zh", "答案是7万美元。共3天。", "70000", "7万"),
        ("zh", "答案是-5。", "-5", "-5"),
        ("zh", "答案：3千克", "3", "3"),
        ("zh", "答案是两万五。", "25000", "两万五"),
        ("zh", "答案是一共18个。", "18", "18"),
        ("ja", "答えは１万２０００円です。", "12000", "１万２０００"),
        ("ja", "答えは1億2千万です。", "120000000", "1億2千万"),
    ],
)
def test_numbers_are_read_by_the_language(language, response, answer, marked):
    verdict = judged(response, answer, language=language)
    assert (verdict.correct, verdict.answer, response[slice(*verdict.span)]) == (True, answer, marked)


def test_a_program_keeps_its_commas_and_points():
    with gsmboard.grading.Grader() as grader:
        response = "Hier ist es für 1.200:\n```python\nprint(max(1,2) * 1.125)\n```"
        assert verdicts(grader, response, Expected("2.25", language="de"))[0].correct


@given(st.sampled_from([*PHRASES, "de_CH", "pl"]), st.integers(-(10**9), 10**9), st.integers(0, 2))
def test_a_number_as_its_language_writes_it_is_read_back(language, digits, places):
    value = Decimal(digits).scaleb(-places)
    assert judged(f"#### {format_decimal(value, locale=language)}", str(value), language=language).correct


PIECES = [*"1,.万十。১{}$\\\n (A", "答案是", "Antwort:", r"\boxed{", "answer is ", "</think>", " Mio.", "İ"]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["de", "zh", "bn"]))
def test_any_text_gets_a_verdict_whose_span_is_inside_it(response, language):
    for answer_type, gold in (("number", "1"), ("choice", "A"), ("latex", "None")):
        start, end = judged(response, gold, answer_type=answer_type, language=language).span or (0, 0)
        assert 0 <= start <= end <= len(response)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("How many pears are in the crate?", "en"),
        ("Wie viele Birnen sind in der Kiste?", "de"),
        ("箱には梨がいくつありますか？", "ja"),
        ("箱子里有多少个梨？", "zh"),
        ("José y María: 3 + 4?", None),
    ],
)
def test_a_questions_language_is_guessed(text, language):
    assert language_of(text) == language


def test_a_language_is_named_by_its_code_or_in_english():
    assert list(map(language_code, ["de", "German", "pt-BR", "python"])) == ["de", "de", "pt_BR", None]


def test_the_rewards_read_a_data_sets_rules():
    completions = [r"\boxed{x}", r"\boxed{\frac{x}{2}}", "#### B", "#### 3,5", "#### 16"]
    columns = {
        "answer_type": ["latex", "latex", "choice", "number", None],
        "language": ["python", None, "en", "de", None],
        "tolerance": [None, None, None, float("nan"), 0.001],
    }
    assert gsmboard.reward(completions, ["-x", "0.5x", "B", 3.5, 15.9999], **columns) == [0, 1, 1, 1, 1]
    assert compute_score("mgsm", "Die Antwort ist 1.200.", "1200", {"language": "de"}) == 1
