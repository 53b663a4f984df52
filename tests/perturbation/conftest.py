"""Small tables with known structure."""

import numpy as np
import pytest

from unmask.perturbation.matrices import z_scores
from unmask.workflow.derived.tables import coded


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def iris():
    return coded("bundled-iris")


@pytest.fixture(scope="session")
def wine():
    return coded("bundled-wine")


@pytest.fixture(scope="session")
def skewed():
    """Z-scored columns that are correlated, skewed and unlike each other."""
    rng = np.random.default_rng(1)
    mixed = rng.standard_normal((400, 5)) @ (np.eye(5) + 0.5 * rng.random((5, 5)))
    return z_scores(np.exp(z_scores(mixed) * [0.3, 0.5, 0.7, 0.9, 1.1]))
