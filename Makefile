PYTHON ?= python3
# DVC runs each stage with the first `python` on PATH.
RUN := PATH="$(CURDIR)/.venv/bin:$$PATH"

.PHONY: repro install test test-fast lint bench gpu-check

repro: install
	$(RUN) dvc repro

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("FuzzGAN needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --constraint constraints.txt --editable '.[pipeline,test]'
	touch $@

lint: install
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy

test: lint
	$(RUN) OMP_NUM_THREADS=1 pytest --numprocesses 2 --dist loadfile

test-fast: lint
	$(RUN) OMP_NUM_THREADS=1 pytest --numprocesses 2 --dist loadfile -m 'not slow'

# RUNS are folders from `fuzzgan run`, to time beside the pipeline's MNIST.
bench: repro
	$(RUN) python -m benchmarks.speed $(RUNS)

gpu-check: install
	$(RUN) pytest -m gpu
	$(RUN) python -m benchmarks.cuda
