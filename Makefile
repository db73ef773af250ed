PYTHON ?= python3
BIN := .venv/bin
OUT ?= runs/quick-$(shell date +%Y%m%d-%H%M%S)

.PHONY: setup audit test lint schemas calibration

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Evenhand needs Python 3.11 or newer: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[local,dev]"
	touch $@

audit: setup
	$(BIN)/evenhand run examples/quick.yaml --out $(OUT)

test: lint
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

schemas: setup
	$(BIN)/python schemas/generate.py

calibration: setup
	$(BIN)/python benchmarks/calibration.py
