"""`gsmboard serve`."""

import os
import subprocess
import sys

import click

from gsmboard.resources import APP_ROOT


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8501, show_default=True, type=click.IntRange(1, 65535))
def serve(host: str, port: int) -> None:
    """Open the board for a browser."""
    # Through `streamlit run`, so that the settings beside app.py hold however the board is started.
    options = [f"--server.address={host}", f"--server.port={port}"]
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(APP_ROOT / "app.py"), *options]
    if os.name == "nt":  # There, exec returns to the shell at once.
        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command)
