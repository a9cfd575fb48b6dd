"""Compiling a LaTeX table as a paper would."""

import os
import re
import shutil
import subprocess

import pytest


def needs(found, what):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no {what} is installed")


def assert_compiles_and_fits(table, folder):
    needs(shutil.which("pdflatex"), "pdflatex")
    (folder / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{table}\end{{document}}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    assert re.findall(r"Overfull .*|Float too large.*", done.stdout) == []
