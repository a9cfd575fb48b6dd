"""Public reward models that judge by writing + or -. Only their names tell them from a policy."""

import re
import secrets
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from gsmboard.scoring.steps import steps_of
from gsmboard.store.annotations import ORM, PRM
from gsmboard.train.encoding import Encoder

_STEP_TAG = "ки"
_NUMBERED = re.compile(r"Step \d+:")


class Asked(NamedTuple):
    tokens: list[int]
    places: list[int]  # The tokens after which the model writes its signs.


class SignModel(NamedTuple):
    kind: str
    ask: Callable[[Encoder, str, str], Asked]  # Takes a question and a response.


def _by_turns(encoder: Encoder, question: str, steps: list[str]) -> Asked:
    """RLHFlow's form: each step is a user's turn, and the assistant answers each with a plus."""
    gap = secrets.token_hex()
    turns = []
    for text in (f"{question} {steps[0]}", *steps[1:]):
        turns += [{"role": "user", "content": text}, {"role": "assistant", "content": gap}]
    pieces = encoder.rendered(turns).split(gap)
    encoding = encoder.tokenizer("+".join(pieces), add_special_tokens=False)
    ends = accumulate(len(piece) + 1 for piece in pieces[:-1])
    return Asked(encoding["input_ids"], [encoding.char_to_token(end - 1) - 1 for end in ends])


def _rlhflow_orm(encoder: Encoder, question: str, response: str) -> Asked:
    return _by_turns(encoder, question, [response])


def _rlhflow_prm(encoder: Encoder, question: str, response: str) -> Asked:
    return _by_turns(encoder, question, _steps(response))


def _math_shepherd(encoder: Encoder, question: str, response: str) -> Asked:
    """Numbered steps, each of which ends in a tag."""
    text, ends = f"{question} ", []
    for number, step in enumerate(_steps(response), start=1):
        label = "" if _NUMBERED.match(step) else f"Step {number}: "
        text += f"{label}{step} {_STEP_TAG}\n"
        ends.append(len(text) - 1)
    encoding = encoder.tokenizer(text)
    return Asked(encoding["input_ids"], [encoding.char_to_token(end) - 1 for end in ends])


def _steps(response: str) -> list[str]:
    return [step.strip() for step in steps_of(response)] or [""]


_BY_NAME = {
    r"math-shepherd.*-prm": SignModel(PRM, _math_shepherd),
    r"-prm-(?:mistral|deepseek)-data": SignModel(PRM, _rlhflow_prm),
    r"-orm-(?:mistral|deepseek)-data": SignModel(ORM, _rlhflow_orm),
}


def sign_model(source: str) -> SignModel | None:
    """`source` is a Hub id or a path. In the Hub's cache, a model's name is two folders above its files."""
    path = Path(source)
    name = path.parent.parent.name if path.parent.name == "snapshots" else path.name
    return next((model for pattern, model in _BY_NAME.items() if re.search(pattern, name, re.IGNORECASE)), None)
