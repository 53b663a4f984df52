"""The source files that a job is found to depend on."""

import json
import re
import subprocess
import sys
from pathlib import Path

from unmask.workflow.sources import BY_NAME, PACKAGE, method_files, source_files

ROOT = Path(__file__).parents[2]
LOADED = """
import json, sys
import unmask.location.localization
print(json.dumps([m.__file__ for name, m in sys.modules.items() if name.startswith("unmask.")]))
"""


def test_what_python_loads_is_found():
    loaded = map(Path, json.loads(subprocess.check_output([sys.executable, "-c", LOADED])))
    modules = {file for file in loaded if file.stem != "__init__"}
    assert len(modules) > 10
    assert modules <= source_files(["unmask.location.localization"])


def test_every_form_of_import_in_a_notebook_counts(tmp_path):
    lines = [
        "import unmask.geography\n",
        "from unmask.location import (\n",
        "    assignment as step,\n",
        "    hidden,\n",
        ")\n",
        "from unmask.markdown import markdown_table\n",
        'run.make("population")\n',
    ]
    (notebook := tmp_path / "a.ipynb").write_text(json.dumps({"cells": [{"source": lines}]}))
    found = {file.stem for file in source_files(files=[notebook])}
    assert {"geography", "assignment", "hidden", "markdown", "fragments"} <= found


def test_a_method_depends_on_those_that_it_calls_and_on_no_other():
    methods = {file.stem for file in method_files("emtf-ffbs") if file.parent.name == "profiles"}
    assert methods - {"__init__"} == {"emtf", "tf"}


def test_no_algorithm_imports_by_name_unnoticed():
    folders = ("location", "perturbation", "data", "experiments", "audit")
    files = (file for folder in folders for file in (PACKAGE / folder).rglob("*.py"))
    by_name = {
        ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts)
        for file in files
        if re.search(r"(import_module|resolve_name|profiles\.load)\(", file.read_text())
    }
    assert by_name - {"unmask.location.profiles.__init__"} == set(BY_NAME)


def test_snakemake_s_linter_misses_only_conda_environments():
    """The Snakefile imports the package, so rules run in the environment that Snakemake runs in."""
    command = [sys.executable, "-m", "snakemake", "--lint", "--configfile", "config/demo.yaml"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    titles = set(re.findall(r"^ +\* (.*):$", done.stdout + done.stderr, re.M))
    assert titles == {"Specify a conda environment or container for each rule."}
