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
from gsmboard.train.encoding import Encoded, Encoder
from gsmboard.train.fitting import padded
from gsmboard.train.folders import ModelFolder, default_dtype, device
from gsmboard.train.policy import Policy

KIND = "gsmboard_reward_model"  # In the config of a trained reward model: ORM or PRM.
# A reward model reads the question alone, however the policy was asked.
QUESTION_ALONE = load_prompt(PLAIN)


class Scorer:
    def __init__(self, folder: ModelFolder, batch_size: int, policy_prompt: Prompt = QUESTION_ALONE) -> None:
        self.folder = folder
        self._batch_size = batch_size
        self._prompt = QUESTION_ALONE
        architectures = folder.config.get("architectures") or ()
        labels = folder.config.get("id2label") or ()
        if folder.config.get(KIND) in (ORM, PRM):
            self.kind, self._class = str(folder.config[KIND]), AutoModelForTokenClassification
        elif Policy.recognises(folder):
            self.kind, self._class = LOG_PROBABILITY, AutoModelForCausalLM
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
        if self._class is AutoModelForSequenceClassification:
            results = []
            for question, text in zip(questions, texts, strict=True):
                results.append(self._of_sequence(question, text))
                progress(len(results), len(texts))
            return results
        encoded = self._encoder.solutions(questions, texts, self._prompt, ended)
        rows = [(at, row) for at, row in enumerate(encoded) if row]
        rows.sort(key=lambda pair: -len(pair[1].tokens))  # Rows of like length need little padding.
        found: dict[int, list[float]] = {}
        for start in range(0, len(rows), self._batch_size):
            places, batch = zip(*rows[start : start + self._batch_size], strict=True)
            found.update(zip(places, self._of_batch(batch), strict=True))
            progress(len(found), len(rows))
        if not all(math.isfinite(score) for scores in found.values() for score in scores):
            raise GsmboardError(f"{self.folder.source} gave a score that is not a number. Check its weights.")
        return [found.get(at) for at in range(len(texts))]

    @cached_property
    def _model(self) -> Any:
        return self.folder.load_whole(self._class, default_dtype()).to(device()).eval()

    @torch.inference_mode()
    def _of_batch(self, rows: Sequence[Encoded]) -> list[list[float]]:
        tokens = padded([row.tokens for row in rows], self._encoder.end).to(device())
        logits = self._model(input_ids=tokens, use_cache=False).logits
        if self.kind == LOG_PROBABILITY:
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
        chances = logits.double().softmax(-1)[..., 1].cpu().numpy()
        scored_tokens = [row.step_ends if self.kind == PRM else row.step_ends[-1:] for row in rows]
        return [chances[at, np.array(places)].tolist() for at, places in enumerate(scored_tokens)]

    @torch.inference_mode()
    def _of_sequence(self, question: str, text: str) -> list[float] | None:
        """Score one whole chat, with no padding, since such a model finds the last token by its own rule."""
        tokens = self._encoder.chat(question, text)
        if len(tokens) > self._encoder.context:
            return None
        return [self._model(input_ids=torch.tensor([tokens], device=device())).logits.double().sigmoid().item()]
