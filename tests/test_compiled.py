"""Kernels are cached where that is possible, and still run where it is not."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
from unmask.compiled import kernel

@kernel
def double(x):
    return 2 * x

print(double(21))
"""


@pytest.mark.parametrize("writable", [True, False])
def test_a_kernel_runs_with_or_without_a_folder_for_its_cache(tmp_path, writable):
    (tmp_path / "program.py").write_text(PROGRAM)
    # A file in the place of a folder stops root too, as permissions do not.
    blocked = tmp_path / ("home" if writable else "__pycache__")
    blocked.touch()
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(blocked))
    environment = os.environ | places | {"NUMBA_CACHE_DIR": "", "TMPDIR": str(tmp_path)}
    run = subprocess.run(
        [sys.executable, tmp_path / "program.py"], env=environment, capture_output=True, text=True
    )
    assert (run.stdout, run.stderr) == ("42\n", "")
    assert bool(list(tmp_path.rglob("*.nbi"))) == writable
