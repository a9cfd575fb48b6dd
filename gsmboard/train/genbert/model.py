"""The network and its losses (section 3 of the paper)."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from gsmboard.train.genbert.batches import DECODER, IGNORED, PADDING, PASSAGE, QUESTION, Batch
from gsmboard.train.genbert.layers import Memory, Places, places_of, shared_layers

IMPOSSIBLE = -1e9  # A log-probability. Minus infinity would make gradients NaN.


class EncoderOutput(NamedTuple):
    """The encoder's view of a batch. All but `states` are log-probabilities."""

    states: Tensor
    heads: Tensor  # Row, head.
    firsts: Tensor  # Row, span head, token.
    lasts: Tensor


def _output_layer(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.GELU(), nn.LayerNorm(outputs, eps=1e-12))


class Heads(nn.Module):
    """All that GenBERT adds to an encoder."""

    def __init__(self, hidden: int, embedding: int, tokens: int) -> None:
        super().__init__()
        self.encoder_output, self.decoder_output = _output_layer(hidden, hidden), _output_layer(hidden, hidden)
        self.answer_type = nn.Linear(hidden, 3)
        self.span_ends = nn.Linear(hidden, 4)  # The first and the last token, in the passage and in the question.
        # BERT's own head for masked words, which the decoder shares. Its last matrix is the word embeddings.
        self.to_words, self.word_bias = _output_layer(hidden, embedding), nn.Parameter(torch.zeros(tokens))


class GenBert(nn.Module):
    def __init__(self, encoder: Any, start_token: int) -> None:
        super().__init__()
        self.encoder, self.start_token = encoder, start_token
        words = encoder.get_input_embeddings()
        self.heads = Heads(encoder.config.hidden_size, words.embedding_dim, words.num_embeddings)
        self.mlm_weight = 0.0
        # RoBERTa counts positions from after its padding index.
        self._first_position = getattr(encoder.embeddings, "padding_idx", -1) + 1
        self.limit: int = encoder.config.max_position_embeddings - self._first_position

    def forward(self, questions: list[Batch], masked: Batch | None = None) -> dict[str, Tensor]:
        """One step's loss: the sum of each source's mean, and masked language modelling with its weight."""
        # Masked words come first: a GPU stops to count them, and now it has no other work queued.
        losses = [] if masked is None else [self.mlm_weight * self.masked_loss(masked)]
        losses += [-self.log_likelihood(batch).mean() for batch in questions]
        return {"loss": torch.stack(losses).sum()}

    def log_likelihood(self, batch: Batch) -> Tensor:
        """For each row, the log of the summed probability of every way to give its answer."""
        encoded = self.read(batch)
        ways = torch.cat([self._of_decoding(encoded, batch)[:, None], self._of_spans(encoded, batch)], 1)
        return ways.logsumexp(1)

    def _of_decoding(self, encoded: EncoderOutput, batch: Batch) -> Tensor:
        """For each row, the log-probability that the decoder is chosen and writes the answer."""
        targets = batch["targets"]
        known = places_of(targets != IGNORED)
        source = self.source(encoded.states, batch["parts"])
        states = self.decode(targets[:, :-1].clamp(min=0), source, batch["parts"], known)
        logits = self.word_logits(known.tokens(states))
        by_token = -functional.cross_entropy(logits, known.tokens(targets), reduction="none")
        return encoded.heads[:, DECODER] + known.rows(by_token).sum(1)

    def _of_spans(self, encoded: EncoderOutput, batch: Batch) -> Tensor:
        """For each row and each span that gives its answer, the log-probability that the span is chosen."""
        firsts, lasts = batch["firsts"].clamp(min=0), batch["lasts"].clamp(min=0)
        rows = torch.arange(len(firsts), device=firsts.device)[:, None]
        heads = batch["parts"].gather(1, firsts).clamp(min=0)
        spans = encoded.heads[rows, heads] + encoded.firsts[rows, heads, firsts] + encoded.lasts[rows, heads, lasts]
        return spans.masked_fill(batch["firsts"] == IGNORED, IMPOSSIBLE)

    def masked_loss(self, batch: Batch) -> Tensor:
        known = (batch["targets"] != IGNORED).nonzero(as_tuple=True)
        logits = self.word_logits(self._encode(batch)[known])
        return functional.cross_entropy(logits, batch["targets"][known], reduction="sum") / max(len(logits), 1)

    def read(self, batch: Batch) -> EncoderOutput:
        states = self.heads.encoder_output(self._encode(batch))
        outside = torch.stack([batch["parts"] != PASSAGE, batch["parts"] != QUESTION], 1)
        ends = self.heads.span_ends(states).float().transpose(1, 2)
        firsts, lasts = (half.masked_fill(outside, IMPOSSIBLE).log_softmax(2) for half in ends.chunk(2, 1))
        empty = functional.pad(outside.all(2), (0, 1))  # With no passage, that head gets no weight.
        heads = self.heads.answer_type(states[:, 0]).float().masked_fill(empty, IMPOSSIBLE).log_softmax(1)
        return EncoderOutput(states, heads, firsts, lasts)

    def source(self, states: Tensor, parts: Tensor) -> list[Memory]:
        """What each of the decoder's layers attends to."""
        places = places_of(parts != PADDING)
        tokens = places.tokens(states)
        return [layer.memory(tokens, places) for layer in shared_layers(self.encoder)]

    def decode(self, answer: Tensor, source: list[Memory], parts: Tensor, places: Places | None = None) -> Tensor:
        """The state after the start token, and after each token of `answer`. `places` says which are wanted."""
        ids = functional.pad(answer, (1, 0), value=self.start_token)
        if places is None:
            places = places_of(torch.ones_like(ids, dtype=torch.bool))
        positions = torch.arange(ids.shape[1], device=ids.device).expand_as(ids)
        tokens, mask = places.tokens(self._embedded(ids, positions)), (parts != PADDING)[:, None, None]
        for layer, memory in zip(shared_layers(self.encoder), source, strict=True):
            tokens = layer.decode(tokens, places, memory, mask)
        return places.rows(self.heads.decoder_output(tokens))

    def word_logits(self, states: Tensor) -> Tensor:
        words = self.encoder.get_input_embeddings().weight
        return functional.linear(self.heads.to_words(states), words, self.heads.word_bias).float()

    def _encode(self, batch: Batch) -> Tensor:
        parts = batch["parts"]
        places, segments = places_of(parts != PADDING), {}
        if getattr(self.encoder.config, "type_vocab_size", 1) > 1:
            segments["token_type_ids"] = (parts == PASSAGE).cummax(1).values.long()
        tokens = places.tokens(self._embedded(batch["ids"], batch["positions"], **segments))
        for layer in shared_layers(self.encoder):
            tokens = layer.encode(tokens, places)
        return places.rows(tokens)

    def _embedded(self, ids: Tensor, positions: Tensor, **segments: Tensor) -> Tensor:
        # Each lookup's gradient would be as large as the vocabulary. A sparse one is added to that of `word_logits`.
        words = functional.embedding(ids, self.encoder.get_input_embeddings().weight, sparse=ids.is_cpu)
        inputs = {"input_ids": None, "inputs_embeds": words, "position_ids": positions + self._first_position}
        states = self.encoder.embeddings(**inputs, **segments)
        widen = getattr(self.encoder, "embeddings_project", None)  # ELECTRA's embeddings may be narrower.
        return widen(states) if widen else states
