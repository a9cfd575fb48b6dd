"""`gsmboard train`, for policies and reward models. PyTorch is imported only inside `training_from`."""

from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click

from gsmboard.cli.common import (
    COUNT,
    Commands,
    finite,
    local_catalog,
    together,
)
from gsmboard.cli.train_genbert import genbert
from gsmboard.cli.training import POSITIVE, out_option, training_from
from gsmboard.train.settings import LABEL_KINDS, Data, Fitting, Labelling, Sampling

T = TypeVar("T", Data, Fitting, Labelling, Sampling)

_common_options = together(
    click.argument("model"),
    out_option,
    click.option("--data", multiple=True, metavar="BENCHMARK|FILE", help="What to train on. May be repeated."),
    click.option("--without-variants", is_flag=True, help="Train on the seeds alone."),
    click.option(
        "--test-questions",
        type=click.Choice(["refuse", "drop", "allow"]),
        default=Data.test_questions,
        help="What to do with a test benchmark's questions in the data.",
    ),
    click.option(
        "--epochs", type=POSITIVE, default=Fitting.epochs, callback=finite, help="The most passes over the data."
    ),
    click.option(
        "--learning-rate",
        type=POSITIVE,
        default=Fitting.learning_rate,
        callback=finite,
        help="The peak learning rate.",
    ),
    click.option("--batch-size", type=COUNT, default=Fitting.batch_size, help="Solutions in a batch, in each process."),
    click.option("--accumulation-steps", type=COUNT, default=Fitting.accumulation_steps, help="Batches in a step."),
    click.option(
        "--eval-steps",
        type=COUNT,
        help="Steps between validations, each of which saves a checkpoint. By default a tenth of all steps, up to 500.",
    ),
    click.option(
        "--patience", type=COUNT, default=Fitting.patience, help="Stop after this many validations with no gain."
    ),
    click.option(
        "--random-seed",
        type=click.IntRange(0, 2**31),
        default=Fitting.random_seed,
        help="The seed of all random choices.",
    ),
)
_sampling_options = together(
    click.option("--prompt", help="How the policy is asked. By default as it was trained, or else cot."),
    click.option(
        "--samples",
        type=click.IntRange(1, 4096),
        default=Sampling.samples,
        metavar="K",
        help="Samples for each question.",
    ),
    click.option(
        "--temperature", type=POSITIVE, default=Sampling.temperature, callback=finite, help="The sampling temperature."
    ),
    click.option("--max-tokens", type=COUNT, default=Sampling.max_tokens, help="The most tokens in a sample."),
    click.option(
        "--sampling-batch-size", type=COUNT, default=Sampling.sampling_batch_size, help="Samples to draw at a time."
    ),
    click.option(
        "--corrupt",
        type=click.IntRange(0, 1000),
        default=Labelling.corrupt,
        metavar="N",
        help="Also train a reward model on each worked solution, and on N copies with one step made wrong.",
    ),
)
_source_options = together(
    click.option(
        "--samples-from",
        metavar="RUN|FOLDER",
        help="Train on a run's samples, or on those in a reward model's folder, in place of --data.",
    ),
    click.option("--policy", metavar="MODEL", help="The model that samples. By default MODEL, or an ORM's own policy."),
)
_rollouts_option = click.option(
    "--rollouts", type=COUNT, default=Labelling.rollouts, help="With --labels rollouts, the rollouts from each step."
)


@click.group(cls=Commands, context_settings={"show_default": True})
def train() -> None:
    """Train a model. Run the same command again to resume. Needs the train extra.

    sft, orm, prm and iterate save samples every few batches, and weights at each validation. On resuming those, you may
    change --sampling-batch-size and raise --rounds. While no weights are saved, you may also change the training
    options, except --random-seed. Nothing else may change.
    """


@train.command()
@_common_options
@click.option("--prompt", default="plain", help="How each question is asked, as in `gsmboard run`.")
def sft(model: str, out: Path, prompt: str, **options: Any) -> None:
    """Fine-tune MODEL on worked solutions, from a benchmark or from `gsmboard select`."""
    with training_from(model, out, f"gsmboard run --local {out} --benchmark NAME") as start:
        from gsmboard.runner.prompts import load_prompt
        from gsmboard.train.problems import read_problems
        from gsmboard.train.sft import train_sft

        data = _settings_from(Data, options)
        items = read_problems(data, local_catalog().benchmarks)
        train_sft(start, items, load_prompt(prompt), out, data, _settings_from(Fitting, options))


@train.command()
@_common_options
@_sampling_options
@_source_options
def orm(**options: Any) -> None:
    """Train an outcome reward model from MODEL: at every token, will the sample's final answer be right?"""
    _reward_model("ORM", **options)


