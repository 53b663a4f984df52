#!/usr/bin/env bash
# Redraw docs/rules.svg from the Snakefile. Needs Graphviz.
set -euo pipefail
cd "$(dirname "$0")/.."

# `tred` drops each arrow that a longer path implies.
picture=$(.venv/bin/snakemake --rulegraph --forceall | tred | dot -Tsvg -Grankdir=LR)
echo "$picture" >docs/rules.svg
