"""Which number a response commits to."""

import pytest

from gsmboard.grading import grade

MARKED = [
    ("9 * 2 = 18\n#### 18", "18", "####"),
    ("#### $1,200.50", "1200.5", "####"),
    ("####18", "18", "####"),
    ("#### 18 ####", "18", "####"),
    ("####\n18", "18", "####"),
    ("#### 18 dollars per day", "18", "####"),
    ("#### 18\nI checked it 2 times.", "18", "####"),
    ("#### 18</s>#### 7", "18", "####"),
    ("#### 1. Count the eggs\n16 - 7 = 9\n#### 2. Sell them\nSo she makes $18.", "18", "last sentence"),
    ("#### Step 1: eggs\n16 - 7 = 9\n#### Final Answer\nShe makes **$18** in 1 day.", "18", "answer label"),
    (r"So $\boxed{18}$ is what she makes in 7 days.", "18", "box"),
    (r"\boxed{\$18.00}", "18", "box"),
    (r"\boxed{\text{18 dollars}}", "18", "box"),
    (r"\boxed{\textbf{18}}", "18", "box"),
    (r"\boxed{18 \, \text{cm}^2}", "18", "box"),
    (r"\boxed{18\ \mathrm{m/s}}", "18", "box"),
    (r"\boxed{18 \text{ m}^{2}}", "18", "box"),
    (r"\boxed{45^\circ}", "45", "box"),
    (r"\boxed{x = 18}", "18", "box"),
    (r"\boxed{9 \times 2 = 18}", "18", "box"),
    (r"\boxed {18}", "18", "box"),
    (r"\boxed 18", "18", "box"),
    (r"\fbox{18}", "18", "box"),
    ("\\boxed{\n18\n}", "18", "box"),
    (r"\boxed{18}. I put the result in \boxed{} as asked.", "18", "box"),
    (r"Ann has \boxed{3}. Bob has \boxed{4}. Together they have \boxed{7}.", "7", "box"),
    (r"\boxed{\text{(B) } 18}", "18", "box"),
    ("<answer>18</answer>", "18", "answer tag"),
    ("<answer>\n  $18\n</answer> That took 3 steps.", "18", "answer tag"),
    ("<answer>First 16 - 7 = 9.\nSo she makes 18.</answer>", "18", "last sentence"),
    ("So she makes {18} in 7 days.", "18", "braces"),
    (r"\[ \{ \$18 \} \]", "18", "braces"),
    ("She has {9} eggs left.\n9 * 2 = 18\nSo she makes {18}.", "18", "braces"),
    ('{"steps": "16 - 7 = 9", "answer": 18, "confidence": 0.9}', "18", "answer label"),
    ('```json\n{\n  "final_answer": "18",\n  "steps": 3\n}\n```', "18", "answer label"),
    ("The answer is 18, because 9 eggs sell for $2 each.", "18", "the answer is"),
    ("The answer is 18 because 9 * 2 = 18 and 18 + 2 = 20.", "18", "the answer is"),
    ("The answer is 9 + 4 = 13.", "13", "the answer is"),
    ("The answer is 9 eggs * $2 = $18.", "18", "the answer is"),
    ("The answer is: **18**. That took 3 steps.", "18", "the answer is"),
    ("The answer is 18 (9 eggs at $2 each).", "18", "the answer is"),
    ("The answer is 18, not 20.", "18", "the answer is"),
    ("The answer to the question is approximately 18.", "18", "the answer is"),
    ("The final answer is $18$. I hope it is correct.", "18", "the answer is"),
    ("THE ANSWER IS 18", "18", "the answer is"),
    ("**Final Answer:**\n\nAfter 3 weeks, he has 18 apples.", "18", "answer label"),
    ("**Answer**: 18\n\n**Explanation**: 16 - 7 = 9, and each sells for 2.", "18", "answer label"),
    ("Answer: 16 - 7 = 9 eggs are left.\nShe makes 9 * 2 = 18 dollars.", "18", "last sentence"),
    ("Answer: 3 boxes hold 12 pens each. So there are 36 pens.", "36", "last sentence"),
    ("**Answer:**\n- Ann: 3\n- Bob: 4\n- Total: 7", "7", "last sentence"),
    ("18\n\nShe sells 9 eggs at $2.", "18", "opening line"),
]

