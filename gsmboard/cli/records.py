"""Commands that edit what is said about a run."""

import click

from gsmboard.wording import one_line


@click.command()
@click.argument("run")
@click.option("--label", help="The name to show in place of the model's.")
@click.option("--family", help="Models of one family, or one model's checkpoints, form a line on Trends.")
@click.option("--base-model", help="The name on the board of the model that this one was tuned from.")
@click.option("--parameters", help="Its size, as in 7B or 135M.")
@click.option("--step", help="The checkpoint's training step.")
@click.option("--kind", help="closed, open or math-tuned.")
@click.option("--verified/--unverified", default=None, help="Vouch for who wrote the responses.")
def label(run: str, verified: bool | None, **texts: str | None) -> None:
    """Set a run's labels, and print them. An empty value clears one."""
    from gsmboard import curation
    from gsmboard.catalog import Catalog
    from gsmboard.store import LABELS

    changes = curation.parse_labels({name: text for name, text in texts.items() if text is not None})
    record = curation.edit(Catalog().find(run), **changes, **({} if verified is None else {"verified": verified}))
    click.echo(f"{record.model}, run {record.run_id}")
    for name in (*LABELS, "verified"):
        value = getattr(record, name)
        click.echo(f"  {name:<11}{'–' if value is None else one_line(str(value))}")
