"""How the commands meet the terminal: errors, messages and Ctrl-C."""

import logging
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from unmask.errors import UnmaskError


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
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
        logger.removeHandler(handler)
