"""How a GenBERT is trained, and the two presets. This module loads no PyTorch, so that help is quick."""

from dataclasses import dataclass, replace
from typing import Any

GENERATED = ("both", "numeric", "passages", "none")


@dataclass(frozen=True)
class Recipe:
    """The defaults are close to the authors' published commands for textual data. The command's help lists the gaps."""

    encoder: str = "google-bert/bert-base-uncased"
    generated: str | None = "both"  # One of GENERATED, or None for fine-tuning.
    numeric: int = 1_000_000
    passages: int = 2_500_000  # Questions on passages.
    difficulties: tuple[str, ...] = ("easy", "medium", "hard")
    epochs: int = 5
    batch_size: int = 240  # From each source.
    accumulation_steps: int = 1
    learning_rate: float = 1e-5
    dropout: float = 0.1
    digit_tokens: bool | None = None  # None means on, or as in the GenBERT that training starts from.
    random_shift: bool = True
    mlm_text: str | None = None
    mlm_weight: float = 0.5
    mlm_batch_size: int = 48
    mlm_tokens: int = 512
    random_seed: int = 0


_PAPER = Recipe()
# Each example is seen once, so dropout would only slow the learning. So does the shift, at this scale.
_SMALL = Recipe(
    encoder="sentence-transformers/all-MiniLM-L6-v2",
    numeric=100_000,
    passages=100_000,
    difficulties=("easy",),
    epochs=1,
    batch_size=48,
    learning_rate=3e-4,
    dropout=0.0,
    random_shift=False,
    mlm_batch_size=4,
    mlm_tokens=128,
)
PRESETS = {"paper": _PAPER, "small": _SMALL}
# The settings that depend on a preset's data.
_CHANGES: dict[tuple[str, str | None], dict[str, Any]] = {
    ("paper", "numeric"): {"epochs": 60, "batch_size": 800, "learning_rate": 6e-5},
    ("paper", None): {"epochs": 30, "batch_size": 16, "learning_rate": 3e-5, "random_shift": False},
    ("small", None): {"batch_size": 32, "learning_rate": 1e-4},
}


def from_preset(preset: str, generated: str | None, **given: Any) -> Recipe:
    """The preset for that data, with whatever is given and not None."""
    chosen = {name: value for name, value in given.items() if value is not None}
    changes = _CHANGES.get((preset, generated), {}) | chosen
    return replace(PRESETS[preset], generated=generated, **changes)
