import json

import pytest

from gsmboard.benchmarks.layouts import read_benchmark
from gsmboard.errors import InputError

GERMAN = "Wie viele Äpfel hat sie, wenn sie {} Kisten kauft und eine isst?"
ENGLISH = "How many apples does she have if she buys the {} crates?"
NO_LANGUAGE = "{} + 1 = ?"


def last_gold(tmp_path, wordings):
    rows = [{"question": wording.format(number), "answer": str(number)} for number, wording in enumerate(wordings, 2)]
    rows[-1]["answer"] = "1.250"
    path = tmp_path / "apples.jsonl"
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return read_benchmark(path, "apples")[0].items[-1].gold


@pytest.mark.parametrize("opening", [NO_LANGUAGE, ENGLISH])
def test_the_first_rows_do_not_settle_the_language(tmp_path, opening):
    assert last_gold(tmp_path, [opening] * 3 + [GERMAN] * 40) == "1250"


def test_one_german_question_does_not_turn_a_point_into_a_thousands_separator(tmp_path):
    with pytest.raises(InputError, match="may be 1250 or a decimal"):
        last_gold(tmp_path, [GERMAN] + [ENGLISH] * 40)


def test_a_mix_of_languages_leaves_the_point_unclear(tmp_path):
    with pytest.raises(InputError, match="may be 1250 or a decimal"):
        last_gold(tmp_path, [GERMAN, ENGLISH] * 20)
