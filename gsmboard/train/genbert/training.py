"""Pre-training and fine-tuning, by transformers' Trainer."""

import os
from operator import itemgetter
from pathlib import Path
from typing import Any

from torch import nn
from transformers import Trainer, set_seed

from gsmboard.benchmarks.registry import BenchmarkRegistry, is_for_training
from gsmboard.errors import GsmboardError
from gsmboard.train.folders import ModelFolder, device
from gsmboard.train.genbert import saving
from gsmboard.train.genbert.examples import Example
from gsmboard.train.genbert.model import GenBert
from gsmboard.train.genbert.recipe import Recipe
from gsmboard.train.genbert.sources import ExampleSource, Listed, TextFile, generated, held_out_keys
from gsmboard.train.genbert.steps import Steps
from gsmboard.train.job import Job, is_first
from gsmboard.train.problems import fingerprint, read_problems, with_golds
from gsmboard.train.settings import Data
from gsmboard.train.trainer import Reporting, last_checkpoint, train, training_arguments

_GENERATING_PROCESSES = 4  # A GPU learns from examples faster than two cores can write them.


def train_genbert(
    start: ModelFolder, recipe: Recipe, data: Data, registry: BenchmarkRegistry, out: Path, save_steps: int
) -> dict[str, Any]:
    """Fine-tune on `data` if it names any, or else pre-train. Returns the folder's record."""
    text = TextFile(Path(recipe.mlm_text)) if recipe.mlm_text else None
    sources: list[ExampleSource]
    tests = []
    if data.data:
        items = with_golds(read_problems(data, registry))
        if not items:
            raise GsmboardError("No question is left to train on. Give other --data.")
        sources = [Listed([Example.of_item(item) for item in items], recipe.batch_size, recipe.random_seed)]
    else:
        items = []
        if data.test_questions != "allow":
            tests = [test for test in registry.load_all() if not is_for_training(test.name)]
        sources = generated(recipe, held_out_keys(item for test in tests for item in test.items))
    inputs = start.about("encoder") | {"data_hash": fingerprint(items), "mlm_text_bytes": text.size if text else None}
    with Job.opened(out, "genbert", recipe, data, **inputs) as job:
        if job.is_finished:
            return job.record
        set_seed(recipe.random_seed)  # For the new heads.
        model, batcher = saving.load(start, recipe.digit_tokens)
        steps = Steps(recipe, batcher, sources, text)
        losses = _fit(model, steps, job, save_steps) if sources else {}
        if is_first():
            saving.save(model, batcher.vocabulary, job.folder)
        job.finish(
            training_loss=losses, digit_tokens=batcher.vocabulary.digit_tokens, held_out=[test.name for test in tests]
        )
    return job.record


def _fit(model: GenBert, steps: Steps, job: Job, save_steps: int) -> dict[int, float]:
    recipe = steps.recipe
    model.mlm_weight = recipe.mlm_weight
    for module in model.modules():
        if isinstance(module, nn.Dropout):
            module.p = recipe.dropout
    arguments = training_arguments(
        job,
        # `Steps` has the epochs, the order and the batches.
        num_train_epochs=1,
        train_sampling_strategy="sequential",
        per_device_train_batch_size=1,
        gradient_accumulation_steps=recipe.accumulation_steps,
        learning_rate=recipe.learning_rate,
        warmup_steps=0.1,
        save_steps=save_steps,
        logging_steps=0.05,
        dataloader_num_workers=0 if device().type == "cpu" else min(_GENERATING_PROCESSES, os.cpu_count() or 1),
        dataloader_pin_memory=device().type == "cuda",
        seed=recipe.random_seed,
    )
    arguments._n_gpu = min(arguments.n_gpu, 1)  # Several GPUs take a process each, by `accelerate launch`.
    trainer = Trainer(model, arguments, itemgetter(0), steps, callbacks=[_TrainingReporting()])
    return train(trainer, last_checkpoint(job), "loss")


class _TrainingReporting(Reporting):
    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        super().on_step_end(args, state, control)
        if state.global_step >= state.max_steps:
            control.should_log = True

    def on_log(self, args: Any, state: Any, control: Any, **given: Any) -> None:
        loss = given["logs"].get("loss")
        if loss is not None:
            self.report_loss(state, "training", loss)
