"""What the commands and the batch jobs share."""

import errno
import math
import shutil
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gsmboard.errors import GsmboardError, explaining_lack_of_memory
from gsmboard.scope import DECODINGS, GRADERS, REWARDS, Scope

if TYPE_CHECKING:
    from gsmboard.board import Board
    from gsmboard.publishing.mirror import Mirror
    from gsmboard.store.catalog import Catalog


COUNT = click.IntRange(min=1)
FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


class Command(click.Command):
    """Shows the user's errors as a message and exit status 1, with no traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with explaining_lack_of_memory():
                return super().invoke(ctx)
        except GsmboardError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise  # Click ends quietly when the reader of a pipe has gone.
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}. Check the path and the disk.") from error


class Commands(Command, click.Group):
    pass


Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def together(*options: Decorator) -> Decorator:
    """Several options as one decorator."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


NAMING_HELP = "Publish this benchmark's text. Give self-reported for the runs that have their own questions."

scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster instead of this machine's cores."
)

format_option = click.option(
    "--format", "form", type=click.Choice(["text", "json", "csv", "markdown", "latex"]), default="text"
)

reward_model_option = click.option(
    "--reward-model", metavar="NAME", help="Which reward model's scores to use, if a run has several."
)


# The options that become a Scope.
scoring_options = together(
    click.option("--benchmark", help="Use only this benchmark. gsm-plus-any means every version of GSM-Plus."),
    click.option(
        "--grader",
        type=click.Choice(GRADERS),
        default="default",
        help="Which grader's verdicts to use. paper is the GSM-Plus paper's grader, and shows the 2026 GSM-Symbolic "
        "study under its last-number rule.",
    ),
    click.option(
        "--without-critical-thinking",
        "critical_thinking",
        flag_value=False,
        default=True,
        help="Leave out the unanswerable variants.",
    ),
    click.option(
        "--decoding",
        type=click.Choice(DECODINGS),
        default="mean",
        help="How a question's samples are combined into one score.",
    ),
    click.option(
        "--reward",
        type=click.Choice(REWARDS),
        default="auto",
        help="A sample's reward: its outcome score, or the last, lowest or product of its step scores. "
        "auto takes the outcome score if there is one, and otherwise the last step's.",
    ),
    reward_model_option,
    click.option("--first-samples", type=COUNT, metavar="N", help="Count only each item's first N samples."),
    click.option(
        "--without-suspects", is_flag=True, help="Leave out the items whose gold answer strong models dispute."
    ),
)


def finite(_context: click.Context, _option: click.Parameter, number: float | None) -> float | None:
    if number is not None and not math.isfinite(number):
        raise click.BadParameter("give a finite number")
    return number


def by_name(_context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    """The values of a repeated option that is written as NAME=VALUE."""
    values = {}
    for text in given:
        name, equals, value = text.partition("=")
        if not equals:
            raise click.BadParameter(f"write it as {option.metavar}, not {text!r}")
        values[name] = value
    return values


def board_and_scope(without_suspects: bool, **options: Any) -> tuple["Board", Scope]:
    from gsmboard.board import Board
    from gsmboard.reports.empty_views import why_no_suspect_is_left_out

    board, scope = Board(), Scope(**options)
    board.rewards.check_model_name(scope)
    if without_suspects:
        scope = board.benchmark_errors.without_suspects(scope)
        if not scope.excluded_items:
            click.echo(why_no_suspect_is_left_out(board, scope), err=True)
    return board, scope


def mirrored_catalog(named: str | None = None) -> tuple["Catalog", "Mirror | None"]:
    from gsmboard import editing

    return editing.mirrored_catalog(named)


def local_catalog() -> "Catalog":
    from gsmboard.pipeline.shipped import open_catalog

    return open_catalog()


def require_train_extra() -> None:
    """Call it before importing from `gsmboard.train` what needs PyTorch."""
    if missing := [name for name in ("torch", "transformers", "accelerate") if find_spec(name) is None]:
        raise GsmboardError(
            f"This needs the train extra, and {', '.join(missing)} cannot be found. "
            "In gsmboard's folder, install it: pip install '.[train]'"
        )


def terminal_width(in_a_pipe: int = 120) -> int:
    """The width is $COLUMNS, or else the terminal's."""
    return shutil.get_terminal_size((in_a_pipe, 24)).columns
