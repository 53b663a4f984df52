"""Every method fitted on every trial, once, for all the notebooks that need it."""

import pickle
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from unmask.location import profiles
from unmask.location.study import Fits, fit_and_rank
from unmask.workflow.job import Job


def make(job: Job) -> Fits:
    return fit_and_rank(job.config.methods, job.product("trials"), job.config.models, job.threads)


def read(files: Iterable[Path]) -> Fits:
    """Each method has a job and a file of its own, which is named after it."""
    fits = Fits({}, {})
    for file in files:
        # The profiles of a user's own method may be of a class that its file defines.
        if (method := unquote(file.stem)) not in profiles.METHODS:
            profiles.load(method)
        part = pickle.loads(file.read_bytes())
        fits.ranks.update(part.ranks)
        fits.profiles.update(part.profiles)
    return fits
