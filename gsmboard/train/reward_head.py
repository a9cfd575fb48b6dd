"""A trained reward model: a causal language model, and a head that corrects its running log-probability.

A head alone would have to learn anew which solutions are likely, and ranks them worse than the language model does
untrained. So the head starts at zero, and the model goes on modelling right solutions.
"""

from typing import Any

import torch
from safetensors import safe_open
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from transformers import AutoModelForCausalLM

from gsmboard.train.fitting import NO_LABEL
from gsmboard.train.folders import ModelFolder

_NAME = "reward_head"


class RewardHead(torch.nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(width))
        self.bias = torch.nn.Parameter(torch.zeros(()))
        self.scale = torch.nn.Parameter(torch.ones(()))  # Of the log-probability.

    def forward(self, hidden: torch.Tensor, log_probability: torch.Tensor) -> torch.Tensor:
        return hidden.float() @ self.weight + self.scale * log_probability + self.bias

    @torch.no_grad()
    def centre_on(self, log_probabilities: torch.Tensor) -> None:
        """Long solutions are all very unlikely, and every reward would start at nearly 0."""
        self.scale.fill_(1 / max(1, log_probabilities.std(correction=0).item()))
        self.bias.copy_(-self.scale * log_probabilities.mean())


def saved_head(folder: ModelFolder) -> dict[str, torch.Tensor]:
    """The head's weights. It is empty for a folder of any other model."""
    weights: dict[str, torch.Tensor] = {}
    for path in folder.path.glob("*.safetensors"):
        with safe_open(path, "pt") as file:
            names = [name for name in file.keys() if name.startswith(f"{_NAME}.")]  # noqa: SIM118 - it is no dict
            weights |= {name.partition(".")[2]: file.get_tensor(name) for name in names}
    return weights


def with_head(folder: ModelFolder, dtype: str) -> Any:
    """The folder's language model, with its own head or a new one. `save_pretrained` saves both."""
    model = folder.load_whole(AutoModelForCausalLM, dtype)
    head = RewardHead(model.get_output_embeddings().in_features)
    if weights := saved_head(folder):
        head.load_state_dict(weights)
    model.add_module(_NAME, head)
    return model


def read(model: Any, tokens: torch.Tensor, is_response: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """At each token: the logit of "right", and that token's log-probability, which is 0 outside the response."""
    output = model(input_ids=tokens, output_hidden_states=True, use_cache=False)
    predicting = output.logits[:, :-1][is_response[:, 1:]].float()
    each = torch.zeros(tokens.shape, device=tokens.device)
    each[is_response] = -cross_entropy(predicting, tokens[is_response], reduction="none")
    head = getattr(model, "module", model).get_submodule(_NAME)  # With several processes, the model is wrapped.
    return head(output.hidden_states[-1], each.cumsum(dim=1)), each


def loss(model: Any, batch: dict[str, torch.Tensor]) -> torch.Tensor:
    """Binary cross-entropy at the labelled tokens. In training, language modelling on right solutions is added."""
    logits, each = read(model, batch["input_ids"], batch["is_response"])
    is_labelled = batch["labels"] != NO_LABEL
    judging = binary_cross_entropy_with_logits(logits[is_labelled], batch["labels"][is_labelled].float())
    if not model.training:
        return judging
    is_modelled = batch["is_response"] & batch["is_right"][:, None]
    return judging - each[is_modelled].sum() / is_modelled.sum().clamp(min=1)
