import re
import shlex
import subprocess
import sys
from pathlib import Path

from unmask.cli import main

PAGE = (Path(__file__).parents[2] / "docs/own-data.md").read_text("utf-8")


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_examples_run(unmask_command, checkins, patients, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    checkins.to_csv("checkins.csv", index=False)
    patients.to_csv("patients.csv", index=False)
    for _, *arguments in map(shlex.split, examples("sh")):
        if arguments[0] == "reproduce":
            subprocess.run([sys.executable, "-m", "unmask", *arguments], check=True)
        else:
            result = unmask_command(*arguments)
            assert result.exit_code == 0, result.output
    exec("\n".join(examples("python")), {})
    for folder in ("risk", "noisy", "from-python", "table-risk"):
        assert Path(folder, "report.html").exists()


def test_every_option_on_the_page_exists():
    options = {name for c in main.commands.values() for p in c.params for name in p.opts}
    others = {"--help", "--dry-run", "--configfile", "--use-conda"}
    assert set(re.findall(r"--[a-z][a-z-]+", PAGE)) - options == others
