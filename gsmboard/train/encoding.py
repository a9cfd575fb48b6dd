"""Questions and solutions as tokens, in the one way that sampling, training and scoring share."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer
from transformers import AutoTokenizer

from gsmboard.errors import GsmboardError
from gsmboard.runner.prompts import PLACEHOLDER, Prompt
from gsmboard.scoring.steps import step_spans
from gsmboard.train.folders import ModelFolder, explained

NEXT_QUESTION = "\nQuestion:"
# The template for a model that has none. It is saved with whatever is trained from such a model.
_TEMPLATE = (
    "{{ bos_token or '' }}{% for message in messages %}"
    "{% if message.role == 'assistant' %}{{ 'Answer:\\n' + message.content + (eos_token if loop.last else '\\n\\n') }}"
    "{% else %}{{ 'Question: ' + message.content + '\\n' }}{% endif %}"
    "{% endfor %}{% if add_generation_prompt %}{{ 'Answer:\\n' }}{% endif %}"
)
_AT_A_TIME = 20_000


class Encoded(NamedTuple):
    """A prompt and its response."""

    tokens: NDArray[np.int32]
    start: int  # Where the response starts.
    step_ends: list[int]  # The token that closes each step: its line break, or the end token.


class Encoder:
    def __init__(self, folder: ModelFolder) -> None:
        self._source = folder.source
        self.tokenizer = folder.load(AutoTokenizer)
        if not self.tokenizer.is_fast or self.tokenizer.eos_token_id is None:
            raise GsmboardError(f"{folder.source} needs a tokenizer.json with an end token. Save one beside it.")
        self.has_chat_template = bool(self.tokenizer.chat_template)
        if not self.has_chat_template:
            self.tokenizer.chat_template = _TEMPLATE
        config = folder.config.get("text_config", folder.config)
        self.context: int = config.get("max_position_embeddings") or config.get("n_positions") or 2**30
        self._with_special_tokens = self._backend(text_only=False)
        self._text_only = self._backend(text_only=True)

    @cached_property
    def end(self) -> int:
        """The token that closes a response: the chat template's, which need not be the end of a document."""
        chat = [{"role": "user", "content": "?"}, {"role": "assistant", "content": PLACEHOLDER}]
        after_response = self.rendered(chat).rpartition(PLACEHOLDER)[2]
        after = self._with_special_tokens.encode(after_response, add_special_tokens=False)
        special = {token for token, added in self.tokenizer.added_tokens_decoder.items() if added.special}
        return int(next((token for token in after.ids if token in special), self.tokenizer.eos_token_id))

    def prompts(self, questions: Sequence[str], prompt: Prompt, **template_options: Any) -> list[list[int]]:
        """What the model reads before it answers each question."""
        # The template is rendered once, since rendering takes longer than tokenizing.
        text = self.rendered(prompt.messages(PLACEHOLDER), add_generation_prompt=True, **template_options)
        distinct = list(dict.fromkeys(questions))
        texts = [text.replace(PLACEHOLDER, question) for question in distinct]
        encodings = self._with_special_tokens.encode_batch_fast(texts, add_special_tokens=False)
        tokens = {question: encoding.ids for question, encoding in zip(distinct, encodings, strict=True)}
        return [tokens[question] for question in questions]

    def chat(self, question: str, response: str) -> list[int]:
        text = self.rendered([{"role": "user", "content": question}, {"role": "assistant", "content": response}])
        return list(self._with_special_tokens.encode(text, add_special_tokens=False).ids)

    def responses(self, texts: Sequence[str]) -> list[Encoding]:
        """Without the end token. A response that spells out a special token stays text."""
        return list(self._text_only.encode_batch(list(texts), add_special_tokens=False))

    def solutions(
        self, questions: Sequence[str], texts: Sequence[str], prompt: Prompt, ended: Sequence[bool] | None = None
    ) -> Iterator[Encoded | None]:
        """None for a solution that does not fit the context. A solution that has not `ended` gets no end token."""
        for at in range(0, len(texts), _AT_A_TIME):
            part = slice(at, at + _AT_A_TIME)
            closed = ended[part] if ended else [True] * len(texts[part])
            kept = [text.rstrip() if is_closed else text for text, is_closed in zip(texts[part], closed, strict=True)]
            asked = self.prompts(questions[part], prompt)
            for before, text, response, is_closed in zip(asked, kept, self.responses(kept), closed, strict=True):
                tokens = before + response.ids
                if is_closed:
                    tokens.append(self.end)
                if len(tokens) > self.context:
                    yield None
                    continue
                # A step is whole only at its line break: "= 1" may yet become "= 13".
                ends = [len(before) + _token_at(response, end) for _, end in step_spans(text)[:-1]]
                yield Encoded(np.array(tokens, dtype=np.int32), len(before), [*ends, len(tokens) - 1])

    def texts(self, rows: Sequence[Sequence[int]]) -> list[str]:
        return list(self._with_special_tokens.decode_batch(rows, skip_special_tokens=True))

    @cached_property
    def line_ends(self) -> list[int]:
        """The tokens that hold a line break."""
        texts = self.texts([[token] for token in range(len(self.tokenizer))])
        return [token for token, text in enumerate(texts) if "\n" in text]

    def rendered(self, messages: list[dict[str, str]], **options: Any) -> str:
        with explained(f"The chat template of {self._source} failed"):
            return str(self.tokenizer.apply_chat_template(messages, tokenize=False, **options))

    def _backend(self, text_only: bool) -> Tokenizer:
        backend = Tokenizer.from_str(self.tokenizer.backend_tokenizer.to_str())
        backend.no_padding()
        backend.no_truncation()
        backend.encode_special_tokens = text_only
        return backend


def _token_at(encoding: Encoding, character: int) -> int:
    """The token that holds a character or, where the tokenizer drops it, the one before."""
    found = (encoding.char_to_token(at) for at in range(character, -1, -1))
    return int(next((token for token in found if token is not None), 0))
