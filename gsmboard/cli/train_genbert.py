"""`gsmboard train genbert`."""

from pathlib import Path
from typing import Any

import click

from gsmboard.cli.common import (
    COUNT,
    finite,
    local_catalog,
)
from gsmboard.cli.training import POSITIVE, out_option, training_from
from gsmboard.generate.difficulty import DIFFICULTIES
from gsmboard.train.genbert.recipe import GENERATED, PRESETS, from_preset
from gsmboard.train.settings import Data


@click.command(context_settings={"show_default": True})
@out_option
@click.option(
    "--preset",
    type=click.Choice(list(PRESETS)),
    default="paper",
    help="The defaults of the other options. paper has 1M numeric and 2.5M textual examples, and needs GPUs. "
    "small suits two cores.",
)
@click.option(
    "--encoder",
    metavar="MODEL",
    help="A BERT-style encoder, or a GenBERT's folder. By default bert-base-uncased, or all-MiniLM-L6-v2 with "
    "--preset small.",
)
@click.option(
    "--generated",
    type=click.Choice(GENERATED),
    help="What to pre-train on; by default both. none only saves the encoder with new heads.",
)
@click.option("--count", type=COUNT, help="How many examples of each kind to generate.")
@click.option(
    "--difficulty",
    "difficulties",
    type=click.Choice(list(DIFFICULTIES)),
    multiple=True,
    help="The passages' difficulty. May be repeated. With easy alone, the numeric exercises are easy too.",
)
@click.option("--data", multiple=True, metavar="BENCHMARK|FILE", help="Fine-tune on this DROP or SQuAD set.")
@click.option(
    "--test-questions",
    type=click.Choice(["refuse", "drop", "allow"]),
    default="refuse",
    help="What to do if --data holds a test benchmark's questions. Generated test questions are dropped, "
    "unless allowed.",
)
@click.option(
    "--digit-tokens/--no-digit-tokens",
    default=None,
    help="Give each digit a token. By default on, or as in the GenBERT that --encoder names.",
)
@click.option(
    "--random-shift/--no-random-shift",
    default=None,
    help="Shift the positions of short inputs at random. By default on in the paper preset's pre-training.",
)
@click.option(
    "--mlm-text",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True),
    help="A UTF-8 text for masked language modelling.",
)
@click.option("--no-mlm", is_flag=True, help="Do no masked language modelling, even with --mlm-text.")
@click.option(
    "--mlm-weight",
    type=POSITIVE,
    callback=finite,
    help="Masked language modelling's weight in the loss; by default 0.5.",
)
@click.option("--mlm-batch-size", type=COUNT, help="Stretches of --mlm-text in a step, on each device.")
@click.option("--epochs", type=COUNT, help="Passes over the data.")
@click.option("--batch-size", type=COUNT, help="Questions of each kind in a step, on each device.")
@click.option("--accumulation-steps", type=COUNT, help="Add up this many steps before the weights change.")
@click.option("--learning-rate", type=POSITIVE, callback=finite, help="The peak learning rate.")
@click.option("--random-seed", type=click.IntRange(0, 2**31), default=0, help="The seed of the data and the new heads.")
@click.option("--save-steps", type=COUNT, default=100, help="Steps between the checkpoints from which it resumes.")
def genbert(
    out: Path,
    preset: str,
    generated: str | None,
    count: int | None,
    data: tuple[str, ...],
    test_questions: str,
    no_mlm: bool,
    save_steps: int,
    **given: Any,
) -> None:
    """Teach an encoder numerical skills from generated data, or fine-tune it on --data (Geva et al. 2020).

    \b
    Preset  Data                                              Batch  Learning rate  Epochs
    paper   1M numeric exercises alone                        800    6e-5           60
            2.5M questions on passages, with or without them  240    1e-5           5
            fine-tuning                                       16     3e-5           30
    small   100,000 easy ones of each kind                    48     3e-4           1
            fine-tuning                                       32     1e-4           1

    small has no dropout or random shift. paper is close to the authors' repository. To train on numeric data first, as
    they do, run with --generated numeric, and pass its folder as the next --encoder. These are the departures:

    \b
    - The encoder gets segment ids. Theirs gets none.
    - The decoder shares the masked-word head's transform and bias. Theirs has its own.
    - One head chooses among passage, question and decoder. Theirs chooses in two
      stages, and its head for the question's spans sees a summary of the passage.
    - Several spans are written in the answer's order. Theirs go by the passage's.
    - A joint step has 240 exercises, not 624, and fine-tuning 16 questions, not 14.

    Masked language modelling needs --mlm-text, of any size. There is no validation set, so the last weights are kept.
    On a CPU, a resumed run gives the same weights. With `accelerate launch`, each process takes its own batch.
    """
    if data and (generated or count or given["difficulties"]):
        raise click.UsageError("Pre-train first, and then fine-tune with --encoder and --data in a second command.")
    given |= {"numeric": count, "passages": count, "difficulties": given["difficulties"] or None}
    if no_mlm:
        given["mlm_text"] = None
    if not data:
        generated = generated or "both"
    recipe = from_preset(preset, generated, **given)
    with training_from(recipe.encoder, out, f"gsmboard run --local {out} --benchmark NAME") as start:
        from gsmboard.train.folders import device
        from gsmboard.train.genbert.training import train_genbert
        from gsmboard.train.job import tell

        pre_trains = recipe.generated not in (None, "none")
        if pre_trains and not (recipe.mlm_text or no_mlm):
            tell("Warning: without --mlm-text there is no masked language modelling, and reading skill may be lost.")
        if pre_trains and preset == "paper" and device().type == "cpu" and not count:
            tell("Warning: without a GPU, the paper's scale takes weeks. --preset small suits two cores.")
        registry = local_catalog().benchmarks
        train_genbert(start, recipe, Data(data, test_questions=test_questions), registry, out, save_steps)
