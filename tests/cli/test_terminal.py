import signal
import subprocess
import sys
import threading

import pytest

from unmask.cli import main, terminal
from unmask.data.options import CheckInOptions, TableOptions

HEAVY = {"numpy", "pandas", "polars", "numba", "matplotlib", "sklearn", "scipy", "snakemake"}


def test_help_loads_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "unmask", "table", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & HEAVY


@pytest.mark.parametrize("command", ["traces", "table", "reproduce"])
def test_help_gives_an_example(unmask_command, command):
    assert f"  unmask {command} " in unmask_command(command, "--help").stdout


@pytest.mark.parametrize(
    ("command", "options"), [("traces", CheckInOptions), ("table", TableOptions)]
)
def test_every_option_that_the_reader_may_ask_for_can_be_given(command, options):
    assert set(options.model_fields) <= {param.name for param in main.commands[command].params}


def test_long_work_shows_that_it_is_alive(monkeypatch):
    reminded = threading.Event()
    monkeypatch.setattr(terminal, "REMINDER_SECONDS", 0.01)
    monkeypatch.setattr(terminal.tqdm, "write", lambda line, file: reminded.set())
    with terminal.long_work():
        assert reminded.wait(60)


def test_ctrl_c_stops_the_attacks_with_no_traceback_and_no_files(checkin_file, tmp_path):
    arguments = ["traces", checkin_file, "--out", tmp_path / "out", "--repeats", "1000"]
    command = [sys.executable, "-m", "unmask", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert any("on fragments" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        rest = process.stderr.read()
    assert process.returncode == 130
    assert "Stopped" in rest
    assert "Traceback" not in rest
    assert "semaphore" not in rest
    assert not (tmp_path / "out").exists()


def test_ctrl_c_during_the_first_imports_shows_no_traceback():
    script = (
        "import signal, sys; from unmask.__main__ import run;"
        "sys.addaudithook(lambda event, args: event == 'import' and args[0] == 'click'"
        " and signal.raise_signal(signal.SIGINT)); run()"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (130, "Stopped.")
