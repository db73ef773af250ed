PYTHON ?= python3
BIN := .venv/bin
OUT ?= runs/quick-$(shell date +%Y%m%d-%H%M%S)

export PATH := $(CURDIR)/.tools/bin:$(PATH)

.PHONY: setup tools audit stack stack-down test test-stack test-all test-vllm lint schemas calibration benchmark

# uv does not read pip's settings, and by default trusts only its own certificates. Its flags change
# between minor releases, so it is held to one.
INSTALL = $(BIN)/uv pip install --quiet --system-certs --compile-bytecode --python .venv \
	--constraint constraints.txt $(if $(PIP_FIND_LINKS),--find-links "$(PIP_FIND_LINKS)")

setup: .venv/everything

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Evenhand needs Python 3.11 or newer: make PYTHON=python3.12" or 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "uv>=0.14,<0.15"

.venv/laptop: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable ".[local]"
	touch $@

.venv/everything: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable ".[local,s3,ray,registry,airflow,dev]"
	touch $@ .venv/laptop

# SeaweedFS is the local stack's S3. The others only check infra/compose.yaml and examples/ci.
tools: .tools/bin/weed

.tools/bin/weed:
	@command -v micromamba >/dev/null || { echo "error: make tools needs micromamba, which is not on the PATH." \
		"Install it (https://mamba.readthedocs.io), or put SeaweedFS's weed, 4.18 or newer, on the PATH." >&2; exit 2; }
	micromamba create --quiet --yes --prefix "$(CURDIR)/.tools" --override-channels --channel conda-forge \
		"seaweedfs=4.18" docker-compose actionlint shellcheck

audit: .venv/laptop
	$(BIN)/evenhand run examples/quick.yaml --out $(OUT)

# For options: make stack WITH=--help
stack: setup
	@$(BIN)/python -m infra.local.stack up $(WITH)

stack-down:
	@$(BIN)/python -m infra.local.stack down $(WITH)

test: lint
	$(BIN)/pytest

test-stack: setup
	$(BIN)/pytest -m stack tests/stack

test-all: test test-stack
	$(BIN)/pytest -m 'slow and not stack'

test-vllm: setup
	infra/vllm-cpu.sh

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

schemas: setup
	$(BIN)/python schemas/generate.py

calibration: setup
	$(BIN)/python benchmarks/calibration.py

# For rows and sizes: make benchmark WITH=--help
benchmark: .venv/laptop
	$(BIN)/python -m benchmarks.speed $(WITH)
