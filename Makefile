PYTHON ?= python3
# The newest JAX needs a newer Python than gradspec does.
NEWER_PYTHON ?= python3.13
BIN := .venv/bin
# These tests need a real engine, or install gradspec anew.
ROUTES := tests/routes tests/packaging

# The tests start hundreds of interpreters, each of which would compile our source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: conformance test verify lint

conformance: .venv/installed
	$(BIN)/pytest --backend=reference

# Two processes share the cores throughout, so a pool of threads in each would only wait.
test: export OMP_NUM_THREADS = 1
test: .venv/installed
	$(MAKE) --jobs 2 --output-sync --no-print-directory conformance lint verify
	$(BIN)/pytest -q -n 2 -rfEs $(addprefix --ignore=,$(ROUTES))

verify: .venv/installed
	$(BIN)/gradspec verify
	$(BIN)/gradspec verify $(wildcard cases/benchmarks/*.yaml)

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy tools
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

# The reference on other devices and on several ranks.
.PHONY: test-devices test-standin test-lazy test-ranks test-gpu
REFERENCE := $(BIN)/pytest -q --backend=reference

test-devices: test-standin test-lazy test-ranks

test-standin: .venv/installed
	$(REFERENCE) --gradspec-device=standin --gradspec-option import=tests.reference.stand_in

test-lazy: .venv/installed
	$(REFERENCE) --gradspec-device=lazy --gradspec-option import=tests.reference.lazy_uncached

test-ranks: .venv/installed
	$(REFERENCE) --gradspec-option ranks=2
	$(REFERENCE) --gradspec-option ranks=3 --gradspec-feature parallel_do

# This one runs in the environment at hand, since .venv's torch is pinned. It leaves build/gpu.
DEVICE ?= cuda
test-gpu:
	$(PYTHON) tools/run_on_gpu.py $(DEVICE) $(GPU_FLAGS)

# Real engines. Each has an environment of its own, with exactly what requirements/NAME.txt pins,
# but for torch, which gradspec itself needs. gradspec-nightly.yaml says how each is run.
.PHONY: engines test-routes test-backends sample-backends nightly

engines: $(patsubst requirements/%.txt,.venvs/%/installed,$(wildcard requirements/*.txt))

ENGINE_PYTHON = $(PYTHON)
.venvs/jax-newest/installed: ENGINE_PYTHON = $(NEWER_PYTHON)
.venvs/%/installed: requirements/%.txt
	$(ENGINE_PYTHON) -m venv .venvs/$*
	.venvs/$*/bin/python -m pip install --quiet --no-deps --requirement $<
	touch $@

test-routes: .venv/installed engines
	$(BIN)/pytest -q -n 2 -rfEs $(ROUTES)

test-backends: .venv/installed engines
	$(BIN)/python tools/run_backends.py

test-backend-%: .venv/installed engines
	$(BIN)/python tools/run_backends.py $*

sample-backends: .venv/installed engines
	$(BIN)/python tools/run_backends.py --sample

nightly: .venv/installed engines
	$(BIN)/gradspec nightly
