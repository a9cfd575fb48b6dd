"""The command line: plain verbs over the library. Each imports what it needs, so that help is quick."""

import atexit
import gc
import sys

import click

from gsmboard.cli import (
    benchmark,
    check,
    compare,
    export,
    fetch,
    generate,
    ingest,
    perturb,
    present,
    records,
    run,
    score,
    server,
    submit,
    table,
    train,
)
from gsmboard.cli.common import Commands

_LEAST_ADDRESS_SPACE = 1200 * 2**20  # Under a lower `ulimit -v`, the board's libraries hang or abort as they load.

atexit.register(gc.freeze)  # Otherwise Python searches every object for cycles on its way out.


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="gsmboard")
@click.pass_context
def main(context: click.Context) -> None:
    """A leaderboard of how robustly language models solve math word problems.

    Runs are kept in $GSMBOARD_HOME, by default your data folder.
    """
    gc.set_threshold(400_000)  # A command makes many small objects and few cycles; the default keeps searching them.
    if sys.platform == "linux" and context.invoked_subcommand not in ("generate", "benchmark", "label", "remove"):
        import resource

        if 0 < resource.getrlimit(resource.RLIMIT_AS)[0] < _LEAST_ADDRESS_SPACE:
            raise MemoryError


for command in (
    server.serve,
    server.deploy,
    submit.submit,
    ingest.ingest,
    fetch.fetch,
    table.table,
    present.report,
    present.figure,
    present.site,
    compare.compare,
    check.check,
    export.export_items,
    export.select,
    run.run,
    score.score,
    train.train,
    generate.generate,
    perturb.perturb,
    perturb.review,
    records.label,
    records.remove,
    records.regrade,
    benchmark.benchmark,
):
    main.add_command(command)
