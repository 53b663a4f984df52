"""Silence for solvers that are expected to stop early."""

import warnings

from sklearn.exceptions import ConvergenceWarning


def unconverged_is_fine() -> warnings.catch_warnings[None]:
    """Filters are shared by all threads, so enter this before starting any."""
    return warnings.catch_warnings(action="ignore", category=ConvergenceWarning)
