"""Texts that run from the prompt into the reply. A map says so by naming one field as the question and the response."""

import re
from collections import Counter
from collections.abc import Sequence

from gsmboard.formats.grouping import grouped
from gsmboard.formats.records import Record

_SHORTEST_QUESTION = 30  # Characters. A shorter line is a heading, such as "Problem 12:".


def take_questions_from_texts(records: Sequence[Record]) -> None:
    """A question is the first long line that its run's texts do not all share. Grading then starts after it."""
    runs = grouped((record.run_key, record) for record in records)
    for run in runs.values():
        texts = {record.question for record in run}
        lines = Counter(line for text in texts for line in set(text.splitlines()))
        shared = {line for line, count in lines.items() if count > max(1, 0.6 * len(texts))}
        for record in run:
            record.question = _question_in(record.question, shared)


def _question_in(text: str, shared_lines: set[str]) -> str:
    own_lines = (line for line in text.splitlines() if line not in shared_lines and len(line) >= _SHORTEST_QUESTION)
    line = next(own_lines, text)
    return re.sub(r"(?<=[?？])[^?？]*$", "", line)  # What follows the last question mark belongs to the reply.
