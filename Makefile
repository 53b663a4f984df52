PYTHON ?= python3
VERSION := $(shell cat .python-version)
BIN := $(CURDIR)/.venv/bin
INSTALL := .venv/bin/uv pip install --quiet --python .venv --compile-bytecode -c requirements.txt
# The first python3 on the path must stay the one outside the environment.
BASE_PATH := $(PATH)
export PATH := $(BIN):$(PATH)

.PHONY: env python demo reproduce test lint bench publish graph lock

env: .venv/ready

# Runs every time, and touches its stamp only when the environment had to be made anew.
.venv/python: python
	@PATH="$(BASE_PATH)" $(PYTHON) workflow/scripts/make_venv.py $(VERSION)

# Without compiled bytecode Snakemake takes ten times as long to start.
.venv/ready: .venv/python requirements.txt pyproject.toml
	$(INSTALL) -e .
	.venv/bin/python -m compileall -q src
	touch $@

.venv/ready-%: .venv/ready
	$(INSTALL) --group $*
	touch $@

demo: env
	.venv/bin/snakemake --cores all --configfile config/demo.yaml

reproduce: env
	.venv/bin/snakemake --cores all

lint: .venv/ready-test
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports
	.venv/bin/snakefmt --check Snakefile workflow

test: lint demo
	.venv/bin/pytest -n auto

bench: .venv/ready-bench
	.venv/bin/python -m benchmarks

publish: env
	.venv/bin/snakemake publish --cores all --configfile config/nyc.yaml

graph: env
	docs/draw-rules.sh

lock: env
	.venv/bin/uv pip compile pyproject.toml --group test --upgrade --universal \
		--python-version $(VERSION) --no-header --no-annotate --quiet -o requirements.txt