FORMS = {
    "1,234,567": "1234567",
    "1{,}200": "1200",
    r"1\,200": "1200",
    r"1,\!200": "1200",
    "1\u202f200": "1200",
    "70 000": "70000",
    "1,00,000": "100000",
    "€18": "18",
    "Rs. 18": "18",
    "18.": "18",
    "18.500": "18.5",
    "007": "7",
    ".5": "0.5",
    "$.50": "0.5",
    "-5": "-5",
    "−5": "-5",
    "-$5": "-5",
    "$-5": "-5",
    r"-\$5": "-5",
    "negative 5": "-5",
    "+5": "5",
    "-0": "0",
    "3/4": "0.75",
    "26/6": "13/3",
    r"\frac{13}{3}": "13/3",
    r"-\dfrac{1}{2}": "-0.5",
    r"\frac12": "0.5",
    "2 1/2": "2.5",
    "2 and 1/2": "2.5",
    r"2\frac{1}{2}": "2.5",
    "-2 1/2": "-2.5",
    "2½": "2.5",
    "¾": "0.75",
    r"0.\overline{3}": "1/3",
    r"1.1\overline{6}": "7/6",
    "2.4 million": "2400000",
    r"2.4 \text{ million}": "2400000",
    "$5k": "5000",
    "1.2e3": "1200",
    r"1.2 \times 10^{3}": "1200",
    "1.2 x 10^3": "1200",
    "25%": "25",
    "25 percent": "25",
    "18km": "18",
    "18m": "18",
    "18 m/s": "18",
    "$18/h": "18",
    "18 a day": "18",
    "18 T-shirts": "18",
    "18°C": "18",
    "18 m²": "18",
    "2:00 pm": "2",
    "5th": "5",
    "１８": "18",
    "2 hours and 30 minutes": "2.5",
    "90 minutes or 1.5 hours": "90",
    "$0.50 or 50 cents": "0.5",
    "13/3 or 4.33": "13/3",
    "0.7 or 70%": "70",
    "eighteen": "18",
    "one": "1",
    "zero": "0",
    "Twenty-one apples": "21",
    "one hundred and five": "105",
    "a thousand": "1000",
    "two thousand three hundred forty-five": "2345",
    "two and a half": "2.5",
    "three point five": "3.5",
    "two-thirds": "2/3",
    "three quarters of it": "0.75",
    "negative four": "-4",
}

UNMARKED = [
    ("18", "18"),
    ("She makes $18 every day.", "18"),
    ("So after 3 weeks, she has 18 apples.", "18"),
    ("So she has 18 apples after 3 weeks.", "18"),
    ("In 5 years, Tom will be 23 years old.", "23"),
    ("Tom will be 23 in 5 years.", "23"),
    ("The total cost of the 4 shirts is $60.", "60"),
    ("He pays $60 for 4 shirts.", "60"),
    ("The 5 friends each get 12 sweets.", "12"),
    ("Each of the 5 friends gets 12 sweets.", "12"),
    ("She runs 40 miles in a 30-day month.", "40"),
    ("On the 4th day it is 32 feet tall.", "32"),
    ("She has 3 red and 4 blue pens, for a total of 7 pens.", "7"),
    ("Since she has 20 and spends 2, she keeps 18.", "18"),
    ("She keeps 18, since she spent 2 of her 20.", "18"),
    ("She keeps $18, which is $2 less than before.", "18"),
    ("She keeps 18 (20 - 2).", "18"),
    ("It costs 4.33 (rounded to 2 decimal places).", "4.33"),
    ("He needs 7 more weeks to save a total of $60.", "7"),
    ("He needs 20 / 3 = 6.67, so he buys 7 boxes.", "7"),
    ("The total is 160 bags * $12/bag = $1920.", "1920"),
    ("She makes 9 * 2 = $<<9*2=18>>18 in 1 day.", "18"),
    ("With 20 pens and 5 pupils there are **4** pens each and 0 spare.", "4"),
    ("20 - 5 = 15\n10 - 15 = -5", "-5"),
    ("She has 20-5=15 left.", "15"),
    ("Profit:\n- $15", "15"),
    ("1. Add 3 and 4.\n2. That makes 7.\n3. We are done.", "7"),
    ("So she has 18 apples. I hope this helps!", "18"),
    ("So she has 18 apples.\n\nLet me know if you have one more question", "18"),
    ("So she has 18 apples.\n\nNote: 2 of them are green.", "18"),
    ("So she has 18 apples.\n\n**Check:**\n18 + 2 = 20", "18"),
    ("So she has 18 apples. If she had bought 2 more, she would have 20.", "18"),
    ("So she has 18 apples. Would you like to try it with 30?", "18"),
    ("Therefore, he needs three boxes for the 24 eggs.", "3"),
    ("There are twelve left.", "12"),
    ("24 / 24 is what we need. Therefore, he needs only one box.", "1"),
    ("Mr. Lee pays $18 to Mrs. Kim.", "18"),
    ("Let x be her age. 2x + 4 = 40, so x = 18.", "18"),
    ("\\[\n\\frac{36}{2} = 18 \\text{ eggs}\n\\]", "18"),
    ("The area is 3 x 6 = 18 square feet.", "18"),
    ("所以答案是18。", "18"),
]

