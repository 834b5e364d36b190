PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
export ANAS_OFFLINE = 1

.PHONY: demo test test-slow test-all lint site

demo: $(VENV)/.installed
	run=runs/demo-$$(date +%Y%m%d-%H%M%S) && \
	$(BIN)/anas search --data demo --out $$run && \
	$(BIN)/anas predict $$run "How do I learn Python?" "What is the best way to learn Python?"

test: $(VENV)/.installed-dev
	$(BIN)/pytest -m "not slow"

test-slow: $(VENV)/.installed-dev
	$(BIN)/pytest -m slow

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
