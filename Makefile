PYTHON ?= python3
BIN := .venv/bin

.PHONY: conformance test lint

conformance: .venv/installed
	$(BIN)/pytest --backend=reference

test: lint
	$(BIN)/pytest -q -n 2
	$(BIN)/pytest -q --backend=reference
	$(BIN)/gradspec verify

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
