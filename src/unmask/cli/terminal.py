"""How the commands meet the terminal: errors, messages and Ctrl-C."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click
from tqdm import tqdm

from unmask.errors import UnmaskError

REMINDER_SECONDS = 60


class Commands(click.Group):
    """Commands that show bad input and file system faults in a line, without a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (UnmaskError, OSError) as error:
            raise click.ClickException(str(error)) from None


@contextmanager
def long_work() -> Iterator[None]:
    """Show the package's messages, and let Ctrl-C end the process. The work may write no file."""

    def stop(number: int, frame: object) -> None:
        # A KeyboardInterrupt would wait for the threads, and a compiled fit can take minutes.
        os.write(2, b"\nStopped. Nothing was written.\n")
        os._exit(128 + number)

    logger, handler = logging.getLogger("unmask"), logging.StreamHandler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    before = signal.signal(signal.SIGINT, stop)
    done = threading.Event()
    threading.Thread(target=_remind, args=[done], daemon=True).start()
    try:
        yield
    finally:
        done.set()
        signal.signal(signal.SIGINT, before)
        logger.removeHandler(handler)


def _remind(done: threading.Event) -> None:
    """A progress bar moves only when a fit ends, which at the largest sizes takes minutes."""
    waited = 0
    while not done.wait(REMINDER_SECONDS):
        waited += REMINDER_SECONDS
        tqdm.write(f"Still working after {tqdm.format_interval(waited)}.", file=sys.stderr)
