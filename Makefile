# Each target does its own set-up, in .venv. Python 3.11 or newer is all that it needs.
PYTHON ?= $(shell for p in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
# PyTorch and the tools that need it have an environment of their own, so that the other targets stay quick.
HEAVY := .venv-heavy/bin
# Compiling modules when they are first used is much quicker than compiling all that pip installs.
INSTALL := $(BIN)/pip install --quiet --no-compile --editable
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-integrations test-train lint

run: .venv/run.stamp
	$(BIN)/gsmboard serve $(ARGS)

test: .venv/dev.stamp
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder --durations 10 $(ARGS)

test-integrations: .venv-heavy/verl.stamp
	$(HEAVY)/pytest -n 2 tests/real_tools $(ARGS)

test-train: .venv-heavy/dev.stamp
	$(HEAVY)/pytest -n 2 --dist loadfile tests/train $(ARGS)

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip $(HEAVY)/pip:
	$(if $(PYTHON),,$(error Python 3.11 or newer was not found. Install it, or name it: make PYTHON=...))
	$(PYTHON) -m venv $(@:/bin/pip=)

.venv/run.stamp: requirements.txt pyproject.toml | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/dev.stamp: requirements.txt pyproject.toml | $(BIN)/pip
	$(INSTALL) '.[dev]'
	touch $@ .venv/run.stamp

# First and by itself, so that a CPU build that pip is set up to find is not passed over for a newer CUDA build.
.venv-heavy/torch.stamp: | $(HEAVY)/pip
	$(HEAVY)/pip install --quiet --no-compile torch==2.13.0
	touch $@

.venv-heavy/dev.stamp: requirements.txt pyproject.toml .venv-heavy/torch.stamp
	$(HEAVY)/pip install --quiet --no-compile --editable '.[dev-heavy]'
	touch $@

# The tests use only verl's configuration and its loader of rewards, which need neither Ray nor its pinned versions.
# Of Every Eval Ever they use only the schemas.
.venv-heavy/verl.stamp: .venv-heavy/dev.stamp
	$(HEAVY)/pip install --quiet --no-compile --no-deps --ignore-requires-python verl==0.9.1 every-eval-ever==0.3.0
	touch $@
