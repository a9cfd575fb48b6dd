"""Finding a model's files, and loading them onto this process's device."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from huggingface_hub import snapshot_download
from transformers.utils import logging as transformers_logging

from gsmboard.errors import GsmboardError, InputError, is_out_of_memory

RECORD = "training.json"  # In every folder that `gsmboard train` writes.
REWARD_KIND = "gsmboard_reward_model"  # In the config of a trained reward model: ORM or PRM.
_NEEDED = ["*.json", "*.safetensors", "*.model", "*.txt", "*.jinja", "*.tiktoken"]
_DTYPES = ("float32", "bfloat16", "float16")

transformers_logging.set_verbosity_error()
transformers_logging.disable_progress_bar()
# cuDNN plans its attention anew for each length, and lengths change with every batch and every token.
torch.backends.cuda.enable_cudnn_sdp(False)


@dataclass(frozen=True)
class ModelFolder:
    source: str  # An absolute path, or the model's id on the Hub.
    path: Path

    @classmethod
    def find(cls, model: str | Path, revision: str | None = None) -> "ModelFolder":
        """A folder, or else a Hub model, which is downloaded if need be."""
        path = Path(model).expanduser()
        if path.is_dir():
            found = cls(str(path.resolve()), path.resolve())
        else:
            with explained(f"{str(model)!r} is not a folder, and could not be had from the Hub"):
                snapshot = snapshot_download(
                    str(model), revision=revision, allow_patterns=_NEEDED, ignore_patterns="*/*"
                )
            found = cls(str(model), Path(snapshot))
        if found.record.get("finished") is False:
            raise GsmboardError(f"The training in {model} has not finished. Run its command again to resume it.")
        if not found.config or not any(found.path.glob("*.safetensors")):
            raise GsmboardError(
                f"{model} lacks a config.json or weights in safetensors. Give a model as `save_pretrained` writes it."
            )
        return found

    @property
    def name(self) -> str:
        return Path(self.source).name

    @property
    def public_name(self) -> str:
        """The name for the board, which must not show this machine's paths."""
        return self.name if self.source == str(self.path) else self.source

    def about(self, role: str = "model") -> dict[str, str]:
        return {role: self.source, f"{role}_revision": self.revision}

    @cached_property
    def config(self) -> dict[str, Any]:
        return json_object(self.path / "config.json")

    @cached_property
    def record(self) -> dict[str, Any]:
        """How `gsmboard train` made this model. It is empty for any other model."""
        return json_object(self.path / RECORD)

    @cached_property
    def revision(self) -> str:
        """The Hub's commit, or a hash of a folder's weights."""
        if self.source != str(self.path):
            return self.path.name
        digest = hashlib.sha256()
        for path in sorted(self.path.glob("*.safetensors")):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return f"weights-{digest.hexdigest()[:16]}"

    def load(self, auto_class: Any, **options: Any) -> Any:
        """A tokenizer or a model. Code that comes with a model is never run."""
        with explained(f"{self.source} could not be loaded by {auto_class.__name__}"):
            return auto_class.from_pretrained(self.path, trust_remote_code=False, **options)

    def load_whole(self, auto_class: Any, dtype: str, new_head: bool = False, **options: Any) -> Any:
        """Refuse a model that lacks a weight, except in a new head: transformers would draw that weight at random."""
        if dtype not in _DTYPES:
            raise GsmboardError(f"A local model cannot run in {dtype!r}. Choose one of {', '.join(_DTYPES)}.")
        model, found = self.load(auto_class, dtype=getattr(torch, dtype), output_loading_info=True, **options)
        needed = model.base_model_prefix if new_head else ""
        if missing := sorted(name for name in found["missing_keys"] if name.startswith(needed)):
            raise GsmboardError(
                f"{self.source} lacks weights that {type(model).__name__} needs, such as {missing[0]}. "
                "Give a model of that kind."
            )
        return model


def processes() -> PartialState:
    """This process's place among those of `accelerate launch`. The others may wait long while the first evaluates."""
    # Without `cpu`, processes on a machine with no GPU would each take themselves for the only one.
    return PartialState(cpu=not torch.accelerator.is_available(), timeout=timedelta(days=1))


def device() -> torch.device:
    """A GPU if there is one; under `accelerate launch`, this process's own."""
    return processes().device


def has_bfloat16() -> bool:
    return device().type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


def trains_in_bfloat16() -> bool:
    """Whether to train in mixed precision, which is several times as fast on a processor that supports it."""
    if device().type != "cpu":
        return has_bfloat16()
    abilities: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    return bool(abilities.get("avx512_bf16") or abilities.get("amx_bf16"))


def default_dtype() -> str:
    return "bfloat16" if has_bfloat16() else "float32"


def json_object(path: Path) -> dict[str, Any]:
    """The object in a JSON file, or an empty one if the file is not there."""
    try:
        content = json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError:
        content = None
    if not isinstance(content, dict):
        raise InputError(str(path), "this is not a JSON object", "Restore the file, or use another folder.")
    return content


@contextmanager
def explained(problem: str) -> Iterator[None]:
    """The libraries raise errors of many types for a model that they cannot use."""
    try:
        yield
    except Exception as error:
        if is_out_of_memory(error):
            raise
        cause = next(iter(str(error).strip().splitlines()), type(error).__name__)[:300].rstrip(".")
        raise GsmboardError(f"{problem}: {cause}. Check the model's name and its files.") from error
