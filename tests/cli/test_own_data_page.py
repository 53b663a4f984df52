import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

PAGES = sorted(Path(__file__).parents[2].glob("docs/own-*.md"))


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, unmask_command, checkins, patients, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    checkins.to_csv("checkins.csv", index=False)
    patients.to_csv("patients.csv", index=False)
    exec("\n".join(examples(page, "python")), {})
    lines = "".join(examples(page, "sh")).replace("\\\n", "").splitlines()
    for _, *arguments in map(shlex.split, lines):
        if arguments[0] == "reproduce":
            subprocess.run([sys.executable, "-m", "unmask", *arguments], check=True)
        else:
            result = unmask_command(*arguments)
            assert result.exit_code in ({0, 3} if "--fail-above" in arguments else {0}), (
                result.output
            )
            assert Path(arguments[arguments.index("--out") + 1], "report.html").exists()
