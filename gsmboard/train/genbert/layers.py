"""An encoder's layer, which is also a decoder's: its one attention serves for the answer so far and for the input.

A batch's tokens come end to end, and its `Places` put them back in rows where attention needs that.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

Memory = tuple[Tensor, Tensor]  # Keys and values.


class Places:
    """Where a batch's tokens stand. This kind keeps the padding among them."""

    def __init__(self, mask: Tensor) -> None:
        self.mask = mask

    def tokens(self, rows: Tensor) -> Tensor:
        return rows.flatten(0, 1)

    def rows(self, tokens: Tensor) -> Tensor:
        return tokens.unflatten(0, self.mask.shape)


class Unpadded(Places):
    def tokens(self, rows: Tensor) -> Tensor:
        return rows[self.mask]

    def rows(self, tokens: Tensor) -> Tensor:
        return tokens.new_zeros(*self.mask.shape, *tokens.shape[1:]).index_put_((self.mask,), tokens)


def places_of(mask: Tensor) -> Places:
    """Padding is often half of a batch. A CPU skips it, and a GPU computes it sooner than it can count the rest."""
    return Unpadded(mask) if mask.is_cpu else Places(mask)


class SharedLayer(NamedTuple):
    """It refers to the encoder's modules, and has no weights of its own."""

    query: nn.Module
    key: nn.Module
    value: nn.Module
    dropout: Any
    heads: int
    after_attention: Callable[[Tensor, Tensor], Tensor]  # Takes the attention's result and its input.
    feed_forward: Callable[[Tensor], Tensor]

    def encode(self, tokens: Tensor, places: Places) -> Tensor:
        attend = self._attend_by_row if isinstance(places, Unpadded) else self._attend_at_once
        return self.feed_forward(attend(tokens, places))

    def _attend_by_row(self, tokens: Tensor, places: Places) -> Tensor:
        """Not even attention spends time on padding."""
        lengths = places.mask.sum(1).tolist()
        parts = (self._by_head(part(tokens)[None]).split(lengths, 2) for part in (self.query, self.key, self.value))
        mixed = torch.cat([self._mixed(*row)[0] for row in zip(*parts, strict=True)])
        return self.after_attention(mixed, tokens)

    def _attend_at_once(self, tokens: Tensor, places: Places) -> Tensor:
        return self._attend(tokens, places, self.memory(tokens, places), attn_mask=places.mask[:, None, None])

    def memory(self, tokens: Tensor, places: Places) -> Memory:
        return self._by_head(places.rows(self.key(tokens))), self._by_head(places.rows(self.value(tokens)))

    def decode(self, tokens: Tensor, places: Places, source: Memory, source_mask: Tensor) -> Tensor:
        tokens = self._attend(tokens, places, self.memory(tokens, places), is_causal=True)
        return self.feed_forward(self._attend(tokens, places, source, attn_mask=source_mask))

    def _attend(self, tokens: Tensor, places: Places, memory: Memory, **mask: Any) -> Tensor:
        queries = self._by_head(places.rows(self.query(tokens)))
        return self.after_attention(places.tokens(self._mixed(queries, *memory, **mask)), tokens)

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
