"""Commands that change a stored run's record. With $GSMBOARD_DATASET set, they change the dataset too."""

import json
from dataclasses import asdict
from typing import Any

import click

from gsmboard.cli.common import mirrored_catalog, scheduler_option
from gsmboard.errors import GsmboardError
from gsmboard.progress import progress_bar
from gsmboard.wording import one_line


@click.command()
@click.argument("run")
@click.option("--label", help="The name to show in place of the model's.")
@click.option(
    "--family", help="The model's family. A family's models, or a model's checkpoints, form a line on Trends."
)
@click.option("--base-model", help="The model that this model was tuned from, by its name on the board.")
@click.option("--parameters", help="The model's size, as in 7B or 135M.")
@click.option("--step", help="The checkpoint's training step.")
@click.option("--replicate", help="The training seed, where one recipe was trained several times.")
@click.option("--kind", help="The kind of model: closed, open or math-tuned.")
@click.option("--date", help="When the responses were written, as in 2026-11 or 2026-11-07.")
@click.option("--verified/--unverified", default=None, help="Vouch for who wrote the responses.")
def label(run: str, verified: bool | None, **texts: Any) -> None:
    """Set a run's labels, and print them. An empty value clears a label."""
    from gsmboard import editing

    labels = editing.label(run, verified=verified, **texts)
    click.echo(f"{labels.pop('model')}, run {labels.pop('run_id')}")
    for name, value in labels.items():
        click.echo(f"  {name:<11}{'–' if value is None else one_line(str(value))}")


@click.command()
@click.argument("runs", nargs=-1, metavar="[RUN]...")
@click.option("--undo", is_flag=True, help="Bring removed runs back; with no RUN, list them.")
def remove(runs: tuple[str, ...], undo: bool) -> None:
    """Take runs off the board. Their files are kept, so it can be undone."""
    from gsmboard.pipeline.edit import edit
    from gsmboard.store.finding import earlier_state

    if not (runs or undo):
        raise click.UsageError("Name a run. `gsmboard table` lists them.")
    catalog, mirror = mirrored_catalog()
    removed = [run for run in catalog.every_run().values() if run.record.removed]
    for run in [catalog.find(name, among=removed if undo else None) for name in runs]:
        edit(run, mirror, removed=not undo, removed_by=None)
        if undo:
            click.echo(f"Brought back {run.name} ({run.id})")
            continue
        click.echo(f"Removed {run.name} ({run.id}). To undo it: gsmboard remove --undo {run.id}")
        if earlier := earlier_state(run, catalog.every_run()):
            click.echo(f"To bring it back as it was before it was completed: gsmboard remove --undo {earlier.id}")
    if not runs:
        click.echo("\n".join(f"{run.id}  {run.name}" for run in removed) or "No run is removed.")


@click.command()
@click.argument("runs", nargs=-1, metavar="[RUN]...")
@click.option("--benchmark", help="Move the runs to this benchmark.")
@scheduler_option
@click.option("--dry-run", is_flag=True, help="Report, and change nothing.")
@click.option("--json", "as_json", is_flag=True, help="Print the changes as a JSON list.")
def regrade(runs: tuple[str, ...], benchmark: str | None, scheduler: str | None, dry_run: bool, as_json: bool) -> None:
    """Grade these runs, or all, with the current grader and benchmarks, and report what changed."""
    from gsmboard.board import Board
    from gsmboard.board.summaries import figures_in
    from gsmboard.pipeline.regrade import regrade as regrade_runs
    from gsmboard.pipeline.workers import cores, workers_for

    catalog, mirror = mirrored_catalog(benchmark)
    found = list(dict.fromkeys(map(catalog.find, runs))) or catalog.runs()
    found = [run for run in found if not run.shipped]  # Shipped runs are regraded with each release.
    board = Board(catalog)
    changes = []
    failed = 0
    # Evidence is packed to about a quarter of its size.
    files = [run.store.evidence_path(run.id) for run in found]
    with workers_for(files, cores(), scheduler, unpacked_times=4) as pool, progress_bar("Grading") as progress:
        results = regrade_runs(catalog, found, figures_in, benchmark, pool, mirror, dry_run)
        for done, result in enumerate(results, start=1):
            progress(done, len(found))
            if isinstance(result, GsmboardError):
                failed += 1
                click.echo(f"failed: {result}", err=True)
            else:
                changes.append(result)
    if not dry_run:
        board.warm()
    if as_json:
        click.echo(json.dumps([asdict(change) for change in changes], indent=1))
    else:
        for change in changes:
            click.echo(change.text())
        changed = sum(change.changed for change in changes)
        verb = "would change" if dry_run else "changed"
        click.echo(f"Summary: {changed} {verb}, {len(changes) - changed} unchanged, {failed} failed")
    if failed:
        raise SystemExit(1)
