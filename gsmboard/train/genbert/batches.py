"""Examples as tensors: `[CLS] question [SEP] passage [SEP]`, with every way to give the answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np
import torch

from gsmboard.train.genbert.examples import Example, occurrences
from gsmboard.train.genbert.tokens import Tokens, Vocabulary

# The heads, in the type head's order. A token's part is the head that may point at it.
PASSAGE, QUESTION, DECODER = 0, 1, 2
MARK, PADDING = -1, -2  # The parts of [CLS] and [SEP], and of padding.
IGNORED = -100  # A target that has no loss.
LONGEST_ANSWER = 32  # Tokens, of a span or from the decoder.
_MASKED_SHARE = 0.15

Batch = dict[str, torch.Tensor]


class Row(NamedTuple):
    ids: list[int]
    parts: list[int]
    offsets: list[tuple[int, int]]  # Into the question or the passage.
    targets: list[int]  # The answer's tokens and END; for masked language modelling, one for each of `ids`.
    spans: list[tuple[int, int]]  # First and last token.
    shift: int = 0
    shortened: bool = False


@dataclass(frozen=True)
class Batcher:
    vocabulary: Vocabulary
    limit: int  # The positions that the encoder has.

    def row(self, example: Example, shifting: Random | None = None) -> Row:
        """A long passage loses its end. The question is shortened only if it takes more than half of the room."""
        words = self.vocabulary
        room = self.limit - 3  # [CLS] and two [SEP] take the rest.
        question, passage = words.encode(example.question), words.encode(example.passage)
        shortened = len(question.ids) + len(passage.ids) > room
        question = _first(question, max(room // 2, room - len(passage.ids)))
        passage = _first(passage, room - len(question.ids))
        ids = [words.cls, *question.ids, words.sep, *passage.ids, words.sep]
        parts = [MARK, *[QUESTION] * len(question.ids), MARK, *[PASSAGE] * len(passage.ids), MARK]
        offsets = [(0, 0), *question.offsets, (0, 0), *passage.offsets, (0, 0)]
        spans = [
            *_spans(example.answers, example.question, question, 1),
            *_spans(example.answers, example.passage, passage, len(question.ids) + 2),
        ]
        targets = [*words.encode(example.answers[0]).ids, words.end] if example.answers else []
        shift = shifting.randint(0, self.limit - len(ids)) if shifting else 0
        return Row(ids, parts, offsets, targets[: min(LONGEST_ANSWER + 1, self.limit)], spans, shift, shortened)

    def masked_row(self, text: str, length: int, random: Random) -> Row:
        """As in BERT: of the 15% of tokens to predict, 80% are masked, 10% replaced and 10% kept."""
        words = self.vocabulary
        ids = [words.cls, *words.encode(text).ids[: min(length, self.limit) - 2], words.sep]
        targets = [IGNORED] * len(ids)
        places = range(1, len(ids) - 1)
        count = min(len(places), max(1, round(_MASKED_SHARE * len(places))))
        for at in random.sample(places, count):
            targets[at] = ids[at]
            draw = random.random()
            if draw < 0.8:
                ids[at] = words.mask
            elif draw < 0.9:
                ids[at] = random.randrange(len(words))
        return Row(ids, [MARK, *[QUESTION] * len(places), MARK], [], targets, [])

    def batch(self, rows: Sequence[Row]) -> Batch:
        ids = _padded([row.ids for row in rows], self.vocabulary.pad)
        shifted = torch.arange(ids.shape[1]) + torch.tensor([[row.shift] for row in rows])
        return {
            "ids": ids,
            "parts": _padded([row.parts for row in rows], PADDING),
            "positions": shifted.clamp(max=self.limit - 1),  # Only padding can pass the limit.
            "targets": _padded([row.targets for row in rows], IGNORED),
            "firsts": _padded([[first for first, _ in row.spans] for row in rows], IGNORED),
            "lasts": _padded([[last for _, last in row.spans] for row in rows], IGNORED),
        }


def _first(tokens: Tokens, count: int) -> Tokens:
    return Tokens(tokens.ids[:count], tokens.offsets[:count])


def _spans(answers: Sequence[str], text: str, tokens: Tokens, first_token: int) -> list[tuple[int, int]]:
    places = {place for answer in answers for place in occurrences(answer, text)}
    if not places:
        return []
    # Byte-level tokens can share a character, so a span takes the first that starts there and the last that ends there.
    numbered = [(at, *offset) for at, offset in enumerate(tokens.offsets, first_token) if offset[0] < offset[1]]
    firsts = {start: at for at, start, _ in reversed(numbered)}
    lasts = {end: at for at, _, end in numbered}
    return sorted((firsts[start], lasts[end]) for start, end in places if start in firsts and end in lasts)


def _padded(lists: Sequence[Sequence[int]], filler: int) -> torch.Tensor:
    table = np.full((len(lists), max(1, *map(len, lists))), filler, dtype=np.int64)
    for at, values in enumerate(lists):
        table[at, : len(values)] = values
    return torch.from_numpy(table)
