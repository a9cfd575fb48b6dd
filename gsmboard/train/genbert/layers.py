"""An encoder's layer, which is also a decoder's: its one attention serves for the answer so far and for the input.

Tokens come end to end, without their padding, which is often half of a batch. `places` is true where they stand in it.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

Memory = tuple[Tensor, Tensor]  # Keys and values.


def padded(tokens: Tensor, places: Tensor) -> Tensor:
    return tokens.new_zeros(*places.shape, tokens.shape[1]).index_put_((places,), tokens)


class SharedLayer(NamedTuple):
    """It refers to the encoder's modules, and has no weights of its own."""

    query: nn.Module
    key: nn.Module
    value: nn.Module
    dropout: Any
    heads: int
    after_attention: Callable[[Tensor, Tensor], Tensor]  # Takes the attention's result and its input.
    feed_forward: Callable[[Tensor], Tensor]

    def encode(self, tokens: Tensor, lengths: list[int]) -> Tensor:
        """Each row attends by itself, so that not even attention spends time on padding."""
        parts = (self._by_head(part(tokens)[None]).split(lengths, 2) for part in (self.query, self.key, self.value))
        mixed = torch.cat([self._mixed(*row)[0] for row in zip(*parts, strict=True)])
        return self.feed_forward(self.after_attention(mixed, tokens))

    def memory(self, tokens: Tensor, places: Tensor) -> Memory:
        return self._by_head(padded(self.key(tokens), places)), self._by_head(padded(self.value(tokens), places))

    def decode(self, tokens: Tensor, places: Tensor, source: Memory, source_mask: Tensor) -> Tensor:
        tokens = self._attend(tokens, places, self.memory(tokens, places), is_causal=True)
        return self.feed_forward(self._attend(tokens, places, source, attn_mask=source_mask))

    def _attend(self, tokens: Tensor, places: Tensor, memory: Memory, **mask: Any) -> Tensor:
        queries = self._by_head(padded(self.query(tokens), places))
        return self.after_attention(self._mixed(queries, *memory, **mask)[places], tokens)

    def _mixed(self, queries: Tensor, keys: Tensor, values: Tensor, **mask: Any) -> Tensor:
        dropout = self.dropout.p if self.dropout.training else 0.0
        by_head = functional.scaled_dot_product_attention(queries, keys, values, dropout_p=dropout, **mask)
        return by_head.transpose(1, 2).flatten(2)

    def _by_head(self, states: Tensor) -> Tensor:
        return states.unflatten(2, (self.heads, -1)).transpose(1, 2)


def _like_bert(layer: Any, heads: int) -> SharedLayer:
    attention = layer.attention.self
    return SharedLayer(
        attention.query,
        attention.key,
        attention.value,
        attention.dropout,
        heads,
        layer.attention.output,
        layer.feed_forward_chunk,
    )


def _like_distilbert(layer: Any, heads: int) -> SharedLayer:
    attention = layer.attention

    def after_attention(mixed: Tensor, states: Tensor) -> Tensor:
        return layer.sa_layer_norm(attention.out_lin(mixed) + states)

    def feed_forward(states: Tensor) -> Tensor:
        return layer.output_layer_norm(layer.ffn(states) + states)

    return SharedLayer(
        attention.q_lin, attention.k_lin, attention.v_lin, attention.dropout, heads, after_attention, feed_forward
    )


# For each `model_type`, the attribute that holds its layers, and how to share a layer. Encoders with relative
# positions, such as DeBERTa, are left out, since they have no position ids to shift.
FAMILIES = {
    **dict.fromkeys(("bert", "roberta", "xlm-roberta", "camembert", "electra"), ("encoder", _like_bert)),
    "distilbert": ("transformer", _like_distilbert),
}


def shared_layers(encoder: Any) -> list[SharedLayer]:
    stack, share = FAMILIES[encoder.config.model_type]
    return [share(layer, encoder.config.num_attention_heads) for layer in getattr(encoder, stack).layer]
