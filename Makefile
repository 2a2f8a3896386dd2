VERSION := $(shell cat .python-version)
# The newest Python, which users have. `make test-newest` tries their install on it.
NEWEST := 3.15
# $(call python_of,VERSION,COMMANDS) is the first of the commands that runs that version.
python_of = $(firstword $(foreach each,$(2),$(shell PYENV_VERSION=$(1) $(each) --version 2>/dev/null \
	| grep -qF 'Python $(1).' && PYENV_VERSION=$(1) $(each) -c 'import sys; print(sys.executable)')))
found = $(or $(call python_of,$(1),$(PYTHON) python$(1) python3 python),$(error \
	Python $(1) is needed: install it from python.org or with `pyenv install $(1)`, and try again))
# DVC runs each stage with the first `python` on PATH.
RUN := PATH="$(CURDIR)/.venv/bin:$$PATH"
PYTEST := OMP_NUM_THREADS=1 pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

.PHONY: dvc.yaml repro install test test-fast test-newest lint bench gpu-check

repro: install
	$(RUN) python -m stages.side_by_side

install: .venv/installed

ifeq ($(shell .venv/bin/python --version 2>/dev/null | grep -F 'Python $(VERSION).'),)
.PHONY: .venv/installed
MAKE_VENV = "$(call found,$(VERSION))" -m venv --clear .venv
endif

.venv/installed: pyproject.toml constraints.txt
	$(MAKE_VENV)
	.venv/bin/python -m pip install --constraint constraints.txt --editable '.[pipeline,test]'
	touch $@

# After a change to a step's signature or imports.
dvc.yaml: install
	$(RUN) python -m stages.dvc_yaml

lint: install
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy

test: lint
	$(RUN) $(PYTEST)

test-fast: lint
	$(RUN) $(PYTEST) -m 'not slow'

# As a user installs it: no extras, and no pinned versions.
test-newest:
	"$(call found,$(NEWEST))" -m venv build/newest
	build/newest/bin/python -m pip install --upgrade --no-compile .
	build/newest/bin/python -m tests.first_run

# RUNS are folders from `fuzzgan run`, to time beside the pipeline's MNIST.
bench: repro
	$(RUN) python -m benchmarks.speed $(RUNS)

# It installs nothing, and takes .venv only if that is there and no PYTHON is given.
GPU_PYTHON = $(or $(PYTHON),$(wildcard .venv/bin/python),python3)
gpu-check:
	$(GPU_PYTHON) -c 'import sys, torch; torch.cuda.is_available() or sys.exit("PyTorch sees no GPU.")'
	$(GPU_PYTHON) -m pytest tests/test_gpu.py
	$(GPU_PYTHON) -m benchmarks.cuda
