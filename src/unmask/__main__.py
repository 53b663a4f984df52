"""Where the `unmask` command starts, and `python -m unmask`."""

import os
import signal

lazy from unmask.cli import main


def run() -> None:
    # Before any library is imported, so that an early Ctrl-C shows no traceback.
    signal.signal(signal.SIGINT, _stop)
    main(prog_name="unmask")


def _stop(number: int, frame: object) -> None:
    os.write(2, b"\nStopped.\n")
    os._exit(128 + number)


if __name__ == "__main__":
    run()
