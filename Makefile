# Each target does its own set-up, in .venv. Python 3.11 or newer is all that it needs.
PYTHON ?= $(shell for p in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
# Compiling modules when they are first used is much quicker than compiling all that pip installs.
INSTALL := $(BIN)/pip install --quiet --no-compile --editable
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint

run: .venv/run.stamp
	$(BIN)/gsmboard serve $(ARGS)

test: .venv/dev.stamp
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(if $(PYTHON),,$(error Python 3.11 or newer was not found. Install it, or name it: make PYTHON=...))
	$(PYTHON) -m venv .venv

.venv/run.stamp: requirements.txt pyproject.toml | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/dev.stamp: requirements.txt pyproject.toml | $(BIN)/pip
	$(INSTALL) '.[dev]'
	touch $@ .venv/run.stamp
