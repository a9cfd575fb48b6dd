"""A model that scores solutions: an ORM or a PRM from `train`, a Hub reward model, or a policy's log-probability."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoModelForSequenceClassification, AutoModelForTokenClassification

from gsmboard.errors import GsmboardError
from gsmboard.progress import Progress
from gsmboard.runner.prompts import PLAIN, Prompt, load_prompt
from gsmboard.store.annotations import LOG_PROBABILITY, ORM, PRM
from gsmboard.train import reward_head
from gsmboard.train.encoding import Encoded, Encoder
from gsmboard.train.fitting import in_response, padded
from gsmboard.train.folders import REWARD_KIND, ModelFolder, default_dtype, device
from gsmboard.train.policy import Policy
from gsmboard.train.sign_models import sign_model

# A reward model reads the question alone, however the policy was asked.
QUESTION_ALONE = load_prompt(PLAIN)


class Scorer:
    def __init__(self, folder: ModelFolder, batch_size: int, policy_prompt: Prompt = QUESTION_ALONE) -> None:
        self.folder = folder
        self._batch_size = batch_size
        self._prompt = QUESTION_ALONE
        architectures = folder.config.get("architectures") or ()
        labels = folder.config.get("id2label") or ()
        self._has_head = bool(reward_head.saved_head(folder))
        self._signs = sign_model(folder.source) if Policy.recognises(folder) and not folder.record else None
        self._class: Any = AutoModelForCausalLM
        if folder.config.get(REWARD_KIND) in (ORM, PRM):
            self.kind = str(folder.config[REWARD_KIND])
            if not self._has_head:  # Release 2dd994d trained a token classifier.
                self._class = AutoModelForTokenClassification
        elif self._signs:
            self.kind = self._signs.kind
        elif Policy.recognises(folder):
            self.kind = LOG_PROBABILITY
            self._prompt = policy_prompt
        elif any(name.endswith("ForSequenceClassification") for name in architectures) and len(labels) == 1:
            self.kind, self._class = ORM, AutoModelForSequenceClassification
        else:
            raise GsmboardError(
                f"{folder.source} gives no reward that is known here. Give a model from `gsmboard train orm` or `prm`, "
                "a sequence classifier with one output, or a causal language model for its log-probability."
            )
        self._encoder = Encoder(folder)

    def scores(
        self,
        questions: Sequence[str],
        texts: Sequence[str],
        ended: Sequence[bool] | None = None,
        progress: Progress = lambda _done, _total: None,
    ) -> list[list[float] | None]:
        """A PRM's score for each step, or another model's one score. None for what does not fit the context."""
        if self._signs or self._class is AutoModelForSequenceClassification:
            results = []
            for question, text in zip(questions, texts, strict=True):
                results.append(self._of_signs(question, text) if self._signs else self._of_sequence(question, text))
                progress(len(results), len(texts))
        else:
            results = self._in_batches(questions, texts, ended, progress)
        if not all(math.isfinite(score) for scores in results for score in scores or ()):
            raise GsmboardError(f"{self.folder.source} gave a score that is not a number. Check its weights.")
        return results

    def _in_batches(
        self, questions: Sequence[str], texts: Sequence[str], ended: Sequence[bool] | None, progress: Progress
    ) -> list[list[float] | None]:
        encoded = self._encoder.solutions(questions, texts, self._prompt, ended)
        rows = [(at, row) for at, row in enumerate(encoded) if row]
        rows.sort(key=lambda pair: -len(pair[1].tokens))  # Rows of like length need little padding.
        found: dict[int, list[float]] = {}
        for start in range(0, len(rows), self._batch_size):
            places, batch = zip(*rows[start : start + self._batch_size], strict=True)
            found.update(zip(places, self._of_batch(batch), strict=True))
            progress(len(found), len(rows))
        return [found.get(at) for at in range(len(texts))]

    @cached_property
    def _model(self) -> Any:
        if self._has_head:
            return reward_head.with_head(self.folder, default_dtype()).to(device()).eval()
        return self.folder.load_whole(self._class, default_dtype()).to(device()).eval()

    @torch.inference_mode()
    def _of_batch(self, rows: Sequence[Encoded]) -> list[list[float]]:
        tokens = padded([row.tokens for row in rows], self._encoder.end).to(device())
        if self.kind == LOG_PROBABILITY:
            logits = self._model(input_ids=tokens, use_cache=False).logits
            losses = (
                torch.nn.functional.cross_entropy(
                    logits[at, row.start - 1 : len(row.tokens) - 1].float(),
                    tokens[at, row.start : len(row.tokens)],
                    reduction="sum",
                )
                for at, row in enumerate(rows)
            )
            return [[-loss] for loss in torch.stack(list(losses)).tolist()]
        # In single precision, all confident scores would be tied at 1.
        chances = self._logits_of_right(tokens, rows).cpu().double().sigmoid().numpy()
        scored_tokens = [row.step_ends if self.kind == PRM else row.step_ends[-1:] for row in rows]
        return [chances[at, np.array(places)].tolist() for at, places in enumerate(scored_tokens)]

    def _logits_of_right(self, tokens: torch.Tensor, rows: Sequence[Encoded]) -> torch.Tensor:
        if self._has_head:
            return reward_head.read(self._model, tokens, in_response(rows).to(device()))[0]
        wrong, right = self._model(input_ids=tokens, use_cache=False).logits.float().unbind(-1)
        return torch.sub(right, wrong)

    @torch.inference_mode()
    def _of_signs(self, question: str, text: str) -> list[float] | None:
        """The chance of + against -, wherever the model is to judge."""
        assert self._signs
        tokens, places = self._signs.ask(self._encoder, question, text)
        if len(tokens) > self._encoder.context:
            return None
        signs = [self._encoder.tokenizer.encode(sign, add_special_tokens=False)[-1] for sign in "+-"]
        logits = self._model(input_ids=torch.tensor([tokens], device=device()), use_cache=False).logits
        return list(logits[0, places][:, signs].cpu().double().softmax(-1)[:, 0].tolist())

    @torch.inference_mode()
    def _of_sequence(self, question: str, text: str) -> list[float] | None:
        """Score one whole chat, with no padding, since such a model finds the last token by its own rule.

        The output stays as it is. Such a model learns only differences, and a sigmoid may make all scores nearly 1.
        """
        tokens = self._encoder.chat(question, text)
        if len(tokens) > self._encoder.context:
            return None
        return [self._model(input_ids=torch.tensor([tokens], device=device())).logits.item()]
