"""`gsmboard perturb` and `gsmboard review`."""

import getpass
import shlex
import socket
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gsmboard.cli import asking
from gsmboard.cli.asking import Model
from gsmboard.cli.benchmark import benchmark_at, column_option
from gsmboard.cli.common import COUNT, FILE, finite, terminal_width
from gsmboard.errors import GsmboardError
from gsmboard.progress import counting_bar
from gsmboard.wording import counted, one_line

if TYPE_CHECKING:
    from gsmboard.perturb.making import Task
    from gsmboard.perturb.workspace import Workspace

_keep_option = click.option(
    "--keep",
    type=click.Choice(["accepted", "checked"]),
    help="Which variants the file holds. accepted, the default at first, keeps those that a person accepted. "
    "checked also keeps undecided variants that pass every check.",
)


def _perturbations(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    from gsmboard.formats.perturbation_names import PERTURBATIONS, canonical

    for name in given:
        if canonical(name) not in PERTURBATIONS:
            raise click.BadParameter(f"there is no {name!r}. Choose among {', '.join(PERTURBATIONS)}")
    wanted = {canonical(name) for name in given}
    return [name for name in PERTURBATIONS if not wanted or name in wanted]


@click.command(context_settings={"show_default": True})
@click.argument("source", metavar="SEEDS")
@click.option(
    "--out",
    "-o",
    type=FILE,
    required=True,
    help="The JSONL for `benchmark add`. Candidates and decisions go to a folder beside it.",
)
@asking.model_options
@click.option("--seeds", type=COUNT, metavar="N", help="Use only the first N seeds.")
@click.option(
    "--perturbation",
    "perturbations",
    multiple=True,
    metavar="NAME",
    callback=_perturbations,
    help="Write only this kind of variant. May be repeated.",
)
@click.option(
    "--temperature", type=click.FloatRange(min=0), default=0.7, callback=finite, help="The writing model's temperature."
)
@click.option(
    "--solutions",
    type=click.IntRange(1, 64),
    default=3,
    metavar="K",
    help="How many times each variant is solved blind, from its question alone.",
)
@click.option("--solver-model", metavar="NAME", help="The model that solves the variants. By default, their writer.")
@click.option("--solver-base-url", metavar="URL", help="The solver's endpoint, if it is not the writer's.")
@click.option("--solver-api-key-env", metavar="NAME", help="The variable that holds the key of --solver-base-url.")
@click.option("--solver-local", metavar="MODEL", help="Run this Hub model or folder on this machine as the solver.")
@_keep_option
@column_option
@asking.request_options
def perturb(
    source: str,
    out: Path,
    seeds: int | None,
    perturbations: list[str],
    solutions: int,
    keep: str | None,
    columns: dict[str, str],
    dry_run: bool,
    **options: Any,
) -> None:
    """Have a model write GSM-Plus's eight variants of each of SEEDS, a file or a benchmark, and check them.

    Run the same command again to resume. Then decide on the variants with `gsmboard review`.

    A later command may add seeds or perturbations, and --keep stays as last given. With a second model as solver,
    --setting applies to the writer alone.
    """
    from gsmboard.formats.perturbation_names import PERTURBATIONS
    from gsmboard.perturb import making
    from gsmboard.perturb.workspace import Workspace

    writer = Model.taken_from(options)
    solver = _solver(
        writer,
        options["solver_model"],
        options["solver_base_url"],
        options["solver_local"],
        options["solver_api_key_env"],
    )
    asking.refuse_idle_options([writer, solver])
    workspace = Workspace(out)
    workspace.check_that_file_is_ours()
    all_seeds, unusable = making.seeds_of(benchmark_at(source, columns))
    if unusable:
        click.echo(f"Left out, for having no number as the answer: {counted(unusable, 'seed')}.", err=True)
    common = {"benchmark": making.REQUESTS, "seeds": None, "max_tokens": options["max_tokens"]}
    to_write = writer.plan(
        "plain", samples=1, temperature=options["temperature"], settings=options["settings"], **common
    )
    solver_settings = options["settings"] if solver is writer else {}
    to_solve = solver.plan("cot", samples=solutions, temperature=None, settings=solver_settings, **common)
    tasks = making.writing(to_write, all_seeds[:seeds], perturbations, workspace.folder)
    # Earlier commands may have asked for other seeds or kinds.
    all_tasks = making.writing(to_write, all_seeds, PERTURBATIONS, workspace.folder)
    solving = making.solving(to_solve, making.written(all_tasks, all_seeds), workspace.folder)
    if dry_run:
        _preview(tasks, solving, writer, solver)
        return
    failures = _ask("Writing", writer, tasks)
    candidates = making.written(all_tasks, all_seeds)
    solving = making.solving(to_solve, candidates, workspace.folder)
    failures += _ask("Solving", solver, [solving])
    if candidates:
        workspace.add(list(making.with_checks(candidates, solving)))
        workspace.set_keep(keep)
        _summarise(workspace)
        click.echo(f"Next: gsmboard review {shlex.quote(str(out))}")
    if failures:
        raise GsmboardError("\n".join(dict.fromkeys(failures)))


def _solver(writer: Model, model: str | None, url: str | None, local: str | None, key: str | None) -> Model:
    if local is not None and (url or key):
        raise click.UsageError("Give --solver-local or --solver-base-url, and not both.")
    if key and url is None:
        raise click.UsageError("--solver-api-key-env is for --solver-base-url. Leave it out, or give both.")
    if local is not None:
        return replace(writer, model=model, base_url=None, local=local, api_key_env=None)
    if url is not None:
        if model is None:
            raise click.UsageError("Give --solver-model the name that --solver-base-url knows it by.")
        # The writer's key must not go to another endpoint.
        return replace(
            writer, model=model, base_url=url, local=None, api_key_env=key, key_option="--solver-api-key-env"
        )
    if model is not None and writer.local is not None:
        raise click.UsageError("Say where --solver-model is: give --solver-base-url, or --solver-local.")
    return writer if model is None else replace(writer, model=model)


def _preview(tasks: Sequence["Task"], solving: "Task", writer: Model, solver: Model) -> None:
    first = tasks[0].plan
    asking.show_prompt(first, first.items[0].question)
    unwritten = sum(len(task.missing()) for task in tasks)
    click.echo(
        f"{counted(unwritten, 'request')} like this to {writer.url or 'the local model'}, for "
        f"{counted(len(tasks), 'perturbation')} of {counted(len(first.items), 'seed')}."
    )
    unsolved = counted(len(solving.missing()) + unwritten * solving.plan.samples, "blind solution")
    click.echo(f"Then up to {unsolved} by {solving.plan.model}, at {solver.url or 'this machine'}.")
    click.echo(f"The replies go to {solving.path.parent}.")


def _ask(what: str, model: Model, tasks: Sequence["Task"]) -> list[str]:
    """A few failed requests must not hold up the other candidates, so their messages are returned."""
    from gsmboard.runner.asking import SomeFailedError
    from gsmboard.runner.journal import Journal

    total = sum(len(task.plan.items) * task.plan.samples for task in tasks)
    done = total - sum(len(task.missing()) for task in tasks)
    if done:
        click.echo(f"{what}: {done:,} of {counted(total, 'response')} are there.", err=True)
    failures = []
    try:
        with counting_bar(what, total, "response", done) as bar:
            for task in tasks:
                if not task.missing():
                    continue
                with Journal.appending(task.path, task.plan) as journal:
                    try:
                        model.fill(task.plan, journal, bar.update)
                    except SomeFailedError as error:
                        failures.append(str(error))
                for reason, requests in journal.left_out.items():
                    click.echo(f"Left out: {counted(requests, 'request')} {reason}.", err=True)
    except KeyboardInterrupt:
        click.echo("Interrupted, and every reply so far is kept. Run the same command to go on.", err=True)
        sys.exit(asking.INTERRUPTED)
    return failures


def _summarise(workspace: "Workspace") -> None:
    from gsmboard.perturb import summary
    from gsmboard.reports import tables

    rows = workspace.rows()
    click.echo(tables.render(summary.yields(rows), "text", width=terminal_width()).rstrip() + "\n")
    click.echo("\n".join(map(one_line, summary.standing(workspace, rows))))
    click.echo(f"Warning: {one_line(summary.flattery(rows))}", err=True)


@click.command(context_settings={"show_default": True})
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--reviewer", metavar="NAME", help="Whose decisions these are. By default, your login name.")
@click.option(
    "--sample",
    type=COUNT,
    metavar="N",
    help="Judge N variants that others have decided on, without seeing their verdicts.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8502,
    help="The page's port, open to this machine only. 0 takes a free port.",
)
@click.option("--summary", "only_summary", is_flag=True, help="Print the counts and the reviewers' agreement, and end.")
@_keep_option
def review(
    file: Path, reviewer: str | None, sample: int | None, port: int, only_summary: bool, keep: str | None
) -> None:
    """Accept, edit or reject the variants of `gsmboard perturb` on a local page. FILE is that command's --out.

    Candidates that failed a check come first, then malformed replies. On the page, `a` accepts, `r` rejects, `u`
    undoes, and the arrow keys move. `e` edits, and Ctrl+Enter saves the edit and checks it again. Each decision is
    saved at once.
    """
    import uvicorn

    from gsmboard.perturb import summary
    from gsmboard.perturb.review import Review
    from gsmboard.perturb.workspace import Workspace

    workspace = Workspace.existing(file)
    workspace.set_keep(keep)
    if not only_summary:
        app = Review(workspace, one_line(reviewer or "") or _login_name(), sample).app()
        try:
            listener = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise GsmboardError(f"Port {port} cannot be used ({error.strerror}). Give another --port.") from None
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        click.echo(f"Review at {address}\nEach decision is saved at once. Ctrl-C stops, and the same command goes on.")
        if sys.stdout.isatty():
            click.launch(address)
        with listener, suppress(KeyboardInterrupt):
            uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off")).run([listener])
    _summarise(workspace)
    if workspace.file.stat().st_size:
        click.echo(f"Next: {summary.add_command(workspace)}")


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        raise click.UsageError("Give --reviewer your name.") from None
