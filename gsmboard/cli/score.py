"""`gsmboard score`."""

import click

from gsmboard.cli.common import COUNT, mirrored_catalog, require_train_extra
from gsmboard.progress import progress_bar
from gsmboard.wording import counted


@click.command(context_settings={"show_default": True})
@click.argument("run")
@click.option(
    "--reward-model",
    "models",
    multiple=True,
    metavar="MODEL",
    help="Score with this outcome or process reward model, or with this language model's log-probability. "
    "May be repeated. Needs the train extra.",
)
@click.option("--labels", type=click.Choice(["exact"]), help="Label the steps of solutions to generated stories.")
@click.option("--name", help="The annotation's name. By default the reward model's.")
@click.option("--prompt", help="The prompt under which a log-probability is taken. By default, the run's own.")
@click.option("--batch-size", type=COUNT, default=16, help="How many responses to score at a time.")
def score(
    run: str, models: tuple[str, ...], labels: str | None, name: str | None, prompt: str | None, batch_size: int
) -> None:
    """Store a reward model's scores for a run's responses, or exact step labels, as an annotation.

    An ORM stores the chance of being right at the solution's end, and a PRM at each step's end. RLHFlow's reward models
    and Math-Shepherd are known by their names, so a folder of one must keep its name. A sequence classifier stores its
    one output as it is. Any other language model stores the response's log-probability, which with majority voting is
    the baseline to beat.
    """
    if not (models or labels):
        raise click.UsageError("Give --reward-model MODEL, or --labels exact.")
    if name and len(models) != 1:
        raise click.UsageError("--name is for one --reward-model.")
    if models:
        require_train_extra()
    from gsmboard.board import Board
    from gsmboard.pipeline.edit import annotate
    from gsmboard.reports import tables
    from gsmboard.train import annotating

    catalog, mirror = mirrored_catalog()
    board = Board(catalog)
    found = board.find(run)
    rows = annotating.distinct_responses(board, found)
    scorers = annotating.scorers(found, models, name, prompt, batch_size)
    if labels:
        made = annotating.exact_labels(rows)
        annotate(catalog, found, made, mirror)
        labelled = len(rows) - list(made.values).count(None)
        click.echo(f"Stored exact step labels for {labelled:,} of {counted(len(rows), 'distinct response')}.")
    while scorers:  # Each scorer is dropped after its turn, so that only one model is in memory.
        with progress_bar("Scoring") as progress:
            made = annotating.rewards(rows, *scorers.pop(0), progress)
        stored = f"Stored {made.kind} scores as {made.name}"
        if any(earlier.name == made.name for earlier in found.annotations):
            stored += ", in place of its earlier ones"
        annotate(catalog, found, made, mirror)
        click.echo(f"{stored}. Choose them with --reward-model {made.name}.")
    agreement = board.agreement(found.id)
    if not agreement.empty:
        columns = ["reward_model", "against", "auc_within", "questions", "auc", "agreement"]
        click.echo(f"\n{tables.render(agreement, 'text', columns)}", nl=False)