@train.command()
@_common_options
@_sampling_options
@_source_options
@click.option("--labels", required=True, type=click.Choice(LABEL_KINDS), help="Where the step labels come from.")
@_rollouts_option
def prm(**options: Any) -> None:
    """Train a process reward model from MODEL, usually an ORM: after each step, are all steps so far right?

    For --labels exact, the story's world is read back from the question. A calculation is right if its arithmetic
    holds, it uses only the story's numbers and earlier results, and it works out part of some quantity of that world.
    So order and grouping are free. A line that names its quantity as the generator does must work out that quantity. A
    solution with a line that is no calculation gets no label.
    """
    _reward_model("PRM", **options)


@train.command()
@_common_options
@_sampling_options
@click.option("--by", required=True, type=click.Choice(["final-answer", "orm", "prm"]), help="What selects solutions.")
@click.option(
    "--benchmark", required=True, help="The benchmark that each round's policy answers, as a run on the board."
)
@click.option("--rounds", type=COUNT, default=5, help="How many rounds.")
@click.option("--name", help="The runs' name on the board. By default, the name of --out.")
@click.option(
    "--start",
    "kind",
    type=click.Choice(["sft", "few-shot"]),
    help="Whether MODEL is fine-tuned or prompted with examples. By default few-shot, if the prompt has examples.",
)
@click.option(
    "--reward-model",
    metavar="MODEL",
    help="With --start sft, the reward model of all rounds. With few-shot, the model that each round's starts from.",
)
@click.option(
    "--labels",
    type=click.Choice(LABEL_KINDS[1:]),
    help="The step labels for the PRM that a few-shot start trains in each round.",
)
@_rollouts_option
def iterate(
    model: str,
    out: Path,
    by: str,
    benchmark: str,
    rounds: int,
    name: str | None,
    kind: str | None,
    reward_model: str | None,
    prompt: str | None,
    **options: Any,
) -> None:
    """Expert iteration from MODEL: sample, select, fine-tune, and repeat.

    \b
    --by          Each question gives
    final-answer  one right sample; from a few-shot start, all of them
    orm           the sample that the ORM scores highest, right or not
    prm           a solution built by keeping the PRM's best of K next lines, if it reaches an answer
                  within 15 steps

    Each round fine-tunes the last round's policy. From a fine-tuned start, solutions add up over the rounds, and one
    reward model serves all. From a few-shot start, each round uses only its own solutions and trains its own reward
    model.
    """
    with training_from(model, out, "gsmboard serve, and see Trends") as start:
        from gsmboard.pipeline.file_names import checked_name
        from gsmboard.runner.prompts import load_prompt
        from gsmboard.train.folders import ModelFolder
        from gsmboard.train.iteration import Iteration
        from gsmboard.train.policy import Policy
        from gsmboard.train.problems import read_problems, with_golds
        from gsmboard.train.rounds import add_round

        registry = local_catalog().benchmarks
        data = _settings_from(Data, options)
        sampling = _settings_from(Sampling, options)
        loaded_prompt = load_prompt(prompt or Policy(start).default_prompt)
        name = checked_name(name or out.resolve().name, "name")
        evaluate = partial(add_round, out, name, registry.load(benchmark), loaded_prompt, sampling)
        if kind is None:
            kind = "few-shot" if loaded_prompt.shots else "sft"
        Iteration(
            by=by,
            is_few_shot=kind == "few-shot",
            start=start,
            reward_model=ModelFolder.find(reward_model) if reward_model else None,
            items=with_golds(read_problems(data, registry, also_tests=[benchmark])),
            prompt=loaded_prompt,
            data=data,
            sampling=sampling,
            labelling=_settings_from(Labelling, options),
            fitting=_settings_from(Fitting, options),
        ).run(out, rounds, evaluate)


train.add_command(genbert)


def _reward_model(
    kind: str, model: str, out: Path, samples_from: str | None, policy: str | None, prompt: str | None, **options: Any
) -> None:
    with training_from(model, out, f"gsmboard score RUN --reward-model {out}") as start:
        from gsmboard.train.reward_models import train_reward_model
        from gsmboard.train.sources import SampleSource

        data = _settings_from(Data, options)
        source = SampleSource.of(start, data, samples_from, policy, prompt, local_catalog())
        sampling = _settings_from(Sampling, options)
        labelling = _settings_from(Labelling, options)
        train_reward_model(kind, start, source, out, data, sampling, labelling, _settings_from(Fitting, options))


def _settings_from(kind: type[T], options: dict[str, Any]) -> T:
    """A group of settings, filled from the options that have its fields' names."""
    return replace(kind(), **{field.name: options[field.name] for field in fields(kind) if field.name in options})
