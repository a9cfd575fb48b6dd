"""What every `gsmboard train` command shares: its folder, and how it begins and ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gsmboard.cli.common import (
    FOLDER,
    require_train_extra,
)
from gsmboard.errors import GsmboardError, OutOfMemoryError, is_out_of_memory

if TYPE_CHECKING:
    from gsmboard.train.folders import ModelFolder

POSITIVE = click.FloatRange(min=0, min_open=True)

out_option = click.option(
    "--out",
    "-o",
    required=True,
    type=FOLDER,
    help="The model's folder, to write or to resume.",
)


@contextmanager
def training_from(model: str, out: Path, next_command: str) -> Iterator["ModelFolder"]:
    require_train_extra()
    from gsmboard.train.folders import ModelFolder
    from gsmboard.train.job import is_first

    if Path(model).resolve() == out.resolve():
        raise GsmboardError(f"{out} is the model that training starts from. Give --out another folder.")
    try:
        yield ModelFolder.find(model)
    except KeyboardInterrupt:
        click.echo("Interrupted. Run the same command to go on.", err=True)
        raise SystemExit(130) from None
    except Exception as error:
        if isinstance(error, GsmboardError) or not is_out_of_memory(error):
            raise
        remedy = "Lower --batch-size and raise --accumulation-steps, or lower any --sampling-batch-size."
        raise OutOfMemoryError(f"The model's work does not fit the device. {remedy}") from None
    if is_first():
        click.echo(f"{out} holds the model, and its settings and losses in training.json. Next: {next_command}")
