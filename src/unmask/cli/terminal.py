"""How the commands meet the terminal: errors, messages and Ctrl-C."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from unmask.audit.output import REPORT, Audit
from unmask.audit.verdict import percent
from unmask.errors import UnmaskError

REMINDER_SECONDS = 60
TOO_RISKY = 3
INTERRUPTED = 128 + signal.SIGINT


class Commands(click.Group):
    """Commands that show bad input and file system faults in a line, without a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except OSError as error:
            named = error.filename and error.strerror
            message = f"{error.filename}: {error.strerror}" if named else str(error)
            raise click.ClickException(message) from None
        except UnmaskError as error:
            raise click.ClickException(self._with_flags(str(error), ctx)) from None
        except KeyboardInterrupt:
            click.echo("\nStopped.", err=True)
            ctx.exit(INTERRUPTED)

    def _with_flags(self, message: str, ctx: click.Context) -> str:
        """A message names an option by its keyword, as in `time_unit`."""
        for option in self.commands[ctx.invoked_subcommand or ""].params:
            if isinstance(option, click.Option):
                message = message.replace(f"`{option.name}`", option.opts[0])
        return message


def finish(
    audit: Audit, out: Path, overwrite: bool, as_json: bool = False, fail_above: float | None = None
) -> None:
    """Save the audit, print its verdict, and exit with status 3 if the risk is too high."""
    with long_work():
        files = audit.files()

    def undo(number: int, frame: object) -> None:
        # A second Ctrl-C must not break into putting the old files back.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        raise KeyboardInterrupt

    with _on_ctrl_c(undo):
        audit.write(out, files, overwrite)
    click.echo(audit.conclusion.to_json() if as_json else audit.verdict)
    click.echo(f"Report: {out / REPORT}", err=as_json)
    if fail_above is not None and (risk := audit.conclusion.risk) > fail_above:
        click.echo(f"The risk, {percent(risk)}, is above {fail_above * 100:g}%.", err=True)
        sys.exit(TOO_RISKY)
    if fail_above is not None and audit.conclusion.doubts:
        click.echo(f"The risk may be above {fail_above * 100:g}%: see the verdict.", err=True)
        sys.exit(TOO_RISKY)


@contextmanager
def _on_ctrl_c(handler: Callable[[int, object], None]) -> Iterator[None]:
    before = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


@contextmanager
def long_work() -> Iterator[None]:
    """Show the package's messages, and let Ctrl-C end the process. The work may write no file."""

    def stop(number: int, frame: object) -> None:
        # A KeyboardInterrupt would wait for the threads, and a compiled fit can take minutes.
        os.write(2, b"\nStopped. Nothing was written.\n")
        os._exit(INTERRUPTED)

    logger, handler = logging.getLogger("unmask"), logging.StreamHandler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    # The bars' default lock is a semaphore, which a sudden exit would leak with a warning.
    tqdm.set_lock(threading.RLock())
    done = threading.Event()
    threading.Thread(target=_remind, args=[done], daemon=True).start()
    try:
        with _on_ctrl_c(stop):
            yield
    finally:
        done.set()
        logger.removeHandler(handler)


def _remind(done: threading.Event) -> None:
    """A progress bar moves only when a fit ends, which at the largest sizes takes minutes."""
    waited = 0
    while not done.wait(REMINDER_SECONDS):
        waited += REMINDER_SECONDS
        tqdm.write(f"Still working after {tqdm.format_interval(waited)}.", file=sys.stderr)
