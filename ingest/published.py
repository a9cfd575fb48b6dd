"""A paper's figures: NAME-models.csv, and perhaps NAME-prompts.csv, described by NAME.toml.

See results/published for examples. A shipped study's tables need no description beside them.
"""

from pathlib import Path

import click

from gsmboard import disk
from gsmboard.cli.common import Command
from gsmboard.errors import GsmboardError
from gsmboard.store.published import TRACKS, read_study
from gsmboard.store.runs import Store, default_home
from gsmboard.store.study_description import SHIPPED
from gsmboard.wording import counted


@click.command(cls=Command, help=__doc__)
@click.argument("folder", default=SHIPPED, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), help="By default the store; results/published ships them.")
def main(folder: Path, out: Path | None) -> None:
    out = out or Store(default_home()).published
    names = [path.name.removesuffix("-models.csv") for path in sorted(folder.glob("*-models.csv"))]
    if not names:
        raise GsmboardError(f"{folder} has no file named NAME-models.csv. See results/published for the layout.")
    failed = 0
    for name in names:
        description = folder / f"{name}.toml"
        if not description.exists() and (SHIPPED / description.name).exists():
            description = SHIPPED / description.name
        try:
            study = read_study(description, folder)
        except GsmboardError as error:
            failed += 1
            click.echo(f"failed: {error}", err=True)
            continue
        # The description is written last, since a study exists as soon as its description does.
        for path in [*(folder / f"{name}-{track}.csv" for track in TRACKS), description]:
            if path.exists():
                disk.write_bytes(out / path.name, path.read_bytes())
        click.echo(f"added: {name}, {counted(len(study.rows), 'row')}, {counted(len(study.notes), 'note')}")
    click.echo(f"Summary: {len(names) - failed} added, {failed} failed")
    if failed:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
