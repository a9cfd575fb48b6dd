"""Fitting a language or reward model: it stops when validation loss rises, and keeps the best weights."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import EarlyStoppingCallback, Trainer

from gsmboard.errors import GsmboardError
from gsmboard.train.encoding import Encoded, Encoder
from gsmboard.train.folders import processes
from gsmboard.train.job import Job, is_first, tell
from gsmboard.train.settings import Fitting
from gsmboard.train.trainer import Reporting, last_checkpoint, train, training_arguments
from gsmboard.wording import counted

NO_LABEL = -100
_EVALUATIONS = 10
_MOST_STEPS_BETWEEN_EVALUATIONS = 500
_MOST_VALIDATION_EXAMPLES = 4000


class LabelledTokens(NamedTuple):
    """One solution, with a label or NO_LABEL for each token."""

    tokens: NDArray[np.int32]
    labels: NDArray[np.int32]
    is_validation: bool
    start: int  # Where the response starts.
    is_right: bool = True


def padded(rows: Sequence[NDArray[Any]], fill: int) -> torch.Tensor:
    """The rows as one tensor. The padding is on the right, where a causal model needs no mask to ignore it."""
    lengths = np.array([len(row) for row in rows])
    table = np.full((len(rows), lengths.max()), fill, dtype=np.int64)
    table[np.arange(lengths.max()) < lengths[:, None]] = np.concatenate(rows)
    return torch.from_numpy(table)


def in_response(rows: Sequence[LabelledTokens] | Sequence[Encoded]) -> torch.Tensor:
    """Which of the `padded` tokens are a response's."""
    return padded([np.arange(len(row.tokens)) >= row.start for row in rows], 0).bool()


def fit(
    model: Any,
    encoder: Encoder,
    examples: Iterable[LabelledTokens | None],
    job: Job,
    fitting: Fitting,
    loss: Callable[[Any, dict[str, torch.Tensor]], torch.Tensor] | None = None,
) -> dict[str, Any]:
    """Train, and save the model in the job's folder. An example is None where it did not fit the context.

    Without `loss`, it is the model's own.
    """
    training, validation, too_long = _split(examples)
    in_a_step = fitting.batch_size * fitting.accumulation_steps * processes().num_processes
    steps = math.ceil(fitting.epochs * len(training) / in_a_step)
    between = fitting.eval_steps or min(math.ceil(steps / _EVALUATIONS), _MOST_STEPS_BETWEEN_EVALUATIONS)
    checkpoint = last_checkpoint(job)
    arguments = training_arguments(
        job,
        max_steps=steps,
        learning_rate=fitting.learning_rate,
        warmup_steps=steps // 20,
        per_device_train_batch_size=fitting.batch_size,
        per_device_eval_batch_size=fitting.batch_size,
        gradient_accumulation_steps=fitting.accumulation_steps,
        eval_strategy="steps",
        eval_steps=between,
        eval_on_start=checkpoint is None,
        save_steps=between,
        logging_steps=between,
        load_best_model_at_end=True,
        restore_callback_states_from_checkpoint=True,
        prediction_loss_only=True,
        dataloader_pin_memory=False,
        seed=fitting.random_seed,
    )
    if arguments.bf16 and arguments.use_cpu:
        model.set_attn_implementation("eager")  # On a CPU, the fused kernel's backward pass is slower.

    def collate(batch: list[LabelledTokens]) -> dict[str, torch.Tensor]:
        tensors = {
            "input_ids": padded([each.tokens for each in batch], encoder.end),
            "labels": padded([each.labels for each in batch], NO_LABEL),
        }
        if loss:
            tensors |= {"is_response": in_response(batch), "is_right": torch.tensor([each.is_right for each in batch])}
        return tensors

    class WithThatLoss(Trainer):
        def compute_loss(self, model: Any, inputs: Any, return_outputs: bool = False, **_: Any) -> Any:
            assert loss
            return (loss(model, inputs), {}) if return_outputs else loss(model, inputs)

    callbacks = [EarlyStoppingCallback(fitting.patience), _ValidationReporting()]
    trainer = (WithThatLoss if loss else Trainer)(model, arguments, collate, training, validation, callbacks=callbacks)
    if loss:
        trainer.model_accepts_loss_kwargs = False  # The loss is a batch's mean, so accumulated batches are averaged.
    tell(f"Training on {counted(len(training), 'solution')}, and validating on {len(validation):,}.")
    losses = train(trainer, checkpoint, "eval_loss")
    kept = int(trainer.state.best_model_checkpoint.rpartition("-")[2])
    if losses[kept] > losses[0]:
        tell(f"Warning: validation loss rose, from {losses[0]:.4g} to {losses[kept]:.4g}. Try a lower --learning-rate.")
    if is_first():
        model.config.use_cache = True  # Trainer turns it off, which would make generation slow for others.
        model.save_pretrained(job.folder)
        encoder.tokenizer.save_pretrained(job.folder)
    counts = {"examples": len(training), "validation_examples": len(validation), "too_long": too_long}
    return counts | {"planned_steps": steps, "kept_step": kept, "validation_loss": losses}


def _split(examples: Iterable[LabelledTokens | None]) -> tuple[list[LabelledTokens], list[LabelledTokens], int]:
    """The training examples, the validation examples, and the number that were too long."""
    every = list(examples)
    training = [example for example in every if example and not example.is_validation]
    validation = [example for example in every if example and example.is_validation]
    if too_long := len(every) - len(training) - len(validation):
        tell(f"Left out, for being longer than the model's context: {counted(too_long, 'solution')}.")
    if not (training and validation):
        raise GsmboardError(
            f"That leaves {counted(len(training), 'solution')} to train on and {len(validation):,} to validate on, "
            "and both are needed. Give more questions or --samples, or start from a better model."
        )
    stride = math.ceil(len(validation) / _MOST_VALIDATION_EXAMPLES)
    return training, validation[::stride], too_long


class _ValidationReporting(Reporting):
    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        super().on_step_end(args, state, control)
        if state.global_step >= state.max_steps:  # The last weights may be the best.
            control.should_evaluate = control.should_save = True

    def on_evaluate(self, args: Any, state: Any, control: Any, **given: Any) -> None:
        self.report_loss(state, "validation", given["metrics"]["eval_loss"])
