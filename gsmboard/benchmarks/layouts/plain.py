"""A question and its gold in each row, with no pairs: GSM8K, SVAMP, MAWPS, MATH and the generated skill sets."""

import re
from collections.abc import Sequence

from gsmboard.benchmarks.layouts.answers import TERM
from gsmboard.benchmarks.layouts.collecting import Collector, missing
from gsmboard.benchmarks.layouts.tables import Row, Table, text
from gsmboard.grading import canonical_gold

# A space before punctuation, "'s" or "n't", or after a dollar sign.
_SPACE_BETWEEN_TOKENS = re.compile(r" (?=[,.?!;%](?!\d)|'s\b|n't\b)|(?<=\$) ")
_PLACEHOLDER = re.compile(r"\bnumber(\d{1,3})\b")


def recognises(table: Table) -> bool:
    return True


def read(tables: Sequence[Table], collector: Collector) -> None:
    for table in tables:
        with_body = [row for _, row in table.rows if text(row, "body")]
        in_two_pieces = len(with_body) > len(table.rows) / 2
        for row in collector.rows(table):
            question = _whole_question(row, in_two_pieces)
            collector.add(collector.item(row | {"question": question} if question else row))
        if "seed_question" in table.fields and any(text(row, "seed_question") for _, row in table.rows):
            collector.notes.append(
                f"{table.name} has seeds without golds, and so no pairs. Give --column seed_gold=NAME."
            )


def _whole_question(row: Row, in_two_pieces: bool) -> str:
    """SVAMP keeps a problem in two pieces. MAWPS keeps its numbers apart, and its text as tokens."""
    question = text(row, "question") or ""
    numbers = text(row, "numbers") or ""
    if _PLACEHOLDER.search(question) and (numbers or "number0" in question):
        values = dict(enumerate(canonical_gold(number) or number for number in numbers.split()))
        if any(int(place[1]) not in values for place in _PLACEHOLDER.finditer(question)):
            raise missing("number for one of its placeholders")
        question = _PLACEHOLDER.sub(lambda place: values[int(place[1])], question)
        return _SPACE_BETWEEN_TOKENS.sub("", question)
    body = text(row, "body")
    if body and not question.startswith(body):
        full_stop = "" if body[-1] in ".?!," else "."
        return f"{body}{full_stop} {question}"
    if in_two_pieces and not body and not TERM.search(question):
        raise missing("body, and its question holds no number")
    return question