REVISED = [
    ("The answer is 20. Wait, I forgot the muffins. The answer is 18.", "18"),
    ("\\boxed{20}\nThat is wrong, as 2 broke. So she has 18 eggs.", "18"),
    ("The answer is 20. Actually, it is 18.", "18"),
    ("The answer is 20. Wait, 2 broke, so it should be 18.", "18"),
    ("#### 20\nOops, a slip.\n#### 18", "18"),
    ("The answer is 18. Wait, let me check: 18 + 2 = 20. Yes, that matches.", "18"),
    ("The answer is 18. To verify, 18 + 2 = 20.", "18"),
    ("The answer is 18. A common mistake is to say 20.", "18"),
    ("\\boxed{18}\nIf she had kept 2 more, the answer would be 20.", "18"),
    ("One might think the answer is 20, but 2 broke, so she has 18.", "18"),
    ("The answer is not 20. She has 18.", "18"),
    ("The answer is 18. The answer is 18. The answer is 18. " * 20 + "The ans", "18"),
]

SURROUNDED = [
    ("<think>Maybe \\boxed{20}. I cannot determine it. No.</think>She has 18.", "18"),
    ("Maybe the answer is 20.\n</think>\n\nShe has 18.", "18"),
    ("<think>\nQuestion: is it 20?\n</think>\n\\boxed{18}", "18"),
    ("<think>20</think>Hmm.<think>21</think>It is 18.", "18"),
    ("<think>20</think>It is 18.</think>", "18"),
    ("[THINK]20[/THINK]18", "18"),
    ("<|channel|>analysis<|message|>20?<|channel|>final<|message|>18", "18"),
    ("She has 18.\n\nQ: Ben has 2 cats. How many legs?\nA: The answer is 8.", "18"),
    ("She has 18.\n\n**Problem 2:** Ben has 2 cats.\n\\boxed{8}", "18"),
    ("#### 18 Question: Ben has 2 cats. #### 8", "18"),
    ("#### 18\n\n[Question]\nBen has 2 cats.\n#### 8", "18"),
    ("#### 18\n\nBen has 2 cats and a dog. How many legs do they have?\n3 * 4 = 12\n#### 12", "18"),
    ("#### 18\nQuestion: Ben has 2 cats.\n<think>Each has 4", "18"),
    ("She has 18.<|im_end|>\n<|im_start|>user\nAnd 2 more?", "18"),
    (
        "Question: Ann has 20 eggs and breaks 2. How many?\nAnswer: 20 - 2 = 18\n\nQuestion: Ben has 2 cats. Legs? 8",
        "18",
    ),
    ("Let's solve it.\n\n**Problem:** Ann has 20 eggs. 2 break.\n\nSo she has 18.", "18"),
    ("Given: 20 eggs, 2 broken\nQuestion: how many are left?\nShe has 18.", "18"),
    ("Question 1: How many broke?\nAnswer 1: 2\nQuestion 2: How many are left?\nAnswer 2: 18", "18"),
    ("Q: How many broke?\nA: 2 broke.\nQ: How many are left?\nA: 18 are left.", "18"),
    ("```python\nprint('The answer is 20')\n```\nThe answer is 18.", "18"),
    ("```python\nprint(9 * 2)\n```\n```output\n18\n```", "18"),
    ("İİİ She’s got\r\n#### 18\r\n", "18"),
]

