"""A causal language model that writes solutions, in batches."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import AutoModelForCausalLM, GenerationConfig, StoppingCriteriaList, StopStringCriteria
from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES

from gsmboard.errors import GsmboardError
from gsmboard.formats.records import Settings
from gsmboard.runner.prompts import Prompt
from gsmboard.train.encoding import NEXT_QUESTION, Encoder
from gsmboard.train.folders import REWARD_KIND, ModelFolder, default_dtype, device
from gsmboard.train.samples import Draw, distinct
from gsmboard.train.settings import Sampling

_WRITERS = ("ForCausalLM", "LMHeadModel", "ForConditionalGeneration")  # The last are models that can also see.
_SAMPLING = {"top_k": 0, "top_p": 1.0, "min_p": None}  # The values at which these settings have no effect.
_NOT_APPLIED = ("frequency_penalty", "presence_penalty", "reasoning_effort", "quantisation", "backend")


class Completion(NamedTuple):
    text: str
    finish_reason: str  # "stop", "length", or "line" where one line was asked for and more would follow.
    tokens: int
    prompt_tokens: int


class Policy:
    def __init__(self, folder: ModelFolder) -> None:
        if not self.recognises(folder):
            raise GsmboardError(f"{folder.source} does not write answers. Give a causal language model.")
        self.folder, self._dtype = folder, default_dtype()

    @staticmethod
    def recognises(folder: ModelFolder) -> bool:
        """A classifier has its language model's `model_type`, so the architecture must write text too."""
        config = folder.config
        writes = any(name.endswith(_WRITERS) for name in config.get("architectures") or ())
        is_causal = config.get("model_type") in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
        return writes and is_causal and not config.get("is_encoder_decoder") and REWARD_KIND not in config

    @property
    def default_prompt(self) -> str:
        return str(self.folder.record.get("settings", {}).get("prompt", "cot"))

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.folder)

    def settled(self, settings: Settings) -> Settings:
        if refused := [name for name in _NOT_APPLIED if name in settings]:
            raise GsmboardError(f"A local model cannot apply {refused[0]}. Leave that setting out, or use an endpoint.")
        if not (0 < float(settings.get("top_p", 1)) <= 1 and 0 <= float(settings.get("min_p", 0)) <= 1):
            raise GsmboardError("top_p and min_p are probabilities. Give numbers above 0 and up to 1.")
        if float(settings.get("repetition_penalty", 1)) <= 0 or not str(settings.get("top_k", 0)).isdecimal():
            raise GsmboardError("Give a repetition_penalty above 0, and a whole number for top_k.")
        self._dtype = str(settings.get("dtype", self._dtype))
        return settings | {"backend": "transformers", "dtype": self._dtype, "chat": self.encoder.has_chat_template}

    def answer(
        self,
        questions: Sequence[str],
        prompt: Prompt,
        settings: Settings,
        begun: Sequence[str] | None = None,
        one_line: bool = False,
    ) -> list[Completion | None]:
        """A response to each question, or the continuation of each `begun` response. None where the context is full."""
        thinking = {"enable_thinking": settings["thinking"]} if "thinking" in settings else {}
        rows = self.encoder.prompts(questions, prompt, **thinking)
        if begun:
            rows = [row + more.ids for row, more in zip(rows, self.encoder.responses(begun), strict=True)]
        # Each row has its own limit, so that a long question does not cut short the others in its batch.
        by_limit: dict[int, list[int]] = {}
        for at, row in enumerate(rows):
            limit = min(int(settings["max_tokens"]), self.encoder.context - len(row))
            by_limit.setdefault(limit, []).append(at)
        found: dict[int, Completion] = {}
        for limit, places in by_limit.items():
            if limit > 0:
                completions = self._generate([rows[at] for at in places], limit, settings, one_line)
                found.update(zip(places, completions, strict=True))
        return [found.get(at) for at in range(len(rows))]

    def draw(
        self,
        questions: Sequence[str],
        prompt: Prompt,
        sampling: Sampling,
        begun: Sequence[str] | None = None,
        one_line: bool = False,
    ) -> list[list[Draw]]:
        """Each question's distinct samples, in the order of drawing."""
        settings: Settings = {"temperature": sampling.temperature, "max_tokens": sampling.max_tokens}
        wanted = [at for at in range(len(questions)) for _ in range(sampling.samples)]
        found: list[Counter[Draw]] = [Counter() for _ in questions]
        for start in range(0, len(wanted), sampling.sampling_batch_size):
            batch = wanted[start : start + sampling.sampling_batch_size]
            so_far = [begun[at] for at in batch] if begun else None
            answers = self.answer([questions[at] for at in batch], prompt, settings, so_far, one_line)
            for at, answer in zip(batch, answers, strict=True):
                if answer:
                    found[at][Draw(answer.text, answer.finish_reason)] += 1
        return [distinct(draws) for draws in found]

    @cached_property
    def _model(self) -> Any:
        model = self.folder.load_whole(AutoModelForCausalLM, self._dtype).to(device()).eval()
        # A model's own sampling defaults would apply without being recorded.
        model.generation_config = GenerationConfig(eos_token_id=model.generation_config.eos_token_id)
        return model

    @cached_property
    def _ends(self) -> list[int]:
        own = np.ravel(self._model.generation_config.eos_token_id or []).tolist()
        return sorted({self.encoder.end, self.encoder.tokenizer.eos_token_id, *own})

    @cached_property
    def _stopping(self) -> StoppingCriteriaList:
        """A model that was not tuned to chat goes on to make up the next question."""
        if self.encoder.has_chat_template:
            return StoppingCriteriaList()
        return StoppingCriteriaList([StopStringCriteria(self.encoder.tokenizer, [NEXT_QUESTION])])

    def _generate(self, rows: list[list[int]], limit: int, settings: Settings, one_line: bool) -> list[Completion]:
        lengths = np.array([len(row) for row in rows])
        width = lengths.max()
        pad = self.encoder.end
        mask = np.arange(width) >= (width - lengths)[:, None]  # The padding is on the left.
        tokens = np.full(mask.shape, pad)
        tokens[mask] = np.concatenate(rows)
        stops = self._ends + (self.encoder.line_ends if one_line else [])
        options: dict[str, Any] = {"repetition_penalty": float(settings.get("repetition_penalty", 1))}
        if temperature := float(settings["temperature"]):
            options |= {name: settings.get(name, off) for name, off in _SAMPLING.items()}
            options["temperature"] = temperature
        config = GenerationConfig(
            do_sample=temperature > 0, max_new_tokens=limit, eos_token_id=stops, pad_token_id=pad, **options
        )
        inputs = {"input_ids": torch.from_numpy(tokens), "attention_mask": torch.from_numpy(mask).long()}
        output = self._model.generate(
            **{name: tensor.to(device()) for name, tensor in inputs.items()},
            generation_config=config,
            stopping_criteria=self._stopping,
        )
        new = output[:, width:].cpu().numpy()
        is_stop = np.isin(new, stops)
        ends = np.where(is_stop.any(axis=1), is_stop.argmax(axis=1) + 1, new.shape[1]).tolist()
        written = [row[:end] for row, end in zip(new.tolist(), ends, strict=True)]
        return [
            self._completion(row, text, prompt_tokens, one_line)
            for row, text, prompt_tokens in zip(written, self.encoder.texts(written), lengths.tolist(), strict=True)
        ]

    def _completion(self, tokens: list[int], text: str, prompt_tokens: int, one_line: bool) -> Completion:
        if not self.encoder.has_chat_template and NEXT_QUESTION in text:
            text = text.partition(NEXT_QUESTION)[0].rstrip()
            reason = "stop"
        elif tokens[-1] in self._ends:
            reason = "stop"
        elif one_line and "\n" in text:
            reason = "line"
        else:
            reason = "length"
        return Completion(text, reason, len(tokens), prompt_tokens)
