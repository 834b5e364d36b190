PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# A file's tests stay in one process, since they share fixtures that train.
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile
export ANAS_OFFLINE = 1

.PHONY: demo test test-slow test-all lint site

demo: $(VENV)/.installed
	run=runs/demo-$$(date +%Y%m%d-%H%M%S) && \
	$(BIN)/anas search --data demo --out $$run && \
	$(BIN)/anas predict $$run "How do I learn Python?" "What is the best way to learn Python?"

test: $(VENV)/.installed-dev
	$(PYTEST) -m "not slow"

test-slow: $(VENV)/.installed-dev
	$(PYTEST) -m slow

test-all: test test-slow

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/mkdocs build

site: $(VENV)/.installed-dev
	$(BIN)/python -m harness.reference
	$(BIN)/python -m benchmarks.tables
	$(BIN)/mkdocs build

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e ".[dev]"
	touch $@
