"""Named random streams, so that no result depends on the order in which work is done."""

import zlib

import numpy as np


def stream(seed: int, *labels: object) -> np.random.Generator:
    """The generator of the piece of work that `labels` name."""
    return np.random.default_rng([seed, *(zlib.crc32(str(label).encode()) for label in labels)])
