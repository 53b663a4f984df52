PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: env demo reproduce test lint bench publish graph lock

env: .venv/ready

# Without compiled bytecode Snakemake takes ten times as long to start.
.venv/ready: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --disable-pip-version-check uv
	.venv/bin/uv pip install --quiet --python .venv --compile-bytecode -r requirements.txt -e .
	touch $@

demo: env
	.venv/bin/snakemake --cores all --configfile config/demo.yaml

reproduce: env
	.venv/bin/snakemake --cores all

lint: env
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/snakefmt --check Snakefile workflow
	.venv/bin/snakemake --lint --configfile config/demo.yaml

test: lint demo
	.venv/bin/pytest -n auto

bench: env
	.venv/bin/python -m benchmarks

publish: env
	.venv/bin/snakemake publish --cores all --configfile config/nyc.yaml

graph: env
	docs/draw-rules.sh

lock: env
	.venv/bin/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet -o requirements.txt
