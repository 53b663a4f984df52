"""For `make env`: create .venv with uv in it, unless this Python made the one that is there."""

import os
import subprocess
import sys
import venv
from pathlib import Path

wanted = sys.argv[1]
if sys.version_info < tuple(map(int, wanted.split("."))):
    sys.exit(
        f"unmask needs Python {wanted} or later, and {sys.executable} is {sys.version.split()[0]}. "
        f"Install a newer one, and name it: make PYTHON=python{wanted}"
    )

stamp, maker = Path(".venv/python"), f"{os.path.realpath(sys.base_prefix)}\n{sys.version}\n"
if not (stamp.exists() and stamp.read_text() == maker):
    if Path(sys.prefix).resolve() == stamp.parent.resolve():
        sys.exit("The environment .venv must be rebuilt, and is active. Run `deactivate` first.")
    venv.create(".venv", clear=True, symlinks=True, with_pip=True)
    pip = [".venv/bin/python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "uv"], check=True)
    stamp.write_text(maker)
