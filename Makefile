PYTHON ?= python3
BIN := .venv/bin

.PHONY: conformance test lint

conformance: .venv/installed
	$(BIN)/pytest --backend=reference

test: lint
	$(BIN)/pytest -q -n 2 -rfEs
	$(BIN)/pytest -q --backend=reference
	$(BIN)/gradspec verify
	$(BIN)/gradspec verify cases/benchmarks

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

# Each engine is pinned in requirements/NAME.txt and has an environment of its own, but for torch,
# which gradspec itself needs.
ENGINES := $(basename $(notdir $(wildcard requirements/*.txt)))
ENGINE_TESTS := $(addprefix test-backend-,$(ENGINES) torch)

.PHONY: test-backends $(ENGINE_TESTS)

test-backends: $(ENGINE_TESTS)

$(ENGINES:%=test-backend-%): test-backend-%: .venvs/%/installed

test-backend-%: BACKEND = $*
test-backend-%: ENGINE_PYTHON = .venvs/$*/bin/python
test-backend-paddle2: BACKEND = paddle
test-backend-torch: ENGINE_PYTHON = $(BIN)/python
# A few cases never end on Paddle, and each costs the whole timeout.
test-backend-paddle test-backend-paddle2: FLAGS = --gradspec-timeout=15
# TensorFlow would choose its kernels by the CPU's maker.
test-backend-tensorflow: export TF_ENABLE_ONEDNN_OPTS = 0
test-backend-jax: export XLA_FLAGS = --xla_backend_optimization_level=0 --xla_cpu_use_fusion_emitters=false

# A fault's script fails once the engine stops showing that fault.
$(ENGINE_TESTS): test-backend-%: .venv/installed
	$(BIN)/pytest -q --backend=$(BACKEND) --gradspec-python=$(ENGINE_PYTHON) $(FLAGS) \
		--gradspec-json=build/results/$*.json
	@set -e; for script in $(sort $(wildcard tests/engine_faults/$*/[!_]*.py)); do \
		echo $(ENGINE_PYTHON) $$script; $(ENGINE_PYTHON) $$script; \
	done

.PHONY: engines nightly

engines: $(ENGINES:%=.venvs/%/installed)

nightly: .venv/installed engines
	$(BIN)/gradspec nightly

.venvs/%/installed: requirements/%.txt
	$(PYTHON) -m venv .venvs/$*
	.venvs/$*/bin/python -m pip install --quiet --requirement $<
	touch $@

.PHONY: test-gpu

# In the environment at hand, since .venv's torch is pinned. It leaves build/gpu.
DEVICE ?= cuda
test-gpu:
	$(PYTHON) tools/run_on_gpu.py $(DEVICE) $(GPU_FLAGS)
