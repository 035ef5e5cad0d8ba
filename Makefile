# Each target sets up what it needs in .venv. To use another environment: make test VENV=DIR
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)

.PHONY: demo test lint docs bench chaos

demo: $(VENV)/.has-calq
	$(BIN)/calq demo

test: $(VENV)/.has-test
	$(BIN)/python -m pytest $(ARGS)

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.has-calq
	$(BIN)/python -m docs.generate

bench: $(VENV)/.has-bench
	$(BIN)/python -m benchmarks $(if $(QUICK),--quick) $(ARGS)

chaos: $(VENV)/.has-test
	CALQ_TEST_FAULTS=56 $(BIN)/python -m pytest -s tests/cluster/test_chaos.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-calq: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

$(VENV)/.has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[$*]"
	touch $@
