"""Where the app and the shipped results are, in a checkout and in an installed wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
APP_ROOT = PACKAGE / "_app" if (PACKAGE / "_app" / "app.py").exists() else PACKAGE.parent
RESULTS = APP_ROOT / "results"
