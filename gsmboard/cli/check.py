"""A gate for CI."""

import re
import sys
from typing import Any

import click

from gsmboard.cli.common import board_and_scope, scoring_options

_FAILS = 3
_RATE = re.compile(r"(-?(?:\d{1,9}\.?\d*|\.\d+)) ?(%?)")


class _Gate(click.Command):
    """Click ends a usage error with status 2. Here all bad input gives 1, so a job has three cases to tell apart."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            raise click.ClickException(f"{error.format_message()}\nSee `{ctx.command_path} --help`.") from error


def _rate(_context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    """A bare number is never a percentage. A user who wrote 5 for 5% would write 0.5 for 0.5%, and let 50% pass."""
    if text is None:
        return None
    found = _RATE.fullmatch(text.strip())
    if not found:
        raise click.BadParameter("write a share such as 0.5, or a percentage such as 50%.")
    digits, percent_sign = found.groups()
    number = float(digits)
    is_pdr = option.name == "max_pdr"
    looks_like_percentage = 1 < abs(number) <= 100 or (is_pdr and digits == "1")
    if looks_like_percentage and not percent_sign:
        raise click.BadParameter(f"a bare number is a share. Did you mean {digits}%? Write that, or {number / 100:g}.")
    rate = number / 100 if percent_sign else number
    lowest = -1 if is_pdr else 0
    if not lowest <= rate <= 1:
        raise click.BadParameter(f"give a rate from {lowest:.0%} to 100%.")
    return rate


@click.command(cls=_Gate)
@click.argument("run")
@click.option("--against", metavar="RUN", help="Fail if ASP is lower than this run's, by the paired test.")
@click.option("--min-asp", metavar="X", callback=_rate, help="Fail if ASP is below this, as in 0.5 or 50%.")
@click.option("--max-pdr", metavar="X", callback=_rate, help="Fail if PDR is above this, as in 0.2 or 20%.")
@scoring_options
def check(run: str, against: str | None, min_asp: float | None, max_pdr: float | None, **options: Any) -> None:
    """Fail a CI job when a run is not robust enough. The exit status is 0 if it holds, 3 if not, 1 for bad input.

    A threshold is held against the figure itself, not its interval. A bare 50 is refused, and so is --max-pdr 1.
    --max-pdr also fails if no seed is solved. Single perturbations, partial runs, unshared pairs and too few
    questions are reported, but do not decide the status.

    It is bad input to give a published run, a run without pairs, two runs that share no pair, or no condition.
    """
    if against is None and min_asp is None and max_pdr is None:
        raise click.ClickException("There is nothing to check. Give --against, --min-asp or --max-pdr.")
    from gsmboard.integrations import gate

    outcome = gate.check(*board_and_scope(**options), run, against, min_asp, max_pdr)
    click.echo(outcome.text())
    if not outcome.holds:
        sys.exit(_FAILS)