NO_ANSWER = [
    (None, "empty"),
    (" \n\t", "empty"),
    ("<think>It is 18.</think>", "empty"),
    ("<think>The answer is 18.", "unclosed reasoning"),
    ("<think>20</think>Hmm.<think>\\boxed{18}", "unclosed reasoning"),
    ("I like apples.", "no number"),
    ("Ann has 18 pens. How much does each pen cost?", "ends on a question"),
    ("She has 18 eggs, and then she", "cut off"),
    ("She has 18 eggs. Now we subtract the eggs that she", "cut off"),
    ("She has 18 eggs. Her brother then eats some", "cut off"),
    ("She has 18 eggs. Next, we find the price.", "cut off"),
    ("She has 18 eggs. The answer is", "cut off"),
    ("She has 18 eggs.\n####", "cut off"),
    ("She has 20 - 2 =", "cut off"),
    ("She has 20 eggs. Then 20 - 2", "cut off"),
    ("So it is \\boxed{18", "cut off"),
    ("The answer is 20. Wait, that is wrong. Let me redo the", "cut off"),
    ("She has 18 eggs. " * 40, "looping"),
    ("18 " * 200, "looping"),
    ("The answer is 18. No, the answer is 20. " * 20, "looping"),
    ("".join(f"Step {step}: we add the eggs to the basket and get 18.\n" for step in range(30)), "looping"),
    ("The answer is 18 or 20.", "several answers"),
    ("The answer is either $18 or $20.", "several answers"),
    ("She has 18 apples or maybe 20 apples.", "several answers"),
    ("It is between 18 and 20.", "several answers"),
    ("#### 18-20", "several answers"),
    ("It takes 18 to 20 minutes.", "several answers"),
    ("#### 17, 18, 19", "several answers"),
    (r"\boxed{18, 20}", "several answers"),
    (r"\boxed{18} or \boxed{20}", "several answers"),
    (r"\boxed{18} \boxed{20}", "several answers"),
    (r"The answer is $\boxed{18}$ or 20.", "several answers"),
    (r"\boxed{18 \text{ red and } 6 \text{ blue}}", "several answers"),
    ("The answer is 18. Or maybe 20.", "several answers"),
    ("The answer is 18 if tax is included, or 20 if not.", "several answers"),
    ("If tax is included, the answer is 18. If not, the answer is 20.", "several answers"),
    ("The answer is 18. Alternatively, the answer is 20.", "several answers"),
    (r"\boxed{18 + 2}", "unfinished calculation"),
    (r"\boxed{18^2}", "unfinished calculation"),
    (r"\boxed{18\pi}", "unfinished calculation"),
    (r"\boxed{\sqrt{18}}", "unfinished calculation"),
    ("#### 18/0", "unreadable number"),
    ("#### 18:30", "unreadable number"),
    ("#### 1e999999999", "unreadable number"),
    ("```python\nanswer = 18\n```", "program not run"),
]


@pytest.mark.parametrize(("response", "answer", "rule"), MARKED)
def test_a_marked_answer_is_found_by_its_rule(response, answer, rule):
    verdict = grade(response, answer)
    assert (verdict.answer, verdict.rule, verdict.outcome, verdict.correct) == (answer, rule, "answered", True)


@pytest.mark.parametrize(("written", "answer"), FORMS.items())
def test_every_way_to_write_a_number_is_read_under_every_marker(written, answer):
    for template in ("#### {}", "The answer is {}", "\\boxed{{{}}}", "<answer>{}</answer>"):
        response = "We start with 99.\n" + template.format(written)
        assert grade(response, "0").answer == answer, response


@pytest.mark.parametrize(("response", "answer"), UNMARKED + REVISED + SURROUNDED)
def test_the_answer_is_the_one_that_a_reader_would_take(response, answer):
    verdict = grade(response, answer)
    assert (verdict.answer, verdict.outcome) == (answer, "answered")


@pytest.mark.parametrize(("response", "reason"), NO_ANSWER)
def test_no_answer_is_never_right_and_says_why(response, reason):
    for gold in ("18", "None"):
        assert tuple(grade(response, gold)) == (False, None, "no_answer", None, reason)


@pytest.mark.parametrize(
    ("response", "answer"),
    [
        ("So she has 18 eggs.", None),
        ("#### 18", None),
        ("The answer is 18", None),
        ("This cannot be determined. We could try", None),
        ("\\boxed{18}", "18"),
        ("#### 18\n", "18"),
        ("The answer is 18. Let me also explain that 20 -", "18"),
        ("#### 18\n#### 18\n#### 1", "18"),
        ("She has 18.\n\nQuestion: Ben has 2", "18"),
    ],
)
def test_at_the_token_limit_only_a_finished_answer_counts(response, answer):
    verdict = grade(response, "18", finish_reason="length")
    assert verdict.answer == answer
    assert answer or (verdict.outcome, verdict.rule) == ("no_answer", "cut off")


@pytest.mark.parametrize(
    ("response", "shown"),
    [
        ("<think>İ 20</think> It’s **$1,200** for 3.", "1,200"),
        (r"So \boxed{\frac{13}{3} \text{ kg}}", r"\frac{13}{3}"),
        ("The answer is Twenty-One.", "Twenty-One"),
        ("<think>Hm.</think>It Cannot Be Determined.", "Cannot Be Determined"),
    ],
)
def test_the_span_points_into_the_original_response(response, shown):
    assert response[slice(*grade(response, "1").span)] == shown
