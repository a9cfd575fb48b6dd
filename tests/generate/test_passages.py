import re
from fractions import Fraction

import pytest

from gsmboard.generate.difficulty import DIFFICULTIES
from gsmboard.generate.passages import passage_entries
from tests.generate.replay import STUFF, World, names, sentences, value_of


def chosen(world, question):
    """The option that a question answered by a name asks for."""
    options = re.split(", | or ", question.split(": ")[1].rstrip("?"))
    if question.startswith("Who"):
        counts = [world.has(option.lower()) for option in options]
    else:
        counts = [world.has(names(question)[0], re.search(STUFF, option)[1]) for option in options]
    assert len(set(counts)) == len(counts)
    return options[counts.index((max if re.search("more|most", question) else min)(counts))]


@pytest.mark.parametrize("difficulty", DIFFICULTIES)
def test_every_answer_follows_from_the_passage(difficulty):
    spans, query_ids = [], []
    for _, entry in passage_entries(80, difficulty=difficulty):
        world = World(sentences(entry["passage"]))
        for pair in entry["qa_pairs"]:
            question, gold = pair["question"], pair["answer"]
            query_ids.append(pair["query_id"])
            if gold["spans"]:
                (span,) = gold["spans"]
                assert span in entry["passage"]
                assert (span, gold["number"]) == (chosen(world, question).removeprefix("the "), "")
                spans.append(span)
            else:
                assert world.answer(question) == Fraction(gold["number"]) == value_of(pair["expression"])
    assert any(span.istitle() for span in spans)
    assert len(set(query_ids)) == len(query_ids)
