"""Serving the board, here or on a Space."""

import os
import subprocess
import sys
from typing import TYPE_CHECKING, Any

import click

from gsmboard.cli.common import NAMING_HELP, local_catalog
from gsmboard.progress import progress_bar
from gsmboard.resources import APP_ROOT

if TYPE_CHECKING:
    from gsmboard.store.catalog import Catalog, Run


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8501, show_default=True, type=click.IntRange(1, 65535))
@click.option("--benchmark", "benchmarks", multiple=True, metavar="NAME", help=NAMING_HELP)
def serve(host: str, port: int, benchmarks: tuple[str, ...]) -> None:
    """Open the board for a browser.

    Visitors from elsewhere see figures, and the text of only built-in, shipped and named benchmarks.
    """
    if benchmarks:
        from gsmboard.publishing.consent import check_names

        check_names(local_catalog(), benchmarks)
        os.environ["GSMBOARD_BENCHMARKS"] = ",".join([os.environ.get("GSMBOARD_BENCHMARKS", ""), *benchmarks])
    # The board starts through `streamlit run`, so that the settings beside app.py always apply.
    options = [f"--server.address={host}", f"--server.port={port}"]
    if host in ("0.0.0.0", "::"):  # Streamlit would ask another host for this machine's public address, to print it.
        options.append("--browser.serverAddress=localhost")
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(APP_ROOT / "app.py"), *options]
    if os.name == "nt":  # On Windows, exec returns to the shell at once.
        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command)


@click.command()
@click.argument("space", metavar="OWNER/NAME")
@click.argument("more_runs", nargs=-1, metavar="")
@click.option("--static", is_flag=True, help="Publish the static site, which is free, and not the live board.")
@click.option("--dataset", metavar="OWNER/NAME", help="Where results are kept; by default OWNER/NAME-results.")
@click.option("--private", is_flag=True, help="Make the Space and the dataset private.")
@click.option("--include", multiple=True, metavar="RUN...", help="Publish these local runs.")
@click.option("--benchmark", "benchmarks", multiple=True, metavar="NAME", help=NAMING_HELP)
@click.option(
    "--responses/--no-responses",
    default=None,
    help="Static: show the text of questions and responses. By default as at the last deploy, or else yes.",
)
@click.option("--public-dataset", is_flag=True, help="Static: with --no-responses, the dataset may still be public.")
@click.option("--owner", "owners", multiple=True, metavar="USER", help="Docker: who owns the board; by default OWNER.")
@click.option("--share-my-token", is_flag=True, help="Docker: give the Space your own login token.")
@click.option("--dry-run", is_flag=True, help="List what would go up, and change nothing.")
def deploy(
    more_runs: tuple[str, ...],
    include: tuple[str, ...],
    static: bool,
    responses: bool | None,
    public_dataset: bool,
    owners: tuple[str, ...],
    share_my_token: bool,
    benchmarks: tuple[str, ...],
    **options: Any,
) -> None:
    """Create or update a Hugging Face Space and its results dataset, and grade the submissions merged there.

    Without --static it is a Docker Space, which needs a paid plan. That writes to the dataset with
    $GSMBOARD_SPACE_TOKEN, and gets $GSMBOARD_OWNER_TOKEN if that is set.

    An organisation's Docker Space needs --owner, which may be repeated. --share-my-token refuses a token that expires.

    With --static --no-responses, the dataset still holds the text. So a new dataset is made private and takes no
    submissions, and a deploy that would add text to a public dataset stops. --public-dataset overrides both. Earlier
    text stays in the Space's history until you squash it.

    With --static and no token, --dry-run takes the Space and the dataset to be new.
    """
    if more_runs and not include:
        raise click.UsageError(f"Got {more_runs[0]!r} after the Space's name. Runs to publish go after --include.")
    if static and (owners or share_my_token):
        raise click.UsageError("A static Space has no owners or secrets. Leave out --owner and --share-my-token.")
    if not static and (responses is False or public_dataset):
        raise click.UsageError("A Docker Space always shows the responses. To leave them out, add --static.")
    if public_dataset and options["private"]:
        raise click.UsageError("--private makes the dataset private too. Leave out that or --public-dataset.")
    from gsmboard.publishing import deploy_static
    from gsmboard.publishing.consent import check_names

    catalog = local_catalog()
    check_names(catalog, benchmarks)
    runs = list(dict.fromkeys(map(catalog.find, include + more_runs)))
    named = list(dict.fromkeys([*benchmarks, *_generated_benchmarks(catalog, runs)]))
    options.update(runs=runs, benchmarks=named)
    if static:
        plan = deploy_static.StaticPlan(responses=responses, public_dataset=public_dataset, **options)
        deploy_static.deploy(plan, catalog, click.echo, progress_bar("Making the site"))
    else:
        _deploy_docker(catalog, share_my_token, owners=owners, **options)


def _generated_benchmarks(catalog: "Catalog", runs: list["Run"]) -> list[str]:
    """Generated stories hold no word of the user's, so they go with their runs without being named."""
    from gsmboard.generate.recognising import is_generated

    names = {run.record.benchmark for run in runs}
    own = (name for name in catalog.benchmarks.available() if name in names and not catalog.ships(name))
    return [name for name in own if is_generated(catalog.benchmarks.load(name))]


def _deploy_docker(catalog: "Catalog", share_my_token: bool, **options: Any) -> None:
    from gsmboard.publishing import deploy_docker
    from gsmboard.publishing.tokens import own_lasting_token

    secrets = {
        "HF_TOKEN": own_lasting_token() if share_my_token else os.environ.get("GSMBOARD_SPACE_TOKEN"),
        "GSMBOARD_OWNER_TOKEN": os.environ.get("GSMBOARD_OWNER_TOKEN"),
    }
    plan = deploy_docker.DockerPlan(secrets={name: value for name, value in secrets.items() if value}, **options)
    deploy_docker.deploy(plan, catalog, click.echo)
    if "HF_TOKEN" not in plan.secrets:
        click.echo(
            "No token was given to the Space. Unless it has one already, it can neither publish nor read a private "
            "dataset. Make a fine-grained token with write access to the dataset alone, at "
            "https://huggingface.co/settings/tokens, and deploy again with it in GSMBOARD_SPACE_TOKEN."
        )
