"""Logging and error reporting for the workflow's scripts."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from unmask.errors import UnmaskError


@contextmanager
def logged(path: str) -> Iterator[None]:
    """Send the package's messages to the terminal and to a log; end on bad input in a line."""
    logger = logging.getLogger("unmask")
    logger.setLevel(logging.INFO)
    logger.addHandler(logging.StreamHandler())
    logger.addHandler(logging.FileHandler(path, "w", "utf-8"))
    try:
        yield
    except UnmaskError as error:
        logger.error("\nError: %s\n", error)
        sys.exit(1)
