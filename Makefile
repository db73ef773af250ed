PYTHON ?= python3
BIN := .venv/bin
OUT ?= runs/quick-$(shell date +%Y%m%d-%H%M%S)

.PHONY: setup audit test lint schemas calibration

# uv does not read pip's settings, and by default trusts only its own certificates.
INSTALL = $(BIN)/uv pip install --quiet --native-tls --compile-bytecode --python .venv \
	--constraint constraints.txt $(if $(PIP_FIND_LINKS),--find-links "$(PIP_FIND_LINKS)")

setup: .venv/everything

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Evenhand needs Python 3.11 or newer: make PYTHON=python3.12" or 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/laptop: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable ".[local]"
	touch $@

.venv/everything: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable ".[local,s3,ray,registry,airflow,dev]"
	touch $@ .venv/laptop

audit: .venv/laptop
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
