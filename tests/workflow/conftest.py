"""A scratch copy of the project with the examples of docs/extending.md, and its finished run.

The copy runs the examples' experiment alone, on a tiny city: the cheap part of the DAG.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest
import yaml

from unmask.data.simulate import simulate_checkins
from unmask.geography import Box
from unmask.seeding import stream

ROOT = Path(__file__).parents[2]
TEMPLATE = ROOT / "notebooks/template.ipynb"
PARTS = ("config", "docs", "notebooks", "profiles", "src", "workflow")
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs/extending.md").read_text(), re.M | re.S)
(COMMAND,) = (shlex.split(text) for language, text in BLOCKS if language == "sh")
ONLY_NEW_EXPERIMENTS = """

every_experiment = experiments


def experiments():
    return [rule for rule in every_experiment() if rule.input.notebook not in {old}]
"""


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.results = folder / "results/boston"

    def start(self, *arguments, environment=(), **options):
        """The command of the docs. Targets go first, since --configfile would swallow them."""
        return subprocess.Popen(
            [sys.executable, "-m", COMMAND[0], *arguments, *COMMAND[1:]],
            cwd=self.folder,
            env={**os.environ, "PYTHONPATH": str(self.folder / "src"), **dict(environment)},
            text=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **options},
        )

    def run(self, *arguments, fails=False, **options):
        with self.start(*arguments, **options) as process:
            output, _ = process.communicate()
        assert bool(process.returncode) == fails, output
        return output

    def python(self, code):
        """What a script prints that uses the copy's package."""
        environment = {**os.environ, "PYTHONPATH": str(self.folder / "src")}
        command = [sys.executable, "-c", code]
        return subprocess.check_output(command, cwd=self.folder, env=environment, text=True)

    def rules_run(self, *arguments):
        return set(re.findall(r"^(?:local)?rule (\w+):", self.run(*arguments), re.M))

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert text.count(old) == 1
        (self.folder / name).write_text(text.replace(old, new))

    def table(self, name):
        return pd.read_csv(self.results / f"tables/{name}.csv", index_col=0)

    def stamps(self, *folders):
        paths = (path for folder in folders for path in (self.folder / folder).rglob("*"))
        return {path: path.stat().st_mtime_ns for path in paths}


def apply_examples(project):
    for language, block in BLOCKS:
        if language == "sh":
            continue
        name, text = block.removeprefix("# ").split("\n", 1)
        path = project.folder / name
        if name.endswith(".ipynb"):
            notebook = nbformat.read(path if path.exists() else TEMPLATE, as_version=4)
            notebook.cells[-1 if language == "python" else 0].source = text
            nbformat.write(notebook, path)
        elif language == "diff":
            old = re.sub(r"^\+.*\n", "", text, flags=re.M)
            project.edit(name, *(re.sub(r"^.", "", side, flags=re.M) for side in (old, text)))
        else:
            path.write_text(text)


def build(project):
    for part in PARTS:
        shutil.copytree(ROOT / part, project.folder / part)
    for file in ("Snakefile", "environment.yml"):
        shutil.copy(ROOT / file, project.folder)
    old = [f"notebooks/{path.name}" for path in (ROOT / "notebooks").glob("*.ipynb")]
    with (project.folder / "workflow/rules/common.smk").open("a") as common:
        common.write(ONLY_NEW_EXPERIMENTS.format(old=old))
    apply_examples(project)

    # Tables that need no download.
    config = project.folder / COMMAND[-1]
    config.write_text(config.read_text() + "perturbation: {datasets: [bundled-iris]}\n")
    city = yaml.safe_load(config.read_text())["city"]
    (project.folder / "data").mkdir()
    checkins = simulate_checkins(Box(*city["box"]), users=30, checkins=100, rng=stream(0, "boston"))
    checkins.write_csv(project.folder / city["file"])
    project.run()


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """Not to be changed: see `project`."""
    project = Project(tmp_path_factory.mktemp("project"))
    build(project)
    return project


@pytest.fixture
def project(finished, tmp_path):
    """A copy of the finished project, with its times, for a test to change."""
    return Project(shutil.copytree(finished.folder, tmp_path / "project"))
