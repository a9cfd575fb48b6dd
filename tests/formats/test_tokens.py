"""A saved reply's tokens include its reasoning."""

import pytest

from gsmboard.formats.messages import replies_in

CHOICES = {"choices": [{"message": {"role": "assistant", "content": "#### 7"}, "finish_reason": "stop"}]}


@pytest.mark.parametrize(
    ("reply", "tokens"),
    [
        (CHOICES | {"usage": {"prompt_tokens": 20, "completion_tokens": 7, "total_tokens": 27}}, 7),
        (CHOICES | {"usage": {"prompt_tokens": 20, "completion_tokens": 7, "total_tokens": 427}}, 407),
        (CHOICES | {"usage": {"total_tokens": 427}}, None),
        ({"message": {"role": "assistant", "content": "#### 7"}, "done_reason": "stop", "eval_count": 12}, 12),
    ],
)
def test_tokens_are_what_the_model_wrote(reply, tokens):
    assert [found.tokens for found in replies_in(reply)] == [tokens]
